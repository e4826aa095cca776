//! The evaluator, the search and the scenario.

mod exactness;
mod inputs;
mod random;
mod reference;
mod roofline;
