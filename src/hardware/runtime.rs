//! A runtime: the parameters that turn the ideal roofline into the speed of real software.

use crate::model::{Block, Format, Params, Routing};

#[derive(Clone, Debug, PartialEq)]
pub struct Runtime {
    pub name: String,
    /// The most prompt tokens in one pass.
    pub chunk: Option<u32>,
    /// Whether windowed layers reserve a cache for the whole context.
    pub reserves_windows: bool,
}

/// What the evidence for a prediction depends on, besides the device and the runtime.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    pub format: &'a Format,
    pub params: Params,
    pub routing: Routing,
}

/// The factors on a central time that bound its 80% range, fast end first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub prefill: [f64; 2],
    pub decode: [f64; 2],
}

impl Runtime {
    /// The floor: every share of a peak is 1 and every fixed cost is 0.
    pub fn ideal() -> Self {
        Self { name: "Ideal roofline".to_owned(), chunk: None, reserves_windows: false }
    }

    /// Whether the runtime can run this block; if not, what it lacks.
    pub fn supports(&self, _block: &Block, _width: u32, _: &Format) -> Result<(), &'static str> {
        Ok(())
    }

    /// Absent for the ideal runtime, which is a floor and not a prediction.
    pub fn spread(&self, _subject: Subject) -> Option<Spread> {
        None
    }

    /// No subject's slow end lies beyond this factor.
    pub fn widest_spread(&self) -> f64 {
        1.0
    }

    /// A sentence on the measurements behind a prediction.
    pub fn evidence(&self, _subject: Subject) -> Option<String> {
        None
    }
}
