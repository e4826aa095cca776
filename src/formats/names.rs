//! Finds things by name: from the few words that someone types, or from a driver's long description.
//!
//! A thing has several names. The first is its own, and the others are aliases.

use crate::order::Order;

/// Drivers add and omit these words freely.
const NOISE: [&str; 11] = [
    "samsung", "google", "nvidia", "geforce", "tesla", "amd", "radeon", "intel", "r", "tm", "with",
];
/// After a chip's name, one of these words makes it another chip.
const VARIANTS: [&str; 14] = [
    "ti", "super", "d", "xt", "xtx", "gre", "laptop", "mobile", "max", "pro", "ultra", "plus",
    "gen", "extreme",
];
/// Shorter words are not looked for inside other words.
const LEAST_INFIX: usize = 4;

/// What someone typed into a search box.
struct Query {
    /// Each word in its pieces, so that "4060ti" finds "4060 Ti".
    words: Vec<Vec<String>>,
}

/// How far a name is from a query. The least is the best, and earlier fields matter more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Distance {
    words_only_in_context: usize,
    unfinished_words: usize,
    is_scattered: bool,
    untyped_pieces: usize,
    is_alias: bool,
}

impl Query {
    fn new(typed: &str) -> Self {
        Self { words: words(typed).iter().map(|word| pieces(word)).collect() }
    }

    /// Absent unless every word is in the name or in its context, such as its maker.
    fn distance(&self, name: &str, is_alias: bool, context: &[String]) -> Option<Distance> {
        let own = pieces(name);
        let (mut words_only_in_context, mut unfinished_words) = (0, 0);
        for word in &self.words {
            if !has_start_of(&own, word) {
                has_start_of(context, word).then_some(())?;
                words_only_in_context += 1;
            } else if !has_run(&own, word) {
                unfinished_words += 1;
            }
        }
        let phrase = self.words.concat();
        let stem = pieces(without_brackets(name));
        let untyped = stem.iter().filter(|piece| !phrase.contains(piece) && !is_noise(piece));
        Some(Distance {
            words_only_in_context,
            unfinished_words,
            is_scattered: !has_start_of(&own, &phrase),
            untyped_pieces: untyped.count(),
            is_alias,
        })
    }
}

/// One thing that a search found.
pub struct Found<'a, T> {
    pub thing: T,
    /// Whichever of its names is nearest to the query.
    pub name: &'a str,
    pub distance: Distance,
}

/// The things that have every typed word in one name or in their context, the nearest first.
pub fn search<'a, T: Copy, Names: IntoIterator<Item = &'a str>>(
    typed: &str,
    things: impl IntoIterator<Item = T>,
    names: impl Fn(T) -> Names,
    context: impl Fn(T) -> String,
) -> Vec<Found<'a, T>> {
    let query = Query::new(typed);
    let nearest_name = |thing| {
        let context = pieces(&context(thing));
        let found = |(at, name)| {
            Some(Found { thing, name, distance: query.distance(name, at > 0, &context)? })
        };
        names(thing).into_iter().enumerate().filter_map(found).min_by_key(|it| it.distance)
    };
    let mut found: Vec<_> = things.into_iter().filter_map(nearest_name).collect();
    found.order_by_key(|it| it.distance);
    found
}

/// The things that a description such as "NVIDIA `GeForce` RTX 4060 Laptop GPU" names in full.
///
/// Only the longest name counts, and an unlisted variant of a listed chip names nothing.
pub fn described<'a, T: Copy, Names: IntoIterator<Item = &'a str>>(
    description: &str,
    things: impl IntoIterator<Item = T>,
    names: impl Fn(T) -> Names,
) -> Vec<T> {
    let said = telling_words(description);
    let length_if_said = |name: &str| {
        let name = telling_words(without_brackets(name));
        let is_said_at = |at: usize| {
            let next = said.get(at + name.len());
            said[at..].starts_with(&name) && next.is_none_or(|it| !VARIANTS.contains(&it.as_str()))
        };
        (!name.is_empty() && (0..said.len()).any(is_said_at)).then_some(name.len())
    };
    let longest_name =
        |thing| Some((names(thing).into_iter().filter_map(length_if_said).max()?, thing));
    let found: Vec<_> = things.into_iter().filter_map(longest_name).collect();
    let longest = found.iter().map(|(length, _)| *length).max();
    found.into_iter().filter(|(length, _)| Some(*length) == longest).map(|(_, it)| it).collect()
}

/// A name without the amount of memory in it, and that amount: "Pi 5 8GB" is "pi 5" and 8.
pub fn split_size(name: &str) -> Option<(String, f64)> {
    let mut words = words(name);
    let unit = words.iter().position(|word| word.ends_with("gb"))?;
    let number = if words[unit] == "gb" { unit.checked_sub(1)? } else { unit };
    let gb = words[number].trim_end_matches("gb").parse().ok()?;
    words.drain(number..=unit);
    Some((words.join(" "), gb))
}

/// "Apple M2 (8-core GPU)" is called "Apple M2".
fn without_brackets(name: &str) -> &str {
    name.split_once(" (").map_or(name, |(stem, _)| stem)
}

fn is_noise(word: &str) -> bool {
    NOISE.contains(&word)
}

fn telling_words(text: &str) -> Vec<String> {
    words(text).into_iter().filter(|word| !is_noise(word)).collect()
}

/// In lower case. A decimal point stays, so that "5b" does not find "0.5B".
fn words(text: &str) -> Vec<String> {
    let text = text.to_ascii_lowercase().replace('+', " plus ");
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '.');
    words.map(|word| word.trim_matches('.').to_owned()).filter(|word| !word.is_empty()).collect()
}

/// The words, cut again wherever letters and digits meet.
fn pieces(text: &str) -> Vec<String> {
    let cut = |word: String| {
        let letters: Vec<_> = word.chars().collect();
        let runs = letters.chunk_by(|a, b| a.is_alphabetic() == b.is_alphabetic());
        runs.map(String::from_iter).collect::<Vec<_>>()
    };
    words(text).into_iter().flat_map(cut).collect()
}

fn has_run(pieces: &[String], run: &[String]) -> bool {
    pieces.windows(run.len()).any(|window| window == run)
}

/// Like [`has_run`], but the last piece may be unfinished, or inside a word: "llama" in "`TinyLlama`".
fn has_start_of(pieces: &[String], run: &[String]) -> bool {
    let Some((last, before)) = run.split_last() else { return true };
    let may_be_inside = last.len() >= LEAST_INFIX && last.starts_with(char::is_alphabetic);
    pieces.windows(run.len()).any(|window| {
        let end = &window[before.len()];
        window.starts_with(before) && (end.starts_with(last) || may_be_inside && end.contains(last))
    })
}
