//! Runtimes and laws from measurements.
