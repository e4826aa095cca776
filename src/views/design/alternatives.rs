//! The recommended design beside each law's own pick and the best dense design.

use super::picks::select;
use crate::answer::{DesignAnswer, Pick, PickedBy, Session, picks};
use crate::report::{Column, Emphasis, Part, Report, Row, Table, Value, hours};
use crate::scenario::Scenario;
use crate::views::parts::paragraph;
use crate::views::words::shape;

pub const TITLE: &str = "What each law would pick";

/// Empty unless the law is the pooled one.
pub fn report(answer: &DesignAnswer, scenario: &Scenario, session: &mut Session) -> Report {
    let picks = picks(&answer.search, scenario, answer.best_dense, session);
    if picks.is_empty() {
        return Vec::new();
    }
    let gap = |nats: f64| Value::Number(nats, format!("+{nats:.3}"));
    let row = |Pick { by, row, pooled_gap, paper_gap }: &Pick| {
        let name = match by {
            PickedBy::Both => "Both: recommended",
            PickedBy::Pooled => "The pooled law alone",
            PickedBy::Paper => "The paper's law alone",
            PickedBy::Dense => "Best dense design",
        };
        let values = vec![
            Value::text(name),
            Value::text(shape(&row.design)),
            gap(*pooled_gap),
            gap(*paper_gap),
            Value::count(row.total_params),
            Value::Number(row.training_gpu_hours, hours(row.training_gpu_hours)),
        ];
        let is_shown = answer.shown.is_some_and(|shown| shown.design == row.design);
        let emphasis = if is_shown { Emphasis::Selected } else { Emphasis::Normal };
        Row::new(values).emphasised(emphasis).on_click(select(&row.design))
    };
    let help = "How far its loss is above the lowest that this law finds within the budget.";
    let columns = vec![
        Column::new("by", "Picked by", ""),
        Column::new("design", "Design", ""),
        Column::new("pooled", "Pooled law", "nats").explained(help),
        Column::new("paper", "Paper's law", "nats").explained(help),
        Column::new("parameters", "Parameters", ""),
        Column::new("training", "Training", "H100-h"),
    ];
    vec![
        Part::Table(Table::new("alternatives", TITLE, columns, picks.iter().map(row).collect())),
        paragraph(
            "A law's own pick tends to lie where that law is least sure, so Rafter recommends a \
             design that both like. A gap of 0.01 nats is 1% of perplexity.",
        ),
    ]
}
