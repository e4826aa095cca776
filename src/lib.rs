//! Rafter: a per-operator roofline joined to an architecture loss law.
//!
//! Each module imports only those listed above it.

pub mod units;

pub mod precision;

pub mod model;

pub mod workload;

pub mod hardware;

pub mod cost;

pub mod law;

pub mod search;

pub mod profiles;

pub mod formats;

pub mod fit;

pub mod analysis;

pub mod scenario;

pub mod report;

pub mod answer;

pub mod charts;

pub mod export;

pub mod views;

pub mod commands;

#[cfg(feature = "web")]
pub mod ui;
