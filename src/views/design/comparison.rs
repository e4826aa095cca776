//! The frontier against the chosen model, at equal latency, and against its own dense designs.

use super::picks::{self, link};
use crate::answer::design::{Comparison, Rival};
use crate::answer::limits;
use crate::answer::{DesignAnswer, Status};
use crate::law::perplexity_gain;
use crate::report::{Span, Text, bytes, millis, percent, significant, trimmed};
use crate::scenario::{Scenario, space};
use crate::search::Found;
use crate::text;

/// A smaller gain would be written as 0%.
const LEVEL: f64 = 0.0005;

/// A design against the shape of the chosen model, in loss and in time.
pub fn with_baseline(found: &Found, answer: &DesignAnswer, scenario: &Scenario) -> Text {
    let Comparison { model, ms, loss, .. } = &answer.comparison;
    let Some(loss) = loss else { return text![] };
    let mut text = text![
        "Its ",
        Span::Term("perplexity".to_owned(), PERPLEXITY.to_owned()),
        " is ",
        change(perplexity_gain(found.loss, *loss)),
        format!(" than that of a model shaped like {}", model.name),
    ];
    if model.judgement.has_speed() && scenario.budget.on_decode().is_some() {
        let speed = multiple(model.decode.step_ms / found.cost.time.step.ms(), "the speed");
        text.0.extend([", at ".into(), speed]);
    } else if model.judgement.has_speed() {
        let time = multiple(found.cost.time.of(answer.search.objective).ms() / ms, "the time");
        text.0.extend([", in ".into(), time]);
    }
    text.0.push(". ".into());
    text
}

fn multiple(ratio: f64, of: &str) -> Span {
    Span::Strong(match ratio {
        1.05.. => format!("{} times {of}", significant(ratio)),
        _ => format!("{} of {of}", percent(ratio)),
    })
}

pub fn at_equal_latency(answer: &DesignAnswer, scenario: &Scenario) -> Text {
    let comparison = &answer.comparison;
    let (name, ms) = (&comparison.model.name, millis(comparison.ms));
    let mut text = match (&comparison.rival, comparison.loss) {
        _ if !comparison.model.judgement.has_speed() => text![],
        (_, None) if comparison.model.loss.is_some() => {
            text![format!(
                "{name} has another vocabulary than the designs, so losses are not compared. "
            )]
        }
        (_, None) => {
            text![format!("The loss law does not describe {name}, so losses are not compared. ")]
        }
        (None, _) => {
            text![format!("No design is as fast as {name} ({ms}), so losses are not compared. ")]
        }
        (Some(rival), _) => {
            let design = &rival.found.design;
            let whose = if answer.is_recommended(&rival.found) {
                "this design".into()
            } else {
                link("the frontier", design)
            };
            let is_level = rival.gain.abs() < LEVEL;
            text![
                format!("At the latency of a model shaped like {name} ({ms}), "),
                whose,
                " has ",
                if is_level { Span::Strong("the same".to_owned()) } else { change(rival.gain) },
                " predicted ",
                Span::Term("perplexity".to_owned(), PERPLEXITY.to_owned()),
                format!(
                    ", {}. {}",
                    trained_alike(scenario),
                    credit(rival, comparison.dense_rival.as_ref())
                ),
            ]
        }
    };
    text.0.push(standing(answer).into());
    text
}

/// How much of a gain is owed to the law's credit for experts.
fn credit(rival: &Rival, dense: Option<&Rival>) -> String {
    let Some(dense) = dense.filter(|_| rival.gain > 0.0 && !rival.found.design.routing.is_dense())
    else {
        return String::new();
    };
    let verb = if dense.gain < 0.0 { "lose" } else { "gain" };
    let dense_gain = format!("designs {verb} {}", percent(dense.gain.abs()));
    if dense.gain < rival.gain / 2.0 {
        format!("The gain rests on the law's credit for experts: dense {dense_gain}. ")
    } else {
        format!("Without the law's credit for experts, {dense_gain}. ")
    }
}

const PERPLEXITY: &str =
    "How unsure a model is of the next token: e to the power of its loss. Lower is better.";

/// Whether the chosen model itself meets the budget.
pub fn standing(answer: &DesignAnswer) -> String {
    let (model, judgement) = (&answer.comparison.model, answer.comparison.judgement);
    let too_large = format!("needs {}, over {}", bytes(model.memory.total_bytes), memory(answer));
    let too_slow = model.budget.tightest().map_or_else(String::new, |check| {
        if judgement.time == Status::MayMiss {
            format!("misses the budget at the slow end of its range ({})", check.reached_in_words())
        } else {
            format!("misses the budget, at {}", limits::reached(check.limit.on, check.central))
        }
    });
    let standing = match (judgement.in_time(), judgement.fits) {
        _ if !judgement.runs => "cannot run with these settings".to_owned(),
        _ if !model.judgement.has_speed() => too_large,
        (true, true) => "meets the budget".to_owned(),
        (true, false) => too_large,
        (false, true) => too_slow,
        (false, false) => format!("{too_slow}, and {too_large}"),
    };
    format!("{} itself {standing}.", model.name)
}

/// The best dense design, beside the best.
pub fn dense(answer: &DesignAnswer, scenario: &Scenario) -> Text {
    if scenario.value(&space::DENSE_ONLY) == "1" {
        let allow = Span::Action("Allow experts".to_owned(), picks::set(&space::DENSE_ONLY, ""));
        return text!["Only dense designs are searched. ", allow, ". "];
    }
    match answer.best_dense {
        None => text!["No dense design meets the budget. "],
        dense if dense == answer.recommended => text!["No mixture of experts does better. "],
        Some(_) if answer.recommended.is_some_and(|it| it.design.routing.is_dense()) => text![],
        Some(dense) => {
            let loss = answer.recommended.map_or(dense.loss, |it| it.loss);
            let gap = change(perplexity_gain(dense.loss, loss)).words().to_owned();
            text!["The ", link("best dense one", &dense.design), format!(" has {gap} perplexity. ")]
        }
    }
}

/// A gain in perplexity as `24% lower`.
pub fn change(gain: f64) -> Span {
    Span::Strong(format!("{} {}", percent(gain.abs()), if gain < 0.0 { "higher" } else { "lower" }))
}

pub fn trained_alike(scenario: &Scenario) -> String {
    format!("both trained from scratch on {}", scenario.law.training())
}

pub fn memory(answer: &DesignAnswer) -> String {
    let size = trimmed(&bytes(answer.search.memory.0));
    if answer.memory_capped { format!("the device's usable {size}") } else { size }
}
