use std::collections::BTreeSet;

use rafter::answer::hardware::{compared, ranking};
use rafter::answer::{Session, estimate};
use rafter::export::terminal;
use rafter::hardware::DeviceClass;
use rafter::profiles::DEVICES;
use rafter::report::{Layer, Part, Value};
use rafter::scenario::Scenario;
use rafter::views::hardware::{CompareCommand, RankCommand};
use rafter::views::{self, Command};

use super::{SMALL_SPACE, best, clicked, panel, table};
use crate::support::{assert_close, keys, scenario};

fn names(scenario: &Scenario) -> Vec<String> {
    compared(scenario, &mut Session::default()).into_iter().map(|it| it.device.name).collect()
}

#[test]
fn each_ranked_loss_is_what_a_search_on_that_device_finds() {
    for keys in ["runtime=ideal&weights=f16", "max_ms=400"] {
        let scenario = scenario(&format!("{keys}&{SMALL_SPACE}"));
        let report = panel("ranking", &scenario);
        let rows = &table(&report).rows;
        assert_eq!(rows.len(), DEVICES.len());
        let mut losses = Vec::new();
        for row in rows {
            let shown = if let Value::Number(loss, _) = row.values[1] { Some(loss) } else { None };
            if let Some(action) = &row.action {
                let there = clicked(&scenario, action);
                assert_eq!(there.device.name, row.values[0].words());
                assert_eq!(best(&there).map(|best| best.loss), shown, "{}", there.link());
            }
            losses.push(shown.unwrap_or(f64::INFINITY));
        }
        assert!(losses.is_sorted_by(|a, b| *a <= b + 1e-9) && losses[20].is_finite());
    }
}

#[test]
fn a_model_ranks_by_fit_and_then_by_speed() {
    let scenario = scenario("rank_by=model&model=llama-2-7b&runtime=ideal&weights=f16&max_ms=2000");
    let standings = ranking(&scenario, &mut Session::default());
    let place = |id: &str| standings.iter().position(|it| it.device.id == id).unwrap();
    assert_eq!(place("h200-sxm"), 0);
    assert!(place("jetson-agx-orin-64gb") < place("raspberry-pi-5"));
    assert!(place("raspberry-pi-5") < place("rtx-3080"), "13.5 GB do not fit in 10");

    let orin = standings[place("jetson-agx-orin-64gb")].priced.as_ref().unwrap();
    let seconds = estimate(&scenario).unwrap().total_ms / 1e3;
    assert_close(orin.most_joules().unwrap(), 60.0 * seconds, 1e-12);
}

#[test]
fn the_ideal_roofline_is_never_ranked_against_a_real_runtime() {
    let standings = ranking(&scenario("rank_by=model&runtime=ideal"), &mut Session::default());
    let mut priced = standings.iter().filter_map(|it| it.priced.as_ref().ok());
    assert!(priced.all(|it| it.scenario.keys.get("runtime") == Some("ideal")));
}

#[test]
fn six_frontiers_are_overlaid_each_with_its_best() {
    let scenario = scenario(&format!(
        "runtime=ideal&max_ms=500&{SMALL_SPACE}&compare=RTX-4090,%20apple-m4-10c,own1,dgx-spark,l40s\
         &compare.own1=custom/bandwidth_gb_s:300/fp16_tflops:20/memory_gb:16"
    ));
    let report = panel("devices", &scenario);
    let Some(Part::Chart(plot)) = report.iter().find(|it| matches!(it, Part::Chart(_))) else {
        panic!("no chart");
    };
    assert_eq!(plot.layers.iter().filter(|it| matches!(it, Layer::Line { .. })).count(), 6);
    let marks = plot.layers.iter().filter_map(|layer| match layer {
        Layer::Marks { marks, .. } => marks.first(),
        _ => None,
    });
    let check = |mark: &rafter::report::Mark| {
        let best = best(&clicked(&scenario, mark.action.as_ref().unwrap())).unwrap();
        assert_close(mark.x, best.total_ms, 1e-12);
        assert_close(mark.y, best.loss, 1e-12);
    };
    assert_eq!(marks.inspect(|mark| check(mark)).count(), 6);
}

#[test]
fn a_custom_device_survives_being_kept_and_replaced() {
    let start = scenario(&format!(
        "device=custom&device.bandwidth_gb_s=300&device.fp16_tflops=20&runtime=ideal\
         &device.name=A/name:%3Cb%3E,%26%3D&compare=rtx-4090&{SMALL_SPACE}"
    ));
    let own = "A/name:<b>,&=";
    let report = panel("devices", &start);
    let Part::Buttons(buttons) = &report[1] else { panic!("no way to keep the device") };
    assert_eq!(names(&clicked(&start, &buttons[0].action)), [own, "GeForce RTX 4090"]);

    let swapped = clicked(&start, table(&report).rows[1].action.as_ref().unwrap());
    assert_eq!(names(&swapped), ["GeForce RTX 4090", own]);
    let report = panel("devices", &swapped);
    assert_eq!(
        clicked(&swapped, table(&report).rows[1].action.as_ref().unwrap()).device,
        start.device
    );
}

#[test]
fn a_class_lists_only_its_own_devices_and_custom_ones() {
    let ranked = |more: &str| {
        let start = scenario(&format!("rank_by=model&rank_class=phone&max_ms=1e6&{more}"));
        let ranked = RankCommand::run(&start, Vec::new(), &mut Session::default()).unwrap();
        let text =
            terminal(&RankCommand::report(&ranked, &start, &mut Session::default()).unwrap());
        (ranked.devices.into_iter().map(|it| it.id).collect::<BTreeSet<_>>(), text)
    };
    let phones = DEVICES.iter().filter(|(_, it)| it.class == Some(DeviceClass::Phone));
    let mut expected: BTreeSet<_> = phones.map(|(id, _)| id.clone()).collect();
    let (ids, text) = ranked("compare=own1&compare.own1=rtx-4090/bandwidth_gb_s:900");
    assert_eq!(ids, expected);
    assert!(!text.contains("Jetson"), "{text}");
    expected.insert("custom".to_owned());
    assert_eq!(ranked("device=custom&device.bandwidth_gb_s=50&device.fp16_tflops=1").0, expected);
}

#[test]
fn a_device_keeps_the_runtime_and_format_only_if_it_has_them() {
    let start = scenario("rank_by=model&runtime=llama.cpp&weights=q8_0&runtime.fit=bandwidth:0.5");
    let standings = ranking(&start, &mut Session::default());
    let on = |id: &str| {
        let standing = standings.iter().find(|it| it.device.id == id).unwrap();
        let keys = &standing.priced.as_ref().unwrap().scenario.keys;
        ["runtime", "backend", "weights", "runtime.fit"].map(|key| keys.get(key).unwrap_or(""))
    };
    assert_eq!(on("jetson-agx-orin-64gb"), ["llama.cpp", "cuda", "q8_0", "bandwidth:0.5"]);
    assert_eq!(on("apple-m4-10c"), ["llama.cpp", "metal", "q8_0", ""]);
    assert_eq!(on("rk3588-npu")[0], "rkllm");
}

#[test]
fn the_compare_command_puts_the_best_of_three_boards_first() {
    let boards = "device=raspberry-pi-5&compare=jetson-agx-orin-64gb,jetson-orin-nano-8gb-super";
    let (start, session) =
        (scenario(&format!("{boards}&max_ms=500&{SMALL_SPACE}")), &mut Session::default());
    let ranked = CompareCommand::run(&start, Vec::new(), session).unwrap();
    let order: Vec<_> = ranked.devices.iter().map(|it| (it.id.as_str(), it.met)).collect();
    assert_eq!(
        order,
        [
            ("jetson-agx-orin-64gb", true),
            ("jetson-orin-nano-8gb-super", true),
            ("raspberry-pi-5", false)
        ]
    );
    for device in &ranked.devices[..2] {
        let estimate = device.estimate.as_ref().unwrap();
        let best = best(&scenario(&estimate.link)).unwrap();
        assert_eq!(device.design, Some(best.design.to_string()));
        assert_close(estimate.loss.unwrap(), best.loss, 1e-12);
    }
    assert_eq!(scenario(&ranked.link).keys.get("view"), Some("hardware"));
    let text = terminal(&CompareCommand::report(&ranked, &start, session).unwrap());
    assert!(
        text.starts_with("Of these 3 devices, Jetson AGX Orin 64GB can run the best new design")
    );
}

#[test]
fn the_rank_command_lists_every_device_and_says_why_one_is_not_priced() {
    let start = scenario("rank_by=model&runtime=ideal&weights=f16");
    let devices = RankCommand::run(&start, Vec::new(), &mut Session::default()).unwrap().devices;
    assert_eq!(devices.len(), DEVICES.len());
    let met = devices.iter().take_while(|it| it.met);
    let times: Vec<_> = met.map(|it| it.estimate.as_ref().unwrap().total_ms).collect();
    assert!(times.len() > 10 && times.is_sorted());
    assert!(devices[times.len()..].iter().all(|it| !it.met));
    let unpriced = devices.iter().find(|it| it.id == "rk3588-npu").unwrap();
    assert!(unpriced.estimate.is_none() && unpriced.problem.as_ref().unwrap().contains("no peak"));
}

#[test]
fn a_session_that_saw_another_time_limit_gives_the_same_standings() {
    let session = &mut Session::default();
    for limit in ["max_ms=100", "max_ms=260", "min_hz=3", "max_ms=260&weights=q8_0"] {
        let link = format!("compare=raspberry-pi-5,snapdragon-8-elite-npu,rtx-4090&{limit}");
        let scenario = scenario(&link);
        for standing in &rafter::answer::hardware::compared(&scenario, session)[1..] {
            let Ok(priced) = &standing.priced else { continue };
            let (change, there) =
                rafter::answer::hardware::switch(&scenario, &standing.device.keys).unwrap();
            assert_eq!((&priced.change, &priced.scenario.keys), (&change, &there.keys), "{link}");
        }
    }
}

#[test]
fn a_ranked_designs_link_gives_its_estimate() {
    let asked = scenario("device=rtx-4090&context=12000&max_ms=3000&compare=rtx-3060");
    for standing in rafter::answer::hardware::compared(&asked, &mut Session::default()) {
        let row = standing.priced.unwrap().estimate;
        let again = rafter::answer::estimate(&scenario(&row.link)).unwrap();
        assert_eq!((again.total_ms, again.loss), (row.total_ms, row.loss));
    }
}

#[test]
fn two_sizes_of_one_card_have_different_names() {
    let scenario =
        scenario("device=rtx-4060-ti&compare=own1&compare.own1=rtx-4060-ti/memory_gb:16");
    let names = names(&scenario);
    assert_eq!(names[1], format!("{} with 16 GB", names[0]));
}

#[test]
fn a_chat_is_drawn_against_its_least_speed_and_a_drag_draws_the_same() {
    for (rank_by, least) in [("loss", 40.0), ("loss", 150.0), ("model", 40.0)] {
        let chat = scenario(&format!("workload=chat&rank_by={rank_by}&min_tokens_per_s={least}"));
        let mut dragging = Session::default();
        dragging.sketch = Some(Vec::new());
        let [whole, sketched] = [Session::default(), dragging].map(|mut session| {
            let mut report = views::panel("devices", &chat, &mut session).unwrap();
            report.retain(|part| matches!(part, Part::Chart(_)));
            report
        });
        assert_eq!(whole, sketched);
        let Part::Chart(plot) = &whole[0] else { unreachable!() };
        let (mut line, mut speeds) = (None, Vec::new());
        for layer in &plot.layers {
            match layer {
                Layer::Budget { x, key, .. } => line = Some((*x, key.as_deref())),
                Layer::Marks { marks, .. } => speeds.push(marks[0].x),
                _ => {}
            }
        }
        assert_eq!(line, Some((least, Some("min_tokens_per_s"))));
        let standings = compared(&chat, &mut Session::default());
        assert_eq!(speeds.len(), standings.len());
        for (drawn, standing) in speeds.into_iter().zip(standings) {
            let there = scenario(&standing.priced.unwrap().estimate.link);
            assert_close(drawn, 1e3 / estimate(&there).unwrap().decode.step_ms, 1e-9);
        }
    }
}

#[test]
fn an_embed_carries_the_comparisons_headline_only_on_the_comparison() {
    for (card, is_carried) in
        [("devices", true), ("ranking", false), ("size", false), ("map", false)]
    {
        let screen = views::screen(&keys(&format!("embed={card}")), &mut Session::default());
        assert_eq!(!screen.answer.is_empty(), is_carried, "{card}");
        assert!(screen.caption.contains("Jetson AGX Orin"));
    }
}
