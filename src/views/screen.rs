//! Assembles what the page shows for a set of typed keys.

use std::sync::Arc;

use super::inputs::inputs;
use super::parts::paragraph;
use super::settings::form;
use super::{PageView, Panel, VIEWS, panels};
use crate::answer::{Session, limits, warnings};
use crate::report::{Card, Content, Control, Layout, Report, Screen, headline};
use crate::scenario::{KEYS, Key, Keys, Problem, Scenario, display, quoted, space, suggestion};
use crate::views::words;

/// Never fails: what cannot be read is listed, and the rest is shown.
pub fn screen(typed: &Keys, session: &mut Session) -> Screen {
    let (scenario, mut problems) = Scenario::salvage(typed);
    let embedded = scenario.keys.get(display::EMBED.name).map(|id| find(&display::EMBED, id));
    let embedded = embedded.and_then(|found| found.map_err(|problem| problems.push(problem)).ok());
    let view = embedded.map_or_else(|| current_view(&scenario), |(view, _)| view);
    let embedded = embedded.map(|(_, panel)| panel);
    let open: Vec<_> = scenario.value(&display::OPEN).split(',').collect();
    let shown = view.panels().filter(|panel| panel.within.is_none_or(|fold| open.contains(&fold)));
    let shown = shown.filter(|panel| (panel.applies)(&scenario));
    let mut panels: Vec<_> = embedded.map_or_else(|| shown.collect(), |it| vec![it]);
    if let Some(wanted) = &session.sketch {
        panels.retain(|panel| wanted.iter().any(|id| id == panel.id));
    }
    let is_open = |panel: &Panel| embedded.is_some() || open.contains(&panel.id);
    let mut cards: Vec<_> =
        panels.into_iter().map(|panel| card(panel, is_open(panel), &scenario, session)).collect();
    if embedded.is_none() && session.sketch.is_none() {
        cards.retain(|card| card.content != Content::Ready(Arc::default()));
    }
    let views = match form::field(&scenario, &display::VIEW).control {
        Control::Select(views) => views,
        _ => Vec::new(),
    };
    let (named, unknown) = named_controls(&scenario);
    problems.extend(unknown);
    // Only an embed states its answer during a drag.
    let own_caption = embedded.and_then(|panel| panel.caption);
    let is_stated = embedded.map_or(session.sketch.is_none(), |panel| !panel.stands_alone);
    let answer = if is_stated { answer(view, &scenario, session) } else { String::new() };
    Screen {
        link: scenario.link_with(typed, &problems),
        problems,
        lost: Vec::new(),
        notices: scenario.revised.then(|| warnings::REVISED.to_owned()).into_iter().collect(),
        views,
        view: view.id.to_owned(),
        results: view.results.iter().copied().map(form::choice).collect(),
        inputs: session.sketch.is_none().then(|| inputs(view, &named, &scenario)),
        answer,
        caption: own_caption.map_or_else(|| caption(view, &scenario), str::to_owned),
        cards,
        keys: scenario.keys,
    }
}

pub fn panel(id: &str, scenario: &Scenario, session: &mut Session) -> Result<Report, Problem> {
    (find(&display::CHART, id)?.1.build)(scenario, session)
}

/// The view's headline, which a chart carries once it has left the page.
pub(super) fn answer(view: &PageView, scenario: &Scenario, session: &mut Session) -> String {
    let first = view.panels().next().and_then(|panel| (panel.build)(scenario, session).ok());
    first.as_deref().and_then(headline).unwrap_or_default()
}

/// What else a chart needs beside it once it has left the page.
pub(super) fn caption(view: &PageView, scenario: &Scenario) -> String {
    let Scenario { runtime, formats, workload, law, budget, .. } = scenario;
    let (weights, request) = (formats.weights.label(), words::request(workload));
    let device = words::device(scenario);
    let mut caption = match view.id {
        "pick" => format!("{device}, {request}."),
        _ => format!("{device}, {}, {weights} weights, {request}.", runtime.name),
    };
    let shows_designs = !["model", "pick"].contains(&view.id);
    let memory = if shows_designs { budget.memory } else { budget.model_memory() };
    let limits = limits::all_in_words(scenario, limits::memory_in_words(memory));
    caption.extend([" Within ", &limits, "."]);
    if shows_designs && scenario.value(&space::DENSE_ONLY) == "1" {
        caption += " Dense designs only.";
    }
    if shows_designs || scenario.is_untrained() {
        let training = format!("{} ({})", law.training(), law.name);
        caption.extend([" Loss is predicted for a shape trained from scratch on ", &training, "."]);
    }
    caption
}

pub(super) fn current_view(scenario: &Scenario) -> &'static PageView {
    VIEWS.iter().find(|view| view.id == scenario.value(&display::VIEW)).unwrap_or(&VIEWS[0])
}

pub(super) fn find(key: &Key, id: &str) -> Result<(&'static PageView, &'static Panel), Problem> {
    let mut placed = VIEWS.iter().flat_map(|view| view.panels().map(move |panel| (view, panel)));
    placed.find(|(_, panel)| panel.id.eq_ignore_ascii_case(id)).ok_or_else(|| {
        let ids: Vec<_> = panels().map(|panel| panel.id).collect();
        let hint = suggestion(id, ids.iter().copied());
        Problem::new(
            key.name,
            format!("must be one of {}, not {}{hint}", ids.join(", "), quoted(id)),
        )
    })
}

fn card(panel: &Panel, open: bool, scenario: &Scenario, session: &mut Session) -> Card {
    let content = if panel.layout == Layout::Fold && !open {
        Content::Closed
    } else if (panel.slow)(scenario) {
        Content::Slow
    } else {
        // A fold that the user has opened must not vanish.
        let is_blank = |report: &Report| report.is_empty() && panel.layout == Layout::Fold;
        let blank = || vec![paragraph("There is nothing to show here for these settings.")];
        let report =
            (panel.build)(scenario, session).map(|it| if is_blank(&it) { blank() } else { it });
        report.map(Arc::new).map_or_else(Content::Failed, Content::Ready)
    };
    let (id, title) = (panel.id.to_owned(), panel.title.to_owned());
    Card { id, title, layout: panel.layout, caption: panel.caption.map(str::to_owned), content }
}

/// The keys that `controls` lists, and the problem with any that does not exist.
fn named_controls(scenario: &Scenario) -> (Vec<&'static Key>, Option<Problem>) {
    let (mut named, mut problem) = (Vec::new(), None);
    for name in scenario.value(&display::CONTROLS).split(',').map(str::trim) {
        match KEYS.iter().find(|key| key.name == name) {
            Some(key) => named.push(key),
            None if name.is_empty() => {}
            None => {
                let hint = suggestion(name, KEYS.iter().map(|key| key.name));
                let message = format!("{} is not a key{hint}", quoted(name));
                problem = Some(Problem::new(display::CONTROLS.name, message));
            }
        }
    }
    (named, problem)
}
