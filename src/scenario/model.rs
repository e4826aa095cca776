//! The keys of the model and its number formats.

use strum::VariantNames;

use super::{Key, Kind, Reader};
use crate::model::{Format, Formats, Model};
use crate::precision::Storage;
use crate::profiles::models::MODELS;

pub const MODEL: Key = Key::new(
    "model",
    "Model",
    Kind::Choice(|| MODELS.iter().map(|(id, it)| (id.as_str(), it.name.as_str())).collect()),
)
.default("qwen2.5-0.5b")
.help("The model to estimate or, in a search, to compare with.")
.resets(&["model."]);
pub const WEIGHTS: Key = Key::new(
    "weights",
    "Weights",
    Kind::Choice(|| Format::VARIANTS.iter().map(|&id| (id, id)).collect()),
)
.help("The number format of the weights.");
pub const KV: Key = Key::new("kv", "KV cache", Kind::Choice(|| vec![("f16", "F16")]))
    .default("f16")
    .help("The number format of the cached keys and values.");

pub const KEYS: &[Key] = &[MODEL, WEIGHTS, KV];

pub fn read(reader: &mut Reader, default_weights: &str) -> (Model, Formats) {
    let model = MODELS[&reader.get::<String>(&MODEL)].model();
    reader.cite(&(model.ends, &model.blocks, model.depth()));
    reader.get::<String>(&KV);
    (model, Formats { weights: reader.get_or(&WEIGHTS, default_weights), cache: Storage::F16 })
}
