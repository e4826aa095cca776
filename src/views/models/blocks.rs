//! The blocks that a model is made of, and what each holds.

use crate::answer::models::{Share, shares};
use crate::model::{Block, Ends, StateKind, Vision};
use crate::report::{Column, Part, Report, Row, Table, Value, count, grouped, significant};
use crate::scenario::{Problem, Scenario};
use crate::text;

pub const TITLE: &str = "What the model is made of";

pub fn report(scenario: &Scenario) -> Result<Report, Problem> {
    let model = scenario.subject();
    let shares = shares(scenario, &model)?;
    let stored: f64 = shares.iter().map(|share| share.cost.weights.0).sum();
    let columns = vec![
        Column::new("Block", ""),
        Column::new("Layers", ""),
        Column::new("Parameters", ""),
        Column::new("Weights", "bytes"),
        Column::new("Cache", "bytes").explained("KV cache or recurrent state, for this request."),
    ];
    let rows = shares.iter().map(|share| row(share, &model.ends)).collect();
    let (format, bits) =
        (&scenario.formats.weights, significant(8.0 * stored / model.params().total));
    let is_file = model.file.as_ref().is_some_and(|file| file.format == *format);
    let whose = if is_file { "As the imported file stores it" } else { "In this model" };
    let mut report = vec![
        Part::Table(Table::new("blocks", TITLE, columns, rows)),
        Part::Paragraph(text![format!(
            "{whose}, {} comes to {bits} bits a weight.",
            format.label()
        )]),
    ];
    report.extend(model.vision.as_ref().map(tower));
    Ok(report)
}

fn row(share: &Share, ends: &Ends) -> Row {
    let blank_if_zero = |size: f64, value: fn(f64) -> Value| {
        if size > 0.0 { value(size) } else { Value::text("") }
    };
    Row::new(vec![
        Value::text(share.block.map_or_else(|| describe_ends(ends), |block| describe(&block))),
        blank_if_zero(share.layers.into(), Value::whole),
        Value::count(share.params.total),
        Value::bytes(share.cost.weights.0),
        blank_if_zero((share.cost.cache + share.cost.state).0, Value::bytes),
    ])
}

fn describe(block: &Block) -> String {
    let window = |it: Option<u32>| it.map_or(String::new(), |it| format!(", window {it}"));
    match block {
        Block::Attention(it) => {
            let kv =
                if it.shared_kv { "shared KV".to_owned() } else { format!("{} KV", it.kv_heads) };
            format!("Attention {} × {}, {kv}{}", it.heads, it.head_dim, window(it.window))
        }
        Block::Latent(it) => {
            format!(
                "Latent attention, {} heads, caches {}{}",
                it.heads,
                it.cached_dim(),
                window(it.window)
            )
        }
        Block::State(it) => match it.kind {
            StateKind::Mamba2 => {
                format!("Mamba2 {} × {}, state {}", it.heads, it.head_dim, it.size)
            }
            StateKind::Delta => format!("Linear attention {} × {}", it.heads, it.head_dim),
            StateKind::ShortConv => format!("Convolution over {} tokens", it.kernel),
        },
        Block::Ffn(it) if it.routing.is_dense() => {
            format!("{} FFN, {} wide", if it.gated { "Gated" } else { "Two-matrix" }, it.width)
        }
        Block::Ffn(it) => {
            let shared = if it.shared_width > 0 { ", and shared" } else { "" };
            format!(
                "{} of {} experts, {} wide{shared}",
                it.routing.active, it.routing.experts, it.width
            )
        }
        Block::LayerInput(it) => format!("Per-layer input, {} wide", it.embed),
    }
}

fn describe_ends(ends: &Ends) -> String {
    format!("Embeddings and {} head", if ends.tied { "tied" } else { "untied" })
}

fn tower(vision: &Vision) -> Part {
    let [patches, tokens] = [vision.patches(), vision.tokens()].map(|it| grouped(it.into()));
    Part::Paragraph(text![format!(
        "Its vision tower has {} more parameters, in {} layers. It makes an image of {} pixels a \
         side into {patches} patches and {tokens} tokens, and counts when the workload has cameras.",
        count(vision.params()),
        vision.layers,
        vision.image,
    )])
}
