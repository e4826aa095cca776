//! Choosing and calibrating a runtime, and how accurate its predictions are.

use super::{Panel, form};
use crate::report::Group;
use crate::scenario::{Scenario, runtime};

pub const DESIGN: &[Panel] = &[];
pub const CALIBRATE: &[Panel] = &[];
pub const ACCURACY: &[Panel] = &[];

/// Joined to the device's group.
pub fn runtime(scenario: &Scenario) -> Group {
    Group { parts: vec![form::fields(scenario, &[runtime::RUNTIME])], ..Group::default() }
}
