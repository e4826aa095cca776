//! Devices, and the same question asked of other hardware.

mod compare;
mod devices;
mod imagined;
mod map;
mod remedies;
mod size;

use rafter::answer::{self, DesignRow, Session};
use rafter::report::{Action, Part, Report, Table};
use rafter::scenario::Scenario;
use rafter::views;

/// Few enough designs for thousands of searches in a debug build.
const SMALL_SPACE: &str = "space.layers=4,12,24&space.width=768,1536,2304\
    &space.ffn_ratio=0.5,2&space.experts=1/1,1/8,2/8&space.kv_heads=1,4";

/// What the `search` command answers.
fn best(scenario: &Scenario) -> Option<DesignRow> {
    answer::search(scenario, &mut Session::default()).unwrap().best
}

fn panel(id: &str, scenario: &Scenario) -> Report {
    views::panel(id, scenario, &mut Session::default()).unwrap()
}

fn table(report: &Report) -> &Table {
    report.iter().find_map(|part| if let Part::Table(it) = part { Some(it) } else { None }).unwrap()
}

/// The scenario after a click.
fn clicked(scenario: &Scenario, action: &Action) -> Scenario {
    let Action::Change(change) = action else { panic!("{action:?} changes no keys") };
    scenario.with(change).unwrap()
}
