//! Turns typed keys into values, noting what the link must hold and what could not be read.
//!
//! A bad value never stops the reading: it is reported, and its default stands in.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::str::FromStr;

use serde::Serialize;

use super::key::suggestion;
use super::link::other_spelling;
use super::{Key, Keys, Problem};

pub struct Reader {
    typed: Keys,
    /// What a preset supplies, so that those keys' absence no longer means their default.
    preset: Keys,
    read: BTreeSet<String>,
    /// What the link holds.
    written: Keys,
    /// Values in force that the link leaves to a profile.
    implied: Keys,
    problems: Vec<Problem>,
    revision: u32,
}

/// What a [`Reader`] saw.
pub struct ReadKeys {
    pub written: Keys,
    pub implied: Keys,
    pub problems: Vec<Problem>,
    /// A short hash of the profile figures used.
    pub revision: String,
}

/// The value of a [`Kind::Switch`](super::Kind::Switch).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct On(pub bool);

impl FromStr for On {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self(text == "1"))
    }
}

impl Reader {
    pub fn new(typed: &Keys) -> Self {
        Self {
            typed: typed.in_lower_case(),
            preset: Keys::default(),
            read: BTreeSet::new(),
            written: Keys::default(),
            implied: Keys::default(),
            problems: Vec::new(),
            revision: 0x811c_9dc5,
        }
    }

    /// Takes a preset's values as if they had been typed, for the keys that were not.
    pub fn underlay<'a>(&mut self, preset: impl IntoIterator<Item = (&'a String, &'a String)>) {
        for (name, value) in preset {
            self.preset.extend([(name, value)]);
            let mut spellings = [Some(name.as_str()), other_spelling(name)].into_iter().flatten();
            if spellings.all(|name| self.typed.get(name).is_none()) {
                self.typed.extend([(name, value)]);
            }
        }
    }

    /// Takes a value as if it had been typed, unless one was.
    pub fn assume(&mut self, name: &str, value: &str) {
        if self.typed.get(name).is_none() {
            self.typed.extend([(name, value)]);
        }
    }

    /// Whether a key has the value that the preset gives it.
    pub fn is_from_preset(&self, name: &str) -> bool {
        self.preset.get(name).is_some_and(|value| self.typed.get(name) == Some(value))
    }

    /// A value that every link names, so that a later change of its default changes no link.
    pub fn get<T: FromStr<Err: Display>>(&mut self, key: &Key) -> T {
        self.get_or(key, key.default)
    }

    /// The same, with a default that depends on other keys.
    pub fn get_or<T: FromStr<Err: Display>>(&mut self, key: &Key, default: &str) -> T {
        self.optional(key).unwrap_or_else(|| {
            self.write(key.name, default);
            parse_default(key, default)
        })
    }

    /// A value whose absence has a fixed meaning, its default. Links name it only when it differs.
    pub fn neutral<T: FromStr<Err: Display>>(&mut self, key: &Key) -> T {
        self.neutral_or(key, key.default)
    }

    /// The same, where the meaning of absence comes from a frozen profile.
    pub fn neutral_or<T: FromStr<Err: Display>>(&mut self, key: &Key, default: &str) -> T {
        let value = self.optional(key);
        if self.written.get(key.name) == Some(default) && self.preset.get(key.name).is_none() {
            self.written.remove(key.name);
        }
        self.imply(key.name, default);
        value.unwrap_or_else(|| parse_default(key, default))
    }

    /// A value that may be absent, as it is when it has a problem.
    pub fn optional<T: FromStr<Err: Display>>(&mut self, key: &Key) -> Option<T> {
        let text = self.take(key)?;
        text.parse().map_err(|error| self.refuse(key.name, error)).ok()
    }

    /// A key's text as typed, without reading it.
    pub fn peek(&self, name: &str) -> Option<&str> {
        self.typed.get(name)
    }

    pub fn typed(&self) -> &Keys {
        &self.typed
    }

    /// Whether the link, as written so far, names this key.
    pub fn holds(&self, name: &str) -> bool {
        self.written.get(name).is_some()
    }

    pub fn write(&mut self, name: &str, value: impl Display) {
        self.read.insert(name.to_owned());
        self.written.set(name, value);
    }

    /// Records the value that a profile gives a key, for its field to show.
    pub fn imply(&mut self, name: &str, value: impl Display) {
        self.implied.set(name, value);
    }

    /// From now on the key reads as if it had not been typed.
    pub fn forget(&mut self, name: &str) {
        self.typed.remove(name);
        self.written.remove(name);
    }

    /// Reports a problem with a key, and forgets it.
    pub fn refuse(&mut self, name: &str, message: impl Display) {
        self.forget(name);
        self.problems.push(Problem::new(name, message));
    }

    /// Folds a profile's figures into `rev`. Pass figures only: a reworded note is no correction.
    pub fn cite(&mut self, figures: &impl Serialize) {
        // FNV-1a, because a link's hash must never change with the compiler or a dependency.
        for byte in serde_json::to_vec(figures).unwrap_or_default() {
            self.revision = (self.revision ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        }
    }

    /// Keeps the keys that nothing needed, and refuses those that no table declares.
    pub fn finish(mut self, table: &[Key]) -> ReadKeys {
        let names = self.typed.iter().map(|(name, _)| name.to_owned());
        for name in names.filter(|name| !self.read.contains(name)).collect::<Vec<_>>() {
            if let Some(key) = table.iter().find(|key| key.name == name) {
                self.take(key);
            } else {
                let hint = suggestion(&name, table.iter().map(|key| key.name));
                self.refuse(&name, format!("no such key{hint}"));
            }
        }
        let Self { written, implied, problems, revision, .. } = self;
        ReadKeys { written, implied, problems, revision: format!("{:06x}", revision >> 8) }
    }

    fn take(&mut self, key: &Key) -> Option<String> {
        let canonical = key.canonical(self.typed.get(key.name)?);
        match &canonical {
            Ok(text) => self.write(key.name, text),
            Err(problem) => self.refuse(key.name, &problem.message),
        }
        canonical.ok()
    }
}

fn parse_default<T: FromStr<Err: Display>>(key: &Key, default: &str) -> T {
    default.parse().unwrap_or_else(|error| panic!("the default of {} is bad: {error}", key.name))
}
