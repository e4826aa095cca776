//! The evaluator, the search and the scenario.

mod exactness;
mod inputs;
mod links;
mod manual;
mod policies;
mod random;
mod reference;
mod robustness;
mod roofline;
