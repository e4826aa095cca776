//! The little linear algebra that fits and the convex solver need, over nalgebra's Cholesky.

use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

/// Added to the diagonal, as a share of it, so that dependent columns give a huge answer, not none.
const RIDGE: f64 = 1e-13;

/// A symmetric matrix built as a sum of weighted outer products.
#[derive(Clone, Debug)]
pub struct Gram(DMatrix<f64>);

pub struct Factored(Cholesky<f64, Dyn>);

impl Gram {
    pub fn new(size: usize) -> Self {
        Self(DMatrix::zeros(size, size))
    }

    pub fn add(&mut self, weight: f64, vector: &[f64]) {
        let size = vector.len();
        for (column, &scale) in self.0.as_mut_slice().chunks_mut(size).zip(vector) {
            add_scaled(column, weight * scale, vector);
        }
    }

    /// `None` only for a matrix that is not finite or not positive.
    pub fn factor(mut self) -> Option<Factored> {
        for at in 0..self.0.nrows() {
            self.0[(at, at)] = self.0[(at, at)] * (1.0 + RIDGE) + 1e-100;
        }
        Cholesky::new(self.0).map(Factored)
    }
}

impl Factored {
    pub fn solve(&self, right: &[f64]) -> Vec<f64> {
        let mut solution = DVector::from_column_slice(right);
        self.0.solve_mut(&mut solution);
        solution.data.into()
    }

    /// An entry on or below the diagonal of `L`, where the matrix is `L·Lᵀ`.
    pub fn lower(&self, row: usize, column: usize) -> f64 {
        self.0.l_dirty()[(row, column)]
    }

    pub fn inverse_diagonal(&self, at: usize) -> f64 {
        let mut unit = vec![0.0; self.0.l_dirty().nrows()];
        unit[at] = 1.0;
        self.solve(&unit)[at]
    }
}

pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

pub fn add_scaled(sum: &mut [f64], scale: f64, vector: &[f64]) {
    for (total, value) in sum.iter_mut().zip(vector) {
        *total += scale * value;
    }
}
