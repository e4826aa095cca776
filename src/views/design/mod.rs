//! The Design view: what to train for this device and budget.

use super::{Command, Panel};
use crate::answer::{self, File, SearchResult, Session};
use crate::report::Report;
use crate::scenario::{Problem, Scenario};

pub const ANSWER: &[Panel] = &[];
pub const PANELS: &[Panel] = &[];

pub struct Search;

impl Command for Search {
    const NAME: &'static str = "search";
    const ABOUT: &'static str =
        "Find the best design to train, and the exact loss-latency frontier";
    type Output = SearchResult;

    fn run(
        scenario: &Scenario,
        _: Vec<File>,
        session: &mut Session,
    ) -> Result<SearchResult, Problem> {
        answer::search(scenario, session)
    }

    fn report(_: &SearchResult, _: &Scenario, _: &mut Session) -> Result<Report, Problem> {
        Ok(Vec::new())
    }
}
