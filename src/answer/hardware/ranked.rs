//! Devices in order of merit, as a command returns them.

use serde::Serialize;
use ts_rs::TS;

use super::{Priced, Standing};
use crate::answer::{Estimate, warnings};
use crate::report::Note;
use crate::scenario::runtime::RUNTIME;
use crate::scenario::{Problem, Scenario, hardware};

#[derive(Debug, Serialize, TS)]
pub struct Ranking {
    pub link: String,
    pub warnings: Vec<Note>,
    /// Those that meet the budget, by loss or by time as `rank_by` says; then the late, those that
    /// the model does not fit, those that cannot run it, and those that cannot be priced.
    pub devices: Vec<RankedDevice>,
    #[serde(skip)]
    pub standings: Vec<Standing>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct RankedDevice {
    pub id: String,
    pub name: String,
    /// Whether the model, or some design, is in time and fits.
    pub met: bool,
    /// Why it cannot be priced. The fields below are then null.
    pub problem: Option<String>,
    /// The scenario's runtime and weights if the device has them, and else its own.
    pub runtime: Option<String>,
    pub weights: Option<String>,
    /// Whether the estimate's status is other than `cannot-run`.
    pub supported: Option<bool>,
    /// When ranking by loss: the best design within the budget, or else the fastest.
    pub design: Option<String>,
    /// Rated power times the slow end of the total time, where the power is known. It is no bound at
    /// the wall, so prefer the estimate's `energy`.
    pub most_joules: Option<f64>,
    /// Of that design, or of the model. Its link makes this the device, and selects the design.
    pub estimate: Option<Estimate>,
}

impl Ranking {
    pub fn new(standings: Vec<Standing>, scenario: &Scenario) -> Result<Self, Problem> {
        Ok(Self {
            link: scenario.link_to(hardware::VIEW),
            warnings: warnings::common(scenario, &scenario.evaluator()?),
            devices: standings.iter().map(RankedDevice::new).collect(),
            standings,
        })
    }
}

impl RankedDevice {
    fn new(standing: &Standing) -> Self {
        let priced = standing.priced.as_ref().ok();
        Self {
            id: standing.device.id.clone(),
            name: standing.device.name.clone(),
            met: standing.within_budget().is_some(),
            problem: standing.priced.as_ref().err().map(|problem| problem.message.clone()),
            runtime: priced.map(|it| it.scenario.value(&RUNTIME).to_owned()),
            weights: priced.map(|it| it.scenario.formats.weights.to_string()),
            supported: priced.map(|it| it.estimate.judgement.runs),
            design: priced.and_then(|it| it.design).map(|design| design.to_string()),
            most_joules: priced.and_then(Priced::most_joules),
            estimate: priced.map(|it| it.estimate.clone().published()),
        }
    }
}
