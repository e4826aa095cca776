//! The runtime and the number formats, which stay through a change for as long as they run.

use super::{Draft, parked};
use crate::hardware::runtime::Lack;
use crate::scenario::device::{DEVICE, ENGINE};
use crate::scenario::model::{CUSTOM, KV, MODEL, WEIGHTS, brought_format};
use crate::scenario::policy::{ACTION, BINS, CAMERAS};
use crate::scenario::runtime::{BACKEND, ERA, HEAD_RUNTIME, IDEAL, RUNTIME, setup};
use crate::scenario::workload::WORKLOAD;
use crate::scenario::{Key, Keys, Scenario};

/// The runtime, with the settings that mean something only under it.
const ITS_RUNTIME: &[&str] = &[RUNTIME.name, BACKEND.name, ERA.name, HEAD_RUNTIME.name];

/// Whether [`settle`] decides what a new value of this key makes obsolete.
pub fn decides(key: &Key) -> bool {
    [DEVICE.name, RUNTIME.name, BACKEND.name, MODEL.name].contains(&key.name)
}

pub fn settle(draft: &mut Draft) {
    let moves = draft.replaces(&DEVICE) || draft.new_value(&ENGINE).is_some();
    let is_other_runtime = draft.new_value(&RUNTIME).is_some();
    let is_other_work =
        [WORKLOAD, ACTION, CAMERAS, BINS].iter().any(|it| draft.new_value(it).is_some());
    if moves || is_other_runtime || draft.new_value(&BACKEND).is_some() {
        let has_usual_backend = has_usual(draft.before, &BACKEND);
        parked::put_away(&mut draft.kept, draft.change);
        if is_other_runtime {
            draft.drop(ITS_RUNTIME.iter().copied());
        } else if has_usual_backend {
            draft.drop([BACKEND.name]);
        }
        let target = draft.keys();
        parked::bring_back(&mut draft.kept, &target, draft.change);
    } else if !(is_other_work && follow_workload(draft)) {
        return;
    }
    keep_what_runs(draft);
}

/// Whether a key has the value that it would get if it were left out.
fn has_usual(scenario: &Scenario, key: &Key) -> bool {
    let mut keys = scenario.keys.clone();
    parked::take_calibration(&mut keys);
    keys.remove(key.name);
    if key.name == RUNTIME.name {
        keys.remove(BACKEND.name);
    }
    Scenario::salvage(&keys).0.value(key) == scenario.value(key)
}

/// A policy has another usual runtime than text has. One that nobody chose follows the workload.
/// It is false where the usual runtime stays the same.
fn follow_workload(draft: &mut Draft) -> bool {
    let software = || ITS_RUNTIME.iter().copied().chain([WEIGHTS.name]);
    let usual = |mut keys: Keys| {
        parked::take_calibration(&mut keys);
        software().for_each(|name| keys.remove(name));
        Scenario::salvage(&keys).0
    };
    let (before, then, now) = (draft.before, usual(draft.before.keys.clone()), usual(draft.keys()));
    if then.value(&RUNTIME) == now.value(&RUNTIME) {
        return false;
    }
    if before.value(&RUNTIME) == then.value(&RUNTIME) {
        parked::put_away(&mut draft.kept, draft.change);
        draft.drop(ITS_RUNTIME.iter().copied());
        draft.drop((before.formats.weights == then.formats.weights).then_some(WEIGHTS.name));
        let target = Scenario::salvage(&draft.keys()).0.keys;
        let runtime = Keys::default().with(RUNTIME.name, target.get(RUNTIME.name).unwrap_or(IDEAL));
        parked::bring_back(&mut draft.kept, &target, &runtime);
    }
    true
}

/// A model's own format comes and goes with the question about that model, in place of one that
/// nobody chose.
pub fn follow_model(draft: &mut Draft) {
    let before = draft.before;
    let [then, now] = [&before.keys, &draft.keys()].map(|it| brought_format(it, &before.runtime));
    if then != now && has_usual(before, &WEIGHTS) {
        draft.drop([WEIGHTS.name]);
    }
}

/// The format that came with an imported file, and a runtime that came with that format, do not
/// pass to the next file.
pub fn leave_import(draft: &mut Draft) {
    let before = draft.before;
    let is_its_format =
        before.model.file.as_ref().is_some_and(|it| it.format == before.formats.weights);
    if is_its_format && draft.change.get(MODEL.name) == Some(CUSTOM) {
        draft.drop([WEIGHTS.name]);
        if !parked::is_calibrated(&before.keys) && has_usual(before, &RUNTIME) {
            draft.drop([RUNTIME.name, BACKEND.name]);
        }
    }
}

/// Gives up as little as it must: the backend, then the weights, and only then the runtime. The
/// ideal roofline always stays, being no match for a real runtime.
fn keep_what_runs(draft: &mut Draft) {
    let with_weights = [ITS_RUNTIME, &[WEIGHTS.name]].concat();
    let options: [&[&str]; 5] =
        [&[], &[BACKEND.name], &[BACKEND.name, WEIGHTS.name], ITS_RUNTIME, &with_weights];
    let is_ideal = draft.keys().get(RUNTIME.name) == Some(IDEAL);
    let running = options[..if is_ideal { 3 } else { 5 }].iter().find_map(|&dropped| {
        let mut kept = draft.kept.clone();
        for name in dropped {
            kept.remove(name);
        }
        Some((dropped, running(&draft.on_top_of(kept), draft.change)?))
    });
    let Some((dropped, there)) = running else {
        // What is wrong lies elsewhere, such as in a custom device that has no figures yet.
        return;
    };
    draft.drop(dropped.iter().copied());
    let lack = there.evaluator().ok().and_then(|it| it.supports(&there.subject()).err());
    if matches!(lack, Some(Lack::Cache | Lack::WindowedCache)) {
        draft.drop([KV.name]);
    }
}

/// The scenario, if its runtime is on offer on its device's engine and runs its weights.
fn running(keys: &Keys, change: &Keys) -> Option<Scenario> {
    let (there, problems) = Scenario::salvage(keys);
    let names = || problems.iter().filter_map(|problem| problem.key.as_deref());
    let is_refused = names().any(|name| ITS_RUNTIME.contains(&name));
    let is_own_engine = setup(&there).is_none_or(|it| it.driver().engine == there.device.engine);
    let lacks_figures = names().any(|name| name.starts_with("device."));
    let runs = !is_refused
        && (is_own_engine || change.get(BACKEND.name).is_some_and(|it| !it.is_empty()))
        && there.runtime.runs(&there.formats.weights)
        && (lacks_figures || there.evaluator().is_ok());
    runs.then_some(there)
}
