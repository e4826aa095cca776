//! When the page moves, and when it holds still.

use leptos::ev;
use leptos::html::{Div, Main};
use leptos::prelude::*;
use web_sys::{Element, Event, HtmlElement};

use crate::ui::browser::{Timer, closest, find, on_resize, on_window};
use crate::ui::reactive::set_if_changed;
use crate::ui::state::{Destination, use_state};

/// Keeps a chart or a table that was pressed where it is, until the user turns to something else.
///
/// A click or a drag changes the answer above it. So the answer keeps its height, which this
/// returns, and the page scrolls by as much as the cards in between grow or shrink.
pub fn hold_pressed_card(main: NodeRef<Main>, lead: NodeRef<Div>) -> RwSignal<Option<f64>> {
    let (state, height) = (use_state(), RwSignal::new(None));
    let pressed = StoredValue::new_local(None::<(HtmlElement, f64)>);
    let top = |element: &Element| element.get_bounding_client_rect().top();
    let release = move || {
        pressed.set_value(None);
        set_if_changed(height, None);
    };
    on_window(ev::pointerdown, move |event| {
        if let Some(element) = closest(&event, ".cards :is(canvas, .table)") {
            pressed.set_value(Some((element.clone(), top(&element))));
            height.set(lead.get_untracked().map(|lead| lead.get_bounding_client_rect().height()));
        } else {
            pressed.set_value(None);
        }
    });
    on_window(ev::scroll, move |_| {
        if let Some((element, place)) = &mut *pressed.write_value() {
            *place = top(element);
        }
    });
    on_resize(main, move |_| {
        if let Some((element, place)) = pressed.get_value().filter(|it| it.0.is_connected()) {
            window().scroll_by_with_x_and_y(0.0, top(&element) - place);
        }
    });
    let release_outside = move |event: &Event| {
        if closest(event, ".lead, .question, .settings, .bar").is_some() {
            release();
        }
    };
    on_window(ev::pointerover, move |event| release_outside(&event));
    on_window(ev::focusin, move |event| release_outside(&event));
    on_window(ev::resize, move |_| release());
    let view = Memo::new(move |_| state.screen.read().view.clone());
    Effect::new(move || {
        _ = view.read();
        state.upload.status.track();
        release();
    });
    height
}

/// Goes where a link or Back leads, once the screen that holds the place is there.
pub fn follow_links() {
    let (state, frame) = (use_state(), StoredValue::new_local(None));
    Effect::new(move || {
        let Some(place) = state.destination.get().filter(|_| !state.busy.get()) else { return };
        state.destination.set(None);
        frame.set_value(Some(Timer::before_paint(move || match &place {
            Destination::Fold(id) => {
                let fold = format!(r#":is([data-card="{id}"], [data-group="{id}"])"#);
                _ = find(&format!("{fold} [aria-expanded]")).map(|button| button.focus());
                _ = find(&fold).map(|fold| fold.scroll_into_view());
            }
            Destination::Height(top) => window().scroll_to_with_x_and_y(0.0, *top),
        })));
    });
}
