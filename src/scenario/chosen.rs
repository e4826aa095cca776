//! What the user chose, as against what came with the device and the workload.

use super::device::{DEVICE, usual_size};
use super::workload::WORKLOAD;
use super::{Key, Kind, Scenario};

impl Scenario {
    /// What this device and workload bring when nothing else is chosen.
    pub fn usual(&self) -> Self {
        let is_profile =
            |name: &str| name == WORKLOAD.name || name.split('.').next() == Some(DEVICE.name);
        Self::salvage(&self.keys.iter().filter(|(name, _)| is_profile(name)).collect()).0
    }

    /// Whether it gives a key another value than `usual` does. A device's figure is always the user's,
    /// unless it came with the choice of the device.
    pub fn departs_from(&self, usual: &Self, key: &Key) -> bool {
        let size = usual_size(&self.device);
        let brought = if key.name.starts_with("device.") { &size } else { &usual.keys };
        self.keys.get(key.name).is_some_and(|value| brought.get(key.name) != Some(value))
    }

    /// A value as its field shows it.
    pub fn in_words(&self, key: &Key) -> String {
        match (key.kind, self.value(key)) {
            (_, "" | "none") => "not set".to_owned(),
            (Kind::Switch, value) => if value == "1" { "on" } else { "off" }.to_owned(),
            (Kind::Choice(choices), value) => {
                choices().iter().find(|(id, _)| *id == value).map_or(value, |it| it.1).to_owned()
            }
            (_, value) => format!("{value} {}", key.unit).trim_end().to_owned(),
        }
    }
}
