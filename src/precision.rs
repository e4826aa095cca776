//! The types in which numbers are stored, and the arithmetic that their kernels use.

use strum::{Display, EnumCount, VariantArray};

use crate::units::Bytes;

/// Activations are 16-bit in every format.
pub const ACTIVATION: Bytes = Bytes(2.0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    F16,
    Bf16,
    Int8,
    Fp8,
    /// Four bits, with a 16-bit scale and a 4-bit zero point for each group of 128.
    Awq,
}

/// The arithmetic of a kernel, which selects the device's peak.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumCount, VariantArray)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Arithmetic {
    Fp32,
    Fp16,
    Int8,
    Fp8,
    Fp4,
}

impl Storage {
    pub fn bytes(self, elements: f64) -> Bytes {
        let bits = match self {
            Self::F16 | Self::Bf16 => 16.0,
            Self::Int8 | Self::Fp8 => 8.0,
            Self::Awq => 4.0 + 20.0 / 128.0,
        };
        Bytes(elements * bits / 8.0)
    }

    /// Weight-only types are unpacked and multiplied at the 16-bit rate.
    pub fn arithmetic(self) -> Arithmetic {
        match self {
            Self::F16 | Self::Bf16 | Self::Awq => Arithmetic::Fp16,
            Self::Int8 => Arithmetic::Int8,
            Self::Fp8 => Arithmetic::Fp8,
        }
    }
}

impl Arithmetic {
    /// The next type that holds every value of this one.
    pub fn wider(self) -> Option<Self> {
        match self {
            Self::Fp32 => None,
            Self::Fp16 => Some(Self::Fp32),
            Self::Int8 | Self::Fp8 => Some(Self::Fp16),
            Self::Fp4 => Some(Self::Fp8),
        }
    }
}
