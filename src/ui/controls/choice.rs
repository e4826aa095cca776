//! The controls for one or several of a list of choices.

use leptos::either::Either;
use leptos::prelude::*;

use super::binding::Binding;
use super::picker::Picker;
use crate::report::{Choice, Control};
use crate::scenario::device::DEVICE;
use crate::ui::state::{compare_with, items, toggled};
use crate::ui::widgets::unless_empty;

const COMPARE: &str = "compare";
/// Marks the choice of a kept device, which has a name and no id.
const KEPT: &str = "kept:";
const NO_CHOICES: &str = "none";

/// One of a short list.
#[component]
pub fn Select(binding: Binding) -> impl IntoView {
    let in_force = Memo::new(move |_| binding.in_force());
    let options = move || {
        let (mut choices, chosen) = (binding.choices(), binding.choice(&in_force.read()));
        if !choices.contains(&chosen) {
            choices.push(chosen.clone());
        }
        let option = |choice: &Choice| {
            let (Choice { value, label, detail, .. }, selected) = (choice, *choice == chosen);
            view! {
                <option value=value.clone() title=unless_empty(detail) prop:selected=selected>
                    {label.clone()}
                </option>
            }
        };
        let group = |group: &[Choice]| {
            let options = group.iter().map(option).collect_view();
            match unless_empty(&group[0].group) {
                Some(name) => Either::Left(view! { <optgroup label=name>{options}</optgroup> }),
                None => Either::Right(options),
            }
        };
        choices.chunk_by(|a, b| a.group == b.group).map(group).collect_view()
    };
    view! {
        <div class="box arrow">
            <select
                on:change=move |event| binding.choose(&event_target_value(&event))
                {..binding.attributes()}
            >
                {options}
            </select>
        </div>
    }
}

/// One of a long list.
#[component]
pub fn Search(binding: Binding) -> impl IntoView {
    let chosen = |binding: Binding| binding.choice(&binding.in_force());
    let hint = |_| "Type to search";
    view! { <Picker binding choices=Binding::choices chosen hint pick=Binding::pick /> }
}

/// A chip for each choice that was made, and a picker to add another.
#[component]
pub fn Several(binding: Binding) -> impl IntoView {
    let values = Memo::new(move |_| listed(binding));
    let chip = move |value: String| {
        let label = binding.choice(&value).label;
        let name = format!("Remove {label}");
        let remove = move |_| toggle(binding, &value);
        view! { <button class="chip" aria-label=name on:click=remove>{label}</button> }
    };
    let hint = |binding| {
        if addable(binding).is_empty() { "Remove one to add another" } else { "Add…" }
    };
    view! {
        <div class="chips">
            {move || values.get().into_iter().map(chip).collect_view()}
            <div class="adder">
                <Picker binding choices=addable chosen=|_| Choice::default() hint pick=add />
            </div>
        </div>
    }
}

fn listed(binding: Binding) -> Vec<String> {
    let mut listed = items(&binding.in_force());
    listed.retain(|item| item != NO_CHOICES);
    listed
}

fn addable(binding: Binding) -> Vec<Choice> {
    let (mut choices, listed) = (binding.choices(), listed(binding));
    let has_room = match binding.field.read().control {
        Control::Several(_, most) => listed.len() < most as usize,
        _ => false,
    };
    if binding.field.read().key == COMPARE {
        choices = [kept_devices(binding, &choices), choices].concat();
    }
    // A device that is listed can be added again with another amount of memory.
    choices
        .retain(|choice| has_room && (!listed.contains(&choice.value) || choice.sizes.len() > 1));
    choices
}

/// Only the page knows these. One that the comparison holds is among the `offered` already.
fn kept_devices(binding: Binding, offered: &[Choice]) -> Vec<Choice> {
    let names = binding.state.kept.get().into_iter().map(|(name, _)| name);
    let choice = |name: String| Choice {
        value: format!("{KEPT}{name}"),
        label: name,
        group: "My devices".to_owned(),
        ..Choice::default()
    };
    let is_held =
        |name: &String| offered.iter().any(|it| it.value.starts_with("own") && it.label == *name);
    names.filter(|name| !is_held(name)).map(choice).collect()
}

/// A kept device has no id, and nor has a profile with another amount of memory.
fn add(binding: Binding, Choice { value, needs, .. }: &Choice) {
    let mut kept = binding.state.kept.get_untracked().into_iter();
    let kept = kept.find(|(name, _)| value.strip_prefix(KEPT) == Some(name)).map(|it| it.1);
    let sized = needs.iter().next().map(|_| needs.clone().with(DEVICE.name, value));
    match kept.or(sized) {
        Some(device) => _ = compare_with(&device, listed(binding)).map(|it| binding.state.act(&it)),
        None if listed(binding).contains(value) => {}
        None => toggle(binding, value),
    }
}

fn toggle(binding: Binding, value: &str) {
    let list = toggled(listed(binding), value).join(",");
    binding.choose(if list.is_empty() { NO_CHOICES } else { &list });
}
