//! The bar across the top: the views, and the ways to take a result elsewhere.

use leptos::prelude::*;

use super::browser::address;
use super::keyed::keyed;
use super::parts::link;
use super::share;
use super::state::State;
use super::theme::Look;
use crate::report::{Action, Choice};
use crate::scenario::Keys;

pub fn view(state: State) -> AnyView {
    let views = Memo::new(move |_| state.screen.read().views.clone());
    let look = expect_context::<Look>();
    let other_theme = move || if look.is_dark() { "light" } else { "dark" };
    let copy_link = move |_| {
        state.copy(format!("{}#{}", address(), untrack(|| state.link())), "Link");
    };
    view! {
        <header class="bar">
            <a class="brand" href="#">"Rafter"</a>
            <nav aria-label="Views">
                {keyed(views, |view| view.value.clone(), move |view| tab(state, view))}
            </nav>
            <div class="tools">
                <button
                    class="theme quiet"
                    aria-label=move || format!("Switch to the {} theme", other_theme())
                    on:click=move |_| state.commit(&|keys| keys.set("theme", untrack(other_theme)))
                ></button>
                {share::export_menu(state)}
                {share::embed_dialog(state)}
                <button class="primary" on:click=copy_link>"Copy link"</button>
            </div>
            {super::banner::progress(state)}
        </header>
    }
    .into_any()
}

fn tab(state: State, view: Memo<Choice>) -> AnyView {
    let Choice { value, label, detail, .. } = view.get_untracked();
    let action = Action::Change(Keys::default().with("view", &value));
    let current = move || (state.screen.read().view == value).then_some("page");
    link(state, label, action).attr("aria-current", current).attr("title", detail).into_any()
}
