//! What a click keeps, what it gives up, and what it says of that.

use rafter::answer::{self, File};
use rafter::scenario::calibration::removal;
use rafter::scenario::hardware::RankBy;
use rafter::scenario::{Keys, Scenario, Step};
use rafter::views::Command;
use rafter::views::calibrate::CalibrateCommand;
use rafter::views::hardware::{CompareCommand, RankCommand, SizeCommand};

use crate::support::{keys, scenario, words};

pub const CALIBRATION: &str = "calibrate.prefill_tokens_per_s=900&calibrate.decode_tokens_per_s=40";
const SHAPE: &str = r#""model_type": "qwen3", "num_hidden_layers": 4, "hidden_size": 1024,
    "num_attention_heads": 8, "num_key_value_heads": 2, "head_dim": 128, "intermediate_size": 2048,
    "vocab_size": 32000"#;
const DESIGN: &str = "l8-d1024-f2048-e1/1-kv2-hd64-v151936";

/// The scenario after a change, and all that is said to be lost.
fn after(before: &Scenario, change: &str) -> (Scenario, String) {
    let Step { keys, lost } = Step::change(&before.keys, &keys(change));
    (Scenario::new(&keys).unwrap(), lost.join(" "))
}

pub fn calibrated(link: &str) -> Scenario {
    scenario(
        &answer::calibrate::calibrate(&scenario(&format!("{link}&{CALIBRATION}")), Vec::new())
            .unwrap()
            .link,
    )
}

pub fn imported(before: &Scenario, more: &str) -> Scenario {
    let file = File::new("mine.json", format!("{{ {SHAPE} {more} }}"));
    scenario(&answer::model::import(before, vec![file]).unwrap().link)
}

#[track_caller]
fn assert_holds(scenario: &Scenario, link: &str) {
    for (name, value) in keys(link).iter() {
        assert_eq!(scenario.keys.get(name).unwrap_or_default(), value, "{name}");
    }
}

#[test]
fn another_board_keeps_the_runtime_formats_and_limits_that_still_hold() {
    let chosen =
        "runtime=llama.cpp&weights=q6_k&kv=q8_0&max_gb=3&min_hz=4&cameras=2&runtime.chunk=64";
    let (moved, lost) = after(&scenario(chosen), "device=jetson-orin-nx-16gb");
    assert_holds(&moved, chosen);
    assert_eq!(lost, "");

    let (on_npu, lost) = after(&moved, "device=rk3588-npu");
    assert!(answer::estimate(&on_npu).unwrap().judgement.runs);
    for named in ["“Runtime” was llama.cpp", "“Weights” was Q6_K", "“KV cache” was Q8_0"]
    {
        assert!(lost.contains(named), "{lost}");
    }
}

#[test]
fn a_policy_brings_its_model_and_runtime_and_takes_them_away_again() {
    let board = scenario("device=jetson-orin-nx-16gb");
    let (policy, _) = after(&board, "workload=pi0");
    assert_eq!(policy.keys, scenario("device=jetson-orin-nx-16gb&workload=pi0").keys);
    assert_eq!(after(&policy, "workload=robot").0.keys, board.keys);
    assert_eq!(
        after(&policy, "workload=chat").0.keys,
        scenario("device=jetson-orin-nx-16gb&workload=chat").keys
    );
}

#[test]
fn a_preset_keeps_what_is_the_users_and_names_what_it_replaces() {
    let own = "cameras=1&min_hz=8&max_gb=3&batch=2";
    let (policy, _) = after(&scenario(&format!("workload=pi0&{own}")), "workload=smolvla");
    assert_holds(&policy, own);
    assert_holds(&after(&policy, "workload=smolvla").0, "cameras=2&min_hz=5&batch=1");

    let (chat, lost) = after(&scenario("max_ms=250&max_gb=3&kv=q8_0"), "workload=chat");
    assert_holds(&chat, "max_ms=none&max_gb=3&kv=q8_0&context=4096");
    assert_eq!(lost, "“Time” was 250 ms, and is now not set.");
}

#[test]
fn the_pick_tab_opens_on_a_chat_unless_the_request_was_touched() {
    let (opened, lost) = after(&scenario("device=rtx-4090"), "view=pick");
    assert_eq!((opened.workload, lost), (scenario("workload=chat").workload, String::new()));
    assert_holds(&after(&scenario("max_ms=250"), "view=pick").0, "workload=robot&max_ms=250");
}

#[test]
fn a_calibration_waits_for_its_device_and_leaves_nothing_when_removed() {
    let (plain, own) = (scenario("device=rtx-4090"), calibrated("device=rtx-4090"));
    let (away, lost) = after(&own, "device=rtx-3090");
    assert!(lost.contains("returns with llama.cpp on"), "{lost}");
    assert_eq!(away.runtime, scenario("device=rtx-3090").runtime);

    let (ideal, _) = after(&own, "runtime=ideal");
    assert_eq!(after(&ideal, "runtime=llama.cpp").0.keys, own.keys);
    let (back, lost) = after(&away, "device=rtx-4090");
    assert_eq!((&back.keys, lost.as_str()), (&own.keys, ""));
    let removed = Step::change(&back.keys, &removal(&back.keys));
    assert_eq!(
        (Scenario::new(&removed.keys).unwrap().keys, removed.lost),
        (plain.keys, Vec::new())
    );
}

#[test]
fn opening_another_scenario_keeps_ones_own_law_and_calibration_within_reach() {
    let law = "law=custom&law.coefficients=9.96,1.63,0,1.09,-0.33,500,0.97,0.17,0,0.05,2.53";
    let own = calibrated(&format!("device=rtx-4090&{law}"));
    let finding = scenario("runtime=ideal&law=paper");
    let step = Step::open(&own.keys, &finding.keys);
    let opened = Scenario::new(&step.keys).unwrap();
    assert_eq!(opened.search().unwrap(), finding.search().unwrap());
    assert!(step.lost.join(" ").contains("“Loss law” was Your own"), "{:?}", step.lost);
    let (back, _) = after(&opened, "device=rtx-4090&runtime=llama.cpp&law=custom");
    assert_eq!((back.runtime, back.law.form), (own.runtime, own.law.form));
}

#[test]
fn an_import_does_not_depend_on_the_one_before_it_or_on_when_the_board_was_chosen() {
    let fresh = scenario("");
    let fp8 =
        r#", "quantization_config": { "quant_method": "fp8", "activation_scheme": "dynamic" }"#;
    let bf16 = r#", "torch_dtype": "bfloat16""#;
    let first = imported(&fresh, fp8);
    assert_ne!(first.formats, fresh.formats);
    assert_eq!(imported(&first, bf16).keys, imported(&fresh, bf16).keys);

    let board = "device=jetson-orin-nx-16gb";
    assert_eq!(after(&imported(&fresh, bf16), board).0.keys, imported(&scenario(board), bf16).keys);
}

#[test]
fn an_imports_warnings_stay_in_the_link_and_an_edit_shows_in_its_name() {
    let own = imported(&scenario(""), r#", "audio_config": { "hidden_size": 64 }"#);
    let warnings = answer::estimate(&own).unwrap().warnings;
    assert!(words(&warnings).iter().any(|it| it.contains("tower is not counted")), "{warnings:?}");

    let (edited, lost) = after(&after(&own, "model.layers=6").0, "model.layers=8");
    assert_eq!((edited.model.name.as_str(), lost.as_str()), ("mine (edited)", ""));
    let (other, lost) = after(&edited, "model=qwen3-4b");
    assert!(other.import_warnings.is_empty() && lost.contains("mine (edited)"), "{lost}");
}

#[test]
fn a_selected_design_stays_only_while_it_could_be_the_answer() {
    let space =
        "space.layers=8,16&space.width=1024&space.ffn_ratio=2&space.experts=1/1&space.kv_heads=2";
    let selected = scenario(&format!("{space}&max_ms=5000&design={DESIGN}"));
    for change in ["space.layers=16", "space.vocab=32000", "max_ms=1", "max_gb=0.01"] {
        let (now, lost) = after(&selected, change);
        assert!(now.picks.selected.is_none() && lost.contains("selected"), "{change}");
    }
    for change in ["max_ms=4000", "theme=dark", "view=model&max_ms=1"] {
        assert!(after(&selected, change).0.picks.selected.is_some(), "{change}");
    }
}

#[test]
fn a_faulty_value_stays_as_typed_through_other_changes_and_takes_nothing_with_it() {
    let own = calibrated("device=rtx-4090");
    let faulty = Step::change(&own.keys, &Keys::default().with("max_ms", "x"));
    let moved = Step::change(&faulty.keys, &keys("prompt=64"));
    assert_eq!((moved.keys.get("max_ms"), faulty.lost.len()), (Some("x"), 0));
    let misspelt = Step::change(&own.keys, &keys("device=rtx-409"));
    assert_eq!(misspelt.keys.get("runtime.fit"), own.keys.get("runtime.fit"));
}

#[test]
fn one_training_budget_says_that_it_replaces_the_other() {
    let (hours, lost) = after(&scenario("train.tokens=1T"), "train.gpu_hours=50");
    assert!(lost.contains("replaces “Train on”"), "{lost}");
    assert!(after(&hours, "train.tokens=2T").1.contains("which was 50"));
    assert_eq!(after(&scenario(""), "train.gpu_hours=50").1, "");
}

#[test]
fn hardware_asks_about_the_model_that_was_just_checked() {
    let judged_by = |from: &str| after(&scenario(from), "view=hardware").0.hardware.rank_by;
    assert_eq!(judged_by("view=model&model=qwen3-4b"), RankBy::Model);
    assert_eq!([judged_by("view=design"), judged_by("view=model")], [RankBy::Loss; 2]);
}

#[test]
fn a_model_that_was_released_in_four_bits_brings_its_format() {
    let weights = |it: &Scenario| it.formats.weights.to_string();
    let with_model = |it: &Scenario, id: &str| it.with(&keys(&format!("model={id}"))).unwrap();
    let card = "view=model&workload=chat&device=h100-sxm";
    let (plain, own) = (scenario(card), scenario(&format!("{card}&model=gpt-oss-120b")));
    assert!(weights(&own) == "mxfp4" && answer::estimate(&own).unwrap().memory.fits);
    assert_eq!(with_model(&plain, "gpt-oss-120b").keys, own.keys);
    assert_eq!(weights(&with_model(&own, "qwen3-8b")), weights(&plain));
    let chosen = scenario(&format!("{card}&weights=q8_0"));
    assert_eq!(weights(&with_model(&chosen, "gpt-oss-120b")), "q8_0");
    for view in ["", "view=design", "view=hardware"] {
        let elsewhere =
            scenario(&format!("{view}&workload=chat&device=h100-sxm&model=gpt-oss-20b"));
        assert_eq!(weights(&elsewhere), weights(&plain));
    }
    let designing = own.with(&keys("view=design")).unwrap();
    assert_eq!(weights(&with_model(&designing, "qwen3-8b")), weights(&plain));
    let listed = |it: &Scenario| answer::model::released(it).unwrap().models;
    assert_eq!(listed(&own), listed(&plain));
    assert_eq!(listed(&scenario("workload=chat&device=h100-sxm")), listed(&plain));
    assert!(listed(&plain).iter().any(|it| it.id == "gpt-oss-120b" && it.fits));
}

#[test]
fn a_models_own_format_holds_in_every_view_that_asks_about_it_and_in_no_other() {
    let weights =
        |it: &Scenario, change| it.with(&keys(change)).unwrap().formats.weights.to_string();
    let designing = scenario("workload=chat&device=h100-sxm&model=gpt-oss-20b");
    for about_it in ["view=model", "view=calibrate", "view=hardware&rank_by=model"] {
        let there = designing.with(&keys(about_it)).unwrap();
        assert_eq!(weights(&there, ""), "mxfp4", "{about_it}");
        assert_eq!(weights(&there, "view=design"), "q4_k_m", "{about_it}");
        assert_eq!(weights(&designing.with(&keys("weights=q8_0")).unwrap(), about_it), "q8_0");
    }
    let comparing = scenario("view=hardware&workload=chat&device=h100-sxm");
    assert_eq!(weights(&comparing, "model=gpt-oss-20b"), "mxfp4");
    assert_eq!(weights(&designing, "view=hardware"), "q4_k_m");
    let checking_a_design = designing.with(&keys(&format!("view=model&design={DESIGN}"))).unwrap();
    assert_eq!(weights(&checking_a_design, ""), "q4_k_m");
}

#[test]
fn a_command_that_asks_about_a_model_takes_its_own_format() {
    fn weights<C: Command>(more: &str) -> String {
        let typed = keys(&format!("workload=chat&device=h100-sxm&model=gpt-oss-20b&{more}"));
        Scenario::new(&C::inputs(Keys::default(), &typed)).unwrap().formats.weights.to_string()
    }
    assert_eq!(weights::<RankCommand>("rank_by=model"), "mxfp4");
    assert_eq!(weights::<CompareCommand>("rank_by=model"), "mxfp4");
    assert_eq!(weights::<SizeCommand>(""), "mxfp4");
    assert_eq!(weights::<CalibrateCommand>(""), "mxfp4");
    assert_eq!(weights::<RankCommand>(""), "q4_k_m");
    assert_eq!(weights::<SizeCommand>("law=pooled&target_loss=2.5"), "q4_k_m");
}

#[test]
fn a_model_that_is_chosen_in_the_hardware_view_is_what_devices_are_judged_by() {
    let judged_by = |change| after(&scenario("view=hardware"), change).0.hardware.rank_by;
    for change in ["model=qwen3-8b", "workload=pi0.5", "workload=openvla"] {
        assert_eq!(judged_by(change), RankBy::Model, "{change}");
    }
    for change in ["workload=chat", "workload=pi0.5&rank_by=loss"] {
        assert_eq!(judged_by(change), RankBy::Loss, "{change}");
    }
}
