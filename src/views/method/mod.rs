//! The Method view: how the answers are computed, and how far they can be trusted.

mod accuracy;
mod deployment;
mod explanation;
mod findings;
mod laws;
mod policies;

pub use findings::{CODESIGN, CORRECTIONS, ROOFLINE_BENCH};

use super::{Command, Panel};
use crate::answer::accuracy as answer;
use crate::answer::{File, Session, policy};
use crate::report::{Layout, Part, Report};
use crate::scenario::{Problem, Scenario};
use crate::text;

pub const PANELS: &[Panel] = &[
    Panel::new("method", "Method", Layout::Bare, |scenario, _| {
        Ok(explanation::summary()
            .into_iter()
            .chain(accuracy::figures(&answer::accuracy(scenario)))
            .collect())
    }),
    Panel::new("accuracy", "Accuracy of the speeds", Layout::Full, |scenario, _| {
        Ok(accuracy::overview(&answer::accuracy(scenario), scenario))
    }),
    Panel::new("method-time", "Time comes from a roofline", Layout::Half, |scenario, _| {
        explanation::time(scenario)
    }),
    Panel::new("method-loss", "Loss comes from a fitted law", Layout::Half, |scenario, _| {
        Ok(explanation::loss(scenario))
    }),
    Panel::new("method-formulas", "The formulas", Layout::Fold, |scenario, _| {
        Ok(explanation::formulas(scenario))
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
    Panel::new("policy-accuracy", policies::TITLE, Layout::Full, |_, _| {
        Ok(policies::overview(&policy::accuracy()))
    }),
    Panel::new("policy-times", policies::POINTS_TITLE, Layout::Fold, |_, _| {
        Ok(policies::points(&policy::accuracy()))
    }),
    Panel::new("deployment-accuracy", deployment::TITLE, Layout::Full, |_, _| {
        Ok(deployment::report())
    }),
    Panel::new("law-checks", laws::TITLE, Layout::Full, |scenario, _| Ok(laws::report(scenario))),
];

pub struct AccuracyCommand;

impl Command for AccuracyCommand {
    const NAME: &'static str = "accuracy";
    const ABOUT: &'static str = "Report the cross-validated errors against published speeds";
    type Output = answer::Accuracy;

    fn run(scenario: &Scenario, _: Vec<File>, _: &mut Session) -> Result<Self::Output, Problem> {
        Ok(answer::accuracy(scenario))
    }

    fn report(output: &Self::Output, _: &Scenario, _: &mut Session) -> Result<Report, Problem> {
        let worst = accuracy::points("worst", accuracy::WORST_TITLE, &output.worst);
        Ok([
            vec![Part::Headline(text!["How close the predicted speeds come to measured ones"])],
            accuracy::summary(output),
            accuracy::errors(output),
            worst,
            policies::summary(&output.policies),
            vec![Part::Table(deployment::table())],
        ]
        .concat())
    }

    fn link(output: &Self::Output) -> Option<&str> {
        Some(&output.link)
    }
}
