//! Sortable tables. A long one scrolls, stays near its selected row and renders only what shows.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlElement, KeyboardEvent, MouseEvent};

use super::{Place, text};
use crate::report::{Action, Emphasis, Row, Table, Value};
use crate::ui::browser::{closest, unless_empty};
use crate::ui::keyed::each;
use crate::ui::state::State;

/// A table with a selection scrolls past the first of these lengths, and any past the second.
const SCROLLS_WITH_SELECTION: usize = 12;
const SCROLLS: usize = 24;
/// Past this length only the rows in and near the window exist.
const WINDOWED: usize = 80;
const WINDOW_ROWS: usize = 24;
/// The stylesheet's height of a row in a scrolling table, in CSS pixels.
const ROW_HEIGHT: usize = 32;

/// A column, counted from 1 and negative for a descending order; 0 leaves the rows as they came.
type Sort = i32;

pub fn view(state: State, table: Memo<Table>, place: Place) -> AnyView {
    let sort = Memo::new(move |_| sort_of(state, &table.read().id));
    let table = Memo::new(move |_| ordered(table.get(), sort.get()));
    let length = move || table.read().rows.len();
    let selected = Memo::new(move |_| {
        table.read().rows.iter().position(|row| row.emphasis == Emphasis::Selected)
    });
    let scrolls = move || length() > selected.get().map_or(SCROLLS, |_| SCROLLS_WITH_SELECTION);
    let top_row = RwSignal::new(0);
    let window = Memo::new(move |_| window(length(), top_row.get()));
    let scroller = NodeRef::<Div>::new();
    Effect::new(move || {
        if let (Some(scroller), Some(row)) = (scroller.get(), selected.get()) {
            top_row.set(reveal(&scroller, row));
        }
    });
    let follow = move |event: Event| {
        top_row.set(event_target::<HtmlElement>(&event).scroll_top() as usize / ROW_HEIGHT);
    };
    // Tab stops at one row; the arrow keys reach the others.
    let tab_stop = Memo::new(move |_| {
        Some(selected.get().filter(|row| window.read().contains(row)).unwrap_or(top_row.get()))
    });
    let numeric = Memo::new(move |_| {
        let table = table.read();
        (0..table.columns.len()).map(|column| table.is_numeric(column)).collect::<Vec<_>>()
    });
    let positions = Memo::new(move |_| window.get().map(|at| at.to_string()).collect());
    let render = move |position: String| {
        let at = position.parse().unwrap_or_default();
        row(at, Memo::new(move |_| table.read().rows.get(at).cloned()), numeric, tab_stop)
    };
    let activate = move |event: &Event| {
        if let Some(action) = table.with_untracked(|table| action_at(table, event)) {
            state.act(&action);
        }
    };
    let keydown = move |event: KeyboardEvent| {
        let Some(row) = closest(&event, "tr:focus") else { return };
        let next = match event.key().as_str() {
            "ArrowDown" => row.next_element_sibling(),
            "ArrowUp" => row.previous_element_sibling(),
            "Enter" | " " => {
                activate(&event);
                None
            }
            _ => return,
        };
        event.prevent_default();
        _ = next.map(|row| row.unchecked_into::<HtmlElement>().focus());
    };
    let margins = move || {
        let Range { start, end } = window.get();
        format!("--above:{}px;--below:{}px", start * ROW_HEIGHT, (length() - end) * ROW_HEIGHT)
    };
    view! {
        {move || place.subtitle(&table.read().title).map(|title| view! { <h3>{title}</h3> })}
        <div
            class="table"
            class:scrolls=scrolls
            class:windowed=move || { length() > WINDOWED }
            class:selects=move || selected.read().is_some()
            role="group"
            tabindex="0"
            aria-label=move || table.read().title.clone()
            data-table=move || table.read().id.clone()
            node_ref=scroller
            on:scroll=follow
        >
            <table aria-rowcount=move || (length() + 1).to_string()>
                <thead>
                    <tr aria-rowindex="1">{move || headings(state, table, sort.get())}</tr>
                </thead>
                <tbody style=margins on:click=move |event: MouseEvent| activate(&event) on:keydown=keydown>
                    {each(positions, Arc::new(render))}
                </tbody>
            </table>
        </div>
    }
    .into_any()
}

fn headings(state: State, table: Memo<Table>, sort: Sort) -> AnyView {
    let shown = table.read();
    let heading = |(at, own): (usize, Sort)| {
        let column = &shown.columns[at];
        let (order, next) = match sort {
            _ if sort == own => (Some("ascending"), -own),
            _ if sort == -own => (Some("descending"), 0),
            _ => (None, own),
        };
        // Sized for the rows outside the window too, so that columns hold still while it moves.
        let lengths = shown.rows.iter().filter_map(|row| row.values.get(at));
        let widest = lengths.map(|value| value.words().chars().count()).max().unwrap_or_default();
        let resort = move |_| set_sort(state, &table.with_untracked(|it| it.id.clone()), next);
        let help = unless_empty(&column.help);
        let tip = help.clone();
        let title = unless_empty(&column.title).map(|title| {
            view! { <button data-tip=tip aria-description=help on:click=resort>{title}</button> }
        });
        let style = format!("--widest:{widest}ch");
        view! {
            <th scope="col" class:number=shown.is_numeric(at) aria-sort=order style=style>{title}</th>
        }
    };
    (0..shown.columns.len()).zip(1..).map(heading).collect_view().into_any()
}

fn row(
    at: usize,
    row: Memo<Option<Row>>,
    numeric: Memo<Vec<bool>>,
    tab_stop: Memo<Option<usize>>,
) -> AnyView {
    let emphasis = move || row.read().as_ref().map(|row| row.emphasis);
    let tabindex = move || {
        let acts = row.read().as_ref().is_some_and(|row| row.action.is_some());
        acts.then(|| if tab_stop.get() == Some(at) { "0" } else { "-1" })
    };
    let cell = move |(column, value): (usize, Value)| {
        let class = match &value {
            _ if numeric.read().get(column) == Some(&true) => "number",
            long if long.words().len() > 32 => "prose",
            _ => "",
        };
        let content = match value {
            Value::Text(words) | Value::Number(_, words) => words.into_any(),
            Value::Source(words, address) => text::source(words, address),
            Value::Action(words, _) => {
                view! { <button class="link" data-column=column.to_string()>{words}</button> }
                    .into_any()
            }
        };
        view! { <td class=class>{content}</td> }
    };
    view! {
        <tr
            data-row=at.to_string()
            aria-rowindex=(at + 2).to_string()
            aria-current=move || (emphasis() == Some(Emphasis::Selected)).then_some("true")
            class:muted=move || emphasis() == Some(Emphasis::Muted)
            tabindex=tabindex
        >
            {move || row.get().unwrap_or_default().values.into_iter().enumerate().map(cell).collect_view()}
        </tr>
    }
    .into_any()
}

/// The action of the cell or else the row that an event happened in. A source is only a link.
fn action_at(table: &Table, event: &Event) -> Option<Action> {
    let index = |name: &str| -> Option<usize> {
        closest(event, &format!("[{name}]"))?.get_attribute(name)?.parse().ok()
    };
    let row = table.rows.get(index("data-row")?)?;
    match index("data-column").and_then(|column| row.values.get(column)) {
        Some(Value::Action(_, action)) => Some(action.clone()),
        _ => row.action.clone().filter(|_| closest(event, "a").is_none()),
    }
}

fn window(length: usize, top_row: usize) -> Range<usize> {
    if length <= WINDOWED {
        return 0..length;
    }
    let start = top_row.saturating_sub(4).min(length - WINDOW_ROWS);
    start..start + WINDOW_ROWS
}

/// Centres a row that is out of sight, without scrolling the page. Returns the row now at the top.
fn reveal(scroller: &HtmlElement, row: usize) -> usize {
    let top = (scroller.scroll_top() as usize).div_ceil(ROW_HEIGHT);
    let visible = (scroller.client_height() as usize / ROW_HEIGHT).saturating_sub(1);
    if !(top..top + visible).contains(&row) {
        let offset = row.saturating_sub(visible / 2) * ROW_HEIGHT;
        scroller.set_scroll_top(offset.try_into().unwrap_or_default());
    }
    scroller.scroll_top() as usize / ROW_HEIGHT
}

/// A table in the order in which the page shows it.
pub fn sorted(state: State, table: &Table) -> Table {
    ordered(table.clone(), sort_of(state, &table.id))
}

fn sort_of(state: State, id: &str) -> Sort {
    let own = |entry: &String| entry.strip_prefix(id)?.strip_prefix(':')?.parse().ok();
    state.listed("sort").iter().find_map(own).unwrap_or_default()
}

fn set_sort(state: State, id: &str, sort: Sort) {
    let mut entries = untrack(|| state.listed("sort"));
    entries.retain(|entry| entry.rsplit_once(':').is_none_or(|(table, _)| table != id));
    entries.extend((sort != 0).then(|| format!("{id}:{sort}")));
    state.set_list("sort", &entries);
}

/// Words among numbers, such as "does not fit", come last in either direction.
fn ordered(mut table: Table, sort: Sort) -> Table {
    let Some(column) = (sort.unsigned_abs() as usize).checked_sub(1) else { return table };
    let directed = |order: Ordering| if sort < 0 { order.reverse() } else { order };
    let words = |value: Option<&Value>| value.map(|value| value.words().to_ascii_lowercase());
    table.rows.sort_by(|a, b| match (a.values.get(column), b.values.get(column)) {
        (Some(Value::Number(a, _)), Some(Value::Number(b, _))) => directed(a.total_cmp(b)),
        (Some(Value::Number(..)), _) => Ordering::Less,
        (_, Some(Value::Number(..))) => Ordering::Greater,
        (a, b) => directed(words(a).cmp(&words(b))),
    });
    table
}
