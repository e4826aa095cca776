//! Evaluates families' formulas over a file, and keeps account of the keys that they use.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value as Json;
use ts_rs::TS;

use super::formula::{Expected, FormulaValue, Names};
use super::{Family, ImportError, texts};
use crate::formats::text::shortened;
use crate::model::{Dim, MAX_LAYERS, Series, Shape, Values};
use crate::order::inserted;

/// One object of a file, and the family that says what it means.
pub struct Source<'a> {
    pub family: Family,
    pub keys: &'a Json,
    /// Where the object is in the file, such as `text_config.`.
    pub prefix: String,
    /// By layer, keys that override the others.
    pub by_layer: BTreeMap<u32, &'a Json>,
}

/// A key of the file, or one that it might have had.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(rename = "ImportedKey")]
pub struct Entry {
    pub key: String,
    pub value: String,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "KeyOrigin")]
pub enum Origin {
    Read,
    /// Absent, and given the family's default.
    Defaulted,
    /// Absent, which means off or derived from other keys.
    Unset,
    Ignored,
}

pub struct FamilyReading<'a> {
    /// For each dimension, the first of these that has a formula decides.
    sources: &'a [Source<'a>],
    pub shape: Shape,
    pub entries: Vec<Entry>,
    decided: Vec<Dim>,
    source: usize,
    layer: u32,
    /// The key read last, which is the one to name when a formula fails.
    culprit: (&'a str, &'a Json),
    /// The last that had a value, which is the one to name when the result is out of range.
    last_given: Option<(&'a str, &'a Json)>,
    /// Spares a search of `entries` for every layer.
    seen: Vec<(usize, &'a str)>,
}

impl<'a> Source<'a> {
    pub fn new(family: Family, keys: &'a Json, prefix: &str) -> Self {
        let layers = super::members(&keys["per_layer_config"]);
        let by_layer =
            inserted(layers.filter_map(|(layer, keys)| Some((layer.parse().ok()?, keys))));
        Self { family, keys, prefix: prefix.to_owned(), by_layer }
    }

    fn find(&self, name: &str, layer: u32) -> Option<&'a Json> {
        let nested = || name.split('.').try_fold(self.keys, |object, part| object.get(part));
        let of_layer = self.by_layer.get(&layer).and_then(|keys| keys.get(name));
        of_layer.or_else(|| self.keys.get(name)).or_else(nested)
    }
}

impl<'a> FamilyReading<'a> {
    pub fn of(sources: &'a [Source<'a>]) -> Result<Self, ImportError> {
        let mut reading = Self {
            sources,
            shape: Shape::default(),
            entries: Vec::new(),
            decided: Vec::new(),
            source: 0,
            layer: 0,
            culprit: ("", &Json::Null),
            last_given: None,
            seen: Vec::new(),
        };
        if reading.turn_to("refuse")
            && let FormulaValue::Text(reason) =
                reading.other("refuse").map_err(|it| reading.fault(it))?
        {
            return Err(ImportError::Unsupported(reason.to_owned()));
        }
        for &dim in Dim::ALL {
            if reading.turn_to(dim.name()) {
                reading.decide(dim)?;
            }
        }
        Ok(reading)
    }

    /// The entries, with those of the file's keys that nothing has read.
    pub fn account(&self, keys: impl Iterator<Item = (String, &'a Json)>) -> Vec<Entry> {
        let unread = keys.filter(|(key, _)| self.entries.iter().all(|entry| entry.key != *key));
        let ignored = unread.map(|(key, value)| Entry::new(&key, value, Origin::Ignored));
        self.entries.iter().cloned().chain(ignored).collect()
    }

    fn turn_to(&mut self, formula: &str) -> bool {
        let found = self.sources.iter().position(|it| it.family.formulas.contains_key(formula));
        found.inspect(|&source| self.source = source).is_some()
    }

    fn decide(&mut self, dim: Dim) -> Result<(), ImportError> {
        let mut values = Vec::new();
        for layer in 0..self.shape.length(dim) {
            self.layer = layer;
            values.push(self.shape.uses_at(dim, layer).then(|| self.value(dim)).transpose()?);
        }
        if let Some(series) = Series::through(&values) {
            self.shape.set(dim, series);
        }
        self.decided.push(dim);
        Ok(())
    }

    fn value(&mut self, dim: Dim) -> Result<u32, ImportError> {
        self.last_given = None;
        let value = self.other(dim.name()).map_err(|expected| self.fault(expected))?;
        let values = dim.spec().values;
        let number = match (values, value) {
            (Values::Switch, _) => value.truth().map_err(|expected| self.fault(expected))?.into(),
            (Values::AutoOr(_), FormulaValue::Text("auto")) => return Ok(0),
            (Values::Letters(all), FormulaValue::Text(it)) => {
                all.find(it).map_or(-1.0, |at| at as f64)
            }
            (Values::Letters(_), _) => {
                let (key, layer) = (self.culprit_key(), self.layer + 1);
                let reason = format!("`{key}` gives layer {layer} a kind that no block describes");
                return Err(ImportError::Unsupported(reason));
            }
            (_, FormulaValue::Null) => 0.0,
            _ => value.number().map_err(|expected| self.fault(expected))?,
        };
        let whole = number as u32;
        if f64::from(whole).total_cmp(&number).is_eq() && values.accepts(whole) {
            return Ok(whole);
        }
        self.culprit = self.last_given.unwrap_or(self.culprit);
        Err(self.fault(&format!("such that {} is {}", dim.spec().key, values.describe())))
    }

    fn culprit_key(&self) -> String {
        format!("{}{}", self.sources[self.source].prefix, self.culprit.0)
    }

    fn fault(&self, expected: &str) -> ImportError {
        let found = if self.culprit.1.is_null() { "missing".into() } else { shown(self.culprit.1) };
        ImportError::Key { key: self.culprit_key(), found, expected: expected.to_owned() }
    }
}

impl<'a> Names<'a> for FamilyReading<'a> {
    fn key(&mut self, name: &'a str) -> Result<FormulaValue<'a>, Expected> {
        if name == "i" {
            return Ok(FormulaValue::Number(self.layer.into()));
        }
        let source = &self.sources[self.source];
        let aliases = source.family.aliases.get(name).into_iter().flat_map(|list| texts(list));
        let found = |name| Some((name, source.find(name, self.layer)?, Origin::Read));
        let (name, value, origin) = aliases.chain([name]).find_map(found).unwrap_or_else(|| {
            let default = &source.family.entry["defaults"][name];
            (name, default, if default.is_null() { Origin::Unset } else { Origin::Defaulted })
        });
        self.culprit = (name, value);
        if origin != Origin::Unset {
            self.last_given = Some(self.culprit);
        }
        if !self.seen.contains(&(self.source, name)) {
            self.seen.push((self.source, name));
            self.entries.push(Entry::new(&self.culprit_key(), value, origin));
        }
        match value.into() {
            FormulaValue::List(items) if items.len() > MAX_LAYERS as usize => {
                Err("1,024 entries at most")
            }
            FormulaValue::Text(text) if text.len() > MAX_LAYERS as usize => {
                Err("1,024 letters at most")
            }
            value => Ok(value),
        }
    }

    fn other(&mut self, name: &'a str) -> Result<FormulaValue<'a>, Expected> {
        match self.decided.iter().find(|dim| dim.name() == name) {
            Some(&dim) => Ok(FormulaValue::Number(self.shape.at(dim, self.layer).into())),
            None => self.sources[self.source].family.formulas[name].evaluate(self),
        }
    }
}

impl Entry {
    pub fn new(key: &str, value: &Json, origin: Origin) -> Self {
        Self { key: shortened(key), value: shown(value), origin }
    }
}

fn shown(value: &Json) -> String {
    shortened(&value.to_string())
}
