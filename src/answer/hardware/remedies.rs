//! The smallest single changes that would meet a missed budget.

use std::cmp::Ordering;

use serde::Serialize;
use ts_rs::TS;

use super::deployments::{offloads, speculations};
use crate::answer::policy::{Combinations, combinations};
use crate::answer::{Estimate, estimate, estimate_model, warnings};
use crate::hardware::{Device, DeviceClass};
use crate::order::Order;
use crate::profiles::DEVICES;
use crate::report::{Note, grouped};
use crate::scenario::device::{DEVICE, MEMORY, PROFILES, engines};
use crate::scenario::display::VIEW;
use crate::scenario::hardware::{self, RankBy};
use crate::scenario::model::{KV, WEIGHTS};
use crate::scenario::policy::{BINS, CAMERAS, IMAGE_TOKENS, STEPS, USUAL_BINS};
use crate::scenario::runtime::{IDEAL, RUNTIME};
use crate::scenario::space::DESIGN;
use crate::scenario::workload::{BATCH, CACHED, CONTEXT, OUTPUT, PROMPT, WORKLOAD};
use crate::scenario::{Key, Keys, Kind, Problem, Scenario, control};
use crate::workload::ChunkExecution;

/// A request that is cut to less than one part in this many is no longer the same job.
const DEEPEST_CUT: u32 = 4;
/// A device that draws more than this many times the power belongs in another machine.
const MOST_POWER: f64 = 4.0;

#[derive(Clone, Debug, Serialize, TS)]
pub struct Remedies {
    pub link: String,
    pub warnings: Vec<Note>,
    /// Whether every limit is met as things are, and for a policy on every board that `compare`
    /// names. There are then no remedies.
    pub met: bool,
    /// Those that give up least come first. Any one is enough.
    pub remedies: Vec<Remedy>,
    /// For a robot policy: the smallest sets of changes that are enough together.
    pub combinations: Option<Combinations>,
    #[serde(skip)]
    pub subject: RankBy,
    /// Whether the scenario's own device misses the budget.
    #[serde(skip)]
    pub is_missed: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Remedy {
    /// An instruction, such as "Cut the output tokens from 16 to 12".
    pub label: String,
    /// The keys that it sets. An empty value removes one.
    #[ts(type = "Record<string, string>")]
    pub change: Keys,
    /// The scenario after the change.
    pub link: String,
    /// Of the model there, or of the best design.
    pub estimate: Estimate,
}

struct Finder<'a> {
    scenario: &'a Scenario,
    subject: RankBy,
    /// A design counts only if it has more layers than this.
    too_shallow: u32,
}

impl Remedies {
    /// For the model if the keys or the view are about one, and else for the search.
    pub fn new(scenario: &Scenario) -> Result<Self, Problem> {
        let subject = match scenario.value(&VIEW) {
            _ if scenario.names_model || scenario.picks.selected.is_some() => RankBy::Model,
            "design" => RankBy::Loss,
            hardware::VIEW => scenario.hardware.rank_by,
            _ => RankBy::Model,
        };
        let warnings = warnings::common(scenario, &scenario.evaluator()?);
        if subject == RankBy::Model {
            estimate(scenario)?;
        }
        let is_missed = misses(scenario, subject);
        let remedies = if is_missed { remedies(scenario, subject) } else { Vec::new() };
        let combinations = (subject == RankBy::Model).then(|| combinations(scenario)).flatten();
        let combinations = combinations.filter(Combinations::are_needed);
        let met = !is_missed && combinations.is_none();
        let link = scenario.link_to(view_of(subject));
        Ok(Self { link, warnings, met, remedies, combinations, subject, is_missed })
    }
}

fn view_of(subject: RankBy) -> &'static str {
    if subject == RankBy::Model { "model" } else { "design" }
}

/// Whether the model misses the budget or, by loss, whether every design does.
pub fn misses(scenario: &Scenario, subject: RankBy) -> bool {
    (subject == RankBy::Model || may_miss(scenario))
        && scenario.evaluator().is_ok()
        && Finder { scenario, subject, too_shallow: 0 }.outcome(scenario).is_none()
}

/// Whether a search's narrowest designs all miss the budget: a quick test in a space of any size.
pub fn may_miss(scenario: &Scenario) -> bool {
    scenario.search().is_ok_and(|mut search| {
        search.space.widths = search.space.buildable_widths().take(1).collect();
        search.best(&scenario.budget).is_none()
    })
}

/// One change of each kind, where one is enough. Each has been evaluated as it would be applied.
///
/// A search's shallowest designs make poor models, so they count only if nothing else is in reach.
pub fn remedies(scenario: &Scenario, subject: RankBy) -> Vec<Remedy> {
    let deeper = changes(&Finder { scenario, subject, too_shallow: scenario.space.layers[0] });
    if deeper.is_empty() && subject == RankBy::Loss {
        return changes(&Finder { scenario, subject, too_shallow: 0 });
    }
    deeper
}

fn changes(finder: &Finder) -> Vec<Remedy> {
    let mut found = vec![
        finder.other_loop(),
        finder.deployed(speculations),
        finder.deployed(offloads),
        finder.other_runtime(),
        finder.other_engine(),
        finder.format(&WEIGHTS, "the weights"),
        finder.format(&KV, "the KV cache"),
        finder.cached_prefix(),
        finder.action_bins(),
    ];
    found.extend(finder.counts().into_iter().map(|(key, what)| finder.fewer(&key, what)));
    found.extend([finder.more_memory(), finder.other_device()]);
    found.into_iter().flatten().collect()
}

fn choices(key: &Key) -> Vec<(&'static str, &'static str)> {
    if let Kind::Choice(choices) = key.kind { choices() } else { Vec::new() }
}

/// Whether someone who has one device could put the other in its place.
fn is_of_like_kind(own: &Device, other: &Device) -> bool {
    use DeviceClass::{Automotive, Cpu, Jetson, PcIgpu, Sbc};
    let kind = |device: &Device| {
        device.class.map(|class| match class {
            Automotive | Jetson | Sbc => Sbc,
            Cpu | PcIgpu => Cpu,
            other => other,
        })
    };
    // The id of a laptop's GPU says so, as its maker's name for it does.
    let is_in_laptop = |device: &Device| device.id.ends_with("-laptop");
    // Where a power is not known, the bandwidth says how large a chip is.
    let (own_size, size) =
        own.power_w.zip(other.power_w).unwrap_or((own.bandwidth_gb_s, other.bandwidth_gb_s));
    let is_alike = kind(own)
        .map_or(other.bandwidth_gb_s <= MOST_POWER * own.bandwidth_gb_s, |it| {
            Some(it) == kind(other)
        });
    is_alike && is_in_laptop(own) == is_in_laptop(other) && size <= MOST_POWER * own_size
}

impl Finder<'_> {
    /// A robot that acts during a call reaches a higher rate, and one that waits may act on fresher
    /// observations.
    fn other_loop(&self) -> Option<Remedy> {
        let (mode, label) = match self.scenario.control?.execution {
            ChunkExecution::Waiting { .. } => (control::ASYNC, "Keep acting during each call"),
            ChunkExecution::Asynchronous { .. } => (control::WAIT, "Wait during each call"),
        };
        self.attempt((label.to_owned(), Keys::default().with(control::MODE.name, mode)))
    }

    /// The first of these ways to run a released model that is enough.
    fn deployed(&self, ways: fn(&Scenario) -> Vec<(String, Keys)>) -> Option<Remedy> {
        let is_released = self.subject == RankBy::Model && self.scenario.picks.selected.is_none();
        is_released.then(|| ways(self.scenario))?.into_iter().find_map(|way| self.attempt(way))
    }

    /// The fastest of the others on this engine. The ideal roofline cannot be installed.
    fn other_runtime(&self) -> Option<Remedy> {
        let own = self.scenario.value(&RUNTIME);
        let others = choices(&RUNTIME).into_iter().filter(|(id, _)| ![own, IDEAL].contains(id));
        let tried = others.filter(|_| own != IDEAL).filter_map(|(id, name)| {
            let change = Keys::default().with(RUNTIME.name, id);
            let there = self.scenario.with(&change).ok()?;
            self.attempt((format!("Run it with {name}{}", self.other_weights(&there)), change))
        });
        tried.min_by(|a, b| self.merit(a).total_cmp(&self.merit(b)))
    }

    fn other_engine(&self) -> Option<Remedy> {
        let own = &self.scenario.device;
        let tried = engines(own).filter(|it| it.id != own.id).filter_map(|device| {
            self.on_device(device, &format!("Use this chip's {}", device.engine.name()))
        });
        tried.min_by(|a, b| self.merit(a).total_cmp(&self.merit(b)))
    }

    /// Lower is better.
    fn merit(&self, Remedy { estimate, .. }: &Remedy) -> f64 {
        let loss = estimate.loss.filter(|_| self.subject == RankBy::Loss);
        loss.unwrap_or_else(|| estimate.budget.tightest().map_or(0.0, |check| check.share))
    }

    /// The format that keeps the most bits.
    fn format(&self, key: &Key, what: &str) -> Option<Remedy> {
        let mut widest: Option<(f64, Remedy)> = None;
        for (id, name) in choices(key) {
            let change = Keys::default().with(key.name, id);
            let Ok(changed) = self.scenario.with(&change) else { continue };
            let Ok(evaluator) = changed.evaluator() else { continue };
            let stored = evaluator.model(&changed.subject()).stored.0;
            if widest.as_ref().is_none_or(|(most, _)| stored > *most)
                && let Some(remedy) = self.attempt((format!("Store {what} as {name}"), change))
            {
                widest = Some((stored, remedy));
            }
        }
        widest.map(|(_, remedy)| remedy)
    }

    /// Whether the request is a conversation or a document, which has a context to fill.
    fn has_context(&self) -> bool {
        self.scenario.keys.get(CONTEXT.name).is_some()
    }

    /// Whether the output is a robot's actions, which cannot be cut short.
    fn writes_actions(&self) -> bool {
        let workload = &self.scenario.workload;
        workload.output.tokens().is_none() || workload.policy.bins.is_some()
    }

    /// The counts that this request can do with less of, and the word for what each counts.
    fn counts(&self) -> Vec<(Key, &'static str)> {
        let mut counts = if self.has_context() {
            vec![(CONTEXT, "tokens of context")]
        } else {
            vec![(PROMPT, "prompt tokens"), (CACHED, "cached tokens")]
        };
        if !self.has_context() && !self.writes_actions() {
            counts.push((OUTPUT, "output tokens"));
        }
        counts.extend([
            (control::ACTIONS, "actions taken between calls"),
            (BATCH, "sequences at a time"),
            (CAMERAS, "cameras"),
            (IMAGE_TOKENS, "tokens for each image"),
            (STEPS, "denoising steps"),
        ]);
        counts
    }

    /// A chat's history is cached already, and a document is new each time.
    fn cached_prefix(&self) -> Option<Remedy> {
        let (prompt, cached) = (self.count(&PROMPT)?, self.count(&CACHED)?);
        let least = prompt.div_ceil(DEEPEST_CUT);
        let proposal = |fresh: u32| {
            let (moved, all) = (grouped((prompt - fresh).into()), grouped(prompt.into()));
            let change = Keys::default().with(PROMPT.name, fresh);
            (
                format!("Cache {moved} of the {all} prompt tokens as a fixed prefix"),
                change.with(CACHED.name, cached + prompt - fresh),
            )
        };
        (!self.has_context()).then(|| self.largest(least, prompt, &proposal))?
    }

    /// Only where the output may be a robot's actions.
    fn action_bins(&self) -> Option<Remedy> {
        let is_robot = self.scenario.value(&WORKLOAD).starts_with("robot");
        let label = format!("Score only {USUAL_BINS} action bins, not the whole vocabulary");
        let change = Keys::default().with(BINS.name, USUAL_BINS);
        (is_robot && !self.writes_actions()).then(|| self.attempt((label, change)))?
    }

    fn fewer(&self, key: &Key, what: &str) -> Option<Remedy> {
        let (now, workload) = (self.count(key)?, &self.scenario.workload);
        let part = now.div_ceil(DEEPEST_CUT);
        let least = match key.name {
            name if name == BATCH.name => 1,
            name if name == CONTEXT.name && workload.cached > 0 => part.max(now - workload.cached),
            _ => part,
        };
        self.largest(least, now, &|count| {
            let (from, to) = (grouped(now.into()), grouped(count.into()));
            (format!("Cut the {what} from {from} to {to}"), Keys::default().with(key.name, count))
        })
    }

    fn more_memory(&self) -> Option<Remedy> {
        let device = &self.scenario.device;
        let options = &DEVICES.get(&device.id)?.memory_gb;
        options.iter().filter(|&&gb| Some(gb) > device.memory_in_use_gb()).find_map(|gb| {
            let label = format!("Take the {gb} GB version of this device");
            self.attempt((label, Keys::default().with(MEMORY.name, gb)))
        })
    }

    /// The nearest: the same board, class and product line in turn, and then the least rated power.
    fn other_device(&self) -> Option<Remedy> {
        let own = &self.scenario.device;
        let distance = |device: &Device| {
            let watts = device.power_w.unwrap_or(f64::INFINITY);
            // An id begins with its product line, as `rtx-4060` does.
            let is_of_another_line = device.id.split('-').next() != own.id.split('-').next();
            let kin = [device.board != own.board, device.class != own.class, is_of_another_line];
            (kin, watts, device.bandwidth_gb_s)
        };
        let is_own_chip = |it: &Device| it.id == own.id || engines(own).any(|own| own.id == it.id);
        let mut others: Vec<_> =
            PROFILES.iter().filter(|it| is_of_like_kind(own, it) && !is_own_chip(it)).collect();
        others.order_by(|a, b| distance(a).partial_cmp(&distance(b)).unwrap_or(Ordering::Equal));
        others.iter().find_map(|it| self.on_device(it, &format!("Switch to {}", it.name)))
    }

    fn on_device(&self, device: &Device, label: &str) -> Option<Remedy> {
        let change = Keys::default().with(DEVICE.name, &device.id);
        let there = self.scenario.with(&change).ok()?;
        let runtime = if there.value(&RUNTIME) == self.scenario.value(&RUNTIME) {
            String::new()
        } else {
            format!(", with {}", there.runtime.name)
        };
        self.attempt((format!("{label}{runtime}{}", self.other_weights(&there)), change))
    }

    /// Names the weights where a change brings others.
    fn other_weights(&self, there: &Scenario) -> String {
        let weights = &there.formats.weights;
        let is_same = *weights == self.scenario.formats.weights;
        if is_same { String::new() } else { format!(", in {}", weights.label()) }
    }

    /// The largest value from `enough` up to, but not including, `too_many` that meets the budget.
    fn largest(
        &self,
        mut enough: u32,
        mut too_many: u32,
        proposal: &dyn Fn(u32) -> (String, Keys),
    ) -> Option<Remedy> {
        let mut remedy = (enough < too_many).then(|| self.attempt(proposal(enough)))??;
        while enough + 1 < too_many {
            let middle = enough.midpoint(too_many);
            match self.attempt(proposal(middle)) {
                Some(smaller) => (enough, remedy) = (middle, smaller),
                None => too_many = middle,
            }
        }
        Some(remedy)
    }

    /// What a remedy promises comes from the very change that its click makes.
    fn attempt(&self, (label, mut change): (String, Keys)) -> Option<Remedy> {
        if self.subject == RankBy::Loss && self.scenario.picks.selected.is_some() {
            change.set(DESIGN.name, "");
        }
        let there = self.scenario.with(&change).ok()?;
        let estimate = self.outcome(&there)?;
        let (change, link) =
            (self.scenario.spelt_out(&change), there.link_to(view_of(self.subject)));
        Some(Remedy { label, change, link, estimate })
    }

    /// Present if the budget is met.
    fn outcome(&self, scenario: &Scenario) -> Option<Estimate> {
        let estimate = match self.subject {
            RankBy::Model => estimate(scenario),
            RankBy::Loss => {
                let best = scenario
                    .search()
                    .ok()?
                    .best(&scenario.budget)
                    .filter(|best| best.design.layers > self.too_shallow)?;
                estimate_model(scenario, &best.design.model())
            }
        };
        // A search has held its design against `max_gb`, even where the device's memory is unknown.
        estimate.ok().filter(|it| self.subject == RankBy::Loss || it.budget.met)
    }

    fn count(&self, key: &Key) -> Option<u32> {
        self.scenario.value(key).parse().ok()
    }
}
