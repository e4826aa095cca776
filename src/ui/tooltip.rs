//! The explanation of whatever has a `data-tip`, shown on hover, focus and touch.
//!
//! Screen readers get the same words from `aria-description`.

use leptos::prelude::document;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlElement, KeyboardEvent, PointerEvent};

use super::browser::closest;
use super::dom::{View, el, listen};

const GAP: f64 = 6.0;

pub fn view() -> View {
    let bubble = el("div.tooltip").attr("aria-hidden", "true").attr("hidden", "hidden");
    let follow = |name, anchor_of: fn(&Event) -> Option<HtmlElement>| {
        let bubble = bubble.clone();
        listen(&document(), name, move |event: Event| {
            let anchor = anchor_of(&event);
            let stays = match name {
                "pointermove" if anchor.is_none() => {
                    bubble.hidden() || is_near(&bubble, event.unchecked_ref())
                }
                "keydown" => event.unchecked_ref::<KeyboardEvent>().key() != "Escape",
                _ => false,
            };
            if !stays {
                bubble.set_hidden(anchor.is_none());
                if let Some(anchor) = anchor {
                    place(&bubble, &anchor);
                }
            }
        });
    };
    follow("pointermove", |event| closest(event, "[data-tip]:not(input, select)"));
    follow("click", |event| closest(event, "[data-tip]:not(select, [role=combobox])"));
    follow("focusin", |event| closest(event, "[data-tip]:focus-visible"));
    for name in ["keydown", "focusout", "input", "wheel", "touchmove"] {
        follow(name, |_| None);
    }
    bubble
}

/// Above the anchor, and above a control's label, or else below; always inside the window.
fn place(bubble: &HtmlElement, anchor: &HtmlElement) {
    bubble.set_text_content(anchor.get_attribute("data-tip").as_deref());
    let field = anchor.closest(".field").ok().flatten();
    let around = field.as_ref().unwrap_or(anchor).get_bounding_client_rect();
    let size = bubble.get_bounding_client_rect();
    let window_width = document().body().map_or(0, |body| body.client_width());
    let left = around.left().min(f64::from(window_width) - size.width() - GAP).max(GAP);
    let above = around.top() - size.height() - GAP;
    let top = if above < 0.0 { around.bottom() + GAP } else { above };
    _ = bubble.set_attribute("style", &format!("translate:{}px {}px", left as i32, top as i32));
}

/// The bubble lets clicks through to what it covers, so it is never an event's target.
fn is_near(bubble: &HtmlElement, pointer: &PointerEvent) -> bool {
    let area = bubble.get_bounding_client_rect();
    (area.left()..area.right()).contains(&f64::from(pointer.client_x()))
        && (area.top() - GAP..area.bottom() + GAP).contains(&f64::from(pointer.client_y()))
}
