//! What stays when another workload is chosen, and what another view starts from.

use super::Draft;
use crate::profiles::WORKLOADS;
use crate::scenario::display::VIEW;
use crate::scenario::hardware::{self, RANK_BY};
use crate::scenario::model::{self, MODEL};
use crate::scenario::policy::CAMERAS;
use crate::scenario::workload::{
    CACHED, CONTEXT, MAX_FIRST_TOKEN_MS, MAX_GB, MAX_GB_FOR, MAX_MS, MIN_HZ, MIN_TOKENS_PER_S,
    PROMPT, WORKLOAD,
};
use crate::scenario::{Key, Keys, Scenario, pick};

/// These describe the user's machine, whatever its job.
const OF_THE_MACHINE: [Key; 2] = [MAX_GB, MAX_GB_FOR];
/// These describe the user's robot or patience, and pass to any preset that has the same key.
const OF_THE_USER: [Key; 4] = [CAMERAS, MIN_HZ, MIN_TOKENS_PER_S, MAX_FIRST_TOKEN_MS];
/// Each group gives one thing in several ways.
const TIED: [&[Key]; 2] = [&[MAX_MS, MIN_HZ], &[CONTEXT, PROMPT, CACHED]];

/// The Pick view opens on a chat, unless the user has said anything of the request or its limits.
/// The Hardware view asks about a model that the user chose, there or in the check that it follows.
/// A robot policy counts as such a model.
pub fn for_view(before: &Scenario, change: &Keys) -> Keys {
    let mut change = change.clone();
    let leaves_model =
        before.value(&VIEW) == model::VIEW && change.get(VIEW.name) == Some(hardware::VIEW);
    let chose_model = before.value(&MODEL) != MODEL.default || before.is_untrained();
    let chosen = |key: &Key| change.get(key.name).filter(|it| *it != before.value(key));
    let policy = chosen(&WORKLOAD).and_then(|id| WORKLOADS.get(id)?.keys.get(MODEL.name));
    let chooses_model = before.value(&VIEW) == hardware::VIEW
        && (chosen(&MODEL).is_some() || policy.is_some())
        && change.get(VIEW.name).is_none();
    if (leaves_model && chose_model || chooses_model) && change.get(RANK_BY.name).is_none() {
        change.set(RANK_BY.name, "model");
    }
    let opens_pick = change.get(VIEW.name) == Some(pick::VIEW) && before.value(&VIEW) != pick::VIEW;
    if opens_pick {
        let fresh = Scenario::salvage(&Keys::default()).0;
        let is_untouched = (&before.workload, before.budget) == (&fresh.workload, fresh.budget)
            && before.value(&WORKLOAD) == WORKLOAD.default;
        if is_untouched && change.get(WORKLOAD.name).is_none() {
            change.set(WORKLOAD.name, pick::CHAT);
        }
    }
    change
}

/// Drops what came with the old preset. What the user chose stays, unless it belongs to one of the
/// two presets. Choosing the same preset again restores it.
pub fn leave(draft: &mut Draft) {
    let before = draft.before;
    let Some(Ok(id)) = draft.change.get(WORKLOAD.name).map(|id| WORKLOAD.canonical(id)) else {
        return;
    };
    let [old, new] = [before.value(&WORKLOAD), &id].map(|id| &WORKLOADS[id].keys);
    let brought = Keys::default().with(WORKLOAD.name, before.value(&WORKLOAD));
    let brought = Scenario::salvage(&brought).0.keys;
    let is_among = |keys: &[Key], name: &str| keys.iter().any(|key| key.name == name);
    let sets = |name: &str| old.contains_key(name) || new.contains_key(name);
    let is_theirs = |name: &str| {
        let tied = TIED.iter().filter(|group| is_among(group, name)).flat_map(|group| *group);
        sets(name)
            || tied.map(|key| key.name).any(sets)
            || (name.starts_with("action.") && sets("action"))
    };
    let stays = |name: &str| {
        let is_chosen = before.keys.get(name) != brought.get(name);
        let passes = is_among(&OF_THE_USER, name) && new.contains_key(name)
            || (name == MAX_MS.name && new.contains_key(MIN_HZ.name));
        let is_own_limit = before.budget.limits_models && is_among(&OF_THE_MACHINE, name);
        let is_users = (is_chosen && (passes || is_among(&OF_THE_MACHINE, name))) || is_own_limit;
        id != before.value(&WORKLOAD) && (is_users || (is_chosen && !is_theirs(name)))
    };
    let is_request = |name: &str| {
        let resets = |it: &&str| *it == name || (it.ends_with('.') && name.starts_with(it));
        name != MODEL.name && (sets(name) || WORKLOAD.resets.iter().any(resets))
    };
    let names: Vec<_> = draft.kept.iter().map(|(name, _)| name.to_owned()).collect();
    draft.drop(names.iter().map(String::as_str).filter(|name| is_request(name) && !stays(name)));

    // A policy brings its own model, but never in place of one that the user imported or edited.
    let is_own_model = before.keys.iter().any(|(name, _)| name.starts_with("model."));
    let came_with_old = old.get(MODEL.name).is_some_and(|it| it == before.value(&MODEL));
    if !is_own_model && (came_with_old || new.contains_key(MODEL.name)) {
        draft.drop([MODEL.name]);
    }
}
