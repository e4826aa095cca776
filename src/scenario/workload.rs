//! The keys of the request and of its budget.

use std::num::ParseFloatError;
use std::str::FromStr;

use super::control::{MAX_STALENESS_MS, MIN_ACTION_HZ};
use super::policy::read_action_head;
use super::{Key, Kind, NONE, Reader};
use crate::cost::{Budget, Limited, Pace};
use crate::profiles::{self, WORKLOADS};
use crate::units::Bytes;
use crate::workload::{MAX_BATCH, MAX_CONTEXT, Output, Policy, Workload};

const MILLISECONDS: Kind = Kind::Number(1e-6, 1e15);
const RATE: Kind = Kind::Number(1e-6, 1e9);
const DESIGNS: &str = "designs";
pub const ALL_MODELS: &str = "all";

pub const WORKLOAD: Key =
    Key::new("workload", "Use", Kind::Choice(|| profiles::listed(&WORKLOADS)))
        .default("robot")
        .help("A typical request and its budget. The keys below override it.")
        .aliases(|id| &WORKLOADS[id].aliases)
        .resets(&[
            "context",
            "prompt",
            "output",
            "cached",
            "batch",
            "objective",
            "max_ms",
            "min_hz",
            "max_first_token_ms",
            "min_tokens_per_s",
            "max_gb",
            "max_gb.for",
            "cameras",
            "encoder",
            "image_tokens",
            "action",
            "action.",
            "control.actions",
            "control.remaining",
            "min_action_hz",
            "max_staleness_ms",
        ]);
pub const CONTEXT: Key = Key::new("context", "Context", Kind::Count(1, MAX_CONTEXT))
    .unit("tok")
    .help("All the tokens that the model holds by the end of its reply. What the prompt and the output leave of it is cached; where no prompt is given, it is the prompt.");
pub const PROMPT: Key = Key::new("prompt", "Prompt", Kind::Count(1, MAX_CONTEXT))
    .unit("tok")
    .default("1024")
    .help("New tokens that the model reads before it answers. Reading them is called prefill.");
pub const OUTPUT: Key = Key::new("output", "Output", Kind::Count(1, MAX_CONTEXT))
    .unit("tok")
    .default("16")
    .help("Tokens that it writes. Prefill yields the first, and each other takes a decode step.");
pub const CACHED: Key = Key::new("cached", "Cached prefix", Kind::Count(0, MAX_CONTEXT))
    .unit("tok")
    .default("0")
    .help("Tokens already in the KV cache, such as a fixed instruction.");
pub const BATCH: Key = Key::new("batch", "Batch", Kind::Count(1, MAX_BATCH))
    .unit("seq")
    .default("1")
    .help("Sequences served together.");
pub const OBJECTIVE: Key = Key::new(
    "objective",
    "Limit on",
    Kind::Choice(|| {
        vec![("total", "Total latency"), ("prefill", "First token"), ("decode", "Decode step")]
    }),
)
.default("total")
.help("The time that the budget limits: the whole request, prefill, or the mean decode step.");
pub const MAX_MS: Key = Key::new("max_ms", "Time", MILLISECONDS)
    .unit("ms")
    .or_none()
    .default("100")
    .help("The limit on that time.");
pub const MIN_HZ: Key = Key::new("min_hz", "Rate", RATE)
    .unit("Hz")
    .or_none()
    .help("The same limit as a rate: 10 Hz is 100 ms.");
pub const MAX_FIRST_TOKEN_MS: Key = Key::new("max_first_token_ms", "First token", MILLISECONDS)
    .unit("ms")
    .or_none()
    .default(NONE)
    .help("The longest wait for a reply to start. Every limit that is given must hold.");
pub const MIN_TOKENS_PER_S: Key = Key::new("min_tokens_per_s", "Speed", RATE)
    .unit("tok/s")
    .or_none()
    .default(NONE)
    .help("The fewest tokens a second at which one reply may be written, whatever the batch.");
pub const MAX_GB: Key = Key::new("max_gb", "Memory", Kind::Number(1e-6, 1e12))
    .unit("GB")
    .or_none()
    .default("4")
    .help("The limit on weights, cache and buffers. The device's usable memory is always a limit too.");
pub const MAX_GB_FOR: Key = Key::new(
    "max_gb.for",
    "Memory limits",
    Kind::Choice(|| vec![(DESIGNS, "Only new designs"), (ALL_MODELS, "Every model")]),
)
.default(DESIGNS)
.help("What the memory limit applies to. A limit that you give yourself applies to every model.");
pub const MARGIN: Key = Key::new(
    "margin",
    "Margin",
    Kind::Choice(|| vec![("safe", "Slow end of the range"), ("none", "Central estimate")]),
)
.default("safe")
.help("Which estimate must meet the budget. A central one on the line misses half the time.");

pub const KEYS: &[Key] = &[
    WORKLOAD,
    CONTEXT,
    PROMPT,
    OUTPUT,
    CACHED,
    BATCH,
    OBJECTIVE,
    MAX_MS,
    MIN_HZ,
    MAX_FIRST_TOKEN_MS,
    MIN_TOKENS_PER_S,
    MAX_GB,
    MAX_GB_FOR,
    MARGIN,
];

const SPEED_LIMITS: [&Key; 6] =
    [&MAX_MS, &MIN_HZ, &MAX_FIRST_TOKEN_MS, &MIN_TOKENS_PER_S, &MIN_ACTION_HZ, &MAX_STALENESS_MS];

pub fn is_speed_limit(name: &str) -> bool {
    SPEED_LIMITS.iter().any(|key| key.name.eq_ignore_ascii_case(name.trim()))
}

/// The value of a limit, which is absent if it has been lifted.
pub(super) struct Liftable(pub Option<f64>);

impl FromStr for Liftable {
    type Err = ParseFloatError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        (text != NONE).then(|| text.parse()).transpose().map(Self)
    }
}

impl Liftable {
    pub fn or_infinite(self) -> f64 {
        self.0.unwrap_or(f64::INFINITY)
    }
}

/// The key that sets a limit.
pub const fn key_of(limited: Limited) -> &'static Key {
    match limited {
        Limited::Objective(_) => &MAX_MS,
        Limited::FirstToken => &MAX_FIRST_TOKEN_MS,
        Limited::TokensPerSecond => &MIN_TOKENS_PER_S,
        Limited::ActionRate(_) => &MIN_ACTION_HZ,
        Limited::Staleness(_) => &MAX_STALENESS_MS,
    }
}

/// Comes first, because a preset may give a value to any key.
///
/// A link that Rafter wrote holds a memory limit whether or not its author chose one, so only keys
/// that were written by hand show that it is meant for every model.
pub fn read_preset(reader: &mut Reader, is_by_hand: bool) {
    if is_by_hand && reader.peek(MAX_GB.name).is_some_and(|gb| gb != NONE) {
        reader.assume(MAX_GB_FOR.name, ALL_MODELS);
    }
    let preset = &WORKLOADS[&reader.get::<String>(&WORKLOAD)];
    let is_given =
        |key: &Key| reader.peek(key.name).is_some() || preset.keys.contains_key(key.name);
    let leaves_rest = !is_given(&PROMPT) || !is_given(&CACHED);
    let applies = |name: &str| !is_speed_limit(name) && (leaves_rest || name != CONTEXT.name);
    reader.underlay(preset.keys.iter().filter(|(name, _)| applies(name)));
}

pub fn read(reader: &mut Reader, policy: Policy) -> Workload {
    let mut workload = Workload { policy, ..Workload::text(1, 1) };
    let action_head = read_action_head(reader);
    // Each round refuses the longest length, and the defaults are far below the limit.
    loop {
        let output = reader.get(&OUTPUT);
        workload.output = action_head.map_or(Output::Tokens(output), Output::Denoising);
        workload.batch = reader.get(&BATCH);
        if !share_out_context(reader, &mut workload) {
            (workload.cached, workload.prompt) = (reader.get(&CACHED), reader.get(&PROMPT));
        }
        if workload.context() <= f64::from(MAX_CONTEXT) {
            reader.imply(CONTEXT.name, workload.context());
            return workload;
        }
        let lengths = [(workload.cached, CACHED), (output, OUTPUT), (workload.prompt, PROMPT)];
        let (_, longest) =
            lengths.iter().max_by_key(|(tokens, _)| tokens).expect("there are three");
        let message = format!("cached + prompt + output must be at most {MAX_CONTEXT}");
        reader.refuse(longest.name, message);
    }
}

/// Gives what is left of the context to the prompt or, if that is given, to the cached prefix.
/// It is false where there is no context to share out.
fn share_out_context(reader: &mut Reader, workload: &mut Workload) -> bool {
    let Some(context) = reader.optional::<u32>(&CONTEXT) else { return false };
    let (prompt, cached) = (reader.optional(&PROMPT), reader.optional(&CACHED));
    (workload.prompt, workload.cached) = (prompt.unwrap_or(1), cached.unwrap_or(0));
    let rest = f64::from(context) - workload.context();
    if prompt.is_none() && rest >= 0.0 {
        workload.prompt += rest as u32;
    } else if (cached.is_none() && rest >= 0.0) || rest == 0.0 {
        workload.cached += rest as u32;
    } else if rest < 0.0 && reader.is_from_preset(CONTEXT.name) {
        // A longer prompt or reply than the preset foresaw makes the context grow.
        reader.forget(CONTEXT.name);
        return false;
    } else {
        let (bound, parts) = match cached.and(prompt) {
            Some(_) => ("", "cached prefix, prompt and output add up to"),
            None => ("at least ", "prompt and output need"),
        };
        let message = format!("must be {bound}{}, which the {parts}", workload.context());
        reader.refuse(CONTEXT.name, message);
        return false;
    }
    reader.imply(PROMPT.name, workload.prompt);
    reader.imply(CACHED.name, workload.cached);
    true
}

/// It has no limits on speed yet.
pub fn read_budget(reader: &mut Reader) -> Budget {
    Budget {
        objective: reader.get(&OBJECTIVE),
        max_ms: f64::INFINITY,
        pace: Pace::default(),
        memory: Bytes::from_gb(reader.get::<Liftable>(&MAX_GB).or_infinite()),
        limits_models: reader.neutral::<String>(&MAX_GB_FOR) == ALL_MODELS,
        margin: reader.get(&MARGIN),
    }
}
