//! A device: its dense peaks, its bandwidth and its memory.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::precision::Arithmetic;
use crate::units::{Bytes, BytesPerSecond, FlopsPerSecond};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Device {
    pub name: String,
    pub class: String,
    pub engine: String,
    /// The options on sale, ascending. The last is the one in use.
    pub memory_gb: Vec<f64>,
    /// What the operating system and driver keep.
    pub reserve_gb: f64,
    /// And this share of the memory besides.
    pub reserve_share: f64,
    /// The device of which this one is a power mode.
    pub mode_of: Option<String>,
    pub bandwidth_gb_s: f64,
    pub fp32_tflops: Option<f64>,
    pub fp16_tflops: Option<f64>,
    pub int8_tops: Option<f64>,
    pub fp8_tflops: Option<f64>,
    pub fp4_tflops: Option<f64>,
    pub power_w: Option<f64>,
    pub source: String,
    pub note: String,
}

impl Device {
    pub fn bandwidth(&self) -> BytesPerSecond {
        BytesPerSecond(self.bandwidth_gb_s * 1e9)
    }

    /// The device's own peak for this arithmetic, with no fallback.
    pub fn peak(&self, arithmetic: Arithmetic) -> Option<FlopsPerSecond> {
        let tera = match arithmetic {
            Arithmetic::Fp32 => self.fp32_tflops,
            Arithmetic::Fp16 => self.fp16_tflops,
            Arithmetic::Int8 => self.int8_tops,
            Arithmetic::Fp8 => self.fp8_tflops,
            Arithmetic::Fp4 => self.fp4_tflops,
        };
        tera.map(|tera| FlopsPerSecond(tera * 1e12))
    }

    /// Absent when the memory's size is not known.
    pub fn usable_memory(&self) -> Option<Bytes> {
        self.memory_gb
            .last()
            .map(|gb| Bytes::from_gb((gb * (1.0 - self.reserve_share) - self.reserve_gb).max(0.0)))
    }
}
