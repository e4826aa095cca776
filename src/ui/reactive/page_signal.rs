//! Signals that outlive the elements that read them.
//!
//! A leptos signal never forgets a reader that has been dropped. One that lasts as long as the page
//! would gather them without end, and visit them all at each change.

use std::ops::Deref;
use std::panic::Location;

use leptos::prelude::*;
use leptos::reactive::graph::{AnySource, Observer, Source, ToAnySource};

/// A signal that lets go of each reader when that reader is cleaned up.
pub struct PageSignal<T>(RwSignal<T>);

impl<T: Send + Sync + 'static> Track for PageSignal<T> {
    fn track(&self) {
        self.0.track();
        release_on_cleanup(self.0.to_any_source());
    }
}

fn release_on_cleanup(source: AnySource) {
    if let Some(reader) = Observer::get() {
        on_cleanup(move || source.remove_subscriber(&reader));
    }
}

impl<T: Send + Sync + 'static> ReadUntracked for PageSignal<T> {
    type Value = <RwSignal<T> as ReadUntracked>::Value;

    fn try_read_untracked(&self) -> Option<Self::Value> {
        self.0.try_read_untracked()
    }
}

impl<T> DefinedAt for PageSignal<T> {
    fn defined_at(&self) -> Option<&'static Location<'static>> {
        self.0.defined_at()
    }
}

/// Writing needs no care, so it goes straight to the signal.
impl<T> Deref for PageSignal<T> {
    type Target = RwSignal<T>;

    fn deref(&self) -> &RwSignal<T> {
        &self.0
    }
}

impl<T> From<PageSignal<T>> for RwSignal<T> {
    fn from(signal: PageSignal<T>) -> Self {
        signal.0
    }
}

impl<T: Default + Send + Sync + 'static> Default for PageSignal<T> {
    fn default() -> Self {
        Self(RwSignal::default())
    }
}

impl<T> Clone for PageSignal<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for PageSignal<T> {}
