//! A link followed by overrides, as the command line and the JavaScript API take them.

use super::display::VIEW;
use super::{KEYS, Keys, VERSION, pick};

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

    /// The same for a command that starts from the defaults of a view.
    pub fn overridden_in(self, view: Option<&str>, overrides: &Self) -> Self {
        let opens_pick = view == Some(pick::VIEW) && self.get(VERSION.name).is_some();
        let link = if opens_pick { pick::opened(self, &overrides.in_lower_case()) } else { self };
        let mut keys = link.overridden(overrides);
        keys.extend(view.map(|view| (VIEW.name, view)));
        keys
    }

    /// With the names as the key table spells them.
    pub fn in_lower_case(&self) -> Self {
        self.iter().map(|(name, value)| (name.trim().to_ascii_lowercase(), value)).collect()
    }
}
