//! The best design within the budget, on each of a grid of chips.

use crate::cost::Budget;
use crate::search::{Found, Search};

/// Cells along each axis.
pub const SIDE: usize = 40;

/// Hardware gets no worse along a row or up a column.
pub struct Map<'a> {
    budget: &'a Budget,
    cells: Vec<Cell>,
}

#[derive(Clone, Copy)]
enum Cell {
    Unknown,
    Solved(Option<Found>),
}

impl<'a> Map<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { budget, cells: vec![Cell::Unknown; SIDE * SIDE] }
    }

    /// The column, row and best design of the last cell in every block of `stride` × `stride`.
    pub fn refine(
        &mut self,
        stride: usize,
        search_at: &mut dyn FnMut(usize, usize) -> Search,
    ) -> Vec<(usize, usize, Option<Found>)> {
        let mut solved = Vec::new();
        for column in (0..SIDE).rev().step_by(stride) {
            for row in (0..SIDE).rev().step_by(stride) {
                let stronger = [self.cell(column + stride, row), self.cell(column, row + stride)];
                let best = match self.cell(column, row) {
                    Cell::Solved(best) => best,
                    Cell::Unknown => self.solve(stronger, &mut || search_at(column, row)),
                };
                self.cells[column * SIDE + row] = Cell::Solved(best);
                solved.push((column, row, best));
            }
        }
        solved
    }

    pub fn first_row_reaching(&self, column: usize, loss: f64) -> Option<usize> {
        (0..SIDE).find(|&row| {
            matches!(self.cell(column, row), Cell::Solved(Some(best)) if best.loss <= loss + 1e-9)
        })
    }

    /// A weaker chip allows no design that a stronger one does not. So it has nothing where the
    /// stronger has nothing, and the stronger's best is its own if that still meets the budget.
    fn solve(&self, stronger: [Cell; 2], search: &mut dyn FnMut() -> Search) -> Option<Found> {
        let mut bound: Option<Found> = None;
        for cell in stronger {
            match cell {
                Cell::Solved(None) => return None,
                Cell::Solved(Some(found)) if bound.is_none_or(|it| found.loss > it.loss) => {
                    bound = Some(found);
                }
                _ => {}
            }
        }
        let search = search();
        let inherited = bound.map(|found| search.evaluate(found.design));
        let inherited = inherited.filter(|found| search.meets(self.budget, found));
        inherited.or_else(|| search.best(self.budget))
    }

    fn cell(&self, column: usize, row: usize) -> Cell {
        if column < SIDE && row < SIDE { self.cells[column * SIDE + row] } else { Cell::Unknown }
    }
}

/// An axis of the map: even on a log scale, and rounded to three figures so that links stay short.
pub fn steps(low: f64, high: f64) -> [f64; SIDE] {
    std::array::from_fn(|at| {
        let exact = low * (high / low).powf(at as f64 / (SIDE - 1) as f64);
        format!("{exact:.2e}").parse().unwrap_or(exact)
    })
}
