//! The evaluator, the search and the scenario.

mod exactness;
mod inputs;
mod manual;
mod policies;
mod random;
mod reference;
mod robustness;
mod roofline;
