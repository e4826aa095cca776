//! The inputs: a few in sight, the rest folded away.

use leptos::prelude::*;

use super::browser::flag;
use super::controls::find_field;
use super::devices::{self, Shelf};
use super::keyed::{keyed, when};
use super::parts::{self, Place};
use super::state::State;
use crate::report::Group;

pub fn view(state: State) -> AnyView {
    let groups = Memo::new(move |_| state.screen.read().sidebar.clone());
    let shelf = Shelf::open();
    let name = |group: &Group| format!("{}/{}", group.id, group.title);
    view! {
        <section class="sidebar" aria-label="Inputs" hidden=move || groups.read().is_empty()>
            {keyed(groups, name, move |it| group(state, it, shelf))}
        </section>
    }
    .into_any()
}

fn group(state: State, group: Memo<Group>, shelf: Shelf) -> AnyView {
    let Group { id, title, parts, .. } = group.get_untracked();
    let shelf = find_field(&parts, "device").map(|_| shelf);
    let open = Memo::new(move |_| state.is_open(&group.read().id));
    let toggle = move |class: &'static str, label: String, name: String| {
        view! {
            <button
                class=class
                aria-label=name
                aria-expanded=move || flag(open.get())
                on:click=move |_| state.toggle_open(&group.read_untracked().id.clone())
            >
                {label}
            </button>
        }
    };
    // A group with nothing in sight folds behind its title; any other, behind its summary.
    let (heading, edit) = if id.is_empty() {
        (title.clone().into_any(), None)
    } else if parts.is_empty() {
        (toggle("fold", title.clone(), title.clone()).into_any(), None)
    } else {
        let name = format!("Edit {}", if title.is_empty() { &id } else { &title });
        (title.clone().into_any(), Some(toggle("link", "edit".to_owned(), name)))
    };
    let shown = Memo::new(move |_| group.read().parts.clone());
    let folded = Memo::new(move |_| group.read().folded.clone());
    view! {
        <div class="group" data-group=id>
            {(!title.is_empty()).then(|| view! { <h2>{heading}</h2> })}
            {parts::list(state, shown, Place::Sidebar)}
            <p class="summary"><span>{move || group.read().summary.clone()}</span> {edit}</p>
            {when(move || open.get(), move || parts::list(state, folded, Place::Sidebar))}
            {shelf.map(|shelf| when(move || open.get(), move || devices::view(state, shelf)))}
            {shelf.map(|shelf| devices::list(state, shelf))}
        </div>
    }
    .into_any()
}
