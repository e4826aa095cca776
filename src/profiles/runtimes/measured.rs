//! Published speeds.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use super::{Era, Setup, Speed, Speeds};
use crate::hardware::runtime::{ModelKind, Subject};
use crate::hardware::{Backend, Device};
use crate::model::{Format, Formats, Model, Params, Routing};
use crate::profiles::models::MODELS;
use crate::profiles::{DEVICES, Profiles, embedded};

const CHECKED: &str = "profiles/measurements is checked by a test";

static RUNS: Profiles<Vec<PublishedRun>> = embedded!("measurements");

/// In the order of the files, which `left-out.csv` follows.
pub static MEASUREMENTS: LazyLock<Vec<Measurement>> = LazyLock::new(|| {
    let (mut all, mut shapes) = (Vec::new(), IndexMap::new());
    for run in RUNS.values().flatten() {
        let setup = Setup::new(&run.device(), &run.runtime, run.backend);
        let setup = Setup { era: run.era, ..setup.expect(CHECKED) };
        for line in &run.speeds {
            let weights = line.split(':').nth(1).expect(CHECKED);
            let Speeds { model, speeds, .. } = line.parse().expect(CHECKED);
            let (model, preset) = MODELS.get_key_value(&model).expect(CHECKED);
            let shape: Subject =
                *shapes.entry(model).or_insert_with(|| Subject::of(&preset.model(), &Format::F16));
            let format: Format = weights.parse().expect(CHECKED);
            let kind = ModelKind::of(Subject { format: &format, ..shape });
            all.extend(speeds.into_iter().map(|speed| Measurement {
                run,
                setup,
                model,
                weights,
                format: format.clone(),
                params: shape.params,
                routing: shape.routing,
                kind: kind.under(&speed.test.workload()),
                speed,
            }));
        }
    }
    all
});

/// The speeds that one source gives for one device under the same conditions.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PublishedRun {
    pub device: String,
    runtime: String,
    backend: Backend,
    #[serde(default)]
    era: Era,
    /// Without flash attention.
    #[serde(default)]
    pub unfused: bool,
    /// The prefill chunk, where it is not the runtime's own.
    pub chunk: Option<u32>,
    /// The KV cache's format, where it is not 16-bit.
    pub kv: Option<String>,
    /// A loosely defined test or a low power mode: it weighs little, and is not scored.
    #[serde(default)]
    pub loose: bool,
    /// Whether a model copied the speeds from the source's text, where a script could not.
    #[serde(default)]
    pub transcribed: bool,
    pub credit: String,
    pub source: String,
    #[serde(default)]
    pub note: String,
    speeds: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Measurement {
    pub run: &'static PublishedRun,
    pub setup: Setup,
    /// A preset's id.
    pub model: &'static str,
    pub weights: &'static str,
    pub format: Format,
    pub params: Params,
    pub routing: Routing,
    pub kind: ModelKind,
    pub speed: Speed,
}

impl PublishedRun {
    pub fn device(&self) -> Device {
        DEVICES[&self.device].with_id(&self.device)
    }
}

impl Measurement {
    pub fn formats(&self) -> Formats {
        let cache: Format = self.run.kv.as_deref().unwrap_or("f16").parse().expect(CHECKED);
        Formats { weights: self.format.clone(), cache: cache.main() }
    }

    pub fn preset(&self) -> Model {
        MODELS[self.model].model()
    }
}
