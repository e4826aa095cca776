//! The engine's tests, in one binary so that they link once.

mod cli;
mod core;
mod hardware;
mod models;
mod papers;
mod runtimes;
mod support;
mod views;
