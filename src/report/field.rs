//! The controls through which a scenario's keys are edited.

use serde::{Deserialize, Serialize};

use crate::scenario::Keys;

/// A titled set of fields under "All settings".
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub title: String,
    /// Always shown.
    pub parts: super::Report,
    /// The name of the fold in the `open` key.
    pub id: String,
    /// One line that stands for what is folded away.
    pub summary: String,
    pub folded: super::Report,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub key: String,
    pub label: String,
    pub unit: String,
    pub help: String,
    /// The value in force, whether typed, defaulted or taken from a profile.
    pub value: String,
    /// The value is not the one that the device, the workload and the model would bring.
    pub changed: bool,
    pub control: Control,
    /// Clearing the box removes the key, where otherwise an empty value is a problem.
    pub optional: bool,
    /// Keys that a new value makes obsolete; one that ends in `.` is a prefix.
    pub resets: Vec<String>,
    /// Keys that give a typed value its meaning, and so are set together with it.
    pub needs: Keys,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Control {
    #[default]
    Text,
    Number,
    /// A number with a logarithmic slider between these ends.
    Slider(f64, f64),
    Switch,
    /// One of the choices; a long list is searchable.
    Select(Vec<Choice>),
    /// Up to this many of the choices, separated by commas in the key; `none` stands for none.
    Several(Vec<Choice>, u32),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub value: String,
    pub label: String,
    pub group: String,
    pub detail: String,
    /// Other names by which a search finds it, such as the phones that have this chip.
    pub aliases: Vec<String>,
    /// For a device with a GPU, the value that selects that engine.
    pub gpu: Option<String>,
    /// For a device, the amounts of memory that it is sold with, in GB.
    pub sizes: Vec<f64>,
    /// Further keys that choosing it sets.
    pub needs: Keys,
}
