//! The Hardware view: which chip, or what the next one must have.

mod device;
mod map;
mod overlay;
mod remedies;
mod size;
mod summary;
mod table;

pub use device::device;
pub use size::Size;

use super::Panel;
use crate::answer::hardware::{compared, misses, ranking};
use crate::report::Layout;
use crate::scenario::Scenario;
use crate::scenario::hardware::RankBy;

/// In a larger space, a hundred searches would hold up a drag.
const QUICK_SPACE: f64 = 5e4;

pub const PANELS: &[Panel] = &[
    Panel::new("best-device", "Best device", Layout::Bare, |scenario, session| {
        summary::report(&compared(scenario, session), scenario)
    }),
    Panel::new("devices", overlay::TITLE, Layout::Full, overlay::report),
    Panel::new("map", map::TITLE, Layout::Half, map::report).slow_if(|_| true),
    Panel::new("size", size::TITLE, Layout::Half, size::panel)
        .slow_if(|scenario| scenario.hardware.target_loss.is_some()),
    Panel::new("ranking", table::RANKING_TITLE, Layout::Full, |scenario, session| {
        Ok(table::ranking(&ranking(scenario, session), scenario))
    })
    .slow_if(|scenario| scenario.hardware.rank_by == RankBy::Loss),
];

pub const DESIGN_REMEDIES: &[Panel] =
    &[Panel::new("design-remedies", remedies::TITLE, Layout::Full, |scenario, _| {
        Ok(remedies::report(scenario, RankBy::Loss))
    })
    .slow_if(|scenario| is_large(scenario) || misses(scenario, RankBy::Loss))];

pub const MODEL_REMEDIES: &[Panel] =
    &[Panel::new("remedies", remedies::TITLE, Layout::Full, |scenario, _| {
        Ok(remedies::report(scenario, RankBy::Model))
    })];

fn is_large(scenario: &Scenario) -> bool {
    scenario.space.size() > QUICK_SPACE
}
