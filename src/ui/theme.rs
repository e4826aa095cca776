//! Light or dark, and how finely the display draws.

use leptos::prelude::*;
use web_sys::Event;

use super::browser::listen;
use super::state::State;
use crate::charts::Theme;

/// What a canvas needs to know, and CSS cannot tell it.
#[derive(Clone, Copy)]
pub struct Look {
    dark: Memo<bool>,
    pub pixel_ratio: RwSignal<f64>,
}

impl Look {
    /// Follows the `theme` key, or the system where that leaves the choice open.
    pub fn follow(state: State) -> Self {
        let system_dark = RwSignal::new(false);
        if let Ok(Some(query)) = window().match_media("(prefers-color-scheme: dark)") {
            system_dark.set(query.matches());
            listen(&query.clone(), "change", move |_: Event| system_dark.set(query.matches()));
        }
        let dark = Memo::new(move |_| match state.typed("theme").unwrap_or_default().trim() {
            theme if theme.eq_ignore_ascii_case("dark") => true,
            theme if theme.eq_ignore_ascii_case("light") => false,
            _ => system_dark.get(),
        });
        Effect::new(move || {
            if let Some(root) = document().document_element() {
                _ = root.set_attribute("data-theme", if dark.get() { "dark" } else { "light" });
            }
        });
        let pixel_ratio = RwSignal::new(window().device_pixel_ratio());
        listen(&window(), "resize", move |_: Event| pixel_ratio.set(window().device_pixel_ratio()));
        Self { dark, pixel_ratio }
    }

    pub fn is_dark(self) -> bool {
        self.dark.get()
    }

    pub fn theme(self) -> Theme {
        if self.is_dark() { Theme::Dark } else { Theme::Light }
    }
}
