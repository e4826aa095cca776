//! The best design within the budget, on each of a grid of chips.
//!
//! A weaker chip allows no design that a stronger one does not. So the space is cut into parts, and
//! each part's best on a stronger chip bounds its loss on a weaker one. A cell searches only the
//! parts whose bound could still win, and none at all if the leading design still meets the budget.

use crate::cost::Budget;
use crate::model::Routing;
use crate::search::{Design, Search, Space};

/// Cells along each axis.
pub const SIDE: usize = 40;
/// The most parts along a space's widths, and along its routings.
const CUTS: [usize; 2] = [12, 6];

/// Hardware gets no worse along a row or up a column. Row `SIDE`, above the map, is unlimited.
pub struct Map<'a> {
    budget: &'a Budget,
    parts: Vec<(Vec<u32>, Vec<Routing>)>,
    /// A bound for each part, in each cell that has been solved.
    cells: Vec<Vec<Bound>>,
}

/// No design of a part has a lower loss.
#[derive(Clone, Copy)]
struct Bound {
    loss: f64,
    /// The design with that loss, unless it is infinite.
    design: Option<Design>,
    /// Whether it holds with equality on this chip.
    exact: bool,
}

const UNKNOWN: Bound = Bound { loss: f64::NEG_INFINITY, design: None, exact: false };
const NOTHING: Bound = Bound { loss: f64::INFINITY, design: None, exact: true };

impl<'a> Map<'a> {
    pub fn new(space: &Space, budget: &'a Budget) -> Self {
        let mut parts = Vec::new();
        for widths in space.widths.chunks(space.widths.len().div_ceil(CUTS[0])) {
            let routings = space.routings.chunks(space.routings.len().div_ceil(CUTS[1]));
            parts.extend(routings.map(|routings| (widths.to_vec(), routings.to_vec())));
        }
        Self { budget, parts, cells: vec![Vec::new(); SIDE * (SIDE + 1)] }
    }

    /// The best design in a cell, and its loss. It is quickest after the cells `stride` beyond it.
    pub fn best(
        &mut self,
        (column, row): (usize, usize),
        stride: usize,
        search: &mut dyn FnMut() -> Search,
    ) -> Option<(Design, f64)> {
        let at = row * SIDE + column;
        let mut bounds = std::mem::take(&mut self.cells[at]);
        if bounds.is_empty() {
            bounds = self.inherited([(column + stride, row), (column, (row + stride).min(SIDE))]);
        }
        let mut built = None;
        let best = loop {
            let leading =
                bounds.iter_mut().zip(&self.parts).min_by(|a, b| a.0.loss.total_cmp(&b.0.loss));
            match leading? {
                (bound, _) if bound.exact => break bound.design.map(|design| (design, bound.loss)),
                (bound, part) => {
                    *bound = self.settle(*bound, part, built.get_or_insert_with(&mut *search));
                }
            }
        };
        self.cells[at] = bounds;
        best
    }

    fn inherited(&self, stronger: [(usize, usize); 2]) -> Vec<Bound> {
        let mut bounds = vec![UNKNOWN; self.parts.len()];
        for (column, row) in stronger.into_iter().filter(|&(column, _)| column < SIDE) {
            for (bound, theirs) in bounds.iter_mut().zip(&self.cells[row * SIDE + column]) {
                if theirs.loss > bound.loss {
                    *bound = Bound { exact: theirs.loss == f64::INFINITY, ..*theirs };
                }
            }
        }
        bounds
    }

    fn settle(&self, bound: Bound, part: &(Vec<u32>, Vec<Routing>), search: &mut Search) -> Bound {
        let inherited = bound.design.map(|design| search.evaluate(design));
        let best = inherited.filter(|found| search.meets(self.budget, found)).or_else(|| {
            search.space.widths.clone_from(&part.0);
            search.space.routings.clone_from(&part.1);
            search.best(self.budget)
        });
        best.map_or(NOTHING, |it| Bound { loss: it.loss, design: Some(it.design), exact: true })
    }
}
