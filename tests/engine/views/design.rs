use proptest::prelude::*;
use rafter::answer::design::quick_design_answer;
use rafter::answer::{Session, search};
use rafter::charts::{Chart, Theme, data_table};
use rafter::commands;
use rafter::report::{Emphasis, Layer, Part, Reply, Request, Value, headline};
use rafter::scenario::{Keys, Scenario};

use super::{actions, assert_says, click, clicked, figures, panel, plot, table, words};
use crate::support::{assert_close, on_reference, scenario, seeded};

fn best_loss(scenario: &Scenario) -> Option<f64> {
    search(scenario, &mut Session::default()).unwrap().best.map(|best| best.loss)
}

#[test]
fn the_answer_gives_the_numpy_references_design_and_gains() {
    let scenario = on_reference("");
    let phrases = [
        "20 layers × 1792 wide, FFN ×0.5, 1 of 8 experts, 2 KV heads",
        "Train 20 layers × 1,792 wide, with 1 of 8 experts",
        "Its perplexity is 24% lower than that of a model shaped like Qwen2.5-0.5B, in 100% of the time.",
        "recommended within 100 ms and 4 GB on Custom device. The time limit is what holds it back.",
        "Qwen2.5-0.5B (98.3 ms)",
        "24% lower predicted perplexity, both trained from scratch on 10B tokens",
        "The gain rests on the law's credit for experts: dense designs gain 1%.",
        "Qwen2.5-0.5B itself meets the budget.",
        "36 designs are too close to call",
        "507M active",
        "21.3 H100-hours for 10B tokens",
        "a floor: real runtimes are slower",
    ];
    assert_says("answer", &scenario, &phrases);
    assert!(figures("answer", &scenario).iter().all(|it| it.formula.contains('=')));
    assert!(
        figures("answer", &scenario).iter().any(|it| it.formula.contains("= 9.96 / 20^1.63 + "))
    );
    assert_says("designs", &scenario, &["only layer kinds that the loss law was fitted on"]);
}

#[test]
fn a_chats_design_has_a_share_of_a_faster_models_speed_and_a_multiple_of_a_slower_ones() {
    let against = |model| scenario(&format!("workload=chat&device=raspberry-pi-5&model={model}"));
    assert_says("answer", &against("qwen2.5-0.5b"), &["% of the speed"]);
    assert_says("answer", &against("llama-3.1-8b"), &[" times the speed"]);
}

#[test]
fn the_comparison_stays_at_equal_latency_whatever_the_budget() {
    let phrases = ["24% lower", "Qwen2.5-0.5B itself misses the budget, at 98.3 ms."];
    assert_says("answer", &on_reference("max_ms=50"), &phrases);
    assert_says("answer", &on_reference("max_gb=0.9"), &["itself needs 1.00 GB, over 900 MB."]);
    assert_says("answer", &on_reference("space.vocab=32000"), &["losses are not compared"]);
}

#[test]
fn the_answer_names_the_limit_that_binds_and_the_edges() {
    assert_says(
        "answer",
        &on_reference("max_ms=5000"),
        &["The memory limit is what holds it back."],
    );
    assert_says("answer", &on_reference("max_ms=5000&max_gb=9000"), &["the device's usable 4 TB"]);
    assert_says(
        "answer",
        &on_reference("space.layers=8,12"),
        &["edge of the search space (most layers"],
    );
    assert!(!words("answer", &on_reference("")).contains("edge"));
}

#[test]
fn the_best_dense_design_is_what_the_dense_only_switch_finds() {
    let headline = |scenario: &Scenario| headline(&panel("answer", scenario)).unwrap();
    let selected = click("answer", "best dense one", &on_reference(""));
    let as_if_recommended = headline(&selected).replace("Selected:", "Train");
    assert_eq!(as_if_recommended, headline(&on_reference("dense_only=1")));
    assert_says("answer", &selected, &["dense", "is within 100 ms and 4 GB", "31% higher"]);
    let back = click("answer", "Back to the recommended design", &selected);
    assert_eq!(headline(&back), headline(&on_reference("")));
}

#[test]
fn a_point_of_the_chart_selects_its_row_and_opens_in_the_model_view() {
    let start = on_reference("");
    let chart = Chart::new(&plot("frontier", &start), (700.0, 390.0), Theme::Light);
    let slowest =
        chart.hits.iter().max_by(|a, b| a.x.total_cmp(&b.x)).filter(|it| it.action.is_some());
    let slowest = slowest.unwrap();
    let selected = clicked(&start, slowest.action.as_ref().unwrap());
    let shape = slowest.tip.lines().next().unwrap();

    assert_says("answer", &selected, &[shape, "This selected design misses 100 ms."]);
    let rows = table("designs", &selected).rows;
    assert_eq!(rows.len(), 138);
    assert_eq!(rows.iter().position(|row| row.emphasis == Emphasis::Selected), Some(137));
    assert_ne!(plot("roofline", &selected), plot("roofline", &start));
    assert_says("estimate", &click("answer", "Check it", &selected), &[shape]);
}

#[test]
fn four_designs_can_be_pinned_and_no_more() {
    let mut scenario = on_reference("");
    assert!(panel("pins", &scenario).is_empty());
    let rows = table("designs", &scenario).rows;
    for row in &rows[..4] {
        scenario = click("answer", "Pin", &clicked(&scenario, row.action.as_ref().unwrap()));
    }
    let pins = table("pins", &scenario);
    assert_eq!(pins.columns.len(), 5);
    let losses = pins.rows.iter().find(|row| row.values[0].words() == "Loss").unwrap();
    assert!(rows.iter().zip(&losses.values[1..]).all(|(row, loss)| row.values.contains(loss)));

    let fifth = clicked(&scenario, rows[4].action.as_ref().unwrap());
    assert_eq!(click("answer", "Free a pin first", &fifth).picks.pinned, scenario.picks.pinned);
    let exported = rafter::export::csv(&pins, "");
    assert!(!exported.contains("Unpin") && !exported.contains("Select"), "{exported}");
    assert_eq!(click("answer", "Unpin", &scenario).picks.pinned.len(), 3);
}

#[test]
fn designs_outside_the_laws_range_are_marked_in_the_answer_the_table_and_the_chart() {
    let scenario = on_reference("space.layers=40,48&max_ms=500");
    assert_says("answer", &scenario, &["extrapolated", "depth"]);
    let rows = table("designs", &scenario).rows;
    assert!(rows.iter().all(|row| row.values.last().unwrap().words().contains("extrapolated")));
    assert!(plot("frontier", &scenario).layers.iter().any(|layer| {
        matches!(layer, Layer::Marks { label, marks, .. } if label.contains("range") && marks.len() == rows.len())
    }));
}

#[test]
fn the_failing_limit_is_named() {
    assert_says("answer", &on_reference("max_ms=1"), &["Latency is the limit that fails."]);
    assert_says("answer", &on_reference("max_gb=0.1"), &["Memory is the limit that fails."]);
    assert_says("answer", &on_reference("max_ms=1&max_gb=0.1"), &["Both limits fail."]);
    assert_says("answer", &on_reference("max_ms=21"), &["as shallow as the search space goes"]);
}

#[test]
fn a_budget_that_only_the_slow_end_misses_is_not_called_impossible() {
    let pi = scenario("device=raspberry-pi-5&runtime=llama.cpp&max_ms=1e5");
    assert_says("answer", &pi, &["at the slow end of its range", "80% range"]);
    let fastest = search(&pi, &mut Session::default()).unwrap().frontier[0].total_ms;
    let tight = pi.with(&Keys::default().with("max_ms", fastest * 1.001)).unwrap();
    assert_says("answer", &tight, &["No design is sure to keep within", "slow ends"]);
}

#[test]
fn every_preset_gives_a_deep_design_or_a_way_to_one_on_three_boards() {
    for device in ["jetson-agx-orin-64gb", "jetson-orin-nano-8gb", "raspberry-pi-5"] {
        for workload in rafter::answer::list().workloads {
            let mut scenario = scenario(&format!("device={device}&workload={}", workload.id));
            let offers = actions("answer", &scenario);
            if let Some((_, offer)) = offers.iter().find(|(label, _)| label.starts_with("Allow")) {
                scenario = clicked(&scenario, offer);
            }
            let best = search(&scenario, &mut Session::default()).unwrap().recommended;
            assert!(best.is_some_and(|best| best.layers > 4), "{device}, {}", workload.id);
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_offer_lowers_the_loss_and_no_panel_shows_a_non_number(
        ms in -1.0..3.0f64,
        gb in -1.5..1.0f64,
        device_gb in prop::sample::select(vec![0.2, 8.0]),
        objective in prop::sample::select(vec!["total", "prefill", "decode"]),
        output in prop::sample::select(vec![1, 16]),
    ) {
        let keys = Keys::default()
            .with("max_ms", 10f64.powf(ms))
            .with("max_gb", 10f64.powf(gb))
            .with("device.memory_gb", device_gb)
            .with("objective", objective)
            .with("output", output);
        let scenario = on_reference("space.width=768,1024&space.kv_heads=2").with(&keys).unwrap();
        let loss = best_loss(&scenario);
        let offers: Vec<_> = actions("answer", &scenario).into_iter().filter(|(label, _)| label.starts_with("Allow")).collect();
        prop_assert!(loss.is_some() || !offers.is_empty());
        for (label, offer) in offers {
            let offered = best_loss(&clicked(&scenario, &offer));
            prop_assert!(offered.is_some_and(|it| it < loss.unwrap_or(f64::INFINITY)), "{label}");
        }
        for id in ["answer", "designs", "ties", "estimate", "operators"] {
            let words = words(id, &scenario);
            prop_assert!(!["NaN", "inf ", "∞"].iter().any(|it| words.contains(it)), "{words}");
        }
        prop_assert!(!data_table(&plot("memory-bar", &scenario)).rows.is_empty());
    }
}

#[test]
fn a_sketch_has_only_the_cards_asked_for_and_draws_them_as_the_whole_screen_does() {
    let (keys, session) = (scenario("max_ms=140").keys, &mut Session::default());
    let mut screen = |request| match commands::serve(&request, Vec::new(), session) {
        Reply::Screen(screen) => screen,
        other => panic!("{other:?}"),
    };
    let asked = ["frontier", "to-scale"].map(str::to_owned);
    let sketch = screen(Request::Sketch(keys.clone(), Vec::new(), asked.to_vec()));
    let whole = screen(Request::Screen(keys, Vec::new()));
    assert!(sketch.inputs.is_none() && whole.inputs.is_some());
    assert!(sketch.cards.iter().map(|card| &card.id).eq(&asked));
    for card in &sketch.cards {
        let twin = whole.cards.iter().find(|it| it.id == card.id).unwrap();
        let [sketched, drawn] = [card, twin].map(|card| {
            let Part::Chart(plot) = &card.parts()[0] else { panic!("{} is no chart", card.id) };
            Chart::new(plot, (700.0, 390.0), Theme::Light).shapes
        });
        assert_eq!(sketched, drawn);
    }
}

#[test]
fn the_frontier_table_holds_the_range_that_decides_what_is_best() {
    let (scenario, session) = (scenario(""), &mut Session::default());
    let fastest = search(&scenario, session).unwrap().frontier.remove(0);
    let table = table("designs", &scenario);
    let cell = |id| &table.rows[0].values[table.columns.iter().position(|it| it.id == id).unwrap()];
    let ends = fastest.total_ms_range.unwrap().map(Value::millis);
    assert_eq!([cell("fast-end"), cell("slow-end")], ends.each_ref());
}

#[test]
fn the_towers_have_areas_in_proportion_to_the_parameters_of_their_layers() {
    let mut areas = [0.0; 2];
    for layer in plot("to-scale", &on_reference("")).layers {
        let Layer::Patches { patches, .. } = layer else { continue };
        for patch in patches {
            areas[usize::from(patch.x.0 > 0.5)] +=
                (patch.x.1 - patch.x.0) * (patch.y.1 - patch.y.0);
        }
    }
    // Attention and FFN matrices, by hand. Norms, biases and routers are under 0.1% of either.
    let design = 20.0 * 1792.0 * (2.0 * 1792.0 + 2.0 * 128.0 + 8.0 * 3.0 * 896.0);
    let qwen = 24.0 * 896.0 * (2.0 * 896.0 + 2.0 * 128.0 + 3.0 * 4864.0);
    assert_close(areas[0] / areas[1], design / qwen, 1e-3);
}

#[test]
fn an_embed_states_its_answer_and_its_limits() {
    let keys = on_reference("embed=frontier&dense_only=1&max_gb=2").keys;
    let screen = rafter::views::screen(&keys, &mut Session::default());
    assert!(screen.answer.starts_with("Train ") && screen.answer.ends_with("dense"));
    assert!(screen.caption.contains("Within 100 ms and 2 GB. Dense designs only."));
}

#[test]
fn a_chats_frontier_goes_past_its_limit_on_speed() {
    let chat = |speed: u32| {
        scenario(&format!(
            "workload=chat&device=apple-a18&law=paper&margin=none&min_tokens_per_s={speed}"
        ))
    };
    let plot = plot("frontier", &chat(60));
    assert!(plot.layers.iter().any(|it| matches!(it, Layer::Budget { x: 60.0, key: Some(_), .. })));
    let marks = plot
        .layers
        .iter()
        .filter_map(|it| if let Layer::Marks { marks, .. } = it { Some(marks) } else { None });
    let designs: Vec<_> = marks.flatten().filter(|it| it.action.is_some()).collect();
    let [strict, eased] = [60, 30].map(|speed| {
        let drawn = designs.iter().filter(|it| it.x >= f64::from(speed)).map(|it| it.y);
        let (drawn, there) = (drawn.fold(f64::INFINITY, f64::min), chat(speed));
        assert_close(drawn, there.search().unwrap().best(&there.budget).unwrap().loss, 1e-12);
        drawn
    });
    assert!(eased < strict);
}

#[test]
fn a_drag_of_a_chats_speed_gives_the_words_and_the_marks_of_the_whole_screen() {
    for speed in [9, 31, 77, 140, 260, 900] {
        let chat = scenario(&format!("workload=chat&device=apple-a18&min_tokens_per_s={speed}"));
        let mut dragging = Session::default();
        dragging.sketch = Some(Vec::new());
        let [whole, sketched] = [Session::default(), dragging].map(|mut session| {
            let answer = quick_design_answer(&chat, &mut session).unwrap();
            let mut report = rafter::views::panel("answer", &chat, &mut session).unwrap();
            report.retain(|part| !matches!(part, Part::Badges(_)));
            let marked = [answer.recommended, answer.best_dense].map(|it| Some(it?.design));
            (report, marked, answer.binds(&mut session))
        });
        assert_eq!(whole, sketched, "{speed}");
    }
}
