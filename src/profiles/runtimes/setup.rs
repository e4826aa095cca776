//! A runtime and backend on a device, and the groups whose fitted effects it inherits.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;
use strum::{Display, EnumString, VariantArray};

use super::policy::POLICY_RUNTIMES;
use super::{
    BACKENDS, EFFECTS, MEASUREMENTS, Measurement, RUNTIMES, Ranges, assume_peaks, effective_peak,
};
use crate::hardware::runtime::{
    Costs, Evidence, Execution, Fitted, Kernels, Knob, Profile, Term, Witness,
};
use crate::hardware::{Backend, BackendProfile, ChipEngine, Device, DeviceClass, Runtime};
use crate::order::Order;
use crate::profiles::DEVICES;

/// The default wherever it runs, because designs can be exported to it and timed.
const USUAL: &str = "llama.cpp";

/// When a build was made. Current is 2025 or later.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Display, EnumString)]
pub enum Era {
    #[default]
    #[strum(serialize = "current")]
    Current,
    #[serde(rename = "2024")]
    #[strum(serialize = "2024")]
    Y2024,
    #[serde(rename = "2023")]
    #[strum(serialize = "2023")]
    Y2023,
}

/// What setups may have in common. A port is a runtime on one backend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Level {
    All,
    Engine,
    Runtime,
    Backend,
    Port,
    Class,
    Architecture,
    Board,
    PortOnArchitecture,
    PortOnBoard,
    PortInEra,
}

/// A custom device has no class, and its board and architecture are empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setup {
    pub runtime: &'static str,
    pub backend: Backend,
    pub era: Era,
    /// The device's id or, for a power mode, that of the profile it is a mode of.
    pub board: &'static str,
    pub class: Option<DeviceClass>,
    pub architecture: &'static str,
}

impl Setup {
    /// With a current build. Absent if the runtime has no such backend for the device.
    pub fn new(device: &Device, runtime: &str, backend: Backend) -> Option<Self> {
        let (runtime, profile) =
            RUNTIMES.get_key_value(runtime).or_else(|| POLICY_RUNTIMES.get_key_value(runtime))?;
        if !profile.backends.contains(&backend) {
            return None;
        }
        let custom =
            Self { runtime, backend, era: Era::Current, board: "", class: None, architecture: "" };
        // Another engine of a listed chip shares nothing with its measurements.
        let listed = DEVICES.get_key_value(&device.id).filter(|(_, it)| it.engine == device.engine);
        let Some((id, Device { board, class, architecture, engine, .. })) = listed else {
            return Some(custom);
        };
        let driver = custom.driver();
        let drives = driver.architectures.iter().any(|it| architecture.starts_with(it.as_str()));
        let board = if board.is_empty() { id } else { board };
        (driver.engine == *engine && drives).then_some(Self {
            board,
            class: *class,
            architecture,
            ..custom
        })
    }

    /// Everything that drives the device, the default first.
    ///
    /// llama.cpp leads wherever it drives the device's engine, on the first backend that it lists,
    /// so that two devices are not timed differently because of what happened to be measured.
    /// The other runtimes follow, the best supported by measurements first.
    pub fn all_on(device: &Device) -> Vec<Self> {
        // Every reading of a scenario asks, and the order takes many passes over the measurements.
        thread_local! {
            static KNOWN: RefCell<IndexMap<(String, ChipEngine), Vec<Setup>>> = RefCell::default();
        }
        KNOWN.with_borrow_mut(|known| {
            let key = (device.id.clone(), device.engine);
            known.entry(key).or_insert_with(|| Self::in_order_on(device)).clone()
        })
    }

    fn in_order_on(device: &Device) -> Vec<Self> {
        let mut setups = Vec::new();
        for (runtime, profile) in RUNTIMES.iter() {
            setups.extend(profile.backends.iter().filter_map(|&it| Self::new(device, runtime, it)));
        }
        setups.order_by_key(|setup| {
            let on_board = setup.measured().filter(|it| it.setup.board == setup.board);
            let mut models: Vec<_> = on_board.map(|it| it.model).collect();
            models.dedup();
            let near = setup.is_measured_nearby();
            let evidence =
                if setup.runtime == USUAL { (usize::MAX, true) } else { (models.len(), near) };
            Reverse((setup.driver().engine == device.engine, evidence))
        });
        setups
    }

    pub fn profile(&self) -> &'static Profile {
        RUNTIMES.get(self.runtime).unwrap_or_else(|| &POLICY_RUNTIMES[self.runtime])
    }

    pub fn driver(&self) -> &'static BackendProfile {
        &BACKENDS[&self.backend]
    }

    pub fn name(&self) -> String {
        let era =
            if self.era == Era::Current { String::new() } else { format!(" of {}", self.era) };
        match self.profile() {
            Profile { name, .. } if self.is_for_policies() && self.backend == Backend::Cuda => {
                name.clone()
            }
            Profile { name, backends, .. } if backends.len() == 1 => format!("{name}{era}"),
            Profile { name, .. } => format!("{name}{era} on {}", self.driver().name),
        }
    }

    /// The same on every device, so that commands agree and devices compare.
    pub fn default_weights(&self) -> String {
        self.profile().formats[0].to_string()
    }

    /// The name of the group that the setup belongs to at this level.
    pub fn group(&self, level: Level) -> Option<String> {
        let Self { runtime, backend, era, board, class, architecture } = *self;
        let (backend, class) = (backend.id(), class.map_or("", DeviceClass::id));
        let era = if era == Era::Current { String::new() } else { era.to_string() };
        let (words, last): (&[&str], _) = match level {
            Level::All => (&[], "all"),
            Level::Engine => (&["engine"], self.driver().engine.id()),
            Level::Runtime => (&["runtime"], runtime),
            Level::Backend => (&["backend"], backend),
            Level::Port => (&[runtime], backend),
            Level::Class => (&["class"], class),
            Level::Architecture => (&["architecture"], architecture),
            Level::Board => (&["device"], board),
            Level::PortOnArchitecture => (&[runtime, backend, "architecture"], architecture),
            Level::PortOnBoard => (&[runtime, backend, "device"], board),
            Level::PortInEra => (&[runtime, backend, "era"], era.as_str()),
        };
        (!last.is_empty()).then(|| [words, &[last]].concat().join(" "))
    }

    /// The logarithm of each fitted number: the sum of its groups' effects.
    pub fn logs(&self) -> [f64; Knob::COUNT] {
        let groups = Level::VARIANTS.iter().filter_map(|&level| EFFECTS.get(&self.group(level)?));
        groups.fold([0.0; Knob::COUNT], |sum, effects| {
            std::array::from_fn(|at| sum[at] + effects[at])
        })
    }

    pub fn kernels(&self, logs: &[f64; Knob::COUNT], fused_attention: bool) -> Kernels {
        let (mut costs, driver) = (Costs::from_logs(logs), self.driver());
        if !self.profile().portable {
            costs[Term::Issue] = 0.0;
        }
        let matrix_speedup = if driver.engine == ChipEngine::Cpu { 2.0 } else { 8.0 };
        // A GPU with little compute for its bandwidth has no matrix units, so its 16-bit peak is
        // near its FP32 one. Three in four of the listed GPUs reach this figure.
        let vector_flops_per_byte = if driver.engine == ChipEngine::Gpu { 25.0 } else { 0.0 };
        Kernels {
            costs,
            fused_attention,
            integer: driver.integer,
            matrix_speedup,
            vector_flops_per_byte,
        }
    }

    /// What these measurements say about this setup, without the widths of its range.
    pub fn evidence<'a>(&self, measurements: impl Iterator<Item = &'a Measurement>) -> Evidence {
        let mut evidence = Evidence::default();
        evidence.lacks_peak = DEVICES.get(self.board).is_some_and(|it| it.main_peak().is_none());
        for measurement in measurements.filter(|it| self.is_same_port(&it.setup)) {
            evidence.anywhere += 1;
            if self.is_near(&measurement.setup) {
                evidence.add(Witness {
                    phase: measurement.speed.test.phase(),
                    kind: measurement.kind,
                    same_device: measurement.setup.board == self.board,
                    same_era: measurement.setup.era == self.era,
                });
            }
        }
        evidence
    }

    pub fn fitted(&self, device: &Device, fused_attention: bool) -> Fitted {
        let mut evidence = self.evidence(MEASUREMENTS.iter());
        evidence.widths = Ranges::shipped().of(self.class);
        evidence.lacks_peak &= device.peak_is_effective;
        if is_another_chip(device) {
            evidence.move_to_sibling();
        }
        Fitted {
            profile: self.profile(),
            kernels: self.kernels(&self.logs(), fused_attention),
            support: self.profile().support(device),
            layout: self.profile().memory.layout(device, self.backend),
            evidence,
        }
    }

    pub fn runtime(&self, fitted: Fitted) -> Runtime {
        Runtime {
            name: self.name(),
            chunk: self.profile().chunk,
            execution: self.execution(),
            fitted: Some(Arc::new(fitted)),
            policy: None,
        }
    }

    fn execution(&self) -> Execution {
        let profile = self.profile();
        Execution {
            routes_unevenly: true,
            skips_trailing_layers: profile.skips_cacheless_layers,
            // Portable kernels have one form of latent attention, and sum in FP16 where it is faster.
            absorbs_latents: profile.portable,
            sums_in_fp32: !profile.portable,
        }
    }

    /// Whether this runtime and backend have been timed on the device, or on a chip of its architecture.
    pub fn is_measured_nearby(&self) -> bool {
        self.measured().any(|it| self.is_near(&it.setup))
    }

    fn measured(&self) -> impl Iterator<Item = &'static Measurement> {
        MEASUREMENTS.iter().filter(|it| self.is_same_port(&it.setup))
    }

    fn is_same_port(&self, other: &Self) -> bool {
        (self.backend, self.runtime) == (other.backend, other.runtime)
    }

    fn is_near(&self, other: &Self) -> bool {
        self.board == other.board
            || (!self.architecture.is_empty() && self.architecture == other.architecture)
    }
}

/// Whether a listed device has been edited into a chip that nobody measured.
fn is_another_chip(device: &Device) -> bool {
    let Some(mut listed) = DEVICES.get(&device.id).map(|it| it.with_id(&device.id)) else {
        return false;
    };
    if let Some(peak) = effective_peak(&device.id) {
        assume_peaks(&mut listed, peak);
    }
    !device.resembles(&listed)
}
