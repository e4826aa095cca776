//! A model from the header of a GGUF file, or of the parts of a split one.

mod header;
mod types;

pub use header::MAGIC;

use std::collections::BTreeMap;
use std::io::Read;

use serde_json::{Map, Value as Json};

use super::family::{
    Advice, Entry, Family, FamilyReading, GGUF, ImportError, Imported, Origin, Source, build,
    refuse_encoders, refuse_unread,
};
use crate::model::{Dim, MAX_LAYERS, Model, Shape};
use crate::order::inserted;
use header::{Allowance, Header, TensorInfo};

/// The share of a file's parameters that the blocks may fail to account for.
const TOLERANCE: f64 = 0.005;

const ARCHITECTURE: &str = "general.architecture";

/// The names of all the parts, given the name of one, such as `x-00001-of-00003.gguf`.
pub fn part_names(name: &str) -> Option<Vec<String>> {
    let (before, count) = name.strip_suffix(".gguf")?.rsplit_once("-of-")?;
    let (stem, part) = before.rsplit_once('-')?;
    let parts: u16 = count.parse().ok().filter(|_| count.len() == 5 && part.len() == 5)?;
    Some((1..=parts).map(|part| format!("{stem}-{part:05}-of-{count}.gguf")).collect())
}

/// A file of an unknown family is read as the `chosen` one, if there is one.
pub fn import(files: Vec<impl Read>, chosen: Option<&str>) -> Result<Imported, ImportError> {
    let mut warnings = Vec::new();
    let Header { metadata, tensors } = join(headers(files, &mut warnings)?)?;
    let architecture = metadata.get(ARCHITECTURE).and_then(Json::as_str).unwrap_or_default();
    let family = family(architecture, chosen, &mut warnings)?;
    let (keys, layers) = keys(&metadata, &tensors, architecture);
    let by_layer = inserted(layers.iter().map(|(&layer, keys)| (layer, keys)));
    let sources = [Source { by_layer, ..Source::new(family, &keys, "") }];
    // The tensors show everything but a loop over the layers.
    refuse_unread(&sources[0], false)?;
    let mut reading = FamilyReading::of(&sources)?;
    let model = build(&reading.shape)?;
    check_accounted_for(&model, &reading.shape, &tensors)?;

    // The formulas ask after every tensor that a layer might have.
    reading.entries.retain(|entry| entry.origin != Origin::Unset);
    reading.entries.insert(0, Entry::new(ARCHITECTURE, &architecture.into(), Origin::Read));
    let listed = metadata.iter().map(|(key, value)| (own_key(key, architecture).to_owned(), value));
    let file = types::record(&model, &tensors);
    if tensors.iter().any(|it| place(&it.name).layer.is_some_and(|layer| layer >= model.depth())) {
        warnings
            .push("Its multi-token-prediction layers take memory here, and no time.".to_owned());
    }
    Ok(Imported {
        name: metadata.get("general.name").and_then(Json::as_str).map(str::to_owned),
        family: architecture.to_owned(),
        model_type: format!("{GGUF}{architecture}"),
        entries: reading.account(listed),
        shape: reading.shape,
        file: Some(file),
        warnings,
    })
}

/// The headers of the model's files, without those of any files that only accompany it.
fn headers(files: Vec<impl Read>, warnings: &mut Vec<String>) -> Result<Vec<Header>, ImportError> {
    let (mut headers, mut companions, mut allowance) =
        (Vec::new(), Vec::new(), Allowance::default());
    for mut file in files {
        let header = Header::read(&mut file, &mut allowance)?;
        match companion(&header) {
            Some(kind) => companions.push(kind),
            None => headers.push(header),
        }
    }
    if let (Some(kind), true) = (companions.first(), headers.is_empty()) {
        return Err(ImportError::Companion { kind, needed: "the model's own GGUF" });
    }
    warnings
        .extend(companions.iter().map(|kind| format!("One file is {kind}. It is not counted.")));
    Ok(headers)
}

/// What a GGUF holds, if it is not a language model.
fn companion(header: &Header) -> Option<&'static str> {
    let text = |key| header.metadata.get(key).and_then(Json::as_str);
    match (text("general.type"), text(ARCHITECTURE)) {
        (Some("mmproj"), _) | (_, Some("clip")) => {
            Some("an mmproj, a model's vision or audio tower")
        }
        (Some("adapter"), _) => Some("a LoRA adapter"),
        (Some("imatrix"), _) => Some("an importance matrix"),
        _ => None,
    }
}

/// The first part's metadata with every part's tensors.
fn join(headers: Vec<Header>) -> Result<Header, ImportError> {
    let number = |header: &Header, key| header.metadata.get(key).and_then(Json::as_u64);
    let mut parts = BTreeMap::new();
    for header in headers {
        if parts.insert(number(&header, "split.no").unwrap_or(0), header).is_some() {
            return Err(ImportError::NotOneModel);
        }
    }
    let count = parts.values().find_map(|it| number(it, "split.count")).unwrap_or(1).max(1);
    if let Some(missing) = (0..count).find(|part| !parts.contains_key(part)) {
        return Err(ImportError::MissingPart { part: missing + 1, parts: count });
    }
    let is_whole = parts.len() as u64 == count;
    let mut parts = parts.into_values();
    let mut whole = parts.next().ok_or(ImportError::NotOneModel)?;
    whole.tensors.extend(parts.flat_map(|part| part.tensors));
    let stated = number(&whole, "split.tensors.count");
    if !is_whole || stated.is_some_and(|stated| stated != whole.tensors.len() as u64) {
        return Err(ImportError::NotOneModel);
    }
    Ok(whole)
}

fn family(
    architecture: &str,
    chosen: Option<&str>,
    warnings: &mut Vec<String>,
) -> Result<Family, ImportError> {
    refuse_encoders(architecture)?;
    let named = |name: &str| Family::named(&format!("{GGUF}{name}"));
    if let Some(family) = named(architecture) {
        return Ok(family);
    }
    let (what, plain) = (format!("`{architecture}`"), "llama");
    let Some(chosen) = chosen else {
        return Err(ImportError::UnknownFamily { what, advice: Advice::ReadAs(plain) });
    };
    warnings.push(format!(
        "Rafter read {what} as `{chosen}`. Check its windows: no tensor shows them."
    ));
    let family = named(chosen.trim_end_matches("_text")).or_else(|| named(plain));
    Ok(family.expect("the table has llama"))
}

/// A tensor's layer, if it is in one, and its name there.
struct Place<'a> {
    layer: Option<u32>,
    name: &'a str,
}

fn place(name: &str) -> Place<'_> {
    let name = name.strip_suffix(".weight").unwrap_or(name);
    let in_layer = name.strip_prefix("blk.").and_then(|rest| rest.split_once('.'));
    match in_layer.and_then(|(layer, name)| Some((layer.parse().ok()?, name))) {
        Some((layer, name)) => Place { layer: Some(layer), name },
        None => Place { layer: None, name },
    }
}

fn own_key<'a>(key: &'a str, architecture: &str) -> &'a str {
    key.strip_prefix(architecture).and_then(|rest| rest.strip_prefix('.')).unwrap_or(key)
}

/// The header as the formulas see it: the model's keys, and each layer's.
fn keys(
    metadata: &Map<String, Json>,
    tensors: &[TensorInfo],
    architecture: &str,
) -> (Json, BTreeMap<u32, Json>) {
    let (mut model, mut layers) = (Json::Null, BTreeMap::<u32, Json>::new());
    for (key, value) in metadata.iter().filter(|(key, _)| key.starts_with(architecture)) {
        let key = own_key(key, architecture);
        match value.as_array() {
            Some(values) => {
                for (layer, value) in (0..MAX_LAYERS).zip(values) {
                    layers.entry(layer).or_default()[key] = value.clone();
                }
            }
            None => model[key] = value.clone(),
        }
    }
    let width = model["embedding_length"].as_u64();
    for tensor in tensors {
        let Place { layer, name } = place(&tensor.name);
        let (keys, norms) = match layer {
            Some(layer) => (layers.entry(layer).or_default(), "norms"),
            None => (&mut model, "end_norms"),
        };
        keys[name] = tensor.sizes.clone().into();
        let is_inner = ["attn_q", "attn_k", "ssm_"].iter().any(|it| name.starts_with(it));
        let is_norm = name.contains("norm") && !name.contains("bias") && !is_inner;
        if is_norm && width == Some(tensor.elements()) {
            keys[norms] = (keys[norms].as_u64().unwrap_or(0) + 1).into();
        }
    }
    (model, layers)
}

/// Refuses a file with weights that the blocks leave out, which would make every time too short.
fn check_accounted_for(
    model: &Model,
    shape: &Shape,
    tensors: &[TensorInfo],
) -> Result<(), ImportError> {
    let in_model = |it: &&TensorInfo| match place(&it.name) {
        // A layer that shares a cache may still carry the projections that it never uses.
        Place { layer: Some(at), name: "attn_k" | "attn_v" }
            if shape.at(Dim::SharedKv, at) == 1 =>
        {
            false
        }
        Place { layer, .. } => layer.is_none_or(|at| at < model.depth()),
    };
    let held: f64 = tensors.iter().filter(in_model).map(|it| it.elements() as f64).sum();
    let counted = model.params().total;
    if (held - counted).abs() <= TOLERANCE * counted {
        return Ok(());
    }
    let is_unknown = |it: &&TensorInfo| types::roles(place(&it.name).name, true, false).is_empty();
    let largest = tensors.iter().filter(in_model).filter(is_unknown).max_by_key(|it| it.elements());
    let example =
        largest.map_or(String::new(), |it| format!(", and has no block for `{}`", it.name));
    let reason =
        format!("its tensors hold {held} parameters where Rafter counts {counted}{example}");
    Err(ImportError::Unsupported(reason))
}
