//! The continuous optimum, a refitted law, roofline sweeps and the papers' findings.

pub mod findings;
pub mod fit_law;
pub mod optimum;
pub mod sweep;

pub use fit_law::{FittedLaw, fit_law};
pub use optimum::{OptimumResult, optimum};
