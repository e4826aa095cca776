//! What the tests share.

use std::path::PathBuf;

use proptest::test_runner::{Config, RngSeed};
use rafter::scenario::{Keys, Scenario};

/// The device of the numpy reference, under the ideal runtime, with memory to spare.
pub const REFERENCE: &str = "device=custom&device.fp16_tflops=42.5&device.bandwidth_gb_s=204.8\
    &device.memory_gb=4000&runtime=ideal&weights=f16";

pub fn keys(link: &str) -> Keys {
    Keys::from_link(link).unwrap()
}

pub fn scenario(link: &str) -> Scenario {
    Scenario::from_link(link).unwrap_or_else(|problem| panic!("{link}: {problem}"))
}

/// The reference device, and then these keys.
pub fn on_reference(more: &str) -> Scenario {
    scenario(&format!("{REFERENCE}&{more}"))
}

/// The folder of real configs and measurements, for the checks that run only when it is named.
pub fn corpus() -> Option<PathBuf> {
    std::env::var_os("RAFTER_CORPUS").map(PathBuf::from)
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        max_shrink_iters: 20,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

#[track_caller]
pub fn assert_close(actual: f64, expected: f64, relative: f64) {
    assert!(
        (actual - expected).abs() <= relative * expected.abs(),
        "{actual} is not within a relative {relative} of {expected}"
    );
}
