//! The classes of device, the engines of a chip, and the backends that drive them.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};
use ts_rs::TS;

/// In the order of every list of devices.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    TS,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum DeviceClass {
    Jetson,
    Automotive,
    Sbc,
    Phone,
    Apple,
    PcIgpu,
    Cpu,
    Gpu,
}

/// The part of a chip that runs the model.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    TS,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ChipEngine {
    #[default]
    Gpu,
    Cpu,
    Npu,
}

/// A way of driving an engine, such as CUDA.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Backend {
    Cpu,
    Cuda,
    Gpu,
    Hailo,
    Hexagon,
    Metal,
    Npu,
    Opencl,
    Rocm,
    Sycl,
    Vulkan,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BackendProfile {
    pub name: String,
    pub engine: ChipEngine,
    /// How the names of the architectures that it drives begin.
    pub architectures: Vec<String>,
    /// Whether it multiplies ggml's quantised types as integers.
    #[serde(default)]
    pub integer: bool,
}

impl DeviceClass {
    pub fn id(self) -> &'static str {
        self.into()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Jetson => "NVIDIA Jetson",
            Self::Automotive => "Automotive",
            Self::Sbc => "Single-board computers",
            Self::Phone => "Phones",
            Self::Apple => "Apple silicon",
            Self::PcIgpu => "PCs with shared memory",
            Self::Cpu => "PC processors",
            Self::Gpu => "Discrete GPUs",
        }
    }

    /// Each class's id and name.
    pub fn choices() -> impl Iterator<Item = (&'static str, &'static str)> {
        Self::VARIANTS.iter().map(|class| (class.id(), class.name()))
    }
}

impl ChipEngine {
    pub fn id(self) -> &'static str {
        self.into()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Gpu => "GPU",
            Self::Cpu => "CPU",
            Self::Npu => "NPU",
        }
    }
}

impl Backend {
    pub fn id(self) -> &'static str {
        self.into()
    }
}
