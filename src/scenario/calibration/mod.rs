//! What keeps a calibration true to its speeds, and lets it be added to and taken back.

mod conditions;
mod drift;
mod measured_model;
mod other_models;
mod replaced;
mod run;

pub use conditions::{stored_runs, with_calibration};
pub use drift::without_speeds;
pub use measured_model::MeasuredModel;
pub use replaced::{record_replaced, removal, uncalibrated};
pub use run::MeasuredRun;

pub const VIEW: &str = "calibrate";

use super::runtime::{FIT, MEASURED};
use super::{Key, Keys, Kind, Scenario};

const WRITTEN: Kind = Kind::Text("as `calibrate` writes it");

pub const CONDITIONS: Key = Key::new("runtime.measured_with", "Measured with", WRITTEN)
    .help("The device, settings and imported models that your speeds were measured with.");
pub const REPLACED: Key = Key::new("runtime.replaced", "Replaced settings", WRITTEN)
    .help("The settings that the calibration changed, which return when it is removed.");

pub const KEYS: &[Key] = &[CONDITIONS, REPLACED];

/// What a calibration does that needs the whole scenario, once its terms are in the runtime.
pub(super) fn complete(scenario: &mut Scenario) {
    drift::correct_drift(scenario);
    other_models::widen_other_models(scenario);
}

/// Makes a link's records agree with the calibration that it holds.
pub(super) fn tidy(keys: &mut Keys) {
    if keys.get(FIT.name).is_none() {
        keys.remove(REPLACED.name);
    }
    if keys.get(FIT.name).and(keys.get(MEASURED.name)).is_none() {
        keys.remove(CONDITIONS.name);
    }
    keys.record_conditions();
}
