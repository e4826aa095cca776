//! One function for each question, returning plain results.

pub mod estimate;
pub mod hardware;
pub mod list;
pub mod models;
pub mod papers;
pub mod policy;
pub mod runtimes;
mod search;
mod session;
pub mod verdict;
pub mod warnings;

pub use estimate::{Estimate, estimate, estimate_model};
pub use list::{Listing, list};
pub use search::{DesignRow, Rows, SearchResult, search};
pub use session::Session;
pub use verdict::{Verdict, verdict};

use std::io::Read;

use crate::scenario::{Problem, Scenario};
use crate::search::Design;

/// A file that the user gave. It is a stream, because only a GGUF's header is wanted.
pub struct File {
    pub name: String,
    pub reader: Box<dyn Read>,
}

impl File {
    pub fn new(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.to_owned(), reader: Box::new(std::io::Cursor::new(bytes.into())) }
    }
}

/// The selected design or, if none is, the best within the budget.
pub fn shown_design(scenario: &Scenario, session: &mut Session) -> Result<Option<Design>, Problem> {
    if scenario.picks.selected.is_some() {
        return Ok(scenario.picks.selected);
    }
    Ok(session.best(&scenario.search()?, &scenario.budget).map(|best| best.design))
}
