//! The keys of the device.

use super::{Key, Kind, Reader};
use crate::hardware::Device;
use crate::profiles::DEVICES;

const PEAK: Kind = Kind::Number(1e-6, 1e9);

pub const DEVICE: Key = Key::new("device", "Board", Kind::Choice(choices))
    .default("jetson-agx-orin-64gb")
    .help("A device profile, or `custom`.")
    .resets(&["device.", "runtime", "backend", "weights"]);
pub const BANDWIDTH: Key = Key::new("device.bandwidth_gb_s", "Bandwidth", PEAK).unit("GB/s");
pub const MEMORY: Key = Key::new("device.memory_gb", "Memory", PEAK).unit("GB");
pub const FP16: Key = Key::new("device.fp16_tflops", "FP16 peak", PEAK).unit("TFLOP/s");
pub const INT8: Key = Key::new("device.int8_tops", "INT8 peak", PEAK).unit("TOP/s");

pub const KEYS: &[Key] = &[DEVICE, BANDWIDTH, MEMORY, FP16, INT8];

fn choices() -> Vec<(&'static str, &'static str)> {
    let profiles = DEVICES.iter().map(|(id, device)| (id.as_str(), device.name.as_str()));
    profiles.chain([("custom", "Custom device")]).collect()
}

pub fn read(reader: &mut Reader) -> Device {
    let custom =
        || Device { name: "Custom device".to_owned(), bandwidth_gb_s: 1.0, ..Device::default() };
    let mut device = DEVICES.get(&reader.get::<String>(&DEVICE)).cloned().unwrap_or_else(custom);
    reader.cite(&(device.bandwidth_gb_s, device.fp16_tflops, device.int8_tops));
    device.bandwidth_gb_s = reader.optional(&BANDWIDTH).unwrap_or(device.bandwidth_gb_s);
    device.fp16_tflops = reader.optional(&FP16).or(device.fp16_tflops);
    device.int8_tops = reader.optional(&INT8).or(device.int8_tops);
    if let Some(gb) = reader.optional(&MEMORY) {
        device.memory_gb = vec![gb];
    }
    device
}
