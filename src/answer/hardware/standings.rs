//! Real devices held against one workload and budget.

use std::cmp::Ordering;

use crate::answer::session::ONE_SCREEN;
use crate::answer::{Estimate, Session, Status, estimate, estimate_model};
use crate::order::Order;
use crate::profiles::DEVICES;
use crate::scenario::device::{DEVICE, PROFILES};
use crate::scenario::hardware::{Compared, RankBy, device_keys};
use crate::scenario::space::DESIGN;
use crate::scenario::workload::is_speed_limit;
use crate::scenario::{Keys, Problem, Scenario};
use crate::search::{Design, Found, Measure, Search};

#[derive(Debug)]
pub struct Standing {
    pub device: Compared,
    /// Whether it is the scenario's own device.
    pub current: bool,
    pub priced: Result<Priced, Problem>,
}

#[derive(Debug)]
pub struct Priced {
    /// What the comparison calls the device.
    pub name: String,
    /// The scenario on this device, and the change that leads there.
    pub scenario: Scenario,
    pub change: Keys,
    /// When ranking by loss: the best design within the budget, or else the fastest.
    pub design: Option<Design>,
    /// Of that design, or of the model.
    pub estimate: Estimate,
}

impl Standing {
    /// Present if the device meets the budget.
    pub fn within_budget(&self) -> Option<&Priced> {
        self.priced.as_ref().ok().filter(|priced| priced.estimate.budget.met)
    }

    /// Lower is better: devices that meet the budget, then the late, the full, those that cannot run
    /// it and the unpriced.
    fn merit(&self) -> (u8, f64, f64) {
        let Ok(Priced { estimate, design, .. }) = &self.priced else {
            return (4, 0.0, 0.0);
        };
        let ms = estimate.central_ms();
        match estimate.judgement.verdict() {
            // Rounded, so that equal losses go to the faster device.
            Status::Meets => {
                (0, design.and(estimate.loss).map_or(0.0, |it| (it * 1e9).round()), ms)
            }
            Status::MayMiss | Status::Misses => (1, 0.0, ms),
            Status::DoesNotFit => (2, 0.0, ms),
            Status::CannotRun => (3, 0.0, ms),
        }
    }
}

impl Priced {
    /// Rated power for the whole request, at the slow end of its range.
    pub fn most_joules(&self) -> Option<f64> {
        let ms = self.estimate.total_ms_range.map_or(self.estimate.total_ms, |[_, slow]| slow);
        self.estimate.judgement.has_speed().then_some(self.scenario.device.power_w? * ms / 1e3)
    }
}

/// The scenario's device, and then those that `compare` lists.
pub fn compared(scenario: &Scenario, session: &mut Session) -> Vec<Standing> {
    let devices = with_current(scenario, scenario.hardware.compared.clone());
    // A new least speed needs a new search, and the time limit that a chart makes of it does not.
    let budget =
        if session.sketch.is_some() { scenario.budget.charted().1 } else { scenario.budget };
    let priced = |device: Compared| {
        let change = remembered_change(scenario, &device.keys, session);
        standing(scenario, device, change, &mut |search| {
            session.best(&search.held_to(&budget), &budget)
        })
    };
    devices.into_iter().map(priced).collect()
}

/// The same devices, best first.
pub fn compared_by_merit(scenario: &Scenario, session: &mut Session) -> Vec<Standing> {
    let mut standings = compared(scenario, session);
    best_first(&mut standings);
    standings
}

/// The profiles and the user's own devices, best first. A custom device counts in every class.
pub fn ranking(scenario: &Scenario, session: &mut Session) -> Vec<Standing> {
    let own = scenario.hardware.compared.iter().filter(|device| device.is_own()).cloned();
    let mut devices =
        with_current(scenario, PROFILES.iter().map(Compared::profile).chain(own).collect());
    if let Some(class) = scenario.hardware.rank_class {
        let profile = |device: &Compared| DEVICES.get(device.keys.get(DEVICE.name)?);
        devices.retain(|device| profile(device).is_none_or(|it| it.class == Some(class)));
    }
    let (count, mut standings) = (devices.len() as f64, Vec::new());
    for device in devices {
        let change = change_to(scenario, &device.keys);
        standings.push(standing(scenario, device, change, &mut |it| it.best(&scenario.budget)));
        if standings.len() % 10 == 0 {
            session.progress(standings.len() as f64 / count);
        }
    }
    best_first(&mut standings);
    standings
}

/// Of equals, the earlier stays first.
fn best_first(standings: &mut [Standing]) {
    standings.order_by(|a, b| a.merit().partial_cmp(&b.merit()).unwrap_or(Ordering::Equal));
}

/// The scenario on another device, and the change that leads there.
pub fn switch(scenario: &Scenario, device: &Keys) -> Result<(Keys, Scenario), Problem> {
    switch_by(scenario, change_to(scenario, device))
}

fn switch_by(scenario: &Scenario, change: Option<Keys>) -> Result<(Keys, Scenario), Problem> {
    let Some(change) = change else { return Ok((Keys::default(), scenario.clone())) };
    let mut keys = scenario.keys.clone();
    keys.apply(&change);
    let there = Scenario::new(&keys)?;
    there.evaluator()?;
    Ok((change, there))
}

/// The scenario's own device needs no change.
fn change_to(scenario: &Scenario, device: &Keys) -> Option<Keys> {
    let is_other = *device != device_keys(&scenario.keys);
    is_other.then(|| scenario.spelt_out(&device.clone().with("device.", "")))
}

/// The same for a drag. A limit on speed bears on the change only through a selected design.
fn remembered_change(scenario: &Scenario, device: &Keys, session: &mut Session) -> Option<Keys> {
    let matters = |name: &str| scenario.picks.selected.is_some() || !is_speed_limit(name);
    let key = [scenario.keys.iter().filter(|(name, _)| matters(name)).collect(), device.clone()];
    session.remembered(key, ONE_SCREEN, |_| change_to(scenario, device))
}

fn with_current(scenario: &Scenario, others: Vec<Compared>) -> Vec<Compared> {
    let mut devices = vec![Compared::with_keys(&scenario.device, device_keys(&scenario.keys))];
    for other in others {
        if devices.iter().all(|device| device.keys != other.keys) {
            devices.push(other);
        }
    }
    devices
}

type FindBest<'a> = &'a mut dyn FnMut(&Search) -> Option<Found>;

fn standing(
    scenario: &Scenario,
    device: Compared,
    change: Option<Keys>,
    best: FindBest,
) -> Standing {
    let current = change.is_none();
    let priced = switch_by(scenario, change).and_then(|(change, scenario)| {
        let (design, estimate) = price(&scenario, best)?;
        Ok(Priced { name: device.name.clone(), scenario, change, design, estimate })
    });
    Standing { device, current, priced }
}

fn price(scenario: &Scenario, best: FindBest) -> Result<(Option<Design>, Estimate), Problem> {
    if scenario.hardware.rank_by == RankBy::Model {
        return Ok((None, estimate(scenario)?));
    }
    let search = scenario.search()?;
    let untimed = scenario.budget.untimed();
    let found = best(&search)
        .or_else(|| search.paced_by(&untimed).least(Measure::Time, &untimed, f64::INFINITY))
        .ok_or_else(|| Problem::general("no design fits and runs"))?;
    let mut link = scenario.keys.clone();
    link.extend([(DESIGN.name, found.design.to_string())]);
    let estimate =
        Estimate { link: link.to_string(), ..estimate_model(scenario, &found.design.model())? };
    Ok((Some(found.design), estimate))
}
