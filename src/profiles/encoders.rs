//! Vision encoders, for models that have none of their own.

use serde::Deserialize;

use super::{Profiles, embedded};
use crate::model::{Shape, Vision};

pub static ENCODERS: Profiles<Encoder> = embedded!("encoders");

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Encoder {
    pub name: String,
    pub source: String,
    pub towers: Vec<Tower>,
}

#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub struct Tower {
    #[serde(deserialize_with = "super::models::shape")]
    pub shape: Shape,
}

impl Encoder {
    pub fn towers(&self) -> Vec<Vision> {
        let built = self.towers.iter().map(|tower| tower.shape.vision().ok().flatten());
        built.collect::<Option<_>>().expect("the encoders are checked by a test")
    }
}
