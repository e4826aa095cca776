//! The answer: which design to train, why it wins, and what to hold against it.

use super::picks;
use super::{TIES, caveats, comparison, shortfall};
use crate::answer::{DesignAnswer, Estimate, Session, Status, estimate_model, limits};
use crate::law::perplexity_gain;
use crate::report::{Action, Badge, Button, Mood, Part, Report, Span, Text, grouped, notices};
use crate::scenario::{Problem, Scenario, space};
use crate::search::{Design, Found, MAX_TIES};
use crate::text;
use crate::views::model::figures;
use crate::views::parts::paragraph;
use crate::views::settings::law;
use crate::views::words::{self, time_budget};
use crate::views::{badges, is_large};

pub fn report(
    answer: &DesignAnswer,
    scenario: &Scenario,
    session: &mut Session,
) -> Result<Report, Problem> {
    let Some(shown) = answer.shown else {
        let mut report = vec![Part::Headline(text![shortfall::headline(answer, scenario)])];
        report.extend(shortfall::advice(answer, scenario));
        report.extend(Badge::of_notes(&answer.warnings).map(|badge| Part::Badges(vec![badge])));
        return Ok(report);
    };
    let model = shown.design.model();
    let estimate = estimate_model(scenario, &model)?;
    let is_recommended = answer.is_recommended(&shown);
    let sentences = if is_recommended {
        joined([
            comparison::with_baseline(&shown, answer, scenario),
            near_ties(answer, scenario),
            comparison::dense(answer, scenario),
            held(scenario),
        ])
    } else {
        selection(&shown, answer, scenario)
    };
    let mut report = vec![
        Part::Headline(text![headline(&shown.design, is_recommended)]),
        Part::Paragraph(sentences),
        Part::Badges(all_badges(&shown, &estimate, answer, scenario, session)),
        Part::Figures(figures(&estimate, &model, scenario, true)),
        buttons(&shown, scenario),
    ];
    report.extend(shortfall::advice(answer, scenario));
    Ok(report)
}

fn headline(design: &Design, is_recommended: bool) -> String {
    let opening = if is_recommended { "Train" } else { "Selected:" };
    let (layers, width) = (design.layers, grouped(design.width.into()));
    let plural = if layers == 1 { "" } else { "s" };
    let experts = if design.routing.is_dense() {
        "dense".to_owned()
    } else {
        format!("with {} experts", words::experts(design))
    };
    format!("{opening} {layers} layer{plural} × {width} wide, {experts}")
}

fn all_badges(
    shown: &Found,
    estimate: &Estimate,
    answer: &DesignAnswer,
    scenario: &Scenario,
    session: &mut Session,
) -> Vec<Badge> {
    let (judgement, is_best) =
        (answer.judge(shown, &scenario.budget), answer.is_recommended(shown));
    let allowed = Some(answer.search.memory.0).filter(|bytes| bytes.is_finite());
    let mut verdict = badges::verdict(estimate, judgement, allowed, scenario);
    verdict.explanation.extend(is_best.then(|| paragraph(binding(answer, scenario, session))));
    let mut all = vec![verdict];
    all.extend(estimate.judgement.has_speed().then(|| badges::speed(estimate, scenario)));
    all.push(loss_badge(estimate, answer, scenario));

    let in_full =
        format!("{}. {}", words::shape(&shown.design), picks::rest_of_shape(&shown.design));
    let mut shape = vec![paragraph(in_full)];
    shape.extend(caveats::of(estimate, answer, is_best, scenario));
    let is_at_edge = is_best && !answer.edges.is_empty();
    let label = if is_at_edge { "Shape: at the search's edge" } else { "Shape in full" };
    all.push(Badge::new("shape", label, Mood::Neutral, shape));
    let is_new = |note: &&_| estimate.loss_note.as_ref() != Some(*note);
    let notes: Vec<_> = answer.warnings.iter().filter(is_new).cloned().collect();
    all.extend(Badge::of_notes(&notes));
    all
}

/// Which law gives the loss, and how far to trust it.
fn loss_badge(estimate: &Estimate, answer: &DesignAnswer, scenario: &Scenario) -> Badge {
    let (label, how) = match (&scenario.law.refit, scenario.tie_breaker()) {
        (Some(_), _) => ("your own law", format!("{}.", law::summary(&scenario.law))),
        (None, Some(_)) => (
            "two laws consulted",
            format!(
                "Of the designs that the pooled law puts within {} of its lowest loss, Rafter \
                 recommends the one that the paper's law likes best.",
                scenario.picks.tie_distance
            ),
        ),
        (None, None) => ("the paper's law", "The design with the lowest loss wins.".to_owned()),
    };
    let meaning = format!(
        "Loss says how well a shape predicts text once it is trained from scratch on {}. Lower is \
         better. {how}",
        scenario.law.training()
    );
    let mut explanation =
        vec![paragraph(meaning), Part::Paragraph(comparison::at_equal_latency(answer, scenario))];
    explanation.extend(notices(estimate.loss_note.as_slice()));
    let (doubt, mood) = match estimate.loss_note {
        Some(_) => (", extrapolated", Mood::Doubtful),
        None => ("", Mood::Neutral),
    };
    Badge::new("loss", format!("Loss: {label}{doubt}"), mood, explanation)
}

fn joined(sentences: impl IntoIterator<Item = Text>) -> Text {
    Text(sentences.into_iter().flat_map(|text| text.0).collect())
}

/// Every limit: `100 ms and 4 GB`.
pub fn budgets(answer: &DesignAnswer, scenario: &Scenario) -> String {
    limits::all_in_words(
        scenario,
        answer.search.memory.0.is_finite().then(|| comparison::memory(answer)),
    )
}

fn binding(answer: &DesignAnswer, scenario: &Scenario, session: &mut Session) -> String {
    let binds = match answer.binds(session) {
        (true, true) => "More time or more memory would each buy a better one.",
        (true, false) => "The time limit is what holds it back.",
        (false, true) => "The memory limit is what holds it back.",
        (false, false) => "Raising either limit alone finds nothing better.",
    };
    let (budgets, device) = (budgets(answer, scenario), &scenario.device.name);
    format!("It is recommended within {budgets} on {device}. {binds}")
}

fn near_ties(answer: &DesignAnswer, scenario: &Scenario) -> Text {
    // Counting them in a large space would hold up a drag.
    let count = (!is_large(scenario)).then(|| answer.ties(scenario).map_or(0, |ties| ties.count));
    let designs = match count {
        Some(0 | 1) => return text!["No other design comes close. "],
        None => "Other designs".to_owned(),
        Some(MAX_TIES) => format!("Over {} designs", grouped((MAX_TIES - 1).into())),
        Some(count) => format!("{} designs", grouped(count.into())),
    };
    let verb = if count.is_some() { "are" } else { "may be" };
    text![
        Span::Action(designs, picks::open(TIES, scenario)),
        format!(" {verb} too close to call. ")
    ]
}

/// A selection that is also the recommended design would otherwise show only once an input changes.
fn held(scenario: &Scenario) -> Text {
    let clear = Span::Action("clear the selection".to_owned(), picks::set(&space::DESIGN, ""));
    let words =
        text!["The recommended design is selected, and stays on show until you ", clear, "."];
    scenario.picks.selected.map(|_| words).unwrap_or_default()
}

/// Where a design that is selected, and is not the recommended one, stands.
fn selection(shown: &Found, answer: &DesignAnswer, scenario: &Scenario) -> Text {
    let judgement = answer.judge(shown, &scenario.budget);
    let time = time_budget(scenario);
    let standing = match (judgement.in_time(), judgement.fits) {
        _ if !judgement.runs => format!("cannot run under {}", scenario.runtime.name),
        (true, true) => format!("is within {}", budgets(answer, scenario)),
        (true, false) => format!("needs more than {}", comparison::memory(answer)),
        (false, true) if judgement.time == Status::MayMiss => {
            format!("misses {time} at the slow end of its range")
        }
        (false, true) => format!("misses {time}"),
        (false, false) => format!("misses both {}", budgets(answer, scenario)),
    };
    let mut text = text![format!("This selected design {standing}. ")];
    let deselect = |words: &str| Span::Action(words.to_owned(), picks::set(&space::DESIGN, ""));
    if !answer.shares_vocabulary(shown) {
        text.0.push(
            "It has another vocabulary than the search space, so their losses cannot be compared. "
                .into(),
        );
    }
    let Some(best) = answer.recommended.filter(|_| answer.shares_vocabulary(shown)) else {
        text.0.extend([deselect("Clear the selection"), ".".into()]);
        return text;
    };
    text.0.extend([
        "Its predicted perplexity is ".into(),
        comparison::change(perplexity_gain(shown.loss, best.loss)),
        format!(" than that of the recommended design, {}. ", comparison::trained_alike(scenario))
            .into(),
        deselect("Back to the recommended design"),
        ".".into(),
    ]);
    text
}

fn buttons(shown: &Found, scenario: &Scenario) -> Part {
    let action = Action::Download("export-training".to_owned());
    let download = Button { label: "Download to train".to_owned(), action };
    Part::Buttons(vec![
        picks::pin(&shown.design, scenario),
        picks::inspect(&shown.design),
        download,
    ])
}
