//! A link followed by overrides, as the command line and the JavaScript API take them.

use super::display::VIEW;
use super::model::{self, MODEL};
use super::{KEYS, Keys, VERSION, hardware, pick};

/// Choices that the page makes afresh for a new device or law, but that a script expects to keep.
const KEPT: [&str; 3] = ["runtime", "weights", "target_loss"];

/// An override of the first would have no effect while the link holds the second.
const SHADOWS: [(&str, &str); 2] = [("model", "design"), ("law.coefficients", "law")];

impl Keys {
    /// This link with other values for some keys.
    ///
    /// Naming another profile drops what the link said of the old one, so that one device's
    /// figures never pass for another's.
    pub fn overridden(mut self, overrides: &Self) -> Self {
        let overrides = overrides.in_lower_case();
        let replaced = KEYS.iter().filter(|key| {
            let values = self.get(key.name).zip(overrides.get(key.name));
            values.is_some_and(|(old, new)| !old.eq_ignore_ascii_case(new.trim()))
        });
        let obsolete: Vec<_> = replaced.flat_map(|key| key.resets).collect();
        for name in obsolete.into_iter().filter(|name| !KEPT.contains(name)) {
            self.remove(name);
        }
        for (_, shadow) in SHADOWS.iter().filter(|(name, _)| overrides.get(name).is_some()) {
            self.remove(shadow);
        }
        for (name, value) in overrides.iter() {
            self.edit(name, value);
        }
        // One spelling of the budget replaces the link's other, but not another override.
        self.extend(overrides.iter());
        self
    }

    /// The same in the Pick view.
    pub fn overridden_for_a_pick(self, overrides: &Self) -> Self {
        let is_by_hand = self.get(VERSION.name).is_none();
        let link = if is_by_hand { self } else { pick::opened(&self, overrides) };
        let mut keys = link.overridden(overrides);
        keys.extend([(VIEW.name, pick::VIEW)]);
        keys
    }

    /// Keys that name a model and no view ask what the Model view does.
    pub fn about_named_model(mut self) -> Self {
        let typed = self.in_lower_case();
        if typed.get(MODEL.name).is_some() && typed.get(VIEW.name).is_none() {
            self.extend([(VIEW.name, model::VIEW)]);
        }
        self
    }

    /// The same keys, asking what the Hardware view does.
    pub fn about_devices(mut self) -> Self {
        self.extend([(VIEW.name, hardware::VIEW)]);
        self
    }

    /// With the names as the key table spells them.
    pub fn in_lower_case(&self) -> Self {
        self.iter().map(|(name, value)| (name.trim().to_ascii_lowercase(), value)).collect()
    }
}
