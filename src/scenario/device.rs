//! The keys of the device.

use std::sync::LazyLock;

use strum::VariantArray;

use super::{Key, Keys, Kind, Reader};
use crate::formats::names;
use crate::hardware::{ChipEngine, Device, DeviceClass};
use crate::profiles::DEVICES;

pub const CUSTOM: &str = "custom";
const CUSTOM_NAME: &str = "Custom device";
const MAX_NAME_CHARS: usize = 60;
pub const LEAST_FIGURE: f64 = 1e-6;
const FIGURE: Kind = Kind::Number(LEAST_FIGURE, 1e9);

pub const DEVICE: Key = Key::new("device", "Device", Kind::Choice(choices))
    .default("jetson-agx-orin-64gb")
    .help("A device profile, or `custom`. The `device.` keys override a profile's figures.")
    .aliases(|id| DEVICES.get(id).map_or(&[], aliases))
    .resets(&[
        "device.",
        "runtime",
        "runtime.",
        "action.runtime",
        "backend",
        "weights",
        "kv",
        "offload",
    ]);
pub const NAME: Key = Key::new("device.name", "Name", Kind::Text("a name of up to 60 characters"))
    .help("What charts and tables call the device.");
pub const ENGINE: Key = Key::new(
    "device.engine",
    "Engine",
    Kind::Choice(|| ChipEngine::VARIANTS.iter().map(|it| (it.id(), it.name())).collect()),
)
.default("gpu")
.help("The kind of processor, which decides the runtimes on offer.")
.resets(&["runtime", "runtime.", "action.runtime", "backend", "weights", "kv"]);
pub const BANDWIDTH: Key = Key::new("device.bandwidth_gb_s", "Bandwidth", FIGURE)
    .unit("GB/s")
    .help("The peak rate of reading memory. It sets the speed of decoding.");
pub const MEMORY: Key = Key::new("device.memory_gb", "Memory", FIGURE).unit("GB").help(
    "All the device's memory, as its vendor counts it. A profile knows how much of it is usable.",
);
pub const RESERVE: Key = Key::new("device.reserve_gb", "Reserve", Kind::Number(0.0, 1e9))
    .unit("GB")
    .help("What your system keeps. If given, the usable memory is exactly the memory less this.");
pub const FP32: Key = Key::new("device.fp32_tflops", "FP32 peak", FIGURE)
    .unit("TFLOP/s")
    .help("The 32-bit peak of the vector units, which unpack quantised weights.");
pub const FP16: Key = Key::new("device.fp16_tflops", "FP16 peak", FIGURE)
    .unit("TFLOP/s")
    .help("The dense 16-bit peak. A vendor's figure with sparsity is twice this.");
pub const INT8: Key = Key::new("device.int8_tops", "INT8 peak", FIGURE)
    .unit("TOP/s")
    .help("The dense 8-bit integer peak of this engine alone, without sparsity.");
pub const FP8: Key = Key::new("device.fp8_tflops", "FP8 peak", FIGURE)
    .unit("TFLOP/s")
    .help("The dense 8-bit float peak.");
pub const FP4: Key = Key::new("device.fp4_tflops", "FP4 peak", FIGURE)
    .unit("TFLOP/s")
    .help("The dense 4-bit float peak.");
pub const POWER: Key = Key::new("device.power_w", "Power", FIGURE)
    .unit("W")
    .help("Rated power, from which the energy of a request is estimated.");
pub const MEASURED_POWER: Key =
    Key::new("device.measured_w", "Measured power", FIGURE).unit("W").help(
        "What you measured while a model ran. The energy then uses it in place of the rated power.",
    );
pub const PCIE: Key = Key::new("device.pcie_gb_s", "PCIe link", FIGURE)
    .unit("GB/s")
    .help("A discrete GPU's link to its host, one way: 15.8 for PCIe 3.0 ×16 or 4.0 ×8, 31.5 for 4.0 ×16.");

/// In the order of [`Device::tera_peaks`].
pub const PEAKS: [Key; 5] = [FP32, FP16, INT8, FP8, FP4];

/// The name is last because it alone is free text.
pub const KEYS: &[Key] = &[
    DEVICE,
    ENGINE,
    BANDWIDTH,
    MEMORY,
    RESERVE,
    FP32,
    FP16,
    INT8,
    FP8,
    FP4,
    POWER,
    MEASURED_POWER,
    PCIE,
    NAME,
];

/// Every profile, by class and then by id.
pub static PROFILES: LazyLock<Vec<Device>> = LazyLock::new(|| {
    let of_class = |&class| DEVICES.iter().filter(move |(_, device)| device.class == Some(class));
    DeviceClass::VARIANTS.iter().flat_map(of_class).map(|(id, device)| device.with_id(id)).collect()
});

/// The profiles of a chip's engines, or none if it has only one.
pub fn engines(device: &Device) -> impl Iterator<Item = &'static Device> {
    let candidates = if device.chip.is_empty() { &[][..] } else { &PROFILES };
    candidates.iter().filter(|other| other.chip == device.chip)
}

/// A chip's aliases are written once, on any one of its engines.
pub fn aliases(device: &Device) -> &[String] {
    let of_chip = engines(device).map(|it| &it.aliases);
    std::iter::once(&device.aliases).chain(of_chip).find(|it| !it.is_empty()).map_or(&[], |it| it)
}

/// What choosing a device on the page adds to its id. A profile's default cannot change, because
/// stored links rely on it, so a new link names the usual size.
pub fn usual_size(device: &Device) -> Keys {
    device.usual_memory_gb.iter().map(|gb| (MEMORY.name, gb.to_string())).collect()
}

/// The profiles that a driver's or a person's name for a chip can mean, with all their engines.
pub fn named_in(text: &str) -> Vec<&'static Device> {
    let names = |device: &'static Device| {
        let own = std::iter::once(device).chain(engines(device)).map(|it| &it.name);
        own.chain(aliases(device)).map(String::as_str)
    };
    let mut named = names::described(text, PROFILES.iter(), names);
    // A card with another amount of memory is another card, such as the A100 of 40 GB.
    // Drivers write it as one word. With a space it is more often the size of a PC's RAM.
    let size = |word: &str| word.strip_suffix("GB")?.parse::<f64>().ok();
    if let Some(gb) = text.split([' ', '-']).find_map(size) {
        named.retain(|device| device.memory_gb.contains(&gb));
    }
    named
}

fn choices() -> Vec<(&'static str, &'static str)> {
    let profiles = PROFILES.iter().map(|device| (device.id.as_str(), device.name.as_str()));
    profiles.chain([(CUSTOM, CUSTOM_NAME)]).collect()
}

pub fn read(reader: &mut Reader) -> Device {
    let id: String = reader.get(&DEVICE);
    let mut device = DEVICES.get(&id).map_or_else(blank, |profile| profile.with_id(&id));
    let memory = (device.memory_in_use_gb(), device.reserve_gb, device.reserve_share);
    reader.cite(&(device.bandwidth_gb_s, device.tera_peaks(), memory, device.power_w));

    let profile = device.clone();
    if id == CUSTOM {
        require(reader, &BANDWIDTH, &[BANDWIDTH], "a bandwidth");
        require(reader, &FP16, &PEAKS, "this or another compute peak");
    }
    device.engine = reader.neutral_or(&ENGINE, profile.engine.id());
    let bandwidth = figure(reader, &BANDWIDTH, (id != CUSTOM).then_some(profile.bandwidth_gb_s));
    let peaks = std::array::from_fn(|at| figure(reader, &PEAKS[at], profile.tera_peaks()[at]));
    device.set_tera_peaks(peaks);
    device.bandwidth_gb_s = bandwidth.unwrap_or(profile.bandwidth_gb_s);
    device.power_w = figure(reader, &POWER, profile.power_w);
    device.measured_w = reader.optional(&MEASURED_POWER);
    device.pcie_gb_s = figure(reader, &PCIE, profile.pcie_gb_s);
    read_memory(reader, &mut device);

    if id != CUSTOM && (device.bandwidth(), peaks) != (profile.bandwidth(), profile.tera_peaks()) {
        device.name += ", edited";
    }
    reader.imply(NAME.name, &device.name);
    match reader.optional::<String>(&NAME) {
        Some(name) if name.chars().count() > MAX_NAME_CHARS || name.contains(char::is_control) => {
            reader.refuse(NAME.name, format!("must be {}, on one line", NAME.allowed()));
        }
        Some(name) => device.name = name,
        None => {}
    }
    device
}

/// Its bandwidth only stands in while a missing one is reported.
fn blank() -> Device {
    let name = CUSTOM_NAME.to_owned();
    Device { name, bandwidth_gb_s: 100.0, memory_is_decimal: true, ..Device::default() }
        .with_id(CUSTOM)
}

pub(super) fn figure(reader: &mut Reader, key: &Key, profile: Option<f64>) -> Option<f64> {
    if let Some(value) = profile {
        reader.imply(key.name, value);
    }
    reader.optional(key).or(profile)
}

fn require(reader: &mut Reader, key: &Key, any_of: &[Key], what: &str) {
    if any_of.iter().all(|key| reader.peek(key.name).is_none()) {
        reader.refuse(key.name, format!("a custom device needs {what}, in {}", key.unit));
    }
}

/// A reserve that the user gives replaces the profile's whole rule, its count in GiB included.
fn read_memory(reader: &mut Reader, device: &mut Device) {
    let profile = device.clone();
    if let Some(gb) = figure(reader, &MEMORY, profile.memory_in_use_gb()) {
        (device.memory_gb, device.default_memory_gb) = (vec![gb], None);
    }
    if let Some(gb) = reader.optional(&RESERVE) {
        (device.reserve_gb, device.reserve_share, device.memory_is_decimal) = (gb, 0.0, true);
    }
    // A profile's own reserve may leave nothing of a small memory, and then no model fits.
    let is_full = device.usable_memory().is_some_and(|usable| usable.0 <= 0.0);
    if let Some(gb) = device.memory_in_use_gb().filter(|_| is_full && reader.holds(RESERVE.name)) {
        let reserve = device.reserve_gb;
        let message = format!("a reserve of {reserve} GB leaves nothing of {gb} GB of memory");
        reader.refuse(RESERVE.name, format!("{message}; lower {}", RESERVE.name));
        *device = profile;
        read_memory(reader, device);
    }
}
