//! Lists whose items keep their elements, and so their focus, from one screen to the next.

use std::sync::Arc;

use leptos::prelude::*;

/// Renders each item once, and hands it a memo that changes only when that item does.
///
/// Items are matched by `name`, and in order among those that share one.
pub fn keyed<T: Clone + PartialEq + Send + Sync + 'static>(
    items: Memo<Vec<T>>,
    name: impl Fn(&T) -> String + Send + Sync + 'static,
    render: impl Fn(Memo<T>) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let names = Memo::new(move |_| numbered(items.read().iter().map(&name).collect()));
    let render = move |own: String| {
        render(Memo::new(move |last: Option<&T>| {
            let position = names.read().iter().position(|name| *name == own);
            let items = items.read();
            // An item that has left the list keeps its last value until it is unmounted.
            position.map(|at| &items[at]).or(last).expect("an item starts in its list").clone()
        }))
    };
    each(names, Arc::new(render))
}

/// Renders each name once, for as long as it stays in the list.
pub fn each(
    names: Memo<Vec<String>>,
    render: Arc<dyn Fn(String) -> AnyView + Send + Sync>,
) -> AnyView {
    view! { <For each=move || names.get() key=String::clone children=move |name| render(name) /> }
        .into_any()
}

fn numbered(mut names: Vec<String>) -> Vec<String> {
    for at in (0..names.len()).rev() {
        let earlier = names[..at].iter().filter(|name| **name == names[at]).count();
        names[at] = format!("{}#{earlier}", names[at]);
    }
    names
}

/// Renders `content` afresh each time that `shown` turns true.
pub fn when(
    shown: impl Fn() -> bool + Send + Sync + 'static,
    content: impl Fn() -> AnyView + Send + Sync + 'static,
) -> AnyView {
    toggled(Memo::new(move |_| shown()), Box::new(content))
}

fn toggled(shown: Memo<bool>, content: Box<dyn Fn() -> AnyView + Send + Sync>) -> AnyView {
    (move || shown.get().then(|| untrack(&content))).into_any()
}
