//! What to change when the budget is missed.

use crate::answer::hardware::{Remedy, misses, remedies};
use crate::report::{Action, Part, Report, Span, Text, bytes, millis};
use crate::scenario::Scenario;
use crate::scenario::hardware::RankBy;
use crate::scenario::model::{KV, WEIGHTS};
use crate::text;

pub const TITLE: &str = "What would meet the budget";

/// Empty while the budget is met.
pub fn report(scenario: &Scenario, subject: RankBy) -> Report {
    if !misses(scenario, subject) {
        return Vec::new();
    }
    let remedies = remedies(scenario, subject);
    if remedies.is_empty() {
        let words = "No single change of number format, tokens or device meets this budget.";
        return vec![Part::Paragraph(text![words])];
    }
    let quantises = |remedy: &Remedy| {
        [WEIGHTS, KV]
            .iter()
            .any(|key| remedy.change.get(key.name).is_some_and(|format| !format.is_empty()))
    };
    let caveat = if remedies.iter().any(quantises) {
        " Rafter does not predict what a narrower number format costs in quality."
    } else {
        ""
    };
    vec![
        Part::List(remedies.into_iter().map(|remedy| line(remedy, subject)).collect()),
        Part::Paragraph(text!["Any one is enough.", caveat]),
    ]
}

fn line(Remedy { label, change, estimate }: Remedy, subject: RankBy) -> Text {
    let result = if let (RankBy::Loss, Some(loss)) = (subject, estimate.loss) {
        format!("a {}, loss {loss:.3}", estimate.name)
    } else {
        let slow = if estimate.budget.ms > estimate.central_ms() { " at the slow end" } else { "" };
        format!("{}{slow}, in {}", millis(estimate.budget.ms), bytes(estimate.memory.total_bytes))
    };
    text![Span::Action(label, Action::Change(change)), ": ", result]
}
