//! A combobox over a long, grouped list of choices.

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlElement, HtmlInputElement, KeyboardEvent, MouseEvent};

use super::Bound;
use crate::report::Choice;
use crate::ui::browser::{closest, flag, unless_empty};
use crate::ui::keyed::when;

pub fn view(
    bound: Bound,
    choices: Memo<Vec<Choice>>,
    chosen: Memo<Choice>,
    pick: fn(Bound, &str),
) -> AnyView {
    let open = RwSignal::new(false);
    // Absent until something is typed, so that the list opens whole.
    let query = RwSignal::new(None::<String>);
    let active = RwSignal::new(0_usize);
    let found = Memo::new(move |_| matching(choices.get(), &query.get().unwrap_or_default()));
    let list_id = move || bound.id.get_value() + "-list";
    let show = move |event: &Event| {
        if !open.get_untracked() {
            let chosen = chosen.get_untracked();
            active.set(found.read_untracked().iter().position(|it| *it == chosen).unwrap_or(0));
            open.set(true);
            event_target::<HtmlInputElement>(event).select();
        }
    };
    let close = move || {
        open.set(false);
        query.set(None);
    };
    let take = move |at: usize| {
        if let Some(choice) = found.with_untracked(|found| found.get(at).cloned()) {
            close();
            pick(bound, &choice.value);
        }
    };
    let keydown = move |event: KeyboardEvent| {
        let (at, count) = (active.get_untracked(), found.read_untracked().len().max(1));
        match (event.key().as_str(), open.get_untracked()) {
            ("ArrowDown" | "ArrowUp" | "Enter", false) => show(&event),
            ("ArrowDown", true) => active.set((at + 1) % count),
            ("ArrowUp", true) => active.set((at + count - 1) % count),
            ("Enter", true) => take(at),
            ("Escape", true) => close(),
            // Typing starts a search; it never edits the name of the present choice.
            (key, false) if key.chars().count() == 1 => {
                return event_target::<HtmlInputElement>(&event).select();
            }
            _ => return,
        }
        event.prevent_default();
    };
    let input = view! {
        <input
            type="text"
            role="combobox"
            autocomplete="off"
            autocapitalize="off"
            spellcheck="false"
            aria-autocomplete="list"
            aria-expanded=move || flag(open.get())
            aria-controls=list_id()
            aria-activedescendant=move || {
                let any = open.get() && !found.read().is_empty();
                any.then(|| format!("{}{}", list_id(), active.get()))
            }
            placeholder=move || if choices.read().is_empty() { "Remove one to add another" } else { "Type to search" }
            prop:value=move || query.get().unwrap_or_else(|| chosen.read().label.clone())
            on:click=move |event| show(&event)
            on:input=move |event| {
                query.set(Some(event_target_value(&event)));
                active.set(0);
                open.set(true);
            }
            on:keydown=keydown
            on:blur=move |_| close()
        />
    };
    view! {
        <div class="box arrow">{bound.described(input.into_any())}</div>
        {when(move || open.get(), move || list(list_id(), found, active, take))}
    }
    .into_any()
}

fn list(
    id: String,
    found: Memo<Vec<Choice>>,
    active: RwSignal<usize>,
    take: impl Fn(usize) + 'static,
) -> AnyView {
    let popup = NodeRef::<Div>::new();
    let prefix = StoredValue::new(id.clone());
    let option_id = move |at: usize| format!("{}{at}", prefix.get_value());
    Effect::new(move || {
        let option = document().get_element_by_id(&option_id(active.get()));
        if let (Some(popup), Some(option)) = (popup.get(), option) {
            let option = option.unchecked_into::<HtmlElement>();
            popup.set_scroll_top(
                option.offset_top() - (popup.client_height() - option.offset_height()) / 2,
            );
        }
    });
    let options = move || {
        let mut positions = 0..;
        let mut group = |choices: &[Choice]| {
            let option = |(choice, at): (&Choice, usize)| {
                let selected = move || flag(active.get() == at);
                view! {
                    <div role="option" id=option_id(at) data-at=at.to_string() data-value=choice.value.clone() aria-selected=selected>
                        {choice.label.clone()}
                        <small>{choice.detail.clone()}</small>
                    </div>
                }
            };
            let options = choices.iter().zip(&mut positions).map(option).collect_view();
            view! { <div role="group" aria-label=unless_empty(&choices[0].group)>{options}</div> }
        };
        found.read().chunk_by(|a, b| a.group == b.group).map(&mut group).collect_view()
    };
    let click = move |event: MouseEvent| {
        let option = closest(&event, "[data-at]");
        if let Some(at) = option.and_then(|it| it.get_attribute("data-at")?.parse().ok()) {
            take(at);
        }
    };
    view! {
        <div
            class="options"
            role="listbox"
            aria-label="Choices"
            tabindex="-1"
            id=id
            node_ref=popup
            on:mousedown=|event| event.prevent_default()
            on:click=click
        >
            {options}
        </div>
    }
    .into_any()
}

/// The choices that hold every word of the query, whatever the case and punctuation. If some hold
/// them all in their name, the rest are left out: "pi 5" is not after a 5 in a bandwidth.
fn matching(choices: Vec<Choice>, query: &str) -> Vec<Choice> {
    let fold = |text: &str| text.to_ascii_lowercase().replace(['-', '_', ' '], "");
    let holds = |text: String| query.split(' ').all(|word| fold(&text).contains(&fold(word)));
    let (named, others): (Vec<_>, Vec<_>) =
        choices.into_iter().partition(|it| holds(format!("{}|{}", it.label, it.value)));
    if !named.is_empty() {
        return named;
    }
    others
        .into_iter()
        .filter(|it| holds(format!("{}|{}|{}", it.label, it.group, it.detail)))
        .collect()
}
