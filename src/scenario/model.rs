//! The keys of the model and its number formats.

use std::sync::LazyLock;

use super::key::{Counted, readings, two_readings};
use super::{Key, Keys, Kind, Reader, Scenario, calibration, display, hardware, space};
use crate::formats::family::Family;
use crate::formats::text::printable;
use crate::hardware::Runtime;
use crate::model::{Dim, FileTypes, Format, Formats, Model, Shape, ShapeError, Values};
use crate::profiles::models::{MODELS, ModelProfile};

pub const VIEW: &str = "model";
pub const CUSTOM: &str = "custom";
const CUSTOM_NAME: &str = "Custom model";
const LONGEST_NAME: usize = 60;
const MOST_WARNING_BYTES: usize = 2_000;

pub const MODEL: Key = Key::new("model", "Model", Kind::Choice(models))
    .default("qwen2.5-0.5b")
    .help("The model to estimate or, in a search, to compare with.")
    .resets(&["model.", "speculate.model"]);
pub const NAME: Key =
    Key::new("model.name", "Name", Kind::Text("any text")).help("What to call the model.");
pub const FILE: Key = Key::new("model.file", "Tensor types", Kind::Text("as an import writes it"))
    .help("How an imported file stores its tensors. It holds while weights is the file's format.");
const WARNINGS: Key =
    Key::new("model.warnings", "Import warnings", Kind::Text("a warning on each line"))
        .help("What the import had to say of this model, which then goes with every result.");
pub const TYPE: Key = Key::new("model.type", "Family", Kind::Text("a model_type, or gguf:NAME"))
    .help("The family of an imported model, which decides the runtimes that can run it.");
pub const FAMILY: Key = Key::new(
    "model.family",
    "Read as",
    Kind::Choice(|| Family::model_types().into_iter().map(|name| (name, name)).collect()),
)
.help("The family to import a file as, if its own is unknown.");
pub const WEIGHTS: Key = Key::new("weights", "Weights", Kind::Choice(|| choices(&WEIGHT_NAMES)))
    .help("The number format of the weights. AWQ, GPTQ and MLX take a group size: int4-awq-g64.");
pub const KV: Key = Key::new("kv", "KV cache", Kind::Choice(|| choices(&CACHE_NAMES)))
    .default("f16")
    .help("The number format of the cached keys and values.");

const NAMED: [Key; 8] = [MODEL, WEIGHTS, KV, NAME, TYPE, FAMILY, FILE, WARNINGS];

pub const KEYS: &[Key] = &{
    let (mut keys, mut at) = ([MODEL; NAMED.len() + Dim::ALL.len()], 0);
    while at < keys.len() {
        keys[at] = if at < NAMED.len() { NAMED[at] } else { key(Dim::ALL[at - NAMED.len()]) };
        at += 1;
    }
    keys
};

/// What a shape's keys always say, so that they can be read without the manual.
const SPELT_OUT: [Dim; 5] = [Dim::Layers, Dim::Width, Dim::Vocab, Dim::Tied, Dim::FfnWidth];

type Names = LazyLock<Vec<[String; 2]>>;
static WEIGHT_NAMES: Names = LazyLock::new(|| names(&Format::offered()));
static CACHE_NAMES: Names = LazyLock::new(|| names(&Format::offered_for_cache()));

pub const fn key(dim: Dim) -> Key {
    let spec = dim.spec();
    let kind = match (spec.values, spec.scope.is_per_layer()) {
        (Values::Range(least, most), false) => Kind::Count(least, most),
        (Values::Switch, false) => Kind::Switch,
        (Values::AutoOr(_), false) => Kind::Text("a whole number, or auto"),
        (Values::Letters(_), _) => Kind::Text("a letter for each layer"),
        (Values::Range(..), true) => Kind::Text("a whole number, or a list by layer"),
        (Values::Switch, true) => Kind::Text("0 or 1, or a list by layer"),
        (Values::AutoOr(_), true) => Kind::Text("a whole number, auto, or a list by layer"),
    };
    Key::new(spec.key, spec.label, kind).help(spec.help)
}

pub fn read(reader: &mut Reader, runtime: &Runtime, default_weights: &str) -> (Model, Formats) {
    let preset = MODELS.get(&reader.get::<String>(&MODEL));
    let base = preset.map(|preset| preset.shape.clone()).unwrap_or_default();
    reader.cite(&base.keys().collect::<Vec<_>>());
    let mut shape = base.clone();
    for &dim in Dim::ALL {
        let key = key(dim);
        reader.imply(key.name, base.text(dim));
        match reader.optional::<String>(&key).map(|text| set_typed(&mut shape, dim, &text)) {
            Some(Ok(())) => reader.write(key.name, shape.text(dim)),
            Some(Err(error)) => reader.refuse(key.name, error),
            None => {}
        }
    }
    let mut model = build(reader, &mut shape, &base);
    model.name = match (reader.optional::<String>(&NAME), preset) {
        (Some(name), _) => tidy_name(&name),
        (None, Some(preset)) if shape == base => preset.name.clone(),
        (None, Some(preset)) => format!("{} (edited)", preset.name),
        (None, None) => CUSTOM_NAME.to_owned(),
    };
    reader.imply(NAME.name, &model.name);
    let typed_family =
        reader.optional::<String>(&TYPE).map(|it| tidy_name(&it).to_ascii_lowercase());
    model.family = typed_family.or_else(|| Some(preset?.family.clone()));
    model.file = reader.optional::<FileTypes>(&FILE);
    let released = brought_format(reader.typed(), runtime);
    let stored = model.file.as_ref().map(|file| &file.format).or(released).map(Format::to_string);
    let weights = format(reader, &WEIGHTS, stored.as_deref().unwrap_or(default_weights));
    (model, Formats { weights, cache: format(reader, &KV, KV.default).main() })
}

pub(super) fn read_warnings(reader: &mut Reader) -> Vec<String> {
    let text: String = reader.optional(&WARNINGS).unwrap_or_default();
    text.lines().map(printable).collect()
}

/// The change that keeps an import's warnings with its model, as far as a link has room for them.
pub fn warning_of(warnings: &[String]) -> Keys {
    let mut room = MOST_WARNING_BYTES;
    let fits = |it: &&String| room.checked_sub(it.len()).map(|left| room = left).is_some();
    let lines: Vec<_> = warnings.iter().filter(fits).map(|it| it.replace('\n', " ")).collect();
    Keys::default().with(WARNINGS.name, lines.join("\n"))
}

/// Sets a dimension to a list by layer, or to one number as people write it: `11,008` or `8k`.
fn set_typed(shape: &mut Shape, dim: Dim, text: &str) -> Result<(), String> {
    let Err(error) = shape.set_text(dim, text) else { return Ok(()) };
    let [number] = readings(text, "", Counted::Size)[..] else { return Err(error.to_string()) };
    let (number, list) = (number.to_string(), format!("1x{text}"));
    let is_list_too = dim.spec().scope.is_per_layer() && text.contains(',') && !text.contains(",0");
    match shape.clone().set_text(dim, &number) {
        Ok(()) if is_list_too => {
            Err(two_readings(text, &number, &list) + ", which is a list by layer")
        }
        Ok(()) => shape.set_text(dim, &number).map_err(|error| error.to_string()),
        Err(_) => Err(error.to_string()),
    }
}

/// The scenario's model, as its keys describe it.
pub fn shape(scenario: &Scenario) -> Shape {
    let mut shape = Shape::default();
    for &dim in Dim::ALL {
        shape.set_text(dim, scenario.value(&key(dim))).expect("a scenario's keys are valid");
    }
    shape
}

/// The change that makes this shape the model.
pub fn adopt(shape: &Shape, name: &str) -> Keys {
    let mut change = choose(CUSTOM).with(NAME.name, tidy_name(name));
    let spelt_out = SPELT_OUT.into_iter().filter(|&dim| shape.uses(dim));
    change.extend(spelt_out.map(|dim| (dim.spec().key, shape.text(dim))).chain(shape.keys()));
    change
}

/// The change that shows a preset, in place of any edits and any selected design.
pub fn choose(id: &str) -> Keys {
    [(MODEL.name, id), ("model.", ""), ("design", "")].into_iter().collect()
}

/// Drops edits until the rest agree with one another, and says why of each.
fn build(reader: &mut Reader, shape: &mut Shape, base: &Shape) -> Model {
    loop {
        let ShapeError { dim, message } = match shape.build("") {
            Ok(model) if !lacks_experts(shape, base) => return model,
            Ok(_) => ShapeError {
                dim: Dim::ActiveExperts,
                message: "is more than the 1 expert; set model.experts as well".to_owned(),
            },
            Err(error) => error,
        };
        let edits: Vec<_> =
            Dim::ALL.iter().copied().filter(|&it| shape.text(it) != base.text(it)).collect();
        let without = |edit: Dim| shape.clone().with_value_of(edit, base);
        let blamed = (edits.iter().find(|&&edit| edit == dim))
            .or_else(|| edits.iter().find(|&&edit| without(edit).build("").is_ok()))
            .map_or_else(|| edits[0], |&edit| edit);
        let clash = format!("does not go with {}: {message}", dim.spec().key);
        reader.refuse(blamed.spec().key, if blamed == dim { message } else { clash });
        *shape = without(blamed);
    }
}

/// Whether an edit asks for several active experts of a dense model.
fn lacks_experts(shape: &Shape, base: &Shape) -> bool {
    let active = shape.get(Dim::ActiveExperts);
    active > 1 && base.get(Dim::ActiveExperts) == 1 && !shape.uses(Dim::ActiveExperts)
}

/// Any format that can be named, whether or not the key offers it.
fn format(reader: &mut Reader, key: &Key, default: &str) -> Format {
    match reader.peek(key.name).map(str::parse::<Format>) {
        Some(Ok(format)) => {
            reader.write(key.name, &format);
            format
        }
        _ => reader.get_or(key, default),
    }
}

fn tidy_name(name: &str) -> String {
    match printable(name).chars().take(LONGEST_NAME).collect::<String>().trim() {
        "" => CUSTOM_NAME.to_owned(),
        name => name.to_owned(),
    }
}

fn models() -> Vec<(&'static str, &'static str)> {
    let presets = MODELS.iter().map(|(id, preset)| (id.as_str(), preset.name.as_str()));
    presets.chain([(CUSTOM, CUSTOM_NAME)]).collect()
}

fn names(formats: &[Format]) -> Vec<[String; 2]> {
    formats.iter().map(|format| [format.to_string(), format.label()]).collect()
}

fn choices(names: &'static Names) -> Vec<(&'static str, &'static str)> {
    names.iter().map(|[id, label]| (id.as_str(), label.as_str())).collect()
}

/// The own format of the model that these keys ask about. A model that only stands beside new
/// designs brings none, because the designs are timed in the same format.
pub(super) fn brought_format(keys: &Keys, runtime: &Runtime) -> Option<&'static Format> {
    let value = |key: &Key| key.canonical(keys.get(key.name)?).ok();
    let is_subject = match value(&display::VIEW)?.as_str() {
        VIEW | calibration::VIEW => true,
        hardware::VIEW => value(&hardware::RANK_BY)?.parse() == Ok(hardware::RankBy::Model),
        _ => false,
    };
    let preset = MODELS.get(&value(&MODEL)?)?;
    own_format(preset, runtime).filter(|_| is_subject && value(&space::DESIGN).is_none())
}

/// The format in which a preset is run whatever the runtime's usual one, if it has such a format.
pub fn own_format<'a>(preset: &'a ModelProfile, runtime: &Runtime) -> Option<&'a Format> {
    preset.only_format().filter(|it| !runtime.is_ideal() && runtime.runs(it))
}
