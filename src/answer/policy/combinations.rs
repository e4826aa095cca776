//! The smallest sets of changes that bring a policy within its budget on every device at once.
//!
//! Each lever has a few rungs, from its present value down. A set is tried at its last rungs, and
//! one that is enough is then eased until no lever can go back by a rung.

use serde::Serialize;
use strum::VariantArray;
use ts_rs::TS;

use super::runtimes::{BY_EFFORT, switch_to};
use crate::answer::hardware::switch;
use crate::answer::{Judgement, Status, estimate};
use crate::model::{Dim, Format};
use crate::order::Order;
use crate::profiles::runtimes::Setup;
use crate::scenario::display::VIEW;
use crate::scenario::hardware::{self, COMPARE, Compared, device_keys};
use crate::scenario::model::{self, WEIGHTS};
use crate::scenario::policy::{CAMERAS, IMAGE_TOKENS, STEPS};
use crate::scenario::runtime::RUNTIME;
use crate::scenario::{Key, Keys, Scenario};
use crate::workload::Output;

const MOST_COMBINATIONS: usize = 6;
/// What is kept of the steps, of each side of an image and of the layers, rung by rung.
const STEPS_KEPT: &[f64] = &[0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2];
const SIDE_KEPT: &[f64] = &[0.875, 0.75, 0.625, 0.5];
const LAYERS_KEPT: &[f64] = &[0.9, 0.8, 0.7, 0.6, 0.5];
const MOST_CAMERA_RUNGS: u32 = 8;
const LAYERS: Key = model::key(Dim::Layers);

/// In the order of what they cost in task success, as far as that is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
enum Lever {
    Runtime,
    Format,
    Steps,
    ImageTokens,
    Cameras,
    Layers,
}

const LEVERS: usize = Lever::VARIANTS.len();

/// How far each lever is pulled. 0 leaves it alone.
type Rungs = [usize; LEVERS];

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Combinations {
    /// The scenario's device, and then those that `compare` lists, as they stand.
    pub devices: Vec<OnDevice>,
    /// The fewest changes first. It is empty if every device meets the budget already.
    pub combinations: Vec<Combination>,
    /// The devices that miss even with every change, and that the combinations leave out.
    pub out_of_reach: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Combination {
    /// Each in words, such as "5 denoising steps".
    pub changes: Vec<String>,
    pub devices: Vec<OnDevice>,
    /// What to change on the scenario's own device.
    #[serde(skip)]
    pub change: Keys,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct OnDevice {
    pub device: String,
    pub link: String,
    /// A device that lacks a runtime or a format takes the nearest that it has.
    pub runtime: String,
    pub weights: String,
    pub status: Status,
    /// Null where the policy cannot run or does not fit.
    pub total_ms: Option<f64>,
    #[serde(skip)]
    pub judgement: Judgement,
}

struct Ladder<'a> {
    scenario: &'a Scenario,
    /// The scenario on each device that must meet the budget.
    boards: Vec<Scenario>,
    runtimes: &'static [&'static str],
    /// The values of each lever that is a count.
    counts: [Vec<u32>; LEVERS],
}

/// The other devices that must meet the budget. The default comparison is nobody's choice, so it
/// counts only in the view that shows it.
pub fn other_boards(scenario: &Scenario) -> &[Compared] {
    let is_meant =
        scenario.keys.get(COMPARE.name).is_some() || scenario.value(&VIEW) == hardware::VIEW;
    if is_meant { &scenario.hardware.compared } else { &[] }
}

/// Absent for a workload that is no policy, and under the ideal runtime.
pub fn combinations(scenario: &Scenario) -> Option<Combinations> {
    if !scenario.workload.acts() || scenario.runtime.is_ideal() {
        return None;
    }
    let own = device_keys(&scenario.keys);
    let others = other_boards(scenario).iter().filter(|it| it.keys != own);
    let others = others.filter_map(|it| Some(switch(scenario, &it.keys).ok()?.1));
    let mut ladder = Ladder::new(scenario, [scenario.clone()].into_iter().chain(others).collect());
    let devices = ladder.on_each([0; LEVERS])?;
    let all = ladder.lowest(u32::MAX);
    let mut out_of_reach = Vec::new();
    if any_misses(&devices) {
        let (within, beyond): (Vec<_>, Vec<_>) =
            ladder.boards.iter().cloned().partition(|it| ladder.meets_on(it, all));
        out_of_reach = beyond.into_iter().map(|it| it.device.name).collect();
        ladder.boards = within;
    }
    Some(Combinations { devices, combinations: ladder.smallest(), out_of_reach })
}

impl Combinations {
    /// Whether some device misses the budget as things stand.
    pub fn are_needed(&self) -> bool {
        any_misses(&self.devices)
    }
}

fn any_misses(devices: &[OnDevice]) -> bool {
    devices.iter().any(|it| !it.judgement.passes())
}

impl<'a> Ladder<'a> {
    fn new(scenario: &'a Scenario, boards: Vec<Scenario>) -> Self {
        let below = |now: u32, kept: &mut dyn Iterator<Item = f64>| {
            let mut values: Vec<_> =
                kept.map(|share| (f64::from(now) * share).round() as u32).collect();
            values.retain(|value| (1..now).contains(value));
            values.dedup();
            values
        };
        let cameras = scenario.workload.policy.cameras.as_ref();
        let counts = std::array::from_fn(|at| {
            match (Lever::VARIANTS[at], scenario.workload.output, cameras) {
                (Lever::Steps, Output::Denoising(head), _) => {
                    below(head.steps, &mut STEPS_KEPT.iter().copied())
                }
                (Lever::ImageTokens, _, Some(it)) => {
                    below(it.tokens, &mut SIDE_KEPT.iter().map(|side| side * side))
                }
                (Lever::Cameras, _, Some(it)) => (1..it.count)
                    .rev()
                    .step_by(it.count.div_ceil(MOST_CAMERA_RUNGS) as usize)
                    .collect(),
                (Lever::Layers, ..) if scenario.picks.selected.is_none() => {
                    below(scenario.model.depth(), &mut LAYERS_KEPT.iter().copied())
                }
                _ => Vec::new(),
            }
        });
        let own = BY_EFFORT.iter().position(|id| *id == scenario.value(&RUNTIME));
        Self { scenario, boards, runtimes: &BY_EFFORT[own.map_or(0, |at| at + 1)..], counts }
    }

    /// The sets of levers that are enough and hold no smaller such set, each at its gentlest.
    fn smallest(&self) -> Vec<Combination> {
        let mut sets: Vec<u32> = (0..1 << LEVERS).collect();
        sets.order_by_key(|set| set.count_ones());
        let (mut enough, mut found) = (Vec::<u32>::new(), Vec::new());
        for set in sets {
            let lowest = self.lowest(set);
            let is_new =
                pulled(lowest) == set && enough.iter().all(|smaller| smaller & set != *smaller);
            if is_new && found.len() < MOST_COMBINATIONS && self.meets(lowest) {
                enough.push(set);
                found.extend((set != 0).then(|| self.combination(self.eased(lowest))).flatten());
            }
        }
        found
    }

    /// The levers of this set at their last rungs.
    fn lowest(&self, set: u32) -> Rungs {
        std::array::from_fn(|at| match Lever::VARIANTS[at] {
            _ if set >> at & 1 == 0 => 0,
            Lever::Runtime => self.runtimes.len(),
            Lever::Format => 2,
            _ => self.counts[at].len(),
        })
    }

    /// The levers go back in turn, a rung at a time, so that none is left to bear all the cut.
    fn eased(&self, mut rungs: Rungs) -> Rungs {
        let mut is_loose = rungs.map(|rung| rung > 1);
        while is_loose.contains(&true) {
            for at in (0..LEVERS).rev() {
                if is_loose[at] {
                    let mut gentler = rungs;
                    gentler[at] -= 1;
                    let holds = self.meets(gentler);
                    is_loose[at] = holds && gentler[at] > 1;
                    rungs = if holds { gentler } else { rungs };
                }
            }
        }
        rungs
    }

    fn meets(&self, rungs: Rungs) -> bool {
        self.boards.iter().all(|board| self.meets_on(board, rungs))
    }

    fn meets_on(&self, board: &Scenario, rungs: Rungs) -> bool {
        self.on(board, rungs).is_some_and(|it| it.judgement.passes())
    }

    fn on_each(&self, rungs: Rungs) -> Option<Vec<OnDevice>> {
        self.boards.iter().map(|board| self.on(board, rungs)).collect()
    }

    fn on(&self, board: &Scenario, rungs: Rungs) -> Option<OnDevice> {
        let there = board.with(&self.change(board, rungs)).ok()?;
        let estimate = estimate(&there).ok()?;
        Some(OnDevice {
            weights: there.formats.weights.label(),
            device: there.device.name,
            runtime: there.runtime.name,
            status: estimate.status,
            total_ms: estimate.judgement.has_speed().then_some(estimate.total_ms),
            judgement: estimate.judgement,
            link: estimate.link,
        })
    }

    fn change(&self, board: &Scenario, rungs: Rungs) -> Keys {
        let offered = Setup::for_policies_on(&board.device);
        let mut wanted = self.runtimes[..rungs[Lever::Runtime as usize]].iter().rev();
        let setup = wanted.find_map(|id| offered.iter().find(|it| it.runtime == *id));
        let support = setup.map(|it| it.profile().support(&board.device));
        let runs = |format: &&Format| {
            support.as_ref().map_or(board.runtime.runs(format), |it| it.runs(format))
        };
        let own = &board.formats.weights;
        let narrower = [Format::Nvfp4, Format::Fp8, Format::Int8];
        let narrower = match rungs[Lever::Format as usize] {
            0 => &[][..],
            rung => &narrower[2 - rung..],
        };
        let saves = |format: &&Format| format.main().bits() < own.main().bits();
        let weights = narrower.iter().filter(saves).chain([own]).find(runs).map(Format::to_string);
        let mut change = match (setup, weights) {
            (Some(setup), weights) => {
                switch_to(setup.runtime, &weights.unwrap_or_else(|| setup.default_weights()))
            }
            (None, weights) => weights.map(|it| (WEIGHTS.name, it)).into_iter().collect(),
        };
        change.extend(self.cuts(rungs).map(|(key, _, count)| (key.name, count.to_string())));
        change
    }

    /// Each count that is lowered: its key, what it counts and its new value.
    fn cuts(&self, rungs: Rungs) -> impl Iterator<Item = (Key, &'static str, u32)> {
        let levers = [
            (Lever::Steps, STEPS, "denoising steps"),
            (Lever::ImageTokens, IMAGE_TOKENS, "tokens an image"),
            (Lever::Cameras, CAMERAS, "cameras"),
            (Lever::Layers, LAYERS, "backbone layers"),
        ];
        levers.into_iter().filter_map(move |(lever, key, what)| {
            Some((key, what, self.counts[lever as usize][rungs[lever as usize].checked_sub(1)?]))
        })
    }

    fn combination(&self, rungs: Rungs) -> Option<Combination> {
        let devices = self.on_each(rungs)?;
        let distinct = |lever: Lever, name: fn(&OnDevice) -> &str| {
            let mut names: Vec<_> = devices.iter().map(name).collect();
            names.order_by(Ord::cmp);
            names.dedup();
            (rungs[lever as usize] > 0).then(|| names.join(" or "))
        };
        let software =
            [distinct(Lever::Runtime, |it| &it.runtime), distinct(Lever::Format, |it| &it.weights)];
        let cuts = self.cuts(rungs).map(|(key, what, count)| {
            format!("{count} of the {} {what}", self.scenario.value(&key))
        });
        let changes = software.into_iter().flatten().chain(cuts).collect();
        Some(Combination { changes, devices, change: self.change(self.scenario, rungs) })
    }
}

/// The set of the levers that are off their first rung.
fn pulled(rungs: Rungs) -> u32 {
    rungs.iter().enumerate().map(|(at, &rung)| u32::from(rung > 0) << at).sum()
}
