//! One axis of the search, with the least value of each factor over every half, quarter and so on.
//!
//! Quantised sizes and refitted laws are not monotone along an axis, so no corner bounds a box.

/// What one choice on an axis contributes in one tier of the format.
///
/// For a block this is its time and stored bytes; for a depth, both are its layers in the tier.
#[derive(Clone, Copy, Default)]
pub struct Load {
    pub time: f64,
    pub bytes: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub loss: f64,
    worst_loss: f64,
    pub working: f64,
}

/// A binary heap: node `n` has children `2n` and `2n + 1`, and the leaves come last.
#[derive(Default)]
pub struct Tree {
    tiers: usize,
    leaves: usize,
    nodes: Vec<Node>,
    loads: Vec<Load>,
}

pub const ROOT: usize = 1;

impl Tree {
    /// Fills the tree anew, reusing its memory. `leaf` writes a choice's loads and returns its
    /// loss term and working bytes.
    pub fn fill(
        &mut self,
        leaves: usize,
        tiers: usize,
        mut leaf: impl FnMut(usize, &mut [Load]) -> (f64, f64),
    ) {
        (self.leaves, self.tiers) = (leaves, tiers);
        self.nodes.resize(2 * leaves, Node::default());
        self.loads.resize(2 * leaves * tiers, Load::default());
        for node in leaves..2 * leaves {
            let (loss, working) = leaf(self.choice(node), &mut self.loads[node * tiers..][..tiers]);
            self.nodes[node] = Node { loss, worst_loss: loss, working };
        }
        for node in (ROOT..leaves).rev() {
            let [a, b] = [self.nodes[2 * node], self.nodes[2 * node + 1]];
            self.nodes[node] = Node {
                loss: least(a.loss, b.loss),
                worst_loss: -least(-a.worst_loss, -b.worst_loss),
                working: least(a.working, b.working),
            };
            for tier in 0..tiers {
                let [a, b] = [2 * node, 2 * node + 1].map(|child| self.loads[child * tiers + tier]);
                self.loads[node * tiers + tier] =
                    Load { time: least(a.time, b.time), bytes: least(a.bytes, b.bytes) };
            }
        }
    }

    #[inline]
    pub fn node(&self, node: usize) -> &Node {
        &self.nodes[node]
    }

    #[inline]
    pub fn loads(&self, node: usize) -> &[Load] {
        &self.loads[node * self.tiers..][..self.tiers]
    }

    /// How much the loss varies below a node, or -1 at a leaf.
    #[inline]
    pub fn spread(&self, node: usize) -> f64 {
        if node < self.leaves { self.nodes[node].worst_loss - self.nodes[node].loss } else { -1.0 }
    }

    /// A leaf's place on the axis. The deepest row of the heap holds the first choices, so that
    /// every node covers neighbours.
    pub fn choice(&self, leaf: usize) -> usize {
        let deepest_row = self.leaves.next_power_of_two();
        if leaf >= deepest_row { leaf - deepest_row } else { leaf + self.leaves - deepest_row }
    }
}

#[inline]
fn least(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}
