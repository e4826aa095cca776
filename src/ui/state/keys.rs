//! Plain operations on keys.

use crate::report::Action;
use crate::scenario::Keys;
use crate::ui::browser::address;

/// The keys that an action leads to.
pub fn after(keys: &Keys, action: &Action) -> Keys {
    let mut next = keys.clone();
    match action {
        Action::Change(change) => next.apply(change),
        Action::Open(scenario) => {
            next = scenario.clone();
            next.extend(keys.iter().filter(|(name, _)| FRAME_KEYS.contains(name)));
        }
        Action::Download(_) => {}
    }
    next
}

/// The keys that say how a scenario is framed, and are no part of it.
pub const FRAME_KEYS: [&str; 3] = ["embed", "controls", "theme"];

/// Not an edit, so the profile revision stays.
pub fn without(keys: &Keys, names: &[&str]) -> Keys {
    keys.iter().filter(|(name, _)| !names.contains(name)).collect()
}

pub fn items(list: &str) -> Vec<String> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

pub fn toggled(mut list: Vec<String>, item: &str) -> Vec<String> {
    match list.iter().position(|other| other == item) {
        Some(at) => _ = list.remove(at),
        None => list.push(item.to_owned()),
    }
    list
}

/// The address of the whole page for a scenario.
pub fn page_address(keys: &Keys) -> String {
    format!("{}#{}", address(), without(keys, &FRAME_KEYS))
}
