//! One model timed without a scenario of its own, which is what makes thousands of them quick.

use crate::answer::Judgement;
use crate::answer::estimate::is_narrow_fit;
use crate::cost::{Budget, Evaluator, Margin, Timing};
use crate::hardware::runtime::Subject;
use crate::model::{Format, Formats, Model, Split};
use crate::scenario::Scenario;
use crate::units::Bytes;
use crate::workload::Workload;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timed {
    /// The central times, and the slow ends of their ranges.
    pub times: [Timing; 2],
    pub memory: Bytes,
    pub host_memory: Bytes,
    pub split: Split,
    /// The device's usable memory, if it is known.
    usable: Option<Bytes>,
    fits_host: bool,
}

/// The evaluator of the device alone, for another format and request than the scenario's.
pub fn evaluator(scenario: &Scenario, weights: &Format, workload: Workload) -> Option<Evaluator> {
    let formats = Formats { weights: weights.clone(), cache: scenario.formats.cache };
    Evaluator::new(&scenario.device, scenario.runtime.clone(), formats, workload).ok()
}

impl Timed {
    /// Absent if it cannot run, or was made for a shorter context.
    pub fn new(
        scenario: &Scenario,
        alone: &Evaluator,
        model: &Model,
        subject: Subject,
    ) -> Option<Self> {
        if model.context.is_some_and(|most| alone.workload.context() > most.into()) {
            return None;
        }
        let (deployment, room) = (&scenario.deployment, scenario.room());
        let mut evaluator = deployment.evaluator(alone, model, None);
        evaluator.supports(model).ok()?;
        let mut cost = evaluator.model(model);
        // No split helps weights that are larger than both memories together.
        let both = room.zip(deployment.host.as_ref().and_then(|host| host.usable));
        if both.is_some_and(|(room, host)| cost.memory() > room && cost.weights <= room + host) {
            evaluator = deployment.evaluator(alone, model, room);
            cost = evaluator.model(model);
        }
        let subject = Subject { format: &alone.formats.weights, ..subject };
        Some(Self {
            times: [cost.time, evaluator.held(Margin::Safe, cost.time, subject)],
            memory: cost.memory(),
            host_memory: cost.host_memory(),
            split: evaluator.split(),
            usable: scenario.device.usable_memory(),
            fits_host: evaluator.fits_host(&cost) == Some(true),
        })
    }

    pub fn judgement(&self, budget: &Budget) -> Judgement {
        let judgement = Judgement::new(budget, &self.times, self.memory, self.usable, true);
        if self.fits_host { judgement } else { judgement.fitting(false) }
    }

    /// The part of its judgement that no limit on speed has a bearing on.
    pub fn fits(&self, budget: &Budget) -> bool {
        self.fits_host && Judgement::fits(budget, self.memory, self.usable)
    }

    /// Whether it leaves so little free that it may not load.
    pub fn is_narrow_fit(&self) -> bool {
        self.usable.is_some_and(|usable| is_narrow_fit(self.memory, usable))
    }

    /// The times that must keep to the limits.
    pub fn held(&self, budget: &Budget) -> &Timing {
        &self.times[usize::from(budget.margin == Margin::Safe)]
    }

    /// Of one sequence, at the central estimate.
    pub fn tokens_per_s(&self) -> f64 {
        1.0 / self.times[0].step.0
    }
}
