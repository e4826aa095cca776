//! Answers about hardware.
