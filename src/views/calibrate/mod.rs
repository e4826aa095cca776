//! The Calibrate view: matching the runtime to a device, and the loss law to training runs.

mod expected;
mod refit;
mod speeds;
mod stages;

pub use refit::FitLawCommand;

use super::{Command, Panel, settings};
use crate::answer::calibrate as answer;
use crate::answer::{File, Session};
use crate::report::{Layout, Report};
use crate::scenario::{Keys, Problem, Scenario, runtime};

/// In a larger space, a second frontier would hold up the view.
const QUICK_FRONTIER: f64 = 5e6;

pub const PANELS: &[Panel] = &[
    Panel::new("calibration", "Calibration", Layout::Bare, |scenario, _| speeds::state(scenario)),
    Panel::new("expected-speeds", expected::TITLE, Layout::Narrow, |scenario, _| {
        expected::report(scenario, speeds::is_calibrated(scenario))
    }),
    Panel::new("calibrate-speed", "Match your device", Layout::Wide, |scenario, _| {
        Ok(if scenario.workload.acts() {
            stages::inputs(scenario)
        } else {
            speeds::inputs(scenario)
        })
    }),
    Panel::new("calibrated-frontier", speeds::FRONTIER_TITLE, Layout::Full, speeds::frontier)
        .slow_if(|scenario| scenario.space.size() > QUICK_FRONTIER),
    Panel::new("runtime-terms", "The runtime's parameters", Layout::Fold, |scenario, _| {
        Ok(settings::runtime::parameters(scenario))
    }),
    Panel::new(
        settings::law::REFIT_ID,
        "Fit the loss law to your training runs",
        Layout::Fold,
        |scenario, _| Ok(refit::panel(scenario)),
    ),
];

pub struct CalibrateCommand;

impl Command for CalibrateCommand {
    const NAME: &'static str = "calibrate";
    const ABOUT: &'static str = "Fit the runtime to speeds measured on your device";
    const READS: Option<&'static str> = Some(
        "the output of llama-bench, llama.cpp, Ollama or mlx-lm, or a table of speeds or of a policy's times",
    );
    const WRITES: Option<&'static str> = Some(runtime::FIT.name);
    type Output = answer::Calibration;

    fn inputs(link: Keys, typed: &Keys) -> Keys {
        link.overridden(typed).about_named_model()
    }

    fn run(
        scenario: &Scenario,
        files: Vec<File>,
        _: &mut Session,
    ) -> Result<Self::Output, Problem> {
        answer::calibrate(scenario, files)
    }

    fn report(output: &Self::Output, _: &Scenario, _: &mut Session) -> Result<Report, Problem> {
        if !output.times.is_empty() {
            return Ok(stages::result(output));
        }
        Ok(speeds::result(output, speeds::doubtful_inputs(output)?))
    }

    fn link(output: &Self::Output) -> Option<&str> {
        Some(&output.link)
    }
}
