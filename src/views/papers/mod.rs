//! Why a design wins, the loss law, roofline analysis and the method.

use super::Panel;
use crate::report::Group;
use crate::scenario::Scenario;

pub const DESIGN: &[Panel] = &[];
pub const MODEL: &[Panel] = &[];
pub const CALIBRATE: &[Panel] = &[];
pub const METHOD: &[Panel] = &[];
pub const FINDINGS: &[Panel] = &[];

pub fn law(scenario: &Scenario) -> Group {
    let (title, id) = ("Loss law".to_owned(), "law".to_owned());
    Group { title, id, summary: scenario.law.name.clone(), ..Group::default() }
}
