//! The address bar, which gets one history entry for each gesture.

use leptos::prelude::*;
use wasm_bindgen::JsValue;

use crate::scenario::Keys;
use crate::ui::browser::Timer;

#[derive(Default)]
pub struct History {
    /// Keys are being typed or dragged.
    in_gesture: bool,
    /// The present gesture has no entry of its own yet.
    owes_entry: bool,
    /// Runs while input keeps coming. Browsers drop writes that come in bursts, so none is made.
    hold: Option<Timer>,
    /// The fragment that was last read or written.
    known: String,
}

impl History {
    pub fn arrived() -> Self {
        Self { known: fragment(), ..Self::default() }
    }

    pub fn continue_gesture(&mut self, hold: Timer) {
        self.owes_entry |= !self.in_gesture;
        self.in_gesture = true;
        self.hold = Some(hold);
    }

    /// Whether there was one to end.
    pub fn end_gesture(&mut self) -> bool {
        std::mem::take(&mut self.in_gesture)
    }

    pub fn in_gesture(&self) -> bool {
        self.in_gesture
    }

    pub fn is_held(&self) -> bool {
        self.hold.is_some()
    }

    pub fn release(&mut self) {
        self.hold = None;
    }

    pub fn write(&mut self, link: &Keys) {
        let next = format!("#{link}");
        // Back may have moved to another entry whose `hashchange` is still to come.
        if self.is_held() || next == self.known || fragment() != self.known {
            return;
        }
        let Ok(history) = window().history() else { return };
        _ = if std::mem::take(&mut self.owes_entry) {
            history.push_state_with_url(&JsValue::NULL, "", Some(&next))
        } else {
            history.replace_state_with_url(&JsValue::NULL, "", Some(&next))
        };
        self.known = fragment();
    }
}

pub fn fragment() -> String {
    location().hash().unwrap_or_default()
}

/// Notes in the present entry how far down the page is. The browser's own note is no use on Back,
/// because it scrolls before the view is there.
pub fn keep_height() {
    let height = window().scroll_y().unwrap_or_default();
    _ = window().history().and_then(|history| history.replace_state(&height.into(), ""));
}

pub fn kept_height() -> Option<f64> {
    window().history().ok()?.state().ok()?.as_f64()
}
