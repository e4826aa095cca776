//! Content that comes and goes: redrawn whole, shown on a condition, or kept item by item.

use std::iter::successors;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, Node};

use super::{View, change, effect, fragment};

/// The siblings between two markers.
#[derive(Clone)]
struct Region {
    start: Node,
    end: Node,
}

/// An item of a list, with the effects and listeners that keep it alive.
struct Item {
    name: String,
    region: Region,
    owner: Owner,
    /// The signal through which the item is told its new value.
    value: Box<dyn std::any::Any>,
}

/// Redraws its content whenever a signal that it read changes.
pub fn live(render: impl Fn() -> View + 'static) -> View {
    fn boxed(render: Box<dyn Fn() -> View>) -> View {
        let (region, view) = Region::new();
        effect(move || region.replace(render()));
        view
    }
    boxed(Box::new(render))
}

/// Renders `content` afresh each time that `shown` turns true.
pub fn when(shown: impl Fn() -> bool + 'static, content: impl Fn() -> View + 'static) -> View {
    fn boxed(shown: Box<dyn Fn() -> bool>, content: Box<dyn Fn() -> View>) -> View {
        let shown = super::derived(shown);
        live(move || if shown.get() { untrack(&content) } else { fragment() })
    }
    boxed(Box::new(shown), Box::new(content))
}

/// Renders each item once, and hands it a signal that changes only when that item does. So its
/// elements, and the focus in them, last from one screen to the next.
///
/// Items are matched by `name`, and in order among those that share one.
pub fn keyed<T: PartialEq + Send + Sync + 'static>(
    values: impl Fn() -> Vec<T> + 'static,
    name: fn(&T) -> String,
    render: impl Fn(RwSignal<T>) -> View + 'static,
) -> View {
    keyed_boxed(Box::new(values), name, Box::new(render))
}

fn keyed_boxed<T: PartialEq + Send + Sync + 'static>(
    values: Box<dyn Fn() -> Vec<T>>,
    name: fn(&T) -> String,
    render: Box<dyn Fn(RwSignal<T>) -> View>,
) -> View {
    let (mut list, view) = List::new();
    effect(move || {
        let values = values();
        list.arrange(values.iter().map(name).collect());
        for (item, value) in list.items.iter_mut().zip(values) {
            if let Some(signal) = item.value.downcast_ref() {
                change(*signal, value);
            } else {
                let signal = item.owner.with(|| RwSignal::new(value));
                item.value = Box::new(signal);
                item.fill(&|| render(signal));
            }
        }
    });
    view
}

struct List {
    region: Region,
    /// The items' owners have no parent, since a parent remembers every child that it ever had.
    owners: StoredValue<Vec<Owner>>,
    items: Vec<Item>,
}

impl List {
    fn new() -> (Self, View) {
        let (region, view) = Region::new();
        let owners = StoredValue::new(Vec::new());
        on_cleanup(move || owners.get_value().iter().for_each(Owner::cleanup));
        (Self { region, owners, items: Vec::new() }, view)
    }

    /// Leaves one item for each name, in order. A new one is empty.
    fn arrange(&mut self, names: Vec<String>) {
        let mut old = std::mem::take(&mut self.items);
        for name in names {
            self.items.push(match old.iter().position(|item| item.name == name) {
                Some(at) => old.remove(at),
                None => Item {
                    name,
                    region: Region::new().0,
                    owner: Owner::default(),
                    value: Box::new(()),
                },
            });
        }
        for item in old {
            item.owner.cleanup();
            item.region.take();
        }
        self.owners.set_value(self.items.iter().map(|item| item.owner.clone()).collect());
        let mut last = &self.region.start;
        for Item { region, .. } in &self.items {
            if last.next_sibling().as_ref() != Some(&region.start) {
                insert_after(last, &region.take());
            }
            last = &region.end;
        }
    }
}

impl Item {
    fn fill(&self, render: &dyn Fn() -> View) {
        self.region.replace(self.owner.with(|| untrack(render)));
    }
}

impl Region {
    /// An empty region, and the view that puts it in its place.
    fn new() -> (Self, View) {
        let marker = || View(document().create_comment("").into());
        let (start, end) = (marker(), marker());
        let region = Self { start: start.0.clone(), end: end.0.clone() };
        (region, fragment().child(start).child(end))
    }

    /// Moves what lies between the markers into a fragment.
    fn take_content(&self) -> View {
        let mut content = fragment();
        while let Some(node) = self.start.next_sibling().filter(|node| *node != self.end) {
            content = content.child(View(node));
        }
        content
    }

    /// Moves the whole region into a fragment.
    fn take(&self) -> View {
        let content = self.take_content();
        fragment().child(View(self.start.clone())).child(content).child(View(self.end.clone()))
    }

    /// If the focus was in the old content, it passes to the same place in the new.
    fn replace(&self, content: View) {
        let content = fragment().child(content);
        let focused = document().active_element();
        let old = self.take_content();
        let heir = focused.filter(|it| old.contains(Some(it))).and_then(|focused| {
            let place = controls(&old).iter().position(|it| **it == focused)?;
            controls(&content).into_iter().take(place + 1).next_back()
        });
        insert_after(&self.start, &content);
        // A frame must not take the focus back from its host.
        _ = heir.filter(|_| document().has_focus() == Ok(true)).map(|heir| heir.focus());
    }
}

fn insert_after(node: &Node, content: &View) {
    _ = node.parent_node().map(|it| it.insert_before(&content.0, node.next_sibling().as_ref()));
}

/// What Tab stops at, in order.
fn controls(parent: &HtmlElement) -> Vec<HtmlElement> {
    let mut found = Vec::new();
    for child in successors(parent.first_element_child(), Element::next_element_sibling) {
        let child = child.unchecked_into::<HtmlElement>();
        found.extend(if child.tab_index() < 0 { controls(&child) } else { vec![child] });
    }
    found
}
