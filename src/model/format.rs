//! Number formats: the storage type that each tensor gets.

use strum::{Display, EnumString, VariantNames};

use super::{Role, Tensor};
use crate::precision::{Arithmetic, Storage};

#[derive(Clone, Debug, PartialEq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Format {
    F16,
    Bf16,
    Int8,
    Fp8,
    Int4Awq,
}

/// The formats of the weights and of the KV cache.
#[derive(Clone, Debug, PartialEq)]
pub struct Formats {
    pub weights: Format,
    pub cache: Storage,
}

/// What a block's storage depends on besides the block itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub width: u32,
    /// Layers of one tier are stored alike. A uniform format has only tier 0.
    pub tier: usize,
    /// The model's experts in each routed layer, or 1.
    pub experts: u32,
}

impl Site {
    pub fn new(width: u32, tier: usize, experts: u32) -> Self {
        Self { width, tier, experts }
    }
}

impl Format {
    /// How many tiers the format has at any depth.
    pub fn tiers(&self) -> usize {
        1
    }

    pub fn tier(&self, _layer: u32, _depth: u32) -> usize {
        0
    }

    /// How many of a design's layers fall in each tier.
    pub fn tier_counts(&self, depth: u32) -> Vec<u32> {
        let mut counts = vec![0; self.tiers()];
        (0..depth).for_each(|layer| counts[self.tier(layer, depth)] += 1);
        counts
    }

    pub fn storage(&self, tensor: &Tensor, _site: Site) -> Storage {
        match (self, tensor.role) {
            (Self::Bf16, _) => Storage::Bf16,
            (Self::F16, _)
            | (_, Role::Norm | Role::Bias)
            | (Self::Int4Awq, Role::Embedding | Role::Head | Role::Router) => Storage::F16,
            (Self::Int8, _) => Storage::Int8,
            (Self::Fp8, _) => Storage::Fp8,
            (Self::Int4Awq, _) => Storage::Awq,
        }
    }

    /// The arithmetic of the format's large matmuls.
    pub fn arithmetic(&self) -> Arithmetic {
        let site = Site { width: 256, tier: 0, experts: 1 };
        self.storage(&Tensor::matrix(Role::Up, 256, 256), site).arithmetic()
    }
}
