//! Sorts a command's arguments into a link, overrides and files.

use std::ffi::OsStr;
use std::io::{self, BufReader, Read};
use std::path::Path;

use clap::ArgMatches;
use rafter::answer::{self, File};
use rafter::export::is_address;
use rafter::formats::{config, gguf};
use rafter::scenario::display::{REPORT_ADDRESS, REPORT_FORMAT};
use rafter::scenario::model::{FAMILY, WEIGHTS};
use rafter::scenario::pinned::is_slot;
use rafter::scenario::runtime::RUNTIME;
use rafter::scenario::{Keys, Problem, Scenario, quoted};

use crate::interface::{ARGUMENTS, MODEL_FILE, OUTPUT};

pub struct Input {
    pub scenario: Scenario,
    pub files: Vec<File>,
    /// The keys that were typed, as against those of the link.
    pub overrides: Keys,
}

pub fn read(
    options: &ArgMatches,
    reads_files: bool,
    inputs: fn(Keys, &Keys) -> Keys,
) -> Result<Input, Problem> {
    let words = options.get_many::<String>(ARGUMENTS).unwrap_or_default().map(String::as_str);
    let (paths, mut words): (Vec<_>, Vec<_>) = words
        .partition(|word| reads_files && (!word.contains(['=', '#']) || Path::new(word).exists()));
    let link = match words.first() {
        Some(first) if is_link(first) || is_fragment(first) => Keys::from_link(words.remove(0))?,
        _ => Keys::default(),
    };
    let overrides = words.into_iter().map(pair).collect::<Result<Keys, _>>()?.in_lower_case();
    let mut keys = inputs(link, &overrides);
    let mut import_warnings = Vec::new();
    if let Some(path) = options.get_one::<String>(MODEL_FILE) {
        if overrides.get("model").is_some_and(|model| model != "custom") {
            return Err(Problem::new("model", "cannot be given as well as --model-file"));
        }
        keys = with_model(keys, path, &mut import_warnings)?.overridden(&overrides);
    }
    let mut scenario = Scenario::new(&keys)?;
    // The link holds what the import said of the model, and not what it said of the runtime.
    import_warnings.retain(|it| !scenario.import_warnings.contains(it));
    scenario.import_warnings.extend(import_warnings);
    Ok(Input { scenario, files: open_all(&paths)?, overrides })
}

/// What the arguments say of a report without naming its keys: the page's address by a whole
/// link, and Markdown by the file's name.
pub fn complete_report(options: &ArgMatches, keys: &mut Keys) {
    let link = options.get_one::<String>(ARGUMENTS).and_then(|first| first.split_once('#'));
    let address = link.map(|(address, _)| address).filter(|it| is_address(it));
    let extension = options.get_one::<String>(OUTPUT).and_then(|it| Path::new(it).extension());
    let is_markdown =
        |it: &_| ["md", "markdown"].iter().any(|known| OsStr::eq_ignore_ascii_case(it, known));
    let format = extension.is_some_and(is_markdown).then_some("markdown");
    for (key, value) in [(REPORT_ADDRESS, address), (REPORT_FORMAT, format)] {
        let implied = value.filter(|_| keys.get(key.name).is_none());
        keys.extend(implied.map(|value| (key.name, value)));
    }
}

/// A pinned scenario is one key, whose value is a link.
fn is_pin(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| is_slot(&name.to_ascii_lowercase()))
}

/// Whether a `#` comes before the first key's value.
fn is_link(word: &str) -> bool {
    !is_pin(word)
        && word
            .split_once('#')
            .is_some_and(|(before, _)| !before.contains('=') || before.contains('?'))
}

/// Whether it is several keys, and not one whose value holds an `&`.
fn is_fragment(word: &str) -> bool {
    !is_pin(word) && word.split('&').skip(1).any(|piece| piece.is_empty() || piece.contains('='))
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

/// These keys with the file's model in place of theirs.
fn with_model(mut keys: Keys, path: &str, warnings: &mut Vec<String>) -> Result<Keys, Problem> {
    let family = keys.get(FAMILY.name).map(str::to_owned);
    for old in ["model", "model.", "design"] {
        keys.remove(old);
    }
    let mut reading = keys.clone();
    reading.extend(family.map(|family| (FAMILY.name, family)));
    let import = answer::model::import(&Scenario::new(&reading)?, open_all(&[path])?)?;
    warnings.extend(import.warnings.into_iter().map(|note| note.words));
    let link = Keys::from_link(&import.link)?;
    keys.extend(link.iter().filter(|(name, _)| name.split('.').next() == Some("model")));
    // A format may need another runtime, to which the import has then switched.
    if keys.get(RUNTIME.name).is_some_and(|it| link.get(RUNTIME.name) != Some(it)) {
        keys = keys.overridden(&link.iter().filter(|(name, _)| *name == RUNTIME.name).collect());
    }
    keys.extend(import.weights.map(|weights| (WEIGHTS.name, weights)));
    Ok(keys)
}

fn open_all(paths: &[&str]) -> Result<Vec<File>, Problem> {
    match paths {
        [only] => belonging_with(only).iter().map(|path| open(path)).collect(),
        _ => paths.iter().map(|path| open(path)).collect(),
    }
}

/// One part of a split GGUF stands for all of them, and a `config.json` brings the quantisation
/// settings that lie beside it.
fn belonging_with(path: &str) -> Vec<String> {
    let is_config = Path::new(path).file_name().is_some_and(|name| name == "config.json");
    let beside = config::QUANTIZATION_FILES.map(|name| Path::new(path).with_file_name(name));
    let settings = beside.iter().find(|it| is_config && it.exists());
    let alone = [path.to_owned()].into_iter().chain(settings.map(|it| it.display().to_string()));
    gguf::part_names(path).unwrap_or_else(|| alone.collect())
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
