//! The Hardware view: which chip, or what the next one must have.

mod device;

pub use device::device;

use super::Panel;

pub const PANELS: &[Panel] = &[];
pub const DESIGN_REMEDIES: &[Panel] = &[];
pub const MODEL_REMEDIES: &[Panel] = &[];
