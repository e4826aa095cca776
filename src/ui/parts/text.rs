//! Running text. Words only ever become text nodes.

use leptos::prelude::*;
use web_sys::MouseEvent;

use crate::report::{Action, Span, Text};
use crate::ui::state::{State, after};

pub fn spans(state: State, text: Text) -> AnyView {
    let span = |span| match span {
        Span::Plain(words) => words.into_any(),
        Span::Strong(words) => view! { <strong>{words}</strong> }.into_any(),
        Span::Code(words) => view! { <code>{words}</code> }.into_any(),
        Span::Term(words, meaning) => {
            let tip = meaning.clone();
            view! { <span class="term" tabindex="0" data-tip=tip aria-description=meaning>{words}</span> }
                .into_any()
        }
        Span::Action(words, action) => link(state, words, action),
        Span::Source(words, address) => source(words, address),
    };
    text.0.into_iter().map(span).collect_view().into_any()
}

/// A real link, so that it can also be opened in a new tab.
pub fn link(state: State, words: String, action: Action) -> AnyView {
    let target = action.clone();
    let href = move || format!("#{}", after(&state.link(), &target));
    let follow = move |event: MouseEvent| {
        if !(event.ctrl_key() || event.meta_key() || event.shift_key()) {
            event.prevent_default();
            state.act(&action);
        }
    };
    view! { <a href=href on:click=follow>{words}</a> }.into_any()
}

/// An address can come from a user's link or file, so only a web address becomes a link.
pub fn source(words: String, address: String) -> AnyView {
    if address.starts_with("https://") || address.starts_with("http://") {
        view! { <a class="source" href=address target="_blank" rel="noopener">{words}</a> }
            .into_any()
    } else {
        words.into_any()
    }
}
