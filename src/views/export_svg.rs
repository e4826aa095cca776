//! Any panel as an SVG file.

use super::screen::{answer, caption, current_view, find};
use super::{Command, Export, PageView, Panel};
use crate::answer::{File, Session, warnings};
use crate::charts::Theme;
use crate::export::{self, Sheet};
use crate::report::{Layout, Report, has_chart};
use crate::scenario::{Keys, Problem, Scenario, display};

pub struct ExportSvgCommand;

impl Command for ExportSvgCommand {
    const NAME: &'static str = "export-svg";
    const ABOUT: &'static str =
        "Draw the panel that `chart` names, or the view's first chart, as SVG";
    type Output = Export;

    fn run(scenario: &Scenario, _: Vec<File>, session: &mut Session) -> Result<Export, Problem> {
        let (view, panel, report) = if let Some(id) = scenario.keys.get(display::CHART.name) {
            let (view, panel) = find(&display::CHART, id)?;
            (view, panel, (panel.build)(scenario, session)?)
        } else {
            first_chart(scenario, session)?
        };
        if report.is_empty() {
            let message = format!("`{}` has nothing to show for this scenario", panel.id);
            return Err(Problem::new(display::CHART.name, message));
        }
        let mut change = Keys::default();
        for key in [display::CHART, display::EMBED, display::CONTROLS, display::THEME] {
            change.set(key.name, "");
        }
        if let Some(fold) = panel.within.or((panel.layout == Layout::Fold).then_some(panel.id)) {
            change.set(display::OPEN.name, fold);
        }
        // A change of view could change the inputs too, and the link must open this very chart.
        let link = scenario.with(&change)?.link_to(view.id);
        let theme =
            if scenario.value(&display::THEME) == "dark" { Theme::Dark } else { Theme::Light };
        let answer =
            &if panel.stands_alone { String::new() } else { answer(view, scenario, session) };
        let caption = &panel.caption.map_or_else(|| caption(view, scenario), str::to_owned);
        let sheet = Sheet { title: panel.title, answer, caption, link: &link, theme };
        Ok(Export {
            text: export::svg(&report, &sheet),
            name: format!("rafter-{}.svg", panel.id),
            warnings: warnings::common(scenario, &scenario.evaluator()?),
            link,
        })
    }

    fn report(_: &Export, _: &Scenario, _: &mut Session) -> Result<Report, Problem> {
        Ok(Vec::new())
    }

    fn file(output: &Export) -> Option<&Export> {
        Some(output)
    }

    fn link(output: &Self::Output) -> Option<&str> {
        Some(&output.link)
    }
}

fn first_chart(
    scenario: &Scenario,
    session: &mut Session,
) -> Result<(&'static PageView, &'static Panel, Report), Problem> {
    let view = current_view(scenario);
    for panel in view.panels() {
        let report = (panel.build)(scenario, session)?;
        if has_chart(&report) {
            return Ok((view, panel, report));
        }
    }
    Err(Problem::new(display::CHART.name, format!("the {} view has no chart; name one", view.id)))
}
