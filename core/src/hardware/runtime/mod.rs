//! A runtime: the parameters that turn the ideal roofline into the speed of real software.

mod costs;
mod deployment;
mod evidence;
mod execution;
mod layout;
mod policy;
mod profile;
mod support;

pub use costs::{Costs, Knob, Packing, Term};
pub use deployment::{Drafts, Offloadable};
pub use evidence::{Evidence, Gap, Gaps, ModelKind, Widths, Witness};
pub use execution::Execution;
pub use layout::{Layout, MemoryRules, Tables};
pub use policy::{
    Coverage, Fingerprint, LAUNCHES_A_BLOCK, PolicyKernels, PolicyRuntime, StageCalibration,
    StageRuntime,
};
pub use profile::{Families, Profile};
pub use support::{Lack, Support};

use std::borrow::Cow;
use std::sync::Arc;

use crate::model::{Block, Format, Formats, Model, Params, Routing, StateKind};
use crate::workload::Workload;

#[derive(Clone, Debug, PartialEq)]
pub struct Runtime {
    pub name: String,
    /// The most prompt tokens in one pass.
    pub chunk: Option<u32>,
    pub execution: Execution,
    /// Absent for the ideal runtime.
    pub fitted: Option<Arc<Fitted>>,
    /// Absent where the kernels of `fitted` price every stage as they stand.
    pub policy: Option<Arc<PolicyRuntime>>,
}

/// Real software on one device.
#[derive(Clone, Debug, PartialEq)]
pub struct Fitted {
    pub profile: &'static Profile,
    pub kernels: Kernels,
    pub support: Support,
    pub layout: Layout,
    pub evidence: Evidence,
}

/// It holds no NaN. Saying so lets an `Arc` of it equal its own clone without a look inside.
impl Eq for Fitted {}

/// Everything that the price of an operator depends on, besides the device's peaks.
#[derive(Clone, Debug, PartialEq)]
pub struct Kernels {
    pub costs: Costs,
    pub fused_attention: bool,
    /// Whether ggml's quantised types are multiplied as integers, and not widened to 16 bits.
    pub integer: bool,
    /// The 16-bit peak over the vector units' rate, for a device that gives no FP32 peak.
    pub matrix_speedup: f64,
    /// For such a device: the fewest operations that those units do while one byte is read.
    pub vector_flops_per_byte: f64,
}

/// What the evidence for a prediction depends on, besides the device and the runtime.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    pub format: &'a Format,
    pub params: Params,
    pub routing: Routing,
    /// Whether any layer has a recurrence, as linear attention and Mamba do.
    pub recurrent: bool,
}

impl<'a> Subject<'a> {
    pub fn of(model: &Model, format: &'a Format) -> Self {
        let recurs = |it: &Block| matches!(it, Block::State(it) if it.kind != StateKind::ShortConv);
        let recurrent = model.blocks.iter().any(recurs);
        Self { format, params: model.params(), routing: model.routing(), recurrent }
    }
}

/// The factors on a central time that bound its 80% range, fast end first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RangeFactors {
    pub prefill: [f64; 2],
    pub decode: [f64; 2],
}

impl Runtime {
    /// The floor: every share of a peak is 1 and every fixed cost is 0.
    pub fn ideal() -> Self {
        Self {
            name: "Ideal roofline".to_owned(),
            chunk: None,
            execution: Execution::default(),
            fitted: None,
            policy: None,
        }
    }

    /// Whether its times are the floor, and so have no range.
    pub fn is_ideal(&self) -> bool {
        self.fitted.is_none()
    }

    /// Whether its documentation lists this weight format for the device.
    pub fn runs(&self, format: &Format) -> bool {
        self.fitted.as_ref().is_none_or(|it| it.support.runs(format))
    }

    /// Whether a design that is trained with one expert for each token computes the same function here.
    pub fn runs_top_one(&self) -> bool {
        self.profile().is_none_or(|it| it.obeys_router_config)
    }

    /// Whether the runtime can run this block; if not, what it lacks.
    pub fn supports(&self, block: &Block, width: u32, formats: &Formats) -> Result<(), Lack> {
        let Some(fitted) = &self.fitted else { return Ok(()) };
        fitted.support.check(block, width, formats, fitted.kernels.fused_attention)
    }

    /// Whether it runs some FFN with this routing.
    pub fn supports_routing(&self, routing: Routing, format: &Format) -> Result<(), Lack> {
        let fitted = self.fitted.as_ref().filter(|_| !routing.is_dense());
        fitted.map_or(Ok(()), |it| it.support.check_experts(routing, format).map(drop))
    }

    /// Whether it takes a context of so many tokens, whatever the model.
    pub fn supports_context(&self, context: f64) -> Result<(), Lack> {
        match self.profile().and_then(|it| it.max_context) {
            Some(most) if context > most.into() => Err(Lack::RuntimeContext(most)),
            _ => Ok(()),
        }
    }

    /// Whether it can run a whole model over a context of so many tokens.
    pub fn supports_model(
        &self,
        model: &Model,
        formats: &Formats,
        context: f64,
    ) -> Result<(), Lack> {
        self.fitted.as_ref().map_or(Ok(()), |it| it.support.check_family(model))?;
        let blocks = &self.loaded(model).blocks;
        blocks.iter().try_for_each(|block| self.supports(block, model.ends.width, formats))?;
        // Rotary positions go on past the trained context, and a table of learned ones does not.
        let longest = match model.ends.positions {
            0 => model
                .context
                .filter(|_| self.profile().is_some_and(|it| it.keeps_to_trained_context)),
            rows => Some(model.context.map_or(rows, |trained| trained.min(rows))),
        };
        match longest {
            Some(most) if context > most.into() => Err(Lack::Context(most)),
            _ => self.supports_context(context),
        }
    }

    /// The window of this model that the runtime does not apply, if there is one.
    pub fn dropped_window(&self, model: &Model) -> Option<u32> {
        let profile = self.profile()?;
        if profile.drops_windows_of.include(model) {
            model.blocks.iter().find_map(|block| block.cache().1)
        } else {
            model.sole_window().filter(|_| profile.drops_sole_window)
        }
    }

    /// The model as the runtime runs it.
    pub fn loaded<'a>(&self, model: &'a Model) -> Cow<'a, Model> {
        let drops = self.dropped_window(model).is_some();
        let expands = self.profile().is_some_and(|it| it.expands_latents_of.include(model));
        let mut loaded = Cow::Borrowed(model);
        if drops || expands {
            for block in &mut loaded.to_mut().blocks {
                match block {
                    Block::Attention(attention) if drops => attention.window = None,
                    Block::Latent(latent) if expands => latent.expanded = true,
                    _ => {}
                }
            }
        }
        loaded
    }

    /// The tokens that one sequence's cache has room for, in a layer with this window.
    ///
    /// A real runtime writes a whole chunk before it lets go of the tokens that left the window.
    #[inline]
    pub fn cached_tokens(&self, context: f64, window: Option<u32>) -> f64 {
        let window = window.map_or(f64::INFINITY, f64::from);
        match (self.profile().map(|it| &it.memory), self.chunk) {
            (None, _) => context.min(window),
            (Some(rules), Some(chunk)) if !rules.reserves_windows => {
                rules.paged(context.min(window + f64::from(chunk)))
            }
            (Some(rules), _) => rules.paged(context),
        }
    }

    /// Absent for the ideal runtime.
    pub fn profile(&self) -> Option<&'static Profile> {
        self.fitted.as_ref().map(|it| it.profile)
    }

    /// Absent for the ideal runtime, which is a floor and not a prediction.
    pub fn spread(&self, subject: Subject, workload: &Workload) -> Option<RangeFactors> {
        let usual = self.fitted.as_ref()?.evidence.spread(subject, workload);
        Some(self.policy.as_ref().map_or(usual, |it| it.spread(usual, subject, workload)))
    }

    /// [`Evidence::least_slowdown`]. A policy's stages have ranges of their own, so it claims none.
    pub fn least_slowdown(&self, subject: Subject, workload: &Workload) -> [f64; 2] {
        let fitted = self.fitted.as_ref().filter(|_| self.policy.is_none());
        fitted.map_or([1.0; 2], |it| it.evidence.least_slowdown(subject, workload))
    }

    /// A sentence on the measurements behind a prediction.
    pub fn evidence(&self, subject: Subject, workload: &Workload) -> Option<String> {
        let usual = self.fitted.as_ref()?.evidence.sentence(&self.name, subject, workload);
        Some(self.policy.as_ref().map(|it| it.evidence(&usual)).unwrap_or(usual))
    }
}
