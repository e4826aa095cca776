//! The limits that a request must keep to. All of them hold at once.

use strum::EnumString;

use super::{Objective, Timing};
use crate::units::{Bytes, Seconds};
use crate::workload::{ControlLoop, RobotPace};

/// Figures are kept as typed, so that a reported one, typed back as the limit, meets it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget {
    pub objective: Objective,
    /// On the objective. It is infinite where there is no such limit.
    pub max_ms: f64,
    pub pace: Pace,
    /// Before the cap at the device's usable memory. It is infinite where there is no limit.
    pub memory: Bytes,
    /// Whether `memory` limits every model, and not only the designs of a search.
    pub limits_models: bool,
    pub margin: Margin,
}

/// The limits on how soon a reply starts and how fast it goes on, whatever the objective.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pace {
    pub max_first_token_ms: Option<f64>,
    /// Of one sequence, whatever the batch.
    pub min_tokens_per_s: Option<f64>,
    /// On a robot's action rate and on its staleness.
    pub on_robot: [Option<SpeedLimit>; 2],
}

/// Which estimate must meet the budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Margin {
    /// The slow end of the 80% range.
    Safe,
    /// The central estimate, which a design on the budget line misses half the time.
    None,
}

/// One limit on speed, with its figure in milliseconds, or in tokens or actions a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpeedLimit {
    pub on: Limited,
    pub figure: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limited {
    Objective(Objective),
    FirstToken,
    TokensPerSecond,
    ActionRate(ControlLoop),
    /// The greatest age of an observation when it is acted on.
    Staleness(ControlLoop),
}

impl Budget {
    /// Whether a time on the objective is within `max_ms`.
    #[inline]
    pub fn allows(&self, time: Seconds) -> bool {
        time.ms() <= self.max_ms
    }

    /// Whether these times keep to every limit on speed.
    pub fn admits(&self, times: &Timing) -> bool {
        self.speed_limits().all(|limit| limit.admits(times))
    }

    /// `max_ms`, unless there is no such limit.
    pub fn time_limit(&self) -> Option<f64> {
        self.max_ms.is_finite().then_some(self.max_ms)
    }

    pub fn speed_limits(&self) -> impl Iterator<Item = SpeedLimit> + use<> {
        let on = Limited::Objective(self.objective);
        let own = self.time_limit().map(|figure| SpeedLimit { on, figure });
        own.into_iter().chain(self.pace.limits())
    }

    /// The limit that these times break by most, or come nearest to.
    pub fn tightest(&self, times: &Timing) -> Option<SpeedLimit> {
        self.speed_limits().max_by(|a, b| a.share(times).total_cmp(&b.share(times)))
    }

    /// The memory that a model may take, if the device has it.
    pub fn model_memory(&self) -> Bytes {
        if self.limits_models { self.memory } else { Bytes(f64::INFINITY) }
    }

    /// The same without any limit on speed.
    #[must_use]
    pub fn untimed(self) -> Self {
        Self { max_ms: f64::INFINITY, pace: Pace::default(), ..self }
    }

    /// The same limits, with the least speed of decode as the limit on the objective. It is absent
    /// unless there is such a speed and no other limit on the objective.
    pub fn on_decode(mut self) -> Option<Self> {
        let rate = self.pace.min_tokens_per_s.take().filter(|_| self.time_limit().is_none())?;
        Some(Self { objective: Objective::Decode, max_ms: 1e3 / rate, ..self })
    }

    /// What a chart of speed is drawn against, and these limits with that as their objective. It is
    /// the time limit or, where a chat has none, its speed of writing.
    pub fn charted(self) -> (Limited, Self) {
        let on_decode = self.on_decode().map(|restated| (Limited::TokensPerSecond, restated));
        on_decode.unwrap_or((Limited::Objective(self.objective), self))
    }

    /// The same with every time allowed to be `factor` times as long.
    #[must_use]
    pub fn slower(self, factor: f64) -> Self {
        let pace = Pace {
            max_first_token_ms: self.pace.max_first_token_ms.map(|ms| ms * factor),
            min_tokens_per_s: self.pace.min_tokens_per_s.map(|rate| rate / factor),
            on_robot: self.pace.on_robot.map(|limit| {
                let allowed =
                    |it: SpeedLimit| it.on.figure_at(Seconds::from_ms(it.max_ms() * factor));
                limit.map(|it| SpeedLimit { figure: allowed(it), ..it })
            }),
        };
        Self { max_ms: self.max_ms * factor, pace, ..self }
    }
}

impl Pace {
    #[inline]
    pub fn is_limited(&self) -> bool {
        self.max_first_token_ms.is_some()
            || self.min_tokens_per_s.is_some()
            || self.on_robot.iter().any(Option::is_some)
    }

    pub fn admits(&self, times: &Timing) -> bool {
        self.limits().all(|limit| limit.admits(times))
    }

    fn limits(self) -> impl Iterator<Item = SpeedLimit> {
        [
            (Limited::FirstToken, self.max_first_token_ms),
            (Limited::TokensPerSecond, self.min_tokens_per_s),
        ]
        .into_iter()
        .filter_map(|(on, figure)| Some(SpeedLimit { on, figure: figure? }))
        .chain(self.on_robot.into_iter().flatten())
    }
}

impl Limited {
    /// The time that it depends on.
    pub fn objective(self) -> Objective {
        match self {
            Self::Objective(objective) => objective,
            Self::FirstToken => Objective::Prefill,
            Self::TokensPerSecond => Objective::Decode,
            Self::ActionRate(_) | Self::Staleness(_) => Objective::Total,
        }
    }

    /// What these times come to, in the unit of a limit on it.
    pub fn figure(self, times: &Timing) -> f64 {
        self.figure_at(times.of(self.objective()))
    }

    /// Whether more of it is better.
    pub fn is_rate(self) -> bool {
        matches!(self, Self::TokensPerSecond | Self::ActionRate(_))
    }

    fn figure_at(self, time: Seconds) -> f64 {
        match self {
            Self::Objective(_) | Self::FirstToken => time.ms(),
            Self::TokensPerSecond => 1.0 / time.0,
            Self::ActionRate(control) => control.pace(time).actions_per_s,
            Self::Staleness(control) => control.pace(time).staleness[1].ms(),
        }
    }
}

impl SpeedLimit {
    pub fn admits(self, times: &Timing) -> bool {
        self.allows(self.on.figure(times))
    }

    /// `reached` is in the limit's own unit.
    pub fn allows(self, reached: f64) -> bool {
        if self.is_rate() { reached >= self.figure } else { reached <= self.figure }
    }

    pub fn is_rate(self) -> bool {
        self.on.is_rate()
    }

    /// The longest time that it allows.
    pub fn max_ms(self) -> f64 {
        match self.on {
            Limited::Objective(_) | Limited::FirstToken => self.figure,
            Limited::TokensPerSecond => 1e3 / self.figure,
            Limited::ActionRate(control) => {
                control.longest_call(|it: &RobotPace| it.actions_per_s >= self.figure).ms()
            }
            Limited::Staleness(control) => {
                control.longest_call(|it: &RobotPace| it.staleness[1].ms() <= self.figure).ms()
            }
        }
    }

    /// The part of that time that is used. Above 1, the limit is broken.
    pub fn share(self, times: &Timing) -> f64 {
        times.of(self.on.objective()).ms() / self.max_ms()
    }
}
