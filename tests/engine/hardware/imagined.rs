//! The range of a chip that nobody measured.

use rafter::analysis::hardware::Chip;
use rafter::answer::hardware::Chips;
use rafter::answer::{Estimate, estimate};

use crate::support::{assert_close, scenario};

const ON_MEASURED: &str = "model=llama-3.1-8b&weights=q4_k_m&device=jetson-agx-orin-64gb";
/// A Jetson of the same architecture, on which llama.cpp has no published speed.
const ON_UNMEASURED: &str = "model=llama-3.1-8b&weights=q4_k_m&device=jetson-orin-nx-16gb";
const CALIBRATED: &str =
    "runtime.fit=bandwidth:0.6&runtime.measured=llama-3.1-8b:q4_k_m:pp512/900:tg128/25";

/// The slow end over the central time, in prefill and in decode.
fn margins(link: &str) -> [f64; 2] {
    let Estimate { prefill, decode, .. } = estimate(&scenario(link)).unwrap();
    [prefill.rate, decode.rate].map(|it| it.tokens_per_s / it.tokens_per_s_range.unwrap()[0])
}

#[track_caller]
fn assert_same_margins(one: &str, other: &str) {
    for (one, other) in margins(one).into_iter().zip(margins(other)) {
        assert_close(one, other, 1e-9);
    }
}

#[test]
fn an_edited_device_keeps_its_range_only_while_it_resembles_its_profile() {
    let (measured, unmeasured) = (margins(ON_MEASURED), margins(ON_UNMEASURED));
    assert!(unmeasured[0] > measured[0] && unmeasured[1] > measured[1]);
    for edit in ["bandwidth_gb_s=190", "fp16_tflops=45", "memory_gb=16", "name=Mine"] {
        assert_same_margins(&format!("{ON_MEASURED}&device.{edit}"), ON_MEASURED);
    }
    for edit in ["bandwidth_gb_s=180", "bandwidth_gb_s=2000", "int8_tops=20", "fp4_tflops=170"] {
        assert_same_margins(&format!("{ON_MEASURED}&device.{edit}"), ON_UNMEASURED);
    }
}

#[test]
fn a_phone_with_an_effective_peak_is_still_the_measured_one() {
    let evidence = |link| estimate(&scenario(link)).unwrap().evidence.unwrap();
    assert!(evidence("device=snapdragon-8-elite-gpu").contains(" on this device)"));
    let edited = evidence("device=snapdragon-8-elite-gpu&device.fp16_tflops=50");
    assert!(edited.contains("none on this device"), "{edited}");
}

#[test]
fn a_chip_is_unmeasured_even_when_the_device_is_calibrated() {
    let start = scenario(&format!("{ON_MEASURED}&{CALIBRATED}"));
    let (mut chips, chip) =
        (Chips::new(&start).unwrap(), Chip { bandwidth_gb_s: 800.0, tflops: 200.0 });
    let there = start.with(&chips.change(chip, None)).unwrap();
    assert_same_margins(&there.link(), ON_UNMEASURED);
    assert_eq!(there.keys.get("runtime.fit"), start.keys.get("runtime.fit"));
    assert_eq!(chips.rounded_search(chip).evaluator, there.evaluator().unwrap());
}
