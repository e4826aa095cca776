//! What to change when the budget is missed.

use crate::answer::hardware::{Remedies, Remedy, misses, remedies};
use crate::answer::limits::{self, LimitCheck};
use crate::answer::{File, Session, estimate};
use crate::report::{Action, Button, Part, Report, Span, Text, bytes, millis, notices};
use crate::scenario::display::VIEW;
use crate::scenario::hardware::RankBy;
use crate::scenario::model::{KV, WEIGHTS};
use crate::scenario::space::DESIGN;
use crate::scenario::{Keys, Problem, Scenario};
use crate::text;
use crate::views::Command;
use crate::views::policy::combinations;

pub const TITLE: &str = "What would meet the budget";

pub struct RemediesCommand;

impl Command for RemediesCommand {
    const NAME: &'static str = "remedies";
    const ABOUT: &'static str =
        "List the single changes that would bring the model, or some design, within the limits";
    type Output = Remedies;

    fn inputs(link: Keys, typed: &Keys) -> Keys {
        link.overridden(typed).about_named_model()
    }

    fn run(scenario: &Scenario, _: Vec<File>, _: &mut Session) -> Result<Remedies, Problem> {
        Remedies::new(scenario)
    }

    fn report(found: &Remedies, scenario: &Scenario, _: &mut Session) -> Result<Report, Problem> {
        let mut report = if found.met {
            vec![Part::Paragraph(text!["Every limit is met, so nothing needs to change."])]
        } else if found.is_missed {
            listing(&found.remedies, scenario, found.subject)
        } else {
            Vec::new()
        };
        report.extend(found.combinations.iter().flat_map(|it| combinations::report(it, scenario)));
        report.extend(notices(&found.warnings));
        Ok(report)
    }

    fn link(found: &Remedies) -> Option<&str> {
        Some(&found.link)
    }
}

/// Empty while the budget is met.
pub fn report(scenario: &Scenario, subject: RankBy) -> Report {
    if !misses(scenario, subject) {
        return Vec::new();
    }
    listing(&remedies(scenario, subject), scenario, subject)
}

fn listing(remedies: &[Remedy], scenario: &Scenario, subject: RankBy) -> Report {
    let otherwise = if subject == RankBy::Model { otherwise(scenario) } else { None };
    if remedies.is_empty() {
        let words = "No single change of runtime, number format, request or device of a like kind meets these limits.";
        let several =
            subject == RankBy::Model && scenario.workload.acts() && !scenario.runtime.is_ideal();
        let next = if several { " “What would it take?” tries several together." } else { "" };
        return [Part::Paragraph(text![words, next])].into_iter().chain(otherwise).collect();
    }
    let quantises = |remedy: &Remedy| {
        [WEIGHTS, KV]
            .iter()
            .any(|key| remedy.change.get(key.name).is_some_and(|format| !format.is_empty()))
    };
    let caveats = [
        (remedies.len() > 1, "Any one is enough."),
        (remedies.iter().any(quantises), "A narrower number format costs some quality."),
    ];
    let caveats: Vec<_> = caveats.into_iter().filter(|it| it.0).map(|it| it.1).collect();
    let mut report = vec![Part::List(remedies.iter().map(|it| line(it, subject)).collect())];
    report.extend((!caveats.is_empty()).then(|| Part::Paragraph(text![caveats.join(" ")])));
    report.extend(otherwise);
    report
}

/// The ways out that give up the budget or the model.
fn otherwise(scenario: &Scenario) -> Option<Part> {
    let button = |label: String, change| Button { label, action: Action::Change(change) };
    let estimate = estimate(scenario).ok()?;
    let eased: Vec<_> = estimate.budget.broken().map(LimitCheck::eased).collect();
    let words: Vec<_> = eased.iter().copied().map(limits::in_words).collect();
    let allow = button(format!("Allow {}", limits::listed(&words)), limits::setting(&eased));
    let search = Keys::default().with(VIEW.name, "design").with(DESIGN.name, "");
    let train = button("See what to train for this budget".to_owned(), search);
    let is_only_late = estimate.judgement.runs && estimate.judgement.fits;
    Some(Part::Buttons(is_only_late.then_some(allow).into_iter().chain([train]).collect()))
}

fn line(Remedy { label, change, estimate, .. }: &Remedy, subject: RankBy) -> Text {
    let result = if let (RankBy::Loss, Some(loss)) = (subject, estimate.loss) {
        format!("{}, loss {loss:.3}", estimate.name)
    } else {
        let is_slow_end = |check: &LimitCheck| check.reached.total_cmp(&check.central).is_ne();
        let slow = estimate.budget.tightest().is_some_and(is_slow_end);
        let slow = if slow { " at the slow end" } else { "" };
        let reached = estimate.budget.tightest().map(LimitCheck::reached_in_words);
        let reached = reached.unwrap_or_else(|| millis(estimate.budget.ms));
        format!("{reached}{slow}, in {}", bytes(estimate.memory.total_bytes))
    };
    text![Span::Action(label.clone(), Action::Change(change.clone())), ": ", result]
}
