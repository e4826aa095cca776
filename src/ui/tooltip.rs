//! The explanation of whatever has a `data-tip`, shown on hover, focus and touch.
//!
//! Screen readers get the same words from `aria-description`.

use leptos::html::Div;
use leptos::prelude::*;
use web_sys::{Event, HtmlElement, KeyboardEvent, PointerEvent};

use super::browser::{closest, listen};

const GAP: f64 = 6.0;

pub fn view() -> AnyView {
    let bubble = NodeRef::<Div>::new();
    let show = move |anchor: Option<HtmlElement>| {
        if let Some(bubble) = bubble.get_untracked() {
            bubble.set_hidden(anchor.is_none());
            if let Some(anchor) = anchor {
                place(&bubble, &anchor);
            }
        }
    };
    let page = document();
    listen(&page, "pointermove", move |event: PointerEvent| {
        let anchor = closest(&event, "[data-tip]:not(input, select)");
        let over_bubble = || bubble.get_untracked().is_some_and(|it| is_near(&it, &event));
        if anchor.is_some() || !over_bubble() {
            show(anchor);
        }
    });
    listen(&page, "click", move |event: Event| show(closest(&event, "[data-tip]:not(select)")));
    listen(&page, "focusin", move |event: Event| {
        show(closest(&event, "[data-tip]:focus-visible"));
    });
    listen(&page, "keydown", move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            show(None);
        }
    });
    for name in ["focusout", "input", "wheel", "touchmove"] {
        listen(&page, name, move |_: Event| show(None));
    }
    view! { <div class="tooltip" aria-hidden="true" hidden node_ref=bubble></div> }.into_any()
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
