//! Questions about real models: reading one, writing one, its memory, and which ones fit.

mod blocks;
mod export;
mod gguf;
mod import;
mod memory;
mod released;

pub use blocks::{Share, shares};
pub use export::{Config, config, design_shape};
pub use gguf::gguf;
pub use import::{Import, import, is_edit};
pub use memory::{MemoryAt, MemoryCurve, memory_curve};
pub use released::{Released, ReleasedModel, released};

use crate::model::Model;
use crate::report::Note;
use crate::report::grouped;
use crate::scenario::Scenario;

/// What a reader must know of this model in this scenario.
pub fn warnings(scenario: &Scenario, model: &Model, runs: bool) -> Vec<Note> {
    let (mut warnings, context) = (Vec::new(), scenario.workload.context());
    if let Some(trained) = model.context.map(f64::from).filter(|&trained| runs && context > trained)
    {
        let (name, trained, context) = (&model.name, grouped(trained), grouped(context));
        warnings.push(Note::warning(format!(
            "{name} was made for {trained} tokens of context; this takes {context}."
        )));
    }
    if let Some(window) = scenario.runtime.dropped_window(model).filter(|&it| context > it.into()) {
        let (runtime, window) = (&scenario.runtime.name, grouped(window.into()));
        warnings.push(Note::warning(format!(
            "{runtime} does not apply this model's window of {window} tokens, so the whole context is cached and read."
        )));
    }
    if let Some(file) = model.file.as_ref().filter(|file| file.format != scenario.formats.weights) {
        let (stored, priced) = (file.format.label(), scenario.formats.weights.label());
        warnings.push(Note::warning(format!(
            "The imported file is {stored}; this is the same model in {priced}."
        )));
    }
    warnings
}

/// How to start the runtime for this request, where its defaults would hold more memory.
pub fn advice(scenario: &Scenario) -> Option<String> {
    let (profile, workload) = (scenario.runtime.profile()?, &scenario.workload);
    let (context, batch) = (profile.memory.paged(workload.context()), f64::from(workload.batch));
    let blanks = [("{context}", context), ("{batch}", batch), ("{total}", context * batch)];
    let fill = |words: String, (blank, count): (_, f64)| words.replace(blank, &count.to_string());
    Some(blanks.into_iter().fold(profile.advice.clone()?, fill))
}
