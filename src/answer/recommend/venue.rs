//! Where a released model can run: a runtime on one engine of the device's chip.

use crate::answer::run::has_command;
use crate::hardware::Device;
use crate::model::{Format, Model};
use crate::precision::Arithmetic;
use crate::profiles::drafters::eagle_head;
use crate::profiles::models::ModelProfile;
use crate::profiles::runtimes::Setup;
use crate::scenario::deployment::offload::OFFLOAD;
use crate::scenario::deployment::speculation::SPECULATE;
use crate::scenario::device::{self, DEVICE, ENGINE, PEAKS};
use crate::scenario::runtime::{self, BACKEND, CHUNK, ERA, RUNTIME};
use crate::scenario::{Keys, Scenario};
use crate::workload::DraftMethod;

/// The formats that quantisers commonly publish. Wider ones gain less than the index can tell, and
/// below three bits small models lose far more than is predicted.
const USUAL_FORMATS: &str = "q8_0 q6_k q5_k_m q4_k_m iq4_xs q4_0 q3_k_m mlx-8bit mlx-6bit mlx-5bit \
    mlx-4bit fp8 int8 nvfp4 int4-awq w4a16 mlc-int4 int4-per-channel";

pub struct Venue {
    /// What leads here from the user's scenario.
    pub change: Keys,
    /// Its limits on speed are those that were in force when it was made.
    pub scenario: Scenario,
    pub(super) formats: Vec<Format>,
}

impl Venue {
    /// The user's own comes first, so that it wins a tie.
    pub fn all(scenario: &Scenario) -> Vec<Self> {
        let only = scenario.pick.runtime.as_deref();
        let (own_name, device) = (scenario.value(&RUNTIME), &scenario.device);
        let mut changes = Vec::new();
        if only.is_none_or(|only| only == own_name) {
            changes.push(software(own_name, scenario.value(&BACKEND)));
        }
        // Nothing says which other runtimes drive a custom device.
        if only.is_some() || (!scenario.runtime.is_ideal() && device.class.is_some()) {
            let own = runtime::setup(scenario).filter(|_| !changes.is_empty());
            let setups = offered(device, only).into_iter();
            let others = setups.filter(|it| own.is_none_or(|own| own.runtime != it.runtime));
            changes.extend(
                others.map(|setup| switch(scenario, only.unwrap_or(setup.runtime), &setup)),
            );
            for engine in other_engines(scenario) {
                changes.extend(offered(engine, only).iter().map(|setup| {
                    let change = switch(scenario, only.unwrap_or(setup.runtime), setup);
                    change.with(DEVICE.name, &engine.id).with(device::NAME.name, "")
                }));
            }
        }
        // A model that has no such drafter, or is slower with it, still competes without.
        if scenario.deployment.speculate.is_some() {
            let plain = changes.iter().map(|it| it.clone().with(SPECULATE.name, SPECULATE.default));
            changes.extend(plain.collect::<Vec<_>>());
        }
        let venues = changes.into_iter().filter_map(|change| Self::new(scenario, change));
        let engine = scenario.pick.engine.filter(|_| device::engines(device).next().is_some());
        venues.filter(|it| engine.is_none_or(|only| only == it.scenario.device.engine)).collect()
    }

    /// An estimate assumes the usual EAGLE-3 head where none is known, but nobody could run that pick.
    pub(super) fn lacks_head_for(&self, model: &Model) -> bool {
        let method = self.scenario.deployment.speculate.as_ref().map(|it| it.speculation.method);
        method == Some(DraftMethod::Eagle3) && eagle_head(model).is_none()
    }

    fn new(scenario: &Scenario, mut change: Keys) -> Option<Self> {
        // A split that was fixed for one model means nothing for another.
        if scenario.keys.get(OFFLOAD.name).is_some_and(|it| it != "none") {
            change.set(OFFLOAD.name, "");
        }
        let keeps_cache = |there: &Scenario| there.formats.cache == scenario.formats.cache;
        let scenario = scenario.with(&change).ok().filter(keeps_cache)?;
        Some(Self { change, formats: usual_formats(&scenario), scenario })
    }
}

/// Under the scenario's runtime, the widest of each family first.
pub fn usual_formats(scenario: &Scenario) -> Vec<Format> {
    let usual = USUAL_FORMATS.split_whitespace().filter_map(|name| name.parse().ok());
    usual.filter(|format| is_usual_on(scenario, format)).collect()
}

/// The formats in which a preset is tried.
pub fn formats_of<'a>(preset: Option<&'a ModelProfile>, usual: &'a [Format]) -> &'a [Format] {
    preset.and_then(ModelProfile::only_format).map_or(usual, std::slice::from_ref)
}

/// Each runtime on its usual backend. One that Rafter has no command for is tried only where it has
/// been measured on such a chip, unless it is asked for.
fn offered(device: &Device, only: Option<&str>) -> Vec<Setup> {
    let only = only.map(runtime::timed_as);
    let mut setups: Vec<Setup> = Vec::new();
    for setup in Setup::all_on(device) {
        let is_wanted = only.map_or_else(
            || has_command(setup.runtime) || setup.is_measured_nearby(),
            |only| only == setup.runtime,
        );
        let is_new = setups.iter().all(|it| it.runtime != setup.runtime);
        if is_wanted && is_new && setup.driver().engine == device.engine {
            setups.push(setup);
        }
    }
    setups
}

/// There are none once the user has given this engine figures of its own.
fn other_engines(scenario: &Scenario) -> impl Iterator<Item = &'static Device> {
    let mut figures = PEAKS.iter().chain([&ENGINE, &device::BANDWIDTH]);
    let is_edited = figures.any(|key| scenario.keys.get(key.name).is_some());
    device::engines(&scenario.device).filter(move |it| !is_edited && it.id != scenario.device.id)
}

fn software(runtime: &str, backend: &str) -> Keys {
    [(RUNTIME.name, runtime), (BACKEND.name, backend)].into_iter().collect()
}

/// A calibration belongs to one setup. A chunk and an era belong to the software, on any engine.
fn switch(scenario: &Scenario, runtime: &str, setup: &Setup) -> Keys {
    let mut change = software(runtime, setup.backend.id()).with("runtime.", "");
    if runtime::timed_as(scenario.value(&RUNTIME)) == setup.runtime {
        change.extend(
            [CHUNK, ERA].iter().filter_map(|key| Some((key.name, scenario.keys.get(key.name)?))),
        );
    }
    change
}

/// Narrow floats are worth seeking out only for a chip with units for them.
fn is_usual_on(scenario: &Scenario, format: &Format) -> bool {
    let has_units = match format.arithmetic() {
        narrow @ (Arithmetic::Fp8 | Arithmetic::Fp4) => scenario.device.peak(narrow).is_some(),
        _ => true,
    };
    let profile = scenario.runtime.profile();
    let is_own_kind = profile.is_none_or(|it| it.formats[0].is_ggml() == format.is_ggml());
    // llama.cpp's backends for Snapdragons are written for these, and run others slowly or on the CPU.
    let has_kernels = !["opencl", "hexagon"].contains(&scenario.value(&BACKEND))
        || !format.is_ggml()
        || ["q4_0", "q8_0"].contains(&format.to_string().as_str());
    has_units && has_kernels && is_own_kind && scenario.runtime.runs(format)
}
