//! A design beside the model that it is compared with, as towers whose area is their parameters.

use crate::model::{Model, Params};
use crate::report::{Axis, Ink, Layer, Patch, Plot, count};

pub const TITLE: &str = "Drawn to scale";

/// The widest layer's share of a tower's place, and the share of a layer's height that is drawn.
const WIDEST: f64 = 0.92;
const SOLID: f64 = 0.84;

/// The parts of a layer from left to right, each with its opacity.
const PARTS: [(&str, f64); 3] = [("Attention", 0.55), ("FFN in use", 1.0), ("Idle experts", 0.2)];

pub fn plot(design: &Model, baseline: &Model) -> Plot {
    let models = [design, baseline];
    let towers = models.map(layers);
    let widths = towers.iter().flatten().map(|layer| layer.iter().sum::<f64>());
    let scale = WIDEST / widths.fold(1.0, f64::max);
    let names = vec!["This design".to_owned(), baseline.name.clone()];
    let alt = format!("The design has {}. {} has {}.", size(design), baseline.name, size(baseline));
    let y = Axis::linear("Layers", "").within(0.0, design.depth().max(baseline.depth()).into());
    let mut plot = Plot::new(TITLE, alt, Axis::categories("Area is parameters", names), y);
    for (place, (model, tower)) in (0..).zip(models.into_iter().zip(&towers)) {
        for (part, (name, opacity)) in PARTS.into_iter().enumerate() {
            let patch = |(level, layer): (usize, &[f64; 3])| {
                let start = layer[..part].iter().sum::<f64>() - layer.iter().sum::<f64>() / 2.0;
                let left = f64::from(place) + scale * start;
                // One tip speaks for a part's whole column.
                let tip = if level == 0 {
                    format!("{}\n{name}: {} in this layer", size(model), count(layer[part]))
                } else {
                    String::new()
                };
                let level = level as f64;
                Patch { x: (left, left + scale * layer[part]), y: (level, level + SOLID), tip }
            };
            let patches =
                tower.iter().enumerate().filter(|it| it.1[part] > 0.0).map(patch).collect();
            let (label, ink) = (name.to_owned(), Ink::Series(place));
            plot.layers.push(Layer::Patches { label, ink, opacity, patches });
        }
    }
    plot
}

/// The parameters of each layer, in the order of [`PARTS`].
fn layers(model: &Model) -> Vec<[f64; 3]> {
    let parts = |blocks: &Vec<usize>| {
        let mut parts = [0.0; 3];
        for block in blocks.iter().map(|&at| &model.blocks[at]) {
            let Params { total, active } = block.params(model.ends.width);
            parts[usize::from(!block.is_mixer())] += active;
            parts[2] += total - active;
        }
        parts
    };
    model.layers.iter().map(parts).collect()
}

fn size(model: &Model) -> String {
    let Params { total, active } = model.params();
    let (depth, width, total, active) =
        (model.depth(), model.ends.width, count(total), count(active));
    format!("{depth} layers × {width} wide, with {active} of {total} parameters in use")
}
