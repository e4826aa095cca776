//! The keys of the hardware analyses.

use std::str::FromStr;

use strum::EnumString;

use super::device::{self, CUSTOM, DEVICE};
use super::law;
use super::{Key, Keys, Kind, Problem, Reader};
use crate::hardware::Device;
use crate::hardware::DeviceClass;

pub const VIEW: &str = "hardware";
/// Beside the scenario's own device.
pub const MAX_COMPARED: usize = 5;
const NONE: &str = "none";
const ALL: &str = "all";

pub const COMPARE: Key = Key::new(
    "compare",
    "Other devices",
    Kind::Text("`none`, or up to five device ids separated by commas"),
)
.default("jetson-orin-nano-8gb-super,jetson-orin-nx-16gb-super,jetson-agx-thor")
.help(
    "The devices to show beside this one. `own1` to `own5` name those that the next keys define.",
);
pub const OWN: [Key; MAX_COMPARED] = [
    own("compare.own1"),
    own("compare.own2"),
    own("compare.own3"),
    own("compare.own4"),
    own("compare.own5"),
];
pub const RANK_BY: Key = Key::new(
    "rank_by",
    "Judge devices by",
    Kind::Choice(|| vec![("loss", "The best design to train"), ("model", "The chosen model")]),
)
.default("loss")
.help("The loss of each device's best design within the budget, or one model's speed and fit.");
pub const RANK_CLASS: Key = Key::new(
    "rank_class",
    "Kind of device",
    Kind::Choice(|| [(ALL, "All")].into_iter().chain(DeviceClass::choices()).collect()),
)
.default(ALL)
.help("The class of devices to rank.");
pub const MAP_AXIS: Key = Key::new(
    "map",
    "Bandwidth against",
    Kind::Choice(|| vec![("compute", "Compute"), ("memory", "Memory")]),
)
.default("compute")
.help("The vertical axis of the hardware map.");
pub const TARGET_LOSS: Key = Key::new("target_loss", "Target loss", Kind::Number(1e-6, 1e3))
    .unit("nats")
    .help("The loss that `size` must reach, on the scale of the `law` that must be given with it. Without one, it sizes a chip for the model.");

pub const KEYS: &[Key] =
    &[TARGET_LOSS, RANK_BY, RANK_CLASS, MAP_AXIS, COMPARE, OWN[0], OWN[1], OWN[2], OWN[3], OWN[4]];

const fn own(name: &'static str) -> Key {
    let syntax = "a device and its figures, as in custom/bandwidth_gb_s:100/fp16_tflops:10/name:X";
    Key::new(name, "Own device", Kind::Text(syntax))
        .help("A custom or edited device for `compare`.")
}

#[derive(Clone, Debug, PartialEq)]
pub struct HardwareInputs {
    pub compared: Vec<Compared>,
    pub rank_by: RankBy,
    /// Absent for all classes.
    pub rank_class: Option<DeviceClass>,
    pub map_axis: MapAxis,
    pub target_loss: Option<f64>,
}

/// One entry of `compare`.
#[derive(Clone, Debug, PartialEq)]
pub struct Compared {
    pub id: String,
    pub name: String,
    /// Its `device` keys.
    pub keys: Keys,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum RankBy {
    Loss,
    Model,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum MapAxis {
    Compute,
    Memory,
}

pub fn read(reader: &mut Reader) -> HardwareInputs {
    HardwareInputs {
        compared: read_compared(reader),
        rank_by: reader.neutral(&RANK_BY),
        rank_class: reader.neutral::<String>(&RANK_CLASS).parse().ok(),
        map_axis: reader.neutral(&MAP_AXIS),
        target_loss: read_target_loss(reader),
    }
}

/// The change that makes these the compared devices, or as many as there is room for.
pub fn comparing(devices: &[&Compared]) -> Keys {
    let mut change = Keys::default().with("compare.", "");
    let mut slots = OWN.iter();
    let mut ids = Vec::new();
    for device in devices.iter().take(MAX_COMPARED) {
        match device.is_own().then(|| slots.next()).flatten() {
            Some(slot) => {
                change.set(slot.name, packed(&device.keys));
                ids.push(own_id(slot));
            }
            None => ids.push(&device.id),
        }
    }
    change.with(COMPARE.name, if ids.is_empty() { NONE.to_owned() } else { ids.join(",") })
}

/// The id by which `compare` names one of [`OWN`].
fn own_id(key: &Key) -> &'static str {
    key.name.trim_start_matches("compare.")
}

/// The `device` keys among these.
pub fn device_keys(keys: &Keys) -> Keys {
    device::KEYS.iter().filter_map(|key| Some((key.name, keys.get(key.name)?))).collect()
}

/// A device's keys as the value of one of [`OWN`]. The name is last, because it is free text.
pub fn packed(keys: &Keys) -> String {
    let figures =
        keys.iter().filter_map(|(key, value)| Some((key.strip_prefix("device.")?, value)));
    let (name, figures): (Vec<_>, Vec<_>) = figures.partition(|(key, _)| *key == "name");
    let fields = figures.into_iter().chain(name).flat_map(|(key, value)| ["/", key, ":", value]);
    [keys.get("device").unwrap_or(CUSTOM)].into_iter().chain(fields).collect()
}

fn read_compared(reader: &mut Reader) -> Vec<Compared> {
    let owned = OWN.map(|key| reader.optional::<Compared>(&key));
    let listed = reader.neutral::<String>(&COMPARE).to_ascii_lowercase();
    let mut ids: Vec<&str> = Vec::new();
    for id in listed.split(',').map(str::trim).filter(|&id| !id.is_empty() && id != NONE) {
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    let mut compared = Vec::new();
    let mut fault = (ids.len() > MAX_COMPARED).then(|| format!("must be {}", COMPARE.allowed()));
    for &id in ids.iter().take(MAX_COMPARED) {
        let found = match OWN.iter().position(|key| own_id(key) == id) {
            Some(at) => owned[at].clone().ok_or_else(|| format!("{id} needs {}", OWN[at].name)),
            None if id == CUSTOM => Err(format!("define a custom device in {}", OWN[0].name)),
            None => Compared::new(&Keys::default().with(DEVICE.name, id)).map_err(|it| it.message),
        };
        match found {
            Ok(found) => compared.push(Compared { id: id.to_owned(), ..found }),
            Err(message) => fault = Some(message),
        }
    }
    if let Some(message) = fault {
        reader.refuse(COMPARE.name, message);
        return read_compared(reader);
    }
    compared
}

impl Compared {
    pub fn profile(device: &Device) -> Self {
        Self::with_keys(device, Keys::default().with(DEVICE.name, &device.id))
    }

    /// A device as these keys gave it. Another size of a profile says so, to tell the two apart.
    pub fn with_keys(device: &Device, keys: Keys) -> Self {
        let is_profile = device.id != CUSTOM && keys.get(device::NAME.name).is_none();
        let name = match keys.get(device::MEMORY.name).filter(|_| is_profile) {
            Some(gb) => format!("{} with {gb} GB", device.name),
            None => device.name.clone(),
        };
        Self { id: device.id.clone(), name, keys }
    }

    /// Whether it is a custom or edited device, which no id names.
    pub fn is_own(&self) -> bool {
        self.keys.iter().count() > 1
    }

    fn new(typed: &Keys) -> Result<Self, Problem> {
        let mut reader = Reader::new(typed);
        let device = device::read(&mut reader);
        let reading = reader.finish(device::KEYS);
        let compared = Self::with_keys(&device, reading.written);
        reading.problems.into_iter().next().map_or(Ok(compared), Err)
    }
}

impl FromStr for Compared {
    type Err = Problem;

    /// The name comes last and may hold anything.
    fn from_str(text: &str) -> Result<Self, Problem> {
        let (figures, name) = text.split_once("/name:").unzip();
        let mut fields = figures.unwrap_or(text).split('/');
        let mut keys = Keys::default().with(DEVICE.name, fields.next().unwrap_or_default());
        let pairs = fields.map(|field| field.split_once(':').unwrap_or((field, "")));
        keys.extend(pairs.map(|(figure, value)| (format!("device.{}", figure.trim()), value)));
        keys.extend(name.map(|name| (device::NAME.name, name)));
        Self::new(&keys)
    }
}

/// The laws' losses are on different scales, so a target means nothing until a law is named.
fn read_target_loss(reader: &mut Reader) -> Option<f64> {
    let names_law = [law::LAW, law::VALUES].iter().any(|key| reader.peek(key.name).is_some());
    if !names_law && reader.peek(TARGET_LOSS.name).is_some() {
        let message = "needs a law, because each has its own scale: add law=pooled, or law=paper for \
                       a loss from the paper or from an earlier version of Rafter";
        reader.refuse(TARGET_LOSS.name, message);
    }
    reader.optional(&TARGET_LOSS)
}
