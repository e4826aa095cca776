//! The page inside another site's frame: one card, its author's controls and a caption.

use leptos::ev;
use leptos::html::Main;
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::Window;

use super::banner::{Banner, Progress, freshness};
use super::card::Cards;
use crate::report::headline;
use crate::ui::browser::{object, on_resize, on_window, property};
use crate::ui::controls::Fields;
use crate::ui::state::{PageState, find_field, page_address, use_state};

#[component]
pub fn Embedded() -> impl IntoView {
    let (state, main) = (use_state(), NodeRef::new());
    _ = document().body().map(|body| body.set_class_name("framed"));
    if let Ok(Some(host)) = window().parent() {
        report_size(main, host.clone());
        report_scenario(state, host.clone());
        obey(state, host);
    }
    let fields = move || {
        let offered = &state.inputs.read().controls;
        let find = |key: &String| offered.iter().find(|field| field.key == *key).cloned();
        let cards = &state.screen.read().cards;
        let is_in_card =
            |key: &String| cards.iter().any(|it| find_field(it.parts(), key).is_some());
        state.listed("controls").iter().filter(|key| !is_in_card(key)).filter_map(find).collect()
    };
    let has_headline =
        move || state.screen.read().cards.iter().any(|card| headline(card.parts()).is_some());
    view! {
        <main
            node_ref=main
            class="embedded"
            class:fills=move || !state.fits_content.get()
            {..freshness(state)}
        >
            <Progress />
            <Banner />
            <h1 class="answer" hidden=has_headline>{move || state.screen.read().answer.clone()}</h1>
            <Fields fields />
            <Cards cards=move || state.screen.read().cards.clone() />
            <footer>
                <span class="caption">{move || state.screen.read().caption.clone()}</span>
                <a target="_blank" rel="noopener" href=move || page_address(&state.link())>
                    "Open in Rafter"
                </a>
            </footer>
        </main>
    }
}

fn report_size(content: NodeRef<Main>, host: Window) {
    on_resize(content, move |content| {
        let height = content.get_bounding_client_rect().height().ceil();
        let message = object(&[("rafter", "size".into()), ("height", height.into())]);
        _ = host.post_message(&message, "*");
    });
}

/// Tells the Embed dialog what its preview is showing. A host of another origin is told nothing.
fn report_scenario(state: PageState, host: Window) {
    if let Ok(Some(_same_origin)) = window().frame_element() {
        Effect::new(move || {
            if !state.busy.get() {
                let screen = state.screen.read();
                let message = object(&[
                    ("rafter", "scenario".into()),
                    ("link", screen.keys.to_string().into()),
                    ("answer", screen.answer.as_str().into()),
                    ("caption", screen.caption.as_str().into()),
                ]);
                _ = host.post_message(&message, "/");
            }
        });
    }
}

/// The host changes the frame by message: a new fragment would be a new entry in its history.
fn obey(state: PageState, host: Window) {
    on_window(ev::message, move |event| {
        if event.source().is_none_or(|source| JsValue::from(source) != JsValue::from(&host)) {
            return;
        }
        let text = |name| property(&event.data(), name).as_string().unwrap_or_default();
        match text("rafter").as_str() {
            "show" => state.open(&text("link")),
            "theme" => state.set_host_theme(&text("theme")),
            _ => {}
        }
    });
}
