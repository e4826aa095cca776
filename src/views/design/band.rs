//! The bootstrap's band around the frontier, and the designs that cannot be told from the best.

use super::picks::design_mark;
use crate::analysis::law::{CANDIDATES, Contender, contenders};
use crate::answer::Session;
use crate::cost::Limited;
use crate::law::Coefficient;
use crate::report::{
    Axis, Column, Ink, Layer, Part, Plot, Report, Row, Symbol, Table, Value, grouped,
};
use crate::scenario::{Problem, Scenario, law};
use crate::search::Found;
use crate::views::design::select;
use crate::views::parts::paragraph;
use crate::views::plots::{budget_line, error_band};
use crate::views::words::{objective_name, shape};

pub const TITLE: &str = "How sure your law is";

const ROWS: usize = 50;
const ANSWER: Ink = Ink::Series(0);

/// Empty unless the law is a bootstrapped refit in the paper's form.
pub fn report(scenario: &Scenario, session: &mut Session) -> Result<Report, Problem> {
    let Some((form, spread)) = scenario.law.spread() else { return Ok(Vec::new()) };
    let search = scenario.search()?;
    let frontier = session.frontier(&search);
    let Some(best) = session.best(&search, &scenario.budget) else { return Ok(Vec::new()) };
    let contenders = contenders(&search, &scenario.budget, &best, (form, spread));

    let others = match contenders.len().saturating_sub(1) {
        0 => {
            "No other design within the budget comes close enough to be confused with it".to_owned()
        }
        1 => "One other design within the budget cannot be told from it".to_owned(),
        n if n + 1 >= CANDIDATES => {
            format!("At least {} other designs cannot be told from it", grouped(n as f64))
        }
        n => {
            format!("{} other designs within the budget cannot be told from it", grouped(n as f64))
        }
    };
    let finding = format!(
        "The best design's loss is {:.3} ± {:.3} (80% range). {others}.",
        best.loss,
        spread.of_loss(form, &best.design.shape()),
    );
    let mut report =
        vec![paragraph(&finding), Part::Chart(plot(&frontier.all, &contenders, scenario, finding))];
    if contenders.len() > 1 {
        report.push(Part::Table(table(&contenders, scenario)));
    }
    let held: Vec<_> = form.shared_with(law::paper_form()).map(Coefficient::symbol).collect();
    let unknown = if held.is_empty() {
        String::new()
    } else {
        format!(", or any error in what keeps the paper's value ({})", held.join(", "))
    };
    report.push(paragraph(format!(
        "The band shows the noise in your runs. It cannot show a fault in the law's form outside their range{unknown}."
    )));
    Ok(report)
}

fn plot(frontier: &[Found], contenders: &[Contender], scenario: &Scenario, alt: String) -> Plot {
    let budget = &scenario.budget;
    let ms = |found: &Found| found.cost.time.of(budget.objective).ms();
    // Near the budget only: over the whole frontier the band would be thinner than the line.
    let centre = contenders.first().map_or(budget.max_ms, |best| ms(&best.found));
    let near: Vec<_> = frontier
        .iter()
        .copied()
        .filter(|found| (centre / 1.6..centre * 1.6).contains(&ms(found)))
        .collect();
    let mark =
        |Contender { found, .. }: &Contender| design_mark(found, (ms(found), found.loss), scenario);
    let others = contenders.iter().skip(1).map(|it| mark(it).sized(3.0)).collect();
    let best = contenders
        .iter()
        .take(1)
        .map(|it| mark(it).sized(7.5).labelled("Best within budget"))
        .collect();
    let mut plot = Plot::new(
        TITLE,
        alt,
        Axis::log(objective_name(budget.objective), "ms"),
        Axis::linear("Predicted loss", ""),
    );
    plot.layers.extend(budget_line(scenario));
    plot.layers.extend(error_band(&near, Limited::Objective(budget.objective), ANSWER, scenario));
    plot.with(Layer::line(
        "Frontier",
        ANSWER,
        near.iter().map(|found| (ms(found), found.loss)).collect(),
    ))
    .with(Layer::series("Cannot be told from the best", Ink::Series(1), Symbol::Diamond, others))
    .with(Layer::marks(ANSWER, Symbol::Ring, best))
}

fn table(contenders: &[Contender], scenario: &Scenario) -> Table {
    let nats = |value: f64| Value::Number(value, format!("{value:.4}"));
    let row = |Contender { found, behind, margin }: &Contender| {
        let values = vec![
            Value::text(shape(&found.design)),
            Value::millis(found.cost.time.of(scenario.budget.objective).ms()),
            Value::bytes(found.cost.memory().0),
            nats(*behind),
            nats(*margin),
        ];
        Row::new(values).on_click(select(&found.design))
    };
    let columns = vec![
        Column::new("design", "Design", ""),
        Column::new("time", "Time", "ms"),
        Column::new("memory", "Memory", "B"),
        Column::new("behind-by", "Behind by", "nats")
            .explained("Its predicted loss less the best design's."),
        Column::new("give-or-take", "Give or take", "nats")
            .explained("Half the 80% range of that difference."),
    ];
    let title = if contenders.len() > ROWS {
        format!("The nearest {ROWS} designs that cannot be told from the best")
    } else {
        "Designs that cannot be told from the best".to_owned()
    };
    Table::new("contenders", title, columns, contenders.iter().take(ROWS).map(row).collect())
}
