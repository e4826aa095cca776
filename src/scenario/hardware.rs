//! The keys of the hardware analyses.

use super::{Key, Reader};

pub const KEYS: &[Key] = &[];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inputs {}

pub fn read(_reader: &mut Reader) -> Inputs {
    Inputs {}
}
