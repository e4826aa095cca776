//! What a change does to a scenario. It depends on nothing but the two.
//!
//! Clicks, promised figures and `Scenario::with` all come through [`Scenario::follow`]. What the
//! change names is set as it says. Everything else stays if it can still hold.

mod losses;
mod parked;
mod preset;
mod software;

pub use parked::KEYS;

use super::deployment::offload::OFFLOAD;
use super::device::{DEVICE, ENGINE, MEMORY, RESERVE, engines};
use super::display::VIEW;
use super::model::{self, MODEL};
use super::pinned::is_slot;
use super::space::DESIGN;
use super::workload::WORKLOAD;
use super::{Key, Keys, Kind, Problem, Scenario};

const EDITED: &str = " (edited)";

/// The keys after a step, which may have problems, and what the user lost by it, in sentences.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    pub keys: Keys,
    pub lost: Vec<String>,
}

impl Step {
    /// A change, in which an empty value removes its key or prefix.
    pub fn change(keys: &Keys, change: &Keys) -> Self {
        let (before, link) = Scenario::with_faults(keys);
        let keys = before.follow(link, change);
        Self { lost: losses::named(&before, &keys, change), keys }
    }

    /// Opens another scenario. The user's own law, pins and calibrations come along, out of its way.
    pub fn open(keys: &Keys, other: &Keys) -> Self {
        let (before, mut keys) = (Scenario::salvage(keys).0, other.clone());
        // The empty scenario is a fresh start.
        if other.get(DEVICE.name).is_some() {
            if other.iter().all(|(name, _)| !name.starts_with("law.")) {
                keys.extend(before.keys.iter().filter(|(name, _)| name.starts_with("law.")));
            }
            let pins =
                before.keys.iter().filter(|(name, _)| is_slot(name) && other.get(name).is_none());
            keys.extend(pins);
            parked::carry(&before.keys, &mut keys);
        }
        Self { lost: losses::named(&before, &keys, &Keys::default()), keys }
    }
}

/// A change on its way.
struct Draft<'a> {
    before: &'a Scenario,
    change: &'a Keys,
    /// What is left of the earlier keys. The change goes on top.
    kept: Keys,
}

impl Draft<'_> {
    /// The change's value for a key, if that is a new one.
    fn new_value(&self, key: &Key) -> Option<String> {
        let value = key.canonical(self.change.get(key.name)?).ok()?;
        (value != self.before.value(key)).then_some(value)
    }

    /// Whether the change brings another profile, or another of the user's own.
    fn replaces(&self, key: &Key) -> bool {
        let starts_afresh = self.change.get(&format!("{}.", key.name)).is_some();
        self.new_value(key).is_some() || (starts_afresh && self.change.get(key.name).is_some())
    }

    fn drop<'n>(&mut self, names: impl IntoIterator<Item = &'n str>) {
        names.into_iter().for_each(|name| self.kept.remove(name));
    }

    fn keys(&self) -> Keys {
        self.on_top_of(self.kept.clone())
    }

    fn on_top_of(&self, mut kept: Keys) -> Keys {
        kept.apply(self.change);
        kept
    }

    /// One device's figures never pass for another's, but a chip's engines share its memory.
    fn leave_device(&mut self) {
        let id = self.new_value(&DEVICE);
        let is_same_chip = engines(&self.before.device).any(|it| Some(&it.id) == id.as_ref());
        let is_shared = |(name, _): &(&str, &str)| [MEMORY.name, RESERVE.name].contains(name);
        self.drop(["device."]);
        // A split by count was made for the memory of one card.
        if self.before.value(&OFFLOAD).contains(':') {
            self.drop([OFFLOAD.name]);
        }
        self.kept.extend(self.before.keys.iter().filter(|it| is_same_chip && is_shared(it)));
    }

    /// An imported model that is edited no longer passes for its file.
    fn mark_edited_import(&mut self) {
        let name = &self.before.model.name;
        let is_import = self.before.keys.get(model::TYPE.name).is_some();
        let mut dims = crate::model::Dim::ALL.iter().map(|&dim| model::key(dim));
        if is_import && !name.ends_with(EDITED) && dims.any(|key| self.new_value(&key).is_some()) {
            self.kept.set(model::NAME.name, format!("{name:.50}{EDITED}"));
        }
    }
}

impl Scenario {
    /// What can be read of these keys, and its link with each faulty value as it was typed.
    fn with_faults(typed: &Keys) -> (Self, Keys) {
        let (scenario, problems) = Self::salvage(typed);
        let link = scenario.link_with(typed, &problems);
        (scenario, link)
    }

    /// The link's keys, with the typed value in place of each default that stands in for one.
    pub fn link_with(&self, typed: &Keys, problems: &[Problem]) -> Keys {
        let mut link = self.keys.clone();
        let faulty = problems.iter().filter_map(|problem| problem.key.as_deref());
        link.extend(faulty.filter_map(|key| Some((key, typed.get(key)?))));
        link
    }

    /// This scenario after a change, in which an empty value removes its key or prefix.
    pub fn with(&self, change: &Keys) -> Result<Self, Problem> {
        Self::new(&self.follow(self.keys.clone(), change))
    }

    /// The same change with all that follows from it, so that it can be made without the engine,
    /// as when the page writes a link to open in a new tab.
    pub fn spelt_out(&self, change: &Keys) -> Keys {
        let after = self.follow(self.keys.clone(), change);
        let removed = self.keys.iter().filter(|(name, _)| after.get(name).is_none());
        let set = after.iter().filter(|(name, value)| self.keys.get(name) != Some(value));
        let mut whole: Keys = removed.map(|(name, _)| (name, "")).chain(set).collect();
        whole.remove("rev");
        whole.extend(change.iter());
        whole
    }

    /// `keys` are this scenario's own, with any faulty values.
    fn follow(&self, keys: Keys, change: &Keys) -> Keys {
        let change = &preset::for_view(self, change);
        let mut draft = Draft { before: self, change, kept: keys };
        let named = super::KEYS.iter().filter(|key| change.get(key.name).is_some());
        let chosen: Vec<_> = named.filter(|key| !key.resets.is_empty()).collect();
        for &key in &chosen {
            match key.name {
                name if name == DEVICE.name && draft.replaces(key) => draft.leave_device(),
                name if name == WORKLOAD.name => preset::leave(&mut draft),
                name if name == MODEL.name && draft.replaces(key) => {
                    software::leave_import(&mut draft);
                    draft.drop(key.resets.iter().copied());
                }
                name if name == ENGINE.name || software::decides(key) => {}
                _ if draft.new_value(key).is_some() => draft.drop(key.resets.iter().copied()),
                _ => {}
            }
        }
        if !draft.replaces(&MODEL) {
            draft.mark_edited_import();
        }
        software::follow_model(&mut draft);
        software::settle(&mut draft);
        if chosen.iter().any(|key| matches!(key.kind, Kind::Choice(_))) {
            drop_refused(&mut draft);
        }
        release_design(&mut draft);
        draft.keys()
    }
}

/// Drops the settings that were sound, and that the new choice refuses.
fn drop_refused(draft: &mut Draft) {
    let (_, problems) = Scenario::salvage(&draft.keys());
    let names = || problems.iter().filter_map(|problem| problem.key.as_deref());
    if names().all(|name| draft.change.get(name).is_none()) {
        let was_sound = |name: &&str| draft.kept.get(name) == draft.before.keys.get(name);
        let refused: Vec<_> = names().filter(was_sound).collect();
        draft.drop(refused);
    }
}

/// In the search's own view, a selected design stays the answer only while it could be one.
fn release_design(draft: &mut Draft) {
    let before = draft.before;
    let Some(design) = before.picks.selected else { return };
    let Ok(after) = Scenario::new(&draft.keys()) else { return };
    let Ok(search) = after.search() else { return };
    let is_same = before.budget == after.budget && before.search().is_ok_and(|it| it == search);
    let holds = || {
        search.space.contains(&design)
            && search.evaluator.supports(&design.model()).is_ok()
            && search.meets(&after.budget, &search.evaluate(design))
    };
    if after.value(&VIEW) == VIEW.default && !is_same && !holds() {
        draft.drop([DESIGN.name]);
    }
}
