//! The fastest or the smallest design that is good enough.

use crate::cost::Budget;
use crate::search::{Corner, Found, Goal, Search};

#[derive(Clone, Copy)]
pub enum Measure {
    /// The time that is held against the budget.
    Time,
    Memory,
}

pub struct Least<'a> {
    search: &'a Search,
    budget: &'a Budget,
    max_loss: f64,
    measure: Measure,
    record: f64,
    found: Option<Found>,
}

impl<'a> Least<'a> {
    /// Among the designs that meet the budget with a loss of at most `max_loss`.
    pub fn find(
        measure: Measure,
        search: &'a Search,
        budget: &'a Budget,
        max_loss: f64,
    ) -> Option<Found> {
        let mut goal =
            Self { search, budget, max_loss, measure, record: f64::INFINITY, found: None };
        search.walk(&mut goal);
        goal.found
    }
}

impl Goal for Least<'_> {
    /// A range's slow end is never below the central time.
    fn wants(&self, corner: &Corner) -> bool {
        let bound = match self.measure {
            Measure::Time => corner.time.0,
            Measure::Memory => corner.memory.0,
        };
        bound < self.record && corner.loss <= self.max_loss && self.budget.allows(corner.time)
    }

    fn take(&mut self, found: Found) {
        let amount = match self.measure {
            Measure::Time => self.search.judged(self.budget, &found).0,
            Measure::Memory => found.cost.memory().0,
        };
        if amount < self.record && self.search.meets(self.budget, &found) {
            (self.record, self.found) = (amount, Some(found));
        }
    }
}
