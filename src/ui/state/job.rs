//! Commands, each run in a worker of its own so that the page goes on answering.

use leptos::prelude::*;
use web_sys::File;

use super::keys::find_field;
use super::worker::EngineWorker;
use crate::report::{Outcome, Reply, Report, Request};
use crate::scenario::{Keys, Problem};
use crate::ui::reactive::PageSignal;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Status {
    #[default]
    Idle,
    /// With the share that is done, once it is known.
    Running(Option<f64>),
    Done,
    Failed,
}

#[derive(Clone, Copy, Default)]
pub struct Job {
    pub command: PageSignal<String>,
    pub status: PageSignal<Status>,
    /// What the command has said, or is saying so far.
    pub report: PageSignal<Report>,
    /// Why it last failed. This stays on screen while it is tried again.
    pub failure: PageSignal<Option<Problem>>,
    /// The keys that the files were refused over. Their fields stay for as long as the files do.
    pub disputed: PageSignal<Vec<String>>,
    /// The commands that have an upload in a card, to show their outcome under.
    pub has_card: PageSignal<Vec<String>>,
    work: StoredValue<Work, LocalStorage>,
}

#[derive(Default)]
struct Work {
    engine: Option<EngineWorker>,
    /// Kept after a failure, for another try with other keys.
    files: Vec<File>,
    /// The key that holds the finished result, and what it and the keys under it were.
    written: Option<(String, Keys)>,
    /// Counts the commands that were cancelled or replaced.
    turn: u32,
}

fn under(key: &str, keys: &Keys) -> Keys {
    let is_under = |rest: &str| rest.is_empty() || rest.starts_with('.');
    keys.iter().filter(|(name, _)| name.strip_prefix(key).is_some_and(is_under)).collect()
}

impl Job {
    /// Shows the command as running while its files are still being fetched.
    pub fn announce(self, command: &str) -> u32 {
        self.dismiss();
        self.command.set(command.to_owned());
        self.status.set(Status::Running(None));
        self.work.read_value().turn
    }

    /// Whether the command that was announced with this turn is still wanted.
    pub fn is_at(self, turn: u32) -> bool {
        self.work.read_value().turn == turn
    }

    pub fn can_retry(self) -> bool {
        !self.work.read_value().files.is_empty()
    }

    pub fn fail(self, problem: Problem) {
        let is_new = |key: &String| {
            !self.disputed.read_untracked().contains(key)
                && find_field(&self.report.read_untracked(), key).is_none()
        };
        let key = problem.key.clone().filter(is_new);
        self.disputed.write().extend(key);
        self.failure.set(Some(problem));
        self.status.set(Status::Failed);
    }

    /// Cancels the command, or puts its result away.
    pub fn dismiss(self) {
        self.work.update_value(|work| *work = Work { turn: work.turn + 1, ..Work::default() });
        self.status.set(Status::Idle);
        self.report.set(Report::new());
        self.failure.set(None);
        self.disputed.set(Vec::new());
    }

    pub(super) fn hold(self, files: Vec<File>) {
        self.work.write_value().files = files;
    }

    /// Puts the result away once the scenario no longer holds it, as after Back.
    pub(super) fn expire(self, keys: &Keys) {
        let is_gone = |(key, held): &(String, Keys)| under(key, keys) != *held;
        let is_obsolete = self.work.read_value().written.as_ref().is_some_and(is_gone);
        if is_obsolete && self.status.get_untracked() == Status::Done {
            self.dismiss();
        }
    }

    /// Runs the announced command. `finish` uses its outcome, and returns the report to show.
    pub(super) fn run(self, keys: Keys, finish: impl Fn(Outcome) -> Report + 'static) {
        self.status.set(Status::Running(None));
        let engine = EngineWorker::new(move |reply, _| {
            match reply {
                Reply::Progress(share) => return self.status.set(Status::Running(Some(share))),
                Reply::Preview(report) => {
                    self.failure.set(None);
                    return self.report.set(report);
                }
                Reply::Command(outcome) => {
                    let with_value = |key: &str| (key.into(), under(key, &outcome.keys));
                    self.work.write_value().written = outcome.written.as_deref().map(with_value);
                    self.report.set(finish(outcome));
                    self.failure.set(None);
                    self.status.set(Status::Done);
                }
                Reply::Failed(problem) => self.fail(problem),
                Reply::Screen(_) | Reply::Panel(_) => return,
            }
            self.work.write_value().engine = None;
        });
        let work = &mut *self.work.write_value();
        engine.ask(&Request::Command(keys, self.command.get_untracked()), &work.files);
        work.engine = Some(engine);
    }
}
