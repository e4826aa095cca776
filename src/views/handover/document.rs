//! The report: a view's answer, its alternatives, charts, assumptions and risks, and its link.

use super::inputs;
use super::scenarios::{self, Entry};
use crate::answer::side_by_side::{self, Answered};
use crate::answer::{File, Session, warnings};
use crate::export::{html_page, is_address, markdown_page};
use crate::report::{Part, Plot, Report, Scale, Span, Table};
use crate::scenario::Keys;
use crate::scenario::display::{self, REPORT_ADDRESS, REPORT_FORMAT};
use crate::scenario::{Problem, Scenario, quoted};
use crate::text;
use crate::views::parts::paragraph;
use crate::views::screen::{caption, current_view, find};
use crate::views::{Command, Export, PageView, words};

/// A longer table is cut to this many rows.
const MOST_ROWS: usize = 10;
/// A longer address is only linked to, since nobody would type it from paper.
const LONGEST_PRINTED: usize = 700;
/// On a sheet, more bars than this leave no room for their labels.
const MOST_BARS: usize = 10;
const PREDICTED: &str = "Every speed and size here is a prediction. Measure the one that you choose \
    on the real device before you commit to it.";

/// The panels that follow a view's answer in its report. Those with nothing to show are left out.
struct Outline {
    view: &'static str,
    alternatives: &'static [&'static str],
    charts: &'static [&'static str],
}

const OUTLINES: [Outline; 6] = [
    Outline {
        view: "design",
        alternatives: &["design-remedies", "alternatives"],
        charts: &["frontier", "to-scale"],
    },
    Outline { view: "pick", alternatives: &["pick-more"], charts: &["quality", "pick-run"] },
    Outline {
        view: "model",
        alternatives: &["remedies", "policy-runtimes"],
        charts: &["time", "memory-bar"],
    },
    Outline { view: "hardware", alternatives: &["devices"], charts: &[] },
    Outline { view: "calibrate", alternatives: &[], charts: &["calibrated-frontier"] },
    Outline { view: "method", alternatives: &[], charts: &["accuracy"] },
];

pub struct ExportReportCommand;

impl Command for ExportReportCommand {
    const NAME: &'static str = "export-report";
    const ABOUT: &'static str =
        "Write the answer, its alternatives, charts and risks as one HTML page, or as Markdown";
    type Output = Export;

    fn inputs(link: Keys, typed: &Keys) -> Keys {
        link.overridden(typed).about_named_model()
    }

    fn run(typed: &Scenario, _: Vec<File>, session: &mut Session) -> Result<Export, Problem> {
        let scenario = &subject(typed)?;
        let link = scenario.link();
        let mut report = body(scenario, session)?;
        report.push(heading("The link"));
        report.extend(reopening(typed.value(&REPORT_ADDRESS), &link)?);
        let (text, extension) = match typed.value(&REPORT_FORMAT) {
            "markdown" => (markdown_page(&report), "md"),
            _ => (html_page(&report), "html"),
        };
        let warnings = warnings::common(scenario, &scenario.evaluator()?);
        Ok(Export { link, warnings, name: format!("rafter-report.{extension}"), text })
    }

    fn report(_: &Export, _: &Scenario, _: &mut Session) -> Result<Report, Problem> {
        Ok(Vec::new())
    }

    fn file(output: &Export) -> Option<&Export> {
        Some(output)
    }

    fn link(output: &Export) -> Option<&str> {
        Some(&output.link)
    }
}

/// The scenario on the whole page, in the view that answers it. Every pin must be readable.
fn subject(typed: &Scenario) -> Result<Scenario, Problem> {
    if let Some(problem) = typed.pins().into_iter().find_map(|pin| pin.scenario.err()) {
        return Err(problem);
    }
    let framing =
        [REPORT_FORMAT, REPORT_ADDRESS, display::CHART, display::EMBED, display::CONTROLS];
    let kept = typed.keys.iter().filter(|(name, _)| framing.iter().all(|key| key.name != *name));
    let mut scenario = typed.clone();
    scenario.keys = kept.chain([(display::VIEW.name, typed.answering_view())]).collect();
    Ok(scenario)
}

fn body(scenario: &Scenario, session: &mut Session) -> Result<Report, Problem> {
    let view = current_view(scenario);
    let outline = OUTLINES.iter().find(|it| it.view == view.id).expect("every view has one");
    let entries = scenarios::entries(scenario, session);
    let (mut report, mut risks) = answer(view, scenario, session)?;
    if ["pick", "model"].contains(&view.id)
        && let Ok(Some(Answered { estimate, .. })) = &*side_by_side::answer(scenario, session)
    {
        report.extend(estimate.command.clone().map(Part::Code));
    }

    let mut alternatives = scenarios::comparison(&entries, scenario);
    let mut charts = Vec::new();
    for id in outline.alternatives.iter().chain(outline.charts) {
        let panel = find(&display::CHART, id)?.1;
        let (drawn, mut said): (Report, Report) = (panel.build)(scenario, session)?
            .into_iter()
            .filter(|part| !matches!(part, Part::Buttons(_) | Part::Fields(_) | Part::Upload(_)))
            .partition(|part| matches!(part, Part::Chart(_)));
        // Beside a chart, paragraphs explain the drawing, which has a section of its own.
        said.retain(|part| drawn.is_empty() || !matches!(part, Part::Paragraph(_)));
        charts.extend(drawn);
        if outline.charts.contains(id) || said.is_empty() {
            continue;
        }
        for part in &mut said {
            if let Part::Table(table) = part {
                shorten(table);
            }
        }
        if matches!(&said[0], Part::Table(table) if !table.title.is_empty()) {
            alternatives.extend(said);
        } else {
            alternatives.push(Part::Details(panel.title.to_owned(), said));
        }
    }
    // The view's question has a second half, whose answer is the first sentence of this panel.
    if view.id == "hardware" {
        let panel = find(&display::CHART, "size")?.1;
        let finding = (panel.build)(scenario, session)?.into_iter().take(1).collect();
        alternatives.push(Part::Details(panel.title.to_owned(), finding));
    }
    // One row of the answer's own charts leaves room on the sheet for the rest.
    charts.truncate(2);
    charts.extend(scenarios::chart(&entries).map(Part::Chart));
    for part in &mut charts {
        if let Part::Chart(plot) = part {
            shorten_bars(plot);
        }
    }

    risks.push(Part::Badges(entries.iter().filter_map(Entry::caveats).collect()));
    let assumed =
        [Some(caption(view, scenario)), inputs::sentence(scenario), Some(PREDICTED.to_owned())];
    risks.insert(0, paragraph(assumed.into_iter().flatten().collect::<Vec<_>>().join(" ")));
    let sections = [
        ("The alternatives", alternatives),
        ("The charts", charts),
        ("Assumptions and risks", risks),
    ];
    for (title, parts) in sections.into_iter().filter(|(_, parts)| !parts.is_empty()) {
        report.push(heading(title));
        report.extend(parts);
    }
    Ok(report)
}

/// The view's first panel, and apart from it the badges and notices that qualify it.
fn answer(
    view: &PageView,
    scenario: &Scenario,
    session: &mut Session,
) -> Result<(Report, Report), Problem> {
    let first = view.panels().next().expect("a view begins with its answer");
    let (risks, mut answer): (Report, Report) = (first.build)(scenario, session)?
        .into_iter()
        .partition(|part| matches!(part, Part::Badges(_) | Part::Notice(..)));
    let mut question = text![Span::Strong(view.question.to_owned())];
    if view.question.ends_with("this device?") {
        question.0.push(format!(" The device is {}.", words::device(scenario)).into());
    }
    answer.insert(answer.len().min(1), Part::Paragraph(question));
    Ok((answer, risks))
}

fn shorten(table: &mut Table) {
    if table.rows.len() > MOST_ROWS {
        table.title = format!("{} (the first {MOST_ROWS} of {})", table.title, table.rows.len());
        table.rows.truncate(MOST_ROWS);
    }
}

fn shorten_bars(plot: &mut Plot) {
    let Scale::Categories(rows) = &mut plot.y.scale else { return };
    if rows.len() > MOST_BARS {
        plot.title = format!("{} (the first {MOST_BARS} of {})", plot.title, rows.len());
        rows.truncate(MOST_BARS);
    }
}

/// The engine does not know where the page is served, unless `address` says.
fn reopening(address: &str, link: &str) -> Result<Report, Problem> {
    if address.is_empty() {
        let words =
            "To open this scenario, put the following after the address of the Rafter page.";
        return Ok(vec![paragraph(words), Part::Code(format!("#{link}"))]);
    }
    if !is_address(address) {
        let message = format!("must begin with https:// or http://, not {}", quoted(address));
        return Err(Problem::new(REPORT_ADDRESS.name, message));
    }
    let whole = format!("{}#{link}", address.split('#').next().unwrap_or(address));
    let open = Span::Source("Open this scenario in Rafter".to_owned(), whole.clone());
    let printed = (whole.len() <= LONGEST_PRINTED).then_some(Part::Code(whole));
    Ok([Part::Paragraph(text![open, "."])].into_iter().chain(printed).collect())
}

fn heading(words: &str) -> Part {
    Part::Heading(words.to_owned())
}
