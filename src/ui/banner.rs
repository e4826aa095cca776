//! Messages about the screen as a whole.

use leptos::prelude::*;

use super::browser::Timer;
use super::controls::upload;
use super::keyed::when;
use super::state::State;
use crate::scenario::Problem;

const TOAST_MS: i32 = 2500;

/// The engine's remarks on the link, and the problems that no field is showing.
pub fn view(state: State) -> AnyView {
    let notices = Memo::new(move |_| state.screen.read().notices.clone());
    // While the result stands on a default in place of a bad value, every such value is named here.
    let problems = Memo::new(move |_| {
        let beside_field = |problem: &Problem| {
            state.stale.get() && problem.key.as_ref().is_some_and(|key| state.is_placed(key))
        };
        let mut problems = state.problems.get();
        problems.retain(|problem| !beside_field(problem));
        problems.extend(state.refused_link.get());
        problems
    });
    let notice = |words: String| view! { <p class="notice" role="status">{words}</p> };
    let alert = move || {
        view! {
            <div class="notice warning banner" role="alert">
                <p hidden=state.stale>"This result leaves out what could not be read:"</p>
                {move || problems.get().iter().map(|it| problem(state, it)).collect_view()}
            </div>
        }
        .into_any()
    };
    view! {
        {move || notices.get().into_iter().map(notice).collect_view()}
        {when(move || !problems.read().is_empty(), alert)}
    }
    .into_any()
}

/// A problem and the way out of it.
pub fn problem(state: State, problem: &Problem) -> AnyView {
    let typed = problem.key.clone().filter(|key| untrack(|| state.typed(key)).is_some());
    let remedy = match typed {
        Some(key) => {
            let label = format!("Reset {key}");
            let reset = move |_| state.commit(&|keys| keys.remove(&key));
            view! { <button class="link" on:click=reset>{label}</button> }.into_any()
        }
        None if problem.key.is_none() && state.stale.get_untracked() => {
            view! { <button class="link" on:click=move |_| state.ask()>"Try again"</button> }
                .into_any()
        }
        None => ().into_any(),
    };
    view! { <p class="problem">{problem.to_string()} " " {remedy}</p> }.into_any()
}

pub fn progress(state: State) -> AnyView {
    when(
        move || state.progress.read().is_some(),
        move || {
            view! { <progress class="working" aria-label="Searching" value=state.progress /> }
                .into_any()
        },
    )
}

/// What floats at the foot of the window: staleness, a download and passing confirmations.
pub fn toasts(state: State) -> AnyView {
    Effect::new(move |_: Option<Option<Timer>>| {
        let shown = !state.toast.read().is_empty();
        shown.then(|| Timer::after(TOAST_MS, move || state.toast.set(String::new())))
    });
    let mark = move || state.stale.get().then_some("Stale: this is the last good result");
    view! {
        <div class="toasts" role="status">
            {upload::status(state, state.download)}
            <p class="toast stale-mark">{mark}</p>
            <p class="toast">{move || super::browser::unless_empty(&state.toast.read())}</p>
        </div>
    }
    .into_any()
}
