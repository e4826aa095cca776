//! Released models.

use serde::Deserialize;

use super::{Profiles, embedded};
use crate::model::{Attention, Ends, Ffn, Model};

pub static MODELS: Profiles<ModelProfile> = embedded!("models");

#[derive(Debug, Deserialize)]
pub struct ModelProfile {
    pub name: String,
    pub source: String,
    layers: u32,
    ends: Ends,
    attention: Attention,
    ffn: Ffn,
}

impl ModelProfile {
    pub fn model(&self) -> Model {
        Model::uniform(self.name.clone(), self.ends, self.layers, self.attention, self.ffn)
    }
}
