//! The continuous optimum, a refitted law, roofline sweeps and the papers' findings.

pub mod findings;
pub mod fit_law;
pub mod optimum;
pub mod sweep;

pub use fit_law::{FittedLaw, fit_law};
pub use optimum::{OptimumResult, optimum};

/// The least and the greatest of some values.
fn ends(values: &[f64]) -> [f64; 2] {
    [f64::min, f64::max].map(|end| values.iter().copied().reduce(end).unwrap_or_default())
}
