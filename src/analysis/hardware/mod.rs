//! Searches over hardware.
