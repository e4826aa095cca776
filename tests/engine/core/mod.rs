//! The evaluator, the search and the scenario.

mod exactness;
mod inputs;
mod policies;
mod random;
mod reference;
mod roofline;
