//! Fits the scenario's runtime to speeds that the user measured.

use serde::Serialize;
use ts_rs::TS;

use super::agreement::Agreed;
use super::conditions::{Conditions, Gathered, PlacedRow};
use super::identify::own_models;
use super::measured_device::wrong_device;
use super::plausible::{Doubt, above_roof, doubt};
use super::{OwnSpeed, OwnTime, described, host, left_out, stages, stored};
use crate::answer::File;
use crate::fit::runtime::Adjustment;
use crate::fit::thinned;
use crate::formats::{bench, stage_times, text};
use crate::hardware::runtime::Kernels;
use crate::model::Split;
use crate::profiles::runtimes::{Speed, Test};
use crate::report::Note;
use crate::scenario::calibration::{MeasuredRun, record_replaced, uncalibrated, with_calibration};
use crate::scenario::device::DEVICE;
use crate::scenario::runtime::{self, Fit, TYPED_DECODE, TYPED_PREFILL};
use crate::scenario::{Problem, Scenario};

/// The fit uses about this many of a longer list of speeds.
const FITTED_SPEEDS: u32 = 200;
/// So many speeds above their roofs are no slip of the pen.
const TELLING_SPEEDS: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Calibration {
    /// The scenario with the calibration in it.
    pub link: String,
    /// Among them, each row that was left out and why.
    pub warnings: Vec<Note>,
    pub device: String,
    pub runtime: String,
    /// The terms that the rows determine. The others keep the profile's values.
    pub fitted: Vec<CalibratedTerm>,
    /// The new speeds, and then those of the earlier calibration that were kept.
    pub rows: Vec<OwnSpeed>,
    /// The times of a robot policy, in place of `rows`.
    pub times: Vec<OwnTime>,
    /// Whether the output named no known model, so that the scenario's was taken for it.
    pub assumes_model: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct CalibratedTerm {
    pub name: String,
    pub meaning: &'static str,
    pub profile: f64,
    pub value: f64,
}

/// From files of measured speeds or of a policy's times or, without any, from what was typed.
pub fn calibrate(scenario: &Scenario, files: Vec<File>) -> Result<Calibration, Problem> {
    let read = |File { name, reader }| match text::head(reader) {
        Ok(bytes) => Ok((name, String::from_utf8_lossy(&bytes).into_owned())),
        Err(cause) => Err(Problem::general(format!("{name}: {cause}"))),
    };
    let files: Vec<_> = files.into_iter().map(read).collect::<Result<_, _>>()?;
    let times = match &files[..] {
        [] => stages::typed(scenario),
        [(name, text)] => stage_times::read(text, scenario.workload.acts())
            .transpose()
            .map_err(|cause| Problem::general(format!("{name}: {cause}")))?,
        _ => None,
    };
    times.map_or_else(|| from_speeds(scenario, &files), |times| stages::calibrate(scenario, &times))
}

/// They add to the speeds of a calibration that the scenario already has.
fn from_speeds(scenario: &Scenario, files: &[(String, String)]) -> Result<Calibration, Problem> {
    let mut gathered = if files.is_empty() {
        typed(&uncalibrated(scenario)?)?
    } else {
        Conditions::gather(&uncalibrated(scenario)?, &readings(files)?)?
    };
    let offloaded: Vec<_> = gathered.runs.extract_if(.., |run| run.split != Split::None).collect();
    let profile = gathered.scenario.clone();
    let mut calibration = of_device(scenario, gathered)?;
    if !offloaded.is_empty() {
        host::add_offloaded(&mut calibration, &offloaded, &profile)?;
    }
    Ok(calibration)
}

/// From the runs that were on the device alone.
fn of_device(scenario: &Scenario, gathered: Gathered) -> Result<Calibration, Problem> {
    let Gathered { scenario: profile, runs, mut warnings, assumes_model } = gathered;
    let kernels = &profile
        .runtime
        .fitted
        .as_ref()
        .ok_or_else(|| {
            Problem::new(
                runtime::RUNTIME.name,
                "the ideal roofline has nothing to fit; name a runtime",
            )
        })?
        .kernels;

    if runtime::setup(&profile).is_some_and(|it| it.is_for_policies()) {
        let message = "is calibrated with a policy's times, such as calibrate.total_ms; for tokens a second, name a runtime for language models";
        return Err(Problem::new(runtime::RUNTIME.name, message));
    }
    let plausible = plausible(&runs, &profile, &mut warnings)?;
    let new = Agreed::new(&thinned(&plausible, FITTED_SPEEDS), &profile, kernels)?;
    let accepted: Vec<_> = new.rows.iter().map(|it| it.0).collect();
    let mut earlier = Vec::new();
    if !accepted.is_empty() {
        earlier = stored::earlier_runs(scenario, &profile, &accepted, &mut warnings);
    }
    let agreed = with_earlier(new, &earlier, &profile, kernels, &mut warnings);
    let cause = |run: &&MeasuredRun| format!("{}: it disagrees with the others", described(run));
    warnings.extend(left_out(&agreed.strays.iter().map(cause).collect::<Vec<_>>()));
    warnings.extend(agreed.shortfall(&profile));

    let calibrated = (!accepted.is_empty()).then(|| calibrated(scenario, &profile, &agreed));
    let calibrated = calibrated.transpose()?;
    // With nothing to fit, the user's scenario stays, but for a device that the output named.
    let unchanged = if profile.device.id == scenario.device.id { scenario } else { &profile };
    let earlier_kept = agreed.rows.iter().map(|it| it.0).filter(|it| it.is_from_link());
    let row = |run: &MeasuredRun| {
        let is_stray = agreed.strays.iter().any(|it| std::ptr::eq(*it, run));
        let speed = OwnSpeed::new(run, &profile, calibrated.as_ref().unwrap_or(&profile))?;
        Ok(OwnSpeed { is_fitted: !is_stray && doubt(run, &profile)?.is_none(), ..speed })
    };
    let term = |&(term, value): &Adjustment| CalibratedTerm {
        name: term.name(),
        meaning: term.meaning(),
        profile: term.shown(kernels.costs[term]),
        value: term.shown(value),
    };
    Ok(Calibration {
        link: calibrated.as_ref().unwrap_or(unchanged).link(),
        warnings,
        device: profile.device.name.clone(),
        runtime: profile.runtime.name.clone(),
        fitted: agreed.terms.iter().map(term).collect(),
        rows: runs.iter().chain(earlier_kept).map(row).collect::<Result<_, Problem>>()?,
        times: Vec::new(),
        assumes_model,
    })
}

/// The runs that can be true, each taken alone. It warns of the others.
fn plausible<'a>(
    runs: &'a [MeasuredRun],
    profile: &Scenario,
    warnings: &mut Vec<Note>,
) -> Result<Vec<&'a MeasuredRun>, Problem> {
    let (mut plausible, mut too_fast, mut causes) = (Vec::new(), Vec::new(), Vec::new());
    for run in runs {
        match doubt(run, profile)? {
            None => plausible.push(run),
            Some(Doubt::AboveRoof(roof)) => too_fast.push((run, roof)),
            Some(Doubt::Other(cause)) => causes.push(cause),
        }
    }
    if !runs.is_empty() && causes.len() == runs.len() {
        return Err(Problem::general(causes.swap_remove(0)));
    }
    let decodes = |run: &MeasuredRun| run.speed.test.generated > 0;
    let impossible = too_fast.iter().filter(|it| decodes(it.0)).count();
    let is_of_another_device =
        impossible >= TELLING_SPEEDS && !plausible.iter().any(|it| decodes(it));
    if is_of_another_device && profile.device.id == DEVICE.default {
        return Err(wrong_device(
            "the decode",
            "on something with more bandwidth",
            &profile.device,
        ));
    }
    warnings.extend(above_roof(profile, &too_fast).map(Note::warning));
    warnings.extend(left_out(&causes));
    Ok(plausible)
}

/// The fit of the new and the earlier speeds together, unless the earlier ones contradict the new.
fn with_earlier<'a>(
    new: Agreed<'a>,
    earlier: &'a [MeasuredRun],
    profile: &Scenario,
    kernels: &Kernels,
    warnings: &mut Vec<Note>,
) -> Agreed<'a> {
    if earlier.is_empty() {
        return new;
    }
    let runs: Vec<_> = new.rows.iter().map(|it| it.0).chain(earlier).collect();
    match Agreed::new(&runs, profile, kernels) {
        Ok(mut all) if all.strays.iter().all(|run| run.is_from_link()) => {
            warnings.push(Note::remark(
                "These speeds were added to the earlier calibration. Remove it first to start afresh.",
            ));
            all.strays.extend(new.strays);
            all
        }
        _ => {
            warnings.push(Note::warning(
                "These speeds cannot be of the same machine as the earlier calibration, so they replace it.",
            ));
            new
        }
    }
}

fn calibrated(before: &Scenario, profile: &Scenario, agreed: &Agreed) -> Result<Scenario, Problem> {
    let runs: Vec<_> = agreed.rows.iter().map(|it| it.0).collect();
    let measured = stored::for_link(&runs, profile);
    // A link whose own speeds scattered by more would seem to have drifted from them.
    let scatter = agreed.scatter(&|_| true).max(agreed.scatter(&|it| stored::is_in(&measured, it)));
    let fit = Fit { terms: agreed.terms.clone(), scatter };
    let untyped = [TYPED_PREFILL, TYPED_DECODE].iter().map(|key| (key.name, "")).collect();
    record_replaced(before, &with_calibration(&profile.with(&untyped)?, &fit, &measured, before)?)
}

fn readings(files: &[(String, String)]) -> Result<Vec<PlacedRow>, Problem> {
    let (several, mut all) = (files.len() > 1, Vec::new());
    for (name, text) in files {
        let rows =
            bench::read(text).map_err(|cause| Problem::general(format!("{name}: {cause}")))?;
        let place = if several { format!("{name}, ") } else { String::new() };
        all.extend(rows.into_iter().map(|row| (place.clone(), row)));
    }
    Ok(all)
}

fn typed(scenario: &Scenario) -> Result<Gathered, Problem> {
    let workload = &scenario.workload;
    if !workload.is_text() {
        let message = "typed speeds must be of a text workload; for a policy, give a time such as calibrate.total_ms";
        return Err(Problem::new(TYPED_DECODE.name, message));
    }
    if scenario.deployment.speculate.is_some() {
        let message = "typed speeds must be measured without speculation; turn it off to calibrate";
        return Err(Problem::new(TYPED_DECODE.name, message));
    }
    let (prompt, cached, batch) = (workload.prompt, workload.cached, workload.batch);
    let tests = [
        (TYPED_PREFILL, Test { prompt, generated: 0, depth: cached, batch }),
        (
            TYPED_DECODE,
            Test {
                prompt: 0,
                generated: workload.output.steps().max(1),
                depth: cached + prompt,
                batch,
            },
        ),
    ];
    let (id, model) = own_models(scenario).swap_remove(0);
    let split = scenario.evaluator_of(&model)?.split();
    let runs: Vec<_> = (tests.into_iter())
        .filter_map(|(key, test)| {
            let speed = Speed { test, tokens_per_s: scenario.value(&key).parse().ok()? };
            let place = format!("the typed {}", key.label.to_ascii_lowercase());
            Some(MeasuredRun {
                split,
                ..MeasuredRun::new(scenario, &place, &id, model.clone(), speed)
            })
        })
        .collect();
    if runs.is_empty() {
        let [prefill, decode] = tests.map(|(key, _)| key.name);
        return Err(Problem::general(format!(
            "give the output of llama-bench, Ollama or mlx-lm, or a table of speeds, or set {prefill} and {decode}"
        )));
    }
    Ok(Gathered { scenario: scenario.clone(), runs, warnings: Vec::new(), assumes_model: false })
}
