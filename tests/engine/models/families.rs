//! Every family against what `transformers` builds from random shapes and switches.
//!
//! `tests/transformers/families.py` writes the fixture.

use rafter::formats::family::Family;
use serde_json::Value as Json;

use super::corpus::differences;
use super::{Row, try_import};
use crate::support::scenario;

fn cases() -> impl Iterator<Item = Json> {
    include_str!("families.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

#[test]
fn random_configs_import_to_what_transformers_builds() {
    let mut faults = Vec::new();
    for (line, case) in (1..).zip(cases()) {
        let name = format!("line {line}, {}", case["config"]["model_type"]);
        let cells = case["expected"].as_object().unwrap().iter();
        let mut row: Row = cells.map(|(column, cell)| (column.clone(), cell.to_string())).collect();
        row.insert("name".to_owned(), name.clone());
        match try_import("", &[case["config"].to_string().as_bytes()]) {
            Ok(import) => faults.extend(differences(&scenario(&import.link), &row)),
            Err(problem) => faults.push(format!("{name}: {problem}")),
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_family_has_been_measured() {
    let mut unmeasured = Family::model_types();
    for case in cases() {
        let names = [&case["config"]["model_type"], &case["config"]["text_config"]["model_type"]];
        unmeasured.retain(|family| !names.iter().any(|name| *name == family));
    }
    // Its language model is measured alone, and its towers are not counted.
    assert_eq!(unmeasured, ["gemma3n"]);
}
