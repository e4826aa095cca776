//! Quality against speed: the frontier over every other candidate, with the limit to drag.

use super::{check, with_range};
use crate::answer::recommend::{Contender, Shortlist};
use crate::report::{Axis, Ink, Layer, Mark, Plot, Symbol, bytes, significant};
use crate::scenario::Scenario;
use crate::views::plots::speed_line;

pub const TITLE: &str = "Quality against speed";

const ANSWER: Ink = Ink::Series(0);
/// How far below the best pick the chart reaches: the fastest models are far worse.
const QUALITY_SPAN: f64 = 22.0;

/// `None` if nothing fits and keeps to the other limits.
pub fn plot(list: &Shortlist, scenario: &Scenario, is_sketch: bool) -> Option<Plot> {
    let point = |it: &Contender| (it.speed(&list.budget), it.quality.value());
    let mark = |it: &Contender| {
        let (speed, quality) = point(it);
        if is_sketch {
            return Mark::new(speed, quality, "");
        }
        Mark::new(speed, quality, tip(it)).on_click(check(it.entry, it.candidate, scenario))
    };
    let own = own_model(list);
    let (x, y) = axes(list, scenario, own.as_ref().map(|it| it.1))?;
    let (bottom, top) = y.range?;
    let mut plot = Plot::new(TITLE, alt(list, scenario), x, y);
    let picks = || list.picks.iter().map(|pick| &pick.1);
    // A model is named once: where it is picked, or else in its best format.
    let mut named: Vec<_> = picks().collect();
    let mut dots = Vec::new();
    for it in &list.frontier {
        let is_new = !named.iter().any(|known| known.is_same_model(it));
        dots.push(mark(it).sized(2.6).labelled(if is_new { &it.entry.model.name } else { "" }));
        named.push(it);
    }
    plot.layers.extend([
        Layer::Cloud(list.field.iter().map(point).take_while(|it| it.1 >= bottom).collect()),
        Layer::line("", ANSWER, steps(list.frontier.iter().map(point))),
        Layer::marks(ANSWER, Symbol::Dot, dots),
    ]);
    plot.layers.extend(own.map(|(name, speed)| {
        Layer::dashed(
            format!("{name}, unrated"),
            Ink::Series(1),
            vec![(speed, bottom), (speed, top)],
        )
    }));
    plot.layers.extend(speed_line(scenario));
    for pick in picks() {
        let bar = pick.quality.range().map(|quality| (pick.speed(&list.budget), quality));
        plot.layers.push(Layer::line("", ANSWER, bar.into()));
    }
    let rings = picks().map(|it| mark(it).labelled(&it.entry.model.name).sized(6.0));
    Some(plot.with(Layer::marks(ANSWER, Symbol::Ring, rings.collect())))
}

/// The best quality at each speed. A slope between two models would suggest others between them.
fn steps(frontier: impl Iterator<Item = (f64, f64)>) -> Vec<(f64, f64)> {
    let mut points: Vec<(f64, f64)> = Vec::new();
    for (speed, quality) in frontier {
        points.extend(points.last().map(|last| (last.0, quality)));
        points.push((speed, quality));
    }
    points
}

/// The name and the speed of the user's own model, if it fits.
fn own_model(list: &Shortlist) -> Option<(String, f64)> {
    let entry = list.entries.iter().find(|it| it.preset.is_none())?;
    let timed = entry.best(&list.budget)?.timed;
    let speed = 1.0 / timed.held(&list.budget).step.0;
    timed.fits(&list.budget).then(|| (entry.model.name.clone(), speed))
}

fn tip(contender: &Contender) -> String {
    let (timed, runtime) =
        (&contender.candidate.timed, &contender.candidate.venue.scenario.runtime);
    format!(
        "{}, {}\nQuality {} · about {} tok/s · {}",
        contender.title(),
        runtime.name,
        with_range(&contender.quality),
        significant(timed.tokens_per_s()),
        bytes(timed.memory.0)
    )
}

/// They follow the frontier and not the picks, so they hold still while the limit is dragged.
fn axes(list: &Shortlist, scenario: &Scenario, own_speed: Option<f64>) -> Option<(Axis, Axis)> {
    let picks = || list.picks.iter().map(|pick| &pick.1);
    let highest =
        picks().chain(list.frontier.first()).map(|it| it.quality.range()[1]).reduce(f64::max)?;
    let lowest = picks().map(|it| it.quality.range()[0]).fold(highest - QUALITY_SPAN, f64::min);
    let (bottom, top) = ((lowest / 5.0).floor() * 5.0, (highest / 5.0).ceil() * 5.0);
    let shown = list.frontier.iter().filter(|it| it.quality.value() >= bottom).chain(picks());
    let speeds = shown.map(|it| it.speed(&list.budget));
    let speeds: Vec<_> = speeds.chain(own_speed).chain(list.budget.pace.min_tokens_per_s).collect();
    let [slowest, fastest] = [f64::min, f64::max].map(|end| speeds.iter().copied().reduce(end));
    let title = if scenario.has_margin() { "Tokens a second, slow end" } else { "Tokens a second" };
    Some((
        Axis::log(title, "").within(slowest? / 1.4, fastest? * 1.4),
        Axis::linear("Quality (Llama-3.1-8B is 100)", "").within(bottom, top),
    ))
}

fn alt(list: &Shortlist, scenario: &Scenario) -> String {
    let finding = list.best().map_or("None keeps to the limits.".to_owned(), |best| {
        format!("The best within the limits is {}, at {}.", best.title(), with_range(&best.quality))
    });
    let device = &scenario.device.name;
    format!("Quality against speed for the released models that fit {device}. {finding}")
}
