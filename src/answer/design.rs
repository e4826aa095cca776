//! What a search's best design means: why it wins, against what, and what to try if none does.

use std::rc::Rc;

use super::search::search_warnings;
use super::{Estimate, Judgement, Session, estimate_model, limits};
use crate::cost::{Budget, Limited, SpeedLimit};
use crate::law::perplexity_gain;
use crate::report::Note;
use crate::report::rounded;
use crate::scenario::{Problem, Scenario};
use crate::search::{Edge, Found, Frontier, Search, Ties};
use crate::units::Bytes;

pub struct DesignAnswer {
    pub search: Search,
    /// The limits as that search takes them.
    pub budget: Budget,
    pub frontier: Rc<Frontier>,
    pub dense_frontier: Rc<Frontier>,
    /// The fastest design that fits in memory, whatever the limits on speed.
    pub fastest: Option<Found>,
    pub warnings: Vec<Note>,
    /// The design to train, which need not have the lowest loss: see [`Session::recommended`].
    pub recommended: Option<Found>,
    /// The lowest loss within the budget.
    pub best: Option<Found>,
    pub best_dense: Option<Found>,
    /// The design to show in detail: the selected one, or else the recommended one.
    pub shown: Option<Found>,
    pub pinned: Vec<Found>,
    /// Whether the device's usable memory, and not `max_gb`, is the memory budget.
    pub memory_capped: bool,
    /// The ends of the space that the recommended design sits on.
    pub edges: Vec<Edge>,
    pub comparison: Comparison,
    /// Larger budgets to try when nothing meets this one, or only the shallowest shapes do.
    pub offers: Vec<Offer>,
}

/// Loss against the figure that one limit is on, on both sides of that limit.
pub struct Curves {
    pub on: Limited,
    pub all: Rc<Frontier>,
    pub dense: Rc<Frontier>,
    pub cloud: Rc<Vec<Found>>,
}

/// The chosen model against the frontier, at equal latency.
pub struct Comparison {
    pub model: Estimate,
    /// Its central time on the objective.
    pub ms: f64,
    /// It is held against the search's memory budget, as the designs are.
    pub judgement: Judgement,
    /// The best design, and the best dense one, that are no slower than it.
    pub rival: Option<Rival>,
    pub dense_rival: Option<Rival>,
    /// Its shape's loss, if the law describes it and it has the designs' vocabulary. Losses at
    /// different vocabularies cannot be compared.
    pub loss: Option<f64>,
}

pub struct Rival {
    pub found: Found,
    /// The share by which its predicted perplexity is below the model's; negative if above.
    pub gain: f64,
}

/// Limits that some design meets, rounded to three figures. One that is absent can stay.
pub struct Offer {
    pub aim: Aim,
    pub speeds: Vec<SpeedLimit>,
    pub gb: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    AnyDesign,
    /// A design deeper than the space's shallowest.
    Deeper,
    /// A loss no worse than the comparison model's.
    Matching,
}

pub fn design_answer(scenario: &Scenario, session: &mut Session) -> Result<DesignAnswer, Problem> {
    let (search, budget) = (scenario.search()?, &scenario.budget);
    let frontier = session.frontier(&search);
    let (best, dense) = (session.best(&search, budget), search.dense());
    let recommended = session.recommended(&search, scenario);
    let dense_frontier = session.frontier(&dense);
    let comparison = compare(scenario, &search, [&frontier, &dense_frontier])?;
    let offers = offers(&search, budget, recommended, comparison.loss, session);
    Ok(DesignAnswer {
        warnings: search_warnings(scenario, &search, frontier.designs, recommended),
        fastest: session.frontier(&search.paced_by(&budget.untimed())).all.first().copied(),
        recommended,
        best,
        best_dense: session.best(&dense, budget),
        shown: scenario.picks.selected.map(|design| search.evaluate(design)).or(recommended),
        pinned: scenario.picks.pinned.iter().map(|&design| search.evaluate(design)).collect(),
        memory_capped: search.memory < budget.memory,
        edges: recommended.map_or_else(Vec::new, |it| search.space.edges(&it.design)),
        comparison,
        offers,
        frontier,
        dense_frontier,
        search,
        budget: *budget,
    })
}

/// The same designs, for the first screen. A new least speed needs a new search, and a new time
/// limit does not. So during a drag the speed is given as a time limit on one step of decode.
pub fn quick_design_answer(
    scenario: &Scenario,
    session: &mut Session,
) -> Result<DesignAnswer, Problem> {
    if let Some(budget) = scenario.budget.on_decode().filter(|_| session.sketch.is_some()) {
        let mut restated = scenario.clone();
        restated.budget = budget;
        let answer = design_answer(&restated, session)?;
        // An offer of other limits must name the user's own.
        if answer.offers.is_empty() {
            return Ok(answer);
        }
    }
    design_answer(scenario, session)
}

impl DesignAnswer {
    pub fn is_recommended(&self, found: &Found) -> bool {
        self.recommended.is_some_and(|it| it.design == found.design)
    }

    /// Whether a design's loss can be compared with those of the search space.
    pub fn shares_vocabulary(&self, found: &Found) -> bool {
        found.design.vocab == self.search.space.vocab
    }

    pub fn curves(&self, budget: &Budget, session: &mut Session) -> Curves {
        let (on, budget) = budget.charted();
        let search = self.search.held_to(&budget);
        let (all, dense) = (session.frontier(&search), session.frontier(&search.dense()));
        Curves { on, all, dense, cloud: session.cloud(&search) }
    }

    pub fn judge(&self, found: &Found, budget: &Budget) -> Judgement {
        Judgement::of_design(&self.search, budget, found)
    }

    /// Whether more time alone would buy a lower loss, and whether more memory alone would.
    pub fn binds(&self, session: &mut Session) -> (bool, bool) {
        let budget = &self.budget;
        let beats_best = |other: Option<&Found>| {
            other.is_some_and(|other| self.best.is_none_or(|best| other.loss < best.loss - 1e-9))
        };
        let roomier = session.best(&without_memory_limit(&self.search), budget);
        let untimed = session.frontier(&self.search.paced_by(&budget.untimed()));
        (beats_best(untimed.all.last()), beats_best(roomier.as_ref()))
    }

    /// This walks the space again, which takes a moment in one of many millions of designs.
    pub fn ties(&self, scenario: &Scenario) -> Option<Ties> {
        self.best.map(|best| {
            self.search.ties(&self.frontier, &self.budget, best, scenario.picks.tie_distance)
        })
    }
}

fn without_memory_limit(search: &Search) -> Search {
    Search { memory: Bytes(f64::INFINITY), ..search.clone() }
}

/// More time is offered where that is enough, and else the least memory with the time that it needs.
fn offers(
    search: &Search,
    budget: &Budget,
    best: Option<Found>,
    model_loss: Option<f64>,
    session: &mut Session,
) -> Vec<Offer> {
    let depths = &search.space.layers;
    let is_deeper = |found: &Found| found.design.layers > depths[0];
    if best.is_some_and(|best| depths.len() == 1 || is_deeper(&best)) {
        return Vec::new();
    }
    let untimed = search.paced_by(&budget.untimed());
    let [paced, within_memory, unlimited] =
        [search, &untimed, &without_memory_limit(&untimed)].map(|it| session.frontier(it));
    let mut offers = Vec::new();
    // Each offer must lead to a lower loss than the one before it.
    let mut to_beat = best.map_or(f64::INFINITY, |best| best.loss);
    for aim in [Aim::AnyDesign, Aim::Deeper, Aim::Matching] {
        let wanted = |found: &&Found| {
            found.loss < to_beat
                && match aim {
                    Aim::AnyDesign => best.is_none(),
                    Aim::Deeper => is_deeper(found),
                    Aim::Matching => {
                        model_loss.is_some_and(|loss| (found.loss..to_beat).contains(&loss))
                    }
                }
        };
        let held = |found: &Found| search.held(budget.margin, found);
        let share = |found: &Found| {
            let times = held(found);
            budget.tightest(&times).map_or(0.0, |limit| limit.share(&times))
        };
        let gb = |found: &Found| found.cost.memory().gb();
        let fitting = paced.all.iter().chain(&within_memory.all).filter(wanted);
        let fastest = fitting.min_by(|a, b| share(a).total_cmp(&share(b)));
        let smallest =
            || unlimited.all.iter().filter(wanted).min_by(|a, b| gb(a).total_cmp(&gb(b)));
        let Some(found) = fastest.or_else(smallest) else { continue };
        to_beat = found.loss;
        offers.push(Offer {
            aim,
            speeds: limits::eased_for(budget, &held(found)),
            gb: (found.cost.memory() > search.memory).then(|| rounded_up(gb(found))),
        });
    }
    offers
}

fn compare(
    scenario: &Scenario,
    search: &Search,
    [frontier, dense]: [&Frontier; 2],
) -> Result<Comparison, Problem> {
    let model = estimate_model(&scenario.on_device_alone(), &scenario.model)?;
    let ms = model.central_ms();
    let loss = model.loss.filter(|_| scenario.model.ends.vocab == search.space.vocab);
    let rival = |list: &[Found]| {
        let found = *list.iter().rfind(|found| found.cost.time.of(search.objective).ms() <= ms)?;
        Some(Rival { found, gain: perplexity_gain(found.loss, loss?) })
    };
    Ok(Comparison {
        ms,
        judgement: model.judgement.fitting(model.memory.total_bytes <= search.memory.0),
        rival: rival(&frontier.all),
        dense_rival: rival(&dense.all),
        loss,
        model,
    })
}

/// The least number of three significant figures that is at least `value`.
pub fn rounded_up(value: f64) -> f64 {
    let (nearest, unit) = (rounded(value), 10f64.powf(value.log10().floor() - 2.0));
    if nearest >= value { nearest } else { rounded(nearest + unit) }
}

/// The greatest number of three significant figures that is at most `value`.
pub fn rounded_down(value: f64) -> f64 {
    let (nearest, unit) = (rounded(value), 10f64.powf(value.log10().floor() - 2.0));
    if nearest <= value { nearest } else { rounded(nearest - unit) }
}
