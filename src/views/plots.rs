//! What the charts of loss against time have in common.

use crate::cost::Objective;
use crate::report::{Layer, millis, trimmed};
use crate::scenario::{Key, Scenario, workload};
use crate::search::Found;

/// How far above the lowest loss a frontier chart reaches: the fastest designs are far worse.
pub const LOSS_SPAN: f64 = 0.9;

/// A design's central time in milliseconds, and its loss.
pub fn time_and_loss(found: &Found, objective: Objective) -> (f64, f64) {
    (found.cost.time.of(objective).ms(), found.loss)
}

/// The time budget, to drag.
pub fn budget_line(scenario: &Scenario) -> Layer {
    line_setting(Some(&workload::MAX_MS), scenario)
}

pub fn fixed_budget_line(scenario: &Scenario) -> Layer {
    line_setting(None, scenario)
}

fn line_setting(key: Option<&Key>, scenario: &Scenario) -> Layer {
    let x = scenario.budget.max_ms;
    let label = format!("{} budget", trimmed(&millis(x)));
    Layer::Budget { x, label, key: key.map(|key| key.name.to_owned()) }
}
