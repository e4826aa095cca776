//! Which released model to run: the frontier of quality against speed, and three picks.

mod candidates;
mod context;
pub mod notes;
mod shortlist;
mod timed;
mod venue;

pub use candidates::{Candidate, Entry};
pub use context::{Grid, GridRow, grid, with_context};
pub use shortlist::{Contender, PickReason, Shortlist, Unranked, WORTHWHILE};
pub use timed::Timed;

use std::rc::Rc;

use serde::Serialize;
use ts_rs::TS;

use super::limits::{eased_for, setting};
use super::{Estimate, Session, Status, estimate, run};
use crate::cost::{Budget, Limited, SpeedLimit};
use crate::profiles::models::Mode;
use crate::profiles::quality::Quality;
use crate::report::Note;
use crate::scenario::deployment::offload;
use crate::scenario::workload::WORKLOAD;
use crate::scenario::{Keys, Problem, Scenario, pick};

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Recommendation {
    pub link: String,
    pub warnings: Vec<Note>,
    /// The first is the best quality within the limits. There are none if nothing keeps to them.
    pub picks: Vec<PickRow>,
    /// The highest quality at each speed of decode, the best first. These fit, and keep to every
    /// limit but that on this speed. Under a safe margin the speed is the slow end of its range.
    pub frontier: Vec<PickRow>,
    /// The other models within the limits whose quality is too close to the best to call.
    pub close: Vec<&'static str>,
    /// Where there is no pick, the model that comes nearest to the limits, if any fits.
    pub nearest: Option<PickRow>,
    /// The models that are never picked, and why.
    pub unranked: Vec<UnrankedModel>,
}

/// Its figures are those of its own link's estimate.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct PickRow {
    pub model: &'static str,
    pub name: String,
    pub mode: Mode,
    /// The profile of the engine that runs it, on a chip that has several.
    pub device: String,
    pub weights: String,
    pub runtime: String,
    pub offload: String,
    pub status: Status,
    pub quality: f64,
    pub quality_range: [f64; 2],
    pub first_token_ms: f64,
    pub first_token_ms_range: Option<[f64; 2]>,
    pub tokens_per_s: f64,
    pub tokens_per_s_range: Option<[f64; 2]>,
    pub memory_bytes: f64,
    pub host_bytes: f64,
    pub command: Option<String>,
    /// The model's page on the Hub.
    pub hub: Option<String>,
    pub link: String,
    /// Only a pick has a reason, and the longest context at which it keeps to the limits.
    pub reason: Option<PickReason>,
    pub longest_context: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct UnrankedModel {
    /// A preset's id, or the name of the user's own model.
    pub model: String,
    pub reason: Unranked,
    pub status: Status,
}

pub fn recommend(scenario: &Scenario, session: &mut Session) -> Result<Recommendation, Problem> {
    let entries = entries(scenario, session)?;
    let list = Shortlist::new(&*entries, scenario, scenario.pick.mode);
    let row = |contender: &Contender| PickRow::new(contender, scenario);
    let pick = |(reason, contender): &(PickReason, Contender)| {
        let longest_context = contender.longest_context(&list.budget);
        Ok(PickRow { reason: Some(*reason), longest_context, ..row(contender)? })
    };
    let unranked = |entry: &&Entry| {
        let best = entry.best(&list.budget);
        Some(UnrankedModel {
            model: entry.preset.map_or(entry.model.name.as_str(), |it| it.0).to_owned(),
            reason: entry.unranked(scenario.pick.mode)?,
            status: best.map_or(Status::CannotRun, |it| it.timed.judgement(&list.budget).status()),
        })
    };
    let nearest = list.nearest().filter(|it| it.candidate.timed.fits(&list.budget));
    let mut warnings = match list.best() {
        Some(best) => caveats(&estimate(&best.scenario(scenario)?)?, scenario),
        None => vec![Note::warning(notes::shortfall(&list, scenario))],
    };
    warnings.extend(notes::of_weakness(&list));
    let keys = format!(" Set {} and {}.", offload::HOST.name, offload::MEMORY.name);
    warnings.extend(notes::of_host(&list, scenario).map(|words| Note::remark(words + &keys)));
    Ok(Recommendation {
        link: scenario.link_to(pick::VIEW),
        warnings,
        picks: list.picks.iter().map(pick).collect::<Result<_, Problem>>()?,
        frontier: list.frontier.iter().map(row).collect::<Result<_, _>>()?,
        close: list.rivals().iter().filter_map(|it| Some(it.entry.preset?.0)).collect(),
        nearest: nearest.as_ref().map(row).transpose()?,
        unranked: list.entries.iter().filter_map(unranked).collect(),
    })
}

/// The released models with their timed candidates, on which no limit on speed has a bearing.
pub fn entries(scenario: &Scenario, session: &mut Session) -> Result<Rc<Vec<Entry>>, Problem> {
    check(scenario)?;
    // Each list is as large as many frontiers, so only two are kept.
    let time = |_: &mut Session| Rc::new(candidates::entries(scenario));
    Ok(session.remembered(candidates::inputs(scenario), 2, time))
}

/// The notes on a pick, given its estimate.
pub fn caveats(estimate: &Estimate, scenario: &Scenario) -> Vec<Note> {
    let revised = scenario.revised.then(|| Note::warning(super::warnings::REVISED));
    let imported = scenario.import_warnings.iter().map(Note::warning);
    let images = scenario.pick.needs_vision.then(|| {
        Note::remark("The figures are for text. Reading images takes more time and memory.")
    });
    let own = estimate.warnings.iter().cloned().chain(estimate.quality_notes.iter().cloned());
    revised.into_iter().chain(imported).chain(own).chain(images).collect()
}

/// Of the scenario's own model in its format. It is absent unless that is a rated preset.
pub fn quality(scenario: &Scenario) -> Option<Quality> {
    let (id, params) = (scenario.released()?.0, scenario.model.params().total);
    Quality::of(id, scenario.pick.mode, params, &scenario.formats.weights)
}

/// The index says nothing of a robot policy.
fn check(scenario: &Scenario) -> Result<(), Problem> {
    if scenario.workload.is_text() {
        return Ok(());
    }
    let message = "only text models are ranked, and this request has cameras or an action head; \
        choose a use such as chat, without cameras";
    Err(Problem::new(WORKLOAD.name, message))
}

impl Contender<'_> {
    /// The user's scenario with this as its model.
    pub fn scenario(&self, scenario: &Scenario) -> Result<Scenario, Problem> {
        scenario.with(&self.entry.change(self.candidate, scenario))
    }

    /// The change that eases the limits until this keeps to them.
    pub fn easing(&self, budget: &Budget) -> Keys {
        setting(&eased_for(budget, self.candidate.timed.held(budget)))
    }

    /// Within the limits or, if it misses them, within those that it needs.
    pub fn longest_context(&self, budget: &Budget) -> Option<u32> {
        let Candidate { venue, weights, timed, .. } = self.candidate;
        let mut budget = *budget;
        for SpeedLimit { on, figure } in eased_for(&budget, timed.held(&budget)) {
            match on {
                Limited::Objective(_) => budget.max_ms = figure,
                Limited::FirstToken => budget.pace.max_first_token_ms = Some(figure),
                Limited::TokensPerSecond => budget.pace.min_tokens_per_s = Some(figure),
                // Only a robot policy has these.
                Limited::ActionRate(_) | Limited::Staleness(_) => {}
            }
        }
        context::longest_context(&venue.scenario, &self.entry.model, weights, &budget)
    }
}

impl PickRow {
    fn new(contender: &Contender, scenario: &Scenario) -> Result<Self, Problem> {
        let picked = contender.scenario(scenario)?;
        let (estimate, quality) = (estimate(&picked)?, contender.quality);
        let (model, preset) = contender.entry.preset.expect("only a preset is rated");
        Ok(Self {
            model,
            name: estimate.name,
            mode: quality.mode,
            device: picked.device.id,
            weights: estimate.weights,
            runtime: estimate.runtime,
            offload: estimate.offload.to_string(),
            status: estimate.status,
            quality: quality.value(),
            quality_range: quality.range(),
            first_token_ms: estimate.prefill.ms,
            first_token_ms_range: estimate.prefill.ms_range,
            tokens_per_s: estimate.decode.rate.tokens_per_s,
            tokens_per_s_range: estimate.decode.rate.tokens_per_s_range,
            memory_bytes: estimate.memory.total_bytes,
            host_bytes: estimate.memory.host_bytes,
            command: estimate.command,
            hub: run::hub_page(preset),
            link: estimate.link,
            reason: None,
            longest_context: None,
        })
    }
}
