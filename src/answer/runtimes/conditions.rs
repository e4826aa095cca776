//! What a set of rows says of the device, the runtime and the build, and which rows agree on it.

use std::collections::BTreeMap;

use super::identify::Identifier;
use super::trial::Trial;
use crate::formats::bench::{BadRow, Reading};
use crate::profiles::DEVICES;
use crate::profiles::runtimes::{BACKENDS, RUNTIMES, Setup};
use crate::scenario::{Keys, Problem, Scenario, device, model, quoted, runtime};

/// More rows than this that cannot be used are only counted.
const MOST_NAMED: usize = 12;

/// A row and, where there are several files, its file's name and a comma.
pub type PlacedRow = (String, Result<Reading, BadRow>);

/// The rows that can be used, and the scenario changed to match them.
pub struct Gathered {
    pub scenario: Scenario,
    pub trials: Vec<Trial>,
    pub warnings: Vec<String>,
}

/// One calibration describes one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Conditions<'a> {
    runtime: &'a str,
    backend: &'a str,
    gpu: &'a str,
    threads: Option<u32>,
}

struct Usable<'a> {
    place: &'a str,
    reading: &'a Reading,
    trial: Trial,
}

impl<'a> Conditions<'a> {
    fn of(reading: &'a Reading) -> Self {
        let Reading { runtime, backend, gpu, threads, .. } = reading;
        Self { runtime, backend, gpu: if backend == "cpu" { "" } else { gpu }, threads: *threads }
    }

    pub fn gather(scenario: &Scenario, rows: &'a [PlacedRow]) -> Result<Gathered, Problem> {
        let (mut identifier, mut usable, mut refusals) =
            (Identifier::new(scenario), Vec::new(), Vec::new());
        for (place, row) in rows {
            match row.as_ref().map(|reading| (reading, identifier.trial(reading))) {
                Ok((reading, Ok(trial))) => usable.push(Usable { place, reading, trial }),
                Ok((reading, Err(cause))) => {
                    refusals.push(format!("{place}line {}: {cause}", reading.line));
                }
                Err(bad) => refusals.push(format!("{place}{bad}")),
            }
        }
        let Some(conditions) = Self::prevailing(&usable) else {
            let others = refusals.len().saturating_sub(1);
            let more = if others > 0 {
                format!(" (nor can the other {others} rows be used)")
            } else {
                String::new()
            };
            return Err(Problem::general(refusals.swap_remove(0) + &more));
        };
        let (usable, others): (Vec<_>, Vec<_>) =
            usable.into_iter().partition(|it| Self::of(it.reading) == conditions);
        refusals.extend(others.iter().map(|Usable { place, reading, .. }| {
            let (line, theirs) = (reading.line, Self::of(reading));
            format!("{place}line {line}: it ran {theirs}, and the calibration is {conditions}")
        }));

        let unnamed = refusals.len().saturating_sub(MOST_NAMED);
        let mut warnings: Vec<_> =
            refusals.iter().take(MOST_NAMED).map(|it| format!("Left out {it}.")).collect();
        warnings.extend((unnamed > 0).then(|| format!("{unnamed} more rows were left out.")));
        let scenario = conditions.adopted(scenario, &usable, &mut warnings)?;
        Ok(Gathered { scenario, trials: usable.into_iter().map(|it| it.trial).collect(), warnings })
    }

    /// Those of the most rows and, in a sweep of threads or backends, of the fastest.
    fn prevailing(usable: &[Usable<'a>]) -> Option<Self> {
        let mut scores = BTreeMap::<_, (u32, f64)>::new();
        for row in usable {
            let (count, speed) = scores.entry(Self::of(row.reading)).or_default();
            (*count, *speed) = (*count + 1, *speed + row.trial.speed.tokens_per_s.ln());
        }
        let best =
            scores.into_iter().max_by(|(_, a), (_, b)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        best.map(|(conditions, _)| conditions)
    }

    /// The scenario with the rows' runtime, backend and settings, and one of their formats.
    fn adopted(
        self,
        scenario: &Scenario,
        rows: &[Usable],
        warnings: &mut Vec<String>,
    ) -> Result<Scenario, Problem> {
        let (first, mut change) = (&rows[0], Keys::default());
        let at_first = format!("{}line {}", first.place, first.reading.line);
        let mut device = scenario.device.clone();
        if let Some(id) =
            listed_gpu(self.gpu).filter(|id| *id != device.id && device.id != device::CUSTOM)
        {
            let named = &DEVICES[id].name;
            // Nobody chose the default device, and no Jetson has a discrete GPU.
            if device.id == device::DEVICE.default {
                change.extend([("device.", ""), (device::DEVICE.name, id)]);
                change.extend([(runtime::RUNTIME.name, ""), (runtime::BACKEND.name, "")]);
                device = DEVICES[id].with_id(id);
                warnings.push(format!("The output names {named}, so that is now the device."));
            } else {
                warnings
                    .push(format!("The output names {named}, but the device is {}.", device.name));
            }
        }

        let runtime =
            if self.runtime.is_empty() { scenario.value(&runtime::RUNTIME) } else { self.runtime };
        if !self.runtime.is_empty() || !self.backend.is_empty() {
            let known = |it: &&Setup| {
                it.runtime == runtime && (self.backend.is_empty() || it.backend == self.backend)
            };
            let setups = Setup::all_on(&device);
            let Some(setup) = setups.iter().find(known) else {
                let is_known = RUNTIMES.contains_key(runtime)
                    && (self.backend.is_empty() || BACKENDS.contains_key(self.backend));
                return Err(if is_known {
                    let advice = "choose the device that was measured, or describe a custom one";
                    let message =
                        format!("{at_first} ran {self}, which is not {}; {advice}", device.name);
                    Problem::new(device::DEVICE.name, message)
                } else {
                    let advice =
                        "give the speeds as a plain table, with the nearest runtime chosen";
                    Problem::general(format!(
                        "{at_first}: nothing is known of speeds {self}; {advice}"
                    ))
                });
            };
            change.extend([
                (runtime::RUNTIME.name, setup.runtime),
                (runtime::BACKEND.name, setup.backend),
            ]);
        }
        if let Some(era) = first.reading.era {
            change.set(runtime::ERA.name, era);
        }
        let all = |same: &dyn Fn(&Trial) -> bool| rows.iter().all(|it| same(&it.trial));
        let Trial { fused_attention, chunk, formats, .. } = &first.trial;
        if let Some(fused) =
            fused_attention.filter(|_| all(&|it| it.fused_attention == *fused_attention))
        {
            change.set(runtime::FLASH_ATTN.name, u8::from(fused));
        }
        if let Some(tokens) = chunk.filter(|_| all(&|it| it.chunk == *chunk)) {
            let is_usual = RUNTIMES.get(runtime).is_some_and(|it| it.chunk == *chunk);
            change.set(
                runtime::CHUNK.name,
                if is_usual { String::new() } else { tokens.to_string() },
            );
        }
        if all(&|it| it.formats.weights != scenario.formats.weights) {
            change.set(model::WEIGHTS.name, &formats.weights);
        }
        scenario.with(&change)
    }
}

impl std::fmt::Display for Conditions<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let threads = self.threads.map(|threads| format!("{threads} threads"));
        let parts = [self.runtime, self.backend, self.gpu].into_iter().filter(|it| !it.is_empty());
        let parts: Vec<_> = parts.map(quoted).chain(threads).collect();
        write!(f, "with {}", parts.join(", "))
    }
}

/// The discrete GPU or the PC that a driver's name for it means: `NVIDIA GeForce RTX 4080`.
fn listed_gpu(name: &str) -> Option<&'static str> {
    let name = name.to_ascii_lowercase().replace(' ', "-");
    let name = name
        .trim_start_matches("nvidia-")
        .trim_start_matches("geforce-")
        .replace("gb10", "dgx-spark");
    DEVICES.get_key_value(&name).map(|(id, _)| id.as_str())
}
