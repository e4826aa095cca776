//! A panel in its frame: ready, folded, being worked on or failed.

use leptos::prelude::*;

use super::banner;
use super::browser::flag;
use super::controls::upload::working;
use super::keyed::{keyed, when};
use super::parts::{self, Place};
use super::state::{Engine, FRAME_KEYS, State, Status, without};
use crate::report::{Card, Content, Layout, Part, Reply, Report, Request};
use crate::scenario::Problem;

pub fn list(state: State, cards: Memo<Vec<Card>>) -> AnyView {
    keyed(cards, |card| card.id.clone(), move |card| view(state, card))
}

pub fn ready_parts(card: &Card) -> &[Part] {
    match &card.content {
        Content::Ready(report) => report,
        _ => &[],
    }
}

/// What a card is showing, if it has been worked out.
pub fn report(state: State, card: &Card) -> Option<Report> {
    match &card.content {
        Content::Ready(report) => Some(report.clone()),
        Content::Slow => {
            let reports = state.slow_reports.read();
            reports.iter().find(|(id, _)| *id == card.id).map(|(_, report)| report.clone())
        }
        Content::Closed | Content::Failed(_) => None,
    }
}

pub fn failure(card: &Card) -> Option<&Problem> {
    match &card.content {
        Content::Failed(problem) => Some(problem),
        _ => None,
    }
}

fn view(state: State, card: Memo<Card>) -> AnyView {
    let id = card.read_untracked().id.clone();
    let layout = move || if state.is_embedded() { Layout::Full } else { card.read().layout };
    let folds = Memo::new(move |_| layout() == Layout::Fold);
    let open = Memo::new(move |_| !folds.get() || state.is_open(&card.read().id));
    let title = Memo::new(move |_| card.read().title.clone());
    let failed = move || failure(&card.read()).is_some();
    // A card that fails keeps its last report, which may hold the very field that needs mending.
    let report = Memo::new(move |last: Option<&Report>| {
        report(state, &card.read()).or_else(|| last.cloned()).unwrap_or_default()
    });
    // One cause often fails several cards; only the first says so.
    let problem = Memo::new(move |_| {
        let (screen, card) = (state.screen.read(), card.read());
        let own = failure(&card)?;
        let first = screen.cards.iter().find(|other| failure(other) == Some(own))?;
        (first.id == card.id).then(|| own.clone())
    });
    let heading = move || {
        if folds.get() {
            let toggle = move |_| state.toggle_open(&card.with_untracked(|card| card.id.clone()));
            let expanded = move || flag(open.get());
            view! { <button class="fold" aria-expanded=expanded on:click=toggle>{title}</button> }
                .into_any()
        } else {
            title.into_any()
        }
    };
    let alert = move |problem: Problem| {
        view! { <div class="notice warning" role="alert">{banner::problem(state, &problem)}</div> }
    };
    let body = move || {
        view! {
            {move || problem.get().map(alert)}
            {when(move || card.read().content == Content::Slow, move || slow(state, card))}
            {parts::list(state, report, Place::Card(title))}
        }
        .into_any()
    };
    let class =
        move || format!("card {}{}", class_of(layout()), if failed() { " stale" } else { "" });
    let empty = move || !folds.get() && report.read().is_empty() && problem.read().is_none();
    let untitled = move || {
        title.read().is_empty()
            || card.read().layout == Layout::Bare
            || matches!(report.read().first(), Some(Part::Headline(_))) && !folds.get()
    };
    view! {
        <section
            class=class
            data-card=id
            hidden=move || empty() && card.read().content != Content::Slow
        >
            <h2 hidden=untitled>{heading}</h2>
            {when(move || open.get(), body)}
        </section>
    }
    .into_any()
}

fn class_of(layout: Layout) -> &'static str {
    match layout {
        Layout::Bare => "bare",
        Layout::Full | Layout::Fold => "full",
        Layout::Wide => "wide",
        Layout::Half => "half",
        Layout::Narrow => "narrow",
    }
}

/// Works the card out in a worker of its own, and shows how far that has come.
fn slow(state: State, card: Memo<Card>) -> AnyView {
    let id = StoredValue::new(card.read_untracked().id.clone());
    let status = RwSignal::new(Status::Running(None));
    let keep = move |id: String, report: Option<Report>| {
        let reports = &mut *state.slow_reports.write();
        reports.retain(|(other, _)| *other != id);
        reports.extend(report.map(|report| (id, report)));
    };
    let engine = StoredValue::new_local(Engine::new(move |reply, newest| match reply {
        _ if !newest => {}
        Reply::Progress(share) => status.set(Status::Running(Some(share))),
        Reply::Preview(report) => keep(id.get_value(), Some(report)),
        Reply::Panel(report) => {
            keep(id.get_value(), Some(report));
            status.set(Status::Done);
        }
        Reply::Failed(problem) => status.set(Status::Failed(problem)),
        Reply::Screen(_) | Reply::Command(_) => {}
    }));
    let keys = Memo::new(move |_| {
        without(&without(&state.screen.read().keys, &FRAME_KEYS), &["open", "sort"])
    });
    let run = move || {
        status.set(Status::Running(None));
        engine.read_value().ask(&Request::Panel(keys.get(), id.get_value()), &[]);
    };
    Effect::new(run);
    let own = id.get_value();
    on_cleanup(move || keep(own, None));
    let cancel = move || {
        engine.read_value().cancel();
        status.set(Status::Idle);
    };
    let unfinished = move || {
        match &*status.read() {
        Status::Idle => view! {
            <p class="notice unfinished">
                "Cancelled: anything shown here is partial or out of date. "
                <button class="link" on:click=move |_| untrack(run)>"Run again"</button>
            </p>
        }
        .into_any(),
        Status::Failed(problem) => view! {
            <div class="notice warning unfinished" role="alert">{banner::problem(state, problem)}</div>
        }
        .into_any(),
        Status::Running(_) | Status::Done => ().into_any(),
    }
    };
    (working(status, cancel), unfinished).into_any()
}
