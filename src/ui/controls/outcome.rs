//! How far a command has come, and what it made of its files.

use leptos::html::Section;
use leptos::prelude::*;

use super::field::Fields;
use crate::ui::browser::{Timer, is_typing, reveal};
use crate::ui::state::{Job, use_state};
use crate::ui::widgets::{Working, sentence};

/// The children show the job's report.
#[component]
pub fn Outcome(job: Job, children: ChildrenFn) -> impl IntoView {
    let has_outcome = move || job.failure.read().is_some() || !job.report.read().is_empty();
    view! {
        <Working status=*job.status cancel=Callback::new(move |()| job.dismiss()) />
        <Show when=has_outcome>
            <Finding job report=children() />
        </Show>
    }
}

#[component]
fn Finding(job: Job, report: AnyView) -> impl IntoView {
    let (state, section) = (use_state(), NodeRef::new());
    reveal_result(job, section);
    let disputed = move || job.disputed.read().iter().filter_map(|key| state.field(key)).collect();
    let failure = move || job.failure.read().as_ref().map(sentence).unwrap_or_default();
    let can_retry = move || job.failure.read().is_some() && job.can_retry();
    view! {
        <section node_ref=section class="outcome stack" aria-label="Result of the file">
            <button class="close quiet" aria-label="Dismiss" on:click=move |_| job.dismiss() />
            <Fields fields=disputed />
            <Show when=move || job.failure.read().is_some()>
                <p class="notice warning" role="alert">
                    {failure}
                    <button
                        class="link"
                        hidden=move || !can_retry()
                        on:click=move |_| state.reread_files()
                    >
                        "Try again"
                    </button>
                </p>
            </Show>
            {report}
        </section>
    }
}

/// Brings a file's warning into sight or, after a calibration, the speeds that it changed. What a
/// file changes can move both, so this waits for the new screen.
fn reveal_result(job: Job, section: NodeRef<Section>) {
    let (state, seen) = (use_state(), RwSignal::new(false));
    Effect::new(move || {
        job.report.track();
        seen.set(false);
    });
    let scroll = move || {
        let warning = section.get_untracked().and_then(|it| it.query_selector(".warning").ok()?);
        match warning {
            _ if is_typing() => {}
            Some(warning) => reveal(&warning),
            None if *job.command.read_untracked() == "calibrate" => {
                window().scroll_to_with_x_and_y(0.0, 0.0);
            }
            None => {}
        }
    };
    let frame = StoredValue::new_local(None);
    Effect::new(move || {
        if !state.busy.get() && !seen.get() {
            seen.set(true);
            frame.set_value(Some(Timer::before_paint(scroll)));
        }
    });
}
