//! The energy of a request and of a token.

use crate::answer::estimate::Energy;
use crate::answer::{self, Estimate};
use crate::model::Split;
use crate::report::{Figure, Part, Report, between, grouped, millis, significant};
use crate::scenario::device::{MEASURED_POWER, POWER};
use crate::scenario::{Problem, Scenario};
use crate::views::parts::paragraph;
use crate::views::settings::form;

pub const TITLE: &str = "Energy";

/// Empty for a model that has no speed.
pub fn report(scenario: &Scenario) -> Result<Report, Problem> {
    let estimate = answer::estimate(scenario)?;
    if !estimate.judgement.has_speed() {
        return Ok(Vec::new());
    }
    let basis = match &estimate.energy {
        None => {
            "The power of this device is not known. Enter the watts that you measure while it decodes."
        }
        Some(energy) if energy.is_measured => {
            "This is from the power that you measured, and counts what your meter does."
        }
        Some(_) if estimate.offload != Split::None => {
            "This is the GPU's alone, at its usual share of the rated power. It draws less while it \
             waits for the host, whose own power is left out, so measure the whole machine."
        }
        Some(_) => {
            "This is for the chip, card or board, at its usual share of the rated power. A whole \
             machine draws more at the wall. A measured power narrows the range."
        }
    };
    let fields = form::fields(scenario, &[POWER, MEASURED_POWER]);
    Ok(figures(&estimate, scenario).into_iter().chain([paragraph(basis), fields]).collect())
}

pub fn figures(estimate: &Estimate, scenario: &Scenario) -> Option<Part> {
    let energy: &Energy = estimate.energy.as_ref()?;
    let figure = |label: &str, value, range, formula| Figure {
        label: label.to_owned(),
        value: joules(value),
        detail: between(range, &joules),
        formula,
    };
    let (workload, whole) = (&scenario.workload, joules(energy.joules));
    let (watts, time) = (significant(energy.watts), millis(estimate.total_ms));
    let (label, unit) = match workload.output.tokens() {
        Some(_) => ("Energy a token", "tokens"),
        None => ("Energy an action computed", "actions"),
    };
    let produced = grouped(f64::from(workload.output.length()) * f64::from(workload.batch));
    Some(Part::Figures(vec![
        figure(
            "Energy a request",
            energy.joules,
            energy.joules_range,
            format!("energy = power × time = {watts} W × {time} = {whole}"),
        ),
        figure(
            label,
            energy.joules_per_token,
            energy.joules_per_token_range,
            format!("{whole} ÷ {produced} {unit} produced, with the prefill shared among them"),
        ),
    ]))
}

pub fn joules(joules: f64) -> String {
    format!("{} J", significant(joules))
}
