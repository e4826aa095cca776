//! What a search's best design means: why it wins, against what, and what to try if none does.

use std::rc::Rc;

use super::search::search_warnings;
use super::{Estimate, Session, estimate_model};
use crate::cost::Objective;
use crate::law::perplexity_gain;
use crate::scenario::{Problem, Scenario};
use crate::search::{Edge, Found, Frontier, Search, Ties};
use crate::units::Bytes;

pub struct Verdict {
    pub search: Search,
    pub frontier: Rc<Frontier>,
    pub warnings: Vec<String>,
    pub best: Option<Found>,
    pub best_dense: Option<Found>,
    /// The design to show in detail: the selected one, or else the best.
    pub shown: Option<Found>,
    pub pinned: Vec<Found>,
    /// Whether more time alone would buy a lower loss.
    pub time_binds: bool,
    /// Whether more memory alone would.
    pub memory_binds: bool,
    /// Whether the device's usable memory, and not `max_gb`, is the memory budget.
    pub memory_capped: bool,
    /// The ends of the space that the best design sits on.
    pub edges: Vec<Edge>,
    pub comparison: Comparison,
    /// Present when nothing meets the budget, or only the shallowest shapes do.
    pub shortfall: Option<Shortfall>,
}

/// The chosen model against the frontier, at equal latency.
pub struct Comparison {
    pub model: Estimate,
    /// Its central time on the objective.
    pub ms: f64,
    /// Whether it is within the search's memory budget.
    pub within_memory: bool,
    /// The best design, and the best dense one, that are no slower than it.
    pub rival: Option<Rival>,
    pub dense_rival: Option<Rival>,
    /// Whether it has the designs' vocabulary, for which the law has no term.
    pub same_vocab: bool,
}

pub struct Rival {
    pub found: Found,
    /// The share by which its predicted perplexity is below the model's; negative if above.
    pub gain: f64,
}

/// The least budgets that give an answer, rounded up to three figures.
pub struct Shortfall {
    /// Present when no design fits in memory: what the smallest on the frontier needs.
    pub least_gb: Option<f64>,
    /// For any design at all.
    pub least_ms: f64,
    /// For a design deeper than the space's shallowest.
    pub useful_ms: Option<f64>,
    /// For a design whose loss is no worse than the comparison model's.
    pub matching_ms: Option<f64>,
}

pub fn verdict(scenario: &Scenario, session: &mut Session) -> Result<Verdict, Problem> {
    let (search, budget) = (scenario.search()?, &scenario.budget);
    let frontier = session.frontier(&search);
    let unlimited = Search { memory: Bytes(f64::INFINITY), ..search.clone() };
    let unlimited_frontier = session.frontier(&unlimited);
    let best = search.best_on(&frontier, budget);
    let beats_best = |other: Option<&Found>| {
        other.is_some_and(|other| best.is_none_or(|best| other.loss < best.loss - 1e-9))
    };
    let comparison = compare(scenario, &search, &frontier)?;
    let shallowest = |found: &Found| {
        search.space.layers.len() > 1 && found.design.layers == search.space.layers[0]
    };
    let time_binds = beats_best(frontier.all.last());
    let wanting = best.is_none_or(|best| time_binds && shallowest(&best));
    let reachable = if frontier.all.is_empty() { &unlimited_frontier.all } else { &frontier.all };
    let first_ms = |wanted: &dyn Fn(&Found) -> bool| {
        let times =
            reachable.iter().filter(|it| wanted(it)).map(|it| search.judged(budget, it).ms());
        times.reduce(f64::min).map(rounded_up)
    };
    let shortfall = first_ms(&|_| true).filter(|_| wanting).map(|least_ms| Shortfall {
        least_gb: (reachable.iter().map(|found| found.cost.memory().gb()).reduce(f64::min))
            .filter(|_| frontier.all.is_empty())
            .map(rounded_up),
        least_ms,
        useful_ms: first_ms(&|found| !shallowest(found)),
        matching_ms: comparison.model.loss.and_then(|loss| first_ms(&|found| found.loss <= loss)),
    });
    Ok(Verdict {
        warnings: search_warnings(scenario, &search, frontier.designs, best),
        best,
        best_dense: search.best_dense_on(&frontier, budget),
        shown: scenario.picks.selected.map(|design| search.evaluate(design)).or(best),
        pinned: scenario.picks.pinned.iter().map(|&design| search.evaluate(design)).collect(),
        time_binds,
        memory_binds: beats_best(unlimited.best_on(&unlimited_frontier, budget).as_ref()),
        memory_capped: search.memory < budget.memory,
        edges: best.map_or_else(Vec::new, |best| search.space.edges(&best.design)),
        comparison,
        shortfall,
        frontier,
        search,
    })
}

impl Verdict {
    /// This walks the space again, which takes a moment in one of many millions of designs.
    pub fn ties(&self, scenario: &Scenario) -> Option<Ties> {
        self.best.map(|best| self.search.ties(&scenario.budget, best, scenario.picks.tie_distance))
    }
}

fn compare(
    scenario: &Scenario,
    search: &Search,
    frontier: &Frontier,
) -> Result<Comparison, Problem> {
    let model = estimate_model(scenario, &scenario.model)?;
    let ms = match search.objective {
        Objective::Total => model.total_ms,
        Objective::Prefill => model.prefill.ms,
        Objective::Decode => model.decode.step_ms,
    };
    let rival = |list: &[Found]| {
        let found = *list.iter().rfind(|found| found.cost.time.of(search.objective).ms() <= ms)?;
        Some(Rival { found, gain: perplexity_gain(found.loss, model.loss?) })
    };
    Ok(Comparison {
        ms,
        within_memory: model.memory.total_bytes <= search.memory.0,
        rival: rival(&frontier.all),
        dense_rival: rival(&frontier.dense),
        same_vocab: scenario.model.ends.vocab == search.space.vocab,
        model,
    })
}

/// The least number of three significant figures that is at least `value`.
pub fn rounded_up(value: f64) -> f64 {
    let parse = |text: String| text.parse().unwrap_or(value);
    let nearest: f64 = parse(format!("{value:.2e}"));
    let unit = 10f64.powf(value.log10().floor() - 2.0);
    if nearest >= value { nearest } else { parse(format!("{:.2e}", nearest + unit)) }
}
