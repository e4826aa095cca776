//! The picks and the frontier, against the estimates of their own links.

use rafter::answer::recommend::{PickReason, PickRow, Shortlist, Unranked, entries, recommend};
use rafter::answer::{Session, Status, estimate};
use rafter::profiles::models::{Answers, MODELS, Mode};
use rafter::report::Note;
use rafter::scenario::Scenario;

use super::{estimated, recommended};
use crate::support::{keys, scenario, words};

const CARD: &str = "device=rtx-3060";
const HOSTED: &str = "device=rtx-3060&host=host-ddr5-5600&host.memory_gb=32";
const GGUF: [&str; 7] = ["q8_0", "q6_k", "q5_k_m", "q4_k_m", "iq4_xs", "q4_0", "q3_k_m"];

fn slow_speed(row: &PickRow) -> f64 {
    row.tokens_per_s_range.unwrap()[0]
}

fn may_not_load(warnings: &[Note]) -> bool {
    words(warnings).iter().any(|it| it.contains("may not load"))
}

/// One whole estimate for each model of 2026 that takes images, in each of these settings.
fn assert_is_brute_force(common: &str, settings: &[String]) {
    let mut all = Vec::new();
    for (id, preset) in MODELS.iter() {
        let is_recent = preset.release.as_deref() >= Some("2026-04");
        if !(is_recent && preset.takes_images() && preset.answers != Answers::Thinking) {
            continue;
        }
        let mut formats = Vec::new();
        for setting in settings {
            let it = estimated(&format!(
                "workload=chat&min_tokens_per_s=none&{common}&{setting}&model={id}"
            ));
            let is_tried = it.weights != "q3_k_m" || it.params.total > 6.5e9;
            if let (Some(quality), Status::Meets, true) = (it.quality, it.status, is_tried) {
                let point = (quality, it.decode.rate.tokens_per_s_range.unwrap()[0]);
                formats.push((point, may_not_load(&it.warnings)));
            }
        }
        let has_stand_in = |it: &(f64, f64)| {
            let mut sure = formats.iter().filter(|(_, is_narrow)| !is_narrow);
            sure.any(|(by, _)| by.0 > it.0 - 2.5 && by.1 >= it.1)
        };
        let kept = formats.iter().filter(|(it, is_narrow)| !(*is_narrow && has_stand_in(it)));
        all.extend(kept.map(|it| it.0));
    }
    let is_beaten = |it: &(f64, f64)| all.iter().any(|by| by != it && by.0 >= it.0 && by.1 >= it.1);
    let mut expected: Vec<_> = all.iter().copied().filter(|it| !is_beaten(it)).collect();
    expected.sort_by(|a, b| b.0.total_cmp(&a.0));
    expected.dedup();
    let found = recommended(&format!("{common}&pick.vision=1&pick.since=2026-04")).frontier;
    assert!(found.len() > 4);
    assert_eq!(found.iter().map(|it| (it.quality, slow_speed(it))).collect::<Vec<_>>(), expected);
}

#[test]
fn the_frontier_equals_brute_force_over_runtimes() {
    let mlx = [8, 6, 5, 4].map(|bits| format!("runtime=mlx&weights=mlx-{bits}bit"));
    let gguf = GGUF.map(|weights| format!("runtime=llama.cpp&weights={weights}"));
    assert_is_brute_force("device=apple-m4-max-40c", &[&gguf[..], &mlx].concat());
}

#[test]
fn the_frontier_equals_brute_force_with_offload() {
    let common = format!("{HOSTED}&runtime=llama.cpp&max_first_token_ms=5000");
    assert_is_brute_force(&common, &GGUF.map(|weights| format!("weights={weights}")));
}

#[test]
fn the_frontier_equals_brute_force_for_a_request_of_ones_own() {
    let common =
        "device=rtx-4090&runtime=llama.cpp&context=32768&output=700&max_first_token_ms=900";
    assert_is_brute_force(common, &GGUF.map(|weights| format!("weights={weights}")));
}

#[test]
fn a_format_that_may_not_load_gives_way_to_one_that_is_all_but_as_good() {
    let card = "device=rtx-4060&runtime=llama.cpp";
    assert_is_brute_force(card, &GGUF.map(|weights| format!("weights={weights}")));
    let (narrow, free) = (recommended(&format!("{card}&weights=q4_k_m")), recommended(card));
    assert!(may_not_load(&narrow.warnings) && !may_not_load(&free.warnings));
    assert_eq!(free.picks[0].model, narrow.picks[0].model);
    assert!(!may_not_load(&recommended("device=apple-m2-10c&device.memory_gb=8").warnings));
}

#[test]
fn picks_keep_the_users_own_request_and_limits() {
    let keys = format!("{HOSTED}&context=32768&prompt=300&min_tokens_per_s=11&max_gb=10");
    assert_rows_are_their_links(&keys);
    let command = recommended(&format!("{keys}&runtime=llama.cpp")).picks[0].command.clone();
    assert!(command.unwrap().contains("-c 32768"));
}

fn assert_rows_are_their_links(keys: &str) {
    let answer = recommended(keys);
    assert!(answer.picks.len() >= 2, "{keys}");
    let asked = scenario(&answer.link);
    for row in answer.picks.iter().chain(answer.frontier.iter().step_by(5)) {
        let there = scenario(&row.link);
        assert_eq!(
            (there.workload.as_text(), there.budget),
            (asked.workload.as_text(), asked.budget)
        );
        let own = estimated(&row.link);
        assert_eq!(
            (own.quality, own.mode, own.decode.rate.tokens_per_s, own.prefill.ms),
            (Some(row.quality), Some(row.mode), row.tokens_per_s, row.first_token_ms)
        );
        assert_eq!((own.memory.total_bytes, &own.command), (row.memory_bytes, &row.command));
        assert!(own.memory.fits, "{}", row.link);
    }
    let best = &answer.picks[0];
    assert_eq!(
        best.link,
        answer.frontier.iter().find(|it| it.status == Status::Meets).unwrap().link
    );
    for pick in &answer.picks {
        if pick.reason == Some(PickReason::Eased) {
            assert!(pick.status != Status::Meets && pick.quality > best.quality);
            continue;
        }
        assert!(pick.status == Status::Meets && pick.quality >= best.quality - 5.0);
        let at = |context: u32| {
            let longer = scenario(&pick.link).with(&self::keys(&format!("context={context}")));
            estimate(&longer.unwrap()).unwrap().status
        };
        let longest = pick.longest_context.unwrap();
        assert_eq!(at(longest), Status::Meets, "{}", pick.link);
        let is_trained = MODELS[pick.model].model().context.is_some_and(|it| longest + 256 > it);
        assert!(is_trained || at(longest + 256) != Status::Meets, "{}", pick.link);
    }
}

#[test]
fn picks_are_their_links_estimates_on_a_chip_with_several_engines() {
    assert_rows_are_their_links("device=snapdragon-8-elite-cpu");
}

#[test]
fn picks_are_their_links_estimates_with_offload_and_thinking() {
    assert_rows_are_their_links(&format!("{HOSTED}&thinking=1&workload=coding&kv=q8_0"));
}

#[test]
fn a_new_limit_or_filter_chooses_among_the_same_candidates() {
    let (mut session, start) = (Session::default(), scenario("view=pick&device=raspberry-pi-5"));
    let changed = |change: &str| -> Scenario { start.with(&keys(change)).unwrap() };
    let first = entries(&start, &mut session).unwrap();
    let eased = changed("min_tokens_per_s=2&max_first_token_ms=60000&pick.licence=mit&thinking=1");
    assert!(std::rc::Rc::ptr_eq(&first, &entries(&eased, &mut session).unwrap()));
    let fresh = recommend(&eased, &mut Session::default()).unwrap();
    assert_eq!(recommend(&eased, &mut session).unwrap(), fresh);
    assert!(fresh.picks.iter().all(|it| MODELS[it.model].licence.as_deref() == Some("mit")));
    assert!(!std::rc::Rc::ptr_eq(
        &first,
        &entries(&changed("context=8192"), &mut session).unwrap()
    ));
}

#[test]
fn what_is_unrated_or_must_think_is_listed_and_never_picked() {
    let answer =
        recommended("device=apple-m4-max-40c&model=custom&model.name=Mine&runtime=llama.cpp");
    let reason = |model| answer.unranked.iter().find(|it| it.model == model).map(|it| it.reason);
    assert_eq!(reason("Mine"), Some(Unranked::Unrated));
    assert_eq!(reason("hunyuan-4b"), Some(Unranked::Unrated));
    assert_eq!(reason("gpt-oss-20b"), Some(Unranked::Thinks));
    assert_eq!(reason("phi-2"), Some(Unranked::Untuned));
    for row in answer.picks.iter().chain(&answer.frontier) {
        assert_eq!((reason(row.model), row.mode, &*row.runtime), (None, Mode::Direct, "llama.cpp"));
    }
}

#[test]
fn a_card_without_a_host_is_asked_for_its_ram_and_not_offloaded() {
    let alone = recommended(&format!("{CARD}&weights=q4_k_m"));
    assert!(alone.frontier.iter().all(|it| it.offload == "none" && it.weights == "q4_k_m"));
    assert!(words(&alone.warnings).iter().any(|it| it.contains("Set host and host.memory_gb")));
    let hosted = recommended(&format!("{HOSTED}&weights=q4_k_m"));
    assert!(hosted.picks[0].offload.starts_with("experts:"));
    assert!(hosted.picks[0].quality > alone.picks[0].quality);
}

#[test]
fn without_a_pick_the_answer_says_what_would_do() {
    let slow = recommended("device=raspberry-pi-5&weights=q4_0&min_tokens_per_s=5000");
    assert!(slow.picks.is_empty() && slow.nearest.is_some());
    assert!(slow.warnings[0].words.contains("tokens a second will do"), "{:?}", slow.warnings);
    let small = recommended("device=raspberry-pi-5&weights=q4_0&max_gb=0.2");
    assert!(small.picks.is_empty() && small.nearest.is_none());
    assert!(small.warnings[0].words.contains("It would fit with"), "{:?}", small.warnings);
}

#[test]
fn a_weak_pick_is_called_so_and_stands_beside_an_able_one() {
    let answer = recommended("device=raspberry-pi-5&min_tokens_per_s=19");
    assert!(words(&answer.warnings).iter().any(|it| it.contains("is a weak model")));
    assert!(answer.picks[0].quality < 90.0 && answer.picks.last().unwrap().quality > 92.0);
}

#[test]
fn a_phone_is_given_formats_that_its_engines_have_kernels_for() {
    for engine in ["cpu", "npu"] {
        let keys = format!("device=snapdragon-8-elite-gpu&runtime=llama.cpp&pick.engine={engine}");
        let frontier = recommended(&format!("{keys}&max_first_token_ms=none")).frontier;
        assert!(frontier.iter().all(|it| it.device.ends_with(engine)));
        let has_k_quants = frontier.iter().any(|it| it.weights.contains("_k"));
        assert_eq!(has_k_quants, engine == "cpu");
    }
}

#[test]
fn speculation_never_makes_the_best_pick_worse() {
    let keys = format!("{HOSTED}&workload=coding&runtime=llama.cpp&pick.since=2026-02");
    let merit = |row: &PickRow| (row.quality, slow_speed(row));
    let plain = merit(&recommended(&keys).picks[0]);
    for method in ["mtp", "eagle3", "draft"] {
        let keys = format!("{keys}&speculate={method}");
        assert!(merit(&recommended(&keys).picks[0]) >= plain, "{method}");
        assert_rows_are_their_links(&keys);
    }
}

/// A pick is chosen by its candidate's times, and shown with those of its own scenario.
#[test]
fn a_pick_is_shown_at_the_speed_that_it_was_chosen_for() {
    for keys in [
        "device=apple-a18-pro&min_tokens_per_s=20&max_first_token_ms=none",
        "device=apple-m4-10c&device.memory_gb=16&kv=q8_0&context=16384&output=40",
        "device=rtx-3060&host.bandwidth_gb_s=51.2&host.memory_gb=64&workload=coding&prompt=900",
        "device=rtx-4090&batch=4&flash_attn=0&margin=none&objective=decode&max_ms=20",
        "device=rtx-4090&device.bandwidth_gb_s=600&speculate=mtp&speculate.tokens=2&max_gb=12",
        "device=snapdragon-8-gen-3-cpu&device.memory_gb=12&workload=long-document&context=3000",
        "device=jetson-agx-orin-64gb&runtime=llama.cpp&runtime.chunk=128&cached=2000&prompt=500",
    ] {
        let asked = scenario(&format!("view=pick&{keys}"));
        let timed = entries(&asked, &mut Session::default()).unwrap();
        let list = Shortlist::new(&*timed, &asked, asked.pick.mode);
        assert!(!list.frontier.is_empty(), "{keys}");
        for contender in &list.frontier {
            let shown = rafter::answer::estimate(&contender.scenario(&asked).unwrap()).unwrap();
            let timed = &contender.candidate.timed;
            assert_eq!(
                (shown.total_ms, shown.memory.total_bytes),
                (timed.times[0].total.ms(), timed.memory.0),
                "{} with {keys}",
                contender.title()
            );
        }
    }
}

#[test]
fn picks_keep_the_cache_format_and_the_chunk() {
    let cached = recommended("device=apple-m4-10c&kv=q4_0&context=32768");
    assert!(cached.frontier.iter().all(|row| row.link.contains("kv=q4_0")));
    let chunked = recommended("device=snapdragon-8-elite-cpu&runtime=llama.cpp&runtime.chunk=128");
    assert!(chunked.picks.iter().any(|row| row.device != "snapdragon-8-elite-cpu"));
    assert!(chunked.picks.iter().all(|row| row.link.contains("runtime.chunk=128")));
}
