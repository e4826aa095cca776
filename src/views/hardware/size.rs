//! The least chip that reaches a target.

use super::map::compute_axis;
use super::table::{brief, likeness};
use crate::analysis::hardware::Chip;
use crate::answer::design::rounded_up;
use crate::answer::hardware::{Chips, SizePoint, Sizing, size};
use crate::answer::limits::listed;
use crate::answer::warnings::common;
use crate::answer::{File, Session};
use crate::report::notices;
use crate::report::{
    Action, Axis, Column, Field, Ink, Layer, Mark, Part, Plot, Report, Row, Span, Symbol, Table,
    Text, Value,
};
use crate::scenario::device::{PEAKS, PROFILES};
use crate::scenario::hardware::TARGET_LOSS;
use crate::scenario::law::LAW;
use crate::scenario::{Keys, Problem, Scenario};
use crate::text;
use crate::views::Command;
use crate::views::settings::device::rate;
use crate::views::settings::form;
use crate::views::words::time_budget;

pub const TITLE: &str = "What the next chip must have";

pub struct SizeCommand;

impl Command for SizeCommand {
    const NAME: &'static str = "size";
    const ABOUT: &'static str =
        "Find the least bandwidth, compute and memory that reach `target_loss` or run the model";
    type Output = Sizing;

    fn inputs(link: Keys, typed: &Keys) -> Keys {
        let keys = link.overridden(typed);
        if keys.get(TARGET_LOSS.name).is_some() { keys } else { keys.about_named_model() }
    }

    fn run(scenario: &Scenario, _: Vec<File>, _: &mut Session) -> Result<Sizing, Problem> {
        size(scenario)
    }

    fn report(sizing: &Sizing, scenario: &Scenario, _: &mut Session) -> Result<Report, Problem> {
        let chips = Chips::new(scenario)?;
        let mut report: Report =
            finding(sizing, &chips, scenario).map(Part::Paragraph).into_iter().collect();
        report.extend(notices(&sizing.warnings));
        if !sizing.curve.is_empty() {
            report.extend([Part::Table(table(sizing, &chips)), caption(scenario)]);
        }
        Ok(report)
    }

    fn link(sizing: &Sizing) -> Option<&str> {
        Some(&sizing.link)
    }
}

pub fn panel(scenario: &Scenario, _: &mut Session) -> Result<Report, Problem> {
    let (mut sizing, chips) = (size(scenario)?, Chips::new(scenario)?);
    let target = Part::Fields(vec![Field {
        optional: true,
        help: "The loss to reach with any design. Leave it empty to size for the model.".to_owned(),
        needs: [(LAW.name, scenario.value(&LAW))].into_iter().collect(),
        ..form::field(scenario, &TARGET_LOSS)
    }]);
    let Some(finding) = finding(&sizing, &chips, scenario) else {
        return Ok(notices(&sizing.warnings).take(1).chain([target]).collect());
    };
    let chart = Part::Chart(plot(&sizing, &chips, scenario));
    let mut report = vec![Part::Paragraph(finding), target, chart, caption(scenario)];
    // The view's answer carries the warnings that hold for every result.
    let common = common(scenario, &scenario.evaluator()?);
    sizing.warnings.retain(|warning| !common.contains(warning));
    report.extend(notices(&sizing.warnings));
    Ok(report)
}

fn finding(sizing: &Sizing, chips: &Chips, scenario: &Scenario) -> Option<Text> {
    let (first, last) = sizing.curve.first().zip(sizing.curve.last())?;
    let aim = match scenario.hardware.target_loss {
        Some(loss) => format!("To reach a loss of {loss}"),
        None if scenario.workload.acts() => "To run this policy".to_owned(),
        None => format!("To run {}", scenario.subject().name),
    };
    let (within, like) = (time_budget(scenario), &scenario.device.name);
    let [bandwidth, compute, memory] = figures(sizing.knee()?, chips);
    let others = other_peaks(sizing.knee()?, chips);
    let ([least_bandwidth, ..], [_, least_compute, _]) =
        (figures(last, chips), figures(first, chips));
    Some(text![
        format!("{aim} within {within}, "),
        Span::Strong(format!("{bandwidth}, {compute} and {memory}")),
        format!(
            " are enough in a chip like {like}{others}. More compute lowers the bandwidth to {least_bandwidth}; more bandwidth lowers the compute to {least_compute}."
        ),
    ])
}

/// The chip's other peaks, which rise and fall with the one that is named.
fn other_peaks(point: &SizePoint, chips: &Chips) -> String {
    let chip = Chip { bandwidth_gb_s: point.bandwidth_gb_s, tflops: point.fp16_tflops };
    let peaks = PEAKS.iter().zip(chips.peaks(chip)).enumerate();
    let others: Vec<_> = peaks
        .filter(|(at, _)| *at != chips.arithmetic as usize)
        .filter_map(|(_, (key, peak))| {
            Some(format!("an {} of {}", key.label, rate(rounded_up(peak?), key.unit)))
        })
        .collect();
    if others.is_empty() { String::new() } else { format!(", with {}", listed(&others)) }
}

fn caption(scenario: &Scenario) -> Part {
    Part::Paragraph(text![format!(
        "A chip like {}. The curve ends where more compute stops helping. Memory \
         is the model's own need, with no reserve. A real device of another architecture may need more or less.",
        likeness(scenario),
    )])
}

/// Bandwidth, compute and memory, each rounded up.
fn figures(point: &SizePoint, chips: &Chips) -> [String; 3] {
    let unit = compute_axis(chips.arithmetic).unit;
    [(point.bandwidth_gb_s, "GB/s"), (point.fp16_tflops, unit.as_str()), (point.memory_gb, "GB")]
        .map(|(figure, unit)| rate(rounded_up(figure), unit))
}

fn plot(sizing: &Sizing, chips: &Chips, scenario: &Scenario) -> Plot {
    let place = |point: &SizePoint| (point.bandwidth_gb_s, point.fp16_tflops);
    let points: Vec<_> = sizing.curve.iter().map(place).collect();
    let (first, last, own) = (points[0], points[points.len() - 1], chips.current);
    let (left, right) =
        (last.0.min(own.bandwidth_gb_s) / 2.5, first.0.max(own.bandwidth_gb_s) * 2.0);
    let (bottom, top) = (first.1.min(own.tflops) / 3.0, last.1.max(own.tflops) * 3.0);
    let mut outline = vec![(right, top), (right, first.1)];
    outline.extend(points.iter().chain([&(last.0, top)]));

    let marks = sizing.curve.iter().map(|point| {
        let mut tip = figures(point, chips).join(" · ");
        if let Some(row) = &point.design {
            tip = format!("{tip}\nLoss {:.3}: {}", row.loss, brief(&row.design));
        }
        let (bandwidth_gb_s, tflops) = place(point);
        let memory = (scenario.search_memory().gb() < point.memory_gb).then_some(point.memory_gb);
        let change = chips.change(Chip { bandwidth_gb_s, tflops }, memory);
        Mark::new(bandwidth_gb_s, tflops, tip).sized(3.5).on_click(Action::Change(change))
    });
    let real = PROFILES.iter().filter(|&device| *device != scenario.device).filter_map(|device| {
        let (x, y) = (device.bandwidth_gb_s, device.tera_peaks()[chips.arithmetic as usize]?);
        let in_view = (left..right).contains(&x) && (bottom..top).contains(&y);
        in_view.then(|| Mark::new(x, y, &device.name).sized(2.2))
    });
    let own = Mark::new(own.bandwidth_gb_s, own.tflops, &scenario.device.name);
    let alt = finding(sizing, chips, scenario).unwrap_or_default().to_string();
    let x = Axis::log("Bandwidth", "GB/s").within(left, right);
    Plot::new(TITLE, alt, x, compute_axis(chips.arithmetic).within(bottom, top))
        .with(Layer::Region { label: "Enough".to_owned(), ink: Ink::Series(0), outline })
        .with(Layer::series("Real devices", Ink::Muted, Symbol::Dot, real.collect()))
        .with(Layer::line("", Ink::Series(0), points))
        .with(Layer::marks(Ink::Series(0), Symbol::Dot, marks.collect()))
        .with(Layer::marks(
            Ink::Series(1),
            Symbol::Diamond,
            vec![own.sized(6.0).labelled("This device")],
        ))
}

fn table(sizing: &Sizing, chips: &Chips) -> Table {
    let compute = compute_axis(chips.arithmetic);
    let mut columns = vec![
        Column::new("bandwidth", "Bandwidth", "GB/s"),
        Column::new("compute", &compute.title, &compute.unit),
        Column::new("memory", "Memory", "GB"),
    ];
    if sizing.curve.iter().any(|point| point.design.is_some()) {
        columns.extend([Column::new("loss", "Loss", ""), Column::new("design", "Design", "")]);
    }
    let rows = sizing.curve.iter().map(|point| {
        let exact = [point.bandwidth_gb_s, point.fp16_tflops, point.memory_gb];
        let numbers = exact.into_iter().zip(figures(point, chips));
        let mut values: Vec<_> =
            numbers.map(|(exact, shown)| Value::Number(exact, shown)).collect();
        if let Some(row) = &point.design {
            values.extend([Value::loss(row.loss), Value::text(row.design.to_string())]);
        }
        Row::new(values)
    });
    Table::new("size", TITLE, columns, rows.collect())
}
