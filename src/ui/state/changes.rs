//! Every way in which the user changes keys. All of them end in [`Store::step`].
//!
//! A gesture is a click, a drag or the typing of one value. It may have many steps, and it makes
//! one entry in the browser's history.

use leptos::prelude::*;
use web_sys::File;

use super::history;
use super::keys::{
    DISPLAY_KEYS, adopted, after, entering, find_field, items, only_looks, page_address, toggled,
    undoing, without,
};
use super::steps::Steps;
use super::store::{Destination, Loss, Store};
use crate::export::is_address;
use crate::report::{Action, Field, Part};
use crate::scenario::Keys;
use crate::scenario::display::REPORT_ADDRESS;
use crate::ui::browser::{self, Timer};
use crate::ui::reactive::set_if_changed;

/// Input that pauses for this long reaches the address bar, so that a reload keeps it.
const PAUSE_MS: i32 = 300;
/// A value that is left alone for this long is complete, so Back returns to it.
const TYPED_MS: i32 = 900;

impl Store {
    /// Takes an action as one step of a gesture.
    fn step(&'static self, action: Action) {
        if !only_looks(&action) {
            set_if_changed(self.loss, None);
        }
        let keys = after(&self.keys.read_untracked(), &action);
        self.inner.update_value(|inner| inner.steps.add(action, inner.history.in_gesture()));
        self.go_to(keys);
    }

    /// Shows these keys until the engine has answered.
    fn go_to(&'static self, keys: Keys) {
        set_if_changed(self.refused_link, None);
        // `ask` decides when the fields hear of it.
        *self.keys.write_untracked() = keys;
        let hold = Timer::after(PAUSE_MS, move || self.catch_up());
        self.inner.update_value(|inner| {
            inner.sketches.note_edit(inner.history.is_held());
            inner.history.continue_gesture(hold);
            inner.edited = true;
        });
        self.ask();
    }

    fn changes_keys(&self, action: &Action) -> bool {
        let keys = self.keys.read_untracked();
        without(&after(&keys, action), &["rev"]) != without(&keys, &["rev"])
    }

    pub fn end_gesture(&self) {
        let is_behind = {
            let inner = &mut *self.inner.write_value();
            inner.typing_pause = None;
            if !self.busy.get_untracked() {
                inner.before_gesture = None;
            }
            inner.history.end_gesture() || inner.sketches.active
        };
        if is_behind {
            self.catch_up();
        }
    }

    /// Takes an action as a whole gesture.
    fn commit(&'static self, action: Action) {
        self.end_gesture();
        self.inner.write_value().typed = None;
        if self.changes_keys(&action) {
            self.step(action);
            self.end_gesture();
        }
    }

    /// Goes back to the scenario from before the change that lost something.
    pub fn undo(&'static self) {
        let Some(Loss { before, .. }) = self.loss.write().take() else { return };
        let now = self.keys.get_untracked();
        let mut keys = without(&before, &["open", "sort", "theme"]);
        keys.extend(now.iter().filter(|(name, _)| *name != "view" && DISPLAY_KEYS.contains(name)));
        self.end_gesture();
        self.inner
            .update_value(|inner| (inner.steps, inner.typed) = (Steps::from(keys.clone()), None));
        self.go_to(keys);
        self.end_gesture();
    }

    /// Does what a link, a button, a row or a mark on a chart stands for.
    pub fn act(&'static self, action: &Action) {
        if let Action::Download(command) = action {
            return self.save(command, Keys::default());
        }
        let now = self.link();
        let next = after(&now, action);
        let differs = |key| next.get(key) != now.get(key);
        if self.is_embedded() && (differs("view") || differs("open")) {
            // An embed has only its one card to show, so the rest is for the whole page.
            let address = page_address(&next);
            _ = window().open_with_url_and_target_and_features(&address, "_blank", "noopener");
            return;
        }
        if differs("view") {
            self.end_gesture();
            history::keep_height();
        }
        self.commit(match action {
            Action::Open(_) => Action::Open(next.clone()),
            _ => action.clone(),
        });
        if differs("view") {
            window().scroll_to_with_x_and_y(0.0, 0.0);
        }
        let (Action::Change(named) | Action::Open(named)) = action else { return };
        // An action lists the fold that it is about last. A whole scenario also lists the folds that
        // are open already, and is not about those.
        let fold = items(named.get("open").unwrap_or_default()).pop();
        let fold = fold.filter(|it| {
            matches!(action, Action::Change(_))
                || !items(now.get("open").unwrap_or_default()).contains(it)
        });
        self.destination.set(fold.map(Destination::Fold));
    }

    /// One step of a slider, or of any other control that says itself when its gesture ends.
    pub fn set_field(&'static self, field: &Field, value: &str) {
        let change = entering(field, value);
        let (before, in_gesture) =
            (self.keys.get_untracked(), self.inner.read_value().history.in_gesture());
        let text = change.get(&field.key).unwrap_or_default().to_owned();
        let action = Action::Change(change);
        // Choosing an edited preset again names the same key, and restores the preset.
        if !self.changes_keys(&action) && (in_gesture || field.value == value) {
            return;
        }
        if !in_gesture && !self.is_faulty(&field.key) {
            let undo = &mut self.inner.write_value().undo;
            undo.retain(|(key, _)| *key != field.key);
            undo.push((field.key.clone(), undoing(&field.key, &before, &after(&before, &action))));
        }
        self.inner.write_value().typed = Some((field.key.clone(), text));
        self.step(action);
        self.reconsider_upload(&field.key);
    }

    /// One keystroke. The gesture ends by itself once a good value has been left alone.
    pub fn type_into(&'static self, field: &Field, text: &str) {
        self.set_field(field, text);
        let key = field.key.clone();
        self.inner.write_value().typing_pause = Some(Timer::after(TYPED_MS, move || {
            if !self.is_faulty(&key) {
                self.end_gesture();
            }
        }));
    }

    /// A choice from a list, or the flip of a switch.
    pub fn choose(&'static self, field: &Field, value: &str) {
        self.end_gesture();
        self.set_field(field, value);
        self.end_gesture();
    }

    /// One move of a line on a chart, which is answered with a sketch.
    pub fn drag(&'static self, key: &str, value: f64) {
        let field =
            self.field(key).unwrap_or_else(|| Field { key: key.into(), ..Field::default() });
        self.inner.write_value().sketches.active = true;
        self.set_field(&field, &value.to_string());
    }

    /// Brings back a key's last good value or, where the user gave none, its default.
    pub fn reset(&'static self, key: &str) {
        let undo = self.inner.try_update_value(|inner| {
            let at = inner.undo.iter().position(|(other, _)| other == key)?;
            Some(inner.undo.swap_remove(at).1)
        });
        self.commit(Action::Change(
            undo.flatten().unwrap_or_else(|| Keys::default().with(key, "")),
        ));
    }

    fn is_faulty(&self, key: &str) -> bool {
        let (problems, failures) = (self.problems.read_untracked(), self.failures.read_untracked());
        problems.iter().chain(failures.iter()).any(|problem| problem.key.as_deref() == Some(key))
    }

    pub fn set_list(&'static self, key: &str, list: &[String]) {
        self.commit(Action::Change(Keys::default().with(key, list.join(","))));
    }

    pub fn toggle_open(&'static self, id: &str) {
        self.set_list("open", &toggled(self.listed("open"), id));
    }

    /// An embed's host sets the theme. That is not an edit, and needs no new screen.
    pub fn set_host_theme(&self, theme: &str) {
        self.keys.write().extend([("theme", theme)]);
    }

    /// Runs a command over files, and adopts the scenario that it returns.
    pub fn read_files(&'static self, command: &str, files: Vec<File>) {
        self.upload.announce(command);
        self.upload.hold(files);
        self.reread_files();
    }

    /// Reads the same files again under the present keys, once the engine has said what they are.
    pub fn reread_files(&'static self) {
        if self.busy.get_untracked() {
            self.inner.write_value().owes_reading = true;
            return;
        }
        let sent = self.keys.get_untracked();
        self.upload.run(sent.clone(), move |outcome| {
            self.commit(Action::Open(adopted(&outcome.keys, &sent, &self.keys.get_untracked())));
            outcome.report
        });
    }

    /// Reads the files again if they were refused over this key, or if their report offers it.
    fn reconsider_upload(&'static self, key: &str) {
        let job = self.upload;
        let matters = job.disputed.read_untracked().iter().any(|disputed| disputed == key)
            || find_field(&job.report.read_untracked(), key).is_some();
        if matters && job.can_retry() {
            self.reread_files();
        }
    }

    /// Saves the file that a command makes from the result on screen, unless that is stale.
    /// `options` are keys for this file alone.
    pub fn save(&self, command: &str, mut options: Keys) {
        if self.stale.get_untracked() {
            return;
        }
        // Only the page knows the address that a report links back to.
        let address = browser::address();
        if command == "export-report" && is_address(&address) {
            options.set(REPORT_ADDRESS.name, address);
        }
        let keys = self.screen.read_untracked().keys.iter().chain(options.iter()).collect();
        self.download.announce(command);
        self.download.run(keys, |mut outcome| {
            let content = browser::binary_blob(&outcome.file_bytes);
            browser::download(&outcome.file_name, &content);
            outcome.report.retain(|part| matches!(part, Part::Notice(..)));
            outcome.report
        });
    }
}
