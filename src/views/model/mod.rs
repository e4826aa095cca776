//! The Model view: whether a model fits and keeps its rate, and where its time goes.

mod blocks;
mod energy;
mod export;
mod figures;
mod import;
mod listing;
mod memory;
pub mod memory_bar;
mod offload;
mod operators;
mod released;
pub mod roofline;
pub mod run;
mod speculation;
mod summary;
pub(super) mod sweep;

pub use export::ExportConfigCommand;
pub use figures::figures;
pub use import::ImportModelCommand;
pub use released::ReleasedCommand;

use super::parts::{paragraph, timed};
use super::{Command, Panel, policy};
use crate::answer::{self, File, Listing, Session};
use crate::report::{Layout, Part, Report};
use crate::scenario::{Keys, Problem, Scenario};
use crate::views::words::assumed_size;

pub const ANSWER: &[Panel] = &[Panel::new("estimate", "Estimate", Layout::Bare, |scenario, _| {
    Ok(summary::report(&answer::estimate_model(scenario, &scenario.subject())?, scenario))
})];

/// The cards of the first screen.
pub const CHARTS: &[Panel] = &[
    Panel::new("time", operators::TIME_TITLE, Layout::Wide, |scenario, _| {
        Ok(timed(&answer::estimate(scenario)?, |it| vec![Part::Chart(operators::time(it))]))
    }),
    Panel::new("memory-bar", memory_bar::TITLE, Layout::Narrow, |scenario, _| {
        let plot = memory_bar::plot(&answer::estimate(scenario)?.memory, &scenario.device);
        let longest = scenario.workload.is_text().then(|| memory::longest_context(scenario));
        Ok([Part::Chart(plot)].into_iter().chain(longest.transpose()?).collect())
    }),
];

pub const PANELS: &[Panel] = &[
    Panel::new("offload", offload::TITLE, Layout::Full, |scenario, _| offload::report(scenario)),
    Panel::new("speculation", speculation::TITLE, Layout::Full, |scenario, _| {
        speculation::report(scenario)
    }),
    Panel::new("model-roofline", roofline::TITLE, Layout::Half, |scenario, _| {
        Ok(timed(&answer::estimate(scenario)?, |it| vec![Part::Chart(roofline::plot(it))]))
    }),
    Panel::new("memory", memory::TITLE, Layout::Half, |scenario, _| memory::report(scenario)),
    Panel::new("energy", energy::TITLE, Layout::Full, |scenario, _| energy::report(scenario)),
    Panel::new("operators", operators::TABLE_TITLE, Layout::Fold, |scenario, _| {
        Ok(timed(&answer::estimate(scenario)?, |it| vec![Part::Table(operators::table(it))]))
    }),
    Panel::new("blocks", blocks::TITLE, Layout::Full, |scenario, _| blocks::report(scenario)),
    Panel::new("released", released::TITLE, Layout::Full, |scenario, _| {
        Ok(released::report(&answer::model::released(scenario)?, scenario))
    }),
    Panel::new("potential", "Several models on one roofline", Layout::Fold, |scenario, _| {
        Ok(sweep::models(scenario))
    }),
    Panel::new(
        "sweep",
        "Sweep context, batch, depth, format or device",
        Layout::Fold,
        |scenario, _| Ok(sweep::chosen(scenario)),
    ),
];

pub struct EstimateCommand;

impl Command for EstimateCommand {
    const NAME: &'static str = "estimate";
    const ABOUT: &'static str = "Predict a model's speed and memory on a device";
    type Output = answer::Estimate;

    fn inputs(link: Keys, typed: &Keys) -> Keys {
        link.overridden(typed).about_named_model()
    }

    fn run(scenario: &Scenario, _: Vec<File>, _: &mut Session) -> Result<Self::Output, Problem> {
        Ok(answer::estimate(scenario)?.published())
    }

    fn report(
        estimate: &Self::Output,
        scenario: &Scenario,
        _: &mut Session,
    ) -> Result<Report, Problem> {
        let mut report = summary::report(estimate, scenario);
        let is_robots = scenario.budget == Scenario::new(&Keys::default())?.budget;
        let use_of = "The time limit is the default one, which suits a robot. For a chat, add workload=chat.";
        let use_of = (is_robots && !estimate.judgement.in_time() && !scenario.workload.acts())
            .then(|| use_of.to_owned());
        report.splice(2..2, use_of.into_iter().chain(assumed_size(scenario)).map(paragraph));
        if estimate.judgement.has_speed() {
            let findings =
                [offload::finding(estimate, &scenario.model), speculation::finding(estimate)];
            report.extend(findings.into_iter().flatten().map(paragraph));
            report.extend(energy::figures(estimate, scenario));
            report.push(Part::Table(operators::table(estimate)));
        }
        report.extend(policy::in_terminal(scenario));
        report.extend(run::quality(estimate, scenario));
        report.extend(run::in_terminal(scenario)?);
        Ok(report)
    }

    fn link(output: &Self::Output) -> Option<&str> {
        Some(&output.link)
    }
}

pub struct ListCommand;

impl Command for ListCommand {
    const NAME: &'static str = "list";
    const ABOUT: &'static str = "List the devices, models, runtimes, formats and workloads";
    type Output = Listing;

    fn run(_: &Scenario, _: Vec<File>, _: &mut Session) -> Result<Listing, Problem> {
        Ok(answer::list())
    }

    fn report(listing: &Listing, _: &Scenario, _: &mut Session) -> Result<Report, Problem> {
        Ok(listing::report(listing))
    }

    fn link(_: &Self::Output) -> Option<&str> {
        None
    }
}
