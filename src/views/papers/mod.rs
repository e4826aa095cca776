//! Why a design wins, the loss law, roofline analysis and the method.

mod band;
mod findings;
mod formula;
mod law;
mod method;
mod overlay;
mod refit;
mod sweep;
mod trends;
mod why;

pub use law::group as law;
pub use refit::FitLaw;
pub use why::Optimum;

use super::design::{select, shape};
use super::model::warnings;
use super::{Panel, is_large};
use crate::report::{Figure, Layout, Mark, Part, millis, short};
use crate::scenario::Scenario;
use crate::search::Found;
use crate::text;

pub const DESIGN: &[Panel] = &[
    Panel::new("band", band::TITLE, Layout::Full, band::report)
        .slow_if(|scenario| scenario.law.spread().is_some() && is_large(scenario)),
    Panel::new("why", "Why this design", Layout::Fold, why::panel).slow_if(is_large),
    Panel::new("trends", trends::TITLE, Layout::Fold, trends::report),
    Panel::new("overlay", overlay::TITLE, Layout::Fold, overlay::report).slow_if(is_large),
];

pub const MODEL: &[Panel] = &[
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

pub const CALIBRATE: &[Panel] = &[Panel::new(
    refit::ID,
    "Fit the loss law to your training runs",
    Layout::Fold,
    |scenario, _| Ok(refit::panel(scenario)),
)];

pub const METHOD: &[Panel] = &[
    Panel::new("method", "Method", Layout::Bare, |_, _| Ok(method::summary())),
    Panel::new("method-time", "Time comes from a roofline", Layout::Half, |scenario, _| {
        method::time(scenario)
    }),
    Panel::new("method-loss", "Loss comes from a fitted law", Layout::Half, |scenario, _| {
        Ok(method::loss(scenario))
    }),
    Panel::new("method-formulas", "The formulas", Layout::Fold, |scenario, _| {
        Ok(method::formulas(scenario))
    }),
];

pub const FINDINGS: &[Panel] = &[
    Panel::new("law-checks", "Two outside checks of the loss law", Layout::Fold, |_, session| {
        findings::outside(session)
    }),
    Panel::new("codesign", "Findings of Sun et al., recomputed", Layout::Fold, |_, session| {
        findings::codesign(session)
    }),
    Panel::new("corrections", "Three corrections to Sun et al.", Layout::Fold, |_, session| {
        findings::corrections(session)
    }),
    Panel::new("rooflinebench", "Findings of RooflineBench, recomputed", Layout::Fold, |_, _| {
        findings::roofline_bench()
    }),
];

fn design_mark(found: &Found, (x, y): (f64, f64), scenario: &Scenario) -> Mark {
    let time = millis(found.cost.time.of(scenario.budget.objective).ms());
    let tip = format!("{}\n{time} · loss {:.3}", shape(&found.design), found.loss);
    Mark::new(x, y, tip).on_click(select(&found.design))
}

fn paragraph(words: impl Into<String>) -> Part {
    Part::Paragraph(text![words.into()])
}

fn figure(label: &str, value: String, detail: impl Into<String>) -> Figure {
    Figure { label: label.to_owned(), value, detail: detail.into(), ..Figure::default() }
}
