//! Names what a change took with it, out of sight of the control that made it.

use super::parked::{self, PARKED};
use crate::scenario::device::DEVICE;
use crate::scenario::link::other_spelling;
use crate::scenario::model::{KV, MODEL, WEIGHTS};
use crate::scenario::runtime::{BACKEND, FIT, POINT, RUNTIME};
use crate::scenario::space::DESIGN;
use crate::scenario::workload::{CACHED, CONTEXT, MAX_GB_FOR, PROMPT, WORKLOAD, is_speed_limit};
use crate::scenario::{KEYS, Key, Keys, Kind, Scenario, display};

/// Longer values are codes, which mean nothing to a reader.
const LONGEST_SHOWN: usize = 24;

/// A sentence for each thing that the user had chosen and that is no longer so.
pub fn named(before: &Scenario, keys: &Keys, change: &Keys) -> Vec<String> {
    let (after, problems) = Scenario::salvage(keys);
    // A faulty value has only a stand-in, from which nothing follows.
    if problems.iter().any(|it| it.key.as_deref().is_some_and(|key| change.get(key).is_some())) {
        return Vec::new();
    }
    let differs = |key: &&Key| {
        before.keys.get(key.name).is_some_and(|old| after.keys.get(key.name) != Some(old))
            && before.value(key) != after.value(key)
    };
    let moves = before.device.id != after.device.id;
    let is_lost = |key: &&Key| {
        let follows_device = moves && [RUNTIME.name, WEIGHTS.name, KV.name].contains(&key.name);
        follows_device || !(is_asked_for(key, change) || is_bookkeeping(key))
    };
    let lost: Vec<_> = KEYS.iter().filter(differs).filter(is_lost).collect();
    let mut sentences = calibrations(before, &after, change);
    if lost.is_empty() {
        return sentences;
    }
    let (usual, fresh) = (before.usual(), Scenario::salvage(&Keys::default()).0);
    for key in lost {
        let is_profile = [DEVICE.name, WORKLOAD.name].contains(&key.name);
        let usual = if is_profile { &fresh } else { &usual };
        let is_chosen = match key.name {
            // Whoever chose them, every figure rests on these.
            name if [RUNTIME.name, WEIGHTS.name].contains(&name) => true,
            name if name == BACKEND.name && before.value(&RUNTIME) != after.value(&RUNTIME) => {
                false
            }
            _ => before.departs_from(usual, key),
        };
        let sentence = is_chosen.then(|| sentence(key, before, &after));
        sentences.extend(sentence.filter(|it| !sentences.contains(it)));
    }
    sentences
}

fn is_asked_for(key: &Key, change: &Keys) -> bool {
    let lengths = [CONTEXT.name, PROMPT.name, CACHED.name];
    let tied = lengths.into_iter().filter(|_| lengths.contains(&key.name));
    // A rate and a period are one limit, but tokens and GPU-hours are two budgets.
    let same_limit = other_spelling(key.name).filter(|_| is_speed_limit(key.name));
    let mut names = [key.name].into_iter().chain(same_limit).chain(tied);
    let edits_model = || change.iter().any(|(name, _)| name.starts_with("model."));
    names.any(|name| change.get(name).is_some())
        || (key.name == "model.name" && change.get(MODEL.name).is_none() && edits_model())
}

fn is_bookkeeping(key: &Key) -> bool {
    display::KEYS.iter().any(|it| it.name == key.name)
        || ["v", "rev", POINT.name, PARKED.name, MAX_GB_FOR.name].contains(&key.name)
        || key.name.starts_with("calibrate.")
        || parked::is_calibration(key.name)
}

fn calibrations(before: &Scenario, after: &Scenario, change: &Keys) -> Vec<String> {
    let is_in = |keys: &Keys, setup: &Keys| {
        parked::all(keys).iter().any(|it| parked::is_same_setup(it, setup))
    };
    let is_in_force = |setup: &Keys| {
        parked::is_calibrated(&after.keys) && parked::is_same_setup(setup, &after.keys)
    };
    let mut sentences = Vec::new();
    if parked::is_calibrated(&before.keys) && !is_in_force(&before.keys) {
        if is_in(&after.keys, &before.keys) {
            let (runtime, device) = (before.in_words(&RUNTIME), &before.device.name);
            sentences
                .push(format!("Your calibration is kept, and returns with {runtime} on {device}."));
        } else if change.get(FIT.name).is_none() || change.get(DEVICE.name).is_some() {
            sentences.push("Your calibration was removed.".to_owned());
        }
    }
    if parked::all(&before.keys).iter().any(|it| !is_in(&after.keys, it) && !is_in_force(it)) {
        sentences.push("The calibration of another device was removed.".to_owned());
    }
    sentences
}

fn sentence(key: &Key, before: &Scenario, after: &Scenario) -> String {
    match key.name.split_once('.').map_or(key.name, |(stem, _)| stem) {
        _ if key.name == DEVICE.name => format!("The device is now {}.", after.device.name),
        "device" => format!("Your own figures for {} no longer apply.", before.device.name),
        "model" => format!("The model was {}, and is now {}.", before.model.name, after.model.name),
        "train"
            if other_spelling(key.name).is_some_and(|other| after.keys.get(other).is_some()) =>
        {
            format!(
                "The new training budget replaces “{}”, which was {}.",
                key.label,
                before.in_words(key)
            )
        }
        _ if key.name == DESIGN.name => {
            "The design that you selected no longer applies, so the recommended one is shown."
                .to_owned()
        }
        _ => match [before, after].map(|it| it.in_words(key)) {
            [old, new]
                if old.len().max(new.len()) > LONGEST_SHOWN
                    && matches!(key.kind, Kind::Text(_)) =>
            {
                format!("“{}” was reset.", key.label)
            }
            [old, new] => format!("“{}” was {old}, and is now {new}.", key.label),
        },
    }
}
