//! The quality index of released models, which `make fit` writes.

use std::sync::LazyLock;

use indexmap::IndexMap;

use super::format_costs::format_points;
use super::models::{MODELS, Mode};
use crate::law::Z_80;
use crate::model::Format;
use crate::order::inserted;

/// Models within so many points are too close to call.
pub const CLOSE: f64 = 5.0;

/// A format's cost is given for a model of this size, and changes with this power of the size.
const COSTED_PARAMS: f64 = 8e9;
const COST_EXPONENT: f64 = -0.32;
/// The 80% range of a format's cost reaches this factor either way.
const COST_FACTOR: f64 = 2.5;

/// By the id of a preset and its mode. A model with too few scores has none.
pub static RATINGS: LazyLock<IndexMap<(&str, Mode), Rating>> = LazyLock::new(|| {
    let rows = include_str!("../../profiles/quality/index.csv").lines().skip(1);
    inserted(rows.map(|row| read(row).expect("the index is checked by a test")))
});

/// Of a model as it was released.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    pub index: f64,
    /// The standard error.
    pub error: f64,
    /// Whether anyone but makers of models has measured it.
    pub is_independent: bool,
    /// Whether it is a direct mode that was inferred from the thinking one.
    pub is_inferred: bool,
}

/// Of a model in a number format.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quality {
    pub mode: Mode,
    pub rating: Rating,
    /// The points that the format takes.
    pub cost: f64,
}

impl Quality {
    /// In the `wanted` mode if the preset has it, and else in its only one. Absent if it is unrated.
    pub fn of(id: &str, wanted: Mode, params: f64, format: &Format) -> Option<Self> {
        let ((mode, rating), preset) = (Self::rating(id, wanted)?, &MODELS[id]);
        let at_8b =
            if preset.native.as_ref() == Some(format) { 0.0 } else { format_points(format) };
        Some(Self { mode, rating, cost: at_8b * (params / COSTED_PARAMS).powf(COST_EXPONENT) })
    }

    /// The mode in which a preset answers, and its rating there.
    pub fn rating(id: &str, wanted: Mode) -> Option<(Mode, Rating)> {
        let (id, preset) = MODELS.get_key_value(id)?;
        let mode = preset.answers.mode(wanted);
        Some((mode, *RATINGS.get(&(id.as_str(), mode))?))
    }

    pub fn value(&self) -> f64 {
        self.rating.index - self.cost
    }

    /// The 80% range.
    pub fn range(&self) -> [f64; 2] {
        let reach = |factor: f64| (Z_80 * self.rating.error).hypot(self.cost * (factor - 1.0));
        [self.value() - reach(COST_FACTOR), self.value() + reach(1.0 / COST_FACTOR)]
    }
}

fn read(row: &str) -> Option<((&str, Mode), Rating)> {
    let mut cells = row.split(',');
    let entry = (cells.next()?, cells.next()?.parse().ok()?);
    let rating = Rating {
        index: cells.next()?.parse().ok()?,
        error: cells.next()?.parse().ok()?,
        is_independent: cells.next()? == "1",
        is_inferred: cells.next()? == "1",
    };
    Some((entry, rating))
}
