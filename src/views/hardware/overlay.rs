//! The compared devices on one chart: their frontiers, or one model's speed on each.

use super::table;
use crate::answer::hardware::{Priced, Standing, compared};
use crate::answer::{Session, limits};
use crate::cost::Limited;
use crate::report::{Action, Axis, Button, Ink, Layer, Mark, Part, Plot, Report, Symbol, bytes};
use crate::scenario::hardware::{MAX_COMPARED, RANK_BY, RankBy, comparing};
use crate::scenario::{Problem, Scenario, display, space};
use crate::text;
use crate::views::plots::{
    FRONTIER_ROOM, LOSS_SPAN, figure_and_loss, limit, limit_line, speed_axis,
};
use crate::views::settings::device;
use crate::views::settings::form;
use crate::views::words::shape;

pub const TITLE: &str = "Devices side by side";

pub fn report(scenario: &Scenario, session: &mut Session) -> Result<Report, Problem> {
    let standings = compared(scenario, session);
    let priced = standings.iter().filter_map(|it| it.priced.as_ref().ok());
    let priced: Vec<_> = priced.filter(|it| it.estimate.judgement.has_speed()).collect();
    let mut report =
        vec![Part::Fields(vec![form::field(scenario, &RANK_BY), device::others(scenario)])];
    report.extend(keep_button(&standings[0], scenario));
    report.extend(match scenario.hardware.rank_by {
        _ if priced.is_empty() => None,
        RankBy::Loss => Some(Part::Chart(frontiers(&priced, scenario, session)?)),
        RankBy::Model => Some(Part::Chart(speeds(&priced, scenario))),
    });
    report.push(Part::Table(table::side_by_side(&standings, scenario)));
    if priced.iter().any(|it| it.estimate.budget.ms > it.estimate.central_ms()) {
        let words = "A dashed line runs from each mark to the slow end of its 80% range, which must meet the budget.";
        report.push(Part::Paragraph(text![words]));
    }
    Ok(report)
}

/// A custom or edited device is in no picker, so it joins the comparison this way.
fn keep_button(current: &Standing, scenario: &Scenario) -> Option<Part> {
    let compared = &scenario.hardware.compared;
    let is_new = compared.iter().all(|it| it.keys != current.device.keys);
    (current.device.is_own() && is_new && compared.len() < MAX_COMPARED).then(|| {
        let devices: Vec<_> = compared.iter().chain([&current.device]).collect();
        let label = format!("Keep “{}” in the comparison", current.device.name);
        Part::Buttons(vec![Button { label, action: Action::Change(comparing(&devices)) }])
    })
}

fn frontiers(
    devices: &[&Priced],
    scenario: &Scenario,
    session: &mut Session,
) -> Result<Plot, Problem> {
    let (on, budget) = scenario.budget.charted();
    let (mut lines, mut bests, mut all) = (Vec::new(), Vec::new(), Vec::new());
    let mut highest_best = f64::NEG_INFINITY;
    for (at, priced) in devices.iter().enumerate() {
        let frontier = session.frontier(&priced.scenario.search()?.held_to(&budget));
        let points: Vec<_> = frontier.all.iter().map(|it| figure_and_loss(it, on)).collect();
        all.extend(&points);
        lines.push(Layer::line(&priced.name, Ink::Series(at as u8), points));
        if let Some(mark) = best_mark(priced, on) {
            highest_best = highest_best.max(mark.y);
            bests.extend(marked(at, mark, ends(priced, on)));
        }
    }
    if all.is_empty() {
        return Ok(speeds(devices, scenario));
    }
    let lowest = all.iter().map(|&(_, loss)| loss).fold(f64::INFINITY, f64::min);
    let highest = all.iter().map(|&(_, loss)| loss).fold(lowest, f64::max);
    let top = highest.min(lowest + LOSS_SPAN).max(highest_best) + 0.05;
    let shown = all.iter().filter(|&&(_, loss)| loss <= top).map(|&(figure, _)| figure);
    let x = speed_axis(on, span(shown.chain(limit(on, scenario))), FRONTIER_ROOM);
    let y = Axis::linear("Predicted loss", "").within(lowest - 0.05, top);
    let alt = format!(
        "The loss-latency frontier of each of {} devices, with its best design within the budget.",
        devices.len()
    );
    let mut plot = Plot::new(TITLE, alt, x, y);
    plot.layers.extend(lines.into_iter().chain(limit_line(on, scenario)).chain(bests));
    Ok(plot)
}

/// It opens the design in the Design view, on its device.
fn best_mark(priced: &Priced, on: Limited) -> Option<Mark> {
    let Priced { name, change, design, estimate, .. } = priced;
    let (design, loss) = design.zip(estimate.loss).filter(|_| estimate.budget.met)?;
    let [central, _] = ends(priced, on);
    let tip = format!(
        "Best on {name}\n{}\n{} · {} · loss {loss:.3}",
        shape(&design),
        limits::figure(on, central),
        bytes(estimate.memory.total_bytes),
    );
    let open = change.clone().with(display::VIEW.name, "design").with(space::DESIGN.name, "");
    Some(Mark::new(central, loss, tip).on_click(Action::Change(open)))
}

/// On a log scale, since devices differ by orders of magnitude.
fn speeds(devices: &[&Priced], scenario: &Scenario) -> Plot {
    let (on, _) = scenario.budget.charted();
    let mut layers = Vec::from_iter(limit_line(on, scenario));
    for (at, priced) in devices.iter().enumerate() {
        let ends = ends(priced, on);
        let label = limits::figure(on, ends[0]);
        let tip = format!("{}\n{label}", priced.name);
        layers.extend(marked(at, Mark::new(ends[0], at as f64, tip).labelled(label), ends));
    }
    let figures = devices.iter().flat_map(|it| ends(it, on)).chain(limit(on, scenario));
    let names = devices.iter().map(|priced| priced.name.clone()).collect();
    let (x, y) = (speed_axis(on, span(figures), [2.0; 2]), Axis::categories("", names));
    let alt = format!("How fast {} runs on each device.", scenario.subject().name);
    Plot { layers, ..Plot::new(TITLE, alt, x, y) }
}

/// A device's central figure, and the one that is held against the limit.
fn ends(Priced { estimate, .. }: &Priced, on: Limited) -> [f64; 2] {
    let check = estimate.budget.limits.iter().find(|it| it.limit.on == on);
    check.map_or([estimate.central_ms(), estimate.budget.ms], |it| [it.central, it.reached])
}

/// The least and the greatest of some figures.
fn span(figures: impl Iterator<Item = f64>) -> [f64; 2] {
    figures.map(|it| [it; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([1.0; 2])
}

/// A device's mark, with a line to the figure that is held against the limit.
fn marked(device: usize, mark: Mark, [central, held]: [f64; 2]) -> impl Iterator<Item = Layer> {
    let ink = Ink::Series(device as u8);
    let line = vec![(central, mark.y), (held, mark.y)];
    let margin = ((held - central).abs() > 0.0).then(|| Layer::dashed("", ink, line));
    margin.into_iter().chain([Layer::marks(ink, Symbol::nth(device), vec![mark.sized(5.5)])])
}
