//! The evaluator, the search and the scenario.

mod reference;
