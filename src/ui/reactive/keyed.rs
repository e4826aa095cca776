//! Lists whose items keep their elements from one screen to the next.

use std::mem::take;
use std::sync::Arc;

use leptos::prelude::*;
use leptos::tachys::reactive_graph::OwnedView;
use leptos::tachys::view::keyed::keyed;

use crate::ui::browser;

/// Like `For`, but each item is rendered from a signal, which changes when that item does.
#[component]
pub fn Keyed<T, F, C, V>(
    each: F,
    /// Items are matched by name, and in order among those that share one.
    name: fn(&T) -> String,
    children: C,
) -> impl IntoView
where
    T: PartialEq + Send + Sync + 'static,
    F: Fn() -> Vec<T> + Send + 'static,
    C: Fn(RwSignal<T>) -> V + Send + Sync + 'static,
    V: IntoView + 'static,
{
    // The closures are boxed so that the list's code is compiled once, not once for each use.
    list(track_items(Box::new(each), name, Arc::new(move |item| children(item).into_any())))
}

/// An item's name, and how many earlier items have the same one.
type Id = (String, usize);
type Items = Box<dyn Fn() -> Vec<(Id, ViewFn)> + Send>;

/// Gives each value a signal, or updates the signal that an earlier value with its id was given.
fn track_items<T: PartialEq + Send + Sync + 'static>(
    values: Box<dyn Fn() -> Vec<T> + Send>,
    name: fn(&T) -> String,
    render: Arc<dyn Fn(RwSignal<T>) -> AnyView + Send + Sync>,
) -> Items {
    let signals = StoredValue::new(Vec::<(Id, ArcRwSignal<T>)>::new());
    Box::new(move || {
        let (values, signals) = (values(), &mut *signals.write_value());
        let earlier = take(signals);
        for value in values {
            let name = name(&value);
            let namesakes = signals.iter().filter(|((other, _), _)| *other == name).count();
            let id = (name, namesakes);
            let signal = match earlier.iter().find(|(other, _)| *other == id) {
                Some((_, signal)) => {
                    if *signal.read_untracked() != value {
                        *signal.write() = value;
                    }
                    signal.clone()
                }
                None => ArcRwSignal::new(value),
            };
            signals.push((id, signal));
        }
        if signals.iter().map(|(id, _)| id).ne(earlier.iter().map(|(id, _)| id)) {
            browser::keep_focus();
        }
        let item = |(id, signal): &(Id, ArcRwSignal<T>)| {
            let (render, signal) = (Arc::clone(&render), signal.clone());
            (id.clone(), ViewFn::from(move || render(signal.clone().into())))
        };
        signals.iter().map(item).collect()
    })
}

/// This is `For`, except that `For` keeps a record of every item that it has ever shown. Here an
/// item's owner is the child of a seat, which is cleared and used again once the item has gone.
fn list(items: Items) -> AnyView {
    let list = Owner::current().expect("a component has an owner");
    let free_seats = ArcStoredValue::new(Vec::<Owner>::new());
    let render = move |_, (_, view): (Id, ViewFn)| {
        let free_seats = free_seats.clone();
        let seat = free_seats.write_value().pop().unwrap_or_else(|| list.child());
        let owner = seat.with_cleanup(Owner::new);
        let view = owner.with(|| {
            on_cleanup(move || free_seats.write_value().push(seat));
            untrack(|| view.run())
        });
        (drop, OwnedView::new_with_owner(view, owner))
    };
    (move || keyed(items(), |(id, _)| id.clone(), render.clone())).into_any()
}
