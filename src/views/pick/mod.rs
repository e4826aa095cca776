//! The Pick view: which released model to run on the device.

mod catalogue;
mod chart;
mod grid;
mod more;
mod shown;
mod summary;

use super::model::run::{self, open, with_range};
use super::settings::form::{field, fields};
use super::{Command, Panel};
use crate::answer::recommend::{self, Contender, Recommendation, Shortlist, entries};
use crate::answer::{File, Session, estimate};
use crate::profiles::runtimes::Setup;
use crate::report::{Action, Control, Group, Layout, Part, Report};
use crate::scenario::Keys;
use crate::scenario::runtime::{self, OLLAMA};
use crate::scenario::{Problem, Scenario, device, display, model, pick};
use crate::views::parts::paragraph;
use crate::views::words;

pub const PANELS: &[Panel] = &[
    Panel::new("pick", "The picks", Layout::Bare, |scenario, session| {
        if !scenario.workload.is_text() {
            return Ok(summary::for_a_policy());
        }
        with_shortlist(scenario, session, summary::report)
    }),
    Panel::new("quality", chart::TITLE, Layout::Wide, |scenario, session| {
        let is_sketch = session.sketch.is_some();
        with_shortlist(scenario, session, |list, scenario| {
            Ok(chart::plot(list, scenario, is_sketch).map(Part::Chart).into_iter().collect())
        })
    }),
    Panel::new("pick-run", run::TITLE, Layout::Narrow, |scenario, session| {
        with_shortlist(scenario, session, |list, scenario| {
            shown(list, scenario)
                .map_or(Ok(Vec::new()), |it| shown::report(&it, &list.budget, scenario))
        })
    }),
];

/// The cards beneath the first screen.
pub const MORE: &[Panel] = &[
    Panel::new("pick-more", more::TITLE, Layout::Full, |scenario, session| {
        with_shortlist(scenario, session, more::report)
    }),
    Panel::new("pick-formats", grid::TITLE, Layout::Full, |scenario, session| {
        with_shown(scenario, session, |picked| Ok(grid::report("pick-formats", picked)))
    }),
    Panel::new("catalogue", catalogue::TITLE, Layout::Fold, |scenario, session| {
        with_shortlist(scenario, session, |list, scenario| Ok(catalogue::report(list, scenario)))
    }),
];

/// What the Model view says of running its model.
pub const MODEL_PANELS: &[Panel] = &[
    Panel::new("run", run::TITLE, Layout::Full, |scenario, _| run::with_quality(scenario)),
    Panel::new("formats", grid::TITLE, Layout::Fold, |scenario, _| {
        Ok(grid::report("formats", scenario))
    })
    .only_if(|scenario| scenario.workload.is_text()),
];

pub struct RecommendCommand;

impl Command for RecommendCommand {
    const NAME: &'static str = "recommend";
    const ABOUT: &'static str = "Pick the released models of the best quality within the limits";
    type Output = Recommendation;

    fn inputs(link: Keys, typed: &Keys) -> Keys {
        link.overridden_for_a_pick(typed)
    }

    fn run(
        scenario: &Scenario,
        _: Vec<File>,
        session: &mut Session,
    ) -> Result<Recommendation, Problem> {
        recommend::recommend(scenario, session)
    }

    fn report(
        _: &Recommendation,
        scenario: &Scenario,
        session: &mut Session,
    ) -> Result<Report, Problem> {
        with_shortlist(scenario, session, |list, scenario| {
            let mut report = summary::report(list, scenario)?;
            let (request, limits) =
                (words::request(&scenario.workload), words::time_budget(scenario));
            let asked = format!("This is for {request}, within {limits}.");
            report.splice(
                2..2,
                [asked].into_iter().chain(words::assumed_size(scenario)).map(paragraph),
            );
            if let Some(shown) = shown(list, scenario) {
                let picked = shown.scenario(scenario)?;
                report.push(Part::Heading(shown.title()));
                report.push(shown::figures(
                    &estimate(&picked)?,
                    &picked,
                    shown.longest_context(&list.budget),
                ));
                report.extend(run::in_terminal(&picked)?);
            }
            let more = more::report(list, scenario)?;
            let has_more = !more.is_empty();
            report.extend(has_more.then(|| Part::Heading(more::TITLE.to_owned())));
            report.extend(more);
            let on_host = scenario.device.link_to_host().map_or("", |_| "host, host.memory_gb, ");
            let keys = format!("The keys for these are {on_host}thinking and speculate.");
            report.extend(has_more.then(|| paragraph(keys)));
            report.extend(catalogue::frontier(list, scenario));
            Ok(report)
        })
    }

    fn link(output: &Recommendation) -> Option<&str> {
        Some(&output.link)
    }
}

/// What narrows the choice. It offers only the runtimes that drive some engine of the chip.
pub fn settings(scenario: &Scenario) -> Group {
    let engines = device::engines(&scenario.device).flat_map(Setup::all_on);
    let setups: Vec<_> = engines.chain(Setup::all_on(&scenario.device)).collect();
    let mut software = [pick::ONLY_RUNTIME, pick::ONLY_WEIGHTS].map(|key| field(scenario, &key));
    if let Control::Select(choices) = &mut software[0].control {
        let is_offered = |id: &str| {
            [pick::ANY, OLLAMA].contains(&id) || setups.iter().any(|it| it.runtime == id)
        };
        choices.retain(|choice| is_offered(&choice.value));
    }
    let mut parts = vec![
        fields(scenario, &[pick::LICENCE, pick::SINCE]),
        fields(scenario, &[pick::THINKING, pick::VISION]),
        Part::Fields(software.into()),
        fields(scenario, &[model::KV, runtime::FLASH_ATTN]),
    ];
    if device::engines(&scenario.device).next().is_some() {
        parts.push(fields(scenario, &[pick::ONLY_ENGINE]));
    }
    Group { title: "Models to choose from".to_owned(), parts, ..Group::default() }
}

/// Under a robot policy there is none, and the panel is hidden.
fn with_shortlist(
    scenario: &Scenario,
    session: &mut Session,
    report: impl FnOnce(&Shortlist, &Scenario) -> Result<Report, Problem>,
) -> Result<Report, Problem> {
    let Ok(entries) = entries(scenario, session) else {
        return Ok(Vec::new());
    };
    report(&Shortlist::new(&*entries, scenario, scenario.pick.mode), scenario)
}

/// A report on the scenario of the pick that is shown.
fn with_shown(
    scenario: &Scenario,
    session: &mut Session,
    report: fn(&Scenario) -> Result<Report, Problem>,
) -> Result<Report, Problem> {
    with_shortlist(scenario, session, |list, scenario| {
        shown(list, scenario).map_or(Ok(Vec::new()), |it| report(&it.scenario(scenario)?))
    })
}

fn shown<'a>(list: &Shortlist<'a>, scenario: &Scenario) -> Option<Contender<'a>> {
    list.picks.get(scenario.pick.shown).or(list.picks.first()).map(|pick| pick.1)
}

/// Opens a candidate in the Model view.
fn check(
    entry: &recommend::Entry,
    candidate: &recommend::Candidate,
    scenario: &Scenario,
) -> Action {
    Action::Change(entry.change(candidate, scenario).with(display::VIEW.name, "model"))
}
