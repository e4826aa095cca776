//! Links, overrides and bad arguments.

use super::{json, printed, rafter, refusal};

fn link(args: &[&str]) -> String {
    json(&[&["estimate"], args].concat())["link"].as_str().unwrap().to_owned()
}

#[test]
fn a_link_or_a_fragment_comes_first_and_keys_override_it() {
    let expected = link(&["prompt=77", "output=5"]);
    let fragment = link(&["prompt=77", "output=9"]);
    for prefix in ["", "#", "https://example.org/rafter/#", "https://example.org/?from=chat#"] {
        assert_eq!(link(&[&format!("{prefix}{fragment}"), "Output=5"]), expected);
    }
    assert!(refusal(&["estimate", "output=5", &format!("#{fragment}")]).contains("come before"));
}

#[test]
fn a_results_link_opens_the_view_that_shows_it() {
    for (command, view) in [
        ("estimate", "model"),
        ("released", "model"),
        ("search", "design"),
        ("optimum", "design"),
        ("compare", "hardware"),
        ("accuracy", "method"),
    ] {
        let result = json(&[command, "view=calibrate"]);
        assert!(result["link"].as_str().unwrap().contains(&format!("view={view}&")), "{command}");
    }
}

#[test]
fn an_override_is_taken_literally() {
    let written = link(&["prompt=77", "device.name=R&D #2 at 50%"]);
    assert!(written.contains("device.name=R%26D%20%232%20at%2050%25"), "{written}");
    assert!(link(&["device.name=R&D"]).contains("device.name=R%26D&"));
}

#[test]
fn another_profile_drops_what_the_link_said_of_the_old_one() {
    let orin = link(&["runtime=ideal", "weights=q8_0", "device.bandwidth_gb_s=500"]);
    let pi = ["device=raspberry-pi-5", "runtime=ideal", "weights=q8_0"];
    assert_eq!(link(&[&orin, pi[0]]), link(&pi));
    assert_eq!(link(&[&orin, "device=jetson-agx-orin-64gb"]), orin);
    assert_eq!(link(&[&link(&[]), "workload=smart-home"]), link(&["workload=smart-home"]));
}

#[test]
fn a_bad_value_exits_with_2_and_names_its_key() {
    for key in ["prompt", "max_ms", "device", "device.bandwidth_gb_s", "space.layers", "weights"] {
        for value in ["0", "-1", "", "many", "NaN", "1e999", "two\nlines\x1b[2J"] {
            let message = refusal(&["search", &format!("{key}={value}")]);
            assert!(message.starts_with(&format!("error: {key}: ")), "{message}");
            assert!(!message.contains('\x1b'));
        }
    }
    assert!(refusal(&["search", "promt=5"]).contains("did you mean prompt"));
    assert!(refusal(&["search", "prompt"]).contains("`prompt` is not KEY=VALUE"));
}

#[test]
fn the_stricter_of_a_time_and_a_rate_holds_however_they_are_given() {
    let budget = |args: &[&str]| json(&[&["estimate"], args].concat())["budget"]["max_ms"].clone();
    assert_eq!(budget(&["max_ms=50", "min_hz=1"]), 50.0);
    assert_eq!(budget(&["max_ms=500", "min_hz=10"]), 100.0);
    assert_eq!(budget(&["#max_ms=50", "min_hz=1"]), 1000.0);
}

#[test]
fn a_pinned_scenario_is_one_key_wherever_it_stands() {
    for pin in
        ["scenario.a=prompt=7&output=5", "scenario.a=https://example.org/?a#prompt=7&output=5"]
    {
        let link = link(&[pin, "prompt=77"]);
        assert_eq!(link, self::link(&["prompt=77", pin]));
        assert!(link.contains("prompt%3D7%26output%3D5") && link.contains("&output=16&"));
    }
}

#[test]
fn a_report_takes_its_address_from_the_link_and_its_format_from_the_files_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Memo.MD");
    let link = "https://example.org/rafter/#view=model&max_ms=9000";
    super::printed(&["export", "report", link, "-o", path.to_str().unwrap()]);
    let text = std::fs::read_to_string(path).unwrap();
    assert!(
        text.starts_with("# ") && text.contains("](https://example.org/rafter/#v=1&view=model&")
    );
}

#[test]
fn recommend_takes_a_link_as_the_pick_view_does() {
    let picks =
        |args: &[&str]| json(&[&["recommend"], args].concat())["picks"][0]["command"].clone();
    let estimated = link(&["device=rtx-4080"]);
    assert_eq!(picks(&[&estimated]), picks(&["device=rtx-4080"]));
    assert_eq!(picks(&[&estimated, "weights=q4_0"]), picks(&["device=rtx-4080", "weights=q4_0"]));
    let is_revised =
        |link: &str| json(&["recommend", link])["warnings"].to_string().contains("corrected");
    assert!(!is_revised(&estimated) && is_revised(&estimated.replace("rev=", "rev=0")));
    assert_ne!(picks(&[&estimated]), picks(&[&link(&["device=rtx-4080", "max_ms=150"])]));
}

#[test]
fn an_answer_says_what_it_has_assumed() {
    let text = |args: &[&str]| printed(args).replace('\n', " ");
    for command in ["estimate", "recommend"] {
        assert!(text(&[command, "device=apple-m2-8c"]).contains("assumes 24 GB"));
        assert!(!text(&[command, "device=apple-m2-8c", "device.memory_gb=8"]).contains("assumes"));
    }
    assert!(text(&["estimate", "model=qwen3-8b"]).contains("workload=chat."));
    assert!(!text(&["estimate", "model=qwen3-8b", "max_ms=90"]).contains("workload=chat."));
}

#[test]
fn a_key_that_does_nothing_draws_a_warning() {
    let warning = |args: &[&str]| String::from_utf8(rafter(args).stderr).unwrap();
    for (command, key, cure) in [
        ("estimate", "speculate.tokens=5", "speculate=draft"),
        ("estimate", "Host.memory_gb=64", "host=host-ddr5-5600"),
        ("compare", "model=qwen3-8b", "rank_by=model"),
    ] {
        let args = [command, "device=rtx-4090", "workload=chat", "model=qwen3-8b", key];
        assert!(warning(&args).contains(cure.split('=').next().unwrap()), "{key}");
        assert_eq!(warning(&[&args[..], &[cure]].concat()), "", "{key}");
    }
    assert!(warning(&["estimate", "max_prefill_ms=1"]).contains("max_first_token_ms"));
    assert_eq!(warning(&["optimum", "max_prefill_ms=80"]), "");
}

#[test]
fn a_named_model_comes_in_its_own_format_only_where_it_is_the_subject() {
    let weights = |command| {
        let answer = json(&[command, "model=gpt-oss-120b", "device=h100-sxm", "workload=chat"]);
        answer["link"].as_str().unwrap().contains("weights=mxfp4")
    };
    assert_eq!(
        ["estimate", "remedies", "search", "compare"].map(weights),
        [true, true, false, false]
    );
}
