//! What someone hands over with a decision: scenarios side by side, and a report on one page.

mod document;
mod inputs;
mod scenarios;

pub use document::ExportReportCommand;

use super::Panel;
use crate::report::Layout;

pub const DESIGN: &[Panel] = &[side_by_side("design-scenarios")];
pub const PICK: &[Panel] = &[side_by_side("pick-scenarios")];
pub const MODEL: &[Panel] = &[side_by_side("scenarios")];

const fn side_by_side(id: &'static str) -> Panel {
    Panel::new(id, scenarios::TITLE, Layout::Full, |scenario, session| {
        // The page opens on the Design view even if a typed link names a model.
        let mut on_page = scenario.clone();
        on_page.names_model = false;
        Ok(scenarios::panel(&on_page, session))
    })
}
