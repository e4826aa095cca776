//! A device: its dense peaks, its bandwidth and its memory.

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use ts_rs::TS;

use super::{ChipEngine, DeviceClass};
use crate::precision::Arithmetic;
use crate::units::{Bytes, BytesPerSecond, FlopsPerSecond};

/// Figures within this factor are two accounts of one chip, such as a rounded and an exact one.
const SAME_CHIP: f64 = 1.1;
/// The "GB" in which vendors count memory is 2^30 bytes, and Rafter's is 10^9.
const GB_PER_GIB: f64 = 1.073_741_824;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Device {
    /// Set by [`Device::with_id`], since a profile's id is the name of its table.
    #[serde(skip)]
    pub id: String,
    pub name: String,
    /// Other names by which people know it, such as the products that it is in.
    pub aliases: Vec<String>,
    /// Absent for a custom device.
    #[ts(as = "DeviceClass")]
    pub class: Option<DeviceClass>,
    pub engine: ChipEngine,
    /// Shared by chips that run the same kernels.
    pub architecture: String,
    /// The name of a chip with several engines, shared by their profiles. Empty for any other.
    pub chip: String,
    /// The id of the main profile of this board, of which this may be a power mode.
    pub board: String,
    /// The options on sale, ascending, as the vendor counts them.
    pub memory_gb: Vec<f64>,
    /// The option in use, where that is not the last.
    pub default_memory_gb: Option<f64>,
    /// The option that the page chooses with the device, where most owners have less than the default.
    #[serde(skip_serializing)]
    #[ts(skip)]
    pub usual_memory_gb: Option<f64>,
    /// Whether `memory_gb` counts 10^9 bytes, as it does beside a reserve that the user gave.
    #[serde(skip)]
    pub memory_is_decimal: bool,
    /// The operating system and driver keep this much, and this share of the memory besides.
    pub reserve_gb: f64,
    pub reserve_share: f64,
    pub bandwidth_gb_s: f64,
    /// The rate of a discrete GPU's link to its host, in one direction.
    pub pcie_gb_s: Option<f64>,
    pub fp32_tflops: Option<f64>,
    pub fp16_tflops: Option<f64>,
    pub int8_tops: Option<f64>,
    pub fp8_tflops: Option<f64>,
    pub fp4_tflops: Option<f64>,
    /// Whether the FP16 and FP8 peaks halve when products are summed in FP32, as on a `GeForce`.
    pub halves_with_fp32_sums: bool,
    /// Whether the peaks were fitted to measured speeds, for want of published ones.
    pub peak_is_effective: bool,
    pub power_w: Option<f64>,
    /// What the user measured it to draw while it runs a model.
    #[serde(skip)]
    pub measured_w: Option<f64>,
    pub source: String,
    pub note: String,
}

impl Device {
    /// A copy of a profile that knows its id and its board.
    pub fn with_id(&self, id: &str) -> Self {
        let board = if self.board.is_empty() { id } else { &self.board };
        Self { id: id.to_owned(), board: board.to_owned(), ..self.clone() }
    }

    pub fn bandwidth(&self) -> BytesPerSecond {
        BytesPerSecond(self.bandwidth_gb_s * 1e9)
    }

    /// The rate of the link in GB/s, if this is a GPU with memory of its own. A custom GPU is one
    /// once it is given a link.
    pub fn link_to_host(&self) -> Option<f64> {
        let is_card = self.class.is_none_or(|class| class == DeviceClass::Gpu);
        self.pcie_gb_s.filter(|_| is_card && self.engine == ChipEngine::Gpu)
    }

    /// The device's own peak for this arithmetic, with no fallback.
    pub fn peak(&self, arithmetic: Arithmetic) -> Option<FlopsPerSecond> {
        self.tera_peaks()[arithmetic as usize].map(|tera| FlopsPerSecond(tera * 1e12))
    }

    /// The peaks in 10^12 operations a second, in the order of [`Arithmetic`].
    pub fn tera_peaks(&self) -> [Option<f64>; 5] {
        [self.fp32_tflops, self.fp16_tflops, self.int8_tops, self.fp8_tflops, self.fp4_tflops]
    }

    pub fn set_tera_peaks(&mut self, peaks: [Option<f64>; 5]) {
        [self.fp32_tflops, self.fp16_tflops, self.int8_tops, self.fp8_tflops, self.fp4_tflops] =
            peaks;
    }

    /// The one peak that stands for the device's compute: FP16, or else the widest that it has.
    pub fn main_peak(&self) -> Option<(Arithmetic, f64)> {
        let mut preferred = [Arithmetic::Fp16].iter().chain(Arithmetic::VARIANTS);
        preferred.find_map(|&it| Some((it, self.tera_peaks()[it as usize]?)))
    }

    /// For a device that publishes no peak: the FP16 peak that its measurements imply, unless one
    /// was given, and the usual ratios to it for the other peaks that were not.
    pub fn assume_peak(&mut self, fp16_tflops: f64) {
        self.peak_is_effective = self.fp16_tflops.is_none();
        let fp16 = *self.fp16_tflops.get_or_insert(fp16_tflops);
        self.fp32_tflops.get_or_insert(0.5 * fp16);
        self.int8_tops.get_or_insert(2.0 * fp16);
    }

    /// Whether the bandwidth and every peak are near enough to another's for its speeds to count.
    pub fn resembles(&self, other: &Self) -> bool {
        let near = |own: f64, other: f64| own <= other * SAME_CHIP && other <= own * SAME_CHIP;
        let mut peaks = self.tera_peaks().into_iter().zip(other.tera_peaks());
        near(self.bandwidth_gb_s, other.bandwidth_gb_s)
            && peaks.all(|(own, other)| near(own.unwrap_or(0.0), other.unwrap_or(0.0)))
    }

    /// The size of the memory as the vendor counts it. Absent when it is not known.
    pub fn memory_in_use_gb(&self) -> Option<f64> {
        self.default_memory_gb.or(self.memory_gb.last().copied())
    }

    /// The whole of the memory in use.
    pub fn memory(&self) -> Option<Bytes> {
        let scale = if self.memory_is_decimal { 1.0 } else { GB_PER_GIB };
        Some(Bytes::from_gb(self.memory_in_use_gb()? * scale))
    }

    /// What the firmware, the operating system and the driver leave of it.
    pub fn usable_memory(&self) -> Option<Bytes> {
        let installed = self.memory()?.gb();
        Some(Bytes::from_gb((installed * (1.0 - self.reserve_share) - self.reserve_gb).max(0.0)))
    }
}
