//! The import command, and its account of the file's keys.

use crate::answer::model::Import;
use crate::answer::{self, File, Session};
use crate::formats::family::{Entry, Origin};
use crate::model::Format;
use crate::report::notices;
use crate::report::{Action, Button, Column, Part, Report, Row, Span, Table, Text, Value, count};
use crate::scenario::display::VIEW;
use crate::scenario::{Keys, Problem, Scenario, model};
use crate::text;
use crate::views::{Command, settings};

pub struct ImportModelCommand;

impl Command for ImportModelCommand {
    const NAME: &'static str = settings::IMPORT_COMMAND;
    const ABOUT: &'static str = "Read a model, and show what was read, defaulted and ignored";
    const READS: Option<&'static str> = Some("a config.json, or a GGUF's parts");
    const WRITES: Option<&'static str> = Some(model::MODEL.name);
    type Output = Import;

    fn inputs(link: Keys, typed: &Keys) -> Keys {
        link.overridden(&typed.iter().filter(|(name, _)| !answer::model::is_edit(name)).collect())
    }

    fn run(scenario: &Scenario, files: Vec<File>, _: &mut Session) -> Result<Import, Problem> {
        answer::model::import(scenario, files)
    }

    fn overridden(import: Import, typed: &Keys) -> Result<Import, Problem> {
        import.overridden(typed)
    }

    fn report(import: &Import, scenario: &Scenario, _: &mut Session) -> Result<Report, Problem> {
        let having = |origin| import.keys.iter().filter(move |entry| entry.origin == origin);
        let mut report = vec![Part::Paragraph(summary(import))];
        if scenario.value(&VIEW) != "model" {
            let action = Action::Change(Keys::default().with(VIEW.name, "model"));
            let label = "See how fast it runs".to_owned();
            report.push(Part::Buttons(vec![Button { label, action }]));
        }
        report.extend(notices(&import.warnings));
        if having(Origin::Defaulted).next().is_some() {
            let lead = "The file leaves these out, so they have the family's defaults: ";
            report.push(listed(
                lead,
                having(Origin::Defaulted).map(|it| format!("{} = {}", it.key, it.value)),
            ));
        }
        let mut read = vec![Part::Table(table("import-read", having(Origin::Read)))];
        if having(Origin::Unset).next().is_some() {
            let lead = "Not set, and so off or derived from the others: ";
            read.push(listed(lead, having(Origin::Unset).map(|it| it.key.clone())));
        }
        report.push(Part::Details(format!("{} keys read", having(Origin::Read).count()), read));
        if let ignored @ 1.. = having(Origin::Ignored).count() {
            let table = Part::Table(table("import-ignored", having(Origin::Ignored)));
            report.push(Part::Details(format!("{ignored} keys ignored"), vec![table]));
        }
        Ok(report)
    }

    fn link(import: &Import) -> Option<&str> {
        Some(&import.link)
    }
}

fn summary(import: &Import) -> Text {
    let [total, active] = [import.params.total, import.params.active].map(count);
    let mut facts = vec![format!(": {total} parameters")];
    facts.extend((total != active).then(|| format!("{active} of them active")));
    let format = import.weights.as_ref().and_then(|name| name.parse::<Format>().ok());
    facts.extend(format.map(|format| format!("stored as {}", format.label())));
    facts.extend(import.vision_params.map(|it| format!("and a vision tower of {}", count(it))));
    let (name, family) = (Span::Strong(import.name.clone()), Span::Code(import.family.clone()));
    let facts = facts.join(", ") + ".";
    if import.is_policy {
        text!["This is a policy of the family ", family, ". Its backbone is ", name, facts]
    } else {
        text![name, " is of the family ", family, facts]
    }
}

fn listed(lead: &str, items: impl Iterator<Item = String>) -> Part {
    let mut spans = vec![Span::from(lead)];
    spans.extend(items.flat_map(|item| [Span::Code(item), ", ".into()]));
    spans.pop();
    spans.push(".".into());
    Part::Paragraph(Text(spans))
}

fn table<'a>(id: &str, entries: impl Iterator<Item = &'a Entry>) -> Table {
    let rows = entries.map(|it| Row::new(vec![Value::text(&it.key), Value::text(&it.value)]));
    Table::new(
        id,
        "",
        vec![Column::new("key", "Key", ""), Column::new("value", "Value", "")],
        rows.collect(),
    )
}
