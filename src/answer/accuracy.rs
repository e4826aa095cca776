//! How far predictions miss speeds that their fit did not see.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use strum::VariantArray;
use ts_rs::TS;

use super::policy::{self, PolicyAccuracy};
use crate::hardware::DeviceClass;
use crate::order::Order;
use crate::profiles::deployment::{DEPLOYMENT, DeploymentCheck};
use crate::profiles::runtimes::{
    Holdout, LEFT_OUT, LeftOut, MEASUREMENTS, Measurement, Prediction, RUNTIMES,
};
use crate::report::Note;
use crate::scenario::Scenario;
use crate::scenario::runtime::{self, ALL};
use crate::workload::Phase;

const SMALL_PARAMS: f64 = 2e9;
const WORST_CASES: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Accuracy {
    pub link: String,
    pub warnings: Vec<Note>,
    /// All the rows that pass the filters, then those by class of device, kind of model, number
    /// of sources and runtime.
    pub groups: Vec<AccuracyGroup>,
    /// Under the chosen scheme, each of another device, runtime or phase.
    pub worst: Vec<AccuracyPoint>,
    pub points: Vec<AccuracyPoint>,
    /// Of robot policies and vision towers, whatever the filters.
    pub policies: PolicyAccuracy,
    /// Of offload, speculation and energy, likewise.
    pub deployment: Vec<DeploymentCheck>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct AccuracyGroup {
    pub name: String,
    /// With one model's speeds on a device left out of the fit.
    pub model_left_out: Scheme,
    /// With every speed that one source gives for a runtime left out.
    pub source_left_out: Scheme,
    pub device_left_out: Scheme,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "AccuracyScheme")]
pub struct Scheme {
    pub decode: Option<Errors>,
    pub prefill: Option<Errors>,
    /// The share of both phases' rows that lie in their 80% range.
    pub in_range: Option<f64>,
}

/// Of the predicted speed, as a share of the measured one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "AccuracyErrors")]
pub struct Errors {
    pub rows: u32,
    pub median: f64,
    pub p90: f64,
    pub in_range: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct AccuracyPoint {
    pub device: &'static str,
    pub class: &'static str,
    pub runtime: String,
    pub model: &'static str,
    pub weights: String,
    pub test: String,
    pub phase: Phase,
    pub tokens_per_s: f64,
    /// By a fit without the rows that `accuracy.left_out` names.
    pub tokens_per_s_predicted: f64,
    /// The prediction over the measured speed, less 1.
    pub error: f64,
    pub in_range: bool,
    pub credit: &'static str,
    pub source: &'static str,
    pub note: &'static str,
}

type Row = (&'static Measurement, &'static LeftOut);

/// Over the firmly defined measurements that pass the scenario's `accuracy.` filters.
pub fn accuracy(scenario: &Scenario) -> Accuracy {
    let [class, of_runtime, models] =
        [runtime::CLASS, runtime::OF_RUNTIME, runtime::MODELS].map(|key| scenario.value(&key));
    let passes = |row: &Measurement| {
        !row.run.loose
            && (class == ALL || class.parse().ok() == row.setup.class)
            && [ALL, row.setup.runtime].contains(&of_runtime)
            && is_among(models, row)
    };
    let rows: Vec<Row> =
        MEASUREMENTS.iter().zip(LEFT_OUT.iter()).filter(|it| passes(it.0)).collect();
    let group = |name: &str, belongs: &dyn Fn(&Measurement) -> bool| {
        let rows: Vec<_> = rows.iter().copied().filter(|it| belongs(it.0)).collect();
        (!rows.is_empty()).then(|| AccuracyGroup {
            name: name.to_owned(),
            model_left_out: Scheme::of(&rows, Holdout::Model),
            source_left_out: Scheme::of(&rows, Holdout::Source),
            device_left_out: Scheme::of(&rows, Holdout::Device),
        })
    };
    let mut groups = Vec::from_iter(group("All", &|_| true));
    groups.extend(
        DeviceClass::VARIANTS
            .iter()
            .filter_map(|&class| group(class.name(), &|it| it.setup.class == Some(class))),
    );
    for (id, name) in [("small", "Models under 2B"), ("moe", "MoE models")] {
        groups.extend(group(name, &|it| is_among(id, it)));
    }
    let mut sources = IndexMap::<_, IndexSet<_>>::new();
    let port = |it: &Measurement| (it.setup.board, it.setup.runtime, it.setup.backend);
    for row in MEASUREMENTS.iter() {
        sources.entry(port(row)).or_default().insert(&row.run.credit);
    }
    groups.extend(group("Devices with several sources", &|it| sources[&port(it)].len() > 1));
    groups.extend(
        RUNTIMES.iter().filter_map(|(id, it)| group(&it.name, &|it| it.setup.runtime == id)),
    );

    let holdout = scenario.value(&runtime::LEFT_OUT).parse().unwrap_or(Holdout::Device);
    let point = |(row, left_out): &Row| Some(point(row, left_out.without(holdout)?));
    let points: Vec<_> = rows.iter().filter_map(point).collect();
    let warnings =
        points.is_empty().then(|| Note::warning("No cross-validated speed passes these filters."));
    Accuracy {
        policies: policy::accuracy(),
        deployment: DEPLOYMENT.checks.clone(),
        link: scenario.link_to("method"),
        warnings: warnings.into_iter().collect(),
        groups,
        worst: worst(&points),
        points,
    }
}

fn is_among(models: &str, row: &Measurement) -> bool {
    match models {
        "small" => row.params.total < SMALL_PARAMS,
        "moe" => !row.routing.is_dense(),
        _ => true,
    }
}

impl Scheme {
    fn of(rows: &[Row], holdout: Holdout) -> Self {
        let errors = |wanted: &dyn Fn(Phase) -> bool| {
            let rows = rows.iter().filter(|(row, _)| wanted(row.speed.test.phase()));
            Errors::of(&rows.filter_map(|(_, it)| it.without(holdout)).collect::<Vec<_>>())
        };
        Self {
            decode: errors(&|phase| phase == Phase::Decode),
            prefill: errors(&|phase| phase == Phase::Prefill),
            in_range: errors(&|_| true).map(|it| it.in_range),
        }
    }
}

impl Errors {
    fn of(predictions: &[Prediction]) -> Option<Self> {
        let mut errors: Vec<_> = predictions.iter().map(|it| (it.ratio - 1.0).abs()).collect();
        errors.order_by(f64::total_cmp);
        let last = errors.len().checked_sub(1)?;
        let quantile = |share: f64| {
            let at = share * last as f64;
            let [below, above] = [at.floor(), at.ceil()].map(|it| errors[it as usize]);
            below + (above - below) * at.fract()
        };
        let held = predictions.iter().filter(|it| it.is_in_range()).count();
        Some(Self {
            rows: errors.len() as u32,
            median: quantile(0.5),
            p90: quantile(0.9),
            in_range: held as f64 / errors.len() as f64,
        })
    }
}

fn point(row: &Measurement, prediction: Prediction) -> AccuracyPoint {
    AccuracyPoint {
        device: &row.run.device,
        class: row.setup.class.map_or("", DeviceClass::id),
        runtime: row.setup.name(),
        model: row.model,
        weights: row.format.to_string(),
        test: format!("{:#}", row.speed.test),
        phase: row.speed.test.phase(),
        tokens_per_s: row.speed.tokens_per_s,
        tokens_per_s_predicted: row.speed.tokens_per_s * prediction.ratio,
        error: prediction.ratio - 1.0,
        in_range: prediction.is_in_range(),
        credit: &row.run.credit,
        source: &row.run.source,
        note: &row.run.note,
    }
}

/// The largest miss of each device, runtime and phase, so that one fault does not fill the list.
fn worst(points: &[AccuracyPoint]) -> Vec<AccuracyPoint> {
    let miss = |point: &&AccuracyPoint| point.error.ln_1p().abs();
    let mut worst: Vec<AccuracyPoint> = Vec::new();
    while worst.len() < WORST_CASES {
        let is_new = |point: &&AccuracyPoint| {
            let case = (point.device, &point.runtime, point.phase);
            worst.iter().all(|it| (it.device, &it.runtime, it.phase) != case)
        };
        let Some(next) = points.iter().filter(is_new).max_by(|a, b| miss(a).total_cmp(&miss(b)))
        else {
            break;
        };
        worst.push(next.clone());
    }
    worst
}
