//! Which released models fit the device and meet the budget.

use std::cmp::Ordering;

use serde::Serialize;
use ts_rs::TS;

use crate::answer::limits::LimitCheck;
use crate::answer::{Judgement, Status, estimate_model, warnings};
use crate::model::Params;
use crate::order::Order;
use crate::profiles::models::MODELS;
use crate::report::Note;
use crate::scenario::model::{MODEL, WEIGHTS, choose, own_format};
use crate::scenario::{Keys, Problem, Scenario};

/// It has no loss: the law ranks shapes trained alike, and says nothing of a checkpoint.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Released {
    pub link: String,
    pub warnings: Vec<Note>,
    /// Those that meet the budget come first, the largest first; then the rest that have a
    /// speed, the fastest first; then those that do not fit or cannot run, the smallest first.
    pub models: Vec<ReleasedModel>,
    /// The format of the models that have none of their own.
    #[serde(skip)]
    pub weights: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[expect(clippy::struct_excessive_bools, reason = "independent ways to miss")]
pub struct ReleasedModel {
    pub id: &'static str,
    pub name: &'static str,
    /// The scenario's format, unless the model comes in one of its own.
    pub weights: String,
    pub params: Params,
    pub memory_bytes: f64,
    /// The times and the rate are null if it cannot run or is known not to fit.
    pub prefill_ms: Option<f64>,
    pub step_ms: Option<f64>,
    pub tokens_per_s: Option<f64>,
    pub total_ms: Option<f64>,
    /// The time that is held against the budget: under a safe margin, the slow end of its range.
    pub judged_ms: Option<f64>,
    pub status: Status,
    /// Why it cannot run or does not fit, in a sentence.
    pub obstacle: Option<String>,
    #[serde(skip)]
    pub judgement: Judgement,
    /// What makes it the scenario's model.
    #[serde(skip)]
    pub change: Keys,
    /// Against the limit on speed that it breaks by most, or comes nearest to.
    #[serde(skip)]
    pub tightest: Option<LimitCheck>,
    pub fits: bool,
    pub in_time: bool,
    /// Whether it was made for a context as long as the workload's.
    pub holds_context: bool,
    /// Whether its status is other than `cannot-run`.
    pub supported: bool,
}

impl ReleasedModel {
    pub fn meets(&self) -> bool {
        self.judgement.passes() && self.holds_context
    }
}

pub fn released(scenario: &Scenario) -> Result<Released, Problem> {
    let mut models = Vec::new();
    // The format that came with the present model does not pass to the others.
    let leaves =
        scenario.released().is_some_and(|it| own_format(it.1, &scenario.runtime).is_some());
    let plain = leaves.then(|| scenario.with(&choose(MODEL.default))).transpose()?;
    let plain = plain.as_ref().unwrap_or(scenario);
    let has_images = scenario.workload.policy.image_tokens() > 0.0;
    // The backbone of a robot policy is a choice only for a robot.
    for (id, preset) in MODELS.iter().filter(|(_, it)| has_images || it.repository().is_some()) {
        let model = preset.model();
        // A model may bring a format of its own, or its vision tower to the cameras.
        let format = own_format(preset, &scenario.runtime);
        let mut change = choose(id);
        change.extend(format.map(|format| (WEIGHTS.name, format.to_string())));
        let own = (has_images || format.is_some()).then(|| scenario.with(&change).ok()).flatten();
        let scenario = own.as_ref().unwrap_or(plain);
        let estimate = estimate_model(scenario, &model)?;
        let judgement = estimate.judgement;
        let shown = |figure: f64| judgement.has_speed().then_some(figure);
        models.push(ReleasedModel {
            id,
            name: &preset.name,
            weights: scenario.formats.weights.label(),
            params: estimate.params,
            memory_bytes: estimate.memory.total_bytes,
            prefill_ms: shown(estimate.prefill.ms),
            step_ms: shown(estimate.decode.step_ms),
            tokens_per_s: shown(estimate.decode.rate.tokens_per_s),
            total_ms: shown(estimate.total_ms),
            judged_ms: shown(estimate.budget.ms),
            change,
            tightest: estimate.budget.tightest().cloned(),
            status: estimate.status,
            obstacle: estimate.obstacle,
            judgement,
            fits: judgement.fits,
            in_time: judgement.in_time(),
            supported: judgement.runs,
            holds_context: model
                .context
                .is_none_or(|it| scenario.workload.context() <= f64::from(it)),
        });
    }
    let rank = |it: &ReleasedModel| match it.judged_ms {
        _ if it.meets() => (0, -it.params.total),
        Some(ms) => (1, ms),
        None => (2 + u8::from(!it.judgement.runs), it.memory_bytes),
    };
    models.order_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(Ordering::Equal));
    let warnings = warnings::common(scenario, &scenario.evaluator()?);
    Ok(Released {
        link: scenario.link_to("model"),
        warnings,
        models,
        weights: plain.formats.weights.label(),
    })
}
