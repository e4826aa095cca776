//! What an operator costs under one runtime on one device.

use super::Roof;
use super::count::{Operator, Work};
use crate::hardware::Runtime;
use crate::model::{Block, Ends};
use crate::units::{Bytes, Seconds};
use crate::workload::Stage;

#[derive(Clone, Debug, PartialEq)]
pub struct Pricer {
    pub roof: Roof,
    pub runtime: Runtime,
}

impl Pricer {
    pub fn new(roof: Roof, runtime: Runtime) -> Self {
        Self { roof, runtime }
    }

    /// The operator's time over all its passes.
    #[inline]
    pub fn time(&self, operator: &Operator, stage: &Stage) -> Seconds {
        let [first, last] =
            [operator.first, operator.last].map(|work| self.limits(operator, work, stage));
        sum_of_maxima(operator.passes, first, last)
    }

    /// The time that `work` needs for its arithmetic, and for its memory traffic.
    #[inline]
    pub fn limits(&self, operator: &Operator, work: Work, _stage: &Stage) -> [Seconds; 2] {
        [work.flops / self.roof.peak(operator.arithmetic()), work.bytes / self.roof.bandwidth]
    }

    /// The fixed cost of one block in one pass.
    pub fn block_overhead(&self, _block: &Block, _stage: &Stage) -> Seconds {
        Seconds::ZERO
    }

    /// The fixed cost of one pass.
    pub fn pass_overhead(&self, _stage: &Stage) -> Seconds {
        Seconds::ZERO
    }

    /// The working buffer that a block needs in a stage. A model needs the largest of them.
    pub fn block_buffer(&self, _block: &Block, _width: u32, _stage: &Stage) -> Bytes {
        Bytes::ZERO
    }

    pub fn ends_buffer(&self, _ends: &Ends, _stage: &Stage) -> Bytes {
        Bytes::ZERO
    }
}

/// The sum over `passes` of the greater of two times, each affine from `first` to `last`.
#[inline]
fn sum_of_maxima(passes: f64, first: [Seconds; 2], last: [Seconds; 2]) -> Seconds {
    let (lead_first, lead_last) = (first[0] - first[1], last[0] - last[1]);
    let (start, end) = (first[0].max(first[1]), last[0].max(last[1]));
    if lead_first.0 * lead_last.0 >= 0.0 {
        return (start + end) * (passes / 2.0);
    }
    let greatest_at = |pass: f64| {
        let along =
            |limit: usize| first[limit] + (last[limit] - first[limit]) * (pass / (passes - 1.0));
        along(0).max(along(1))
    };
    // The operator crosses the ridge: one arithmetic series on either side.
    let before = (lead_first / (lead_first - lead_last) * (passes - 1.0)).floor() + 1.0;
    (start + greatest_at(before - 1.0)) * (before / 2.0)
        + (greatest_at(before) + end) * ((passes - before) / 2.0)
}
