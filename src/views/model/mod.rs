//! The Model view: whether a model fits and keeps its rate, and where its time goes.

use super::{Command, Panel};
use crate::answer::{self, File, Listing, Session};
use crate::report::Report;
use crate::scenario::{Problem, Scenario};

pub const ANSWER: &[Panel] = &[];
pub const PANELS: &[Panel] = &[];

pub struct Estimate;

impl Command for Estimate {
    const NAME: &'static str = "estimate";
    const ABOUT: &'static str = "Predict a model's speed and memory on a device";
    type Output = answer::Estimate;

    fn run(scenario: &Scenario, _: Vec<File>, _: &mut Session) -> Result<Self::Output, Problem> {
        answer::estimate(scenario)
    }

    fn report(_: &Self::Output, _: &Scenario, _: &mut Session) -> Result<Report, Problem> {
        Ok(Vec::new())
    }
}

pub struct List;

impl Command for List {
    const NAME: &'static str = "list";
    const ABOUT: &'static str = "List the devices, models, runtimes, formats and workloads";
    type Output = Listing;

    fn run(_: &Scenario, _: Vec<File>, _: &mut Session) -> Result<Listing, Problem> {
        Ok(answer::list())
    }

    fn report(_: &Listing, _: &Scenario, _: &mut Session) -> Result<Report, Problem> {
        Ok(Vec::new())
    }
}
