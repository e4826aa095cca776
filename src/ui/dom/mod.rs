//! Elements bound to leptos signals.
//!
//! `view!` compiles separate code for each shape of markup, which for this page comes to 100 kB.
//! Here every element has one type, and every binding is one boxed closure.

mod list;

pub use list::{keyed, live, when};

use std::ops::Deref;

use leptos::prelude::*;
use leptos::reactive::graph::{Subscriber, ToAnySubscriber};
use wasm_bindgen::prelude::*;
use web_sys::{Event, EventTarget, HtmlElement, Node};

/// An element, a text or a run of them. It lives as long as the reactive owner it was made under.
#[derive(Clone)]
pub struct View(Node);

/// An element, written as its tag and then its classes: `"p.notice.warning"`.
pub fn el(selector: &str) -> View {
    let (tag, classes) = selector.split_once('.').unwrap_or((selector, ""));
    let element = View(document().create_element(tag).unwrap_throw().into());
    element.attr("class", &classes.replace('.', " "))
}

pub fn text(words: &str) -> View {
    View(document().create_text_node(words).into())
}

/// Siblings without a parent of their own.
pub fn fragment() -> View {
    View(document().create_document_fragment().into())
}

pub fn button(selector: &str, label: &str, press: impl Fn() + 'static) -> View {
    el(selector).text(label).on("click", move |_: Event| press())
}

impl Deref for View {
    type Target = HtmlElement;

    fn deref(&self) -> &HtmlElement {
        self.0.unchecked_ref()
    }
}

impl View {
    /// An empty value leaves the attribute out.
    pub fn attr(self, name: &str, value: &str) -> Self {
        self.set(name, value);
        self
    }

    /// An unchanged value is left alone, so that the browser has nothing to lay out or paint.
    pub fn set(&self, name: &str, value: &str) {
        if self.get_attribute(name).unwrap_or_default() == value {
            return;
        }
        _ = if value.is_empty() {
            self.remove_attribute(name)
        } else {
            self.set_attribute(name, value)
        };
    }

    /// An explanation, for the tooltip and for screen readers.
    pub fn explained(self, help: &str) -> Self {
        self.attr("data-tip", help).attr("aria-description", help)
    }

    /// Keeps the element up to date with the signals that `update` reads.
    pub fn bind(self, update: impl Fn(&Self) + 'static) -> Self {
        self.bind_boxed(Box::new(update))
    }

    fn bind_boxed(self, update: Box<dyn Fn(&Self)>) -> Self {
        let element = self.clone();
        effect(move || update(&element));
        self
    }

    /// Sets or removes an attribute that counts by its presence, such as `hidden`.
    pub fn toggle(&self, name: &str, on: bool) {
        _ = self.toggle_attribute_with_force(name, on);
    }

    pub fn set_class(&self, name: &str, on: bool) {
        _ = self.class_list().toggle_with_force(name, on);
    }

    pub fn set_aria(&self, name: &str, on: bool) {
        self.set(name, if on { "true" } else { "false" });
    }

    /// Unchanged words are left alone, so that a live region does not repeat them.
    pub fn set_text(&self, words: &str) {
        if self.text_content().as_deref() != Some(words) {
            // A text node that stays keeps its place in the layout.
            let holder = self.first_child().filter(|_| !words.is_empty());
            holder.as_ref().unwrap_or(&self.0).set_text_content(Some(words));
        }
    }

    /// What an input, a text area or a list holds.
    pub fn value(&self) -> String {
        super::browser::property(self, "value").as_string().unwrap_or_default()
    }

    /// An unchanged value is left alone, and the caret with it.
    pub fn set_value(&self, value: &str) {
        if self.value() != value {
            _ = js_sys::Reflect::set(self, &"value".into(), &value.into());
        }
    }

    pub fn text(self, words: &str) -> Self {
        _ = self.append_with_str_1(words);
        self
    }

    #[expect(clippy::needless_pass_by_value, reason = "the child now belongs to its parent")]
    pub fn child(self, child: Self) -> Self {
        _ = self.0.append_child(&child.0);
        self
    }

    pub fn children(self, children: impl IntoIterator<Item = Self>) -> Self {
        children.into_iter().fold(self, Self::child)
    }

    pub fn on<E: JsCast>(self, name: &'static str, handle: impl Fn(E) + 'static) -> Self {
        listen(&self.0, name, handle);
        self
    }

    /// Tells `changed` the value that an `input` or a `change` event brings.
    pub fn on_value(self, name: &'static str, changed: impl Fn(String) + 'static) -> Self {
        let element = self.clone();
        self.on(name, move |_: Event| changed(element.value()))
    }

    /// Handles a form without leaving the page.
    pub fn on_submit(self, submit: impl Fn() + 'static) -> Self {
        self.on("submit", move |event: Event| {
            event.prevent_default();
            submit();
        })
    }
}

/// Runs now, and again whenever a signal that it read changes.
pub fn effect(run: impl FnMut() + 'static) {
    fn boxed(mut run: Box<dyn FnMut()>) {
        let effect = RenderEffect::new(move |_| run());
        // A signal keeps every effect that ever read it, dropped or not, until it is told.
        on_unmount(Box::new(move || {
            let subscriber = effect.to_any_subscriber();
            subscriber.clear_sources(&subscriber);
        }));
    }
    boxed(Box::new(run));
}

/// An effect that first runs once its elements are in the document, and so can be measured.
pub fn mounted_effect(mut run: impl FnMut() + 'static) {
    let mounted = RwSignal::new(false);
    leptos::task::spawn_local(async move { mounted.set(true) });
    effect(move || {
        if mounted.get() {
            run();
        }
    });
}

/// Listens for as long as the current owner lives.
pub fn listen<E: JsCast>(target: &EventTarget, name: &'static str, handle: impl Fn(E) + 'static) {
    fn boxed(target: EventTarget, name: &'static str, handle: Box<dyn Fn(Event)>) {
        let handler = Closure::<dyn Fn(Event)>::new(move |event| untrack(|| handle(event)));
        _ = target.add_event_listener_with_callback(name, handler.as_ref().unchecked_ref());
        on_unmount(Box::new(move || {
            _ = target.remove_event_listener_with_callback(name, handler.as_ref().unchecked_ref());
        }));
    }
    boxed(target.clone(), name, Box::new(move |event| handle(event.unchecked_into())));
}

/// Like `on_cleanup`, for closures that hold JavaScript values.
pub fn on_unmount(clean: Box<dyn FnOnce()>) {
    struct Guard(Option<Box<dyn FnOnce()>>);
    impl Drop for Guard {
        fn drop(&mut self) {
            if let Some(clean) = self.0.take() {
                clean();
            }
        }
    }
    StoredValue::new_local(Guard(Some(clean)));
}

/// Sets a signal only to a new value, so that nothing is redrawn for the same one.
pub fn change<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if *signal.read_untracked() != value {
        *signal.write() = value;
    }
}

/// A signal that follows a computation, and changes only when its result does.
pub fn derived<T: Default + PartialEq + Send + Sync + 'static>(
    compute: impl Fn() -> T + 'static,
) -> RwSignal<T> {
    let signal = RwSignal::default();
    effect(move || change(signal, compute()));
    signal
}
