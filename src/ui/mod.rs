//! The page: a renderer of whatever [`Screen`](crate::report::Screen) the engine sends.
//!
//! It knows no view and no formula. Controls change keys, the worker answers with a screen, and
//! only what differs from the last one is redrawn.

mod banner;
mod browser;
mod card;
mod controls;
mod devices;
mod embedded;
mod header;
mod keyed;
mod parts;
mod share;
mod sidebar;
mod state;
mod theme;
mod tooltip;

use leptos::html::Div;
use leptos::prelude::*;

use crate::report::{Layout, Part};
use state::{State, Store};

pub fn mount() {
    leptos::mount::mount_to_body(|| {
        let state = Store::start();
        provide_context(theme::Look::follow(state));
        let embedded = Memo::new(move |_| state.is_embedded());
        let ready = Memo::new(move |_| {
            !state.screen.read().views.is_empty() || !state.problems.read().is_empty()
        });
        move || {
            ready.get().then(|| {
                if let Some(loading) = document().get_element_by_id("loading") {
                    loading.remove();
                }
                let body = if embedded.get() { embedded::view(state) } else { page(state) };
                (body, tooltip::view(), banner::toasts(state))
            })
        }
    });
}

/// The answer comes first in the document, then the inputs, then the evidence: the order in which
/// a phone shows them and a screen reader reads them.
fn page(state: State) -> AnyView {
    let cards = move |leading: bool| {
        Memo::new(move |_| {
            let cards = &state.screen.read().cards;
            let split = cards.iter().take_while(|card| card.layout == Layout::Bare).count();
            if leading { cards[..split].to_vec() } else { cards[split..].to_vec() }
        })
    };
    let headline = Memo::new(move |_| headline(state));
    Effect::new(move || {
        let title = headline.get();
        document().set_title(&if title.is_empty() {
            "Rafter".into()
        } else {
            title + " · Rafter"
        });
    });
    let lead = NodeRef::<Div>::new();
    Effect::new(move || {
        let Some(lead) = lead.get() else { return };
        browser::observe_size(&lead.clone(), move || {
            _ = lead.set_attribute("style", &format!("--last-height:{}px", lead.offset_height()));
        });
    });
    view! {
        {header::view(state)}
        <main class:stale=state.stale aria-busy=move || browser::flag(state.busy.get())>
            <div class="lead" node_ref=lead>
                {banner::view(state)} {card::list(state, cards(true))}
                {controls::upload::report_without_a_place(state)}
            </div>
            {sidebar::view(state)}
            <p class="echo" aria-live="polite">{headline}</p>
            <div class="cards">{card::list(state, cards(false))}</div>
        </main>
        {controls::upload::drop_anywhere(state)}
    }
    .into_any()
}

fn headline(state: State) -> String {
    let screen = state.screen.read();
    let mut parts = screen.cards.iter().flat_map(card::ready_parts);
    let found = parts.find_map(|part| match part {
        Part::Headline(text) => Some(text.to_string()),
        _ => None,
    });
    found.unwrap_or_default()
}
