//! Sorts a command's arguments into a link, overrides and files.

use std::io::{self, BufReader, Read};
use std::path::Path;

use clap::ArgMatches;
use rafter::answer::{File, Session};
use rafter::commands;
use rafter::report::{Reply, Request};
use rafter::scenario::{Keys, Problem, Scenario, quoted};

use crate::interface::{ARGUMENTS, MODEL_FILE};

pub struct Input {
    pub scenario: Scenario,
    /// The keys that were given one by one.
    pub overrides: Keys,
    pub files: Vec<File>,
}

/// `reads` says what the command's files hold, if it takes any.
pub fn read(options: &ArgMatches, reads: Option<&str>) -> Result<Input, Problem> {
    let words = options.get_many::<String>(ARGUMENTS).unwrap_or_default().map(String::as_str);
    let (paths, mut words): (Vec<_>, Vec<_>) = words.partition(|word| {
        reads.is_some() && (!word.contains(['=', '#']) || Path::new(word).exists())
    });
    if let Some(what) = reads.filter(|_| paths.is_empty()) {
        return Err(Problem::general(format!(
            "name a file that holds {what}, or - for standard input"
        )));
    }
    let link = match words.first() {
        Some(first) if is_link(first) || first.contains('&') => Keys::from_link(words.remove(0))?,
        _ => Keys::default(),
    };
    let overrides = words.into_iter().map(pair).collect::<Result<Keys, _>>()?;
    let mut keys = link.overridden(&overrides);
    if let Some(path) = options.get_one::<String>(MODEL_FILE) {
        if overrides.get("model").is_some_and(|model| model != "custom") {
            return Err(Problem::new("model", "cannot be given as well as --model-file"));
        }
        keys = with_model(keys, path)?.overridden(&overrides);
    }
    let files = paths.into_iter().map(open).collect::<Result<_, _>>()?;
    Ok(Input { scenario: Scenario::new(&keys)?, overrides, files })
}

/// Whether a `#` comes before the first key's value.
fn is_link(word: &str) -> bool {
    word.split_once('#').is_some_and(|(before, _)| !before.contains('=') || before.contains('?'))
}

fn pair(word: &str) -> Result<(&str, &str), Problem> {
    if is_link(word) {
        return Err(Problem::general(format!(
            "the link {} must come before the keys",
            quoted(word)
        )));
    }
    word.split_once('=').ok_or_else(|| {
        Problem::general(format!("{} is not KEY=VALUE; `rafter keys` lists the keys", quoted(word)))
    })
}

fn with_model(mut keys: Keys, path: &str) -> Result<Keys, Problem> {
    keys.remove("model");
    keys.remove("model.");
    let request = Request::Command(keys, "import".to_owned());
    match commands::serve(&request, vec![open(path)?], &mut Session::default()) {
        Reply::Command(outcome) => Ok(outcome.keys),
        Reply::Failed(problem) => Err(problem),
        _ => unreachable!(),
    }
}

fn open(path: &str) -> Result<File, Problem> {
    let (name, reader): (_, Box<dyn Read>) = if path == "-" {
        ("standard input", Box::new(io::stdin()))
    } else {
        let file = std::fs::File::open(path);
        let file =
            file.map_err(|error| Problem::general(format!("cannot read {path}: {error}")))?;
        (path, Box::new(BufReader::new(file)))
    };
    Ok(File { name: name.to_owned(), reader })
}
