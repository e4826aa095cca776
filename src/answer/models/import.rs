//! A model from the file that its user has.

use std::io::Read;

use serde::Serialize;
use ts_rs::TS;

use crate::answer::File;
use crate::formats::family::{Entry, ImportError, Imported};
use crate::formats::{config, gguf};
use crate::model::Params;
use crate::scenario::{Problem, Scenario, model, runtime};

/// A GGUF's header is read in pieces that start at this size and double.
const FIRST_READ: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Import {
    /// The scenario with this model.
    pub link: String,
    pub warnings: Vec<String>,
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
}

pub fn import(scenario: &Scenario, files: Vec<File>) -> Result<Import, Problem> {
    let file_name = files.first().and_then(|file| name_of(&file.name));
    let heads = files.into_iter().map(head).collect::<Result<Vec<_>, _>>()?;
    let heads: Vec<_> = heads.iter().map(Vec::as_slice).collect();
    let chosen = scenario.keys.get(model::FAMILY.name);
    let imported = match heads[..] {
        [first, ..] if gguf::is_gguf(first) => gguf::import(&heads, chosen),
        [only] => config::import(only, chosen),
        _ => Err(ImportError::NotOneModel),
    };
    let Imported { name, family, shape, file, entries, mut warnings } =
        imported.map_err(|error| match error {
            ImportError::UnknownFamily { .. } => Problem::new(model::FAMILY.name, error),
            _ => Problem::general(error),
        })?;
    let name = file_name.or(name).unwrap_or_else(|| format!("Imported {family}"));
    let mut change = model::adopt(&shape, &name);
    if let Some(file) = &file {
        change.set(model::WEIGHTS.name, &file.format);
        change.set(model::FILE.name, file);
    }
    let mut adopted = scenario.with(&change)?;
    if let Some(other) = file.as_ref().and_then(|_| with_able_runtime(&adopted)) {
        let (format, now) = (other.formats.weights.label(), &other.runtime.name);
        warnings.push(format!("{} does not run {format}; {now} does.", adopted.runtime.name));
        adopted = other;
    }
    Ok(Import {
        link: adopted.link(),
        warnings,
        family,
        params: adopted.model.params(),
        vision_params: adopted.model.vision.as_ref().map(crate::model::Vision::params),
        weights: file.map(|file| file.format.to_string()),
        keys: entries,
        name: adopted.model.name,
    })
}

/// The scenario under a runtime that runs its weights, if its own does not and is not calibrated.
fn with_able_runtime(scenario: &Scenario) -> Option<Scenario> {
    let runs = |it: &Scenario| it.runtime.runs(&it.formats.weights);
    if runs(scenario) || scenario.keys.get(runtime::FIT.name).is_some() {
        return None;
    }
    let chosen = [runtime::RUNTIME.name, runtime::BACKEND.name, "runtime."];
    scenario.with(&chosen.into_iter().map(|key| (key, "")).collect()).ok().filter(runs)
}

/// A GGUF's header, or as much of another file as shows that it is too large.
fn head(mut file: File) -> Result<Vec<u8>, Problem> {
    let (mut bytes, mut wanted) = (Vec::new(), FIRST_READ);
    loop {
        let mut piece = file.reader.by_ref().take((wanted - bytes.len()) as u64);
        let failed = |error| Problem::general(format!("{} cannot be read: {error}", file.name));
        piece.read_to_end(&mut bytes).map_err(failed)?;
        let is_enough = if gguf::is_gguf(&bytes) {
            !gguf::needs_more(&bytes)
        } else {
            bytes.len() > config::MAX_BYTES
        };
        if is_enough || bytes.len() < wanted {
            return Ok(bytes);
        }
        wanted = (2 * wanted).min(gguf::MAX_HEADER_BYTES);
    }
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
