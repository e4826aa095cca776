//! The keys, their validation and the link.

mod axis;
pub mod calibration;
mod change;
mod chosen;
pub mod control;
pub mod deployment;
pub mod device;
pub mod display;
pub mod hardware;
mod key;
pub mod law;
mod link;
pub mod model;
pub mod optimum;
mod overrides;
pub mod pick;
pub mod pinned;
pub mod policy;
mod problem;
mod reader;
pub mod runs;
pub mod runtime;
pub mod space;
mod speed_limits;
pub mod sweep;
pub mod training;
pub mod workload;

pub use change::Step;
pub use key::{Key, Kind, NONE, quoted, suggestion};
pub use link::{Keys, MAX_LINK_BYTES};
pub use problem::{Problem, with_labels};
pub use reader::{On, Reader};

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::LazyLock;

use crate::cost::{Budget, Evaluator, Margin, NoPeak};
use crate::hardware::{Device, Runtime};
use crate::law::Law;
use crate::model::{Dim, Formats, Model};
use crate::profiles::models::MODELS;
use crate::recent::Recent;
use crate::search::{Search, Space};
use crate::units::Bytes;
use crate::workload::{ControlLoop, Workload};

/// How many readings of keys are kept: those of one step across six devices.
const REMEMBERED: usize = 16;
const LINK_VERSION: u32 = 1;

const VERSION: Key = Key::new("v", "Link version", Kind::Count(1, u32::MAX))
    .default("1")
    .help("The version of the link's format.");
const REVISION: Key = Key::new("rev", "Profile revision", Kind::Text("a short hash")).help(
    "The profile figures that the link was written with. Rafter says so if they have changed.",
);

/// Every key, in the order of the manual.
pub static KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| {
    [
        device::KEYS,
        runtime::KEYS,
        calibration::KEYS,
        change::KEYS,
        model::KEYS,
        workload::KEYS,
        pick::KEYS,
        policy::KEYS,
        deployment::KEYS,
        control::KEYS,
        space::KEYS,
        law::KEYS,
        training::KEYS,
        optimum::KEYS,
        runs::KEYS,
        sweep::KEYS,
        hardware::KEYS,
        display::KEYS,
        &[VERSION, REVISION],
    ]
    .concat()
});

/// Validated inputs.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// What the link holds: every input that a result depends on.
    pub keys: Keys,
    /// Values in force that the link leaves to a profile.
    implied: Keys,
    /// Whether the profiles have been corrected since the link was written.
    pub revised: bool,
    /// Whether a model was typed and no view, so that an export means that model and not a search.
    pub names_model: bool,
    /// What the import of a model file had to say.
    pub import_warnings: Vec<String>,
    pub device: Device,
    pub runtime: Runtime,
    pub model: Model,
    pub formats: Formats,
    pub workload: Workload,
    pub deployment: deployment::Deployment,
    /// Absent unless the workload is a robot policy.
    pub control: Option<ControlLoop>,
    pub budget: Budget,
    pub space: Space,
    pub picks: space::Picks,
    pub pick: pick::PickInputs,
    pub law: Law,
    pub optimum: optimum::OptimumInputs,
    pub runs: runs::RunsInputs,
    pub sweep: sweep::SweepInputs,
    pub hardware: hardware::HardwareInputs,
}

impl Scenario {
    /// Fails with the first problem.
    pub fn new(typed: &Keys) -> Result<Self, Problem> {
        let (scenario, problems) = Self::salvage(typed);
        problems.into_iter().next().map_or(Ok(scenario), Err)
    }

    /// Whether the budget is held against the slow end of a range.
    pub fn has_margin(&self) -> bool {
        self.budget.margin == Margin::Safe && !self.runtime.is_ideal()
    }

    pub fn from_link(link: &str) -> Result<Self, Problem> {
        Self::new(&Keys::from_link(link)?)
    }

    /// What can be read, with defaults in place of the rest, and why the rest could not be.
    pub fn salvage(typed: &Keys) -> (Self, Vec<Problem>) {
        // One step of a drag reads the same keys several times: to change, to compare and to show.
        thread_local! {
            static READ: RefCell<Recent<Keys, (Scenario, Vec<Problem>)>> = RefCell::default();
        }
        let (limits, rest) = typed.iter().partition(|(name, _)| workload::is_speed_limit(name));
        let known = READ.with_borrow_mut(|it| it.recall(&rest));
        let (mut scenario, mut problems) = known.unwrap_or_else(|| {
            let read = Self::read(&rest);
            READ.with_borrow_mut(|it| it.remember(rest, read.clone(), REMEMBERED));
            read
        });
        problems.extend(speed_limits::add(&mut scenario, &limits));
        if scenario.link().len() > MAX_LINK_BYTES {
            problems.push(link::too_long());
        }
        scenario.revised &= problems.is_empty();
        (scenario, problems)
    }

    /// All but the limits on speed.
    fn read(typed: &Keys) -> (Self, Vec<Problem>) {
        let mut reader = Reader::new(typed);
        let is_by_hand = reader.peek(VERSION.name).is_none();
        let version: u32 = reader.get(&VERSION);
        if version > LINK_VERSION {
            let message = format!(
                "this link is version {version}, from a newer Rafter; this one reads version {LINK_VERSION}"
            );
            reader.refuse(VERSION.name, message);
            reader.write(VERSION.name, LINK_VERSION);
        }
        let written_revision: Option<String> = reader.optional(&REVISION);
        let is_typed = |key: &Key| reader.peek(key.name).is_some();
        let shapes_model = |key: &&Key| key.name.starts_with(model::MODEL.name);
        let names_model =
            !is_typed(&display::VIEW) && model::KEYS.iter().filter(shapes_model).any(is_typed);
        reader.get::<String>(&display::VIEW);

        pick::assume(&mut reader, is_by_hand);
        workload::read_preset(&mut reader, is_by_hand);
        let mut device = device::read(&mut reader);
        policy::set_aside(&mut reader, &mut device);
        let (runtime, default_weights) = runtime::read(&mut reader, &mut device);
        let (model, formats) = model::read(&mut reader, &runtime, &default_weights);
        let import_warnings = model::read_warnings(&mut reader);
        let policy = policy::read(&mut reader, &model);
        let workload = workload::read(&mut reader, policy);
        let control = control::read(&mut reader, &workload);
        let deployment = deployment::read(&mut reader, &device, &model, &workload);
        let budget = workload::read_budget(&mut reader);
        let space = space::read(&mut reader, model.ends.vocab);
        let picks = space::read_picks(&mut reader);
        let pick = pick::read(&mut reader);
        let law = law::read(&mut reader, &formats.weights);
        let optimum = optimum::read(&mut reader);
        let runs = runs::read(&mut reader);
        let sweep = sweep::read(&mut reader);
        let hardware = hardware::read(&mut reader);

        let mut reading = reader.finish(&KEYS);
        let revised = written_revision.is_some_and(|written| written != reading.revision);
        calibration::tidy(&mut reading.written);
        let keys = reading.written.with(REVISION.name, reading.revision);
        let implied = reading.implied;
        let mut scenario = Self {
            keys,
            implied,
            revised,
            names_model,
            import_warnings,
            device,
            runtime,
            model,
            formats,
            workload,
            deployment,
            control,
            budget,
            space,
            picks,
            pick,
            law,
            optimum,
            runs,
            sweep,
            hardware,
        };
        calibration::complete(&mut scenario);
        (scenario, reading.problems)
    }

    /// The fragment, without its `#`.
    pub fn link(&self) -> String {
        self.keys.to_string()
    }

    /// The same, opening on this view.
    pub fn link_to(&self, view: &str) -> String {
        let mut keys = self.keys.clone();
        keys.extend([(display::VIEW.name, view)]);
        keys.to_string()
    }

    /// The value in force, whether typed, defaulted or taken from a profile.
    pub fn value(&self, key: &Key) -> &str {
        self.keys.get(key.name).or(self.implied.get(key.name)).unwrap_or(key.default)
    }

    /// The model to estimate: the selected design if there is one.
    pub fn subject(&self) -> Cow<'_, Model> {
        self.picks.selected.map_or(Cow::Borrowed(&self.model), |design| Cow::Owned(design.model()))
    }

    /// Whether that model is a design or an edited preset, and so not a released checkpoint.
    pub fn is_untrained(&self) -> bool {
        let is_edit = |dim: &Dim| self.keys.get(dim.spec().key).is_some();
        let is_preset = MODELS.contains_key(self.value(&model::MODEL));
        self.picks.selected.is_some() || (is_preset && Dim::ALL.iter().any(is_edit))
    }

    /// The law that settles near-ties. Only the pooled law has one: the paper's, whose runs cover
    /// the shapes that the pooled ones do not.
    pub fn tie_breaker(&self) -> Option<Law> {
        (self.value(&law::LAW) == law::POOLED).then(|| law::paper(self.law.training))
    }

    /// The memory budget, capped at the device's usable memory.
    pub fn search_memory(&self) -> Bytes {
        self.device.usable_memory().map_or(self.budget.memory, |it| it.min(self.budget.memory))
    }

    pub fn evaluator(&self) -> Result<Evaluator, Problem> {
        let (runtime, formats) = (self.runtime.clone(), self.formats.clone());
        Evaluator::new(&self.device, runtime, formats, self.workload.clone()).map_err(|error| {
            let key =
                if matches!(error, NoPeak::AtAll(_)) { device::DEVICE } else { model::WEIGHTS };
            Problem::new(key.name, error)
        })
    }

    pub fn search(&self) -> Result<Search, Problem> {
        Ok(Search {
            evaluator: self.evaluator()?,
            space: self.space.clone(),
            law: self.law.clone(),
            objective: self.budget.objective,
            memory: self.search_memory(),
            pace: self.budget.pace,
            margin: self.budget.margin,
        })
    }
}
