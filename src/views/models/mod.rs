//! Choosing, importing and editing a model.

use super::{Panel, form};
use crate::report::{Group, Part};
use crate::scenario::{Scenario, model};

pub const PANELS: &[Panel] = &[];

pub fn model(scenario: &Scenario) -> Group {
    let parts = vec![form::fields(scenario, &[model::MODEL])];
    Group { title: "Model".to_owned(), parts, ..Group::default() }
}

pub fn comparison(scenario: &Scenario) -> Group {
    Group { title: "Compare with".to_owned(), ..model(scenario) }
}

pub fn formats(scenario: &Scenario) -> Part {
    form::fields(scenario, &[model::WEIGHTS, model::KV])
}
