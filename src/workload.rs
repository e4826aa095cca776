//! A request, as a list of stages.

use serde::Serialize;
use ts_rs::TS;

pub const MAX_CONTEXT: u32 = 16_777_216;
pub const MAX_BATCH: u32 = 4_096;

#[derive(Clone, Debug, PartialEq)]
pub struct Workload {
    /// New tokens in each sequence.
    pub prompt: u32,
    pub output: u32,
    /// Tokens already in the cache.
    pub cached: u32,
    pub batch: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Prefill,
    Decode,
}

/// A run of forward passes, each of which adds `tokens` to every sequence's context.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stage {
    pub phase: Phase,
    pub sequences: f64,
    pub tokens: f64,
    /// Each sequence's context before the first pass.
    pub past: f64,
    pub passes: f64,
    /// Whether each pass ends in the output head, for the last token of each sequence.
    pub scores: bool,
    /// The stage's weight in its phase's time: the reciprocal of the passes gives a mean step.
    pub weight: f64,
}

impl Stage {
    /// New tokens in one pass, over the batch.
    pub fn rows(&self) -> f64 {
        self.sequences * self.tokens
    }
}

impl Workload {
    /// A prompt and a reply for one sequence, with nothing cached.
    pub fn text(prompt: u32, output: u32) -> Self {
        Self { prompt, output, cached: 0, batch: 1 }
    }

    /// The decode steps in the total. Prefill yields the first token.
    pub fn steps(&self) -> f64 {
        f64::from(self.output - 1)
    }

    /// The tokens of each sequence that the cache must hold.
    pub fn context(&self) -> f64 {
        f64::from(self.cached) + f64::from(self.prompt) + f64::from(self.output)
    }

    /// The stages, for a runtime that takes at most `chunk` prompt tokens in a pass.
    pub fn stages(&self, chunk: Option<u32>) -> Vec<Stage> {
        let (prompt, cached, batch) =
            (f64::from(self.prompt), f64::from(self.cached), f64::from(self.batch));
        let chunk = chunk.map_or(prompt * batch, f64::from);
        let sequences = (chunk / prompt).floor().clamp(1.0, batch);
        let full_chunks = (prompt / chunk).ceil() - 1.0;
        let leading = Stage {
            phase: Phase::Prefill,
            sequences,
            tokens: chunk,
            past: cached,
            passes: full_chunks,
            scores: false,
            weight: batch / sequences,
        };
        let done = full_chunks * chunk;
        let last = Stage {
            tokens: prompt - done,
            past: cached + done,
            passes: 1.0,
            scores: true,
            ..leading
        };
        // With one output token there is no step in the total, but step 1's time is reported.
        let steps = self.steps().max(1.0);
        let decode = Stage {
            phase: Phase::Decode,
            sequences: batch,
            tokens: 1.0,
            past: cached + prompt,
            passes: steps,
            scores: true,
            weight: 1.0 / steps,
        };
        [leading, last, decode].into_iter().filter(|stage| stage.passes > 0.0).collect()
    }
}
