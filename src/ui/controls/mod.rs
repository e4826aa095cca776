//! Fields, each of which edits one key and shows its problem beside itself.

mod hub;
mod picker;
pub mod upload;

use leptos::prelude::*;
use web_sys::{Event, HtmlInputElement, KeyboardEvent};

use super::browser::{flag, unique_id, unless_empty};
use super::keyed::keyed;
use super::state::{State, items, toggled};
use super::{banner, card};
use crate::report::{Choice, Control, Field, Part};
use crate::scenario::{Keys, Problem};

/// A longer list of choices is searched, not scrolled.
const SHORT_LIST: usize = 12;
/// The most characters of a label, and of an average choice, that fit in half the sidebar.
const SHORT_LABEL: usize = 18;
const SHORT_CHOICE: usize = 10;
const SLIDER_STEPS: f64 = 100.0;

/// A field joined to the state.
#[derive(Clone, Copy)]
struct Bound {
    state: State,
    field: Memo<Field>,
    id: StoredValue<String>,
    problem: Memo<Option<Problem>>,
}

pub fn fields(state: State, fields: Memo<Vec<Field>>) -> AnyView {
    let name = |field: &Field| format!("{} {}", field.key, kind(&field.control));
    view! { <div class="fields">{keyed(fields, name, move |field| view(state, field))}</div> }
        .into_any()
}

pub fn find_field<'a>(parts: &'a [Part], key: &str) -> Option<&'a Field> {
    parts.iter().find_map(|part| match part {
        Part::Fields(fields) => fields.iter().find(|field| field.key == key),
        Part::Details(_, parts) => find_field(parts, key),
        _ => None,
    })
}

fn kind(control: &Control) -> &'static str {
    match control {
        Control::Text => "text",
        Control::Number => "number",
        Control::Slider(..) => "slider",
        Control::Switch => "switch",
        Control::Select(choices) if choices.len() <= SHORT_LIST => "select",
        Control::Select(_) => "picker",
        Control::Several(..) => "several",
    }
}

fn view(state: State, field: Memo<Field>) -> AnyView {
    let Field { key, control, .. } = field.get_untracked();
    state.place(key.clone());
    let problem = Memo::new(move |_| {
        let (problems, screen) = (state.problems.read(), state.screen.read());
        let mut all = problems.iter().chain(screen.cards.iter().filter_map(card::failure));
        all.find(|problem| problem.key.as_ref() == Some(&field.read().key)).cloned()
    });
    let bound = Bound { state, field, id: StoredValue::new(unique_id()), problem };
    let input = match &control {
        Control::Text | Control::Number => bound.text(),
        &Control::Slider(..) => (bound.text(), bound.slider()).into_any(),
        Control::Switch => bound.switch(),
        Control::Select(choices) if choices.len() <= SHORT_LIST => bound.select(),
        Control::Select(_) => bound.picker(),
        Control::Several(..) => bound.several(),
    };
    let class = move || {
        let half = if field.with(is_narrow) { " half" } else { "" };
        format!("field {}{half}", kind(&control))
    };
    view! {
        <div class=class data-key=key>
            <label for=bound.id.get_value() data-tip=move || bound.help()>
                {move || field.read().label.clone()}
            </label>
            {input}
            <div id=bound.problem_id() role="alert">
                {move || problem.get().map(|problem| banner::problem(state, &problem))}
            </div>
        </div>
    }
    .into_any()
}

fn is_narrow(field: &Field) -> bool {
    field.label.len() <= SHORT_LABEL
        && match &field.control {
            Control::Number => true,
            Control::Select(choices) => {
                let letters: usize = choices.iter().map(|choice| choice.label.len()).sum();
                letters <= SHORT_CHOICE * choices.len()
            }
            _ => false,
        }
}

impl Bound {
    fn help(self) -> Option<String> {
        unless_empty(&self.field.read().help)
    }

    fn problem_id(self) -> String {
        self.id.get_value() + "-problem"
    }

    /// Gives a control what every one needs to be named, explained and marked as wrong.
    fn described(self, control: AnyView) -> AnyView {
        control
            .attr("id", self.id.get_value())
            .attr("data-tip", move || self.help())
            .attr("aria-description", move || self.help())
            .attr("aria-invalid", move || flag(self.problem.read().is_some()))
            .attr("aria-errormessage", self.problem_id())
            .into_any()
    }

    fn typed(self) -> Option<String> {
        self.state.typed(&self.field.read().key)
    }

    /// The text as typed, or the value in force where none was or it follows another key.
    fn value(self) -> String {
        let typed = self.typed().filter(|typed| typed != "auto");
        typed.unwrap_or_else(|| self.field.read().value.clone())
    }

    fn choices(self) -> Vec<Choice> {
        match &self.field.read().control {
            Control::Select(choices) | Control::Several(choices, _) => choices.clone(),
            _ => Vec::new(),
        }
    }

    /// The value in force, or the one just chosen until the engine confirms it.
    fn settled_value(self) -> String {
        let field = self.field.read();
        self.state.pending(&field.key).unwrap_or_else(|| field.value.clone())
    }

    fn chosen(self) -> Choice {
        let (choices, value) = (self.choices(), self.settled_value());
        let found = choices.iter().find(|it| it.value.eq_ignore_ascii_case(&value));
        found.cloned().unwrap_or(Choice { label: value.clone(), value, ..Choice::default() })
    }

    fn edit(self, value: &str) {
        let Field { key, resets, optional, .. } = self.field.get_untracked();
        self.state.edit(&|keys: &mut Keys| {
            for obsolete in &resets {
                keys.remove(obsolete);
            }
            if optional && value.trim().is_empty() {
                keys.remove(&key);
            } else {
                keys.set(&key, value);
            }
        });
        self.state.upload.reconsider(self.state, &key);
    }

    /// A choice without a value stands for what is in force, such as an edited preset.
    fn commit(self, value: &str) {
        if value.is_empty() {
            return;
        }
        self.state.end_gesture();
        self.edit(value);
        self.state.end_gesture();
    }

    fn text(self) -> AnyView {
        let Self { state, field, .. } = self;
        // While it is being edited the box shows exactly what was typed, even "auto" or nothing.
        let draft = RwSignal::new(None::<String>);
        Effect::new(move || {
            let typed = self.typed().unwrap_or_default();
            draft.maybe_update(|draft| {
                draft.take_if(|draft| draft.trim() != typed.trim()).is_some()
            });
        });
        let shown = move || draft.get().unwrap_or_else(|| self.value());
        let numeric = field.read_untracked().control != Control::Text;
        let input = view! {
            <input
                type="text"
                inputmode=numeric.then_some("decimal")
                autocomplete="off"
                autocapitalize="off"
                spellcheck="false"
                prop:value=Memo::new(move |_| shown())
                on:input=move |event| {
                    let typed = event_target_value(&event);
                    self.edit(&typed);
                    draft.set(Some(typed));
                }
                on:change=move |_| state.end_gesture()
                on:blur=move |_| {
                    draft.set(None);
                    state.end_gesture();
                }
            />
        };
        view! {
            <div class="box">
                {self.described(input.into_any())}
                <span class="unit">{move || field.read().unit.clone()}</span>
            </div>
        }
        .into_any()
    }

    fn slider(self) -> AnyView {
        let Self { state, field, .. } = self;
        let ends = move || match field.read().control {
            Control::Slider(low, high) => (low, high),
            _ => (1.0, 10.0),
        };
        let position = move || {
            let ((low, high), value) = (ends(), js_sys::parse_float(&self.value()));
            (SLIDER_STEPS * (value / low).ln() / (high / low).ln()).round().max(0.0)
        };
        let slide = move |event: Event| {
            let (low, high) = untrack(ends);
            let share = event_target::<HtmlInputElement>(&event).value_as_number() / SLIDER_STEPS;
            let value = low * (high / low).powf(share);
            // Three figures, and whole numbers where the range is of counts.
            let rounded = crate::report::significant(value).replace(',', "");
            let whole = low >= 1.0 && value >= 10.0;
            self.edit(&if whole {
                (js_sys::parse_float(&rounded).round() as u64).to_string()
            } else {
                rounded
            });
        };
        view! {
            <input
                type="range"
                max=SLIDER_STEPS
                aria-label=move || format!("{} slider", field.read().label)
                aria-valuetext=move || format!("{} {}", self.value(), field.read().unit)
                prop:value=position
                on:input=slide
                on:pointerup=move |_| state.end_gesture()
                on:keyup=move |_: KeyboardEvent| state.end_gesture()
                on:blur=move |_| state.end_gesture()
            />
        }
        .into_any()
    }

    fn switch(self) -> AnyView {
        let on = move || self.settled_value() == "1";
        let flip = move |event| self.commit(if event_target_checked(&event) { "1" } else { "0" });
        let input =
            view! { <input type="checkbox" role="switch" prop:checked=on on:change=flip /> };
        self.described(input.into_any())
    }

    fn select(self) -> AnyView {
        let options = move || {
            let (mut choices, chosen) = (self.choices(), self.chosen());
            if !choices.contains(&chosen) {
                choices.push(chosen.clone());
            }
            let option = |choice: &Choice| {
                let Choice { value, label, detail, .. } = choice.clone();
                view! { <option value=value title=detail prop:selected=*choice == chosen>{label}</option> }
            };
            let group = |choices: &[Choice]| {
                let options = choices.iter().map(option).collect_view();
                match unless_empty(&choices[0].group) {
                    Some(name) => view! { <optgroup label=name>{options}</optgroup> }.into_any(),
                    None => options.into_any(),
                }
            };
            choices.chunk_by(|a, b| a.group == b.group).map(group).collect_view()
        };
        let choose = move |event| self.commit(&event_target_value(&event));
        let select = view! { <select on:change=choose>{options}</select> };
        view! { <div class="box arrow">{self.described(select.into_any())}</div> }.into_any()
    }

    fn picker(self) -> AnyView {
        let chosen = Memo::new(move |_| self.chosen());
        picker::view(self, Memo::new(move |_| self.choices()), chosen, Self::commit)
    }

    fn listed(self) -> Vec<String> {
        let mut listed = items(&self.settled_value());
        listed.retain(|item| item != "none");
        listed
    }

    fn several(self) -> AnyView {
        let listed = Memo::new(move |_| self.listed());
        let toggle: fn(Self, &str) = |it, value| {
            let list = toggled(untrack(|| it.listed()), value).join(",");
            it.commit(if list.is_empty() { "none" } else { &list });
        };
        let addable = Memo::new(move |_| {
            let most = match self.field.read().control {
                Control::Several(_, most) => most as usize,
                _ => 0,
            };
            let (mut choices, listed) = (self.choices(), listed.read());
            choices.retain(|choice| listed.len() < most && !listed.contains(&choice.value));
            choices
        });
        let chip = move |value: String| {
            let choice = self.choices().into_iter().find(|choice| choice.value == value);
            let label = choice.map_or_else(|| value.clone(), |choice| choice.label);
            let name = format!("Remove {label}");
            let remove = move |_| toggle(self, &value);
            view! { <button class="chip" aria-label=name on:click=remove>{label}</button> }
        };
        view! {
            <div class="chips">{move || listed.get().into_iter().map(chip).collect_view()}</div>
            {picker::view(self, addable, Memo::new(|_| Choice::default()), toggle)}
        }
        .into_any()
    }
}
