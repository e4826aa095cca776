//! Rafter: a per-operator roofline joined to an architecture loss law.
//!
//! Each module imports only those listed above it.

pub mod scenario;

pub mod report;

pub mod charts;

pub mod export;

#[cfg(feature = "web")]
pub mod ui;
