//! The released models that fit the device and hold the rate.

use crate::answer::limits::LimitCheck;
use crate::answer::model::{Released, ReleasedModel};
use crate::answer::{self, File, Session};
use crate::report::notices;
use crate::report::{
    Action, Column, Emphasis, Part, Report, Row, Span, Table, Text, Value, millis,
};
use crate::scenario::{Problem, Scenario};
use crate::text;
use crate::views::Command;
use crate::views::words::{Phases, over_batch, time_budget};

pub const TITLE: &str = "Released models that fit and keep the rate";

/// Longer lists fold, so that the panels below stay in reach.
const MOST_UNFOLDED: usize = 12;

pub struct ReleasedCommand;

impl Command for ReleasedCommand {
    const NAME: &'static str = "released";
    const ABOUT: &'static str = "List the released models that fit the device and meet the budget";
    type Output = Released;

    fn run(scenario: &Scenario, _: Vec<File>, _: &mut Session) -> Result<Released, Problem> {
        answer::model::released(scenario)
    }

    fn report(all: &Released, scenario: &Scenario, _: &mut Session) -> Result<Report, Problem> {
        let table = table("released", &all.models, all, scenario);
        Ok([
            vec![Part::Headline(finding(all, scenario))],
            notices(&all.warnings).collect(),
            vec![table],
        ]
        .concat())
    }

    fn link(output: &Self::Output) -> Option<&str> {
        Some(&output.link)
    }
}

pub fn report(all: &Released, scenario: &Scenario) -> Report {
    let meeting = all.models.iter().filter(|it| it.meets()).count();
    let (first, rest) = all.models.split_at(meeting.clamp(5, MOST_UNFOLDED));
    vec![
        Part::Paragraph(finding(all, scenario)),
        table("released", first, all, scenario),
        Part::Details(
            format!("The other {}", rest.len()),
            vec![table("released-rest", rest, all, scenario)],
        ),
    ]
}

fn finding(all: &Released, scenario: &Scenario) -> Text {
    let (meeting, total) = (all.models.iter().filter(|it| it.meets()).count(), all.models.len());
    let budget = time_budget(scenario);
    let setting = format!("{} in {}", scenario.device.name, all.weights);
    let link =
        |it: &ReleasedModel| Span::Action(it.name.to_owned(), Action::Change(it.change.clone()));
    let timed =
        all.models.iter().filter(|it| it.holds_context).find_map(|it| Some((it, it.judged_ms?)));
    match (meeting, timed) {
        _ if scenario.device.usable_memory().is_none() => {
            text![format!("None of the {total} is known to fit {setting}: give its memory.")]
        }
        (_, None) if all.models.iter().any(|it| it.fits && !it.judgement.runs) => {
            text![format!("{} runs none of those that fit {setting}.", scenario.runtime.name)]
        }
        (_, None) => text![format!("None of the {total} fits {setting} at this context.")],
        (0, Some((nearest, ms))) => text![
            format!("None of the {total} keeps to {budget} on {setting}. The nearest is "),
            link(nearest),
            format!(
                ", at {}{}.",
                nearest.tightest.as_ref().map_or_else(|| millis(ms), LimitCheck::reached_in_words),
                if scenario.has_margin() { " at the slow end" } else { "" }
            ),
        ],
        (_, Some((largest, _))) => text![
            Span::Strong(format!("{meeting} of {total}")),
            format!(" fit {setting} and keep to {budget}. The largest is "),
            link(largest),
            ".",
        ],
    }
}

fn table(id: &str, models: &[ReleasedModel], all: &Released, scenario: &Scenario) -> Part {
    let denoises = scenario.workload.output.tokens().is_none();
    let columns = vec![
        Column::new("model", "Model", ""),
        Column::new("parameters", "Parameters", ""),
        Column::new("active", "Active", "")
            .explained("The parameters that one token passes through."),
        Column::new("memory", "Memory", "B"),
        Column::new("prefill", Phases::of(scenario).prefill, "ms"),
        if denoises {
            Column::new("decode", "Denoising step", "ms")
        } else {
            Column::new("decode", &over_batch("Decode", &scenario.workload), "tok/s")
        },
        Column::new("total", "Total", "ms"),
        Column::new("verdict", "Verdict", "")
            .explained("With a safe margin, by the slow end of the 80% range."),
    ];
    let (shown, blank) = (scenario.subject(), || Value::text("–"));
    let time = |ms: Option<f64>| ms.map_or_else(blank, Value::millis);
    let row = |it: &ReleasedModel| {
        let verdict = if it.judgement.has_speed() && !it.holds_context {
            "Context too long"
        } else {
            it.judgement.label()
        };
        let emphasis = match it.meets() {
            _ if it.name == shown.name => Emphasis::Selected,
            true => Emphasis::Normal,
            false => Emphasis::Muted,
        };
        let own_format = (it.weights != all.weights).then(|| format!(" in {}", it.weights));
        let values = vec![
            Value::text(it.name.to_owned() + &own_format.unwrap_or_default()),
            Value::count(it.params.total),
            Value::count(it.params.active),
            Value::bytes(it.memory_bytes),
            time(it.prefill_ms),
            if denoises {
                time(it.step_ms)
            } else {
                it.tokens_per_s.map_or_else(blank, |rate| Value::number(rate, "tok/s"))
            },
            time(it.total_ms),
            Value::text(verdict),
        ];
        Row::new(values).emphasised(emphasis).on_click(Action::Change(it.change.clone()))
    };
    Part::Table(Table::new(id, "", columns, models.iter().map(row).collect()))
}
