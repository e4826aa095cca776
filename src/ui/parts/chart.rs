//! A plot on a canvas. Tips and the dragged budget line are elements above it, so that following
//! the pointer repaints nothing and waits for nothing.

use leptos::html::Canvas;
use leptos::prelude::*;
use plotters_canvas::CanvasBackend;
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, KeyboardEvent, PointerEvent};

use super::{Place, table};
use crate::charts::{self, Chart, Direction, Handle};
use crate::report::Plot;
use crate::ui::browser::{flag, observe_size};
use crate::ui::keyed::when;
use crate::ui::state::State;
use crate::ui::theme::Look;

/// A press that moves less than this many CSS pixels is a click.
const DRAG_THRESHOLD: f64 = 3.0;

#[derive(Clone)]
struct Drag {
    /// As it was when pressed, so that the scale does not shift under the pointer.
    handle: Handle,
    x: f64,
    moved: bool,
}

#[derive(Clone, Copy)]
struct Interaction {
    state: State,
    chart: RwSignal<Option<Chart>>,
    /// The hit that is pointed at or stepped to.
    active: RwSignal<Option<usize>>,
    drag: RwSignal<Option<Drag>>,
    cursor: RwSignal<&'static str>,
}

pub fn view(state: State, plot: Memo<Plot>, place: Place) -> AnyView {
    let look = expect_context::<Look>();
    let canvas = NodeRef::<Canvas>::new();
    let size = RwSignal::new((0, 0));
    let width = move || f64::from(size.get().0);
    let it = Interaction {
        state,
        chart: RwSignal::default(),
        active: RwSignal::default(),
        drag: RwSignal::default(),
        cursor: RwSignal::default(),
    };
    Effect::new(move || {
        let Some(canvas) = canvas.get() else { return };
        observe_size(&canvas.clone(), move || {
            size.set((canvas.client_width(), canvas.client_height()));
        });
    });
    // The stylesheet has the last word: a chart in a frame of fixed height stretches to fill it.
    let height = move || format!("--height:{}px", charts::height(&plot.read(), width()) as u32);
    Effect::new(move || {
        let (Some(canvas), (width @ 1.., height @ 1..)) = (canvas.get(), size.get()) else {
            return;
        };
        let (plot, size) = (plot.read(), (f64::from(width), f64::from(height)));
        let chart = Chart::new(&plot, size, look.theme());
        paint(&canvas, &chart, size, look.pixel_ratio.get());
        it.replace(chart);
    });
    let twin_shown = RwSignal::new(false);
    let twin = move || table::view(state, Memo::new(move |_| charts::twin(&plot.read())), place);
    view! {
        <div class="chart">
            {move || place.subtitle(&plot.read().title).map(|it| view! { <h3>{it}</h3> })}
            <div class="plot" style=height>
                <canvas
                    role="img"
                    tabindex="0"
                    aria-label=move || plot.read().alt.clone()
                    aria-description="Arrow keys move between the marks, and Enter selects one"
                    data-cursor=it.cursor
                    node_ref=canvas
                    on:pointerdown=move |event| it.press(&event)
                    on:pointermove=move |event| it.point(&event)
                    on:pointerup=move |event| it.release(&event)
                    on:pointercancel=move |_| _ = it.end_drag()
                    on:pointerleave=move |event| {
                        if event.pointer_type() == "mouse" {
                            it.active.set(None);
                        }
                    }
                    on:keydown=move |event| it.key(&event)
                    on:blur=move |_| it.active.set(None)
                ></canvas>
                {move || it.budget_line()}
                <div aria-live="polite">{move || it.tip(width())}</div>
                <button
                    class="quiet"
                    aria-label=move || format!("Table of {}", plot.read().title)
                    aria-expanded=move || flag(twin_shown.get())
                    on:click=move |_| twin_shown.update(|shown| *shown = !*shown)
                >
                    "Table"
                </button>
            </div>
            {when(move || twin_shown.get(), twin)}
        </div>
    }
    .into_any()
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

/// Where a pointer is on the canvas, and how far from a mark it may be to mean it.
fn aim(event: &PointerEvent) -> (f64, f64, f64) {
    let reach = if event.pointer_type() == "touch" { 24.0 } else { 10.0 };
    (f64::from(event.offset_x()), f64::from(event.offset_y()), reach)
}

impl Interaction {
    /// Keeps the keyboard's place if the new chart has a mark where the active one was.
    fn replace(self, chart: Chart) {
        let kept = self.chart.with_untracked(|old| {
            let hit = old.as_ref()?.hits.get(self.active.get_untracked()?)?;
            chart.hit_at(hit.x, hit.y, 1.0)
        });
        self.active.set(kept);
        self.chart.set(Some(chart));
    }

    fn hit_under(self, event: &PointerEvent) -> Option<usize> {
        let (x, y, reach) = aim(event);
        self.chart.read_untracked().as_ref()?.hit_at(x, y, reach)
    }

    fn handle_under(self, event: &PointerEvent) -> Option<Handle> {
        let (x, y, reach) = aim(event);
        let handle = self.chart.read_untracked().as_ref()?.budget.clone()?;
        let level = (handle.top - reach..handle.bottom + reach).contains(&y);
        (level && (x - handle.x).abs() <= reach).then_some(handle)
    }

    fn action(self) -> Option<crate::report::Action> {
        self.chart.read_untracked().as_ref()?.hits.get(self.active.get_untracked()?)?.action.clone()
    }

    fn press(self, event: &PointerEvent) {
        if let Some(handle) = self.handle_under(event).filter(|_| event.button() == 0) {
            _ = event_target::<HtmlCanvasElement>(event).set_pointer_capture(event.pointer_id());
            self.drag.set(Some(Drag { handle, x: aim(event).0, moved: false }));
        }
    }

    fn point(self, event: &PointerEvent) {
        let x = aim(event).0;
        match self.drag.get_untracked() {
            Some(drag) if drag.moved || (x - drag.x).abs() >= DRAG_THRESHOLD => {
                if !drag.moved {
                    self.state.end_gesture();
                    self.active.set(None);
                }
                self.state.edit(&|keys| keys.set(&drag.handle.key, drag.handle.value_at(x)));
                self.drag.set(Some(Drag { x, moved: true, ..drag }));
            }
            Some(_) => {}
            None => {
                self.active.set(self.hit_under(event));
                self.cursor.set(match (self.action(), self.handle_under(event)) {
                    (Some(_), _) => "select",
                    (None, Some(_)) => "drag",
                    (None, None) => "",
                });
            }
        }
    }

    fn release(self, event: &PointerEvent) {
        if !self.end_drag() && event.button() == 0 {
            self.active.set(self.hit_under(event));
            self.select();
        }
    }

    /// Whether the line had been moved.
    fn end_drag(self) -> bool {
        self.state.end_gesture();
        self.drag.write().take().is_some_and(|drag| drag.moved)
    }

    fn select(self) {
        if let Some(action) = self.action() {
            self.state.act(&action);
        }
    }

    fn key(self, event: &KeyboardEvent) {
        let direction = match event.key().as_str() {
            _ if event.alt_key() || event.meta_key() => return,
            "ArrowLeft" => Direction::Left,
            "ArrowRight" => Direction::Right,
            "ArrowUp" => Direction::Up,
            "ArrowDown" => Direction::Down,
            "Enter" | " " => {
                event.prevent_default();
                return self.select();
            }
            "Escape" => return self.active.set(None),
            _ => return,
        };
        let from = self.active.get_untracked();
        let next = self.chart.with_untracked(|chart| chart.as_ref()?.step(from, direction));
        if next.or(from).is_some() {
            event.prevent_default();
            self.active.set(next.or(from));
        }
    }

    fn budget_line(self) -> Option<impl IntoView> {
        let Drag { handle, x, .. } = self.drag.get().filter(|drag| drag.moved)?;
        let [left, top, height] = [x, handle.top, handle.bottom - handle.top].map(|px| px as i32);
        let style = format!("--x:{left}px;top:{top}px;height:{height}px");
        Some(view! { <div class="budget-line" style=style></div> })
    }

    fn tip(self, width: f64) -> Option<impl IntoView> {
        let chart = self.chart.read();
        let hit = chart.as_ref()?.hits.get(self.active.get()?)?;
        let [x, y, size] = [hit.x, hit.y, 2.0 * hit.radius.max(3.0) + 6.0].map(|px| px as i32);
        // The tip slides along its mark as the mark crosses the chart, so it never leaves it.
        let across = (100.0 * hit.x / width) as i32;
        let style = format!("--x:{x}px;--y:{y}px;--size:{size}px;--across:{across}%");
        Some(view! {
            <div style=style>
                <div class="ring"></div>
                <div class="tip" class:below=hit.y < 110.0>{hit.tip.clone()}</div>
            </div>
        })
    }
}
