//! Fine-grained updates from coarse data.
//!
//! The engine sends a whole screen at a time. These helpers turn it into signals that change only
//! where the screen did, so that elements, and the focus in them, last from one screen to the next.

mod keyed;
mod page_signal;

use leptos::prelude::*;

pub use keyed::Keyed;
pub use page_signal::PageSignal;

/// Sets a signal only to a new value, so that nothing is redrawn for the same one.
pub fn set_if_changed<T>(signal: impl Into<RwSignal<T>>, value: T)
where
    T: PartialEq + Send + Sync + 'static,
{
    let signal = signal.into();
    if *signal.read_untracked() != value {
        *signal.write() = value;
    }
}
