//! Tensors, from which parameters and stored bytes derive.

use std::ops::Add;

use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Embedding,
    /// The output head, and the embedding table too when they are tied.
    Head,
    Norm,
    Bias,
    Query,
    Key,
    Value,
    Output,
    Router,
    Gate,
    Up,
    Down,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tensor {
    pub role: Role,
    /// The row length, along which quantised types form their blocks.
    pub inputs: u32,
    pub outputs: u32,
    /// One for each expert.
    pub copies: u32,
    /// The copies that one token passes through.
    pub active_copies: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
pub struct Params {
    pub total: f64,
    /// The total less the experts that a token does not visit. It includes the embedding tables.
    pub active: f64,
}

impl Tensor {
    pub fn matrix(role: Role, inputs: u32, outputs: u32) -> Self {
        Self { role, inputs, outputs, copies: 1, active_copies: 1 }
    }

    pub fn vector(role: Role, length: u32) -> Self {
        Self::matrix(role, length, 1)
    }

    /// The elements of one copy.
    pub fn elements(&self) -> f64 {
        f64::from(self.inputs) * f64::from(self.outputs)
    }

    pub fn params(&self) -> Params {
        Params {
            total: self.elements() * f64::from(self.copies),
            active: self.elements() * f64::from(self.active_copies),
        }
    }
}

impl Params {
    pub fn times(self, count: u32) -> Self {
        Self { total: self.total * f64::from(count), active: self.active * f64::from(count) }
    }
}

impl Add for Params {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { total: self.total + other.total, active: self.active + other.active }
    }
}
