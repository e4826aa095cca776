//! The Design view: what to train for this device and budget.

mod alternatives;
mod band;
mod caveats;
mod comparison;
mod formula;
mod frontier;
mod overlay;
mod picks;
mod shortfall;
mod summary;
mod tables;
mod timing;
mod to_scale;
mod training;
mod trends;
mod why;

pub use picks::select;
pub use training::{ExportNoteCommand, ExportTrainingCommand};
pub use why::OptimumCommand;

use super::model::roofline;
use super::parts::{paragraph, timed};
use super::{Command, Panel, is_large};
use crate::answer::design::quick_design_answer;
use crate::answer::{
    self, DesignAnswer, File, SearchResult, Session, design_answer, estimate_model,
};
use crate::report::{Layout, Part, Report};
use crate::scenario::{Problem, Scenario};
use crate::search::Found;
use crate::views::words::shape;

pub const ANSWER: &[Panel] =
    &[Panel::new("answer", "Recommended design", Layout::Bare, |scenario, session| {
        summary::report(&quick_design_answer(scenario, session)?, scenario, session)
    })];

/// The cards of the first screen.
pub const CHARTS: &[Panel] = &[
    Panel::new("frontier", frontier::CARD_TITLE, Layout::Wide, |scenario, session| {
        let answer = quick_design_answer(scenario, session)?;
        let curves = answer.curves(&scenario.budget, session);
        let plot = frontier::plot(&answer, &curves, scenario, session.sketch.is_some());
        Ok(plot.map(Part::Chart).into_iter().collect())
    }),
    Panel::new("to-scale", to_scale::TITLE, Layout::Narrow, |scenario, session| {
        let answer = quick_design_answer(scenario, session)?;
        let plot =
            |shown: Found| Part::Chart(to_scale::plot(&shown.design.model(), &scenario.model));
        Ok(answer.shown.map(plot).into_iter().collect())
    }),
];

pub const PANELS: &[Panel] = &[
    Panel::new("roofline", roofline::TITLE, Layout::Full, |scenario, session| {
        let answer = design_answer(scenario, session)?;
        let Some(found) = answer.shown.or(answer.frontier.all.first().copied()) else {
            return Ok(Vec::new());
        };
        let whose = if answer.shown.is_some() { "The design" } else { "The fastest design" };
        let name = paragraph(format!("{whose}: {}.", shape(&found.design)));
        let estimate = estimate_model(scenario, &found.design.model())?;
        Ok(timed(&estimate, |it| vec![name, Part::Chart(roofline::plot(it))]))
    }),
    Panel::new("alternatives", alternatives::TITLE, Layout::Full, |scenario, session| {
        Ok(alternatives::report(&design_answer(scenario, session)?, scenario, session))
    }),
    Panel::new("pins", tables::PINS_TITLE, Layout::Full, |scenario, session| {
        if scenario.picks.pinned.is_empty() {
            return Ok(Vec::new());
        }
        Ok(vec![Part::Table(tables::pins(&design_answer(scenario, session)?, scenario))])
    }),
    Panel::new("designs", tables::FRONTIER_TITLE, Layout::Full, |scenario, session| {
        let table = tables::frontier(&design_answer(scenario, session)?, scenario);
        Ok(if table.rows.is_empty() {
            Vec::new()
        } else {
            vec![Part::Table(table), caveats::scope()]
        })
    }),
    Panel::new(TIES, tables::TIES_TITLE, Layout::Fold, |scenario, session| {
        Ok(tables::ties(&design_answer(scenario, session)?, scenario))
    })
    .slow_if(is_large),
];

/// The folded cards at the foot of the view.
pub const ANALYSES: &[Panel] = &[
    Panel::new("time-design", "Time it before you train it", Layout::Fold, timing::report)
        .only_if(|scenario| !scenario.workload.acts()),
    Panel::new("band", band::TITLE, Layout::Full, band::report)
        .slow_if(|scenario| scenario.law.spread().is_some() && is_large(scenario)),
    Panel::new("why", "Why this design", Layout::Fold, why::panel).slow_if(is_large),
    Panel::new("trends", trends::TITLE, Layout::Fold, trends::report),
    Panel::new("overlay", overlay::TITLE, Layout::Fold, overlay::report).slow_if(is_large),
];

const TIES: &str = "ties";

pub struct SearchCommand;

impl Command for SearchCommand {
    const NAME: &'static str = "search";
    const ABOUT: &'static str =
        "Find the best design to train, and the exact loss-latency frontier";
    type Output = SearchResult;

    fn run(
        scenario: &Scenario,
        _: Vec<File>,
        session: &mut Session,
    ) -> Result<SearchResult, Problem> {
        answer::search(scenario, session)
    }

    fn report(
        result: &SearchResult,
        scenario: &Scenario,
        session: &mut Session,
    ) -> Result<Report, Problem> {
        let answer =
            DesignAnswer { warnings: result.warnings.clone(), ..design_answer(scenario, session)? };
        let mut report = summary::report(&answer, scenario, session)?;
        report.extend(answer.shown.map(|found| Part::Code(format!("design={}", found.design))));
        report.extend(alternatives::report(&answer, scenario, session));
        if answer.best.is_some() {
            report.extend(tables::ties(&answer, scenario));
        }
        report.push(Part::Table(tables::excerpt(&answer, scenario)));
        if !answer.pinned.is_empty() {
            report.push(Part::Table(tables::pins(&answer, scenario)));
        }
        report.push(caveats::scope());
        Ok(report)
    }

    fn link(output: &Self::Output) -> Option<&str> {
        Some(&output.link)
    }
}
