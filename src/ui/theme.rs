//! What the display is like. CSS knows by itself, but a canvas and a table must be told.

use leptos::prelude::*;
use leptos_use_device_pixel_ratio::use_device_pixel_ratio;
use leptos_use_media_query::use_media_query;

use super::reactive::{PageSignal, set_if_changed};
use super::state::use_state;

#[derive(Clone, Copy, Default)]
pub struct Display {
    pub dark: PageSignal<bool>,
    pub pixel_ratio: PageSignal<f64>,
    pub is_narrow: PageSignal<bool>,
}

/// Follows the `theme` key, or the system where that leaves the choice open.
pub fn provide_display() {
    let (state, display) = (use_state(), Display::default());
    let system_dark = use_media_query("(prefers-color-scheme: dark)");
    let (pixel_ratio, is_narrow) =
        (use_device_pixel_ratio(), use_media_query("(max-width: 800px)"));
    Effect::new(move || {
        let chosen = state.typed("theme").unwrap_or_default().to_ascii_lowercase();
        set_if_changed(display.dark, chosen == "dark" || (chosen != "light" && system_dark.get()));
        set_if_changed(display.pixel_ratio, pixel_ratio.get());
        set_if_changed(display.is_narrow, is_narrow.get());
    });
    Effect::new(move || {
        let theme = if display.dark.get() { "dark" } else { "light" };
        _ = document().document_element().map(|root| root.set_attribute("data-theme", theme));
    });
    provide_context(display);
}

pub fn use_display() -> Display {
    expect_context()
}
