//! The page inside another site's frame: one card, its author's controls and a caption.

use leptos::html::Main;
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::{MessageEvent, Window};

use super::browser::{address, flag, listen, object, observe_size, property};
use super::state::{FRAME_KEYS, State, without};
use super::{banner, card, controls};

pub fn view(state: State) -> AnyView {
    let content = NodeRef::<Main>::new();
    if let Ok(Some(host)) = window().parent() {
        obey(state, host.clone());
        Effect::new(move || {
            let (Some(content), host) = (content.get(), host.clone()) else { return };
            observe_size(&content.clone(), move || {
                let height = content.get_bounding_client_rect().height().ceil();
                let message = object(&[("rafter", "size".into()), ("height", height.into())]);
                _ = host.post_message(&message, "*");
            });
        });
    }
    let cards = Memo::new(move |_| state.screen.read().cards.clone());
    let fields = Memo::new(move |_| {
        let offered = &state.screen.read().controls;
        let find = |key: &String| offered.iter().find(|field| field.key == *key).cloned();
        state.listed("controls").iter().filter_map(find).collect()
    });
    let full_page = move || format!("{}#{}", address(), without(&state.link(), &FRAME_KEYS));
    view! {
        <main
            class="embedded"
            class:fills=move || !state.fits_content.get()
            class:stale=state.stale
            aria-busy=move || flag(state.busy.get())
            node_ref=content
        >
            {banner::progress(state)}
            {banner::view(state)}
            {controls::fields(state, fields)}
            {card::list(state, cards)}
            <footer>
                <span class="caption">{move || state.screen.read().caption.clone()}</span>
                <a href=full_page target="_blank" rel="noopener">"Open in Rafter"</a>
            </footer>
        </main>
    }
    .into_any()
}

/// The host changes the frame by message: a new fragment would be a new entry in its history.
fn obey(state: State, host: Window) {
    listen(&window(), "message", move |event: MessageEvent| {
        if event.source().is_none_or(|source| JsValue::from(source) != JsValue::from(&host)) {
            return;
        }
        let text = |name| property(&event.data(), name).as_string().unwrap_or_default();
        match text("rafter").as_str() {
            "show" => state.open(&text("link")),
            "theme" => state.keys.write().extend([("theme", text("theme").as_str())]),
            _ => {}
        }
    });
}
