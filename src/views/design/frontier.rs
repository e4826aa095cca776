//! The frontier over a cloud of the other designs, with the budget line.

use super::picks::select;
use super::summary::budgets;
use crate::answer::design::{Comparison, Curves};
use crate::answer::{DesignAnswer, limits};
use crate::cost::Limited;
use crate::report::{Axis, Ink, Layer, Mark, Plot, Symbol, bytes};
use crate::scenario::Scenario;
use crate::search::Found;
use crate::views::plots::{
    FRONTIER_ROOM, LOSS_SPAN, error_band, figure_and_loss, limit, limit_line, speed_axis,
};
use crate::views::words::shape;

const TITLE: &str = "Frontier";
pub const CARD_TITLE: &str = "Frontier: what more time would buy";

const ANSWER: Ink = Ink::Series(0);

/// `None` if no design fits in memory and keeps the pace.
pub fn plot(
    answer: &DesignAnswer,
    curves: &Curves,
    scenario: &Scenario,
    sketch: bool,
) -> Option<Plot> {
    let (on, all, dense) = (curves.on, &curves.all.all, &curves.dense.all);
    let points = |list: &[Found]| list.iter().map(|found| figure_and_loss(found, on)).collect();
    let (x, y) = axes(answer, curves, scenario)?;
    let mut plot = Plot::new(TITLE, alt(answer, curves, scenario), x, y)
        .with(Layer::Cloud(points(&curves.cloud)));
    plot.layers.extend(error_band(all, on, ANSWER, scenario));
    if all != dense {
        plot.layers.push(Layer::dashed("Dense only", Ink::Muted, points(dense)));
    }
    let mark = |found: &Found| match figure_and_loss(found, on) {
        (x, loss) if sketch => Mark::new(x, loss, ""),
        _ => mark(found, on),
    };
    let marks = |extrapolated: bool, radius: f64| {
        let designs =
            all.iter().filter(|found| found.design.is_extrapolated(&scenario.law) == extrapolated);
        designs.map(|found| mark(found).sized(radius)).collect()
    };
    plot.layers.extend([
        Layer::line("", ANSWER, points(all)),
        Layer::marks(ANSWER, Symbol::Dot, marks(false, 2.4)),
        Layer::series(
            "Outside the loss law's fitted range",
            ANSWER,
            Symbol::Ring,
            marks(true, 3.2),
        ),
    ]);
    // In front of what holds still, so that a drag need not paint that again.
    plot.layers.extend(limit_line(on, scenario));
    plot.layers.extend(singled_out(answer, on, scenario));
    Some(plot)
}

/// The comparison model, the pins, the best designs and the selection.
fn singled_out(answer: &DesignAnswer, on: Limited, scenario: &Scenario) -> Vec<Layer> {
    let one = |ink, symbol, mark: Mark| Layer::marks(ink, symbol, vec![mark]);
    let named = |found: &Found, label: &str, radius| mark(found, on).labelled(label).sized(radius);
    let is_best = |found: &Found| answer.is_recommended(found);
    let mut layers = Vec::new();
    if let Some(best) = answer.recommended {
        let (x, loss) = figure_and_loss(&best, on);
        let slow = on.figure(&answer.search.held(scenario.budget.margin, &best));
        if scenario.has_margin() && limit(on, scenario).is_some() {
            let tip = format!(
                "The slow end of the recommended design's 80% range, {}, must meet the budget",
                limits::figure(on, slow)
            );
            layers.push(Layer::dashed("", ANSWER, vec![(x, loss), (slow, loss)]));
            layers.push(one(
                ANSWER,
                Symbol::Square,
                Mark::new(slow, loss, tip).sized(2.5).labelled("slow end"),
            ));
        }
    }
    let dense = answer.best_dense.filter(|found| !is_best(found));
    layers
        .extend(dense.map(|found| one(Ink::Muted, Symbol::Ring, named(&found, "Best dense", 4.4))));
    for (number, found) in (1..).zip(&answer.pinned).filter(|(_, it)| answer.shares_vocabulary(it))
    {
        layers.push(one(
            Ink::Series(3),
            Symbol::Triangle,
            named(found, &format!("Pin {number}"), 4.5),
        ));
    }
    let model = &answer.comparison.model;
    if let Some(loss) = answer.comparison.loss.filter(|_| model.judgement.has_speed()) {
        let (x, label) = (place_of_model(answer, on), format!("{} shape", model.name));
        let tip = format!(
            "{label}, trained from scratch\n{}",
            costs(on, x, model.memory.total_bytes, loss)
        );
        layers.push(one(
            Ink::Series(1),
            Symbol::Diamond,
            Mark::new(x, loss, tip).labelled(label).sized(5.5),
        ));
    }
    layers.extend(
        answer
            .recommended
            .map(|found| one(ANSWER, Symbol::Ring, named(&found, "Recommended", 7.5))),
    );
    let selected = answer.shown.filter(|found| !is_best(found) && answer.shares_vocabulary(found));
    layers
        .extend(selected.map(|found| one(Ink::Text, Symbol::Ring, named(&found, "Selected", 7.6))));
    layers
}

fn place_of_model(answer: &DesignAnswer, on: Limited) -> f64 {
    let Comparison { model, ms, .. } = &answer.comparison;
    if on.is_rate() { 1e3 / model.decode.step_ms } else { *ms }
}

fn mark(found: &Found, on: Limited) -> Mark {
    let (x, loss) = figure_and_loss(found, on);
    let tip = format!("{}\n{}", shape(&found.design), costs(on, x, found.cost.memory().0, loss));
    Mark::new(x, loss, tip).on_click(select(&found.design))
}

fn costs(on: Limited, figure: f64, memory: f64, loss: f64) -> String {
    format!("{} · {} · loss {loss:.3}", limits::figure(on, figure), bytes(memory))
}

/// Room for the frontier's useful part, the budget and everything that is singled out.
fn axes(answer: &DesignAnswer, curves: &Curves, scenario: &Scenario) -> Option<(Axis, Axis)> {
    let (on, all, dense) = (curves.on, &curves.all.all, &curves.dense.all);
    let (fastest, lowest) = (all.first()?, all.last()?);
    let first = answer.best.is_none().then_some(fastest);
    let kept = [
        Some(lowest),
        dense.last(),
        first,
        answer.recommended.as_ref(),
        answer.best_dense.as_ref(),
        answer.shown.as_ref(),
    ];
    let kept = kept
        .into_iter()
        .flatten()
        .chain(&answer.pinned)
        .filter(|it| answer.shares_vocabulary(it))
        .map(|found| figure_and_loss(found, on));
    let model = answer.comparison.loss.map(|loss| (place_of_model(answer, on), loss));
    let corners = [
        (figure_and_loss(fastest, on).0, fastest.loss.min(lowest.loss + LOSS_SPAN)),
        (limit(on, scenario).unwrap_or(figure_and_loss(lowest, on).0), lowest.loss),
    ];
    let (mut across, mut loss) = ([f64::INFINITY, 0.0], [f64::INFINITY, f64::NEG_INFINITY]);
    for (x, y) in kept.chain(model).chain(corners) {
        (across, loss) = ([across[0].min(x), across[1].max(x)], [loss[0].min(y), loss[1].max(y)]);
    }
    let tenths = [((loss[0] - 0.03) * 10.0).floor(), ((loss[1] + 0.02) * 10.0).ceil()];
    Some((
        speed_axis(on, across, FRONTIER_ROOM),
        Axis::linear("Predicted loss (lower is better)", "")
            .within(tenths[0] / 10.0, tenths[1] / 10.0),
    ))
}

fn alt(answer: &DesignAnswer, curves: &Curves, scenario: &Scenario) -> String {
    let budgets = budgets(answer, scenario);
    let finding = answer.recommended.map_or_else(
        || format!("None is within {budgets}."),
        |best| {
            let (x, loss) = figure_and_loss(&best, curves.on);
            format!(
                "The recommended design within {budgets} is {}, at {} with a loss of {loss:.3}.",
                shape(&best.design),
                limits::figure(curves.on, x)
            )
        },
    );
    let (designs, device) = (curves.all.all.len(), &scenario.device.name);
    let across = if curves.on.is_rate() { "speed" } else { "latency" };
    format!(
        "Predicted loss against {across} for the {designs} designs on the frontier of {device}. {finding}"
    )
}
