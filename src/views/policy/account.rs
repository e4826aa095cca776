//! A policy's sentences and figures on the first screen.

use super::control;
use crate::answer::limits::LimitCheck;
use crate::answer::policy::hz;
use crate::answer::{Estimate, limits};
use crate::report::{Figure, between, millis, significant, trimmed};
use crate::scenario::Scenario;
use crate::views::words::request;

/// The time of a call, what the robot makes of it, and the limits that it breaks. It is absent for
/// a workload that is no policy.
pub fn account(estimate: &Estimate, scenario: &Scenario) -> Option<String> {
    let robot = control::sentence(estimate, scenario)?;
    let mut sentences = vec![
        format!(
            "Under {}, a call with {} takes {}.",
            scenario.runtime.name,
            request(&scenario.workload),
            millis(estimate.total_ms)
        ),
        robot,
    ];
    let whose = if scenario.has_margin() { "At the slow end of the range it" } else { "It" };
    let breach = |check: &LimitCheck| {
        let allowed = trimmed(&limits::figure(check.limit.on, check.allowed));
        format!("{} against {allowed}", check.reached_in_words())
    };
    let broken: Vec<_> = estimate.budget.broken().map(breach).collect();
    sentences.extend(
        (!broken.is_empty()).then(|| format!("{whose} comes to {}.", broken.join(", and "))),
    );
    sentences.extend(estimate.obstacle.clone());
    Some(sentences.join(" ") + " ")
}

/// The call and the action rate, in place of the figures of a text.
pub fn figures(estimate: &Estimate, scenario: &Scenario) -> Option<[Figure; 2]> {
    let rate = control::figure(estimate, scenario)?;
    let (names, times): (Vec<_>, Vec<_>) =
        estimate.stages.iter().map(|it| (it.name, millis(it.ms))).unzip();
    let value = millis(estimate.total_ms);
    let range =
        estimate.total_ms_range.map(|ends| between(ends, &millis) + "\n").unwrap_or_default();
    let call = Figure {
        label: "One call".to_owned(),
        detail: format!("{range}{} calls a second", significant(hz(estimate.total_ms))),
        formula: format!("call = {}\n     = {} = {value}", names.join(" + "), times.join(" + ")),
        value,
    };
    Some([call, rate])
}
