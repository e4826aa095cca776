//! A view's inputs: the few under its question, all of its settings, and an embed's controls.

use super::PageView;
use super::settings::form;
use crate::report::{Control, Field, Group, Inputs, Part};
use crate::scenario::hardware::RankBy;
use crate::scenario::model::MODEL;
use crate::scenario::workload::MAX_GB;
use crate::scenario::{Key, Keys, NONE, Scenario, device};

/// Stands for every limit in force, so that no verdict rests on a limit that is out of sight.
pub const LIMITS: &str = "limits";

/// Stands for the size of the memory, on a device that is sold in several.
pub const MEMORY_SIZE: &str = "memory-size";

/// Stands for the model, where devices are judged by it.
pub const JUDGED_MODEL: &str = "judged-model";

/// The keys that choose a profile, and so decide what the others would be if left alone.
const PROFILES: [&str; 4] = ["view", "device", "workload", "model"];

pub fn inputs(view: &PageView, named: &[&Key], scenario: &Scenario) -> Inputs {
    let mut settings: Vec<_> = view.settings.iter().map(|group| group(scenario)).collect();
    mark_changes(&mut settings, scenario);
    let controls = controls(&settings, named, scenario);
    Inputs {
        question: view.question.to_owned(),
        main: main(view, &settings, scenario),
        settings,
        controls,
    }
}

fn fields<'a>(parts: impl Iterator<Item = &'a Part>) -> impl Iterator<Item = &'a Field> {
    parts.flat_map(|part| if let Part::Fields(fields) = part { fields.as_slice() } else { &[] })
}

fn main(view: &PageView, settings: &[Group], scenario: &Scenario) -> Vec<Field> {
    let all = || fields(settings.iter().flat_map(|group| group.parts.iter().chain(&group.folded)));
    let judges_model =
        view.main.contains(&JUDGED_MODEL) && scenario.hardware.rank_by == RankBy::Model;
    let is_for_designs = |field: &Field| field.key == MAX_GB.name && !scenario.budget.limits_models;
    let of_key = |&key: &&str| match key {
        LIMITS => all()
            .filter(|it| is_in_force(it, &scenario.keys) && !(judges_model && is_for_designs(it)))
            .collect(),
        JUDGED_MODEL => all().filter(|it| judges_model && it.key == MODEL.name).collect(),
        MEMORY_SIZE => all()
            .filter(|it| it.key == device::MEMORY.name && matches!(it.control, Control::Select(_)))
            .collect(),
        _ => Vec::from_iter(all().find(|field| field.key == key)),
    };
    view.main.iter().flat_map(of_key).cloned().collect()
}

/// Whether a field holds a limit that a verdict uses, or says what such a limit is on.
fn is_in_force(Field { key, value, .. }: &Field, keys: &Keys) -> bool {
    let has = |key: &str| keys.get(key).is_some_and(|value| value != NONE);
    match key.as_str() {
        "context" | "train.gpu_hours" => has(key),
        "objective" => value != "total" && (has("max_ms") || has("min_hz")),
        // These two are one limit, which is shown as it was given.
        "max_ms" => has(key) && !has("min_hz"),
        _ => (key.starts_with("min_") || key.starts_with("max_")) && has(key) && value != NONE,
    }
}

fn mark_changes(settings: &mut [Group], scenario: &Scenario) {
    let mut chosen = Keys::default();
    chosen.extend(scenario.keys.iter().filter(|(name, _)| PROFILES.contains(name)));
    if scenario.keys.get(device::MEMORY.name).is_some() {
        chosen.extend(device::usual_size(&scenario.device).iter());
    }
    let untouched = Scenario::salvage(&chosen).0.keys;
    for part in settings.iter_mut().flat_map(|it| it.parts.iter_mut().chain(&mut it.folded)) {
        if let Part::Fields(fields) = part {
            for field in fields {
                field.changed = scenario.keys.get(&field.key) != untouched.get(&field.key);
            }
        }
    }
}

/// An embed may offer the fields that are not folded away, with a slider for the time limit, and any
/// others that it names.
fn controls(settings: &[Group], named: &[&Key], scenario: &Scenario) -> Vec<Field> {
    let with_slider = |field: &Field| match field.key.as_str() {
        "max_ms" => Field { control: Control::Slider(1.0, 1e5), ..field.clone() },
        _ => field.clone(),
    };
    let in_sight = fields(settings.iter().flat_map(|group| &group.parts));
    let mut controls: Vec<_> = in_sight.map(with_slider).collect();
    for key in named {
        if controls.iter().all(|field| field.key != key.name) {
            controls.push(with_slider(&form::field(scenario, key)));
        }
    }
    controls
}
