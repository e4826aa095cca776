//! What a chart shows, in the data's own units.

use serde::{Deserialize, Serialize};

use super::Action;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plot {
    pub title: String,
    /// The chart's finding in a sentence, for those who cannot see it.
    pub alt: String,
    pub x: Axis,
    pub y: Axis,
    /// Drawn in order, the first at the back.
    pub layers: Vec<Layer>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    pub title: String,
    pub unit: String,
    pub scale: Scale,
    /// What must be visible; the extent of the data when absent.
    pub range: Option<(f64, f64)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Scale {
    #[default]
    Linear,
    Log,
    /// Positions 0, 1, 2, … under these names.
    Categories(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Layer {
    /// Faint points that answer to nothing.
    Cloud(Vec<(f64, f64)>),
    Line {
        label: String,
        ink: Ink,
        stroke: Stroke,
        points: Vec<(f64, f64)>,
    },
    /// The area inside a closed outline.
    Region {
        label: String,
        ink: Ink,
        outline: Vec<(f64, f64)>,
    },
    Marks {
        ink: Ink,
        symbol: Symbol,
        marks: Vec<Mark>,
    },
    /// A vertical limit with the side beyond it shaded. Dragging it sets `key`, if there is one.
    Budget {
        x: f64,
        label: String,
        key: Option<String>,
    },
    /// A horizontal reference line.
    Level {
        y: f64,
        label: String,
    },
    /// Horizontal bars against a y axis of categories.
    Bars {
        label: String,
        ink: Ink,
        bars: Vec<Bar>,
    },
    /// Rectangles coloured by value, with a key titled `label`.
    Map {
        label: String,
        cells: Vec<Cell>,
    },
}

/// A role in the theme's palette.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ink {
    Text,
    Muted,
    /// The n-th distinct colour: 0 is the answer's, 1 the comparison's.
    Series(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stroke {
    Solid,
    Dashed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Symbol {
    Dot,
    Ring,
    Diamond,
    Square,
    Triangle,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub x: f64,
    pub y: f64,
    /// In CSS pixels.
    pub radius: f64,
    /// Written beside the mark where there is room.
    pub label: String,
    /// Shown on hover, touch and keyboard focus.
    pub tip: String,
    pub action: Option<Action>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    pub y: f64,
    pub x: (f64, f64),
    pub tip: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub x: (f64, f64),
    pub y: (f64, f64),
    /// Absent where nothing is feasible.
    pub value: Option<f64>,
    pub tip: String,
    pub action: Option<Action>,
}
