//! Files in and out.

use tempfile::TempDir;

use super::{json, printed, rafter_given, refusal};
use crate::support::REFERENCE;

fn saved(folder: &TempDir, name: &str, text: &str) -> String {
    let path = folder.path().join(name);
    std::fs::write(&path, text).unwrap();
    path.to_str().unwrap().to_owned()
}

#[test]
fn an_exported_design_reads_back_as_the_same_model() {
    let best = &json(&["search", REFERENCE])["best"];
    let design = format!("design={}", best["design"].as_str().unwrap());
    let folder = TempDir::new().unwrap();
    let config = saved(&folder, "config.json", &printed(&["export", "config", REFERENCE, &design]));
    let estimate = json(&["estimate", REFERENCE, "--model-file", &config]);
    assert_eq!(estimate["params"]["total"], best["total_params"]);
    assert_eq!(
        json(&["estimate", estimate["link"].as_str().unwrap()])["params"],
        estimate["params"]
    );
}

#[test]
fn a_model_file_replaces_the_links_model_and_yields_to_overrides() {
    let config = include_str!("../../manual/config.json");
    let folder = TempDir::new().unwrap();
    let [six, three] = [6, 3].map(|layers| {
        let text = config.replace("layers\": 6", &format!("layers\": {layers}"));
        saved(&folder, &format!("{layers}.json"), &text)
    });
    let params = |args: &[&str]| json(&[&["estimate"], args].concat())["params"].clone();
    let expected = params(&["--model-file", &three]);
    assert_ne!(params(&["--model-file", &six]), expected);
    assert_eq!(params(&["--model-file", &six, "model.layers=3"]), expected);
    assert_eq!(params(&["model=qwen3-4b&model.layers=9", "--model-file", &three]), expected);
    let linked = "model=qwen3-4b&model.layers=9";
    assert_eq!(json(&["import-model", &three, linked])["params"], expected);
    let edited = json(&["import-model", &six, "model.layers=3", "model.name=Mine"]);
    assert_eq!((&edited["params"], edited["name"].as_str()), (&expected, Some("Mine")));
    assert_eq!(params(&[edited["link"].as_str().unwrap()]), expected);
    assert!(
        refusal(&["estimate", "--model-file", &six, "model=qwen3-4b"]).contains("--model-file")
    );
}

#[test]
fn a_file_may_stand_anywhere_or_come_from_standard_input() {
    let runs = include_str!("../../manual/runs.csv");
    let folder = TempDir::new().unwrap();
    let path = saved(&folder, "lr=0.01.csv", runs);
    let link = &json(&["fit-law", &path, "prompt=77"])["link"];
    assert!(link.as_str().unwrap().contains("law=custom"), "{link}");
    assert_eq!(&json(&["fit-law", "prompt=77", &path])["link"], link);
    let piped = rafter_given(runs, &["fit-law", "-", "prompt=77", "--json"]).stdout;
    assert_eq!(&serde_json::from_slice::<serde_json::Value>(&piped).unwrap()["link"], link);
}

#[test]
fn a_missing_or_unreadable_file_is_named() {
    let folder = TempDir::new().unwrap();
    let directory = folder.path().to_str().unwrap();
    for path in ["no-such-file.json", directory] {
        assert!(refusal(&["calibrate", path]).contains(path));
        assert!(refusal(&["estimate", "--model-file", path]).contains(path));
    }
}

#[test]
fn a_named_model_is_what_is_exported() {
    let layers = |keys: &[&str]| {
        let config = printed(&[&["export", "config"], keys].concat());
        serde_json::from_str::<serde_json::Value>(&config).unwrap()["num_hidden_layers"].clone()
    };
    assert_eq!(layers(&["model=qwen3-0.6b", "model.layers=21"]), 21);
    assert_eq!(layers(&["--model-file", "tests/manual/config.json"]), 6);
    let best = &json(&["search", "model=qwen3-0.6b"])["recommended"];
    assert_eq!(layers(&["model=qwen3-0.6b", "view=design"]), best["layers"]);
}

#[test]
fn a_model_file_brings_the_runtime_that_its_format_needs_unless_one_is_given() {
    let quantised = r#"{"quantization": {"bits": 4, "group_size": 64},"#;
    let config = include_str!("../../manual/config.json").replacen('{', quantised, 1);
    let folder = TempDir::new().unwrap();
    let file = saved(&folder, "config.json", &config);
    let start =
        ["estimate", "#device=apple-m4-10c&runtime=llama.cpp&backend=metal", "--model-file", &file];
    let link = |more: &[&str]| json(&[&start, more].concat())["link"].as_str().unwrap().to_owned();
    assert!(link(&[]).contains("runtime=mlx"));
    assert!(link(&["runtime=llama.cpp"]).contains("runtime=llama.cpp"));
}

#[test]
fn an_import_takes_edits_that_only_its_own_shape_allows_and_a_runtime_that_runs_it() {
    let shape = r#""num_hidden_layers": 4, "hidden_size": 1024, "num_attention_heads": 16, "head_dim": 64,
        "num_key_value_heads": 4, "intermediate_size": 2048, "vocab_size": 32000,
        "max_position_embeddings": 8192"#;
    let folder = TempDir::new().unwrap();
    let status = |family: &str, edit: &str| {
        let quantised =
            r#""quantization_config": {"quant_method": "gptq", "bits": 4, "group_size": 128}"#;
        let config = format!(r#"{{"model_type": "{family}", {shape}, {quantised}}}"#);
        let import =
            json(&["import-model", &saved(&folder, "config.json", &config), "workload=chat", edit]);
        json(&["estimate", import["link"].as_str().unwrap()])["status"].clone()
    };
    assert_eq!(status("llama", "model.kv_heads=8"), "meets");
    assert_eq!(status("llama", "weights=q4_0"), "meets");
    assert_eq!(status("hunyuan_v1_dense", "model.name=Mine"), "meets");
}

#[test]
fn speeds_that_the_default_device_cannot_reach_are_refused() {
    let folder = TempDir::new().unwrap();
    let rows = "model,weights,pp512,tg128\nqwen3-8b,q8_0,900,90\nqwen3-4b,q8_0,1700,160\nqwen3-14b,q8_0,500,52\n";
    let table = saved(&folder, "speeds.csv", rows);
    assert!(refusal(&["calibrate", &table]).contains("choose the device that was measured"));
    assert!(json(&["calibrate", &table, "device=rtx-4090"])["link"].is_string());
}
