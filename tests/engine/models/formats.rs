//! Number formats at their real size.

use rafter::model::Format;
use rafter::scenario::Scenario;

use super::estimate;
use crate::support::{assert_close, on_reference};

/// Llama-3.1-8B: the matrices of its layers, its two tables, and its norms.
const LAYERS: f64 = 6_979_321_856.0;
const TABLES: f64 = 2.0 * 525_336_576.0;
const NORMS: f64 = 266_240.0;

fn bits(model: &str, weights: &str) -> f64 {
    let estimate = estimate(&format!("model={model}&weights={weights}"));
    8.0 * estimate.memory.weights_bytes / estimate.params.total
}

#[test]
fn rows_that_do_not_divide_by_256_fall_back_to_wider_types() {
    assert_close(bits("qwen2.5-0.5b", "q4_k_m"), 6.35, 1e-3);
    assert_close(bits("llama-3.1-8b", "q4_k_m"), 4.89, 1e-3);
}

#[test]
fn grouped_formats_carry_their_scales_and_keep_or_pack_the_tables() {
    for (weights, layers, tables) in [
        ("int4-awq", 4.0 + 20.0 / 128.0, 16.0),
        ("int4-awq-g32", 4.0 + 20.0 / 32.0, 16.0),
        ("int8-gptq", 8.0 + 24.0 / 128.0, 16.0),
        ("w4a16", 4.125, 16.0),
        ("nvfp4", 4.5, 16.0),
        ("mlx-4bit", 4.5, 4.5),
        ("MLX-5bit-g32", 6.0, 6.0),
        ("W8A8", 8.0, 8.0),
    ] {
        let expected =
            (LAYERS * layers + TABLES * tables + NORMS * 16.0) / (LAYERS + TABLES + NORMS);
        assert_close(bits("llama-3.1-8b", weights), expected, 1e-12);
    }
}

#[test]
fn gpt_oss_in_mxfp4_is_the_size_of_its_published_gguf() {
    let weights = estimate("model=gpt-oss-20b&weights=mxfp4").memory.weights_bytes;
    assert_close(weights / 2f64.powi(30), 11.27, 1e-3);
}

#[test]
fn the_cache_has_a_format_of_its_own() {
    let [wide, narrow] = ["f16", "Q8_0"].map(|kv| estimate(&format!("kv={kv}&cached=30000")));
    assert_close(narrow.memory.kv_bytes, wide.memory.kv_bytes * 8.5 / 16.0, 1e-12);
    assert_close(narrow.memory.weights_bytes, wide.memory.weights_bytes, 0.0);
    assert!(narrow.decode.step_ms < wide.decode.step_ms);
}

#[test]
fn only_formats_with_narrow_activations_get_the_faster_peak() {
    let peak =
        |weights| estimate(&format!("device.int8_tops=85&weights={weights}")).roof.peak_tflops;
    for (weights, tflops) in [("int8", 85.0), ("q4_k_m", 85.0), ("int4-awq", 42.5), ("mlx", 42.5)] {
        assert_close(peak(weights), tflops, 1e-12);
    }
}

#[test]
fn every_format_survives_its_name_its_label_and_the_link() {
    let typed = ["mlx-3bit-g128", "int3-gptq-g0", "w8a16-g32"].map(|it| it.parse().unwrap());
    for format in Format::offered().into_iter().chain(typed) {
        assert_eq!(format.label().parse(), Ok(format.clone()));
        let link = on_reference(&format!("weights={}", format.label())).link();
        assert_eq!(Scenario::from_link(&link).unwrap().formats.weights, format);
    }
}

#[test]
fn an_unknown_format_is_refused_by_its_key() {
    for link in ["weights=q4_k_z", "weights=mlx-4bit-g0", "weights=int9-awq", "kv=", "kv=é"] {
        let problem = Scenario::from_link(link).unwrap_err();
        assert_eq!(problem.key.as_deref(), link.split('=').next());
    }
}
