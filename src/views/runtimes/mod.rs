//! Choosing and calibrating a runtime, and how accurate its predictions are.

mod accuracy;
mod calibrate;
mod profile;
mod timing;

pub use profile::runtime;

use super::{Command, Panel};
use crate::answer::runtimes as answer;
use crate::answer::{File, Session};
use crate::report::{Layout, Report, Value};
use crate::scenario::{Problem, Scenario, runtime};

/// In a larger space, a second frontier would hold up the view.
const QUICK_FRONTIER: f64 = 5e6;

pub const DESIGN: &[Panel] =
    &[Panel::new("time-design", "Time it before you train it", Layout::Fold, timing::report)];

pub const CALIBRATE: &[Panel] = &[
    Panel::new("calibration", "Calibration", Layout::Bare, |scenario, _| {
        calibrate::state(scenario)
    }),
    Panel::new("calibrated-frontier", calibrate::FRONTIER_TITLE, Layout::Full, calibrate::frontier)
        .slow_if(|scenario| scenario.space.size() > QUICK_FRONTIER),
    Panel::new("calibrate-speed", "Match your device", Layout::Full, |scenario, _| {
        Ok(calibrate::inputs(scenario))
    }),
    Panel::new("runtime-terms", "The runtime's parameters", Layout::Fold, |scenario, _| {
        Ok(profile::parameters(scenario))
    }),
];

pub const ACCURACY: &[Panel] = &[
    Panel::new("accuracy", "Accuracy of the speeds", Layout::Full, |scenario, _| {
        Ok(accuracy::overview(&answer::accuracy(scenario), scenario))
    }),
    Panel::new("accuracy-errors", accuracy::ERRORS_TITLE, Layout::Full, |scenario, _| {
        Ok(accuracy::errors(&answer::accuracy(scenario)))
    }),
    Panel::new("accuracy-worst", accuracy::WORST_TITLE, Layout::Full, |scenario, _| {
        Ok(accuracy::points("worst", accuracy::WORST_TITLE, &answer::accuracy(scenario).worst))
    }),
    Panel::new("measurements", accuracy::POINTS_TITLE, Layout::Fold, |scenario, _| {
        Ok(accuracy::points(
            "measurements",
            accuracy::POINTS_TITLE,
            &answer::accuracy(scenario).points,
        ))
    }),
];

pub struct Calibrate;

impl Command for Calibrate {
    const NAME: &'static str = "calibrate";
    const ABOUT: &'static str = "Fit the runtime to speeds measured on your device";
    const READS: Option<&'static str> = Some("llama-bench output or a table of speeds");
    const WRITES: Option<&'static str> = Some(runtime::FIT.name);
    type Output = answer::Calibration;

    fn run(
        scenario: &Scenario,
        files: Vec<File>,
        _: &mut Session,
    ) -> Result<Self::Output, Problem> {
        answer::calibrate(scenario, files)
    }

    fn report(output: &Self::Output, _: &Scenario, _: &mut Session) -> Result<Report, Problem> {
        Ok(calibrate::result(output, calibrate::other_device(output)?))
    }

    fn link(output: &Self::Output) -> Option<&str> {
        Some(&output.link)
    }
}

pub struct Accuracy;

impl Command for Accuracy {
    const NAME: &'static str = "accuracy";
    const ABOUT: &'static str = "Report the cross-validated errors against published speeds";
    type Output = answer::Accuracy;

    fn run(scenario: &Scenario, _: Vec<File>, _: &mut Session) -> Result<Self::Output, Problem> {
        Ok(answer::accuracy(scenario))
    }

    fn report(output: &Self::Output, _: &Scenario, _: &mut Session) -> Result<Report, Problem> {
        let worst = accuracy::points("worst", accuracy::WORST_TITLE, &output.worst);
        Ok([accuracy::summary(output), accuracy::errors(output), worst].concat())
    }

    fn link(output: &Self::Output) -> Option<&str> {
        Some(&output.link)
    }
}

/// A relative error with its sign: `+12%`.
fn signed(error: f64) -> Value {
    Value::Number(error * 100.0, format!("{:+.1}%", error * 100.0).replace('-', "−"))
}
