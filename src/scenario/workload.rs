//! The keys of the request and of its budget.

use super::{Key, Kind, Reader};
use crate::cost::{Budget, Margin};
use crate::profiles::{self, Preset, WORKLOADS};
use crate::units::Bytes;
use crate::workload::{MAX_BATCH, MAX_CONTEXT, Workload};

pub const WORKLOAD: Key =
    Key::new("workload", "Preset", Kind::Choice(|| profiles::listed(&WORKLOADS)))
        .default("robot")
        .help("A typical request and its budget. The keys below override it.")
        .resets(&["prompt", "output", "cached", "batch", "objective", "max_ms", "max_gb"]);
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
pub const MAX_MS: Key = Key::new("max_ms", "Time", Kind::Number(1e-6, 1e15))
    .unit("ms")
    .default("100")
    .help("The budget on that time.");
pub const MAX_GB: Key =
    Key::new("max_gb", "Memory", Kind::Number(1e-6, 1e12)).unit("GB").default("4").help(
        "The search's budget for weights, cache and buffers, capped at the device's usable memory.",
    );
pub const MARGIN: Key = Key::new(
    "margin",
    "Margin",
    Kind::Choice(|| vec![("safe", "Slow end of the range"), ("none", "Central estimate")]),
)
.default("safe")
.help("Which estimate must meet the budget. A central one on the line misses half the time.");

pub const KEYS: &[Key] =
    &[WORKLOAD, PROMPT, OUTPUT, CACHED, BATCH, OBJECTIVE, MAX_MS, MAX_GB, MARGIN];

pub fn read(reader: &mut Reader) -> (Workload, Budget) {
    let preset: &Preset = &WORKLOADS[&reader.get::<String>(&WORKLOAD)];
    let default = |key: &Key| preset.keys.get(key.name).map_or(key.default, String::as_str);
    let mut workload = Workload {
        prompt: reader.get_or(&PROMPT, default(&PROMPT)),
        output: reader.get_or(&OUTPUT, default(&OUTPUT)),
        cached: reader.get_or(&CACHED, default(&CACHED)),
        batch: reader.get_or(&BATCH, default(&BATCH)),
    };
    while workload.context() > f64::from(MAX_CONTEXT) {
        let Workload { prompt, output, cached, .. } = &mut workload;
        let lengths = [(&CACHED, cached), (&OUTPUT, output), (&PROMPT, prompt)];
        let (key, longest) = lengths.into_iter().max_by_key(|(_, tokens)| **tokens).expect("three");
        reader.refuse(key.name, format!("cached + prompt + output must be at most {MAX_CONTEXT}"));
        *longest = default(key).parse().unwrap_or(1);
        reader.write(key.name, longest);
    }
    let budget = Budget {
        objective: reader.get_or(&OBJECTIVE, default(&OBJECTIVE)),
        max_ms: reader.get_or(&MAX_MS, default(&MAX_MS)),
        memory: Bytes::from_gb(reader.get_or(&MAX_GB, default(&MAX_GB))),
        margin: reader.get::<Margin>(&MARGIN),
    };
    (workload, budget)
}
