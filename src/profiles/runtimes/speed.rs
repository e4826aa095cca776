//! A timed test, in the notation of `llama-bench`: `pp512`, `tg128`, `pp512+tg128`, `tg32d4096`.

use std::fmt;
use std::str::FromStr;

use crate::cost::Timing;
use crate::units::Seconds;
use crate::workload::{MAX_BATCH, MAX_CONTEXT, Phase, Workload};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Test {
    pub prompt: u32,
    pub generated: u32,
    /// The context before the test.
    pub depth: u32,
    pub batch: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Speed {
    pub test: Test,
    /// Summed over the batch.
    pub tokens_per_s: f64,
}

/// The speeds of one model in one format, written `qwen3-4b:q4_0:pp512/91.1:tg128/26.7`.
#[derive(Clone, Debug, PartialEq)]
pub struct Speeds {
    pub model: String,
    pub weights: String,
    pub speeds: Vec<Speed>,
}

impl Test {
    pub fn new(prompt: u32, generated: u32, depth: u32, batch: u32) -> Result<Self, String> {
        if prompt == 0 && generated == 0 {
            Err("the test has no tokens".to_owned())
        } else if prompt.saturating_add(generated).saturating_add(depth) >= MAX_CONTEXT {
            Err("the test's context is past the limit of 16,777,216 tokens".to_owned())
        } else if !(1..=MAX_BATCH).contains(&batch) {
            Err("the batch must be from 1 to 4,096".to_owned())
        } else {
            Ok(Self { prompt, generated, depth, batch })
        }
    }

    /// Decode, if it generates anything.
    pub fn phase(self) -> Phase {
        if self.generated > 0 { Phase::Decode } else { Phase::Prefill }
    }

    /// A request with the same passes. Its prefill yields a token that the test does not count.
    pub fn workload(self) -> Workload {
        let cached = if self.prompt > 0 { self.depth } else { self.depth.saturating_sub(1) };
        Workload {
            cached,
            batch: self.batch,
            ..Workload::text(self.prompt.max(1), self.generated + 1)
        }
    }

    /// The speed that the test reports, given its workload's prefill and mean step.
    pub fn tokens_per_s(self, [prefill, step]: [Seconds; 2]) -> f64 {
        let prefill = if self.prompt > 0 { prefill } else { Seconds::ZERO };
        let time = Timing::new(prefill, step, f64::from(self.generated)).total;
        f64::from(self.batch) * f64::from(self.prompt + self.generated) / time.0
    }
}

impl FromStr for Test {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bare = text.to_ascii_lowercase().replace([' ', '@', '+'], "");
        let mut rest = bare.as_str();
        let mut field = |prefix: &str| {
            let digits = rest.strip_prefix(prefix)?;
            let end = digits.find(|c: char| !c.is_ascii_digit()).unwrap_or(digits.len());
            let value = digits[..end].parse().ok()?;
            rest = &digits[end..];
            Some(value)
        };
        let [prompt, generated, depth] = ["pp", "tg", "d"].map(|it| field(it).unwrap_or(0));
        let batch = field("x").unwrap_or(1);
        if !rest.is_empty() {
            let shown: String = text.chars().take(40).collect();
            return Err(format!("\"{shown}\" is not a test such as pp512, tg128 or tg32 @ d4096"));
        }
        Self::new(prompt, generated, depth, batch)
    }
}

/// As a link holds it or, with `{:#}`, spaced as llama-bench prints it.
impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let fields = [
            ("pp", self.prompt, 0),
            ("tg", self.generated, 0),
            ("d", self.depth, 0),
            ("x", self.batch, 1),
        ];
        let mut given = fields.into_iter().filter(|(_, value, usual)| value != usual);
        given.try_for_each(|(prefix, value, _)| {
            let gap = match prefix {
                "tg" if f.alternate() && self.prompt > 0 => "+",
                "d" if f.alternate() => " @ ",
                "x" if f.alternate() => " ",
                _ => "",
            };
            write!(f, "{gap}{prefix}{value}")
        })
    }
}

impl FromStr for Speeds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = || "write speeds as model:weights:pp512/91.1:tg128/26.7".to_owned();
        let speed = |text: &str| {
            let (test, speed) = text.split_once('/').ok_or_else(wrong)?;
            let speed = speed.parse().ok().filter(|it| (1e-6..1e9).contains(it));
            Ok(Speed { test: test.parse()?, tokens_per_s: speed.ok_or_else(wrong)? })
        };
        let mut fields = text.trim().split(':');
        let (model, weights) = fields.next().zip(fields.next()).ok_or_else(wrong)?;
        let speeds = fields.map(speed).collect::<Result<_, String>>()?;
        Ok(Self { model: model.to_owned(), weights: weights.to_owned(), speeds })
    }
}

impl fmt::Display for Speeds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.model, self.weights)?;
        self.speeds.iter().try_for_each(|it| write!(f, ":{}/{}", it.test, it.tokens_per_s))
    }
}
