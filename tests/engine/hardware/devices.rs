use std::collections::BTreeMap;

use rafter::answer::estimate;
use rafter::hardware::DeviceClass;
use rafter::profiles::DEVICES;
use rafter::scenario::Scenario;
use rafter::scenario::device::{PROFILES, engines};
use rafter::scenario::runtime::setup;

use crate::support::{assert_close, corpus, scenario};

fn usable_gb(link: &str) -> Option<f64> {
    scenario(link).device.usable_memory().map(rafter::units::Bytes::gb)
}

#[test]
fn every_profile_is_listed_sourced_and_plausible() {
    assert_eq!(PROFILES.len(), DEVICES.len(), "a profile has an unknown class");
    for device in PROFILES.iter() {
        let id = &device.id;
        assert!(
            [&device.name, &device.source, &device.architecture].iter().all(|it| !it.is_empty()),
            "{id}"
        );
        assert!(device.class.is_some(), "{id}");
        assert!(DEVICES[&device.board].board.is_empty(), "{id}");
        assert!(device.bandwidth_gb_s > 0.0 && device.memory_gb.is_sorted(), "{id}");
        assert!(device.memory_in_use_gb().is_some_and(|gb| device.memory_gb.contains(&gb)), "{id}");
        let is_smaller =
            |gb| device.memory_gb.contains(&gb) && Some(gb) < device.memory_in_use_gb();
        assert!(device.usual_memory_gb.is_none_or(is_smaller), "{id}");
        assert_eq!(device.pcie_gb_s.is_some(), device.class == Some(DeviceClass::Gpu), "{id}");
        assert_ne!(engines(device).count(), 1, "{id} is alone on its chip");
        assert!(engines(device).filter(|it| !it.aliases.is_empty()).count() <= 1, "{id}");
        let peaks: Vec<_> = device.tera_peaks().into_iter().flatten().collect();
        assert!(peaks.is_sorted(), "{id}: a narrower type is slower than a wider one");
        for gb in &device.memory_gb {
            let usable = usable_gb(&format!("device={id}&device.memory_gb={gb}")).unwrap();
            assert!(
                usable >= gb / 2.0 && usable < gb * 1.024_f64.powi(3),
                "{id} leaves {usable} of {gb} GB"
            );
        }
    }
}

#[test]
fn every_listed_device_answers_with_a_real_runtime_of_its_engine() {
    for device in PROFILES.iter() {
        let id = &device.id;
        let scenario = scenario(&format!("device={id}&model=qwen2.5-0.5b"));
        let engine = setup(&scenario).map(|it| it.driver().engine);
        assert_eq!(engine, Some(device.engine), "{id}");
        let estimate = estimate(&scenario).unwrap_or_else(|problem| panic!("{id}: {problem}"));
        assert!(estimate.total_ms > 0.0 && estimate.total_ms.is_finite(), "{id}");
        assert!(estimate.total_ms_range.is_some(), "{id}");
    }
}

#[test]
#[ignore = "needs RAFTER_CORPUS"]
fn the_profiles_hold_the_corpus_figures() {
    let rows = |file: &str| -> Vec<BTreeMap<String, String>> {
        let mut rows = csv::Reader::from_path(corpus().join(file)).unwrap();
        rows.deserialize().map(Result::unwrap).collect()
    };
    let mut devices = [rows("devices.csv"), rows("more-devices/devices.csv")].concat();
    for mut update in rows("more-devices/updates.csv") {
        update.retain(|_, value| !value.is_empty());
        devices.iter_mut().find(|row| row["id"] == update["id"]).unwrap().extend(update);
    }
    assert_eq!(devices.len(), 77 + 152);
    for row in devices {
        let (id, number) = (&row["id"], |column: &str| row.get(column)?.parse::<f64>().ok());
        let device = &DEVICES[id];
        let peaks = [
            "fp32_tflops",
            "fp16_tflops_dense",
            "int8_tops_dense",
            "fp8_tflops_dense",
            "fp4_tflops_dense",
        ];
        assert_eq!(
            [device.class.unwrap().id(), device.engine.id()],
            [&row["class"], &row["engine"]],
            "{id}"
        );
        let mut peaks = peaks.map(number);
        // The corpus gives an INT8 peak only to processors with VNNI.
        if device.architecture == "zen3" {
            peaks[2] = peaks[0].map(|fp32| 2.0 * fp32);
        }
        assert_eq!(device.tera_peaks(), peaks, "{id}");
        assert_eq!(
            [Some(device.bandwidth_gb_s), device.power_w, device.pcie_gb_s],
            ["bandwidth_gb_s", "power_w", "pcie_gb_s"].map(number),
            "{id}"
        );
        let memory: Vec<f64> = row["memory_gb"].split('|').flat_map(str::parse).collect();
        assert!(memory.is_empty() || device.memory_gb == memory, "{id}");
    }
}

#[test]
fn usable_memory_is_what_the_devices_logs_report() {
    for (link, logged_gb) in [
        ("device=rtx-3090", 25.0),
        ("device=rtx-4090", 25.0),
        ("device=apple-m1-max-32c&device.memory_gb=32", 26.8),
        ("device=apple-m2-10c&device.memory_gb=16", 12.71),
        ("device=apple-m2-10c&device.memory_gb=8", 5.73),
        // Linux and a CUDA context take 1.5 GB of what a Jetson reports.
        ("device=jetson-orin-nano-8gb-super", 7.98 - 1.5),
        ("device=jetson-agx-orin-64gb", 65.9 - 1.5),
    ] {
        assert_close(usable_gb(link).unwrap(), logged_gb, 0.005);
    }
}

#[test]
fn a_given_reserve_and_a_custom_memory_are_taken_exactly() {
    assert_eq!(usable_gb("device=apple-m2-10c&device.reserve_gb=2"), Some(22.0));
    assert_eq!(usable_gb("device=apple-m2-10c&device.memory_gb=1"), Some(0.0));
    assert_eq!(usable_gb("device=rtx-4090&device.memory_gb=3.5&device.reserve_gb=0"), Some(3.5));
    let custom = "device=custom&device.bandwidth_gb_s=50&device.fp16_tflops=1";
    assert_eq!(usable_gb(&format!("{custom}&device.memory_gb=3")), Some(3.0));
    assert_eq!(usable_gb(custom), None);
}

#[test]
fn a_pc_has_a_common_size_and_a_device_in_stored_links_keeps_its_own() {
    for (id, gb) in [
        ("amd-ryzen-9-9950x", 32.0),
        ("intel-core-i7-13700h", 16.0),
        ("rtx-4060-ti", 8.0),
        ("snapdragon-8-elite-gen-5-npu", 12.0),
        ("snapdragon-8-gen-3-cpu", 16.0),
        ("snapdragon-8-elite-npu", 16.0),
        ("apple-m2-10c", 24.0),
        ("ryzen-ai-max-395", 128.0),
    ] {
        assert_eq!(scenario(&format!("device={id}")).device.memory_gb, [gb], "{id}");
    }
}

#[test]
fn an_override_changes_one_figure_and_says_so() {
    let device = scenario("device=rtx-4090&device.fp16_tflops=165").device;
    assert_eq!((device.fp16_tflops, device.int8_tops), (Some(165.0), Some(660.0)));
    assert_close(device.bandwidth().0, 1008e9, 0.0);
    assert_eq!(device.name, "GeForce RTX 4090, edited");
}

#[test]
fn a_bad_device_is_refused_by_its_key() {
    let long_name = format!("device.name={}", "x".repeat(61));
    for (link, key) in [
        ("device=custom&device.fp16_tflops=1", "device.bandwidth_gb_s"),
        ("device=custom&device.bandwidth_gb_s=1", "device.fp16_tflops"),
        ("device.bandwidth_gb_s=0", "device.bandwidth_gb_s"),
        ("device.memory_gb=0", "device.memory_gb"),
        ("device.reserve_gb=64", "device.reserve_gb"),
        ("device.name=a%0Ab", "device.name"),
        (&long_name, "device.name"),
        ("compare=rtx-9999", "compare"),
        ("compare=custom", "compare"),
        ("compare=own2", "compare"),
        ("compare=rtx-3060,rtx-3070,rtx-3080,rtx-3090,rtx-4080,rtx-4090", "compare"),
        ("compare=own1&compare.own1=custom/bandwidth_gb_s:-1/fp16_tflops:1", "compare.own1"),
        ("target_loss=0", "target_loss"),
    ] {
        assert_eq!(Scenario::from_link(link).unwrap_err().key.as_deref(), Some(key), "{link}");
    }
}

#[test]
fn a_custom_gpu_with_a_listed_ones_two_figures_has_a_range_that_holds_its_speed() {
    let decode = |device: &str| {
        let keys = format!("workload=chat&model=qwen3-1.7b&runtime=llama.cpp&{device}");
        estimate(&scenario(&keys)).unwrap().decode.rate
    };
    for id in [
        "apple-m4-10c",
        "apple-m2-max-38c",
        "apple-a18",
        "rx-7800-xt",
        "rtx-4070",
        "jetson-agx-orin-64gb",
    ] {
        let listed = &DEVICES[id];
        let (bandwidth, peak) = (listed.bandwidth_gb_s, listed.fp16_tflops.unwrap());
        let custom =
            format!("device=custom&device.bandwidth_gb_s={bandwidth}&device.fp16_tflops={peak}");
        let [slow, fast] = decode(&custom).tokens_per_s_range.unwrap();
        assert!((slow..fast).contains(&decode(&format!("device={id}")).tokens_per_s), "{id}");
    }
}
