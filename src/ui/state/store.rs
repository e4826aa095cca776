//! Holds the keys and the screen, and keeps the engine and the address bar in step with them.

use std::mem::take;

use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::history::{self, History};
use super::job::Job;
use super::keys::without;
use super::shelf::Devices;
use super::sketch::Sketches;
use super::steps::Steps;
use super::worker::EngineWorker;
use crate::report::{Card, Inputs, Reply, Report, Request, Screen};
use crate::scenario::{Keys, Problem};
use crate::ui::browser::{self, Timer};
use crate::ui::reactive::{PageSignal, set_if_changed};

/// The store lasts as long as the page, so closures hold it by reference.
pub type PageState = &'static Store;

#[derive(Default)]
pub struct Store {
    /// The scenario as the engine last wrote it, with what has been typed or chosen since.
    pub(super) keys: PageSignal<Keys>,
    /// Those keys as they were when the engine last caught up with them.
    pub(super) answered: PageSignal<Keys>,
    pub screen: PageSignal<Screen>,
    /// The inputs of the last screen that had any. A sketch has none.
    pub inputs: PageSignal<Inputs>,
    /// What is wrong with the keys as they are now.
    pub problems: PageSignal<Vec<Problem>>,
    /// The causes of the cards that could not be made.
    pub failures: PageSignal<Vec<Problem>>,
    /// The cards are those of earlier keys, because the present ones have a problem.
    pub stale: PageSignal<bool>,
    /// Why the link that was opened could not be read at all.
    pub refused_link: PageSignal<Option<Problem>>,
    /// The frame around an embed follows its height, and is not to be filled.
    pub fits_content: PageSignal<bool>,
    pub busy: PageSignal<bool>,
    /// The screen is a sketch, as in a drag. Costly work waits until this is over.
    pub hurried: PageSignal<bool>,
    pub progress: PageSignal<Option<f64>>,
    /// Where the page is to scroll once the screen is there.
    pub destination: PageSignal<Option<Destination>>,
    /// The reports of the slow cards that are complete and answer the present keys, by id.
    pub slow_reports: PageSignal<Vec<(String, Report)>>,
    /// The keys whose fields are on screen.
    pub(super) placed: PageSignal<Vec<String>>,
    /// What has been typed into each upload's boxes.
    pub pasted: PageSignal<Keys>,
    pub upload: Job,
    pub download: Job,
    pub toast: PageSignal<String>,
    /// What the last change took with it.
    pub loss: PageSignal<Option<Loss>>,
    /// The devices that the user keeps in this browser.
    pub kept: PageSignal<Devices>,
    pub(super) inner: StoredValue<Inner, LocalStorage>,
}

#[derive(Clone, PartialEq)]
pub struct Loss {
    pub sentences: Vec<String>,
    /// The scenario that Undo brings back.
    pub(super) before: Keys,
}

#[derive(Clone)]
pub enum Destination {
    /// The id of the fold that a link has opened.
    Fold(String),
    /// How far down the user had scrolled on the entry that Back has returned to.
    Height(f64),
}

/// What no component has to watch.
#[derive(Default)]
pub(super) struct Inner {
    engine: Option<EngineWorker>,
    pub history: History,
    pub steps: Steps,
    /// The key that was last typed into, and its text, which its box keeps while it has the focus.
    pub typed: Option<(String, String)>,
    /// Files are waiting for the engine to say what the keys are.
    pub owes_reading: bool,
    /// The keys as typed, until the engine has written them out in full.
    pub link: Keys,
    /// The keys were changed here, not read from a link.
    pub edited: bool,
    pub sketches: Sketches,
    /// The result from before the present gesture, which returns if the gesture goes wrong.
    pub before_gesture: Option<Screen>,
    /// For each key that was typed, the change that brings back its last good value.
    pub undo: Vec<(String, Keys)>,
    pub typing_pause: Option<Timer>,
}

/// Starts the engine on the page's address, and gives the store to every component below.
pub fn provide_state() -> PageState {
    let state: PageState = Box::leak(Box::default());
    let engine = EngineWorker::new(move |reply, newest| state.receive(reply, newest));
    state.inner.write_value().engine = Some(engine);
    browser::on_window(ev::hashchange, move |_| state.open(&history::fragment()));
    state.open(&history::fragment());
    provide_context(state);
    state
}

pub fn use_state() -> PageState {
    expect_context()
}

impl Store {
    /// Replaces the scenario with a link's.
    pub fn open(&self, link: &str) {
        self.inner.update_value(|inner| {
            inner.history = History::arrived();
            inner.edited = false;
            inner.sketches.active = false;
            inner.undo.clear();
            inner.typed = None;
        });
        set_if_changed(self.loss, None);
        let keys = Keys::from_link(link);
        self.refused_link.set(keys.as_ref().err().cloned());
        let keys = keys.unwrap_or_default();
        self.fits_content.set(keys.get("fit") == Some("content"));
        let keys = without(&keys, &["fit"]);
        self.inner.write_value().steps = Steps::from(keys.clone());
        let changes_view =
            self.keys.read_untracked().get("view").is_some_and(|it| Some(it) != keys.get("view"));
        self.destination
            .set(history::kept_height().filter(|_| changes_view).map(Destination::Height));
        *self.keys.write_untracked() = keys;
        self.ask();
    }

    /// Asks the engine for the screen of the present keys.
    pub fn ask(&self) {
        let keys = self.keys.get_untracked();
        set_if_changed(self.busy, true);
        let inner = &mut *self.inner.write_value();
        inner.link = keys;
        // During a drag the fields hear of new keys only as often as words can be read.
        let with_words = !inner.sketches.active || inner.sketches.words_are_due();
        if with_words {
            self.keys.notify();
        }
        let (start, actions) = (inner.steps.start.clone(), inner.steps.actions.clone());
        let request = if inner.sketches.active {
            let cards = inner.sketches.wanted(&self.screen.read_untracked().cards, with_words);
            Request::Sketch(start, actions, cards)
        } else {
            Request::Screen(start, actions)
        };
        if let Some(engine) = &inner.engine {
            engine.ask(&request, &[]);
        }
    }

    fn receive(&'static self, reply: Reply, newest: bool) {
        match reply {
            Reply::Progress(share) => return self.progress.set(Some(share)),
            Reply::Screen(screen) => self.take_in(screen, newest),
            Reply::Failed(problem) => {
                self.problems.set(vec![problem]);
                set_if_changed(self.hurried, false);
                self.fall_back();
            }
            Reply::Preview(_) | Reply::Panel(_) | Reply::Command(_) => return,
        }
        let failures = |screen: &Screen| {
            screen.cards.iter().filter_map(Card::failure).cloned().collect::<Vec<_>>()
        };
        set_if_changed(self.failures, self.screen.with_untracked(failures));
        set_if_changed(self.progress, None);
        set_if_changed(self.busy, !newest || self.hurried.get_untracked());
        let is_owed = take(&mut self.inner.write_value().owes_reading);
        if is_owed && self.upload.can_retry() {
            self.reread_files();
        }
    }

    fn take_in(&self, mut screen: Screen, newest: bool) {
        set_if_changed(self.hurried, screen.inputs.is_none());
        if let Some(inputs) = screen.inputs.take() {
            set_if_changed(self.inputs, inputs);
            if newest {
                self.adopt(&screen);
            }
        }
        if newest {
            self.record_link(&screen);
        }
        set_if_changed(self.problems, screen.problems.clone());
        if self.is_spoilt_by_edit(&screen) { self.fall_back() } else { self.show(screen) }
    }

    /// Takes on the keys that the engine has arrived at, and names what was lost on the way.
    fn adopt(&self, screen: &Screen) {
        let mut keys = self.themed(&screen.link);
        let (typed, before) =
            self.inner.with_value(|inner| (inner.typed.clone(), inner.steps.start.clone()));
        if let Some((key, text)) = typed {
            keys = without(&keys, &[&key]);
            keys.extend((!text.is_empty()).then_some((key, text)));
        }
        self.answered.set(keys.clone());
        set_if_changed(self.keys, keys);
        if !screen.lost.is_empty() {
            set_if_changed(self.loss, Some(Loss { sentences: screen.lost.clone(), before }));
        }
    }

    /// An embed's host sets the theme without an action, so the engine may not know of it.
    fn themed(&self, link: &Keys) -> Keys {
        let mut link = link.clone();
        link.extend(self.keys.read_untracked().get("theme").map(|theme| ("theme", theme)));
        link
    }

    fn record_link(&self, screen: &Screen) {
        let link = self.themed(&screen.link);
        self.inner.update_value(|inner| (inner.steps.end, inner.link) = (Some(link.clone()), link));
        // A link that drew a remark stays as it came, so that a reload makes the remark again.
        let sound = screen.problems.is_empty() && self.refused_link.read_untracked().is_none();
        if self.inner.read_value().edited || (sound && screen.notices.is_empty()) {
            self.write_address();
        }
        if sound {
            self.upload.expire(&screen.keys);
        }
    }

    /// Whether the user's edit has brought a problem that the shown result did not have.
    fn is_spoilt_by_edit(&self, next: &Screen) -> bool {
        let shown = self.screen.read_untracked();
        let is_new = |problem: &Problem| shown.problems.iter().all(|old| old.key != problem.key);
        self.inner.read_value().edited
            && shown.view == next.view
            && next.problems.iter().any(is_new)
    }

    fn show(&self, screen: Screen) {
        set_if_changed(self.stale, false);
        let (shown, inner) = (&mut *self.screen.write(), &mut *self.inner.write_value());
        let is_sketch = self.hurried.get_untracked();
        if is_sketch || inner.history.in_gesture() {
            inner.before_gesture.get_or_insert_with(|| shown.clone());
        } else {
            inner.before_gesture = None;
        }
        if is_sketch { inner.sketches.draw_over(shown, screen) } else { *shown = screen }
    }

    /// Shows the result from before the gesture, as stale. The results since then answer values
    /// that were only half typed, or are sketches whose cards answer different inputs.
    fn fall_back(&self) {
        set_if_changed(self.stale, true);
        let shown = &mut *self.screen.write();
        if let Some(earlier) = self.inner.write_value().before_gesture.take() {
            *shown = earlier;
        }
    }

    /// Input has paused: writes the address, and asks for the whole screen after sketches.
    pub(super) fn catch_up(&self) {
        self.inner.write_value().history.release();
        self.write_address();
        if take(&mut self.inner.write_value().sketches.active) {
            self.ask();
        }
    }

    /// A frame shares its host's history, so an embed writes nothing.
    fn write_address(&self) {
        if !untrack(|| self.is_embedded()) {
            let inner = &mut *self.inner.write_value();
            inner.history.write(&inner.link);
        }
    }

    pub fn is_embedded(&self) -> bool {
        self.keys.read().get("embed").is_some_and(|panel| !panel.is_empty())
    }

    /// Copies a text, and says whether that worked.
    pub fn copy(&'static self, text: String, what: &'static str) {
        spawn_local(async move {
            self.toast.set(if browser::copy(&text).await {
                format!("{what} copied")
            } else {
                "The browser refused the clipboard: select the text and copy it".to_owned()
            });
        });
    }
}
