//! The Hardware view: which chip, or what the next one must have.

mod map;
mod overlay;
mod ranking;
mod remedies;
mod size;
mod summary;
mod table;

pub use ranking::{CompareCommand, RankCommand};
pub use remedies::RemediesCommand;
pub use size::SizeCommand;

use super::Panel;
use crate::answer::hardware::{compared_by_merit, may_miss, misses, ranking};
use crate::report::Layout;
use crate::scenario::hardware::RankBy;

pub const PANELS: &[Panel] = &[
    Panel::new("best-device", "Best device", Layout::Bare, |scenario, session| {
        summary::report(&compared_by_merit(scenario, session), scenario)
    }),
    Panel::new("devices", overlay::TITLE, Layout::Full, overlay::report),
    Panel::new("map", map::TITLE, Layout::Half, map::report).slow_if(|_| true).standing_alone(),
    Panel::new("size", size::TITLE, Layout::Half, size::panel).slow_if(|_| true).standing_alone(),
    Panel::new("ranking", table::RANKING_TITLE, Layout::Full, |scenario, session| {
        Ok(table::ranking(&ranking(scenario, session), scenario))
    })
    .slow_if(|_| true)
    .standing_alone(),
];

pub const DESIGN_REMEDIES: &[Panel] =
    &[Panel::new("design-remedies", remedies::TITLE, Layout::Full, |scenario, _| {
        Ok(remedies::report(scenario, RankBy::Loss))
    })
    .slow_if(may_miss)];

pub const MODEL_REMEDIES: &[Panel] =
    &[Panel::new("remedies", remedies::TITLE, Layout::Full, |scenario, _| {
        Ok(remedies::report(scenario, RankBy::Model))
    })
    .slow_if(|scenario| misses(scenario, RankBy::Model))];
