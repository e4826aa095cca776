//! The memory that a model takes, and what stops it from running.

use serde::Serialize;
use ts_rs::TS;

use crate::answer::{offload, warnings};
use crate::cost::{Cost, Evaluator};
use crate::hardware::runtime::Lack;
use crate::model::{Model, Split};
use crate::report::{Note, bytes, trimmed};
use crate::scenario::Scenario;
use crate::units::Bytes;

/// The share by which llama.cpp's peak memory usually differs from the estimate.
const MEMORY_ERROR: f64 = 0.05;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Memory {
    pub weights_bytes: f64,
    pub kv_bytes: f64,
    pub state_bytes: f64,
    /// The runtime's buffers, its program and any second copy of a tied table.
    pub working_bytes: f64,
    /// The part of all these that a discrete GPU leaves to its host. It is not in the total.
    pub host_bytes: f64,
    pub total_bytes: f64,
    /// The device's memory less its reserve, if it is known.
    pub usable_bytes: Option<f64>,
    /// The same of the host, if a part of the model is offloaded to it.
    pub host_usable_bytes: Option<f64>,
    /// Whether it fits in both. False where that is not known.
    pub fits: bool,
    /// The device's part of the weights, the cache, the state and the buffers.
    #[serde(skip)]
    pub on_device: [f64; 4],
    #[serde(skip)]
    fits_host: Option<bool>,
}

impl Memory {
    pub(super) fn new(evaluator: &Evaluator, cost: &Cost, usable: Option<Bytes>) -> Self {
        let fits_host = evaluator.fits_host(cost);
        Self {
            weights_bytes: cost.weights.0,
            kv_bytes: (cost.cache + cost.host_cache).0,
            state_bytes: (cost.state + cost.host_state).0,
            working_bytes: cost.buffers().0,
            host_bytes: cost.host_memory().0,
            total_bytes: cost.memory().0,
            usable_bytes: usable.map(|usable| usable.0),
            host_usable_bytes: evaluator.host().and_then(|host| Some(host.usable?.0)),
            fits: usable.is_some_and(|usable| cost.memory() <= usable) && fits_host == Some(true),
            on_device: [cost.weights - cost.on_host, cost.cache, cost.state, cost.buffers()]
                .map(|it| it.0),
            fits_host,
        }
    }

    /// What the total is judged against. A model with no room on the host has none on the device.
    pub(super) fn room(&self) -> Option<Bytes> {
        match self.fits_host {
            Some(false) => Some(Bytes::ZERO),
            None if !self.overflows() => None,
            _ => self.usable_bytes.map(Bytes),
        }
    }

    /// Warns of a fit that is closer than the error of the estimate.
    pub(super) fn narrow_fit(&self) -> Option<Note> {
        let free = self.usable_bytes? - self.total_bytes;
        (self.fits && is_narrow_fit(Bytes(self.total_bytes), Bytes(self.usable_bytes?))).then(|| {
            Note::warning(format!(
                "It leaves only {} free, which is less than the error of this estimate, so it may not load.",
                bytes(free)
            ))
        })
    }

    /// Whether it is known to be too large for the device.
    fn overflows(&self) -> bool {
        self.usable_bytes.is_some_and(|usable| self.total_bytes > usable)
    }
}

pub(super) fn obstacle(
    scenario: &Scenario,
    model: &Model,
    lack: Option<Lack>,
    memory: &Memory,
    split: Split,
) -> Option<String> {
    let (name, device, needed) = (&model.name, &scenario.device.name, bytes(memory.total_bytes));
    let allowed = scenario.budget.model_memory().0;
    Some(match (lack, memory.usable_bytes) {
        (Some(lack), _) => warnings::cannot_run(scenario, model, &lack),
        _ if memory.fits_host != Some(true) && !memory.overflows() => {
            offload::obstacle(model, split, memory)
        }
        (None, usable) if memory.total_bytes > allowed && (memory.fits || usable.is_none()) => {
            format!(
                "{name} needs {needed}, which is over the limit of {}.",
                trimmed(&bytes(allowed))
            )
        }
        _ if memory.fits => return None,
        (None, Some(usable)) => {
            let way_out = offload::way_out(scenario, model).map(|it| format!(" {it}"));
            format!(
                "{name} does not fit: it needs {needed}, and {device} has {} to use.{}",
                bytes(usable),
                way_out.unwrap_or_default()
            )
        }
        (None, None) => format!("{name} needs {needed}, and the memory of {device} is not known."),
    })
}

/// Whether less is left free than the error of the estimate.
pub fn is_narrow_fit(needed: Bytes, usable: Bytes) -> bool {
    (usable - needed).0 < MEMORY_ERROR * needed.0
}
