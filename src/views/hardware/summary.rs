//! Which of the compared devices wins, in a sentence.

use std::borrow::Cow;

use crate::answer::Status;
use crate::answer::hardware::{Priced, Standing};
use crate::answer::{limits, warnings};
use crate::law::perplexity_gain;
use crate::report::{Badge, Part, Report, bytes, millis, percent, short};
use crate::scenario::hardware::RankBy;
use crate::scenario::{Problem, Scenario};
use crate::text;
use crate::units::Bytes;
use crate::views::badges;
use crate::views::model::figures;
use crate::views::words::subject;

/// The standings come best first.
pub fn report(standings: &[Standing], scenario: &Scenario) -> Result<Report, Problem> {
    let passing: Vec<_> = standings.iter().filter_map(Standing::within_budget).collect();
    let (headline, mut sentences) = match scenario.hardware.rank_by {
        RankBy::Loss => by_loss(&passing, standings, scenario),
        RankBy::Model => by_model(&passing, standings, scenario),
    };
    sentences.extend(shortfalls(standings, scenario));
    let mut report =
        vec![Part::Headline(text![headline]), Part::Paragraph(text![sentences.join(" ")])];
    let mut all_badges = Vec::new();
    let mut notes = warnings::common(scenario, &scenario.evaluator()?);
    let mut of_winner = None;
    if let Some(Priced { name, scenario, design, estimate, .. }) = passing.first() {
        let model = design.map_or_else(|| scenario.subject(), |it| Cow::Owned(it.model()));
        let memory = estimate.memory.usable_bytes;
        let verdict = badges::verdict(estimate, estimate.judgement, memory, scenario);
        // The badges and the figures are the winner's, which need not be the user's own device.
        all_badges.push(Badge { label: format!("{name} meets every limit"), ..verdict });
        all_badges.push(badges::speed(estimate, scenario));
        notes.extend(design.and(estimate.loss_note.clone()));
        of_winner = Some(Part::Figures(figures(estimate, &model, scenario, design.is_some())));
    }
    all_badges.extend(Badge::of_notes(&notes));
    report.extend((!all_badges.is_empty()).then_some(Part::Badges(all_badges)));
    report.extend(of_winner);
    Ok(report)
}

fn by_loss(passing: &[&Priced], all: &[Standing], scenario: &Scenario) -> (String, Vec<String>) {
    let budgets = budgets(scenario.budget.memory, scenario);
    let Some(&best) = passing.first() else {
        return (format!("No design keeps within {budgets} on {}", these(all)), Vec::new());
    };
    let loss = |priced: &Priced| priced.estimate.loss.unwrap_or(f64::NAN);
    let (tied, rest) = passing.split_at(passing.partition_point(|it| loss(it) < loss(best) + 1e-9));
    let headline = match tied.len() {
        1 if all.len() == 1 => format!("{} reaches a loss of {:.3}", name(best), loss(best)),
        1 => format!("Of {}, {} can run the best new design", these(all), name(best)),
        count => format!("{count} of {} can run an equally good new design", these(all)),
    };
    let mut words = format!("Within {budgets}, the best design has a loss of {:.3}", loss(best));
    let own = rest.iter().find(|priced| priced.change.iter().next().is_none());
    if let Some(rival) = own.or(rest.first()) {
        let gain = percent(perplexity_gain(loss(best), loss(rival)));
        words = format!(
            "{words}. Its predicted perplexity is {gain} lower than that of the best on {}, both",
            name(rival)
        );
    }
    let mut sentences =
        vec![format!("{words} trained from scratch on {}.", scenario.law.training())];
    if tied.len() > 1 {
        sentences.push(format!("{} runs it fastest.", name(best)));
        sentences.extend(frugal(tied));
    }
    (headline, sentences)
}

fn by_model(passing: &[&Priced], all: &[Standing], scenario: &Scenario) -> (String, Vec<String>) {
    let model = subject(&scenario.subject().name, scenario);
    let limit = budgets(scenario.budget.model_memory(), scenario);
    let Some(&fastest) = passing.first() else {
        return (format!("{model} does not keep within {limit} on {}", these(all)), Vec::new());
    };
    let devices = match passing.len() {
        1 => name(fastest).to_owned(),
        count if count == all.len() => format!("all {count} devices"),
        count => format!("{count} of {}", these(all)),
    };
    let time = millis(fastest.estimate.central_ms());
    let sentences = if passing.len() == 1 {
        vec![format!("It takes {time} there.")]
    } else {
        let fastest = format!("{} is the fastest, at {time}.", name(fastest));
        [fastest].into_iter().chain(frugal(passing)).collect()
    };
    (format!("{model} keeps within {limit} on {devices}"), sentences)
}

fn frugal(passing: &[&Priced]) -> Option<String> {
    let rated = passing.iter().filter_map(|it| Some((it.scenario.device.power_w?, *it)));
    let (watts, priced) = rated.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let watts = short(watts);
    Some(format!("{} does it on the least rated power, {watts} W.", name(priced)))
}

/// A sentence for each way in which devices fall short.
fn shortfalls(ranked: &[Standing], scenario: &Scenario) -> Vec<String> {
    let [mut late, mut over, mut full, mut unknown, mut unable, mut unpriced] =
        [const { Vec::new() }; 6];
    for Standing { device, priced, .. } in ranked {
        match priced {
            Ok(Priced { estimate, .. }) => match estimate.judgement.verdict() {
                Status::Meets => {}
                Status::MayMiss | Status::Misses => {
                    let needs: Vec<_> = estimate
                        .budget
                        .broken()
                        .map(limits::LimitCheck::reached_in_words)
                        .collect();
                    late.push(format!("{} on {}", needs.join(" with "), device.name));
                }
                Status::DoesNotFit if !estimate.judgement.is_memory_known => {
                    unknown.push(device.name.clone());
                }
                Status::DoesNotFit if estimate.memory.fits => {
                    over.push(format!("{} on {}", bytes(estimate.memory.total_bytes), device.name));
                }
                Status::DoesNotFit => full.push(device.name.clone()),
                Status::CannotRun => unable.push(device.name.clone()),
            },
            Err(problem) => {
                unpriced.push(format!("{} is left out: {}.", device.name, problem.message));
            }
        }
    }
    let needs = match scenario.hardware.rank_by {
        RankBy::Loss => "Even the fastest design needs a budget of",
        RankBy::Model => "The model would need the limits eased to",
    };
    let sentence = |(opening, mut items): (&str, Vec<String>)| {
        let last = items.pop()?;
        let and = if items.is_empty() { "" } else { " and " };
        Some(format!("{opening} {}{and}{last}.", items.join(", ")))
    };
    let sentences = [
        (needs, late),
        ("It is over your limit on memory, with", over),
        ("It does not fit in the memory of", full),
        ("It is not known to fit, for want of a memory size, on", unknown),
        ("The runtime cannot run it with these settings on", unable),
    ];
    sentences.into_iter().filter_map(sentence).chain(unpriced).collect()
}

/// Such as `100 ms and 4 GB`.
pub fn budgets(memory: Bytes, scenario: &Scenario) -> String {
    limits::all_in_words(scenario, limits::memory_in_words(memory))
}

fn these(all: &[Standing]) -> String {
    match all {
        [only] => only.device.name.clone(),
        _ => format!("these {} devices", all.len()),
    }
}

fn name(priced: &Priced) -> &str {
    &priced.name
}
