//! The data in `profiles/`, embedded at build time.

pub mod deployment;
pub mod drafters;
pub mod encoders;
mod format_costs;
pub mod law_checks;
pub mod models;
pub mod quality;
pub mod runtimes;

pub use format_costs::format_cost;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use crate::hardware::Device;
use crate::law::LawProfile;
use crate::order::Order;

/// Profiles in the order of their ids, parsed on first use. A `BTreeMap` would bring far more code
/// for each type.
pub type Profiles<T> = LazyLock<IndexMap<String, T>>;

/// The profiles in one folder of `profiles/`. The parser is the one that reads users' configs, so the
/// page carries only one.
macro_rules! embedded {
    ($folder:literal) => {
        std::sync::LazyLock::new(|| {
            json5::from_str(include_str!(concat!(env!("OUT_DIR"), "/", $folder, ".json")))
                .expect(concat!("profiles/", $folder, " is checked by a test"))
        })
    };
}
pub(crate) use embedded;

pub static DEVICES: Profiles<Device> = embedded!("devices");
pub static LAWS: Profiles<LawProfile> = embedded!("laws");
pub static SPACES: Profiles<Preset> = embedded!("spaces");
pub static WORKLOADS: Profiles<Preset> = embedded!("workloads");

/// A named set of values for scenario keys.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    pub name: String,
    /// Its place in a list.
    pub order: u32,
    /// Other names by which a search finds it.
    #[serde(default)]
    pub aliases: Vec<String>,
    pub source: String,
    pub keys: BTreeMap<String, String>,
}

/// Each preset's id and name, in order.
pub fn listed(presets: &'static Profiles<Preset>) -> Vec<(&'static str, &'static str)> {
    let mut presets: Vec<_> = presets.iter().collect();
    presets.order_by_key(|(_, preset)| preset.order);
    presets.into_iter().map(|(id, preset)| (id.as_str(), preset.name.as_str())).collect()
}
