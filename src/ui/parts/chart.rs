//! A plot on a canvas, and its table twin.

use leptos::prelude::*;
use plotters_canvas::CanvasBackend;
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

use super::pointer::Interaction;
use super::{Place, fold_id, table};
use crate::charts::{self, Chart, Theme};
use crate::report::Plot;
use crate::ui::browser::observe_size;
use crate::ui::dom::{View, button, change, effect, el, fragment, live, when};
use crate::ui::state::State;

pub fn view(state: State, source: impl Fn() -> Plot + 'static, place: Place) -> View {
    let plot = RwSignal::<Plot>::default();
    effect(move || plot.set(source()));
    let (width, height) = (RwSignal::new(0.0), RwSignal::new(0.0));
    let interaction = Interaction::new(state);
    let canvas = el("canvas")
        .attr("role", "img")
        .attr("tabindex", "0")
        .attr("aria-description", "Arrow keys move between the marks, and Enter selects one")
        .bind(move |canvas| {
            let (plot, size) = (plot.read(), (width.get(), height.get()));
            canvas.set("aria-label", &plot.alt);
            if size.0 > 0.0 && size.1 > 0.0 {
                let chart = Chart::new(
                    &plot,
                    size,
                    if state.dark.get() { Theme::Dark } else { Theme::Light },
                );
                paint(canvas.unchecked_ref(), &chart, size, state.pixel_ratio.get());
                interaction.replace(chart);
            }
        });
    let measured = canvas.clone();
    observe_size(
        &canvas,
        Box::new(move || {
            change(width, measured.client_width().into());
            change(height, measured.client_height().into());
        }),
    );
    let twin_id = move || fold_id("table", &plot.read().title);
    let twin = move || table::view(state, Box::new(move || charts::twin(&plot.read())), place);
    let toggle = button("button.quiet", "Table", move || state.toggle_open(&twin_id())).bind(
        move |toggle| {
            toggle.set("aria-label", &format!("Table of {}", plot.read().title));
            toggle.set_aria("aria-expanded", state.is_open(&twin_id()));
        },
    );
    let tip = live(move || interaction.tip(width.get()).unwrap_or_else(fragment));
    // The stylesheet has the last word: a chart in a frame of fixed height stretches to fill it.
    let area = el("div.plot")
        .bind(move |area| {
            let natural = charts::height(&plot.read(), width.get()) as u32;
            area.set("style", &format!("--height:{natural}px"));
        })
        .child(interaction.attach(canvas))
        .child(live(move || interaction.budget_line().unwrap_or_else(fragment)))
        .child(el("div").attr("aria-live", "polite").child(tip))
        .child(toggle);
    el("div.chart")
        .child(el("h3").bind(move |heading| place.entitle(heading, &plot.read().title)))
        .child(area)
        .child(when(move || state.is_open(&twin_id()), twin))
}

fn paint(canvas: &HtmlCanvasElement, chart: &Chart, size: (f64, f64), ratio: f64) -> Option<()> {
    // Setting a dimension also clears the canvas.
    canvas.set_width((size.0 * ratio).round() as u32);
    canvas.set_height((size.1 * ratio).round() as u32);
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    context.scale(ratio / charts::FINE, ratio / charts::FINE).ok()?;
    context.set_line_join("round");
    chart.paint(&mut CanvasBackend::with_canvas_object(canvas.clone())?, charts::FINE).ok()
}
