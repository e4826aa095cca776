//! The time that real kernels take. Every term adds to the ideal time, so the floor holds.

use strum::{EnumCount, VariantArray};

use crate::cost::Peaks;
use crate::cost::count::{Class, CountedOperator, Weights, Work};
use crate::hardware::runtime::{Kernels, Knob, Packing, Term};
use crate::model::{Block, Role, StateKind};
use crate::precision::{Arithmetic, Storage};
use crate::units::{BytesPerSecond, FlopsPerSecond, Seconds};
use crate::workload::Stage;

/// Matrix-vector kernels take a few tokens at a time, and matrix kernels the rest.
const MOST_VECTORS: f64 = 8.0;
/// The FLOPs that a scan hides behind a byte of traffic.
const HIDDEN_FLOPS: f64 = 2.0;

/// A runtime's kernels on one roof, as seconds for each unit of work.
#[derive(Clone, Debug, PartialEq)]
pub struct Rates {
    weight_byte: f64,
    activation_byte: f64,
    cache_byte: f64,
    /// An attention score that is written out and read back.
    score: f64,
    /// At the peak of each arithmetic.
    flop: [f64; Arithmetic::COUNT],
    /// The share of each that a kernel's losses scale with. Halving a peak does not double them.
    kept: [f64; Arithmetic::COUNT],
    /// The least for a FLOP on ggml's quantised types.
    ggml_flop: f64,
    prefill_attention_flop: f64,
    decode_attention_flop: f64,
    scan_flop: f64,
    scan_token: f64,
    delta: f64,
    /// The work of finishing one output of a matrix-vector product, in bytes unpacked.
    row_bytes: f64,
    /// What feeding the matrix units adds to each FLOP of a matrix product.
    issue_flop: f64,
    expert_slowdown: f64,
    tile_rows: f64,
    packings: [PackingRates; Packing::COUNT],
    kernel: Seconds,
    ramp: Seconds,
    router: Seconds,
    pass: Seconds,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct PackingRates {
    unpack_byte: f64,
    /// The time that a matrix product loses, as a share of its time at the attainable rate.
    loss: f64,
}

/// What is started in one pass.
#[derive(Clone, Copy, Debug, Default)]
pub struct Launches {
    kernels: f64,
    routers: f64,
    /// Whole forward passes, each of which has a fixed cost of its own.
    passes: f64,
}

impl Launches {
    pub const PASS: Self = Self { kernels: 0.0, routers: 0.0, passes: 1.0 };

    pub fn add(&mut self, count: f64, each: Self) {
        self.kernels += each.kernels * count;
        self.routers += each.routers * count;
        self.passes += each.passes * count;
    }

    /// A kernel for each tensor, and those without weights: the residual sum and the activation,
    /// or the rotations, cache writes and attention, or a recurrence's gates.
    #[inline]
    pub fn of(block: &Block) -> Self {
        let kernels = match block {
            Block::Attention(_) | Block::Latent(_) => 5.0,
            Block::State(_) => 8.0,
            Block::Ffn(_) | Block::LayerInput(_) => 2.0,
        };
        let mut launches = Self { kernels, ..Self::default() };
        // The width changes the tensors' sizes, not their number.
        block.tensors(1, |tensor| match tensor.role {
            Role::Router => launches.routers += 1.0,
            _ => launches.kernels += 1.0,
        });
        launches
    }
}

impl Rates {
    pub fn new(roof: &Peaks, kernels: &Kernels) -> Self {
        let costs = &kernels.costs;
        let each_flop = |FlopsPerSecond(peak)| 1.0 / peak;
        let BytesPerSecond(bandwidth) = roof.bandwidth;
        let half = each_flop(roof.peak(Arithmetic::Fp16));
        let vector = match roof.substitute(Arithmetic::Fp32) {
            Some(_) => {
                let keeping_pace = 1.0 / (kernels.vector_flops_per_byte * bandwidth);
                keeping_pace.clamp(half, half * kernels.matrix_speedup)
            }
            None => each_flop(roof.peak(Arithmetic::Fp32)),
        };
        let weight_byte = (1.0 + costs[Term::Bandwidth]) / bandwidth;
        let issue = costs[Term::Issue] * vector;
        let packing_rates = |packing: Packing| PackingRates {
            unpack_byte: costs[Term::Unpack] * costs[Knob::Unpack(packing)] * vector,
            loss: costs[Term::Matmul] * costs[Knob::Matmul(packing)],
        };
        let micros = |term: Term| Seconds(costs[term] * 1e-6);
        Self {
            weight_byte,
            activation_byte: weight_byte * (1.0 + costs[Term::Activations]),
            cache_byte: weight_byte * (1.0 + costs[Term::Cache]),
            score: if kernels.fused_attention { 0.0 } else { weight_byte * costs[Term::Scores] },
            flop: std::array::from_fn(|at| each_flop(roof.peak(Arithmetic::VARIANTS[at]))),
            kept: std::array::from_fn(|at| roof.kept(Arithmetic::VARIANTS[at])),
            ggml_flop: if kernels.integer { 0.0 } else { half },
            prefill_attention_flop: half
                * (1.0 + costs[Term::Attention] * roof.kept(Arithmetic::Fp16))
                + issue,
            decode_attention_flop: half + costs[Term::Lookup] * vector,
            scan_flop: costs[Term::Scan] * vector,
            scan_token: costs[Term::ScanUs] * 1e-6,
            delta: costs[Term::Delta],
            row_bytes: costs[Term::Row],
            issue_flop: issue,
            expert_slowdown: 1.0 + costs[Term::Experts],
            tile_rows: costs[Term::Tile],
            packings: std::array::from_fn(|at| packing_rates(Packing::VARIANTS[at])),
            kernel: micros(Term::KernelUs),
            ramp: micros(Term::RampUs),
            router: micros(Term::RouterUs),
            pass: micros(Term::PassUs),
        }
    }

    /// The operator's time over all its passes. Only attention's work varies, and affinely.
    #[inline]
    pub fn time(&self, operator: &CountedOperator, stage: &Stage) -> Seconds {
        if let Class::Matmul(weights) = operator.class {
            let (compute, streaming, activations) = self.matmul(&weights, operator.first);
            // Arithmetic overlaps the stream of weights, but not perfectly.
            let overlapped = (compute * compute + streaming * streaming).sqrt();
            return Seconds((overlapped + activations) * operator.passes);
        }
        let [compute, memory] = self.limits_over(operator.passes, operator, operator.work(), stage);
        compute + memory
    }

    /// The time that one pass's `work` needs for its arithmetic, and for its memory traffic.
    pub fn limits(&self, operator: &CountedOperator, work: Work, stage: &Stage) -> [Seconds; 2] {
        self.limits_over(1.0, operator, work, stage)
    }

    #[inline]
    fn limits_over(
        &self,
        passes: f64,
        operator: &CountedOperator,
        work: Work,
        stage: &Stage,
    ) -> [Seconds; 2] {
        let (flops, bytes) = (work.flops.0, work.bytes.0);
        let half = self.flop[Arithmetic::Fp16 as usize];
        let limits = match operator.class {
            Class::Matmul(weights) => {
                let (compute, streaming, activations) = self.matmul(&weights, work);
                [compute, streaming + activations]
            }
            Class::Attention { flops_per_score } => {
                let several = stage.tokens > 1.0;
                let flop =
                    if several { self.prefill_attention_flop } else { self.decode_attention_flop };
                [flops * flop, bytes * self.cache_byte + flops / flops_per_score * self.score]
            }
            Class::Recurrence(kind) => {
                let exposed = (flops - HIDDEN_FLOPS * bytes).max(0.0) * self.scan_flop;
                // However wide the chip, each token of a sequence waits for the one before.
                let waiting = passes * (stage.tokens - 1.0) * self.scan_token;
                let factor = if kind == StateKind::Delta { self.delta } else { 1.0 };
                [flops * half + (exposed + waiting) * factor, bytes * self.activation_byte]
            }
            Class::Elementwise => [flops * half, bytes * self.activation_byte],
        };
        limits.map(Seconds)
    }

    /// The fixed costs of all the passes of a stage.
    #[inline]
    pub fn launching(&self, launches: Launches, stage: &Stage) -> Seconds {
        // A kernel of a few tokens starts like a decode step's, and one of many like a prefill's.
        let filled = stage.ramp * (stage.tokens - 1.0) / (stage.tokens + MOST_VECTORS);
        let kernels = (self.kernel + self.ramp * filled) * launches.kernels;
        (kernels + self.router * launches.routers + self.pass * launches.passes) * stage.passes
    }

    /// The rates that a dense matrix product tends to as it grows: over many tokens, and in
    /// streaming its weights.
    pub fn reached(&self, storage: Storage) -> (FlopsPerSecond, BytesPerSecond) {
        let (flop, slowdown) = self.product(storage);
        let flop = (flop + self.issue_flop) * slowdown;
        (FlopsPerSecond(1.0 / flop), BytesPerSecond(1.0 / self.weight_byte))
    }

    /// The seconds for a FLOP at the peak that this storage can use, and a product's factor on that.
    #[inline]
    fn product(&self, storage: Storage) -> (f64, f64) {
        let arithmetic = storage.arithmetic() as usize;
        let mut flop = self.flop[arithmetic];
        if matches!(storage, Storage::Ggml(_)) && self.ggml_flop > flop {
            flop = self.ggml_flop;
        }
        (flop, 1.0 + self.packings[Packing::of(storage) as usize].loss * self.kept[arithmetic])
    }

    /// Seconds of arithmetic, of reading the weights, and of moving the activations.
    #[inline]
    fn matmul(&self, weights: &Weights, work: Work) -> (f64, f64, f64) {
        let rates = &self.packings[Packing::of(weights.storage) as usize];
        let (flop, dense) = self.product(weights.storage);
        let routed = if weights.routed { self.expert_slowdown } else { 1.0 };
        let slowdown = dense * routed;
        let (flops, one_row) = (work.flops.0, 2.0 * weights.elements);
        let tiled = (flops + one_row * self.tile_rows) * (flop + self.issue_flop) * slowdown;
        // Unpacking costs mostly by the byte, and a little by the weight. Each output then costs
        // the same however short its row, which is what slows narrow models and small experts.
        let unpacked = weights.bytes.0 + weights.elements / 8.0 + weights.outputs * self.row_bytes;
        let one_vector = unpacked * rates.unpack_byte + one_row * flop;
        let compute = if flops <= one_row * MOST_VECTORS {
            Seconds(one_vector * flops / one_row).min(Seconds(tiled))
        } else {
            Seconds(tiled)
        };
        (
            compute.max(Seconds(one_vector)).0,
            weights.bytes.0 * self.weight_byte,
            (work.bytes - weights.bytes).0 * self.activation_byte,
        )
    }
}
