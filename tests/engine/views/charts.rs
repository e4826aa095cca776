//! Every panel embeds and exports, in a scenario in which it has something to show.

use rafter::answer::Session;
use rafter::law::Spread;
use rafter::report::{Content, Part};
use rafter::scenario::law;
use rafter::views::{self, Command, ExportSvgCommand};

use crate::support::{keys, scenario};

const SMALL_SPACE: &str = "space.layers=4,12&space.width=768,1536&space.ffn_ratio=1";

/// The keys without which a panel is empty.
fn needs(id: &str) -> String {
    match id {
        "design-remedies" | "remedies" => "max_ms=2".to_owned(),
        "pins" => "pins=l12-d1024-f1024-e1/8-kv4-hd64-v151936".to_owned(),
        "design-timeline" | "timeline" | "design-control" | "control" | "policy-runtimes" => {
            "workload=smolvla&max_ms=1000".to_owned()
        }
        "combinations" | "device-combinations" => {
            "workload=smolvla&max_ms=50&compare=none".to_owned()
        }
        "calibrated-frontier" => "runtime.fit=bandwidth:0.5".to_owned(),
        "offload" | "speculation" => {
            "device=rtx-3060&host=host-ddr5-5600&model=qwen3-30b-a3b".to_owned()
        }
        "trends" => "law=paper".to_owned(),
        "band" => {
            let coefficients = law::paper_form().coefficients().map(|it| it.to_string()).join(",");
            let mut spread = Spread::default();
            spread.0[0][0] = 0.1;
            format!("law=custom&law.coefficients={coefficients}&law.band={spread}")
        }
        _ => String::new(),
    }
}

#[test]
fn every_panel_embeds_and_exports_with_its_charts_drawn() {
    let (session, mut charts) = (&mut Session::default(), 0);
    let placed = views::VIEWS
        .iter()
        .flat_map(|view| view.panels.iter().copied().flatten().map(|panel| (view.id, panel.id)));
    for (view, id) in placed {
        let link = format!("{SMALL_SPACE}&view={view}&{}", needs(id));
        let report = views::panel(id, &scenario(&link), session).unwrap();

        let screen = views::screen(&keys(&format!("{link}&embed={id}")), session);
        let [card] = &screen.cards[..] else { panic!("{id} does not embed alone") };
        let shown = [Content::Slow, Content::Ready(report.clone().into())].contains(&card.content);
        assert!(screen.problems.is_empty() && card.id == id && shown, "{id}");

        let exported =
            ExportSvgCommand::run(&scenario(&format!("{link}&chart={id}")), Vec::new(), session);
        let svg =
            exported.unwrap_or_else(|problem| panic!("{problem}")).text.replace("&apos;", "'");
        assert!(svg.starts_with("<svg") && !svg.contains("NaN"), "{id}");
        let drawn: Vec<_> = svg.lines().filter(|line| !line.starts_with('<')).collect();
        for part in &report {
            if let Part::Chart(plot) = part {
                let names_axis = drawn.iter().any(|words| words.starts_with(&plot.x.title));
                assert!(names_axis, "{id}: {}", plot.title);
                charts += 1;
            }
        }
    }
    assert!(charts > 40, "only {charts} charts were drawn");
}

#[test]
fn an_exported_chart_of_another_view_links_to_the_inputs_that_it_was_drawn_from() {
    let drawn = scenario(&format!("{SMALL_SPACE}&view=model&model=qwen3-4b&chart=devices"));
    let exported = ExportSvgCommand::run(&drawn, Vec::new(), &mut Session::default()).unwrap();
    let opened = scenario(ExportSvgCommand::link(&exported).unwrap());
    assert_eq!(opened.keys.get("view"), Some("hardware"));
    assert_eq!(opened.hardware.rank_by, drawn.hardware.rank_by);
}

#[test]
fn an_embed_offers_any_key_as_a_control_and_names_one_that_does_not_exist() {
    let link = format!("{SMALL_SPACE}&embed=frontier&controls=batch,space.width,promt");
    let screen = views::screen(&keys(&link), &mut Session::default());
    let offered = screen.inputs.unwrap().controls;
    let value = |key: &str| offered.iter().find(|it| it.key == key).map(|it| it.value.as_str());
    assert_eq!([value("batch"), value("space.width")], [Some("1"), Some("768,1536")]);
    let problems: Vec<_> = screen.problems.iter().map(ToString::to_string).collect();
    assert_eq!(problems, ["controls: `promt` is not a key; did you mean prompt?"]);
}

#[test]
fn no_fold_vanishes_when_it_is_opened() {
    let session = &mut Session::default();
    for view in views::VIEWS.iter().filter(|view| view.id != "method") {
        for more in ["workload=pi0.5", "max_ms=0.001"] {
            let link = format!("{SMALL_SPACE}&view={}&{more}", view.id);
            let cards = views::screen(&keys(&link), session).cards;
            for fold in cards.iter().filter(|card| card.content == Content::Closed) {
                let opened = views::screen(&keys(&format!("{link}&open={}", fold.id)), session);
                assert!(opened.cards.iter().any(|it| it.id == fold.id), "{} with {more}", fold.id);
            }
        }
    }
}
