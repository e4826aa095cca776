//! The keys of the optimum, of a table of training runs, and of the roofline analyses.

use std::str::FromStr;

use strum::EnumString;

use super::{Key, Kind, Reader, device, model};
use crate::formats::runs::Quantity;
use crate::model::MAX_WIDTH;

pub const MAX_COMPARED: u32 = 5;
const MS: Kind = Kind::Number(1e-6, 1e15);

pub const MAX_PREFILL_MS: Key = Key::new("max_prefill_ms", "First token", MS)
    .unit("ms")
    .help("A further budget for the continuous optimum, on prefill.");
pub const MAX_STEP_MS: Key = Key::new("max_step_ms", "Decode step", MS)
    .unit("ms")
    .help("A further budget for the continuous optimum, on one decode step.");
pub const WIDTH: Key = Key::new("optimum.width", "Width", Kind::Count(1, MAX_WIDTH))
    .help("The width of the continuous optimum. When absent, the best design's.");
pub const TREND: Key = Key::new(
    "trend",
    "Chart",
    Kind::Choice(|| {
        vec![
            ("layers", "Layers"),
            ("width", "Width"),
            ("ffn-ratio", "FFN ratio"),
            ("experts", "Experts"),
            ("kv-heads", "KV heads"),
        ]
    }),
)
.default("layers")
.help("The part of the shape to follow along the frontier.");
pub const OVERLAY: Key = Key::new(
    "overlay",
    "A frontier for each",
    Kind::Choice(|| vec![("objective", "Objective"), ("format", "Number format")]),
)
.default("objective")
.help("What differs between the overlaid frontiers.");

const fn column(name: &'static str, label: &'static str) -> Key {
    Key::new(name, label, Kind::Text("a column's name, or one number for all runs"))
        .help("Where `fit-law` finds this, if not under its usual name.")
}

/// In the order of [`Quantity::ALL`].
pub const COLUMNS: [Key; 9] = [
    column("runs.layers", "Layers"),
    column("runs.width", "Width"),
    column("runs.ffn_ratio", "FFN ratio"),
    column("runs.active_experts", "Active experts"),
    column("runs.experts", "Experts"),
    column("runs.rho", "Active share ρ"),
    column("runs.kv_dim", "KV size"),
    column("runs.loss", "Loss"),
    column("runs.tokens", "Tokens"),
];
pub const AT_TOKENS: Key =
    Key::new("runs.at_tokens", "Only at tokens", Kind::Text("a count such as 10B")).help(
        "Fits only the runs trained on this many tokens, when the table holds several counts.",
    );
pub const RESAMPLES: Key = Key::new("runs.resamples", "Resamples", Kind::Count(0, 100_000))
    .default("200")
    .help("Refits in the bootstrap, 20 or more. With 0 the law has no band.");

pub const SPAN: Key = Key::new(
    "roofline.phase",
    "Measured over",
    Kind::Choice(|| {
        vec![("request", "Whole request"), ("prefill", "Prefill"), ("decode", "Decode")]
    }),
)
.default("request")
.help("The part of the request whose FLOPs, bytes and time place a model on the roofline.");
pub const MODELS: Key =
    Key::new("roofline.models", "Beside", Kind::Text("up to 5 models, separated by commas"))
        .default("smollm2-135m,llama-3.2-1b,granite-3.1-1b-a400m,qwen3-4b")
        .help("The models to show on one roofline with this one.");
pub const DEVICES: Key =
    Key::new("roofline.devices", "Beside", Kind::Text("up to 5 devices, separated by commas"))
        .default("raspberry-pi-5,apple-m4-10c,rtx-4090")
        .help("The devices whose ridges the sweep shows with this one's.");
pub const SWEEP: Key = Key::new(
    "sweep",
    "Vary",
    Kind::Choice(|| {
        vec![
            ("sequence", "Prompt and output"),
            ("context", "Context length"),
            ("batch", "Batch"),
            ("depth", "Depth"),
            ("format", "Number format"),
            ("attention", "Kind of attention"),
            ("device", "Device"),
        ]
    }),
)
.default("sequence")
.help("What changes from point to point on the roofline.");

pub const KEYS: &[Key] = &{
    let [layers, width, ratio, active, experts, rho, kv_dim, loss, tokens] = COLUMNS;
    [
        MAX_PREFILL_MS,
        MAX_STEP_MS,
        WIDTH,
        TREND,
        OVERLAY,
        layers,
        width,
        ratio,
        active,
        experts,
        rho,
        kv_dim,
        loss,
        tokens,
        AT_TOKENS,
        RESAMPLES,
        SPAN,
        MODELS,
        DEVICES,
        SWEEP,
    ]
};

#[derive(Clone, Debug, PartialEq)]
pub struct Inputs {
    pub max_prefill_ms: Option<f64>,
    pub max_step_ms: Option<f64>,
    pub width: Option<u32>,
    pub trend: Trend,
    pub overlay: Overlay,
    pub columns: Vec<(Quantity, String)>,
    pub at_tokens: Option<f64>,
    pub resamples: u32,
    pub span: Span,
    pub models: Vec<String>,
    pub devices: Vec<String>,
    pub sweep: Sweep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Trend {
    Layers,
    Width,
    FfnRatio,
    Experts,
    KvHeads,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Overlay {
    Objective,
    Format,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Span {
    Request,
    Prefill,
    Decode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Sweep {
    Sequence,
    Context,
    Batch,
    Depth,
    Format,
    Attention,
    Device,
}

pub fn read(reader: &mut Reader) -> Inputs {
    let corrections = Quantity::ALL.into_iter().zip(&COLUMNS);
    Inputs {
        columns: corrections.filter_map(|(of, key)| Some((of, reader.optional(key)?))).collect(),
        max_prefill_ms: reader.optional(&MAX_PREFILL_MS),
        max_step_ms: reader.optional(&MAX_STEP_MS),
        width: reader.optional(&WIDTH),
        trend: reader.neutral(&TREND),
        overlay: reader.neutral(&OVERLAY),
        at_tokens: reader.optional(&AT_TOKENS).map(|Tokens(tokens)| tokens),
        resamples: reader.neutral::<Resamples>(&RESAMPLES).0,
        span: reader.neutral(&SPAN),
        models: several(reader, &MODELS, &model::MODEL),
        devices: several(reader, &DEVICES, &device::DEVICE),
        sweep: reader.neutral(&SWEEP),
    }
}

/// A list of values of another key, or `none`.
fn several(reader: &mut Reader, key: &Key, of: &Key) -> Vec<String> {
    let typed: String = reader.neutral(key);
    let ids = typed.split(',').filter(|id| !id.eq_ignore_ascii_case("none"));
    // The default is checked by a test, which spares every scenario the look-ups.
    if typed == key.default {
        return ids.map(str::to_owned).collect();
    }
    match ids.map(|id| of.canonical(id)).collect::<Result<Vec<_>, _>>() {
        Ok(ids) if ids.len() <= MAX_COMPARED as usize => return ids,
        Ok(_) => reader.refuse(key.name, format!("at most {MAX_COMPARED} can be listed")),
        Err(problem) => reader.refuse(key.name, format!("each {}", problem.message)),
    }
    several(reader, key, of)
}

struct Tokens(f64);
struct Resamples(u32);

impl FromStr for Tokens {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Quantity::Tokens
            .parse(text)
            .map(Self)
            .ok_or("must be a count of tokens, such as 10B or 1e10")
    }
}

impl FromStr for Resamples {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let count = text.parse().ok().filter(|count| !(1..20).contains(count));
        count.map(Self).ok_or("must be 0, or at least 20")
    }
}
