//! What the charts of loss against time have in common.

use super::words::objective_name;
use crate::cost::{Limited, Objective};
use crate::report::{Axis, Ink, Layer, Side, millis, short, trimmed};
use crate::scenario::{Key, Scenario, workload};
use crate::search::Found;
use crate::workload::PolicyStage;

/// How far above the lowest loss a frontier chart reaches: the fastest designs are far worse.
pub const LOSS_SPAN: f64 = 0.9;
/// The labels of the lowest losses need room at the slow end of a frontier.
pub const FRONTIER_ROOM: [f64; 2] = [1.15, 1.6];
/// A band is smooth, so this many of a frontier's designs outline it.
const BAND_POINTS: usize = 120;

/// A design's central time in milliseconds, and its loss.
pub fn time_and_loss(found: &Found, objective: Objective) -> (f64, f64) {
    (found.cost.time.of(objective).ms(), found.loss)
}

/// The figure of a design that `on` limits, and its loss.
pub fn figure_and_loss(found: &Found, on: Limited) -> (f64, f64) {
    (on.figure(&found.cost.time), found.loss)
}

/// The limit on that figure, if there is one.
pub fn limit(on: Limited, scenario: &Scenario) -> Option<f64> {
    scenario.budget.speed_limits().find(|it| it.on == on).map(|it| it.figure)
}

/// The same as a line to drag.
pub fn limit_line(on: Limited, scenario: &Scenario) -> Option<Layer> {
    if on.is_rate() { speed_line(scenario) } else { budget_line(scenario) }
}

/// A log axis that reaches beyond some figures by these factors, at its fast and its slow end.
pub fn speed_axis(on: Limited, [least, most]: [f64; 2], [fast, slow]: [f64; 2]) -> Axis {
    if on.is_rate() {
        Axis::log("Tokens a second", "").within(least / slow, most * fast)
    } else {
        Axis::log(objective_name(on.objective()), "ms").within(least / fast, most * slow)
    }
}

/// The limit on the objective, to drag, if there is one.
pub fn budget_line(scenario: &Scenario) -> Option<Layer> {
    line_setting(Some(&workload::MAX_MS), scenario)
}

pub fn fixed_budget_line(scenario: &Scenario) -> Option<Layer> {
    line_setting(None, scenario)
}

fn line_setting(key: Option<&Key>, scenario: &Scenario) -> Option<Layer> {
    let x = scenario.budget.time_limit()?;
    let label = format!("{} budget", trimmed(&millis(x)));
    Some(Layer::Budget { x, beyond: Side::Right, label, key: key.map(|key| key.name.to_owned()) })
}

/// The least speed of decode, to drag, if there is one.
pub fn speed_line(scenario: &Scenario) -> Option<Layer> {
    let (x, key) =
        (scenario.budget.pace.min_tokens_per_s?, workload::MIN_TOKENS_PER_S.name.to_owned());
    Some(Layer::Budget {
        x,
        beyond: Side::Left,
        label: format!("{} tok/s", short(x)),
        key: Some(key),
    })
}

/// The 80% range of these designs' losses, against the figure that `on` limits. It is absent under a
/// law whose error is not known.
pub fn error_band(frontier: &[Found], on: Limited, ink: Ink, scenario: &Scenario) -> Option<Layer> {
    let step = frontier.len().div_ceil(BAND_POINTS).max(1);
    let ends = frontier.iter().step_by(step).chain(frontier.last()).filter_map(|found| {
        let (x, loss) = figure_and_loss(found, on);
        let margin = scenario.law.margin(&found.design.shape(), loss)?;
        Some(((x, loss + margin), (x, loss - margin)))
    });
    let (mut outline, lower): (Vec<_>, Vec<_>) = ends.unzip();
    outline.extend(lower.into_iter().rev());
    let label = "The law's error (80%)".to_owned();
    (!outline.is_empty()).then_some(Layer::Region { label, ink, outline })
}

pub fn stage_ink(stage: PolicyStage) -> Ink {
    Ink::Series([1, 2, 0][stage as usize])
}
