//! Which model a row timed, and whether the row can be used.

use std::cmp::Reverse;
use std::rc::Rc;

use indexmap::IndexMap;

use super::file_count::misfit;
use super::host;
use super::model_name::ModelName;
use crate::formats::bench::{Origin, Rounded, SpeedReading};
use crate::formats::gguf_export::design_in;
use crate::model::{Format, Formats, Model};
use crate::profiles::models::MODELS;
use crate::profiles::runtimes::MEASUREMENTS;
use crate::report::{bytes, count};
use crate::scenario::calibration::MeasuredRun;
use crate::scenario::runtime::{OWN_MODEL, named_model, own_id};
use crate::scenario::{Scenario, model, quoted};
use crate::search::Design;

/// The most layers for multi-token prediction that a file of the user's own model may have.
const MOST_DRAFT_LAYERS: u32 = 4;
/// How llama.cpp's names start for the architectures whose released files have one such layer.
const WITH_DRAFT_LAYER: [&str; 8] =
    ["bailing", "deepseek", "exaone", "glm", "mimo", "nemotron", "qwen35", "qwen3next"];
/// How far a file's size may be from that of its model in the format that it names.
const SIZE_TOLERANCE: f64 = 0.2;
/// The same, for a row to be of the very file that was imported.
const SAME_FILE: f64 = 0.01;
const MOST_MODELS: usize = 200;
/// The largest space that is searched for a design with a row's parameter count.
const MOST_DESIGNS: f64 = 100_000.0;

pub type Named = (String, Rc<Model>);

pub struct Identifier<'a> {
    scenario: &'a Scenario,
    /// The selected design and the scenario's model.
    own: Vec<Named>,
    /// Each claim's model, which is absent where the scenario's must be assumed.
    seen: IndexMap<String, Result<Option<Named>, String>>,
}

pub struct Identified {
    /// In the scenario's format, unless the row names one.
    pub run: MeasuredRun,
    pub names_weights: bool,
    pub assumes_model: bool,
}

/// The id of the scenario's model, and before it that of the selected design.
pub fn own_models(scenario: &Scenario) -> Vec<Named> {
    let id = scenario.value(&model::MODEL);
    let is_preset = named_model(id).as_ref() == Some(&scenario.model);
    let id = if is_preset { id.to_owned() } else { own_id(&scenario.model) };
    let design = scenario.picks.selected.map(|it| (it.to_string(), it.model().into()));
    design.into_iter().chain([(id, scenario.model.clone().into())]).collect()
}

impl<'a> Identifier<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        Self { scenario, own: own_models(scenario), seen: IndexMap::new() }
    }

    pub fn run(&mut self, reading: &SpeedReading, place: &str) -> Result<Identified, String> {
        if let Some(obstacle) = reading.obstacle {
            return Err(obstacle.to_owned());
        }
        let claim = format!(
            "{}\n{}\n{:?}",
            reading.model,
            reading.file,
            reading.params.map(|it| it.value as u64)
        );
        if !self.seen.contains_key(&claim) {
            if self.seen.len() >= MOST_MODELS {
                return Err("more than the limit of 200 models are named".to_owned());
            }
            self.seen.insert(claim.clone(), self.model(reading));
        }
        let known = self.seen[&claim].clone()?;
        let assumes_model = known.is_none();
        let (id, model) = known.unwrap_or_else(|| self.own[0].clone());
        let split = host::split(reading, &model, self.scenario)?;
        let format = |name: &str| name.parse::<Format>().map_err(|error| error.to_string());
        let mut run = MeasuredRun {
            line: Some(reading.line as u32),
            origin: reading.origin,
            fused_attention: reading.flash_attn,
            chunk: reading.chunk,
            split,
            ..MeasuredRun::new(self.scenario, place, &id, model, reading.speed)
        };
        if !reading.cache.is_empty() {
            run.formats.cache = format(&reading.cache)?.main();
        }
        let stored_as = |weights: Format, tolerance: f64| {
            let mut run = run.clone();
            run.formats.weights = weights;
            reading
                .file_bytes
                .map_or(Ok(()), |size| self.check_size(&run, size, reading.params, tolerance))?;
            Ok(run)
        };
        let named = match reading.weights.as_str() {
            "" => ModelName::new(name_in(reading)).weights.map(Ok),
            name => Some(format(name).or_else(|cause| ModelName::new(name).weights.ok_or(cause))),
        };
        let names_weights = named.is_some();
        let named = named.unwrap_or_else(|| Ok(run.formats.weights.clone()));
        // A label can be far from the tensors' real types, which an imported file has.
        let imported = run.model.file.as_ref().filter(|_| reading.file_bytes.is_some());
        let run =
            named.and_then(|weights| stored_as(weights, SIZE_TOLERANCE)).or_else(|cause| {
                imported
                    .and_then(|file| stored_as(file.format.clone(), SAME_FILE).ok())
                    .ok_or(cause)
            })?;
        let names_weights = names_weights || run.formats.weights != self.scenario.formats.weights;
        Ok(Identified { run, names_weights, assumes_model })
    }

    fn model(&self, reading: &SpeedReading) -> Result<Option<Named>, String> {
        if let Some(params) = reading.params {
            return self.by_count(reading, params).map(Some);
        }
        let (name, is_typed) = (name_in(reading), reading.origin == Origin::Typed);
        // A file or a tag can be called anything, so a model that the user chose outranks it.
        let is_chosen = self.own[0].0 != model::MODEL.default;
        match self.by_name(name) {
            Some(found) => Ok(Some(found)),
            None if is_typed && name.is_empty() => Ok(Some(self.own[0].clone())),
            None if is_typed => Err(format!(
                "{} is an unknown model; name a preset or a design, or leave the cell empty for \
                 the scenario's model",
                quoted(name)
            )),
            None if name.is_empty() || is_chosen => Ok(None),
            None => Err(format!(
                "{} is an unknown model; choose the model that ran, or import its config.json or \
                 GGUF (--model-file)",
                quoted(name)
            )),
        }
    }

    fn by_count(&self, reading: &SpeedReading, params: Rounded) -> Result<Named, String> {
        let mut known = design_in(&reading.file).map(of_design).into_iter().chain(self.own.clone());
        let family = reading.model.split(' ').next().unwrap_or_default().to_ascii_lowercase();
        let has_draft = WITH_DRAFT_LAYER.iter().any(|it| family.starts_with(it));
        let drafts =
            |id: &str| if id.starts_with(OWN_MODEL) { MOST_DRAFT_LAYERS } else { has_draft.into() };
        if let Some(found) = known.find(|(id, model)| misfit(model, params, drafts(id)).is_some()) {
            return Ok(found);
        }
        let presets = MODELS.iter().filter(|(_, it)| may_be(&family, &it.family));
        let close = presets.filter_map(|(id, preset)| {
            let model = preset.model();
            Some((misfit(&model, params, drafts(id))?, id, preset, model))
        });
        // Of the models of one shape, the file's name may tell which. Else it is the most measured.
        let in_name = ModelName::new(&reading.file).preset();
        let best = close.min_by_key(|(off, id, preset, model)| {
            let is_other = in_name != Some(id.as_str());
            let measured = Reverse(MEASUREMENTS.iter().filter(|it| it.model == *id).count());
            let release = preset.release.as_deref().unwrap_or("9");
            // Qwen2.5-14B and Qwen3-14B have the same count, as llama-bench rounds it.
            let is_cousin = family != "llama" && preset.family.replace('_', "") != family;
            (
                is_other,
                is_cousin,
                off.round() as u64,
                model.vision.is_some(),
                measured,
                release,
                id.len(),
            )
        });
        if let Some((_, id, _, model)) = best {
            return Ok((id.clone(), model.into()));
        }
        let is_export = ["qwen3", "qwen3moe"].contains(&family.as_str()) && params.slack == 0.0;
        match &self.designs(params.value).filter(|_| is_export).unwrap_or_default()[..] {
            [design] => Ok(of_design(*design)),
            _ => Err(format!(
                "{} with {} parameters is an unknown model; import its config.json or GGUF \
                 (--model-file), or select its design",
                quoted(&reading.model),
                count(params.value)
            )),
        }
    }

    fn by_name(&self, text: &str) -> Option<Named> {
        let (name, id) = (ModelName::new(text), text.to_ascii_lowercase());
        let own = self.own.iter().find(|own| id == OWN_MODEL || name.is(&own.1.name)).cloned();
        let listed = |id: &str| Some((id.to_owned(), named_model(id)?.into()));
        own.or_else(|| listed(&id))
            .or_else(|| design_in(text).map(of_design))
            .or_else(|| listed(name.preset()?))
    }

    /// The designs of the scenario's space with exactly this many parameters.
    fn designs(&self, params: f64) -> Option<Vec<Design>> {
        let space = Some(&self.scenario.space).filter(|space| space.size() <= MOST_DESIGNS)?;
        let (head_dim, vocab, mut found) = (space.head_dim, space.vocab, Vec::new());
        for width in space.buildable_widths() {
            for (kv_heads, ffn_width) in
                pairs(&space.kv_heads_at(width), &space.ffn_widths_at(width))
            {
                for (layers, routing) in pairs(&space.layers, &space.routings) {
                    let design =
                        Design { layers, width, ffn_width, routing, kv_heads, head_dim, vocab };
                    found
                        .extend(Some(design).filter(|it| (it.params().total - params).abs() < 0.5));
                }
            }
        }
        Some(found)
    }

    /// A file of another size is another mix, or another model with as many parameters.
    fn check_size(
        &self,
        run: &MeasuredRun,
        size: Rounded,
        params: Option<Rounded>,
        tolerance: f64,
    ) -> Result<(), String> {
        let MeasuredRun { model, formats: Formats { weights, .. }, .. } = run;
        let evaluator = run.evaluator(self.scenario).map_err(|problem| problem.message)?;
        let stored = evaluator.model(model).weights.0;
        let second_copy = if model.ends.tied { 2.0 * model.ends.head().elements() } else { 0.0 };
        // Tensors that never run are in the file too.
        let with_unused =
            stored * params.map_or(1.0, |it| it.value / model.params().total).max(1.0);
        let most = (stored + second_copy).max(with_unused) + stored * tolerance;
        let allowed = stored * (1.0 - tolerance)..most;
        if allowed.contains(&size.value) {
            return Ok(());
        }
        Err(format!(
            "its file is {}, but {} in {weights} is {}; import that GGUF (--model-file)",
            bytes(size.value),
            model.name,
            bytes(stored)
        ))
    }
}

/// What a row calls its model: a table's cell, or else a program's file or tag.
fn name_in(reading: &SpeedReading) -> &str {
    if reading.origin == Origin::Typed { &reading.model } else { &reading.file }
}

fn of_design(design: Design) -> Named {
    (design.to_string(), design.model().into())
}

/// Whether a preset's family can be llama.cpp's architecture of this name. The two spell a family
/// differently after its first letters, and several are `llama` to llama.cpp.
fn may_be(architecture: &str, family: &str) -> bool {
    let stem: String = architecture.chars().take(3).collect();
    family.starts_with(&stem)
        || (architecture == "llama" && ["mistral", "mixtral", "smolvlm"].contains(&family))
}

fn pairs<A: Copy, B: Copy>(left: &[A], right: &[B]) -> Vec<(A, B)> {
    left.iter().flat_map(|&a| right.iter().map(move |&b| (a, b))).collect()
}
