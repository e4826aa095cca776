//! The Hardware view: which chip, or what the next one must have.

use super::{Panel, form};
use crate::report::Group;
use crate::scenario::{Scenario, device};

pub const PANELS: &[Panel] = &[];
pub const DESIGN_REMEDIES: &[Panel] = &[];
pub const MODEL_REMEDIES: &[Panel] = &[];

pub fn device(scenario: &Scenario) -> Group {
    Group {
        title: "Device".to_owned(),
        parts: vec![form::fields(scenario, &[device::DEVICE])],
        id: "device".to_owned(),
        summary: format!("{} GB/s", scenario.device.bandwidth_gb_s),
        folded: vec![form::fields(scenario, &[device::BANDWIDTH, device::FP16])],
    }
}
