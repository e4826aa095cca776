//! Choosing, importing and editing a model, and what it holds.

mod blocks;
mod editor;
mod import;
mod inputs;
mod memory;
mod released;

pub use import::ImportModel;
pub use inputs::{comparison, formats, model};
pub use released::ReleasedModels;

use super::model::warnings;
use super::{Command, Export, Panel};
use crate::answer::{self, File, Session};
use crate::report::{Layout, Report};
use crate::scenario::{Problem, Scenario, display};

pub const PANELS: &[Panel] = &[
    Panel::new("memory", memory::TITLE, Layout::Half, |scenario, _| memory::report(scenario)),
    Panel::new("blocks", blocks::TITLE, Layout::Half, |scenario, _| blocks::report(scenario)),
    Panel::new("released", released::TITLE, Layout::Full, |scenario, _| {
        Ok(released::report(&answer::models::released(scenario)?, scenario))
    }),
];

pub struct ExportConfig;

impl Command for ExportConfig {
    const NAME: &'static str = "export-config";
    const ABOUT: &'static str = "Write the design, or the model, as a config.json for transformers";
    type Output = Export;

    fn run(scenario: &Scenario, _: Vec<File>, session: &mut Session) -> Result<Export, Problem> {
        let answer::models::Config { text, warnings } = answer::models::config(scenario, session)?;
        let view = if scenario.names_model { "model" } else { scenario.value(&display::VIEW) };
        Ok(Export { link: scenario.link_to(view), warnings, name: "config.json".to_owned(), text })
    }

    fn report(export: &Export, _: &Scenario, _: &mut Session) -> Result<Report, Problem> {
        Ok(warnings(&export.warnings).collect())
    }

    fn file(export: &Export) -> Option<&Export> {
        Some(export)
    }

    fn link(output: &Self::Output) -> Option<&str> {
        Some(&output.link)
    }
}
