//! The names that every view gives to the same things.

use crate::answer::limits;
use crate::cost::Objective;
use crate::profiles::models::MODELS;
use crate::profiles::{DEVICES, WORKLOADS};
use crate::report::{grouped, short};
use crate::scenario::device::MEMORY;
use crate::scenario::display::VIEW;
use crate::scenario::{Scenario, model, pick, workload};
use crate::search::Design;
use crate::workload::{Output, Workload};

pub fn objective_name(objective: Objective) -> &'static str {
    match objective {
        Objective::Total => "Total latency",
        Objective::Prefill => "Time to first token",
        Objective::Decode => "Decode step",
    }
}

/// What a headline calls the model of this name. In a policy it is only one of the parts.
pub fn subject(name: &str, scenario: &Scenario) -> String {
    let preset = &WORKLOADS[scenario.value(&workload::WORKLOAD)];
    let own = preset.keys.get(model::MODEL.name).map(|id| MODELS[id].name.as_str());
    match own {
        _ if !scenario.workload.acts() => name.to_owned(),
        Some(own) if own == name => preset.name.replacen("Policy", "A policy", 1),
        _ => format!("A policy on {name}"),
    }
}

/// The device with its memory. The picks may run on any engine of a chip, so there it is the chip.
pub fn device(scenario: &Scenario) -> String {
    let device = &scenario.device;
    let is_chip = scenario.value(&VIEW) == pick::VIEW
        && !device.chip.is_empty()
        && DEVICES.get(&device.id).is_some_and(|profile| profile.name == device.name);
    sized(if is_chip { &device.chip } else { &device.name }, scenario)
}

/// A name for the device, with its memory where the name leaves that open.
pub fn sized(name: &str, scenario: &Scenario) -> String {
    let sizes = DEVICES.get(&scenario.device.id).map_or(&[][..], |profile| &profile.memory_gb);
    match scenario.device.memory_in_use_gb() {
        Some(gb) if sizes != [gb] && scenario.device.class.is_some() => {
            format!("{name} with {gb} GB")
        }
        _ => name.to_owned(),
    }
}

/// For a terminal, where no field shows which of a device's sizes is in force.
pub fn assumed_size(scenario: &Scenario) -> Option<String> {
    let (gb, profile) = (scenario.device.memory_in_use_gb()?, DEVICES.get(&scenario.device.id)?);
    (profile.memory_gb.len() > 1 && scenario.keys.get(MEMORY.name).is_none()).then(|| {
        format!(
            "This assumes {gb} GB of memory. Set {} if your device has another size.",
            MEMORY.name
        )
    })
}

/// The title of a rate, which is summed over the batch.
pub fn over_batch(title: &str, workload: &Workload) -> String {
    match workload.batch {
        1 => title.to_owned(),
        batch => format!("{title}, all {} replies", grouped(batch.into())),
    }
}

/// Every limit on speed, in words.
pub fn time_budget(scenario: &Scenario) -> String {
    limits::all_in_words(scenario, None)
}

/// `1,024 tokens in and 16 out`, or a policy's equivalent.
pub fn request(workload: &Workload) -> String {
    let text = grouped(workload.prompt.into());
    let reads = match workload.policy.cameras.as_ref().map(|cameras| cameras.count) {
        None => format!("{text} tokens in"),
        Some(1) => format!("an image and {text} tokens in"),
        Some(count) => format!("{count} images and {text} tokens in"),
    };
    let request = match workload.output {
        Output::Denoising(head) => {
            format!("{reads} and {} actions out", grouped(head.chunk.into()))
        }
        output => format!("{reads} and {} out", grouped(output.length().into())),
    };
    let context =
        (workload.cached > 0).then(|| format!(", in a context of {}", grouped(workload.context())));
    let batch =
        (workload.batch > 1).then(|| format!(", {} at a time", grouped(workload.batch.into())));
    [request].into_iter().chain(context).chain(batch).collect()
}

/// `20 layers × 1792 wide, FFN ×0.5, 1 of 8 experts, 2 KV heads`
pub fn shape(design: &Design) -> String {
    let plural = |count: u32| if count == 1 { "" } else { "s" };
    let Design { layers, width, kv_heads, routing, .. } = *design;
    format!(
        "{layers} layer{} × {width} wide, FFN ×{}, {}{}, {kv_heads} KV head{}",
        plural(layers),
        short(design.ffn_ratio()),
        experts(design),
        if routing.is_dense() { "" } else { " experts" },
        plural(kv_heads),
    )
}

pub fn experts(design: &Design) -> String {
    match design.routing {
        routing if routing.is_dense() => "dense".to_owned(),
        routing => format!("{} of {}", routing.active, routing.experts),
    }
}

/// What a request's two phases are called. An action expert writes no tokens.
pub struct Phases {
    pub prefill: &'static str,
    pub decode: &'static str,
    /// The unit of the second phase's rate.
    pub rate: &'static str,
}

impl Phases {
    pub fn of(scenario: &Scenario) -> Self {
        match scenario.workload.output {
            Output::Tokens(_) | Output::Speculated(..) => {
                Self { prefill: "First token", decode: "Decode", rate: "tok/s" }
            }
            Output::Denoising(_) => {
                Self { prefill: "Vision and prefix", decode: "Denoising", rate: "steps/s" }
            }
        }
    }
}

pub fn capitalised(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().map(|it| it.to_ascii_uppercase()).into_iter().chain(letters).collect()
}
