//! Branch and bound over tables from the evaluator.
//!
//! At one width and routing, time and stored bytes are `ends + Σ n·mixer + Σ n·FFN` over the
//! format's tiers, and the loss is a sum of three terms. A box of (depth, mixer, FFN) is bounded by
//! the least of each factor, added in the evaluator's order: rounding is monotone, so the bound
//! holds to the last bit, and at a leaf it is the evaluator's own result.

use super::tree::{Load, ROOT, Tree};
use super::{Design, Found, Search};
use crate::cost::Cost;
use crate::model::{Attention, Block, Ends, Ffn, Routing, Site};
use crate::units::{Bytes, Seconds};

/// Progress is reported after this many table entries.
const PROGRESS_STRIDE: usize = 50_000;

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
    search: &'a Search,
    progress: &'a mut dyn FnMut(f64),
    tiers: usize,
    /// Depths, mixers and FFNs.
    trees: [Tree; 3],
    /// The choices on the mixer and FFN axes, and their costs tier by tier.
    kv_heads: Vec<u32>,
    ffn_widths: Vec<u32>,
    costs: [Vec<Cost>; 2],
    ends: Cost,
    width: u32,
    routing: Routing,
    groups_done: usize,
    unreported: usize,
    /// The buildable designs in the groups walked so far.
    pub designs: u64,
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
            search,
            progress,
            tiers: format.tiers(),
            trees: [depths, Tree::default(), Tree::default()],
            kv_heads: Vec::new(),
            ffn_widths: Vec::new(),
            costs: Default::default(),
            ends: Cost::default(),
            width: 0,
            routing: Routing::DENSE,
            groups_done: 0,
            unreported: 0,
            designs: 0,
        }
    }

    /// Offers the goal every design with one of these routings that fits in memory and that it wants.
    pub fn over(&mut self, routings: &[Routing], goal: &mut impl Goal) {
        let widths = coarse_to_fine(self.search.space.buildable_widths().collect());
        let groups = widths.len() * self.search.space.routings.len();
        for &routing in routings {
            for &width in &widths {
                (self.width, self.routing) = (width, routing);
                self.tabulate();
                let shapes = self.kv_heads.len() * self.ffn_widths.len();
                if shapes > 0 {
                    self.designs += shapes as u64 * self.search.space.layers.len() as u64;
                    self.visit([ROOT; 3], goal);
                }
                self.groups_done += 1;
                self.unreported += self.kv_heads.len() + self.ffn_widths.len();
                if self.unreported >= PROGRESS_STRIDE {
                    self.unreported = 0;
                    (self.progress)(self.groups_done as f64 / groups as f64);
                }
            }
        }
    }

    fn tabulate(&mut self) {
        let Search { evaluator, space, law, .. } = self.search;
        let (width, routing) = (self.width, self.routing);
        let mixer = |kv_heads| Attention::of_design(width, kv_heads, space.head_dim);
        let ffn = |ffn_width| Block::Ffn(Ffn::of_design(ffn_width, routing));
        self.kv_heads = self.search.kv_heads_at(width);
        self.ffn_widths = self.search.ffn_widths_at(width, routing);
        self.ends = evaluator
            .ends(&Ends::of_design(width, space.vocab), Site::new(width, 0, routing.experts));

        let width_factor = law.width_factor(f64::from(width), routing.sparsity());
        let table =
            Table { search: self.search, width, experts: routing.experts, tiers: self.tiers };
        let ([_, mixers, ffns], [mixer_costs, ffn_costs]) = (&mut self.trees, &mut self.costs);
        table.fill(mixers, mixer_costs, &self.kv_heads, |kv_heads| {
            let attention = mixer(kv_heads);
            (Block::Attention(attention), law.kv_term(f64::from(attention.kv_dim())))
        });
        table.fill(ffns, ffn_costs, &self.ffn_widths, |ffn_width| {
            let ratio = f64::from(routing.active) * f64::from(ffn_width) / f64::from(width);
            (ffn(ffn_width), width_factor * law.ratio_factor(ratio))
        });
    }

    fn visit(&self, nodes: [usize; 3], goal: &mut impl Goal) {
        let corner = self.corner(nodes);
        if corner.memory > self.search.memory || !goal.wants(&corner) {
            return;
        }
        let Some(axis) = self.axis_to_split(nodes) else {
            return goal.take(self.found(nodes, corner.loss));
        };
        for child in [2 * nodes[axis], 2 * nodes[axis] + 1] {
            let mut half = nodes;
            half[axis] = child;
            self.visit(half, goal);
        }
    }

    #[inline]
    fn corner(&self, nodes: [usize; 3]) -> Corner {
        let [depth, mixer, ffn] = [0, 1, 2].map(|axis| self.trees[axis].node(nodes[axis]));
        let counts = self.trees[0].loads(nodes[0]);
        let (mut time, mut stored) = (self.ends.time.of(self.search.objective), self.ends.stored);
        for axis in [1, 2] {
            for (load, count) in self.trees[axis].loads(nodes[axis]).iter().zip(counts) {
                time += Seconds(load.time) * count.time;
                stored += Bytes(load.bytes) * count.bytes;
            }
        }
        let working = self.ends.working.max(Bytes(mixer.working)).max(Bytes(ffn.working));
        let loss = depth.loss + (ffn.loss + mixer.loss);
        Corner { time, memory: stored + working, loss, routing: self.routing }
    }

    /// The axis along which the box's loss varies most, or none at a single design.
    #[inline]
    fn axis_to_split(&self, nodes: [usize; 3]) -> Option<usize> {
        let (mut chosen, mut widest) = (None, -1.0);
        for (axis, (tree, &node)) in self.trees.iter().zip(&nodes).enumerate() {
            let spread = tree.node(node).worst_loss - tree.node(node).loss;
            if !tree.is_leaf(node) && (chosen.is_none() || spread > widest) {
                (chosen, widest) = (Some(axis), spread);
            }
        }
        chosen
    }

    fn found(&self, leaves: [usize; 3], loss: f64) -> Found {
        let [depth, mixer, ffn] = [0, 1, 2].map(|axis| self.trees[axis].choice(leaves[axis]));
        let space = &self.search.space;
        let design = Design {
            layers: space.layers[depth],
            width: self.width,
            ffn_width: self.ffn_widths[ffn],
            routing: self.routing,
            kv_heads: self.kv_heads[mixer],
            head_dim: space.head_dim,
            vocab: space.vocab,
        };
        let mut cost = self.ends;
        for (costs, choice) in self.costs.iter().zip([mixer, ffn]) {
            let counts = self.trees[0].loads(leaves[0]);
            for (part, count) in costs[choice * self.tiers..].iter().zip(counts) {
                cost = cost.plus(count.time as u32, part);
            }
        }
        Found { design, cost, loss }
    }
}

/// Tabulates one axis of blocks with the evaluator.
struct Table<'a> {
    search: &'a Search,
    width: u32,
    experts: u32,
    tiers: usize,
}

impl Table<'_> {
    fn fill(
        &self,
        tree: &mut Tree,
        costs: &mut Vec<Cost>,
        choices: &[u32],
        block_and_loss: impl Fn(u32) -> (Block, f64),
    ) {
        let Self { search, width, experts, tiers } = *self;
        costs.resize(choices.len() * tiers, Cost::default());
        tree.fill(choices.len(), tiers, |choice, loads| {
            let (block, loss) = block_and_loss(choices[choice]);
            let mut working = Bytes::ZERO;
            for (tier, load) in loads.iter_mut().enumerate() {
                let cost = search.evaluator.block(&block, Site::new(width, tier, experts));
                *load = Load { time: cost.time.of(search.objective).0, bytes: cost.stored.0 };
                working = cost.working;
                costs[choice * tiers + tier] = cost;
            }
            (loss, working.0)
        });
    }
}

/// Spreads the first widths over the whole range, so that the bound is useful early.
fn coarse_to_fine(widths: Vec<u32>) -> Vec<u32> {
    let mut numbered: Vec<_> = (1u32..).zip(widths).collect();
    numbered.sort_by_key(|(place, _)| place.reverse_bits());
    numbered.into_iter().map(|(_, width)| width).collect()
}
