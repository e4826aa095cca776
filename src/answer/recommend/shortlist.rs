//! The frontier of quality against speed, and the picks, chosen among candidates that are timed.

use std::cmp::Ordering;

use serde::Serialize;
use ts_rs::TS;

use super::candidates::{Candidate, Entry};
use crate::cost::{Budget, Objective, SpeedLimit};
use crate::order::Order;
use crate::profiles::models::{Answers, Mode};
use crate::profiles::quality::{CLOSE, Quality};
use crate::scenario::Scenario;

/// The fewest points of quality for which it is worth changing anything.
pub const WORTHWHILE: f64 = 1.0;
/// The most quality that is given up to be sure that a model loads. It is within the index's error.
const FOR_ROOM: f64 = CLOSE / 2.0;
/// How much longer a slightly eased limit lets things take and, if that buys nothing, the most.
const EASED: [f64; 2] = [1.25, 2.0];

/// Below the first index a model often fails at simple instructions. The second is a tier above.
const WEAK: f64 = 90.0;
const ABLE: f64 = WEAK + CLOSE;

/// A rated candidate.
#[derive(Clone, Copy)]
pub struct Contender<'a> {
    pub entry: &'a Entry,
    pub candidate: &'a Candidate,
    pub quality: Quality,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum PickReason {
    /// The highest quality within the limits.
    Best,
    /// The fastest of those that are close to the best.
    Fastest,
    /// What a slightly lower limit on speed would buy or, beside a weak model, the nearest able one.
    /// It misses the limits as they are.
    Eased,
    /// The best of the close ones that someone other than a maker has scored. This and the next
    /// stand in where one of the above is lacking.
    Independent,
    /// The smallest of the close ones.
    Smallest,
}

/// Why a model is listed and never picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Unranked {
    /// It has fewer than three scores, or is the user's own.
    Unrated,
    /// It always thinks first, and direct answers are being ranked.
    Thinks,
    /// It is a base model, which follows no instructions.
    Untuned,
}

pub struct Shortlist<'a> {
    pub budget: Budget,
    /// The models that pass the filters.
    pub entries: Vec<&'a Entry>,
    /// Every candidate of theirs that is ranked, the best first, whether or not it fits.
    pub ranked: Vec<Contender<'a>>,
    /// Those that fit, and keep to every limit but those on the speed of decode. One that may not
    /// load is left out where another format can stand in for it.
    pub field: Vec<Contender<'a>>,
    /// Those of the field that no other beats on both quality and that speed.
    pub frontier: Vec<Contender<'a>>,
    /// Those that keep to every limit, and are too close to the best to call.
    pub close: Vec<Contender<'a>>,
    pub picks: Vec<(PickReason, Contender<'a>)>,
}

impl Entry {
    pub fn unranked(&self, wanted: Mode) -> Option<Unranked> {
        let Some((id, preset)) = self.preset else { return Some(Unranked::Unrated) };
        match (preset.answers, wanted) {
            (Answers::Untuned, _) => Some(Unranked::Untuned),
            _ if Quality::rating(id, wanted).is_none() => Some(Unranked::Unrated),
            (Answers::Thinking, Mode::Direct) => Some(Unranked::Thinks),
            _ => None,
        }
    }

    /// Its best candidate that keeps to the limits or, failing that, the one that comes nearest.
    pub fn best(&self, budget: &Budget) -> Option<&Candidate> {
        let rank = |it: &Candidate| match it.timed.judgement(budget) {
            judgement if judgement.passes() => match it.quality(Mode::Direct) {
                Some(quality) if it.timed.is_narrow_fit() => (0, quality.cost + FOR_ROOM),
                Some(quality) => (0, quality.cost),
                None => (0, (it.weights.main().bits() - 4.5).abs()),
            },
            judgement if judgement.fits => (1, stretch(it, budget)),
            _ => (2, it.timed.memory.0),
        };
        self.candidates
            .iter()
            .min_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(Ordering::Equal))
    }
}

/// The factor by which it overruns its tightest limit.
fn stretch(candidate: &Candidate, budget: &Budget) -> f64 {
    let times = candidate.timed.held(budget);
    budget.tightest(times).map_or(0.0, |limit| limit.share(times))
}

impl Contender<'_> {
    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self.candidate, other.candidate)
    }

    pub fn is_same_model(&self, other: &Self) -> bool {
        std::ptr::eq(self.entry, other.entry)
    }

    /// Tokens a second of one sequence, as they are held against the limit.
    pub fn speed(&self, budget: &Budget) -> f64 {
        1.0 / self.candidate.timed.held(budget).step.0
    }

    /// Whether it may not load, and a format of the same model that surely does is as fast and all
    /// but as good. `lesser` are those of no higher quality, the best first.
    fn has_stand_in(&self, lesser: &[Self], budget: &Budget) -> bool {
        let mut near =
            lesser.iter().take_while(|it| it.quality.value() > self.quality.value() - FOR_ROOM);
        self.candidate.timed.is_narrow_fit()
            && near.any(|it| {
                it.is_same_model(self)
                    && !it.candidate.timed.is_narrow_fit()
                    && it.speed(budget) >= self.speed(budget)
            })
    }
}

impl<'a> Shortlist<'a> {
    pub fn new(
        entries: impl IntoIterator<Item = &'a Entry>,
        scenario: &Scenario,
        mode: Mode,
    ) -> Self {
        let budget = scenario.budget;
        let is_admitted = |it: &&Entry| it.preset.is_none_or(|it| scenario.pick.admits(it.1));
        let entries: Vec<_> = entries.into_iter().filter(is_admitted).collect();
        let mut ranked = Vec::new();
        for &entry in entries.iter().filter(|it| it.unranked(mode).is_none()) {
            ranked.extend(entry.candidates.iter().filter_map(|candidate| {
                Some(Contender { entry, candidate, quality: candidate.quality(mode)? })
            }));
        }
        ranked.order_by_key(|it| (-it.quality.value(), -it.speed(&budget)));
        let others: Vec<_> = budget.speed_limits().filter(|it| !is_on_decode(it)).collect();
        let is_in_field = |it: &Contender| {
            let timed = &it.candidate.timed;
            timed.fits(&budget) && others.iter().all(|limit| limit.admits(timed.held(&budget)))
        };
        let fitting: Vec<_> = ranked.iter().copied().filter(is_in_field).collect();
        let is_wanted = |(at, it): &(usize, &Contender)| !it.has_stand_in(&fitting[*at..], &budget);
        let field: Vec<_> = fitting.iter().enumerate().filter(is_wanted).map(|it| *it.1).collect();
        let mut frontier: Vec<Contender> = Vec::new();
        for it in &field {
            if frontier.last().is_none_or(|last| it.speed(&budget) > last.speed(&budget)) {
                frontier.push(*it);
            }
        }
        let passes = |it: &&Contender| it.candidate.timed.judgement(&budget).passes();
        let least =
            frontier.iter().find(passes).map_or(f64::INFINITY, |best| best.quality.value() - CLOSE);
        let close = field
            .iter()
            .take_while(|it| it.quality.value() >= least)
            .filter(passes)
            .copied()
            .collect();
        let mut list = Self { budget, entries, ranked, field, frontier, close, picks: Vec::new() };
        list.picks = list.choose();
        list
    }

    pub fn best(&self) -> Option<Contender<'a>> {
        self.close.first().copied()
    }

    /// The best candidate of each other model that is too close to the best to call.
    pub fn rivals(&self) -> Vec<Contender<'a>> {
        let mut rivals: Vec<Contender> = Vec::new();
        for it in &self.close {
            if !rivals.iter().any(|known| known.is_same_model(it)) {
                rivals.push(*it);
            }
        }
        rivals.into_iter().skip(1).collect()
    }

    /// Where nothing keeps to the limits: what fits and comes nearest or, if nothing fits, the smallest.
    pub fn nearest(&self) -> Option<Contender<'a>> {
        let smallest = || least(self.ranked.iter().copied(), |it| it.candidate.timed.memory.0);
        self.quickest(self.fitting()).or_else(smallest).filter(|_| self.close.is_empty())
    }

    pub fn is_weak(&self) -> bool {
        self.best().is_some_and(|best| best.quality.rating.index < WEAK)
    }

    /// Where the limits leave only a weak model, the able one that comes nearest to them.
    pub fn able(&self) -> Option<Contender<'a>> {
        let able = self.fitting().filter(|it| it.quality.rating.index >= ABLE);
        self.is_weak().then(|| self.quickest(able))?
    }

    /// The best that writes fast enough and misses another limit, if it is well above every pick.
    pub fn patient(&self) -> Option<Contender<'a>> {
        let picks = self.picks.iter().map(|pick| pick.1).chain(self.best());
        let top = picks.map(|it| it.quality.value()).reduce(f64::max)?;
        let writes_in_time = |it: &Contender| {
            let mut limits = self.budget.speed_limits().filter(is_on_decode);
            limits.all(|limit| limit.admits(it.candidate.timed.held(&self.budget)))
        };
        let best = self.fitting().find(writes_in_time)?;
        let formats = self.fitting().filter(|it| it.is_same_model(&best) && writes_in_time(it));
        let near = formats.filter(|it| it.quality.value() >= best.quality.value() - WORTHWHILE);
        self.quickest(near).filter(|it| it.quality.value() >= top + CLOSE / 2.0)
    }

    /// The one that overruns the limits least.
    fn quickest(&self, among: impl Iterator<Item = Contender<'a>>) -> Option<Contender<'a>> {
        least(among, |it| stretch(it.candidate, &self.budget))
    }

    /// Whatever their speed, the best first.
    fn fitting(&self) -> impl Iterator<Item = Contender<'a>> {
        self.ranked.iter().copied().filter(|it| it.candidate.timed.fits(&self.budget))
    }

    fn choose(&self) -> Vec<(PickReason, Contender<'a>)> {
        let Some(best) = self.best() else { return Vec::new() };
        let close = || self.close.iter().copied();
        let offers = [
            (PickReason::Fastest, least(close(), |it| -it.speed(&self.budget))),
            (
                PickReason::Eased,
                self.able().or_else(|| self.eased(&best)).or_else(|| self.patient()),
            ),
            (PickReason::Independent, close().find(|it| it.quality.rating.is_independent)),
            (
                PickReason::Smallest,
                least(close(), |it| (it.candidate.timed.memory + it.candidate.timed.host_memory).0),
            ),
        ];
        let mut picks = vec![(PickReason::Best, best)];
        for (reason, offer) in offers {
            let is_new =
                |it: &Contender| picks.len() < 3 && picks.iter().all(|pick| !pick.1.is(it));
            let offer = offer.filter(is_new);
            picks.extend(offer.map(|it| (reason, it)));
        }
        picks
    }

    fn eased(&self, best: &Contender) -> Option<Contender<'a>> {
        let enough = best.quality.value() + WORTHWHILE;
        let others = || self.fitting().filter(|it| !it.is_same_model(best));
        let better = || others().take_while(|it| it.quality.value() >= enough);
        let stretch = |it: &Contender| stretch(it.candidate, &self.budget);
        let [slightly, most] = EASED;
        (better().find(|it| stretch(it) <= slightly))
            .or_else(|| self.quickest(better()).filter(|it| stretch(it) <= most))
    }
}

fn is_on_decode(limit: &SpeedLimit) -> bool {
    limit.on.objective() == Objective::Decode
}

/// The first of those with the least of a figure.
fn least<'a>(
    contenders: impl Iterator<Item = Contender<'a>>,
    figure: impl Fn(&Contender) -> f64,
) -> Option<Contender<'a>> {
    contenders.min_by(|a, b| figure(a).total_cmp(&figure(b)))
}
