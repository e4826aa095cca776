//! Released models, and the families that files are read as.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value as Json;
use strum::{Display, EnumString};
use ts_rs::TS;

use super::{Profiles, embedded};
use crate::model::{Dim, Format, Model, Shape};

pub static MODELS: Profiles<ModelProfile> = embedded!("models");
pub static FAMILIES: Profiles<Json> = embedded!("families");
pub const FAMILY_IDS: &str = include_str!(concat!(env!("OUT_DIR"), "/families.ids"));

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelProfile {
    pub name: String,
    pub maker: String,
    /// The repository whose `config.json` gives the shape or, for a part of a model, a citation.
    pub source: String,
    /// The checkpoint that people run, where that is not the source.
    hub: Option<String>,
    /// The year and month, such as `2025-04`.
    pub release: Option<String>,
    /// As the Hub names it. `other` is the maker's own.
    pub licence: Option<String>,
    #[serde(default)]
    pub answers: Answers,
    /// Whether it takes images although its shape has no vision tower.
    #[serde(default)]
    sees: bool,
    /// The format that it was released in, where that has fewer than 16 bits.
    #[serde(default, deserialize_with = "format")]
    pub native: Option<Format>,
    /// The `model_type` of its config.
    pub family: String,
    #[serde(deserialize_with = "shape")]
    pub shape: Shape,
}

/// The modes that a checkpoint has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answers {
    #[default]
    Direct,
    Thinking,
    Either,
    /// A base model, which continues a text and follows no instructions.
    Untuned,
}

/// Whether a model answers at once, or first writes out its reasoning.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Display, EnumString, Serialize, TS,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    Direct,
    Thinking,
}

impl Answers {
    /// The wanted mode if the checkpoint has it, and else its only one.
    pub fn mode(self, wanted: Mode) -> Mode {
        match self {
            Self::Direct | Self::Untuned => Mode::Direct,
            Self::Thinking => Mode::Thinking,
            Self::Either => wanted,
        }
    }
}

impl ModelProfile {
    /// The format of a model that was released with so few bits that it is not quantised again.
    pub fn only_format(&self) -> Option<&Format> {
        self.native.as_ref().filter(|it| it.main().bits() < 8.0)
    }

    pub fn takes_images(&self) -> bool {
        self.sees || self.shape.get(Dim::VisionLayers) > 0
    }

    /// On Hugging Face, if the model was released on its own.
    pub fn repository(&self) -> Option<&str> {
        Some(self.source.as_str()).filter(|source| !source.contains(' '))
    }

    /// The repository to download: the instruction-tuned checkpoint, if there is one.
    pub fn hub(&self) -> Option<&str> {
        self.hub.as_deref().or_else(|| self.repository())
    }

    pub fn model(&self) -> Model {
        let model = self.shape.build(&self.name).expect("the presets are checked by a test");
        Model { family: Some(self.family.clone()), ..model }
    }
}

fn format<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Format>, D::Error> {
    String::deserialize(deserializer)?.parse().map(Some).map_err(de::Error::custom)
}

/// From the `model.*` keys without their prefix.
pub(super) fn shape<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Shape, D::Error> {
    let mut shape = Shape::default();
    for (name, value) in BTreeMap::<String, Json>::deserialize(deserializer)? {
        let dim = Dim::named(&name).ok_or_else(|| de::Error::unknown_field(&name, &[]))?;
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        shape.set_text(dim, &text).map_err(de::Error::custom)?;
    }
    Ok(shape)
}
