//! The analyses of Sun et al. (arXiv 2602.10377) and of Bi et al. (arXiv 2602.11506).

pub mod band;
mod geometric;
pub mod optimum;
pub mod outside;
pub mod potential;
