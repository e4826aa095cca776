//! Files for a command: dropped, picked, pasted or fetched; and what the command made of them.

use leptos::html::{Div, Input};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DragEvent, File, SubmitEvent};

use super::{find_field, hub};
use crate::report::{Part, Report, Upload};
use crate::scenario::Problem;
use crate::ui::browser::{self, closest, listen};
use crate::ui::card;
use crate::ui::keyed::when;
use crate::ui::parts::{self, Place};
use crate::ui::state::{Job, State, Status};

/// The command for a file that is dropped outside every upload.
const IMPORT: &str = "import-model";
const MAX_EDITABLE_BYTES: f64 = 1e6;

pub fn view(state: State, upload: Upload, place: Place) -> AnyView {
    let Upload { command, label, example, hub } = upload;
    let name = StoredValue::new(command.clone());
    let picker = NodeRef::<Input>::new();
    let typed = move || {
        let fetch = hub.then(|| fetch_form(state, name));
        (fetch, paste_form(state, name, example.clone())).into_any()
    };
    let rest = match place {
        // The sidebar is too narrow for a report, which goes beside the answer instead.
        Place::Sidebar => {
            let summary = if hub { "Paste, or fetch from Hugging Face" } else { "Paste" };
            parts::details(summary.into_any(), typed)
        }
        Place::Card(_) => {
            state.place(place_of(&command));
            let own = move || *state.upload.command.read() == *name.read_value();
            (typed(), when(own, move || status(state, state.upload))).into_any()
        }
    };
    view! {
        <div class="upload" data-command=command>
            <button class="drop" on:click=move |_| _ = picker.get_untracked().map(|it| it.click())>
                {label}
            </button>
            <input
                type="file"
                multiple
                hidden
                node_ref=picker
                on:change=move |event| read(state, &name.get_value(), browser::take_chosen(&event))
            />
            {rest}
        </div>
    }
    .into_any()
}

fn place_of(command: &str) -> String {
    format!("upload {command}")
}

fn read(state: State, command: &str, files: Vec<File>) {
    if let [file] = &files[..] {
        spawn_local(keep_for_correction(state, command.to_owned(), file.clone()));
    }
    if !files.is_empty() {
        state.upload.read(state, command, files);
    }
}

/// Puts a small text file into the paste box.
async fn keep_for_correction(state: State, command: String, file: File) {
    if file.size() <= MAX_EDITABLE_BYTES {
        let text = JsFuture::from(file.text()).await.ok().and_then(|text| text.as_string());
        if let Some(text) = text.filter(|text| !text.contains('\0')) {
            state.drafts.write().set(&command, text);
        }
    }
}

fn draft(state: State, name: &str) -> String {
    state.drafts.read().get(name).unwrap_or_default().to_owned()
}

fn paste_form(state: State, command: StoredValue<String>, example: String) -> AnyView {
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let text = untrack(|| draft(state, &command.read_value()));
        let file = browser::file("pasted.txt", &text.into());
        state.upload.read(state, &command.get_value(), vec![file]);
    };
    view! {
        <form class="paste" on:submit=submit>
            <textarea
                aria-label="Text to read"
                required
                rows="4"
                wrap="off"
                spellcheck="false"
                placeholder=example
                prop:value=move || draft(state, &command.read_value())
                on:input=move |event| state.drafts.write().set(&command.read_value(), event_target_value(&event))
            ></textarea>
            <button>"Read pasted text"</button>
        </form>
    }
    .into_any()
}

fn fetch_form(state: State, command: StoredValue<String>) -> AnyView {
    const DRAFT: &str = "repository";
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let (job, command, typed) =
            (state.upload, command.get_value(), untrack(|| draft(state, DRAFT)));
        let turn = job.announce(&command);
        spawn_local(async move {
            match hub::fetch(&typed).await {
                _ if !job.is_at(turn) => {}
                Ok(file) => job.read(state, &command, vec![file]),
                Err(message) => job.status.set(Status::Failed(Problem::general(message))),
            }
        });
    };
    view! {
        <form class="inline" on:submit=submit>
            <input
                type="text"
                aria-label="Hugging Face repository"
                placeholder="owner/name or URL"
                required
                autocapitalize="off"
                spellcheck="false"
                prop:value=move || draft(state, DRAFT)
                on:input=move |event| state.drafts.write().set(DRAFT, event_target_value(&event))
            />
            <button>"Fetch"</button>
        </form>
    }
    .into_any()
}

/// Takes files dropped anywhere in the window, and says so while they are held over it.
pub fn drop_anywhere(state: State) -> AnyView {
    let held = RwSignal::new(false);
    let has_files = |event: &DragEvent| {
        event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0))
    };
    listen(&window(), "dragover", move |event: DragEvent| {
        if has_files(&event) {
            event.prevent_default();
            held.set(true);
        }
    });
    listen(&window(), "dragleave", move |_: DragEvent| held.set(false));
    listen(&window(), "drop", move |event: DragEvent| {
        held.set(false);
        if has_files(&event) {
            event.prevent_default();
            let within = || closest(&event, ".card")?.query_selector(".upload").ok()?;
            let upload = closest(&event, ".upload").map(Into::into).or_else(within);
            let command = upload.and_then(|upload| upload.get_attribute("data-command"));
            let files = browser::files(event.data_transfer().and_then(|data| data.files()));
            read(state, command.as_deref().unwrap_or(IMPORT), files);
        }
    });
    view! { <div class="dropping" hidden=move || !held.get()></div> }.into_any()
}

/// The status of a command whose upload is in no card.
pub fn report_without_a_place(state: State) -> AnyView {
    let job = state.upload;
    let shown = move || {
        *job.status.read() != Status::Idle && !state.is_placed(&place_of(&job.command.read()))
    };
    when(shown, move || {
        let frame = NodeRef::<Div>::new();
        Effect::new(move || _ = frame.get().map(|frame| frame.scroll_into_view_with_bool(false)));
        view! { <div node_ref=frame>{status(state, job)}</div> }.into_any()
    })
}

/// A progress bar and its Cancel button, for as long as something is running.
pub fn working(
    status: RwSignal<Status>,
    cancel: impl Fn() + Copy + Send + Sync + 'static,
) -> AnyView {
    let share = move || if let Status::Running(share) = *status.read() { share } else { None };
    when(
        move || matches!(*status.read(), Status::Running(_)),
        move || {
            view! {
                <div class="running">
                    <progress aria-label="Working" value=share />
                    <button class="quiet" on:click=move |_| cancel()>"Cancel"</button>
                </div>
            }
            .into_any()
        },
    )
}

pub fn status(state: State, job: Job) -> AnyView {
    let report = Memo::new(move |_| match &*job.status.read() {
        Status::Failed(problem) if job.report.read().is_empty() => remedy(state, problem),
        _ => job.report.get(),
    });
    let problem = Memo::new(move |_| match &*job.status.read() {
        Status::Failed(problem) => Some(problem.clone()),
        _ => None,
    });
    let failure = move |problem: Problem| {
        let retry =
            view! { <button class="link" on:click=move |_| job.retry(state)>"Try again"</button> };
        view! {
            <p class="notice warning" role="alert">
                {problem.to_string()} " " {job.can_retry().then_some(retry)}
            </p>
        }
    };
    let outcome = move || {
        view! {
            <section class="outcome stack" aria-label="Result of the file">
                <button class="close quiet" aria-label="Dismiss" on:click=move |_| job.dismiss()></button>
                {move || problem.get().map(failure)}
                {parts::list(state, report, Place::Card(Memo::new(|_| String::new())))}
            </section>
        }
        .into_any()
    };
    let ended = move || problem.read().is_some() || !report.read().is_empty();
    (working(job.status, move || job.dismiss()), when(ended, outcome)).into_any()
}

/// The field of the key that a command failed over, wherever the screen keeps it.
fn remedy(state: State, problem: &Problem) -> Report {
    let Some(key) = &problem.key else { return Report::new() };
    let screen = state.screen.read();
    let groups = screen.sidebar.iter().flat_map(|group| [&group.parts[..], &group.folded[..]]);
    let mut reports = groups.chain(screen.cards.iter().map(card::ready_parts));
    let offered = screen.controls.iter().find(|field| field.key == *key);
    let field = offered.or_else(|| reports.find_map(|report| find_field(report, key)));
    field.map(|field| Part::Fields(vec![field.clone()])).into_iter().collect()
}
