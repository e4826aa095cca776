//! A combobox over a long, grouped list of choices.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlElement, HtmlInputElement, KeyboardEvent};

use super::{Bound, text_input};
use crate::report::{Choice, Control};
use crate::ui::browser::{closest, reveal};
use crate::ui::dom::{View, el, fragment, live, mounted_effect, when};

#[derive(Clone, Copy)]
struct Picker {
    bound: Bound,
    choices: fn(Bound) -> Vec<Choice>,
    chosen: fn(Bound) -> Choice,
    pick: fn(Bound, &str),
    /// The highlighted choice, while the list is open.
    active: RwSignal<Option<usize>>,
    /// The list opens whole, and is narrowed only once something is typed.
    searching: RwSignal<bool>,
    query: RwSignal<String>,
}

pub fn view(
    bound: Bound,
    choices: fn(Bound) -> Vec<Choice>,
    chosen: fn(Bound) -> Choice,
    pick: fn(Bound, &str),
) -> View {
    let (active, searching, query) = Default::default();
    let it = Picker { bound, choices, chosen, pick, active, searching, query };
    let input = text_input()
        .attr("role", "combobox")
        .attr("aria-autocomplete", "list")
        .attr("aria-controls", &it.list_id())
        .bind(move |input| {
            let highlighted = it.active.get().filter(|_| !it.found().is_empty());
            input.set_aria("aria-expanded", it.active.read().is_some());
            input.set(
                "aria-activedescendant",
                &highlighted.map(|at| it.option_id(at)).unwrap_or_default(),
            );
            if !it.searching.get() {
                input.set_value(&chosen(bound).label);
            }
        })
        .bind(move |input| {
            input.set(
                "placeholder",
                match bound.field.read().control {
                    Control::Several(..) if choices(bound).is_empty() => {
                        "Remove one to add another"
                    }
                    Control::Several(..) => "Add…",
                    _ => "Type to search",
                },
            );
        })
        // A click on selected text would drop the selection that opening makes.
        .on("mousedown", move |event: Event| {
            if it.active.read().is_none() {
                _ = event_target::<HtmlInputElement>(&event).set_selection_range(0, 0);
            }
        })
        .on("click", move |event| it.open(&event))
        .on_value("input", move |typed| {
            it.searching.set(true);
            it.query.set(typed);
            it.active.set(Some(0));
        })
        .on("keydown", move |event| it.key(&event))
        .on("blur", move |_: Event| it.close());
    fragment()
        .child(el("div.box.arrow").child(bound.described(input)))
        .child(when(move || it.active.read().is_some(), move || it.list()))
}

impl Picker {
    fn list_id(self) -> String {
        format!("{}-list", *self.bound.id.read())
    }

    fn option_id(self, at: usize) -> String {
        format!("{}{at}", self.list_id())
    }

    fn found(self) -> Vec<Choice> {
        matching((self.choices)(self.bound), &self.query.read())
    }

    fn open(self, event: &Event) {
        if self.active.read().is_none() {
            let chosen = (self.chosen)(self.bound);
            self.active.set(Some(self.found().iter().position(|it| *it == chosen).unwrap_or(0)));
            event_target::<HtmlInputElement>(event).select();
        }
    }

    fn close(self) {
        self.active.set(None);
        self.searching.set(false);
        self.query.set(String::new());
    }

    fn take(self, value: &str) {
        self.close();
        (self.pick)(self.bound, value);
    }

    fn key(self, event: &KeyboardEvent) {
        let found = self.found();
        let count = found.len().max(1);
        match (event.key().as_str(), self.active.get()) {
            ("ArrowDown" | "ArrowUp" | "Enter", None) => self.open(event),
            ("ArrowDown", Some(at)) => self.active.set(Some((at + 1) % count)),
            ("ArrowUp", Some(at)) => self.active.set(Some((at + count - 1) % count)),
            ("Enter", Some(at)) => _ = found.get(at).map(|choice| self.take(&choice.value)),
            ("Escape", Some(_)) => self.close(),
            // Typing starts a search; it never edits the name of the present choice.
            (key, _) if key.len() == 1 && !self.searching.get() => {
                return event_target::<HtmlInputElement>(event).select();
            }
            _ => return,
        }
        event.prevent_default();
    }

    fn list(self) -> View {
        let options = live(move || {
            let mut positions = 0..;
            fragment().children(self.found().chunk_by(|a, b| a.group == b.group).map(|group| {
                let options = group.iter().zip(&mut positions).map(|(it, at)| self.option(it, at));
                el("div")
                    .attr("role", "group")
                    .attr("aria-label", &group[0].group)
                    .children(options)
            }))
        });
        let list = el("div.options")
            .attr("role", "listbox")
            .attr("aria-label", "Choices")
            .attr("tabindex", "-1")
            .attr("id", &self.list_id())
            .on("mousedown", |event: Event| event.prevent_default())
            .on("click", move |event: Event| {
                if let Some(option) = closest(&event, "[role=option]") {
                    self.take(&option.get_attribute("data-value").unwrap_or_default());
                }
            })
            .child(options);
        let scrolled = list.clone();
        mounted_effect(move || {
            let id = self.option_id(self.active.get().unwrap_or_default());
            if let Some(option) = document().get_element_by_id(&id) {
                let option = option.unchecked_into::<HtmlElement>();
                let spare = scrolled.client_height() - option.offset_height();
                scrolled.set_scroll_top(option.offset_top() - spare / 2);
            }
            if !untrack(|| self.bound.state.is_embedded()) {
                reveal(&scrolled);
            }
        });
        list
    }

    fn option(self, choice: &Choice, at: usize) -> View {
        el("div")
            .attr("role", "option")
            .attr("id", &self.option_id(at))
            .attr("data-value", &choice.value)
            .bind(move |option| option.set_aria("aria-selected", self.active.get() == Some(at)))
            .text(&choice.label)
            .child(el("small").text(&choice.detail))
    }
}

/// The choices that hold every word of the query, whatever the case and punctuation. If some hold
/// them all in their name, the rest are left out: "pi 5" is not after a 5 in a bandwidth.
/// If none does, what is left is to describe one's own.
fn matching(mut choices: Vec<Choice>, query: &str) -> Vec<Choice> {
    let fold = |text: &str| text.to_ascii_lowercase().replace(['-', ' '], "");
    let holds = |text: String| query.split(' ').all(|word| fold(&text).contains(&fold(word)));
    let named = |it: &Choice| holds(format!("{}|{}", it.label, it.value));
    let described = |it: &Choice| holds(format!("{}|{}|{}", it.label, it.group, it.detail));
    let tests: [&dyn Fn(&Choice) -> bool; 3] = [&named, &described, &|it| it.value == "custom"];
    let test = tests.into_iter().find(|test| choices.iter().any(test));
    choices.retain(|it| test.is_some_and(|test| test(it)));
    choices
}
