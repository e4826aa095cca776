//! What the command line, the JavaScript API and the page's worker need of a command.

use std::collections::BTreeMap;

use serde::Serialize;
use ts_rs::TS;

use crate::answer::{File, Session};
use crate::export;
use crate::report::{Note, Report};
use crate::scenario::{Keys, Problem, Scenario};

pub trait Command {
    /// In kebab case. An export is `export-` and its format.
    const NAME: &'static str;
    /// One line of help.
    const ABOUT: &'static str;
    /// What the files that it reads hold, if it reads any.
    const READS: Option<&'static str> = None;
    /// The key in which its link holds what it made of them.
    const WRITES: Option<&'static str> = None;

    type Output: Serialize + TS + 'static;

    /// The keys to run with, given a link and the keys that were typed after it.
    fn inputs(link: Keys, typed: &Keys) -> Keys {
        link.overridden(typed)
    }

    fn run(
        scenario: &Scenario,
        files: Vec<File>,
        session: &mut Session,
    ) -> Result<Self::Output, Problem>;

    /// The result once the keys that were typed beside its files have overridden what those say.
    fn overridden(output: Self::Output, _typed: &Keys) -> Result<Self::Output, Problem> {
        Ok(output)
    }

    /// The result for people.
    fn report(
        output: &Self::Output,
        scenario: &Scenario,
        session: &mut Session,
    ) -> Result<Report, Problem>;

    /// The link that opens the result, if it has inputs.
    fn link(output: &Self::Output) -> Option<&str>;

    /// The file that the command makes, if it makes one.
    fn file(_output: &Self::Output) -> Option<&Export> {
        None
    }

    /// The files that the command makes, if it makes several.
    fn folder(_output: &Self::Output) -> Option<&Folder> {
        None
    }
}

/// The result of a command that makes a text file.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Export {
    pub link: String,
    pub warnings: Vec<Note>,
    pub name: String,
    pub text: String,
}

/// The result of a command that makes several text files.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Folder {
    pub link: String,
    pub warnings: Vec<Note>,
    pub name: String,
    /// Each file's text, by its name.
    pub files: BTreeMap<String, String>,
}

impl Folder {
    /// The name and the bytes of the archive in which the page and the command line deliver it.
    pub fn zipped(&self) -> (String, Vec<u8>) {
        (format!("{}.zip", self.name), export::zip(&self.name, &self.files))
    }
}
