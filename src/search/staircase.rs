//! The designs that nothing found so far dominates.

use super::walk::{Corner, Goal};
use super::{Found, SAME_LOSS};
use crate::cost::Objective;
use crate::units::Seconds;

pub struct Staircase {
    objective: Objective,
    /// Time ascending and loss descending.
    steps: Vec<(Seconds, f64)>,
    /// Every design that was a step when it was found.
    candidates: Vec<Found>,
}

impl Staircase {
    pub fn new(objective: Objective) -> Self {
        Self { objective, steps: Vec::new(), candidates: Vec::new() }
    }

    /// The frontier so far, fastest first.
    pub fn frontier(&mut self) -> Vec<Found> {
        self.forget_dominated();
        let objective = self.objective;
        self.candidates.sort_unstable_by(|a, b| a.faster_first(b, objective));
        let mut least = f64::INFINITY;
        let improves = |found: &&Found| {
            let improves = found.loss < least - SAME_LOSS;
            least = least.min(found.loss);
            improves
        };
        self.candidates.iter().filter(improves).copied().collect()
    }

    fn forget_dominated(&mut self) {
        let (steps, objective) = (&self.steps, self.objective);
        self.candidates.retain(|it| !is_dominated(steps, it.cost.time.of(objective), it.loss));
    }
}

/// A tie in time is not domination: the last sweep breaks it.
#[inline]
fn is_dominated(steps: &[(Seconds, f64)], time: Seconds, loss: f64) -> bool {
    let faster = steps.partition_point(|step| step.0 < time);
    faster > 0 && steps[faster - 1].1 <= loss
}

impl Goal for Staircase {
    #[inline]
    fn wants(&self, corner: &Corner) -> bool {
        !is_dominated(&self.steps, corner.time, corner.loss)
    }

    fn take(&mut self, found: Found) {
        let time = found.cost.time.of(self.objective);
        let start = self.steps.partition_point(|step| step.0 < time);
        if self.steps.get(start).is_some_and(|step| step.0 == time && step.1 < found.loss) {
            return;
        }
        let beaten = self.steps[start..].iter().take_while(|step| step.1 >= found.loss).count();
        self.steps.splice(start..start + beaten, [(time, found.loss)]);
        if self.candidates.len() == self.candidates.capacity() {
            self.forget_dominated();
            self.candidates.reserve(self.candidates.len());
        }
        self.candidates.push(found);
    }
}
