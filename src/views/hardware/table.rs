//! Devices in rows: the compared ones, and the ranking of all.

use crate::answer::estimate::Energy;
use crate::answer::hardware::{Priced, Standing};
use crate::report::{
    Action, Column, Emphasis, Part, Report, Row, Table, Value, between, short, significant,
};
use crate::scenario::hardware::{
    Compared, MAX_COMPARED, RANK_CLASS, RankBy, comparing, device_keys,
};
use crate::scenario::{Keys, Scenario};
use crate::search::Design;
use crate::text;
use crate::views::settings::form;
use crate::views::words::{Phases, objective_name, over_batch};

pub const RANKING_TITLE: &str = "Ranking";
const MEMORY_COLUMN: usize = 4;
const COMPARE_COLUMN: usize = 6;
const BLANK: &str = "–";

pub fn side_by_side(standings: &[Standing], scenario: &Scenario) -> Table {
    let rows = standings.iter().map(|standing| row(standing, scenario)).collect();
    Table::new("devices", "", columns(scenario), rows)
}

pub fn ranking(standings: &[Standing], scenario: &Scenario) -> Report {
    let rows = standings.iter().map(|standing| {
        let mut row = row(standing, scenario);
        row.values.insert(COMPARE_COLUMN, compare_link(standing, scenario));
        row
    });
    let mut columns = columns(scenario);
    columns.insert(COMPARE_COLUMN, Column::new("compare", "Compare", ""));
    let words = finding(standings, scenario) + " Choose a row to make it the device.";
    let mut table = Table::new("ranking", RANKING_TITLE, columns, rows.collect());
    if scenario.hardware.rank_by == RankBy::Loss {
        // Every best design fits, so its memory tells little here.
        table.columns.remove(MEMORY_COLUMN);
        for row in &mut table.rows {
            row.values.remove(MEMORY_COLUMN);
        }
    }
    vec![Part::Paragraph(text![words]), form::fields(scenario, &[RANK_CLASS]), Part::Table(table)]
}

/// How many of a ranking meet the budget, and where the device stands.
pub fn finding(standings: &[Standing], scenario: &Scenario) -> String {
    let passing = standings.iter().filter_map(Standing::within_budget).count();
    let own = standings.iter().position(|it| it.current).filter(|&place| place < passing);
    let place = own.map_or_else(String::new, |place| {
        format!(", and {} is number {}", standings[place].device.name, place + 1)
    });
    let subject = match scenario.hardware.rank_by {
        RankBy::Loss => "have a design within the budget; the lowest loss is first".to_owned(),
        RankBy::Model => {
            format!("run {} within the budget; the fastest is first", scenario.subject().name)
        }
    };
    format!("{passing} of {} devices {subject}{place}.", standings.len())
}

fn columns(scenario: &Scenario) -> Vec<Column> {
    let time = Column::new("time", objective_name(scenario.budget.objective), "ms")
        .explained("The central estimate; where no design is in time, the fastest's. Under a safe margin the slow end must meet the budget.");
    let mut columns = vec![Column::new("device", "Device", "")];
    columns.extend(match scenario.hardware.rank_by {
        RankBy::Loss => [
            Column::new("loss", "Loss", "").explained("Of the best design within the budget."),
            Column::new("design", "Best design", "")
                .explained("Layers × width, and active of all experts."),
            time,
        ],
        RankBy::Model => {
            let phases = Phases::of(scenario);
            [
                Column::new("budget", "Budget", ""),
                time,
                Column::new("decode", &over_batch(phases.decode, &scenario.workload), phases.rate),
            ]
        }
    });
    columns.extend([
        Column::new("memory", "Memory", "B")
            .explained("What it needs, of the device's usable memory."),
        Column::new("energy", "Energy", "J").explained(
            "For one request, with its range: the time at the usual share of the rated power. A whole machine draws more.",
        ),
        Column::new("runtime", "Timed with", "")
            .explained("The runtime and the format of the weights."),
    ]);
    columns
}

fn row(standing: &Standing, scenario: &Scenario) -> Row {
    let mut values = vec![Value::text(&standing.device.name)];
    match &standing.priced {
        Ok(priced) => values.extend(figures(priced)),
        Err(problem) => {
            values.resize(6, Value::text(BLANK));
            let no_peak = problem.key.as_deref() == Some("device");
            values.push(Value::text(if no_peak { "no known peak" } else { &problem.message }));
        }
    }
    let row = Row::new(values).emphasised(match standing.within_budget() {
        _ if standing.current => Emphasis::Own,
        Some(_) => Emphasis::Normal,
        None => Emphasis::Muted,
    });
    match standing.priced.as_ref().ok().filter(|_| !standing.current) {
        Some(priced) => row.on_click(adopt(&standing.device, &priced.change, scenario)),
        None => row,
    }
}

fn figures(priced: &Priced) -> Vec<Value> {
    let Priced { scenario, design, estimate, .. } = priced;
    let (memory, met) = (&estimate.memory, estimate.budget.met);
    let shown = |value| if estimate.judgement.has_speed() { value } else { Value::text(BLANK) };
    let time = shown(Value::millis(estimate.central_ms()));
    let mut values = match design.zip(estimate.loss) {
        Some((design, loss)) if met => vec![Value::loss(loss), Value::text(brief(&design)), time],
        Some(_) => {
            let why = if memory.fits { "none in time" } else { estimate.judgement.label() };
            vec![Value::text(BLANK), Value::text(why), time]
        }
        None => {
            let decode =
                Value::number(estimate.decode.rate.tokens_per_s, Phases::of(scenario).rate);
            vec![Value::text(estimate.judgement.label()), time, shown(decode)]
        }
    };
    let usable = memory.usable_bytes.map_or("?".to_owned(), |it| short(it / 1e9));
    let share = format!("{} of {usable} GB", significant(memory.total_bytes / 1e9));
    let energy = |it: &Energy| {
        let range = between(it.joules_range, &significant);
        Value::Number(it.joules, format!("{} J ({range})", significant(it.joules)))
    };
    values.extend([
        Value::Number(memory.total_bytes, share),
        shown(estimate.energy.as_ref().map_or_else(|| Value::text(BLANK), energy)),
        Value::text(timed_with(scenario)),
    ]);
    values
}

fn timed_with(scenario: &Scenario) -> String {
    format!("{}, {}", scenario.runtime.name, scenario.formats.weights.label())
}

/// What follows "a chip like" in the caption of a chart of imagined chips.
pub fn likeness(scenario: &Scenario) -> String {
    let range = if scenario.runtime.is_ideal() {
        ""
    } else {
        ", with the range of an unmeasured chip of the same architecture"
    };
    format!("{}, timed with {}{range}", scenario.device.name, timed_with(scenario))
}

/// Such as `20 × 1792, 1 of 8`.
pub fn brief(design: &Design) -> String {
    let Design { layers, width, routing, .. } = design;
    if routing.is_dense() {
        format!("{layers} × {width}, dense")
    } else {
        format!("{layers} × {width}, {} of {}", routing.active, routing.experts)
    }
}

/// Makes a device the scenario's. The one that it replaces stays in the comparison, room allowing.
pub fn adopt(device: &Compared, change: &Keys, scenario: &Scenario) -> Action {
    let keys = device_keys(&scenario.keys);
    let replaced = Compared { keys, ..Compared::profile(&scenario.device) };
    let stays = |it: &&Compared| it.keys != device.keys && it.keys != replaced.keys;
    let mut devices: Vec<_> = scenario.hardware.compared.iter().filter(stays).collect();
    devices.push(&replaced);
    let mut change = change.clone();
    change.extend(comparing(&devices).iter());
    Action::Change(change)
}

fn compare_link(standing: &Standing, scenario: &Scenario) -> Value {
    let compared = &scenario.hardware.compared;
    let mut others: Vec<_> = compared.iter().filter(|it| it.keys != standing.device.keys).collect();
    let words = match others.len() {
        _ if standing.current || standing.priced.is_err() => return Value::text(""),
        count if count < compared.len() => "Remove",
        MAX_COMPARED => return Value::text(""),
        _ => {
            others.push(&standing.device);
            "Add"
        }
    };
    Value::Action(words.to_owned(), Action::Change(comparing(&others)))
}
