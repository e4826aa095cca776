//! The widths that hold 80% of the left-out predictions, by class of device and by gap.

use std::collections::BTreeSet;

use strum::{EnumCount, VariantArray};

use crate::hardware::runtime::Gap;
use crate::profiles::runtimes::Ranges;
use crate::workload::Phase;

const COVERAGE: f64 = 0.8;
const SWEEPS: usize = 6;
/// Errors below this are all alike.
const NEGLIGIBLE: f64 = 0.005;
/// The weight, in rows, of the pull toward a width's usual value.
const PULL: f64 = 2.0;
const USUAL_CLASS_WIDTH: f64 = 0.15;

/// A left-out prediction, and what its fit had no evidence for.
#[derive(Clone, Copy, Debug)]
pub struct Miss {
    pub phase: Phase,
    pub class: &'static str,
    pub gaps: [bool; Gap::COUNT],
    /// The logarithm of the predicted speed over the measured one.
    pub error: f64,
    pub weight: f64,
}

/// The least that a gap widens a range. The measurements are too few to show that a gap costs
/// nothing, and none of them is of a small or top-1 MoE.
fn least(gap: Gap) -> f64 {
    match gap {
        Gap::Device => 0.04,
        Gap::Format | Gap::Size | Gap::Routing | Gap::Build => 0.07,
        Gap::Architecture | Gap::Experts => 0.12,
    }
}

/// Quantile regression by coordinate descent, since the loss has no useful gradient.
pub fn fit(misses: &[&Miss]) -> Ranges {
    let classes: Vec<_> =
        misses.iter().map(|it| it.class).collect::<BTreeSet<_>>().into_iter().collect();
    let [prefill, decode] = [Phase::Prefill, Phase::Decode].map(|phase| {
        let misses: Vec<_> = misses.iter().copied().filter(|it| it.phase == phase).collect();
        widths(&misses, &classes)
    });
    let gaps = Gap::VARIANTS.iter().map(|gap| format!("gap {gap}"));
    let names = gaps.chain(classes.iter().map(|class| format!("class {class}")));
    let mut ranges =
        Ranges(names.enumerate().map(|(at, name)| (name, [prefill[at], decode[at]])).collect());
    let typical = |widths: &[f64]| {
        (widths[Gap::COUNT..].iter().map(|it| it * it).sum::<f64>() / classes.len() as f64).sqrt()
    };
    ranges.0.insert(Ranges::OTHER.to_owned(), [typical(&prefill), typical(&decode)]);
    ranges
}

/// One for each gap, then one for each class.
fn widths(misses: &[&Miss], classes: &[&str]) -> Vec<f64> {
    let applies = |miss: &Miss, at: usize| match miss.gaps.get(at) {
        Some(&open) => open,
        None => classes[at - Gap::COUNT] == miss.class,
    };
    let gaps = Gap::VARIANTS.iter().map(|&gap| least(gap));
    let usual: Vec<_> = gaps.chain(classes.iter().map(|_| USUAL_CLASS_WIDTH)).collect();
    let mut widths = usual.clone();
    for at in (0..SWEEPS).flat_map(|_| (0..usual.len()).rev()) {
        let others = |miss: &Miss| -> f64 {
            let open = (0..widths.len()).filter(|&other| other != at && applies(miss, other));
            open.map(|other| widths[other].powi(2)).sum()
        };
        let affected: Vec<_> = (misses.iter().filter(|miss| applies(miss, at)))
            .map(|miss| (miss.error.abs().max(NEGLIGIBLE).ln(), others(miss), miss.weight))
            .collect();
        let loss = |width: f64| {
            let pinball = |&(error, others, weight): &(f64, f64, f64)| {
                let beyond: f64 = error - (others + width * width).ln() / 2.0;
                weight * beyond * if beyond > 0.0 { COVERAGE } else { COVERAGE - 1.0 }
            };
            affected.iter().map(pinball).sum::<f64>()
                + PULL * (width / usual[at]).ln().powi(2) / 2.0
        };
        let lowest = if at < Gap::COUNT { usual[at] } else { 0.05 };
        let grid = (0..60).map(|step| lowest * 1.06_f64.powi(step)).map(|it| (loss(it), it));
        widths[at] = grid.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(lowest, |it| it.1);
    }
    widths
}
