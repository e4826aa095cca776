//! Which device an output or a table says that it was measured on.

use crate::formats::bench::SpeedReading;
use crate::hardware::{Backend, Device};
use crate::profiles::runtimes::BACKENDS;
use crate::report::Note;
use crate::scenario::{Problem, device, quoted};

/// The least share of a board's memory that its driver reports.
const LEAST_REPORTED: f64 = 0.7;

/// The profiles that a table's cell or a driver's name can mean.
pub fn listed(name: &str) -> Vec<&'static Device> {
    let by_id = device::PROFILES.iter().find(|it| it.id.eq_ignore_ascii_case(name));
    by_id.map_or_else(|| device::named_in(name), |it| vec![it])
}

/// The device that the row names, to take the place of the default, which nobody chose.
pub fn other_device(
    reading: &SpeedReading,
    place: &str,
    device: &Device,
    warnings: &mut Vec<Note>,
) -> Result<Option<&'static Device>, Problem> {
    let gpu = if reading.backend == "cpu" { "" } else { &reading.gpu };
    let name = if gpu.is_empty() { &reading.device } else { gpu };
    let is_default = device.id == device::DEVICE.default;
    // Every Orin has the same name, so only its memory tells one from another.
    if gpu.to_ascii_lowercase().starts_with("orin") {
        let is_small = |gib: &f64| is_default && *gib < LEAST_REPORTED * device.memory_gb[0];
        return reading.gpu_memory_gib.filter(is_small).map_or(Ok(None), |gib| {
            Err(wrong_device(place, &format!("on {} with {gib:.1} GiB", quoted(gpu)), device))
        });
    }
    let mut named = if name.is_empty() { Vec::new() } else { listed(name) };
    if named.iter().any(|it| it.id == device.id) || device.id == device::CUSTOM {
        return Ok(None);
    }
    let engine = reading.backend.parse::<Backend>().ok().and_then(|it| BACKENDS.get(&it));
    named.retain(|it| engine.is_none_or(|driver| driver.engine == it.engine));
    let memory_gap = |it: &Device| {
        reading.gpu_memory_gib.zip(it.memory_in_use_gb()).map_or(0.0, |(a, b)| (a - b).abs())
    };
    let Some(nearest) =
        named.iter().copied().min_by(|a, b| memory_gap(a).total_cmp(&memory_gap(b)))
    else {
        if is_default && !gpu.is_empty() {
            return Err(wrong_device(place, &format!("on {}", quoted(gpu)), device));
        }
        // A table may call the right device by a name of its own, such as "robot 1".
        warnings.extend((is_default && !name.is_empty()).then(|| {
            Note::warning(format!(
                "The table names {}, which Rafter does not know, so the speeds were fitted to {}. \
                 If that is not your device, choose yours and calibrate again.",
                quoted(name),
                device.name
            ))
        }));
        return Ok(None);
    };
    let (name, found) = (quoted(name), &nearest.name);
    warnings.push(match (is_default, named.len()) {
        (true, 1) => Note::remark(format!("The output names {found}, so that is now the device.")),
        (true, _) => Note::warning(format!(
            "The output names {name}, which has several profiles. The device is now {found}; \
             choose another if yours differs."
        )),
        _ => Note::warning(format!("The output names {name}, but the device is {}.", device.name)),
    });
    Ok(is_default.then_some(nearest))
}

pub fn wrong_device(place: &str, ran: &str, device: &Device) -> Problem {
    let advice = "choose the device that was measured, or describe a custom one";
    let message = format!("{place} ran {ran}, which is not {}; {advice}", device.name);
    Problem::new(device::DEVICE.name, message)
}
