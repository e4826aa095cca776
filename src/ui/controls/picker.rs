//! A combobox over a long, grouped list of choices.

use leptos::html::Div;
use leptos::prelude::*;
use web_sys::{Event, HtmlInputElement, KeyboardEvent, MouseEvent};

use super::binding::Binding;
use super::entry::verbatim;
use super::listing::{THIS_COMPUTER, listing};
use crate::report::Choice;
use crate::ui::browser::{closest, find, reveal};
use crate::ui::widgets::{aria, unless_empty};

#[derive(Clone, Copy)]
struct Combobox {
    binding: Binding,
    chosen: fn(Binding) -> Choice,
    pick: fn(Binding, &Choice),
    /// What has been typed. The list opens whole, and is narrowed only once there is a query.
    query: RwSignal<Option<String>>,
    found: Memo<Vec<Choice>>,
    /// The position of the highlighted choice, while the list is open.
    active: RwSignal<Option<usize>>,
}

#[component]
pub fn Picker(
    binding: Binding,
    choices: fn(Binding) -> Vec<Choice>,
    /// The choice that the box shows while nothing is being searched for.
    chosen: fn(Binding) -> Choice,
    hint: fn(Binding) -> &'static str,
    pick: fn(Binding, &Choice),
) -> impl IntoView {
    let (query, active) = (RwSignal::new(None::<String>), RwSignal::new(None));
    // A memo is lazy, so this is first worked out, and the GPU first named, when the list opens.
    let found = Memo::new(move |_| listing(&choices(binding), &query.get().unwrap_or_default()));
    let combobox = Combobox { binding, chosen, pick, query, found, active };
    let is_open = move || active.read().is_some();
    let highlighted =
        move || active.get().filter(|_| !found.read().is_empty()).map(|at| combobox.option_id(at));
    // A click on selected text would drop the selection that opening makes.
    let deselect = move |event: MouseEvent| {
        if !is_open() {
            _ = event_target::<HtmlInputElement>(&event).set_selection_range(0, 0);
        }
    };
    let if_empty =
        move || if choices(binding).is_empty() { hint(binding) } else { "Nothing matches" };
    let search = move |event: Event| {
        query.set(Some(event_target_value(&event)));
        active.set(Some(0));
    };
    view! {
        <div class="box arrow">
            <input
                role="combobox"
                aria-autocomplete="list"
                aria-controls=binding.id("list")
                aria-expanded=move || aria(is_open())
                aria-activedescendant=highlighted
                placeholder=move || hint(binding)
                prop:value=move || query.get().unwrap_or_else(|| chosen(binding).label)
                on:mousedown=deselect
                on:click=move |event| combobox.open(&event)
                on:input=search
                on:keydown=move |event| combobox.press(&event)
                on:blur=move |_| combobox.close()
                {..verbatim()}
                {..binding.attributes()}
            />
        </div>
        <Show when=is_open>
            <Options combobox if_empty=untrack(if_empty) />
        </Show>
    }
}

#[component]
fn Options(combobox: Combobox, if_empty: &'static str) -> impl IntoView {
    let Combobox { binding, found, active, .. } = combobox;
    let list = NodeRef::<Div>::new();
    Effect::new(move || {
        // In an embed this would scroll the host's page.
        if let Some(list) = list.get().filter(|_| !untrack(|| binding.state.is_embedded())) {
            reveal(&list);
        }
    });
    Effect::new(move || {
        let id = combobox.option_id(active.get().unwrap_or_default());
        if let (Some(list), Some(option)) = (list.get(), find(&format!("#{id}"))) {
            let spare = list.client_height() - option.offset_height();
            list.set_scroll_top(option.offset_top() - spare / 2);
        }
    });
    let groups = move || {
        let mut positions = 0..;
        let group = |group: &[Choice]| {
            let option = |(choice, at)| view! { <OptionRow combobox choice at /> };
            let options = group.iter().cloned().zip(&mut positions).map(option).collect_view();
            view! { <div role="group" aria-label=unless_empty(&group[0].group)>{options}</div> }
        };
        found.read().chunk_by(|a, b| a.group == b.group).map(group).collect_view()
    };
    let take = move |event: MouseEvent| {
        let value = closest(&event, "[role=option]").and_then(|it| it.get_attribute("data-value"));
        let choice = found.read().iter().find(|it| Some(&it.value) == value.as_ref()).cloned();
        _ = choice.map(|choice| combobox.take(&choice));
    };
    view! {
        <div
            node_ref=list
            id=binding.id("list")
            class="options"
            role="listbox"
            aria-label="Choices"
            data-empty=if_empty
            tabindex="-1"
            on:mousedown=|event| event.prevent_default()
            on:click=take
        >
            {groups}
        </div>
    }
}

#[component]
fn OptionRow(combobox: Combobox, choice: Choice, at: usize) -> impl IntoView {
    view! {
        <div
            role="option"
            id=combobox.option_id(at)
            data-value=choice.value
            aria-selected=move || aria(combobox.active.get() == Some(at))
        >
            {choice.label}
            <small>{choice.detail}</small>
        </div>
    }
}

impl Combobox {
    fn option_id(self, at: usize) -> String {
        self.binding.id(&format!("option{at}"))
    }

    fn open(self, event: &Event) {
        if self.active.read().is_none() {
            let chosen = (self.chosen)(self.binding);
            // The visitor's own GPU is at the top, and must be in sight when the list opens.
            let is_start = |choice: &Choice| choice.group == THIS_COMPUTER || *choice == chosen;
            let at = self.found.read().iter().position(is_start);
            self.active.set(Some(at.unwrap_or(0)));
            event_target::<HtmlInputElement>(event).select();
        }
    }

    /// The box also loses the focus when it is removed, by which time its signals are gone.
    fn close(self) {
        self.active.try_set(None);
        self.query.try_set(None);
    }

    fn take(self, choice: &Choice) {
        self.close();
        (self.pick)(self.binding, choice);
    }

    fn press(self, event: &KeyboardEvent) {
        let found = self.found.get();
        let count = found.len().max(1);
        match (event.key().as_str(), self.active.get()) {
            ("ArrowDown" | "ArrowUp" | "Enter", None) => self.open(event),
            ("ArrowDown", Some(at)) => self.active.set(Some((at + 1) % count)),
            ("ArrowUp", Some(at)) => self.active.set(Some((at + count - 1) % count)),
            ("Enter", Some(at)) => _ = found.get(at).map(|choice| self.take(choice)),
            ("Escape", Some(_)) => self.close(),
            // Typing starts a search; it never edits the name of the present choice.
            (key, _) if key.len() == 1 && self.query.read().is_none() => {
                return event_target::<HtmlInputElement>(event).select();
            }
            _ => return,
        }
        event.prevent_default();
    }
}
