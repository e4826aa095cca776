//! How fast one model runs on one device.

mod energy;
mod loss;
mod memory;
mod operators;
mod speed;

use serde::{Serialize, Serializer};
use ts_rs::TS;

pub use self::energy::Energy;
use self::loss::Loss;
use self::memory::obstacle;
pub use self::memory::{Memory, is_narrow_fit};
pub use self::operators::{Operator, Roof, StageTime};
pub use self::speed::{Decode, Prefill, Rate};
use super::limits::LimitCheck;
use super::speculation::{self, Speedup};
use super::{Judgement, Status, offload, policy, warnings};
use super::{recommend, run};
use crate::cost::{Bound, Objective, Timing, count};
use crate::hardware::runtime::Subject;
use crate::model::{Model, Params, Split};
use crate::profiles::models::Mode;
use crate::report::Note;
use crate::scenario::runtime::RUNTIME;
use crate::scenario::{Problem, Scenario};
use crate::units::Seconds;
use crate::workload::Phase;

/// The times and rates are null for a model that cannot run or is known not to fit.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(optional_fields = nullable)]
pub struct Estimate {
    pub link: String,
    pub warnings: Vec<Note>,
    /// The model, or the selected design.
    pub name: String,
    /// The runtime and the format of the weights, as their keys name them.
    pub runtime: String,
    pub weights: String,
    /// What stays on a discrete GPU's host, as the `offload` key names it. It is never `auto`.
    #[serde(serialize_with = "as_text")]
    #[ts(type = "string")]
    pub offload: Split,
    /// Whether it meets the budget and, if not, the worst reason.
    pub status: Status,
    /// Why it cannot run or does not fit, in a sentence.
    pub obstacle: Option<String>,
    /// How to start the runtime so that it holds no more memory than is estimated.
    pub advice: Option<String>,
    /// For a POSIX shell: runs the model as it was timed, under llama.cpp, Ollama, MLX or vLLM.
    #[ts(type = "string | null")]
    pub command: Option<String>,
    /// The index of a released model in this format, on which Llama-3.1-8B is 100. Null if unrated.
    #[ts(type = "number | null")]
    pub quality: Option<f64>,
    /// Its 80% range, the mode that it is for, and how far it can be trusted.
    pub quality_range: Option<[f64; 2]>,
    pub mode: Option<Mode>,
    pub quality_notes: Vec<Note>,
    #[serde(skip)]
    pub judgement: Judgement,
    /// Of this shape trained from scratch, and not of a released checkpoint.
    pub loss: Option<f64>,
    /// Its 80% range, if the law's error is known.
    pub loss_range: Option<[f64; 2]>,
    /// Why there is no loss, or why it is doubtful.
    pub loss_note: Option<Note>,
    #[serde(serialize_with = "or_null")]
    #[ts(type = "number | null")]
    pub total_ms: f64,
    /// The 80% range, with a calibrated runtime.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_ms_range: Option<[f64; 2]>,
    /// The ideal floor, with a calibrated runtime.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_ms_ideal: Option<f64>,
    /// The measurements behind a calibrated runtime's prediction.
    pub evidence: Option<String>,
    pub params: Params,
    /// What training this shape from scratch takes, in tokens, FLOPs and H100-hours.
    pub training_tokens: f64,
    pub training_flops: f64,
    pub training_gpu_hours: f64,
    pub memory: Memory,
    pub prefill: Prefill,
    pub decode: Decode,
    /// With it, `decode` is for each token produced.
    pub speculation: Option<Speedup>,
    /// Null where the device's power is not known.
    pub energy: Option<Energy>,
    /// In order. They add up to the total.
    pub stages: Vec<StageTime>,
    /// What a robot makes of this time. It is null for any other workload.
    pub control: Option<policy::Control>,
    pub budget: Check,
    pub roof: Roof,
    /// Prefill's add up to its time, and decode's to the mean step.
    pub operators: Vec<Operator>,
}

/// The model against the limits on speed.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Check {
    pub objective: Objective,
    /// Null where the objective has no limit.
    #[serde(serialize_with = "or_null")]
    #[ts(type = "number | null")]
    pub max_ms: f64,
    /// The time that is held against it: under a safe margin, the slow end of the range.
    #[serde(serialize_with = "or_null")]
    #[ts(type = "number | null")]
    pub ms: f64,
    /// Every limit on speed that is given, that one included.
    pub limits: Vec<LimitCheck>,
    /// Whether the model runs, fits and keeps to every limit.
    pub met: bool,
}

impl Check {
    /// The limit that the model breaks by most, or comes nearest to.
    pub fn tightest(&self) -> Option<&LimitCheck> {
        self.limits.iter().max_by(|a, b| a.share.total_cmp(&b.share))
    }

    pub fn broken(&self) -> impl Iterator<Item = &LimitCheck> {
        self.limits.iter().filter(|check| !check.met)
    }

    /// The time that the verdict turns on.
    pub fn deciding(&self) -> Objective {
        self.tightest().map_or(self.objective, |check| check.limit.on.objective())
    }
}

impl Estimate {
    /// The estimate as a result gives it. Analyses need a time for every model, so this is the one
    /// place where a model without a speed loses its times. They become NaN, which is written null.
    #[must_use]
    pub fn published(mut self) -> Self {
        if self.judgement.has_speed() {
            return self;
        }
        let none = f64::NAN;
        let rate = Rate { tokens_per_s: none, tokens_per_s_range: None, tokens_per_s_ideal: None };
        self.prefill = Prefill { ms: none, ms_range: None, ms_ideal: None, rate: rate.clone() };
        self.decode = Decode { step_ms: none, rate, head_share: none };
        (self.total_ms, self.total_ms_range, self.total_ms_ideal) = (none, None, None);
        (self.budget.ms, self.evidence) = (none, None);
        (self.speculation, self.energy) = (None, None);
        self.budget.limits.iter_mut().for_each(|check| check.reached = none);
        self.stages.iter_mut().for_each(|stage| stage.ms = none);
        self.control = None;
        for operator in &mut self.operators {
            (operator.ms, operator.total_ms) = (none, none);
        }
        self
    }

    /// The central estimate of the time that the budget limits.
    pub fn central_ms(&self) -> f64 {
        match self.budget.objective {
            Objective::Total => self.total_ms,
            Objective::Prefill => self.prefill.ms,
            Objective::Decode => self.decode.step_ms,
        }
    }

    /// The operators of a phase that one thing limits.
    pub fn limited_by(&self, phase: Phase, bound: Bound) -> impl Iterator<Item = &Operator> {
        self.operators.iter().filter(move |it| (it.phase, it.bound) == (phase, bound))
    }
}

pub(super) fn or_null<S: Serializer>(time: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    time.is_finite().then_some(time).serialize(serializer)
}

fn as_text<S: Serializer>(split: &Split, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(split)
}

/// Of the selected design if there is one, and else of the model.
pub fn estimate(scenario: &Scenario) -> Result<Estimate, Problem> {
    let mut estimate = estimate_model(scenario, &scenario.subject())?;
    estimate.link = scenario.link_to("model");
    estimate.warnings.extend(policy::unmeasured(scenario));
    if estimate.judgement.has_speed() {
        estimate.command = run::command(scenario)?;
    }
    if let Some(quality) = recommend::quality(scenario) {
        estimate.quality = Some(quality.value());
        (estimate.quality_range, estimate.mode) = (Some(quality.range()), Some(quality.mode));
        estimate.quality_notes =
            recommend::notes::of_quality(&estimate.name, &quality, estimate.params.total);
    }
    Ok(estimate)
}

pub fn estimate_model(scenario: &Scenario, model: &Model) -> Result<Estimate, Problem> {
    policy::check(scenario, model)?;
    let evaluator = scenario.evaluator_of(model)?;
    let (cost, params, workload) = (evaluator.model(model), model.params(), &evaluator.workload);
    let subject = Subject::of(model, &scenario.formats.weights);
    let floor = evaluator.ideal().model(model).time;
    let range = evaluator.range(cost.time, floor, subject);
    let rate = |tokens: f64, time: fn(&Timing) -> Seconds| Rate {
        tokens_per_s: tokens / time(&cost.time).0,
        tokens_per_s_range: range.map(|[fast, slow]| [slow, fast].map(|it| tokens / time(&it).0)),
        tokens_per_s_ideal: range.map(|_| tokens / time(&floor).0),
    };
    let (batch, lines) = (f64::from(workload.batch), evaluator.breakdown(model));
    let head = lines.iter().filter(|line| (line.name, line.phase) == (count::HEAD, Phase::Decode));
    let (usable, lack) = (scenario.device.usable_memory(), evaluator.supports(model).err());
    let budget = &scenario.budget;
    let times = [cost.time, range.map_or(cost.time, |[_, slow]| slow)];
    let memory = Memory::new(&evaluator, &cost, usable);
    let judgement = Judgement::new(budget, &times, cost.memory(), memory.room(), lack.is_none());
    let obstacle = obstacle(scenario, model, lack, &memory, evaluator.split());
    let speedup = speculation::chosen(scenario, model, &evaluator)?;
    let (loss, training) = (Loss::new(&scenario.law, model), scenario.law.training);
    Ok(Estimate {
        link: scenario.link(),
        warnings: [
            warnings::common(scenario, &evaluator),
            obstacle.iter().filter(|_| !judgement.has_speed()).map(Note::warning).collect(),
            super::model::warnings(scenario, model, judgement.runs),
            memory.narrow_fit().into_iter().collect(),
            offload::notes(scenario, &evaluator, model, &memory),
            speedup.iter().flat_map(|it| speculation::notes(it, &evaluator, model)).collect(),
        ]
        .concat(),
        name: model.name.clone(),
        runtime: scenario.value(&RUNTIME).to_owned(),
        weights: scenario.formats.weights.to_string(),
        offload: evaluator.split(),
        status: judgement.status(),
        obstacle,
        advice: super::model::advice(scenario).filter(|_| judgement.runs),
        command: None,
        quality: None,
        quality_range: None,
        mode: None,
        quality_notes: Vec::new(),
        judgement,
        loss: loss.value,
        loss_range: loss.range,
        loss_note: loss.note,
        total_ms: cost.time.total.ms(),
        total_ms_range: range.map(|ends| ends.map(|it| it.total.ms())),
        total_ms_ideal: range.map(|_| floor.total.ms()),
        evidence: evaluator
            .runtime()
            .evidence(subject, workload)
            .map(|it| it + offload::evidence(&evaluator)),
        params,
        training_tokens: training.tokens(params.active),
        training_flops: training.flops(params.active),
        training_gpu_hours: training.gpu_hours(params.active),
        prefill: Prefill {
            ms: cost.time.prefill.ms(),
            ms_range: range.map(|ends| ends.map(|it| it.prefill.ms())),
            ms_ideal: range.map(|_| floor.prefill.ms()),
            rate: rate(batch * workload.prefill_tokens(), |time| time.prefill),
        },
        decode: Decode {
            step_ms: cost.time.step.ms(),
            rate: rate(batch, |time| time.step),
            head_share: head.map(|line| line.time).sum::<Seconds>() / cost.time.step,
        },
        stages: StageTime::all(&lines, workload),
        control: scenario.control.map(|it| policy::Control::new(&it, cost.time.total, range)),
        speculation: speedup,
        energy: Energy::new(&scenario.device, workload, cost.time, range),
        budget: Check {
            objective: budget.objective,
            max_ms: budget.max_ms,
            ms: evaluator.held(budget.margin, cost.time, subject).of(budget.objective).ms(),
            limits: (budget.speed_limits())
                .map(|limit| LimitCheck::new(limit, &times, budget.margin))
                .collect(),
            met: judgement.passes(),
        },
        memory,
        roof: Roof::new(&evaluator),
        operators: lines.iter().map(|line| Operator::new(line, workload)).collect(),
    })
}
