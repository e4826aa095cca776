//! Branch and bound over tables from the evaluator.
//!
//! At one width and routing, time and stored bytes are `ends + Σ n·mixer + Σ n·FFN` over the
//! format's tiers, and the loss is a sum of three terms. A box of (depth, mixer, FFN) is bounded by
//! the least of each factor, added in the evaluator's order: rounding is monotone, so the bound
//! holds to the last bit, and at a leaf it is the evaluator's own result.

use super::table::{Ffns, Group, Mixers};
use super::tree::{Load, ROOT, Tree};
use super::{Design, Found, Search};
use crate::cost::Cost;
use crate::model::{Ends, Routing};
use crate::units::{Bytes, Seconds};

/// Progress is reported after this many table entries, with a group itself worth `GROUP_WORK`.
const PROGRESS_STRIDE: usize = 100_000;
const GROUP_WORK: usize = 100;

/// No design in a box is faster, smaller or better than this.
#[derive(Clone, Copy)]
pub struct Corner {
    pub time: Seconds,
    pub memory: Bytes,
    pub loss: f64,
    pub routing: Routing,
}

/// What a walk is looking for.
pub trait Goal {
    /// Whether a design at this corner would matter. If not, nothing beyond it does either.
    fn wants(&self, corner: &Corner) -> bool;
    fn take(&mut self, found: Found);
}

pub struct Walk<'a> {
    progress: &'a mut dyn FnMut(f64),
    group: Group<'a>,
    depths: Tree,
    mixers: Mixers,
    ffns: Ffns,
    ends: Cost,
    groups_done: usize,
    unreported: usize,
    /// The buildable designs in the groups walked so far.
    pub designs: u64,
}

/// A node of the depths' tree, one of the mixers', and part of a run of FFNs.
#[derive(Clone, Copy)]
struct Region {
    depth: usize,
    mixer: usize,
    first_ffn: usize,
    last_ffn: usize,
}

impl<'a> Walk<'a> {
    pub fn new(search: &'a Search, progress: &'a mut dyn FnMut(f64)) -> Self {
        let (format, layers) = (&search.evaluator.formats.weights, &search.space.layers);
        let mut depths = Tree::default();
        depths.fill(layers.len(), format.tiers(), |choice, loads| {
            for (load, count) in loads.iter_mut().zip(format.tier_counts(layers[choice])) {
                *load = Load { time: f64::from(count), bytes: f64::from(count) };
            }
            (search.law.depth_term(f64::from(layers[choice])), 0.0)
        });
        Self {
            progress,
            group: Group { search, width: 0, routing: Routing::DENSE, tiers: format.tiers() },
            depths,
            mixers: Mixers::default(),
            ffns: Ffns::default(),
            ends: Cost::default(),
            groups_done: 0,
            unreported: 0,
            designs: 0,
        }
    }

    /// Offers the goal each design with one of these routings that fits in memory, if it wants it.
    pub fn over(&mut self, routings: &[Routing], goal: &mut dyn Goal) {
        let space = &self.group.search.space;
        let widths = coarse_to_fine(space.buildable_widths().collect());
        for &routing in routings {
            for &width in &widths {
                self.walk_group(Group { width, routing, ..self.group }, goal);
                self.groups_done += 1;
                self.unreported += GROUP_WORK + self.ffns.widths.len();
                if self.unreported >= PROGRESS_STRIDE {
                    self.unreported = 0;
                    let groups = widths.len() * space.routings.len();
                    (self.progress)(self.groups_done as f64 / groups as f64);
                }
            }
        }
    }

    fn walk_group(&mut self, group: Group<'a>, goal: &mut dyn Goal) {
        let Search { evaluator, space, .. } = group.search;
        self.group = group;
        self.ends = evaluator.ends(&Ends::of_design(group.width, space.vocab), group.site(0));
        self.mixers.fill(group);
        self.ffns.reset(group);
        let shapes = self.mixers.kv_heads.len() * self.ffns.widths.len();
        self.designs += shapes as u64 * space.layers.len() as u64;
        for run in if shapes > 0 { self.ffns.runs.clone() } else { Vec::new() } {
            let (first_ffn, last_ffn) = (run.start, run.end - 1);
            self.visit(Region { depth: ROOT, mixer: ROOT, first_ffn, last_ffn }, goal);
        }
    }

    fn visit(&mut self, region: Region, goal: &mut dyn Goal) {
        let Region { depth, mixer, first_ffn, last_ffn } = region;
        let [first, last] = [first_ffn, last_ffn].map(|ffn| self.ffns.loss(self.group, ffn));
        let corner = self.corner(region, if first < last { first } else { last });
        if corner.memory > self.group.search.memory || !goal.wants(&corner) {
            return;
        }
        // Split the axis along which the loss varies most. One that cannot be split has -1.
        let (by_depth, by_mixer) = (self.depths.spread(depth), self.mixers.tree.spread(mixer));
        let by_ffn = if first_ffn < last_ffn { (first - last).abs() } else { -1.0 };
        let halves = if by_ffn >= 0.0 && by_ffn >= by_depth && by_ffn >= by_mixer {
            let middle = first_ffn.midpoint(last_ffn);
            [Region { last_ffn: middle, ..region }, Region { first_ffn: middle + 1, ..region }]
        } else if by_depth >= 0.0 && by_depth >= by_mixer {
            [2 * depth, 2 * depth + 1].map(|depth| Region { depth, ..region })
        } else if by_mixer >= 0.0 {
            [2 * mixer, 2 * mixer + 1].map(|mixer| Region { mixer, ..region })
        } else {
            return goal.take(self.found(region, corner.loss));
        };
        // The slower half first: its designs then lower few of the staircase's bins.
        self.visit(halves[1], goal);
        self.visit(halves[0], goal);
    }

    #[inline]
    fn corner(&mut self, region: Region, ffn_loss: f64) -> Corner {
        let objective = self.group.search.objective;
        let (counts, mixers) = (self.depths.loads(region.depth), &self.mixers.tree);
        let (mut time, mut stored) = (self.ends.time.of(objective), self.ends.stored);
        for (load, count) in mixers.loads(region.mixer).iter().zip(counts) {
            time += Seconds(load.time) * count.time;
            stored += Bytes(load.bytes) * count.bytes;
        }
        let ffn = self.ffns.costs(self.group, region.first_ffn);
        for (cost, count) in ffn.iter().zip(counts) {
            time += cost.time.of(objective) * count.time;
            stored += cost.stored * count.bytes;
        }
        let mixer = mixers.node(region.mixer);
        let working = self.ends.working.max(Bytes(mixer.working)).max(ffn[0].working);
        let loss = self.depths.node(region.depth).loss + (ffn_loss + mixer.loss);
        Corner { time, memory: stored + working, loss, routing: self.group.routing }
    }

    fn found(&mut self, leaf: Region, loss: f64) -> Found {
        let Group { search: Search { space, .. }, width, routing, tiers } = self.group;
        let mixer = self.mixers.tree.choice(leaf.mixer);
        let design = Design {
            layers: space.layers[self.depths.choice(leaf.depth)],
            width,
            ffn_width: self.ffns.widths[leaf.first_ffn],
            routing,
            kv_heads: self.mixers.kv_heads[mixer],
            head_dim: space.head_dim,
            vocab: space.vocab,
        };
        let mut cost = self.ends;
        for parts in
            [&self.mixers.costs[mixer * tiers..], self.ffns.costs(self.group, leaf.first_ffn)]
        {
            for (part, count) in parts.iter().zip(self.depths.loads(leaf.depth)) {
                cost = cost.plus(count.time as u32, part);
            }
        }
        Found { design, cost, loss }
    }
}

/// Spreads the first widths over the whole range, so that the bound is useful early.
fn coarse_to_fine(widths: Vec<u32>) -> Vec<u32> {
    let mut numbered: Vec<_> = (1u32..).zip(widths).collect();
    numbered.sort_by_key(|(place, _)| place.reverse_bits());
    numbered.into_iter().map(|(_, width)| width).collect()
}
