use rafter::answer::estimate;
use rafter::answer::hardware::{Remedies, Remedy, remedies};
use rafter::scenario::hardware::RankBy;
use rafter::scenario::{Keys, Scenario};

use super::{SMALL_SPACE, best, panel};
use crate::support::scenario;

fn named<'a>(remedies: &'a [Remedy], start: &str) -> &'a Keys {
    &remedies.iter().find(|it| it.label.starts_with(start)).expect(start).change
}

fn met(scenario: &Scenario, change: &Keys) -> bool {
    estimate(&scenario.with(change).unwrap()).unwrap().budget.met
}

#[test]
fn each_remedy_meets_the_budget_and_one_token_more_does_not() {
    for platform in ["runtime=ideal&weights=f16", "device=jetson-orin-nano-8gb-super"] {
        let ms = estimate(&scenario(platform)).unwrap().budget.ms;
        let late = scenario(&format!("{platform}&max_ms={}", 0.9 * ms));
        let remedies = remedies(&late, RankBy::Model);
        assert!(remedies.iter().all(|remedy| met(&late, &remedy.change)));
        assert!(named(&remedies, "Switch to").get("device").is_some());
        for (start, key) in
            [("Cut the prompt", "prompt"), ("Cut the output", "output"), ("Cache", "prompt")]
        {
            let mut change = named(&remedies, start).clone();
            let count: u32 = change.get(key).unwrap().parse().unwrap();
            change.set(key, count + 1);
            if start == "Cache" {
                assert_eq!(change.get("cached"), Some((1024 - count).to_string().as_str()));
                change.set("cached", 1023 - count);
            }
            assert!(!met(&late, &change), "{start} on {platform}");
        }
    }
}

#[test]
fn the_format_on_offer_keeps_the_most_bits() {
    let late = scenario("runtime=ideal&weights=f16&max_ms=90");
    let remedies = remedies(&late, RankBy::Model);
    let stored =
        |change: &Keys| estimate(&late.with(change).unwrap()).unwrap().memory.weights_bytes;
    let eight_bits = Keys::default().with("weights", "q8_0");
    assert!(met(&late, &eight_bits));
    assert!(stored(named(&remedies, "Store the weights")) >= stored(&eight_bits));
}

#[test]
fn a_model_that_does_not_fit_is_offered_the_next_memory_option() {
    let full = scenario(
        "device=raspberry-pi-5&device.memory_gb=2&model=llama-3.2-1b&weights=f16&max_ms=1e6",
    );
    let remedies = remedies(&full, RankBy::Model);
    assert_eq!(named(&remedies, "Take the").get("device.memory_gb"), Some("4"));
    assert!(remedies.iter().all(|remedy| !remedy.label.contains("tokens")));
}

#[test]
fn a_search_with_no_answer_gets_changes_that_give_it_one() {
    let empty = scenario(&format!(
        "device=raspberry-pi-5&runtime=ideal&weights=f16&max_ms=280&{SMALL_SPACE}"
    ));
    assert!(best(&empty).is_none());
    let remedies = remedies(&empty, RankBy::Loss);
    assert!(!remedies.is_empty());
    assert!(remedies.iter().all(|it| best(&empty.with(&it.change).unwrap()).unwrap().layers > 4));
}

#[test]
fn the_panels_show_only_when_the_budget_is_missed() {
    for id in ["remedies", "design-remedies"] {
        assert!(panel(id, &scenario(&format!("max_ms=1e6&{SMALL_SPACE}"))).is_empty());
        let hopeless = panel(id, &scenario(&format!("max_ms=1e-6&{SMALL_SPACE}")));
        assert!(format!("{hopeless:?}").contains("No single change"));
    }
}

#[test]
fn a_policy_is_offered_a_cheaper_control_step() {
    for (keys, offers) in [
        (
            "workload=pi0",
            &["Cut the cameras from 3 to 2", "Cut the tokens for", "Cut the denoising"][..],
        ),
        ("workload=robot", &["Score only 256 action bins"]),
    ] {
        let keys = format!("{keys}&runtime=ideal&weights=f16");
        let ms = estimate(&scenario(&keys)).unwrap().budget.ms;
        let late = scenario(&keys).with(&Keys::default().with("max_ms", 0.9 * ms)).unwrap();
        let remedies = remedies(&late, RankBy::Model);
        assert!(offers.iter().all(|offer| met(&late, named(&remedies, offer))));
    }
}

fn labels(link: &str) -> Vec<String> {
    let found = Remedies::new(&scenario(link)).unwrap();
    assert!(!found.met, "{link}");
    assert!(found.remedies.iter().all(|it| estimate(&scenario(&it.link)).unwrap().budget.met));
    found.remedies.into_iter().map(|it| it.label).collect()
}

#[test]
fn the_runtime_and_the_chips_other_engines_come_first() {
    for (slow, fast, start) in [
        ("workload=pi0&runtime=pytorch", "workload=pi0&runtime=tensorrt", "Run it with"),
        ("device=snapdragon-8-elite-cpu", "device=snapdragon-8-elite-npu", "Use this chip's"),
    ] {
        let ms = estimate(&scenario(fast)).unwrap().budget.ms;
        let labels = labels(&format!("view=model&{slow}&max_ms={}", 1.2 * ms));
        assert!(labels[0].starts_with(start), "{labels:?}");
    }
}

#[test]
fn a_suggestion_suits_the_device_and_the_workload() {
    for board in ["raspberry-pi-5", "jetson-orin-nano-8gb"] {
        for job in ["model=qwen3-8b", "model=qwen3-4b&workload=chat", "view=model&workload=openvla"]
        {
            let link = format!("device={board}&{job}");
            for remedy in Remedies::new(&scenario(&link)).unwrap().remedies {
                let there = scenario(&remedy.link);
                assert!(there.device.power_w.is_none_or(|watts| watts <= 60.0), "{}", remedy.label);
                assert_eq!(there.workload.output, scenario(&link).workload.output);
                assert!(!job.contains("chat") || !remedy.label.contains("bins"));
            }
        }
    }
}

#[test]
fn a_remedy_for_a_search_shows_its_own_design_in_place_of_a_selected_one() {
    let late = scenario(&format!(
        "device=raspberry-pi-5&runtime=ideal&weights=f16&max_ms=280&{SMALL_SPACE}\
         &design=l24-d2304-f4608-e1/1-kv1-hd64-v151936"
    ));
    let remedies = remedies(&late, RankBy::Loss);
    assert!(late.picks.selected.is_some() && !remedies.is_empty());
    assert!(remedies.iter().all(|it| late.with(&it.change).unwrap().picks.selected.is_none()));
}

#[test]
fn a_policy_that_is_late_only_on_a_second_board_gets_combinations() {
    let link = "view=model&device=jetson-agx-thor&workload=pi0&max_ms=150";
    assert!(Remedies::new(&scenario(link)).unwrap().met);
    let found = Remedies::new(&scenario(&format!("{link}&compare=jetson-agx-orin-64gb"))).unwrap();
    assert!(!found.met && found.remedies.is_empty());
    assert!(!found.combinations.unwrap().combinations.is_empty());
}

#[test]
fn another_device_can_take_the_place_of_the_users_own() {
    let other = |keys: &str| {
        let found = remedies(&scenario(&format!("workload=chat&{keys}")), RankBy::Model);
        let switch = found.into_iter().find(|it| it.label.starts_with("Switch to"));
        switch.map(|it| it.change.get("device").unwrap().to_owned())
    };
    assert!(!other("device=rtx-3060&model=qwen3-32b").unwrap().contains("laptop"));
    assert!(other("device=rtx-4060-laptop&model=qwen3-14b").unwrap().contains("laptop"));
    assert_eq!(other("device=apple-m4-10c&model=llama-3.3-70b"), None);
}

#[test]
fn a_robot_that_stalls_is_told_to_keep_acting() {
    let late = scenario(
        "workload=pi0&device=jetson-agx-thor&control.hz=50&min_action_hz=45&max_staleness_ms=800",
    );
    let remedies = remedies(&late, RankBy::Model);
    assert_eq!(remedies[0].change.get("control.mode"), Some("async"));
    assert!(!met(&late, &Keys::default()) && met(&late, &remedies[0].change));
}
