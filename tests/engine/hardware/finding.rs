//! People find their device, or a model, by the names that they know.

use proptest::prelude::*;
use rafter::answer::Session;
use rafter::answer::list::list;
use rafter::report::{Choice, Control, Field, Part, matching, own_gpu};
use rafter::scenario::device::{PROFILES, aliases, named_in};
use rafter::scenario::{Scenario, Step};
use rafter::views::screen;

use crate::support::{keys, scenario, seeded};

/// The fields that the Model view always shows for this key.
fn fields(link: &str, key: &str) -> Vec<Field> {
    let inputs = screen(&keys(&format!("view=model&{link}")), &mut Session::default()).inputs;
    let parts = inputs.unwrap().settings.into_iter().flat_map(|group| group.parts);
    let fields = parts.flat_map(|part| if let Part::Fields(it) = part { it } else { Vec::new() });
    fields.filter(|field| field.key == key).collect()
}

fn offered(field: &Field) -> Vec<Choice> {
    let Control::Select(choices) = &field.control else { panic!("{} has no list", field.key) };
    choices.clone()
}

fn picker(key: &str) -> Vec<Choice> {
    offered(&fields("", key)[0])
}

fn found<'a>(choices: &'a [Choice], query: &str) -> Vec<&'a str> {
    matching(choices, query).into_iter().map(|it| it.choice.value.as_str()).collect()
}

#[test]
fn the_picker_puts_the_meant_device_first() {
    let choices = picker("device");
    for (query, first) in [
        ("4060", "rtx-4060"),
        ("4060ti", "rtx-4060-ti"),
        ("nvidia rtx4060 laptop", "rtx-4060-laptop"),
        ("7900 xt", "rx-7900-xt"),
        ("iphone 15", "apple-a16"),
        ("iPhone 15 Pro", "apple-a17-pro"),
        ("pixel 9", "tensor-g4-cpu"),
        ("samsung s24+", "snapdragon-8-gen-3-cpu"),
        ("780m", "radeon-780m"),
        ("i7 13700k", "intel-core-i7-13700k"),
        ("raspberry-pi5", "raspberry-pi-5"),
        ("  Orange PI ", "rk3588-cpu"),
        ("rk3588-npu", "rk3588-cpu"),
        ("my MacBook Air M2 13-inch", "apple-m2-10c"),
    ] {
        assert_eq!(found(&choices, query).first(), Some(&first), "{query}");
    }
    assert_eq!(found(&choices, "MacBook Air M2"), ["apple-m2-10c", "apple-m2-8c"]);
    let galaxy = matching(&choices, "Galaxy S25");
    let shown: Vec<_> = galaxy.iter().map(|it| (it.choice.label.as_str(), it.alias)).collect();
    assert_eq!(shown, [("Snapdragon 8 Elite", Some("Samsung Galaxy S25"))]);
    assert_eq!(found(&choices, "rtx 9999"), [""; 0]);
    assert!(matching(&choices, " ").into_iter().map(|it| it.choice).eq(&choices));
}

#[test]
fn an_amount_of_memory_in_the_query_comes_with_the_device() {
    let choices = picker("device");
    for (query, device, gb) in [
        ("RTX 5060 Ti 16GB", "rtx-5060-ti", Some(16.0)),
        ("4060 16gb", "rtx-4060-ti", Some(16.0)),
        ("MacBook Air M2 16GB", "apple-m2-10c", Some(16.0)),
        ("8 GB Raspberry Pi 5", "raspberry-pi-5", Some(8.0)),
        ("Galaxy S25 12GB", "snapdragon-8-elite-cpu", Some(12.0)),
        ("3060 8gb", "rtx-3060-8gb", None),
        ("3060 12gb", "rtx-3060", None),
        ("5060 ti", "rtx-5060-ti", None),
    ] {
        let first = matching(&choices, query)[0];
        assert_eq!((first.choice.value.as_str(), first.gb), (device, gb), "{query}");
    }
}

#[test]
fn a_policy_is_found_as_it_is_pronounced() {
    assert_eq!(found(&picker("workload"), "groot 1.6"), ["gr00t-n1.6"]);
}

#[test]
fn a_model_is_found_by_its_size_or_generation() {
    let labels = ["Gemma 3 4B", "Gemma 4 E2B", "Qwen3 14B", "Qwen2.5 0.5B", "TinyLlama 1.1B"];
    let choice =
        |label: &str| Choice { value: label.into(), label: label.into(), ..Choice::default() };
    let choices = labels.map(choice);
    assert_eq!(found(&choices, "gemma 4"), ["Gemma 4 E2B", "Gemma 3 4B"]);
    assert_eq!(found(&choices, "4b"), ["Gemma 3 4B"]);
    assert_eq!(found(&choices, "5b"), [""; 0]);
    assert_eq!(found(&choices, "qwen 3"), ["Qwen3 14B"]);
    assert_eq!(found(&choices, "llama"), ["TinyLlama 1.1B"]);

    let models = picker("model");
    let sized = found(&models, "14b");
    assert!(!sized.is_empty() && sized.iter().all(|id| id.contains("14b")), "{sized:?}");
    assert!(found(&models, "gemma 4")[0].starts_with("gemma-4"));
}

#[test]
fn every_name_and_alias_finds_its_device_among_the_first_few() {
    let choices = picker("device");
    for device in PROFILES.iter() {
        let label = if device.chip.is_empty() { &device.name } else { &device.chip };
        for name in aliases(device).iter().chain([&device.name]) {
            let place = matching(&choices, name).iter().position(|it| it.choice.label == *label);
            assert!(place.is_some_and(|place| place < 8), "{name}: {place:?}");
            assert!(named_in(name).contains(&device), "{name}");
        }
    }
}

#[test]
fn the_browsers_name_for_a_gpu_offers_that_gpu_or_nothing() {
    let choices = picker("device");
    let windows = |gpu: &str| format!("ANGLE (Vendor, {gpu} Direct3D11 vs_5_0 ps_5_0, D3D11)");
    let mac =
        |gpu: &str| format!("ANGLE (Apple, ANGLE Metal Renderer: {gpu}, Unspecified Version)");
    let cases: [(String, &[&str]); 18] = [
        (windows("NVIDIA GeForce RTX 4060 Laptop GPU"), &["rtx-4060-laptop"]),
        (windows("NVIDIA GeForce RTX 4060 (0x00002882)"), &["rtx-4060"]),
        (windows("NVIDIA GeForce RTX 4070 Ti SUPER"), &["rtx-4070-ti-super"]),
        (windows("NVIDIA GeForce RTX 3060"), &["rtx-3060", "rtx-3060-8gb"]),
        (windows("AMD Radeon RX 7900 XTX"), &["rx-7900-xtx"]),
        (windows("AMD Radeon(TM) 780M"), &["radeon-780m"]),
        (windows("Intel(R) Iris(R) Xe Graphics"), &["intel-iris-xe-96eu"]),
        (windows("Intel(R) Arc(TM) A770 Graphics"), &["arc-a770"]),
        (mac("Apple M2"), &["apple-m2-10c", "apple-m2-8c"]),
        (mac("Apple M4 Max"), &["apple-m4-max-32c", "apple-m4-max-40c"]),
        ("NVIDIA GeForce RTX 3090/PCIe/SSE2".into(), &["rtx-3090"]),
        ("ANGLE (Qualcomm, Adreno (TM) 830, OpenGL ES 3.2)".into(), &["snapdragon-8-elite-gpu"]),
        (windows("NVIDIA GeForce RTX 3050 Ti Laptop GPU"), &[]),
        (windows("NVIDIA GeForce RTX 2060 with Max-Q Design"), &[]),
        (windows("AMD Radeon(TM) Graphics"), &[]),
        ("Apple M1, or similar".into(), &[]),
        ("Apple GPU".into(), &[]),
        (
            "ANGLE (Google, Vulkan 1.3.0 (SwiftShader Device (Subzero)), SwiftShader driver)"
                .into(),
            &[],
        ),
    ];
    for (renderer, expected) in cases {
        let own: Vec<_> = own_gpu(&choices, &renderer).into_iter().map(|it| it.value).collect();
        assert_eq!(own, expected, "{renderer}");
    }
}

#[test]
fn a_log_names_a_processor_or_a_card_of_one_size() {
    let ids = |text| named_in(text).iter().map(|it| it.id.as_str()).collect::<Vec<_>>();
    assert_eq!(ids("AMD Ryzen 9 7950X 16-Core Processor"), ["amd-ryzen-9-7950x"]);
    assert_eq!(ids("NVIDIA GeForce RTX 3080 12GB"), ["rtx-3080-12gb"]);
    assert_eq!(ids("AMD Ryzen 9 7950X3D 16-Core Processor"), [""; 0]);
    assert_eq!(ids("NVIDIA A100-SXM4-40GB"), [""; 0]);
}

#[test]
fn a_chip_is_one_entry_whose_engine_is_a_field_that_keeps_the_memory() {
    let link = "device=snapdragon-8-elite-npu&device.memory_gb=12&device.bandwidth_gb_s=70";
    let [chips, engine] = &fields(link, "device")[..] else { panic!("no engine field") };
    let entries = offered(chips).into_iter().filter(|it| it.label == "Snapdragon 8 Elite");
    assert_eq!(entries.map(|it| it.value).collect::<Vec<_>>(), [chips.value.as_str()]);
    let engines = offered(engine);
    assert_eq!(engines.iter().map(|it| &it.label).collect::<Vec<_>>(), ["CPU", "GPU", "NPU"]);

    let change = keys(&format!("{}=&device={}", engine.resets.join("=&"), engines[0].value));
    let switched = scenario(link).with(&change).unwrap();
    assert_eq!(switched.keys, scenario("device=snapdragon-8-elite-cpu&device.memory_gb=12").keys);
    assert_eq!(fields("device=rtx-4090", "device").len(), 1);
}

#[test]
fn a_name_in_place_of_an_id_suggests_the_ids() {
    for (link, ids) in [
        ("device=MacBook%20Air%20M2", "apple-m2-10c or apple-m2-8c"),
        ("device=4060", "rtx-4060"),
        ("compare=iphone%2017", "apple-a19"),
        ("device=NVIDIA%20GeForce%20RTX%203090/PCIe", "rtx-3090"),
        (
            "device=galaxy-s25",
            "snapdragon-8-elite-cpu or snapdragon-8-elite-gpu or snapdragon-8-elite-npu",
        ),
    ] {
        let message = Scenario::from_link(link).unwrap_err().message;
        assert!(message.ends_with(&format!("did you mean {ids}?")), "{message}");
    }
    let listed = list().devices.into_iter().find(|it| it.id == "snapdragon-8-elite-npu").unwrap();
    assert!(listed.device.aliases.iter().any(|it| it == "Samsung Galaxy S25"));
}

#[test]
fn neither_case_nor_stray_spaces_change_what_is_found() {
    let choices = picker("device");
    proptest!(seeded(64), |(query in "[a-z0-9é .+()-]{1,8}")| {
        let sloppy = format!("\u{a0}{}\t", query.to_uppercase().replace(' ', "  "));
        prop_assert_eq!(found(&choices, &sloppy), found(&choices, &query));
    });
}

#[test]
fn a_device_that_is_chosen_has_its_usual_memory_and_a_stored_link_keeps_the_default() {
    let choices = picker("device");
    for (query, usual, stored) in [
        ("MacBook Air M2", 8.0, 24.0),
        ("Mac mini M4", 16.0, 32.0),
        ("Galaxy S25", 12.0, 16.0),
        ("Raspberry Pi 5", 8.0, 16.0),
        ("RTX 4090", 24.0, 24.0),
    ] {
        let Choice { value, needs, .. } = matching(&choices, query)[0].choice;
        let chosen = scenario("").with(&needs.clone().with("device", value)).unwrap();
        assert_eq!(scenario(&chosen.link()).device.memory_in_use_gb(), Some(usual), "{query}");
        assert_eq!(
            scenario(&format!("v=1&device={value}")).device.memory_in_use_gb(),
            Some(stored)
        );
    }
}

#[test]
fn the_usual_memory_does_not_count_as_the_users_own_setting() {
    for (gb, is_own) in [(8, false), (4, true)] {
        let link = format!("device=raspberry-pi-5&device.memory_gb={gb}");
        assert_eq!(fields(&link, "device.memory_gb")[0].changed, is_own);
        let lost = Step::change(&scenario(&link).keys, &keys("device=raspberry-pi-4")).lost;
        assert_eq!(lost.iter().any(|it| it.contains("Your own figures")), is_own, "{lost:?}");
    }
}
