//! The keys of the loss law.

use super::{Key, Kind, Reader};
use crate::law::Law;
use crate::profiles::LAWS;

pub const LAW: Key =
    Key::new("law", "Loss law", Kind::Choice(|| vec![("paper", "Sun et al. 2026")]))
        .default("paper")
        .help("The formula that predicts a shape's loss.");

pub const KEYS: &[Key] = &[LAW];

pub fn read(reader: &mut Reader) -> Law {
    LAWS[&reader.get::<String>(&LAW)].clone()
}
