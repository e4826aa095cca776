//! Runtimes and laws from measurements.

pub mod law;
pub mod least_squares;
pub mod linear;
pub mod runtime;
