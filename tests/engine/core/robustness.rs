//! Scenarios drawn from the whole key table, its extremes included, through every panel.

use fastrand::Rng;
use rafter::answer::{self, Session};
use rafter::scenario::{KEYS, Key, Keys, Kind, Scenario};
use rafter::views;

use crate::support::{on_reference, scenario};

/// Small, so that the panels that search many times stay quick.
const SPACE: &str = "space.layers=1,6,1024&space.width=64,1024&space.ffn_ratio=0.5,4&space.kv_heads=1,all\
    &space.experts=1/1,2/8";

fn value(key: &Key, random: &mut Rng) -> String {
    let between = |low: f64, high: f64, random: &mut Rng| match random.u8(..5) {
        0 => low,
        1 => high,
        _ => (low.max(1e-3) * (high / low.max(1e-3)).abs().powf(random.f64())).clamp(low, high),
    };
    match key.kind {
        Kind::Count(low, high) => between(low.into(), high.into(), random).round().to_string(),
        Kind::Number(low, high) => between(low, high, random).to_string(),
        Kind::Switch => random.u8(..2).to_string(),
        Kind::Choice(choices) => random.choice(choices()).unwrap().0.to_owned(),
        Kind::Text(_) => {
            let texts = [
                "1", "2", "64", "1024", "4096", "131072", "2x1,0", "all", "auto", "a", "lm", "1/4",
            ];
            random.choice(texts).unwrap().to_owned()
        }
    }
}

/// What can be salvaged of a few random keys. Half are drawn from the first of each family of keys,
/// so that the model's many dimensions do not crowd out the rest.
fn random_scenario(random: &mut Rng) -> Scenario {
    let common: Vec<_> = KEYS.iter().filter(|key| !key.name.starts_with("model.")).collect();
    let mut keys = Keys::from_link(SPACE).unwrap();
    for _ in 0..random.u8(1..14) {
        let key = if random.u8(..4) == 0 {
            random.choice(KEYS.iter())
        } else {
            random.choice(&common).copied()
        };
        let key = key.unwrap();
        keys.set(key.name, value(key, random));
    }
    let salvaged = Scenario::salvage(&keys).0;
    // A custom device without its figures cannot be salvaged.
    Scenario::new(&salvaged.keys).unwrap_or_else(|_| random_scenario(random))
}

#[track_caller]
fn assert_sane(what: &str, debug: &str, link: &str) {
    let mut words = debug.split(|it: char| !it.is_ascii_alphabetic());
    assert!(words.all(|word| word != "NaN" && word != "inf"), "{what} is not finite for {link}");
}

fn cases(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("CASES").map_or(usual, |cases| cases.parse().unwrap())
}

#[test]
fn random_scenarios_give_finite_positive_times() {
    for seed in cases(400) {
        let scenario = random_scenario(&mut Rng::with_seed(seed));
        let link = scenario.link();
        let Ok(estimate) = answer::estimate(&scenario) else { continue };
        assert_sane("the estimate", &format!("{estimate:?}"), &link);
        assert!(estimate.prefill.ms > 0.0 && estimate.decode.step_ms >= 0.0, "{link}");
        assert!(estimate.operators.iter().all(|it| it.ms >= 0.0 && it.bytes >= 0.0), "{link}");
        let result = answer::search(&scenario, &mut Session::default()).unwrap();
        assert_sane("the search", &format!("{result:?}"), &link);
        assert!(
            result.frontier.iter().all(|row| row.prefill_ms > 0.0 && row.step_ms > 0.0),
            "{link}"
        );
    }
}

#[test]
fn random_scenarios_fill_every_panel_with_finite_numbers() {
    let panels: Vec<_> = views::panels().collect();
    for seed in cases(120) {
        let random = &mut Rng::with_seed(seed);
        let (scenario, session) = (random_scenario(random), &mut Session::default());
        let link = scenario.link();
        assert_sane("the screen", &format!("{:?}", views::screen(&scenario.keys, session)), &link);
        for panel in random.choose_multiple(&panels, 4) {
            assert_sane(panel.id, &format!("{:?}", (panel.build)(&scenario, session)), &link);
        }
    }
}

#[test]
fn the_largest_model_and_request_are_estimated() {
    let largest = on_reference(
        "model=custom&model.layers=1024&model.width=131072&model.head_dim=4096&model.heads=32\
         &model.ffn_width=1048576&model.experts=4096&model.active_experts=4096&model.vocab=4194304\
         &prompt=8388608&output=8388608&batch=4096",
    );
    let estimate = answer::estimate(&largest).unwrap();
    assert_sane("the estimate", &format!("{estimate:?}"), "the largest model");
    assert!(estimate.params.total > 1024.0 * 4096.0 * 3.0 * 131_072.0 * 1_048_576.0);
    assert!(!estimate.memory.fits);
}

#[test]
fn the_largest_spaces_are_accepted() {
    let grid =
        "space.width=64..64000:64&space.ffn_ratio=0.015625..15.625:0.015625&space.kv_heads=1";
    let size = |more: &str| scenario(&format!("{grid}&{more}")).space.size();
    assert!((size("space.experts=1/1,1/8&space.layers=1..500") - 1e9).abs() < 1.0);
    assert!(
        Scenario::from_link(&format!("{grid}&space.experts=1/1,1/8&space.layers=1..501")).is_err()
    );
}
