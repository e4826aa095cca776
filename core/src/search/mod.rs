//! The exact loss-latency frontier of a space of designs.
#![expect(clippy::inline_always, reason = "a call for each depth would double the search's time")]

mod best;
mod choices;
mod deadline;
mod depths;
mod design;
mod goal;
mod least;
mod order;
mod parts;
mod sample;
mod scores;
mod space;
mod stack;
mod staircase;
mod tables;
mod ties;
mod walk;

pub use design::{BadDesign, Design};
pub use least::Measure;
pub use space::{BadSpace, Edge, KvHeads, MAX_AXIS, Space, SpaceAxis};
pub use ties::{MAX_TIES, Ties};

use std::cell::RefCell;
use std::cmp::Ordering;

use best::{Best, Lowest};
use goal::Goal;
use least::Least;
use staircase::Staircase;
use tables::Tables;
use ties::TieFinder;
use walk::Walk;

use crate::cost::{Budget, Cost, Evaluator, Margin, Objective, Pace, Timing};
use crate::hardware::runtime::Subject;
use crate::law::Law;
use crate::model::{Attention, Block, Ffn, Routing};
use crate::units::{Bytes, Seconds};

/// Losses closer than this are the same loss, rounded differently.
const SAME_LOSS: f64 = 1e-12;

/// Everything that a frontier depends on. The limit on the objective is not part of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    pub evaluator: Evaluator,
    pub space: Space,
    pub law: Law,
    pub objective: Objective,
    pub memory: Bytes,
    /// A design that breaks these limits, under this margin, is left out like one that is too large.
    pub pace: Pace,
    pub margin: Margin,
}

/// A design with its cost and its predicted loss.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Found {
    pub design: Design,
    pub cost: Cost,
    pub loss: f64,
}

pub struct Frontier {
    /// The distinct buildable designs, before any budget.
    pub designs: u64,
    /// Fastest first.
    pub all: Vec<Found>,
    /// They are kept, so that a new time budget has little to price again.
    tables: RefCell<Tables>,
}

impl Found {
    /// The same design with its loss under another law.
    pub fn under(&self, law: &Law) -> Self {
        Self { loss: self.design.loss(law), ..*self }
    }

    /// By time, then loss, then memory, then shape.
    fn faster_first(&self, other: &Self, objective: Objective) -> Ordering {
        let key = |it: &Self| (it.cost.time.of(objective), it.loss, it.cost.memory());
        let by_figures = key(self).partial_cmp(&key(other)).unwrap_or(Ordering::Equal);
        by_figures.then_with(|| self.design.cmp(&other.design))
    }
}

impl Search {
    /// `progress` hears the share done, now and then, of a long search.
    pub fn frontier(&self, progress: &mut dyn FnMut(f64)) -> Frontier {
        let (mut tables, mut stairs) = (Tables::new(self), Staircase::new());
        let designs = Walk::new(self).over(&mut tables, &mut stairs, progress);
        let all = stairs.frontier(self, &mut tables);
        tables.shrink();
        Frontier { designs, all, tables: RefCell::new(tables) }
    }

    /// The same search over the space's dense designs alone.
    pub fn dense(&self) -> Self {
        let mut dense = self.clone();
        dense.space.routings.retain(|routing| routing.is_dense());
        dense
    }

    /// The same search under another budget's limits on speed.
    pub fn paced_by(&self, budget: &Budget) -> Self {
        Self { pace: budget.pace, margin: budget.margin, ..self.clone() }
    }

    /// The same, and with that budget's objective.
    pub fn held_to(&self, budget: &Budget) -> Self {
        Self { objective: budget.objective, ..self.paced_by(budget) }
    }

    /// The lowest loss that meets the budget, without finding the whole frontier.
    pub fn best(&self, budget: &Budget) -> Option<Found> {
        let mut goal = Best::new(self, budget, None);
        Walk::new(self).over(&mut Tables::new(self), &mut goal, &mut |_| ());
        goal.found
    }

    /// The same design as [`Search::best`] finds in [`Search::dense`].
    pub fn best_dense(&self, frontier: &Frontier, budget: &Budget) -> Option<Found> {
        let mut goal = Best::new(self, budget, None);
        Walk::new(self).only_dense().over(
            &mut frontier.tables.borrow_mut(),
            &mut goal,
            &mut |_| (),
        );
        goal.found
    }

    /// The same design as [`Search::best`], read off the frontier where it can be.
    ///
    /// The frontier orders central estimates. Ranges differ between designs, so when its last
    /// design in time misses the margin, one just behind it may be the best that meets it.
    pub fn best_on(&self, frontier: &Frontier, budget: &Budget) -> Option<Found> {
        let in_time = |it: &Found| budget.allows(it.cost.time.of(self.objective));
        let in_time = &frontier.all[..frontier.all.partition_point(in_time)];
        let last = in_time.last()?;
        match in_time.iter().rfind(|found| self.meets(budget, found)) {
            Some(found) if found == last => Some(*found),
            seed => {
                let mut goal = Best::new(self, budget, seed.copied());
                Walk::new(self).over(&mut frontier.tables.borrow_mut(), &mut goal, &mut |_| ());
                goal.found
            }
        }
    }

    /// Of the designs that meet the budget with a loss at most `distance` above the best's, the one
    /// that another law likes best. It comes with its loss under this search's own law.
    pub fn preferred_by(
        &self,
        other: &Law,
        frontier: &Frontier,
        budget: &Budget,
        best: Found,
        distance: f64,
    ) -> Option<Found> {
        let judge = Self { law: other.clone(), ..self.clone() };
        let mut goal = Best::new(&judge, budget, Some(best.under(other)));
        let walk = Walk::new(&judge).below(&self.law, best.loss + distance);
        walk.over(&mut frontier.tables.borrow_mut(), &mut goal, &mut |_| ());
        goal.found.map(|found| found.under(&self.law))
    }

    /// The `most` lowest losses that meet the budget, best first.
    pub fn lowest(&self, budget: &Budget, most: usize) -> Vec<Found> {
        let mut goal = Lowest::new(self, budget, most);
        self.walk(&mut Tables::new(self), &mut goal);
        goal.found
    }

    /// The fastest or the smallest design that meets the budget with a loss of at most `max_loss`.
    pub fn least(&self, measure: Measure, budget: &Budget, max_loss: f64) -> Option<Found> {
        let mut goal = Least::new(measure, self, budget, max_loss);
        self.walk(&mut Tables::new(self), &mut goal);
        goal.found
    }

    /// The designs that meet the budget with a loss at most `distance` above the best's.
    pub fn ties(&self, frontier: &Frontier, budget: &Budget, best: Found, distance: f64) -> Ties {
        let mut finder = TieFinder::new(self, budget, best, distance);
        self.walk(&mut frontier.tables.borrow_mut(), &mut finder);
        finder.ties
    }

    /// Any design, in the space or not.
    pub fn evaluate(&self, design: Design) -> Found {
        let cost = self.evaluator.model(&design.model());
        Found { design, cost, loss: design.loss(&self.law) }
    }

    /// Up to `count` designs that fit in memory and keep the pace, drawn the same way every time.
    pub fn sample(&self, frontier: &Frontier, count: usize) -> Vec<Found> {
        sample::sample(self, &mut frontier.tables.borrow_mut(), count)
    }

    pub fn subject(&self, design: &Design) -> Subject<'_> {
        let format = &self.evaluator.formats.weights;
        Subject { format, params: design.params(), routing: design.routing, recurrent: false }
    }

    /// The times that must keep to the limits: under a safe margin, the slow ends of their ranges.
    pub fn held(&self, margin: Margin, found: &Found) -> Timing {
        self.evaluator.held(margin, found.cost.time, self.subject(&found.design))
    }

    /// The one of those that must be within `max_ms`.
    pub fn judged(&self, budget: &Budget, found: &Found) -> Seconds {
        self.held(budget.margin, found).of(budget.objective)
    }

    pub fn meets(&self, budget: &Budget, found: &Found) -> bool {
        found.cost.memory() <= self.memory && budget.admits(&self.held(budget.margin, found))
    }

    fn keeps_pace(&self, found: &Found) -> bool {
        !self.pace.is_limited() || self.pace.admits(&self.held(self.margin, found))
    }

    /// The rarer goals share one compiled walk.
    fn walk(&self, tables: &mut Tables, goal: &mut dyn Goal) {
        Walk::new(self).over(tables, goal, &mut |_| ());
    }

    fn runs_routing(&self, routing: Routing) -> bool {
        let formats = &self.evaluator.formats;
        let (runtime, is_top_one) =
            (self.evaluator.runtime(), routing.active == 1 && !routing.is_dense());
        runtime.supports_routing(routing, &formats.weights).is_ok()
            && (!is_top_one || runtime.runs_top_one())
    }

    fn kv_heads_at(&self, width: u32) -> Vec<u32> {
        let mixer = |kv_heads| Attention::of_design(width, kv_heads, self.space.head_dim);
        let mut choices = self.space.kv_heads_at(width);
        choices.retain(|&kv_heads| self.runs(&Block::Attention(mixer(kv_heads)), width));
        choices
    }

    /// They are the same for all the mixtures of experts that the runtime runs.
    fn ffn_widths_at(&self, width: u32, routing: Routing) -> Vec<u32> {
        let mut choices = self.space.ffn_widths_at(width);
        choices.retain(|&ffn| self.runs(&Block::Ffn(Ffn::of_design(ffn, routing)), width));
        choices
    }

    fn runs(&self, block: &Block, width: u32) -> bool {
        let (runtime, context) = (self.evaluator.runtime(), self.evaluator.workload.context());
        runtime.supports(block, width, &self.evaluator.formats).is_ok()
            && runtime.supports_context(context).is_ok()
    }
}
