//! The parts of a report, each redrawn only when it changes.

mod chart;
mod table;
mod text;

pub use table::sorted;
pub use text::link;

use leptos::prelude::*;

use super::browser::{flag, unless_empty};
use super::controls;
use super::keyed::{keyed, when};
use super::state::State;
use crate::report::{Button, Figure, Part, Report, Tone};

/// Where a report is shown.
#[derive(Clone, Copy)]
pub enum Place {
    Sidebar,
    /// Under this title.
    Card(Memo<String>),
}

impl Place {
    /// A chart's or a table's title, unless the card has already said it.
    fn subtitle(self, title: &str) -> Option<String> {
        match self {
            Self::Card(card) if card.read().starts_with(title) => None,
            _ => unless_empty(title),
        }
    }
}

/// A memo of what one variant of a part holds. A part keeps its variant, which is in its name.
macro_rules! inner {
    ($part:ident, $pattern:pat => $held:expr) => {
        Memo::new(move |_| match &*$part.read() {
            $pattern => $held.clone(),
            _ => Default::default(),
        })
    };
}

pub fn list(state: State, report: Memo<Report>, place: Place) -> AnyView {
    keyed(report, name, move |part| view(state, part, place))
}

fn name(part: &Part) -> String {
    match part {
        Part::Chart(_) => "chart".to_owned(),
        Part::Figures(_) => "figures".to_owned(),
        Part::Details(..) => "details".to_owned(),
        Part::Table(table) => format!("table {}", table.id),
        Part::Upload(upload) => format!("upload {}", upload.command),
        Part::Fields(fields) => format!("fields {}", fields.first().map_or("", |it| &it.key)),
        _ => "words".to_owned(),
    }
}

fn view(state: State, part: Memo<Part>, place: Place) -> AnyView {
    match part.get_untracked() {
        Part::Chart(_) => chart::view(state, inner!(part, Part::Chart(plot) => plot), place),
        Part::Table(_) => table::view(state, inner!(part, Part::Table(table) => table), place),
        Part::Fields(_) => controls::fields(state, inner!(part, Part::Fields(fields) => fields)),
        Part::Figures(_) => figures(inner!(part, Part::Figures(figures) => figures)),
        Part::Upload(upload) => controls::upload::view(state, upload, place),
        Part::Details(..) => {
            let summary: Memo<String> = inner!(part, Part::Details(summary, _) => summary);
            let report = inner!(part, Part::Details(_, report) => report);
            details(summary.into_any(), move || list(state, report, place))
        }
        _ => (move || words(state, part.get())).into_any(),
    }
}

/// The parts that hold no state of their own.
fn words(state: State, part: Part) -> AnyView {
    let spans = |text| text::spans(state, text);
    match part {
        Part::Headline(text) => view! { <h1>{spans(text)}</h1> }.into_any(),
        Part::Heading(words) => view! { <h3>{words}</h3> }.into_any(),
        Part::Paragraph(text) => view! { <p>{spans(text)}</p> }.into_any(),
        Part::List(items) => {
            let items = items.into_iter().map(|text| view! { <li>{spans(text)}</li> });
            view! { <ul>{items.collect_view()}</ul> }.into_any()
        }
        Part::Notice(tone, text) => {
            view! { <p class="notice" class:warning=tone == Tone::Warning>{spans(text)}</p> }
                .into_any()
        }
        Part::Buttons(buttons) => {
            let button = |Button { label, action }| {
                view! { <button on:click=move |_| state.act(&action)>{label}</button> }
            };
            view! { <div class="buttons">{buttons.into_iter().map(button).collect_view()}</div> }
                .into_any()
        }
        Part::Code(code) => {
            let shown = code.clone();
            let copy = move |_| state.copy(code.clone(), "Text");
            view! {
                <div class="code">
                    <pre>{shown}</pre>
                    <button class="quiet" on:click=copy>"Copy"</button>
                </div>
            }
            .into_any()
        }
        _ => ().into_any(),
    }
}

/// A fold whose content exists only while it is open.
pub fn details(summary: AnyView, content: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    let open = RwSignal::new(false);
    let toggled = move |event| {
        open.set(event_target::<web_sys::Element>(&event).has_attribute("open"));
    };
    view! {
        <details on:toggle=toggled>
            <summary>{summary}</summary>
            <div class="stack">{when(move || open.get(), content)}</div>
        </details>
    }
    .into_any()
}

/// A row of headline numbers. Pressing one shows its formula beneath the row.
fn figures(figures: Memo<Vec<Figure>>) -> AnyView {
    let revealed = RwSignal::new(String::new());
    let figure = move |Figure { label, value, detail, formula }| {
        let content = view! {
            <span class="label">{label.clone()}</span>
            <strong>{value}</strong>
            <span class="detail">{detail}</span>
        };
        if formula.is_empty() {
            return view! { <div class="figure">{content}</div> }.into_any();
        }
        let shown = *revealed.read() == label;
        let toggle = move |_| revealed.set(if shown { String::new() } else { label.clone() });
        view! {
            <button class="figure" title="Show the formula" aria-expanded=flag(shown) on:click=toggle>
                {content}
            </button>
        }
        .into_any()
    };
    let formula = move || {
        let figures = figures.read();
        let figure = figures.iter().find(|figure| figure.label == *revealed.read())?;
        let formula = unless_empty(&figure.formula)?;
        Some(view! { <pre class="formula" role="status">{formula}</pre> })
    };
    view! {
        <div class="figures">
            {move || figures.get().into_iter().map(figure).collect_view()} {formula}
        </div>
    }
    .into_any()
}
