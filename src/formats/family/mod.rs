//! The family table: for each kind of file, formulas from its keys to a shape.

mod formula;
mod import;
mod reading;
mod unread;

pub use import::{Advice, ImportError, Imported, build};
pub use reading::{Entry, FamilyReading, Origin, Source};
pub use unread::refuse_unread;

use indexmap::IndexMap;
use serde_json::Value as Json;

use crate::profiles::models::{FAMILIES, FAMILY_IDS};
use formula::Formula;

/// An entry of the table, with what it takes on from others.
pub struct Family {
    pub name: &'static str,
    entry: &'static Json,
    formulas: IndexMap<&'static str, Formula<'static>>,
    aliases: IndexMap<&'static str, &'static Json>,
}

/// Begins the name of a GGUF architecture in the table.
pub const GGUF: &str = "gguf:";

impl Family {
    pub fn named(name: &str) -> Option<Self> {
        let is_named = |(own, entry): &(&str, &Json)| {
            *own == name || texts(&entry["also"]).any(|other| other == name)
        };
        let (name, entry) = entries().find(is_named)?;
        let mut family = Self { name, entry, formulas: IndexMap::new(), aliases: IndexMap::new() };
        family.take_on(entry);
        Some(family)
    }

    /// The families that a `config.json` may name.
    pub fn model_types() -> Vec<&'static str> {
        FAMILY_IDS.lines().filter(|it| !it.starts_with('_') && !it.contains(':')).collect()
    }

    /// The family that a part of the file, `text` or `vision`, has unless it names its own.
    pub fn part(&self, part: &str) -> Option<Self> {
        Self::named(self.entry[part].as_str()?)
    }

    pub fn is_tower(&self) -> bool {
        self.formulas.contains_key("vision.layers")
    }

    fn has_experts(&self) -> bool {
        self.formulas.contains_key("experts")
    }

    /// Whether any of its formulas may read a key, under this name.
    fn reads(&self, key: &str) -> bool {
        let is_read = |name: &str| self.formulas.values().any(|it| it.mentions(name));
        let stands_for =
            |(name, others): (&&str, &&Json)| texts(others).any(|it| it == key) && is_read(name);
        is_read(key) || self.aliases.iter().any(stands_for)
    }

    fn take_on(&mut self, entry: &'static Json) {
        for like in texts(&entry["like"]) {
            let found = entries().find(|(name, _)| *name == like);
            self.take_on(found.expect("a family is like one in the table").1);
        }
        self.aliases.extend(members(&entry["aliases"]));
        for (name, text) in members(&entry["shape"]) {
            let formula = text.as_str().and_then(Formula::parse);
            self.formulas.insert(name, formula.expect("the table's formulas parse"));
        }
    }
}

/// Refuses a model that is no decoder by its name, since it may have all of a decoder's keys.
pub fn refuse_encoders(name: &str) -> Result<(), ImportError> {
    for (list, kind) in [("_encoders", "an encoder"), ("_encoder_decoders", "an encoder-decoder")] {
        let names =
            entries().find(|(entry, _)| *entry == list).and_then(|it| it.1["names"].as_str());
        if names.unwrap_or_default().split(' ').any(|listed| listed == name) {
            return Err(ImportError::NotDecoder { name: name.to_owned(), kind });
        }
    }
    Ok(())
}

fn entries() -> impl Iterator<Item = (&'static str, &'static Json)> {
    FAMILIES.iter().map(|(name, entry)| (name.as_str(), entry))
}

pub(super) fn members(object: &Json) -> impl Iterator<Item = (&str, &Json)> {
    object.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value))
}

fn texts(list: &Json) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Json::as_str)
}
