//! The least hardware that reaches a loss, or runs a model, within the budget.

use serde::Serialize;
use ts_rs::TS;

use super::Chips;
use crate::analysis::hardware::{MOST, Need, Sizer, Target, Unreachable};
use crate::answer::design::rounded_up;
use crate::answer::{DesignRow, Rows, limits, policy, warnings};
use crate::report::Note;
use crate::report::{bytes, grouped, trimmed};
use crate::scenario::{Problem, Scenario, hardware};
use crate::units::Bytes;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Sizing {
    pub link: String,
    pub warnings: Vec<Note>,
    /// From the most bandwidth to the least, where more compute stops helping. Empty when no
    /// hardware in range reaches the target; the first warning then says why.
    pub curve: Vec<SizePoint>,
}

/// Enough for the target, where less of any one figure is not.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(optional_fields)]
pub struct SizePoint {
    pub bandwidth_gb_s: f64,
    /// On a device with no FP16 peak, the peak that stands in for it.
    pub fp16_tflops: f64,
    /// The device's other peaks, kept in their ratio to that one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fp32_tflops: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub int8_tops: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fp8_tflops: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fp4_tflops: Option<f64>,
    /// The design's or the model's own need, with no reserve.
    pub memory_gb: f64,
    /// The design that reaches a target loss on this chip.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub design: Option<DesignRow>,
}

impl Sizing {
    /// The point with the least product of bandwidth and compute.
    pub fn knee(&self) -> Option<&SizePoint> {
        let product = |point: &&SizePoint| point.bandwidth_gb_s * point.fp16_tflops;
        self.curve.iter().min_by(|a, b| product(a).total_cmp(&product(b)))
    }
}

pub fn size(scenario: &Scenario) -> Result<Sizing, Problem> {
    let (mut chips, model) = (Chips::new(scenario)?, scenario.subject());
    chips.forget_memory();
    let target = scenario.hardware.target_loss.map_or(Target::Model(&model), Target::Loss);
    let (link, evaluator) =
        (scenario.link_to(hardware::VIEW), chips.search(chips.current).evaluator);
    let mut warnings = warnings::common(scenario, &evaluator);
    if let Target::Model(model) = target {
        policy::check(scenario, model)?;
        if let Err(lack) = evaluator.supports(model) {
            warnings.insert(0, Note::warning(warnings::cannot_run(scenario, model, &lack)));
            return Ok(Sizing { link, warnings, curve: Vec::new() });
        }
    }
    let search_on = &mut |chip| chips.search(chip);
    let needs = Sizer { search_on, budget: &scenario.budget, target }.curve();

    let needs = needs.unwrap_or_else(|obstacle| {
        warnings.insert(0, Note::warning(unreachable(obstacle, target, scenario)));
        Vec::new()
    });
    let curve: Vec<_> = needs.iter().map(|need| point(need, &mut chips)).collect();
    if curve.iter().filter_map(|point| point.design.as_ref()).any(|row| row.extrapolated) {
        warnings.push(Note::warning(
            "A design on this curve lies outside the loss law's fitted range.",
        ));
    }
    Ok(Sizing { link, warnings, curve })
}

fn point(need: &Need, chips: &mut Chips) -> SizePoint {
    let [fp32_tflops, _, int8_tops, fp8_tflops, fp4_tflops] = chips.peaks(need.chip);
    let gb = need.memory.gb();
    SizePoint {
        bandwidth_gb_s: need.chip.bandwidth_gb_s,
        fp16_tflops: need.chip.tflops,
        fp32_tflops,
        int8_tops,
        fp8_tflops,
        fp4_tflops,
        // Typed back as a device's memory, it must not round to a byte less.
        memory_gb: if Bytes::from_gb(gb) < need.memory { gb.next_up() } else { gb },
        design: need.design.map(|found| Rows::new(&chips.search(need.chip)).row(&found)),
    }
}

fn unreachable(obstacle: Unreachable, target: Target, scenario: &Scenario) -> String {
    let (aim, subject) = match target {
        Target::Loss(loss) => (format!("reaches a loss of {loss}"), "the fastest such design"),
        Target::Model(model) => (format!("runs {}", model.name), "it"),
    };
    let runtime = &scenario.runtime.name;
    match obstacle {
        Unreachable::Loss(Some(lowest)) => format!(
            "No hardware {aim}: the lowest in this search space is {lowest:.3}, at any speed and size."
        ),
        Unreachable::Loss(None) => {
            format!("No hardware {aim}: {runtime} can run no design of this search space.")
        }
        Unreachable::Memory(least) => format!(
            "No hardware {aim} within the memory budget of {}: the smallest such design needs {}. \
             Raise max_gb.",
            trimmed(&bytes(scenario.budget.memory.0)),
            bytes(rounded_up(least.0)),
        ),
        Unreachable::Unlimited => {
            format!("With no limit on speed, any chip that has the memory {aim}.")
        }
        Unreachable::Time(times) => format!(
            "No hardware in range {aim} within {}: even with {} GB/s and {} TFLOP/s, {subject} \
             manages only {}{} ({runtime}{}).",
            limits::all_in_words(scenario, None),
            grouped(MOST.bandwidth_gb_s),
            grouped(MOST.tflops),
            (scenario.budget.tightest(&times))
                .map_or_else(String::new, |it| limits::reached(it.on, it.on.figure(&times))),
            if scenario.has_margin() { " at the slow end of its range" } else { "" },
            if scenario.runtime.is_ideal() { "" } else { ", whose fixed costs no chip removes" },
        ),
    }
}
