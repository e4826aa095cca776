//! The keys of the runtime.

use super::{Key, Kind, Reader};
use crate::hardware::{Device, Runtime};

pub const RUNTIME: Key =
    Key::new("runtime", "Runtime", Kind::Choice(|| vec![("ideal", "Ideal roofline")]))
        .default("ideal")
        .help("The software that runs the model. The ideal roofline is a floor that none reaches.");

pub const KEYS: &[Key] = &[RUNTIME];

/// The runtime, and the weight format to use when none is named.
pub fn read(reader: &mut Reader, _device: &mut Device) -> (Runtime, &'static str) {
    reader.get::<String>(&RUNTIME);
    (Runtime::ideal(), "f16")
}
