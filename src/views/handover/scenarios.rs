//! The pinned scenarios beside the one in hand, a column each.

use std::rc::Rc;

use super::inputs;
use crate::answer::side_by_side::{self, Answer, Answered};
use crate::answer::{Session, limits};
use crate::report::{
    Action, Axis, Badge, Button, Column, Figure, Ink, Layer, Mark, Part, Plot, Report, Row, Symbol,
    Table, Tone, Value, between, bytes, millis,
};
use crate::scenario::law::LAW;
use crate::scenario::pinned::{NoRoom, Pin, is_slot};
use crate::scenario::{Key, Keys, Problem, Scenario, display};
use crate::text;
use crate::views::parts::paragraph;
use crate::views::words;
use crate::views::{badges, model};

pub const TITLE: &str = "Scenarios side by side";

const IN_HAND: &str = "This scenario";

/// One column.
pub struct Entry {
    /// Absent for the scenario in hand, while it is not pinned.
    slot: Option<&'static Key>,
    is_in_hand: bool,
    scenario: Result<Scenario, Problem>,
    answer: Rc<Answer>,
}

pub fn panel(scenario: &Scenario, session: &mut Session) -> Report {
    let entries = entries(scenario, session);
    let mut report = comparison(&entries, scenario);
    report.extend(chart(&entries).map(Part::Chart));
    let caveats: Vec<_> = entries.iter().filter_map(Entry::caveats).collect();
    report.extend((!caveats.is_empty()).then_some(Part::Badges(caveats)));
    if entries.is_empty() {
        report.push(paragraph(
            "Pin this scenario, then change the model, the device or the limits to compare them.",
        ));
    }
    let button = |label: &str, action| Button { label: label.to_owned(), action };
    let mut buttons = vec![button("Export report", Action::Download("export-report".to_owned()))];
    match scenario.pinning() {
        _ if entries.iter().any(|it| it.is_in_hand && it.slot.is_some()) => {}
        Ok(change) => buttons.insert(0, button("Pin this scenario", Action::Change(change))),
        Err(NoRoom::Slots) => report.push(paragraph("Four are pinned. Unpin one to pin this.")),
        Err(NoRoom::Bytes) => report.push(paragraph(
            "This scenario cannot be pinned, because the link would pass its limit of 32 kB.",
        )),
    }
    report.push(Part::Buttons(buttons));
    report
}

/// The pins, and then the scenario in hand unless it is one of them. Without pins there are none.
pub fn entries(scenario: &Scenario, session: &mut Session) -> Vec<Entry> {
    let inputs = |scenario: &Scenario| {
        let mut keys = scenario.as_pin();
        keys.remove("rev");
        // The user's own law waits in the link while a shipped one is chosen.
        if scenario.value(&LAW) != "custom" {
            keys.remove("law.");
        }
        keys
    };
    let own = inputs(scenario);
    let mut entry = |slot, scenario: Result<Scenario, Problem>| Entry {
        slot,
        is_in_hand: scenario.as_ref().is_ok_and(|it| inputs(it) == own),
        answer: match &scenario {
            Ok(scenario) => side_by_side::answer(scenario, session),
            Err(problem) => Rc::new(Err(problem.clone())),
        },
        scenario,
    };
    let pins = scenario.pins().into_iter();
    let mut entries: Vec<_> =
        pins.map(|Pin { slot, scenario }| entry(Some(slot), scenario)).collect();
    let has_one_answer = ["design", "pick", "model"].contains(&scenario.answering_view());
    if has_one_answer && !entries.is_empty() && entries.iter().all(|it| !it.is_in_hand) {
        entries.push(entry(None, Ok(scenario.clone())));
    }
    entries
}

/// The table, and what a reader must know to compare its columns.
pub fn comparison(entries: &[Entry], scenario: &Scenario) -> Report {
    if entries.is_empty() {
        return Vec::new();
    }
    let mut report = vec![Part::Table(table(entries, scenario))];
    for entry in entries {
        if let Err(problem) = &*entry.answer {
            let words = format!("{} has no answer: {}", entry.name(), problem.message);
            report.push(Part::Notice(Tone::Warning, text![words]));
        }
    }
    let untrained =
        entries.iter().filter_map(Entry::answered).filter(|it| it.scenario.is_untrained());
    let scales: Vec<_> =
        untrained.map(|it| (&it.scenario.law.form, it.scenario.subject().ends.vocab)).collect();
    if scales.iter().any(|scale| *scale != scales[0]) {
        let words =
            "These losses come from different laws or vocabularies, so they cannot be compared.";
        report.push(Part::Notice(Tone::Warning, text![words]));
    }
    report
}

impl Entry {
    fn name(&self) -> String {
        match self.slot {
            Some(slot) if self.is_in_hand => format!("{} (this one)", slot.label),
            Some(slot) => slot.label.to_owned(),
            None => IN_HAND.to_owned(),
        }
    }

    fn id(&self) -> String {
        self.slot.map_or("scenario", |slot| slot.name).replace('.', "-")
    }

    fn answered(&self) -> Option<&Answered> {
        (*self.answer).as_ref().ok()?.as_ref()
    }

    /// Those of the scenario in hand are with its own answer.
    pub fn caveats(&self) -> Option<Badge> {
        let Answered { scenario, estimate, .. } = self.answered().filter(|_| !self.is_in_hand)?;
        let loss_note = estimate.loss_note.iter().filter(|_| scenario.is_untrained());
        let badge = Badge::of_notes(
            &loss_note
                .chain(&estimate.warnings)
                .chain(&estimate.quality_notes)
                .cloned()
                .collect::<Vec<_>>(),
        )?;
        let label = format!("{}: {}", self.name(), badge.label);
        Some(Badge::new(&self.id(), label, badge.mood, badge.explanation))
    }

    /// With its answer as the model, where it has one.
    fn in_force(&self) -> Option<&Scenario> {
        self.answered().map(|it| &it.scenario).or(self.scenario.as_ref().ok())
    }

    /// Its cells, each with the name of its row. `inputs` get a row each.
    fn cells(&self, inputs: &[&Key]) -> Vec<(String, String)> {
        let (Ok(asked), Some(scenario)) = (&self.scenario, self.in_force()) else {
            return Vec::new();
        };
        let answered = self.answered();
        let is_design = asked.answering_view() == "design";
        let model = match (answered, scenario.picks.selected) {
            (None, _) => "None".to_owned(),
            (Some(_), Some(design)) => words::shape(&design),
            (Some(it), None) => words::subject(&it.estimate.name, scenario),
        };
        let verdict = match &*self.answer {
            Ok(Some(it)) => it.judgement.label(),
            Ok(None) => "Nothing meets the limits",
            Err(_) => "No answer",
        };
        let memory = if is_design { asked.budget.memory } else { asked.budget.model_memory() };
        let mut cells = vec![
            ("Model", model),
            ("Device", words::sized(&scenario.device.name, scenario)),
            ("Runtime", format!("{}, {}", scenario.runtime.name, scenario.formats.weights.label())),
            ("Request", words::request(&scenario.workload)),
            ("Limits", limits::all_in_words(asked, limits::memory_in_words(memory))),
        ];
        let applying = inputs.iter().filter(|key| inputs::applies(key, scenario));
        cells.extend(applying.map(|key| (key.label, scenario.in_words(key))));
        cells.push(("Verdict", verdict.to_owned()));
        let on_host = answered.map(|it| it.estimate.memory.host_bytes).filter(|&it| it > 0.0);
        cells.extend(on_host.map(|it| ("In the host's RAM", bytes(it))));
        let quality = answered.and_then(|it| it.estimate.quality.zip(it.estimate.quality_range));
        cells.extend(
            quality.map(|(it, [low, high])| ("Quality", format!("{it:.0} ({low:.0}–{high:.0})"))),
        );
        let figures = answered.map_or_else(Vec::new, |Answered { estimate, .. }| {
            model::figures(estimate, &scenario.subject(), scenario, scenario.is_untrained())
        });
        cells.extend(figures.iter().map(|Figure { label, value, detail, .. }| {
            let detail = detail.replace('\n', "; ");
            let words =
                if detail.is_empty() { value.clone() } else { format!("{value} ({detail})") };
            (label.as_str(), words)
        }));
        cells.extend(answered.filter(|it| it.judgement.has_speed()).map(|it| {
            let label = badges::speed(&it.estimate, scenario).label;
            ("Evidence", words::capitalised(label.trim_start_matches("Speed: ")))
        }));
        cells.into_iter().map(|(row, words)| (row.to_owned(), words)).collect()
    }

    /// The other pins come along.
    fn open(&self, in_hand: &Scenario) -> Option<Value> {
        let mut keys = self.scenario.as_ref().ok().filter(|_| !self.is_in_hand)?.as_pin();
        let stays = |name: &str| is_slot(name) || name == display::THEME.name;
        keys.extend(in_hand.keys.iter().filter(|(name, _)| stays(name)));
        Some(Value::Action("Open".to_owned(), Action::Open(keys)))
    }

    fn unpin(&self) -> Option<Value> {
        let change = Keys::default().with(self.slot?.name, "");
        Some(Value::Action("Unpin".to_owned(), Action::Change(change)))
    }
}

fn table(entries: &[Entry], scenario: &Scenario) -> Table {
    let inputs = inputs::chosen(&entries.iter().filter_map(Entry::in_force).collect::<Vec<_>>());
    let cells: Vec<_> = entries.iter().map(|it| it.cells(&inputs)).collect();
    // A row that only some scenarios have goes after the one that it follows there.
    let mut names: Vec<&str> = Vec::new();
    for column in &cells {
        let mut next = 0;
        for (name, _) in column {
            next = 1 + names.iter().position(|known| known == name).unwrap_or_else(|| {
                names.insert(next, name);
                next
            });
        }
    }
    let row = |name: &str, cell: &dyn Fn(usize) -> Option<Value>| {
        let values = (0..entries.len()).map(|at| cell(at).unwrap_or_else(|| Value::text("")));
        Row::new([Value::text(name)].into_iter().chain(values).collect())
    };
    let figure = |&name: &&str| {
        row(name, &|at| cells[at].iter().find(|(row, _)| row == name).map(|it| Value::text(&it.1)))
    };
    let mut rows: Vec<_> = names.iter().map(figure).collect();
    let buttons = [row("", &|at| entries[at].open(scenario)), row("", &|at| entries[at].unpin())];
    rows.extend(
        buttons.into_iter().filter(|row| row.values.iter().any(|it| !it.words().is_empty())),
    );
    let columns = entries.iter().map(|entry| Column::new(&entry.id(), &entry.name(), ""));
    let columns = [Column::new("name", "", "")].into_iter().chain(columns).collect();
    Table::new("scenarios", TITLE, columns, rows)
}

/// Times are set side by side only where they are for the same request.
pub fn chart(entries: &[Entry]) -> Option<Plot> {
    let timed = entries.iter().filter_map(|entry| Some((entry.name(), entry.answered()?)));
    let timed: Vec<_> = timed.filter(|(_, it)| it.judgement.has_speed()).collect();
    let request = |answered: &Answered| words::request(&answered.scenario.workload);
    let shared = request(timed.get(1)?.1);
    if timed.iter().any(|(_, it)| request(it) != shared) {
        return None;
    }
    let (mut layers, mut marks, mut times) = (Vec::new(), Vec::new(), Vec::new());
    for (row, (name, Answered { estimate, .. })) in (0..).map(f64::from).zip(&timed) {
        let (ms, range) = (estimate.total_ms, estimate.total_ms_range);
        layers.extend(range.map(|it| Layer::line("", Ink::Series(0), it.map(|x| (x, row)).into())));
        let range = range.map(|it| format!(" ({})", between(it, &millis))).unwrap_or_default();
        let words = format!("{name}: {}{range}", millis(ms));
        marks.push(Mark::new(ms, row, words.as_str()).labelled(millis(ms)).sized(4.5));
        times.push(words);
    }
    let alt = format!("The time for {shared}. {}.", times.join("; "));
    let rows = Axis::categories("", timed.into_iter().map(|(name, _)| name).collect());
    let title = "Time for a request, with its 80% range";
    let plot = Plot { layers, ..Plot::new(title, alt, Axis::log("Total time", "ms"), rows) };
    Some(plot.with(Layer::marks(Ink::Series(0), Symbol::Dot, marks)))
}
