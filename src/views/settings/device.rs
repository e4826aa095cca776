//! The device's settings.

use std::sync::LazyLock;

use super::form;
use crate::hardware::{ChipEngine, Device, DeviceClass};
use crate::precision::Arithmetic;
use crate::profiles::DEVICES;
use crate::report::{
    Action, Button, Choice, Control, Field, Group, Part, Span, bytes, short, trimmed,
};
use crate::scenario::device::{
    BANDWIDTH, CUSTOM, DEVICE, ENGINE, FP4, FP8, FP16, FP32, INT8, KEYS, MEMORY, NAME, PEAKS,
    POWER, PROFILES, RESERVE, aliases, engines, usual_size,
};
use crate::scenario::hardware::{COMPARE, MAX_COMPARED};
use crate::scenario::{Key, Scenario};
use crate::text;

pub fn device(scenario: &Scenario) -> Group {
    let profile = DEVICES.get(&scenario.device.id);
    let mut parts = vec![Part::Fields(vec![picker(scenario)])];
    parts.extend(engine_options(scenario));
    let mut rows: Vec<&[Key]> = Vec::new();
    match profile {
        None => parts.extend([
            figures(scenario, &[BANDWIDTH]),
            figures(scenario, &[FP16]),
            figures(scenario, &[MEMORY, ENGINE]),
        ]),
        Some(profile) => {
            rows.extend([&[BANDWIDTH][..], &[FP16]]);
            match profile.memory_gb.len() {
                0 => parts.push(figures(scenario, &[MEMORY])),
                1 => rows.push(&[MEMORY]),
                _ => parts.push(Part::Fields(vec![memory_options(scenario, profile)])),
            }
        }
    }
    rows.extend([&[INT8][..], &[FP32], &[FP8], &[FP4], &[RESERVE, POWER], &[NAME]]);
    let mut folded: Vec<_> = rows.into_iter().map(|keys| figures(scenario, keys)).collect();
    folded.extend(profile.into_iter().flat_map(|profile| provenance(scenario, profile)));
    Group {
        title: "Device".to_owned(),
        parts,
        id: "device".to_owned(),
        summary: summary(&scenario.device),
        folded,
    }
}

/// Every profile under its class, with its figures.
pub fn choices() -> Vec<Choice> {
    static CHOICES: LazyLock<Vec<Choice>> = LazyLock::new(|| PROFILES.iter().map(choice).collect());
    CHOICES.clone()
}

fn choice(device: &Device) -> Choice {
    Choice {
        value: device.id.clone(),
        label: device.name.clone(),
        group: class_name(device.class).to_owned(),
        detail: summary(device),
        aliases: aliases(device).to_vec(),
        gpu: (device.engine == ChipEngine::Gpu).then(|| device.id.clone()),
        sizes: device.memory_gb.clone(),
        ..Choice::default()
    }
}

/// The same with its usual memory, for the device that the user has.
fn own_choice(device: &Device) -> Choice {
    let default_memory_gb = device.usual_memory_gb.or(device.default_memory_gb);
    Choice { needs: usual_size(device), ..choice(&Device { default_memory_gb, ..device.clone() }) }
}

/// The picker's one entry for a chip with several engines, which selects this engine.
fn chip_choice(device: &Device) -> Choice {
    let mut choice = Choice { label: device.chip.clone(), ..own_choice(device) };
    choice.aliases.extend(engines(device).map(|it| it.name.clone()));
    choice.gpu = engines(device).find(|it| it.engine == ChipEngine::Gpu).map(|it| it.id.clone());
    let labels: Vec<_> = engines(device).map(|it| it.engine.name()).collect();
    choice.detail = format!("{} · {}", labels.join(", "), choice.detail);
    choice
}

/// The engine that picking a chip selects: a GPU of known speed, or else the CPU.
fn usual_engine(device: &Device) -> Option<&'static Device> {
    engines(device).min_by_key(|it| match it.engine {
        ChipEngine::Gpu if it.fp16_tflops.is_some() => 0,
        ChipEngine::Cpu => 1,
        _ => 2,
    })
}

fn class_name(class: Option<DeviceClass>) -> &'static str {
    class.map_or("Your own", DeviceClass::name)
}

/// Such as `205 GB/s · 43 TFLOP/s · 62.5 GB usable`.
fn summary(device: &Device) -> String {
    let mut figures = vec![rate(device.bandwidth_gb_s, "GB/s")];
    figures.extend(device.main_peak().map(|(arithmetic, tera)| {
        let qualifier = match arithmetic {
            _ if device.peak_is_effective => " effective".to_owned(),
            Arithmetic::Fp16 => String::new(),
            _ => format!(" {arithmetic}"),
        };
        rate(tera, PEAKS[arithmetic as usize].unit) + &qualifier
    }));
    figures.extend(device.usable_memory().map(|it| trimmed(&bytes(it.0)) + " usable"));
    figures.join(" · ")
}

pub fn rate(value: f64, unit: &str) -> String {
    format!("{} {unit}", short(value))
}

/// One entry for each chip, and one for a custom device.
pub fn picker(scenario: &Scenario) -> Field {
    static ENTRIES: LazyLock<Vec<Choice>> = LazyLock::new(|| {
        let entry = |device: &Device| match usual_engine(device) {
            None => Some(own_choice(device)),
            Some(usual) => (usual.id == device.id).then(|| chip_choice(device)),
        };
        let custom = Choice {
            value: CUSTOM.to_owned(),
            label: "Custom device".to_owned(),
            group: class_name(None).to_owned(),
            detail: "Type a bandwidth and a peak".to_owned(),
            ..Choice::default()
        };
        PROFILES.iter().filter_map(entry).chain([custom]).collect()
    });
    let mut choices = ENTRIES.clone();
    // The entry of the chip in use must hold the field's value, whichever engine that is.
    if let Some(in_use) = engines(&scenario.device).find(|it| it.id == scenario.device.id)
        && let Some(entry) = choices.iter_mut().find(|it| it.label == in_use.chip)
    {
        *entry = Choice { group: entry.group.clone(), ..chip_choice(in_use) };
    }
    Field { control: Control::Select(choices), ..form::field(scenario, &DEVICE) }
}

/// Each engine is a profile of its own, so this field also sets `device`. The memory stays.
fn engine_options(scenario: &Scenario) -> Option<Part> {
    let option = |device: &Device| form::choice((&device.id, device.engine.name()));
    let options: Vec<_> = engines(&scenario.device).map(option).collect();
    (!options.is_empty()).then(|| {
        Part::Fields(vec![Field {
            key: DEVICE.name.to_owned(),
            value: scenario.device.id.clone(),
            control: Control::Select(options),
            ..form::field(scenario, &ENGINE)
        }])
    })
}

/// Clearing one of these fields brings the profile's figure back.
fn figures(scenario: &Scenario, keys: &[Key]) -> Part {
    let field = |key| Field { optional: true, ..form::field(scenario, key) };
    Part::Fields(keys.iter().map(field).collect())
}

fn memory_options(scenario: &Scenario, profile: &Device) -> Field {
    let typed = scenario.device.memory_gb.iter().filter(|gb| !profile.memory_gb.contains(gb));
    let choice =
        |gb: &f64| Choice { value: gb.to_string(), label: format!("{gb} GB"), ..Choice::default() };
    let control = Control::Select(profile.memory_gb.iter().chain(typed).map(choice).collect());
    // The limit on memory may stand beside it, under the plain name.
    let label = "Memory size".to_owned();
    Field { control, label, unit: String::new(), ..form::field(scenario, &MEMORY) }
}

fn provenance(scenario: &Scenario, profile: &Device) -> Vec<Part> {
    let (mut parts, size) = (Vec::new(), usual_size(profile));
    let is_edited =
        |key: &Key| scenario.keys.get(key.name).is_some_and(|it| size.get(key.name) != Some(it));
    if KEYS[1..].iter().any(is_edited) {
        let action = Action::Change(size.with("device.", ""));
        parts.push(Part::Buttons(vec![Button { label: "Restore the profile".to_owned(), action }]));
    }
    let effective = if scenario.device.peak_is_effective {
        " The effective peak is fitted to measured speeds."
    } else {
        ""
    };
    parts.push(Part::Paragraph(text![
        Span::Strong("Source: ".to_owned()),
        format!(
            "{}. {}{effective} The usable memory is Rafter's estimate.",
            profile.source, profile.note
        ),
    ]));
    parts
}

/// The picker of the devices that are compared with this one.
pub fn others(scenario: &Scenario) -> Field {
    let compared = &scenario.hardware.compared;
    let mut choices = choices();
    for listed in choices.iter_mut().filter(|it| compared.iter().any(|other| other.id == it.value))
    {
        "Already compared. To add another size, type it too, as in “16 GB”"
            .clone_into(&mut listed.detail);
    }
    choices.extend(compared.iter().filter(|it| it.is_own()).map(|own| Choice {
        value: own.id.clone(),
        label: own.name.clone(),
        group: class_name(None).to_owned(),
        ..Choice::default()
    }));
    let ids: Vec<_> = compared.iter().map(|it| it.id.as_str()).collect();
    Field {
        value: ids.join(","),
        control: Control::Several(choices, MAX_COMPARED as u32),
        help: "Up to five more devices. To add one of your own, make it the device and keep it."
            .to_owned(),
        ..form::field(scenario, &COMPARE)
    }
}
