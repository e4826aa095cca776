//! The controls for a value that is typed, slid or switched.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlInputElement};

use super::{Bound, text_input};
use crate::report::{Control, rounded};
use crate::ui::dom::{View, el};

const SLIDER_STEPS: f64 = 100.0;

/// The text as typed, or the value in force where none was or it follows another key.
fn shown(bound: Bound) -> String {
    let field = bound.field.read();
    let typed = bound.state.typed(&field.key).filter(|typed| typed != "auto");
    typed.unwrap_or_else(|| field.value.clone())
}

pub fn text(bound: Bound) -> View {
    let Bound { state, field, .. } = bound;
    let editing = RwSignal::new(false);
    let input = text_input()
        .attr(
            "inputmode",
            if matches!(field.read().control, Control::Text) { "" } else { "decimal" },
        )
        .attr("placeholder", if field.read().optional { "not set" } else { "" })
        .bind(move |input| {
            // While it is being edited the box keeps what was typed, even "auto" or nothing.
            let typed = state.typed(&field.read().key).unwrap_or_default();
            if !(editing.get() && typed.trim() == input.value().trim()) {
                input.set_value(&shown(bound));
            }
        })
        .on_value("input", move |typed| {
            editing.set(true);
            bound.edit(&typed);
        })
        .on("change", move |_: Event| state.end_gesture())
        .on("blur", move |_: Event| {
            editing.set(false);
            state.end_gesture();
        });
    let unit = el("span.unit").bind(move |unit| unit.set_text(&field.read().unit));
    el("div.box").child(bound.described(input)).child(unit)
}

pub fn slider(bound: Bound) -> View {
    let Bound { state, field, .. } = bound;
    let ends = move || match field.read().control {
        Control::Slider(low, high) => (low, high),
        _ => (1.0, 10.0),
    };
    let slider = el("input")
        .attr("type", "range")
        .bind(move |slider| {
            let ((low, high), value, field) = (ends(), shown(bound), field.read());
            let share = (js_sys::parse_float(&value) / low).ln() / (high / low).ln();
            slider.set_value(&((SLIDER_STEPS * share).round() as u32).to_string());
            slider.set("aria-label", &format!("{} slider", field.label));
            slider.set("aria-valuetext", &format!("{value} {}", field.unit));
        })
        .on_value("input", move |position| {
            let (low, high) = ends();
            let value =
                rounded(low * (high / low).powf(js_sys::parse_float(&position) / SLIDER_STEPS));
            bound.edit(&if value < 10.0 { value } else { value.round() }.to_string());
        });
    let gesture_ends = ["pointerup", "keyup", "blur"];
    gesture_ends
        .into_iter()
        .fold(slider, |it, name| it.on(name, move |_: Event| state.end_gesture()))
}

pub fn switch(bound: Bound) -> View {
    let switch = el("input")
        .attr("type", "checkbox")
        .attr("role", "switch")
        .bind(move |it| it.unchecked_ref::<HtmlInputElement>().set_checked(bound.in_force() == "1"))
        .on("change", move |event: Event| {
            bound.commit(if event_target_checked(&event) { "1" } else { "0" });
        });
    bound.described(switch)
}
