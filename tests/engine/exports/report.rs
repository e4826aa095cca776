//! Scenarios that are pinned side by side, and the report that hands them over.

use rafter::answer::recommend::recommend;
use rafter::answer::{Session, estimate, search};
use rafter::report::{Action, Part, Table, Value, bytes, millis};
use rafter::scenario::{Keys, MAX_LINK_BYTES, Problem, Scenario};
use rafter::views::handover::ExportReportCommand;
use rafter::views::{Command, Export, VIEWS};

use crate::support::{clicked, keys, panel, scenario, table};

const SMALL_SPACE: &str = "space.layers=4,12&space.width=768,1536&space.ffn_ratio=1";
const ON_A_PI: &str = "view=model&model=qwen3-0.6b&device=raspberry-pi-5&weights=q4_0&max_ms=60000";

fn comparison(scenario: &Scenario) -> Vec<Part> {
    panel("scenarios", scenario)
}

fn pin_button(scenario: &Scenario) -> Option<Action> {
    let Some(Part::Buttons(buttons)) = comparison(scenario).pop() else { panic!("no buttons") };
    buttons.into_iter().find(|it| it.label == "Pin this scenario").map(|it| it.action)
}

fn pinned(scenario: &Scenario) -> Scenario {
    clicked(scenario, &pin_button(scenario).unwrap())
}

fn changed(scenario: &Scenario, change: &str) -> Scenario {
    scenario.with(&keys(change)).unwrap()
}

fn row<'a>(table: &'a Table, name: &str) -> Vec<&'a str> {
    let row = table.rows.iter().find(|row| row.values[0].words() == name).expect(name);
    row.values[1..].iter().map(Value::words).collect()
}

fn button(table: &Table, column: usize, label: &str) -> Action {
    let found = table.rows.iter().find_map(|row| match &row.values[column + 1] {
        Value::Action(words, action) if words == label => Some(action.clone()),
        _ => None,
    });
    found.expect(label)
}

fn export(keys: &Keys) -> Result<Export, Problem> {
    ExportReportCommand::run(&Scenario::new(keys)?, Vec::new(), &mut Session::default())
}

#[test]
fn a_pin_keeps_its_own_answer_while_everything_else_changes() {
    let (first, design) = (scenario(ON_A_PI), scenario(&format!("{SMALL_SPACE}&max_ms=500")));
    let mut link = scenario("view=model&model=qwen3-4b&device=rtx-4090&prompt=2000").keys;
    link.extend([("scenario.a", first.link()), ("scenario.c", design.link())]);
    let now = scenario(&link.to_string());
    let report = comparison(&now);
    let table = table(&report);

    let titles: Vec<_> = table.columns[1..].iter().map(|it| it.title.as_str()).collect();
    assert_eq!(titles, ["Scenario A", "Scenario C", "This scenario"]);
    let best = search(&design, &mut Session::default()).unwrap().recommended.unwrap();
    let [first, now] = [&first, &now].map(|it| estimate(it).unwrap());
    let times = [first.total_ms, best.total_ms, now.total_ms].map(millis);
    let sizes = [first.memory.total_bytes, best.memory_bytes, now.memory.total_bytes].map(bytes);
    for (name, expected) in [("Total", times), ("Memory", sizes)] {
        let cells = row(table, name);
        assert!(cells.iter().zip(&expected).all(|(cell, it)| cell.starts_with(it)), "{cells:?}");
    }
    // A released model's loss would be read as its quality.
    assert_eq!(
        row(table, "Loss").iter().map(|it| it.is_empty()).collect::<Vec<_>>(),
        [true, false, true]
    );
    assert!(!report.iter().any(|it| matches!(it, Part::Chart(_))), "the requests differ");
}

#[test]
fn a_calibrated_scenario_with_a_model_of_its_own_is_pinned_opened_and_unpinned() {
    let own = "model.layers=7&model.name=A%26B%20%3D%2050%25%3B%20%231&runtime.fit=bandwidth:0.5";
    let first = scenario(&format!("{ON_A_PI}&{own}&open=sweep"));
    let with_pin = pinned(&first);
    assert_eq!(pin_button(&with_pin), None, "it is pinned already");

    let elsewhere = scenario(&changed(&with_pin, "model=qwen3-4b&device=rtx-4090").link());
    let report = comparison(&elsewhere);
    let Action::Open(link) = button(table(&report), 0, "Open") else { panic!("it opens") };
    let opened = Scenario::new(&link).unwrap();
    let [before, after] = [&first, &opened].map(|it| estimate(it).unwrap());
    assert_eq!((after.name.as_str(), after.total_ms), (before.name.as_str(), before.total_ms));
    assert_eq!(table(&comparison(&opened)).columns[1].title, "Scenario A (this one)");

    let unpinned = clicked(&elsewhere, &button(table(&report), 0, "Unpin"));
    assert!(unpinned.pins().is_empty() && !unpinned.link().contains("scenario."));
}

#[test]
fn a_pin_from_the_pick_view_shows_the_model_that_is_picked() {
    let asked = scenario("view=pick&workload=chat&device=raspberry-pi-5&pick.weights=q4_0");
    let best = &recommend(&asked, &mut Session::default()).unwrap().picks[0];
    let report =
        comparison(&Scenario::new(&keys(ON_A_PI).with("scenario.a", asked.link())).unwrap());
    assert_eq!(row(table(&report), "Model")[0], best.name);
    assert!(row(table(&report), "First token")[0].starts_with(&millis(best.first_token_ms)));
}

#[test]
fn four_can_be_pinned_and_no_pin_holds_another() {
    let mut now = scenario(ON_A_PI);
    for limit in 1..=4 {
        now = changed(&pinned(&now), &format!("max_ms={limit}"));
    }
    assert_eq!((now.pins().len(), pin_button(&now)), (4, None));
    assert_eq!(now.link().matches("scenario.").count(), 4);
}

#[test]
fn nothing_is_pinned_that_would_make_a_link_too_long_to_open() {
    for (runs, expected) in [(50, 4), (260, 3), (450, 1), (900, 0)] {
        let speeds: Vec<_> = (1..=runs).map(|at| format!("qwen3-0.6b:q4_0:pp{at}/50")).collect();
        let mut now = scenario(ON_A_PI);
        // Any long value will do, and this one is not worked on.
        now.keys.set("runtime.measured", speeds.join(","));
        let mut pins = 0;
        while let Ok(change) = now.pinning() {
            now.keys.apply(&change);
            pins += 1;
            assert!(now.link().len() < MAX_LINK_BYTES);
        }
        assert_eq!(pins, expected, "{runs} runs");
    }
}

#[test]
fn a_pin_that_cannot_be_read_is_named_and_can_be_unpinned() {
    let link = keys(ON_A_PI).with("scenario.b", "device=nonesuch");
    assert_eq!(export(&link).unwrap_err().key.as_deref(), Some("scenario.b"));
    let report = comparison(&Scenario::new(&link).unwrap());
    assert!(rafter::export::terminal(&report).contains("Scenario B has no answer: device"));
    assert_eq!(button(table(&report), 0, "Unpin"), Action::Change(keys("scenario.b=")));
}

#[test]
fn a_report_has_every_section_and_needs_no_other_file() {
    let now = changed(&pinned(&scenario(ON_A_PI)), "device=rtx-4090");
    let link = now.keys.clone().with("report.address", "https://example.org/rafter/");
    let html = export(&link).unwrap();
    let markdown = export(&link.with("report.format", "markdown")).unwrap();
    assert_eq!([&html.name, &markdown.name], ["rafter-report.html", "rafter-report.md"]);
    let (total, evidence) = estimate(&now).map(|it| (millis(it.total_ms), it.evidence)).unwrap();
    for Export { text, link, .. } in [&html, &markdown] {
        let sections = ["The alternatives", "The charts", "Assumptions and risks", "The link"];
        assert!(sections.map(|it| text.find(it).expect(it)).is_sorted());
        assert!(text.contains(&total) && text.contains("Raspberry Pi 5"));
        assert!(text.contains(&evidence.as_ref().unwrap()[..30]));
        assert_eq!(*link, now.link());
    }
    assert!(markdown.text.contains(&format!("(https://example.org/rafter/#{})", now.link())));
    assert_eq!(html.text.matches("<figure>").count(), 3);
    assert!(
        ["<script", "src=", "<link", "url(", "@import"].iter().all(|it| !html.text.contains(it))
    );
}

#[test]
fn every_view_has_a_report_even_when_nothing_meets_the_limits() {
    for view in VIEWS {
        let link = format!("{SMALL_SPACE}&compare=none&view={}&max_ms=0.01", view.id);
        let report = export(&keys(&link)).unwrap().text;
        assert!(report.matches("<h1>").count() == 1 && !report.contains("NaN"), "{}", view.id);
    }
}

#[test]
fn a_model_named_without_a_view_is_what_the_report_is_about() {
    let report = export(&keys("model=qwen3-4b&report.format=markdown")).unwrap();
    assert!(report.text.starts_with("# Qwen3-4B ") && report.link.contains("view=model"));
}

#[test]
fn names_stay_text() {
    let name = "1. <img src=x> [a](b) **c** | `d` \"e\"";
    let own = keys("view=model&device=custom&device.fp16_tflops=9&device.bandwidth_gb_s=90")
        .with("device.memory_gb", 8)
        .with("device.name", name)
        .with("model.name", name);
    let link = own.clone().with("scenario.a", own.with("prompt", 9));
    let html = export(&link).unwrap().text;
    assert!(!html.contains("<img") && html.contains("1. &lt;img src=x&gt; [a](b)"));
    let markdown = export(&link.clone().with("report.format", "markdown")).unwrap().text;
    assert!(["<img", "[a](b)", "**c**", "`d`", "\n1. "].iter().all(|it| !markdown.contains(it)));
    assert!(markdown.contains("\n1\\. &lt;img src=x&gt; \\[a\\](b) \\*\\*c\\*\\* \\| \\`d\\`"));

    let refusal = export(&link.with("report.address", "javascript:alert(1)")).unwrap_err();
    assert_eq!(refusal.key.as_deref(), Some("report.address"));
}

#[test]
fn every_setting_that_bears_on_an_answer_is_stated() {
    let hosted =
        "view=model&workload=chat&device=rtx-4070&host=host-ddr5-5600&model=qwen3.6-35b-a3b";
    let both = changed(
        &pinned(&scenario(&format!("{hosted}&speculate=mtp&kv=q8_0"))),
        "speculate=none&kv=f16",
    );
    let report = comparison(&both);
    assert_eq!(row(table(&report), "KV cache"), ["Q8_0", "F16"]);
    let speculation = row(table(&report), "Speculation");
    assert_ne!(speculation[0], speculation[1]);
    assert!(export(&keys(hosted)).unwrap().text.contains("DDR5-5600"));
    assert!(!export(&keys(ON_A_PI)).unwrap().text.contains("Further settings"));
}

#[test]
fn a_pick_for_a_chip_names_the_chip_and_its_memory() {
    let text =
        export(&keys("view=pick&device=snapdragon-8-elite-cpu&device.memory_gb=12")).unwrap().text;
    assert!(text.contains("The device is Snapdragon 8 Elite with 12 GB."), "{text}");
}

#[test]
fn a_report_on_hardware_names_the_winner_and_sizes_the_next_chip() {
    let text = export(&keys(
        "view=hardware&workload=chat&model=qwen3-4b&rank_by=model&device=raspberry-pi-5",
    ))
    .unwrap()
    .text;
    assert!(text.contains("Jetson AGX Thor meets every limit") && text.contains("To run Qwen3-4B"));
}

#[test]
fn a_setting_is_stated_only_where_it_applies() {
    let robot = pinned(&scenario("view=model&workload=pi0&action.steps=5&space.layers=8,12"));
    let report = comparison(&changed(&robot, "workload=chat"));
    assert_eq!(row(table(&report), "Denoising"), ["5 steps", ""]);
    assert!(table(&report).rows.iter().all(|row| row.values[0].words() != "Layers"));
}
