//! What each operator computes and moves, on no device in particular.
//!
//! A multiply-add is two FLOPs. Norm weights, biases, QK-norm, rotary embeddings and the final
//! norm take no time, and the embedding lookup streams no table.

use crate::model::{Attention, Block, Ends, Ffn, Formats, Routing, Site, Tensor};
use crate::precision::{ACTIVATION, Arithmetic, Storage};
use crate::units::{Bytes, Flops};
use crate::workload::Stage;

/// One operator over a run of passes, along which its work is affine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operator {
    pub name: &'static str,
    pub class: Class,
    pub passes: f64,
    pub first: Work,
    pub last: Work,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Matmul(Weights),
    Attention { flops_per_score: f64 },
    Elementwise,
}

/// The weights that a matmul reads in one pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights {
    /// Of the first tensor, where they differ.
    pub storage: Storage,
    pub elements: f64,
    pub bytes: Bytes,
    /// Whether they are routed experts'.
    pub routed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Work {
    pub flops: Flops,
    pub bytes: Bytes,
}

/// The output head's name among the operators.
pub const HEAD: &str = "output head";

impl Operator {
    fn steady(name: &'static str, class: Class, stage: &Stage, work: Work) -> Self {
        Self { name, class, passes: stage.passes, first: work, last: work }
    }

    pub fn arithmetic(&self) -> Arithmetic {
        match self.class {
            Class::Matmul(weights) => weights.storage.arithmetic(),
            Class::Attention { .. } | Class::Elementwise => Arithmetic::Fp16,
        }
    }

    /// Summed over the passes.
    pub fn work(&self) -> Work {
        Work {
            flops: (self.first.flops + self.last.flops) * (self.passes / 2.0),
            bytes: (self.first.bytes + self.last.bytes) * (self.passes / 2.0),
        }
    }
}

/// Counts blocks at one site, in one pair of formats.
#[derive(Clone, Copy)]
pub struct Counter<'a> {
    pub formats: &'a Formats,
    pub site: Site,
}

impl Counter<'_> {
    pub fn block(&self, block: &Block, stage: &Stage, mut emit: impl FnMut(Operator)) {
        emit(elementwise("norm", stage, stage.rows() * f64::from(self.site.width), 4.0));
        match block {
            Block::Attention(attention) => self.attention(attention, stage, emit),
            Block::Ffn(ffn) => self.ffn(ffn, stage, emit),
        }
    }

    pub fn ends(&self, ends: &Ends, stage: &Stage, mut emit: impl FnMut(Operator)) {
        if stage.scores {
            emit(self.matmul(HEAD, stage, stage.sequences, &[ends.head()], 1.0));
        }
    }

    /// Every copy of a tensor, as stored.
    pub fn stored_bytes(&self, tensor: &Tensor) -> Bytes {
        self.formats.weights.storage(tensor, self.site).bytes(tensor.params().total)
    }

    pub fn ends_bytes(&self, ends: &Ends) -> Bytes {
        let mut bytes = Bytes::ZERO;
        ends.tensors(|tensor| bytes += self.stored_bytes(&tensor));
        bytes
    }

    /// One sequence's cache at this context length.
    pub fn cache_bytes(&self, block: &Block, context: f64, reserves_windows: bool) -> Bytes {
        match block {
            Block::Attention(attention) => {
                let window = attention.window.filter(|_| !reserves_windows);
                let tokens = window.map_or(context, |window| context.min(f64::from(window)));
                self.formats.cache.bytes(2.0 * tokens * f64::from(attention.kv_dim()))
            }
            Block::Ffn(_) => Bytes::ZERO,
        }
    }

    /// One sequence's recurrent state, which does not grow with the context.
    pub fn state_bytes(&self, _block: &Block) -> Bytes {
        Bytes::ZERO
    }

    fn attention(&self, attention: &Attention, stage: &Stage, mut emit: impl FnMut(Operator)) {
        let (width, rows) = (self.site.width, stage.rows());
        emit(self.matmul("QKV", stage, rows, &attention.qkv(width), 1.0));
        let window = attention.window.map_or(f64::INFINITY, f64::from);
        let work = |pass: f64| {
            let past = stage.past + pass * stage.tokens;
            let pairs = stage.sequences * visible_pairs(past, stage.tokens, window);
            let read = stage.sequences * (past.min(window - 1.0) + stage.tokens);
            let (heads, head_dim) = (f64::from(attention.heads), f64::from(attention.head_dim));
            Work {
                flops: Flops(pairs * heads * (4.0 * head_dim + 5.0)),
                bytes: ACTIVATION * (2.0 * rows * heads * head_dim)
                    + self.formats.cache.bytes(2.0 * read * f64::from(attention.kv_dim())),
            }
        };
        for (start, end) in affine_pieces(stage, window) {
            let (first, last) = (work(start), work(end - 1.0));
            let class =
                Class::Attention { flops_per_score: 4.0 * f64::from(attention.head_dim) + 5.0 };
            emit(Operator { name: "attention", class, passes: end - start, first, last });
        }
        emit(self.matmul("attention output", stage, rows, &[attention.output(width)], 1.0));
    }

    fn ffn(&self, ffn: &Ffn, stage: &Stage, mut emit: impl FnMut(Operator)) {
        let width = self.site.width;
        if let Some(router) = ffn.router(width) {
            emit(self.matmul("router", stage, stage.rows(), &[router], 1.0));
        }
        let rows = stage.rows() * f64::from(ffn.routing.active);
        let copies = experts_read(ffn.routing, stage.rows());
        emit(self.matmul("gate and up", stage, rows, &ffn.gate_and_up(width), copies));
        emit(elementwise("activation", stage, rows * f64::from(ffn.width), 3.0));
        emit(self.matmul("down", stage, rows, &[ffn.down(width)], copies));
    }

    /// `rows` vectors through tensors that share their input, reading `copies` of each.
    #[inline]
    fn matmul(
        &self,
        name: &'static str,
        stage: &Stage,
        rows: f64,
        tensors: &[Tensor],
        copies: f64,
    ) -> Operator {
        let storage = |tensor| self.formats.weights.storage(tensor, self.site);
        let inputs = f64::from(tensors[0].inputs);
        let outputs: f64 = tensors.iter().map(|tensor| f64::from(tensor.outputs)).sum();
        let stored: Bytes = tensors.iter().map(|it| storage(it).bytes(it.elements())).sum();
        let weights = Weights {
            storage: storage(&tensors[0]),
            elements: copies * inputs * outputs,
            bytes: stored * copies,
            routed: tensors[0].copies > 1,
        };
        let work = Work {
            flops: Flops(2.0 * rows * inputs * outputs),
            bytes: weights.bytes + ACTIVATION * (rows * (inputs + outputs)),
        };
        Operator::steady(name, Class::Matmul(weights), stage, work)
    }
}

/// Five FLOPs an element, and `touches` reads and writes of it.
fn elementwise(name: &'static str, stage: &Stage, elements: f64, touches: f64) -> Operator {
    let work = Work { flops: Flops(5.0 * elements), bytes: ACTIVATION * (touches * elements) };
    Operator::steady(name, Class::Elementwise, stage, work)
}

/// The expected number of distinct experts that `tokens` uniformly routed tokens visit.
pub fn experts_read(routing: Routing, tokens: f64) -> f64 {
    f64::from(routing.experts) * (1.0 - (1.0 - routing.sparsity()).powi(tokens as i32))
}

/// The query-key pairs that the causal mask and the window leave to one sequence.
fn visible_pairs(past: f64, tokens: f64, window: f64) -> f64 {
    let growing = (window - past).clamp(0.0, tokens);
    growing * past
        + growing * (growing + 1.0) / 2.0
        + (tokens - growing) * window.min(past + tokens)
}

/// The ranges of passes before the window fills, while it does, and after.
fn affine_pieces(stage: &Stage, window: f64) -> impl Iterator<Item = (f64, f64)> {
    let filling = ((window - stage.past) / stage.tokens).floor().clamp(0.0, stage.passes);
    let full = ((window - 1.0 - stage.past) / stage.tokens).ceil().clamp(filling, stage.passes);
    [(0.0, filling), (filling, full), (full, stage.passes)].into_iter().filter(|(a, b)| a < b)
}
