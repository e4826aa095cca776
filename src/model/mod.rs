//! A model: a few distinct blocks and a flat pattern of them.

mod block;
mod format;
mod tensor;

pub use block::{Attention, Block, Ends, Ffn, Routing};
pub use format::{Format, Formats, Site};
pub use tensor::{Params, Role, Tensor};

use serde::Serialize;

pub const MAX_LAYERS: u32 = 1_024;
pub const MAX_WIDTH: u32 = 131_072;
pub const MAX_FFN_WIDTH: u32 = 1_048_576;
pub const MAX_HEAD_DIM: u32 = 4_096;
pub const MAX_EXPERTS: u32 = 4_096;
pub const MAX_VOCAB: u32 = 4_194_304;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Model {
    pub name: String,
    pub ends: Ends,
    pub blocks: Vec<Block>,
    /// Each layer's blocks, as indices into `blocks`.
    pub layers: Vec<Vec<usize>>,
}

/// The uses of one block that are stored alike, and so cost the same.
#[derive(Clone, Copy, Debug)]
pub struct Group<'a> {
    pub block: &'a Block,
    pub site: Site,
    pub count: u32,
}

impl Model {
    /// A model whose layers are all the same attention and FFN.
    pub fn uniform(name: String, ends: Ends, depth: u32, attention: Attention, ffn: Ffn) -> Self {
        let blocks = vec![Block::Attention(attention), Block::Ffn(ffn)];
        Self { name, ends, blocks, layers: vec![vec![0, 1]; depth as usize] }
    }

    pub fn depth(&self) -> u32 {
        self.layers.len() as u32
    }

    /// The routing of the layers with the most experts.
    pub fn routing(&self) -> Routing {
        let routings = self.blocks.iter().filter_map(|block| match block {
            Block::Ffn(ffn) => Some(ffn.routing),
            Block::Attention(_) => None,
        });
        routings.max_by_key(|routing| routing.experts).unwrap_or(Routing::DENSE)
    }

    /// The attention and FFN of a model that the loss law describes, or what it has instead.
    pub fn plain_layer(&self) -> Result<(&Attention, &Ffn), &'static str> {
        match self.blocks.as_slice() {
            [Block::Attention(attention), Block::Ffn(ffn)] => Ok((attention, ffn)),
            _ => Err("layers that differ from one another"),
        }
    }

    /// In order of block and then of tier, which is the order in which the search adds them.
    pub fn groups(&self, format: &Format) -> Vec<Group<'_>> {
        let (width, experts) = (self.ends.width, self.routing().experts);
        let mut groups = Vec::new();
        for (index, block) in self.blocks.iter().enumerate() {
            let mut counts = vec![0; format.tiers()];
            for (layer, _) in (0..).zip(&self.layers).filter(|(_, used)| used.contains(&index)) {
                counts[format.tier(layer, self.depth())] += 1;
            }
            let used = counts.into_iter().enumerate().filter(|&(_, count)| count > 0);
            groups.extend(used.map(|(tier, count)| Group {
                block,
                site: Site { width, tier, experts },
                count,
            }));
        }
        groups
    }

    pub fn ends_site(&self, _: &Format) -> Site {
        Site::new(self.ends.width, 0, self.routing().experts)
    }

    pub fn params(&self) -> Params {
        let blocks = self.layers.iter().flatten().map(|&index| &self.blocks[index]);
        blocks.fold(self.ends.params(), |sum, block| sum + block.params(self.ends.width))
    }
}
