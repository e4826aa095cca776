//! A model from the file that its user has.

use std::io::{Cursor, Read};

use serde::Serialize;
use ts_rs::TS;

use crate::answer::File;
use crate::formats::family::{Entry, ImportError, Imported};
use crate::formats::{config, gguf, policy, text};
use crate::model::Params;
use crate::profiles::WORKLOADS;
use crate::profiles::runtimes::Setup;
use crate::report::Note;
use crate::scenario::workload::{MAX_GB, WORKLOAD};
use crate::scenario::{Keys, Problem, Scenario, model, runtime};

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Import {
    /// The scenario with this model.
    pub link: String,
    pub warnings: Vec<Note>,
    pub name: String,
    /// The `model_type`, or the GGUF architecture, that the file was read as.
    pub family: String,
    pub params: Params,
    /// Of the vision tower and its projector.
    pub vision_params: Option<f64>,
    /// The file's number format, if it states one.
    pub weights: Option<String>,
    /// Each key that was read, defaulted, left unset or ignored.
    pub keys: Vec<Entry>,
    /// The file is a robot policy's, so `name` and `params` are those of its backbone.
    #[serde(skip)]
    pub is_policy: bool,
}

impl Import {
    /// The same model, with the typed format and shape in place of what its file says.
    pub fn overridden(self, typed: &Keys) -> Result<Self, Problem> {
        let edits = typed.iter().filter(|(name, _)| is_edit(name) || *name == model::WEIGHTS.name);
        let edited = Scenario::new(&Keys::from_link(&self.link)?.overridden(&edits.collect()))?;
        // The file's format may have brought a runtime that does not run the typed one.
        let may_move = self.weights.is_some() && typed.get(runtime::RUNTIME.name).is_none();
        let edited = with_able_runtime(&edited).filter(|_| may_move).unwrap_or(edited);
        let (link, params) = (edited.link_to("model"), edited.model.params());
        Ok(Self { link, params, name: edited.model.name, ..self })
    }
}

/// Whether a key edits a model, and so can be read only once the file's model is there.
pub fn is_edit(name: &str) -> bool {
    name.starts_with("model.") && name != model::FAMILY.name
}

pub fn import(scenario: &Scenario, files: Vec<File>) -> Result<Import, Problem> {
    let file_name =
        files.iter().find(|it| !is_companion(&it.name)).and_then(|it| name_of(&it.name));
    let chosen = scenario.keys.get(model::FAMILY.name);
    let (ggufs, configs) = sorted(files).map_err(Problem::general)?;
    let imported = match (ggufs.is_empty(), &configs[..]) {
        (_, []) => gguf::import(ggufs, chosen),
        (true, [only]) if let Some(policy) = policy::import(only) => {
            return adopt_policy(scenario, policy.map_err(Problem::general)?);
        }
        (true, _) => config::import_files(&configs, chosen),
        (false, _) => Err(ImportError::NotOneModel),
    };
    let Imported { name, family, model_type, shape, file, entries, warnings } =
        imported.map_err(|error| match error {
            ImportError::UnknownFamily { .. } => Problem::new(model::FAMILY.name, error),
            ImportError::UnreadKey { .. } if chosen.is_some() => {
                Problem::new(model::FAMILY.name, error)
            }
            _ => Problem::general(error),
        })?;
    let name = file_name.or(name).unwrap_or_else(|| format!("Imported {family}"));
    let mut change = model::adopt(&shape, &name);
    change.set(model::TYPE.name, model_type);
    change.extend(model::warning_of(&warnings).iter());
    let mut warnings: Vec<_> = warnings.into_iter().map(Note::warning).collect();
    if let Some(file) = &file {
        change.set(model::WEIGHTS.name, &file.format);
        change.set(model::FILE.name, file);
    }
    let mut adopted = scenario.with(&change)?;
    if let Some(other) = file.as_ref().and_then(|_| with_able_runtime(&adopted)) {
        let (format, now) = (other.formats.weights.label(), &other.runtime.name);
        warnings.push(Note::warning(format!(
            "{} does not run {format}; {now} does.",
            adopted.runtime.name
        )));
        adopted = other;
    }
    Ok(Import {
        link: adopted.link_to("model"),
        warnings,
        family,
        params: adopted.model.params(),
        vision_params: adopted.model.vision.as_ref().map(crate::model::Vision::params),
        weights: file.map(|file| file.format.to_string()),
        keys: entries,
        is_policy: false,
        name: adopted.model.name,
    })
}

/// A policy's file gives the whole request, and keeps the limits of a scenario that is a policy already.
fn adopt_policy(scenario: &Scenario, policy: policy::ImportedPolicy) -> Result<Import, Problem> {
    let (preset, was_policy) = (&WORKLOADS[policy.preset], scenario.workload.acts());
    let mut change =
        model::choose(&preset.keys[model::MODEL.name]).with(WORKLOAD.name, policy.preset);
    let is_limit = |name: &str| name.starts_with("min_") || name.starts_with("max_");
    let dropped = WORKLOAD.resets.iter().filter(|it| !(was_policy && is_limit(it)));
    change.extend(dropped.chain([&runtime::STAGE_FIT.name]).map(|&name| (name, "")));
    let limits = scenario.keys.iter().filter(|(name, _)| was_policy && is_limit(name));
    change.extend(
        limits.filter(|(name, _)| !name.starts_with(MAX_GB.name) || scenario.budget.limits_models),
    );
    change.extend(policy.keys.iter().map(|(name, value)| (*name, value.to_string())));
    let adopted = scenario.with(&change)?;
    let (workload, width) = (&adopted.workload, adopted.model.ends.width);
    let towers = workload.policy.cameras.as_ref().map(|it| it.towers.iter());
    Ok(Import {
        link: adopted.link_to("model"),
        warnings: policy.warnings.into_iter().map(Note::warning).collect(),
        family: policy.kind,
        params: adopted.model.params(),
        vision_params: towers.map(|towers| towers.map(|it| it.params_to(width)).sum()),
        weights: None,
        keys: policy.entries,
        is_policy: true,
        name: adopted.model.name,
    })
}

/// The scenario under a runtime that runs its weights, if its own does not and is not calibrated.
fn with_able_runtime(scenario: &Scenario) -> Option<Scenario> {
    let runs = |it: &Scenario| it.runtime.runs(&it.formats.weights);
    if runs(scenario) || scenario.keys.get(runtime::FIT.name).is_some() {
        return None;
    }
    let under = |id: &str| {
        let keys = [(runtime::RUNTIME.name, id), (runtime::BACKEND.name, ""), ("runtime.", "")];
        scenario.with(&keys.into_iter().collect()).ok().filter(runs)
    };
    // No name stands for the usual runtime for these weights.
    let offered = Setup::all_on(&scenario.device).into_iter().map(|it| it.runtime);
    let able: Vec<_> = [""].into_iter().chain(offered).filter_map(under).collect();
    let knows_model =
        |it: &&Scenario| it.evaluator().is_ok_and(|by| by.supports(&it.model).is_ok());
    able.iter().find(knows_model).or(able.first()).cloned()
}

/// The streams of the GGUFs, and the bytes of the other files.
fn sorted(files: Vec<File>) -> Result<(Vec<impl Read>, Vec<Vec<u8>>), ImportError> {
    let (mut readers, mut texts) = (Vec::new(), Vec::new());
    for File { name, mut reader } in files {
        let mut magic = Vec::new();
        let peeked = reader.by_ref().take(gguf::MAGIC.len() as u64).read_to_end(&mut magic);
        peeked.map_err(|error| ImportError::Unreadable(format!("{name}: {error}")))?;
        let is_gguf = magic == gguf::MAGIC;
        let whole = Cursor::new(magic).chain(reader);
        if is_gguf {
            readers.push(whole);
        } else if texts.len() < 2 {
            texts.push(text::head(whole)?);
        } else {
            return Err(ImportError::NotOneModel);
        }
    }
    Ok((readers, texts))
}

/// Whether it is the name of a file that accompanies a model, and so does not name it.
fn is_companion(path: &str) -> bool {
    path.contains("mmproj") || config::QUANTIZATION_FILES.iter().any(|name| path.ends_with(name))
}

/// A file's own name, or for a `config.json` its folder's or repository's.
fn name_of(path: &str) -> Option<String> {
    let mut parts = path.rsplit(['/', '\\']).filter(|part| !part.chars().all(|c| c == '.'));
    let file = parts.next()?;
    let first_part = gguf::part_names(file).and_then(|names| names.into_iter().next());
    let stem = match &first_part {
        Some(first) => first.rsplit_once("-00001-of-")?.0,
        None => file.strip_suffix(".json").or(file.strip_suffix(".gguf"))?,
    };
    let is_generic = stem.starts_with("config") || stem == "model";
    if is_generic { parts.next() } else { Some(stem) }.map(str::to_owned)
}
