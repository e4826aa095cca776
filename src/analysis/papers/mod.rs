//! The continuous optimum, sweeps and the bootstrap.
