//! What it would take to bring a policy within its budget on every device.

use crate::answer::limits::{all_in_words, listed};
use crate::answer::policy::{Combination, Combinations, OnDevice, other_boards};
use crate::report::{Action, Column, Part, Report, Row, Table, Tone, Value};
use crate::scenario::Scenario;
use crate::text;
use crate::views::parts::paragraph;
use crate::views::settings::device;
use crate::views::words::capitalised;

pub const TITLE: &str = "What would it take?";
const SUCCESS: &str = "Rafter does not predict task success. Fewer steps or bits may lower it, and fewer \
    cameras, image tokens or layers need the policy to be trained again. Test each on your robot.";

/// The report, and a way to name the other boards that must meet the budget.
pub fn panel(answer: &Combinations, scenario: &Scenario) -> Report {
    let mut report = report(answer, scenario);
    if report.is_empty() {
        let names: Vec<_> = answer.devices.iter().map(|it| it.device.clone()).collect();
        report.push(paragraph(format!(
            "Nothing needs to change: it keeps to the limits on {}.",
            listed(&names)
        )));
    }
    let mut others = device::others(scenario);
    "Also ships on".clone_into(&mut others.label);
    if other_boards(scenario).is_empty() {
        others.value.clear();
    }
    report.push(Part::Fields(vec![others]));
    report
}

/// Empty while every device meets the budget.
pub fn report(answer: &Combinations, scenario: &Scenario) -> Report {
    let Combinations { combinations, out_of_reach, .. } = answer;
    if !answer.are_needed() {
        return Vec::new();
    }
    let (mut report, limits) = (Vec::new(), all_in_words(scenario, None));
    if !out_of_reach.is_empty() {
        report.push(paragraph(format!(
            "No combination keeps within {limits} on {}, even with the fastest runtime and format, a \
             fifth of the steps, one camera, a quarter of the image tokens and half of the layers.",
            listed(out_of_reach)
        )));
        let limits_loop = scenario.budget.pace.on_robot.iter().any(Option::is_some);
        let words = "Rafter tried these with the control loop as you set it. Another way to run the loop may be enough.";
        report.extend(limits_loop.then(|| paragraph(words)));
    }
    let Some(first) = combinations.first() else { return report };
    let names: Vec<_> = first.devices.iter().map(|it| it.device.clone()).collect();
    report.extend([
        paragraph(format!(
            "Each row keeps within {limits} on {}, and needs every one of its changes. The times are \
             central estimates.",
            listed(&names)
        )),
        Part::Table(table(combinations, &names)),
        Part::Notice(Tone::Note, text![SUCCESS]),
    ]);
    report
}

fn table(combinations: &[Combination], devices: &[String]) -> Table {
    let mut columns = vec![Column::new("changes", "Changes", "")];
    columns.extend(devices.iter().enumerate().map(|(at, name)| {
        Column::new(&format!("device-{at}"), name, "ms")
            .explained("The central estimate of a call.")
    }));
    let time = |it: &OnDevice| it.total_ms.map_or(Value::text(""), Value::millis);
    let row = |it: &Combination| {
        let words =
            Value::Action(capitalised(&listed(&it.changes)), Action::Change(it.change.clone()));
        Row::new([words].into_iter().chain(it.devices.iter().map(time)).collect())
    };
    Table::new(
        "combinations",
        "The smallest combinations",
        columns,
        combinations.iter().map(row).collect(),
    )
}
