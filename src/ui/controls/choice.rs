//! The controls for one or several of a list of choices.

use leptos::prelude::*;

use super::{Bound, option, picker};
use crate::report::{Choice, Control, Field};
use crate::ui::dom::{View, button, derived, el, fragment, live};
use crate::ui::state::{items, toggled};

const NO_CHOICES: &str = "none";

pub fn select(bound: Bound) -> View {
    let chosen = derived(move || bound.in_force());
    let options = live(move || {
        let (mut choices, chosen) = (choices(bound), named(bound, &chosen.read()));
        if !choices.contains(&chosen) {
            choices.push(chosen.clone());
        }
        fragment().children(choices.chunk_by(|a, b| a.group == b.group).map(|group| {
            let name = &group[0].group;
            let parent =
                if name.is_empty() { fragment() } else { el("optgroup").attr("label", name) };
            parent.children(group.iter().map(|choice| {
                let option = option(&choice.value, &choice.label).attr("title", &choice.detail);
                option.toggle("selected", *choice == chosen);
                option
            }))
        }))
    });
    let select = el("select").child(options).on_value("change", move |value| bound.commit(&value));
    el("div.box.arrow").child(bound.described(select))
}

pub fn search(bound: Bound) -> View {
    picker::view(bound, choices, |bound| named(bound, &bound.in_force()), Bound::commit)
}

pub fn several(bound: Bound) -> View {
    let listed = derived(move || listed(bound));
    let chips = live(move || {
        fragment().children(listed.get().into_iter().map(|value| {
            let label = named(bound, &value).label;
            button("button.chip", &label, move || toggle(bound, &value))
                .attr("aria-label", &format!("Remove {label}"))
        }))
    });
    let adder = picker::view(bound, addable, |_| Choice::default(), toggle);
    el("div.chips").child(chips).child(el("div.adder").child(adder))
}

fn choices(bound: Bound) -> Vec<Choice> {
    offered(&bound.field.read()).to_vec()
}

fn offered(field: &Field) -> &[Choice] {
    match &field.control {
        Control::Select(choices) | Control::Several(choices, _) => choices,
        _ => &[],
    }
}

/// The choice with this value; for a value that is not offered, one that just shows it.
fn named(bound: Bound, value: &str) -> Choice {
    let field = bound.field.read();
    let found = offered(&field).iter().find(|it| it.value.eq_ignore_ascii_case(value));
    found.cloned().unwrap_or_else(|| Choice {
        label: value.into(),
        value: value.into(),
        ..Choice::default()
    })
}

fn listed(bound: Bound) -> Vec<String> {
    let mut listed = items(&bound.in_force());
    listed.retain(|item| item != NO_CHOICES);
    listed
}

fn addable(bound: Bound) -> Vec<Choice> {
    let (mut choices, listed) = (choices(bound), listed(bound));
    let has_room = match bound.field.read().control {
        Control::Several(_, most) => listed.len() < most as usize,
        _ => false,
    };
    choices.retain(|choice| has_room && !listed.contains(&choice.value));
    choices
}

fn toggle(bound: Bound, value: &str) {
    let list = toggled(listed(bound), value).join(",");
    bound.commit(if list.is_empty() { NO_CHOICES } else { &list });
}
