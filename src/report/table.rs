//! Tables, which keep each number beside its rounded text so that sorting and exports are exact.

use serde::{Deserialize, Serialize};

use super::Action;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// Names the table in the `sort` key and in the name of an exported file.
    pub id: String,
    pub title: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub title: String,
    /// The unit of the column's exact numbers.
    pub unit: String,
    pub help: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub values: Vec<Value>,
    pub emphasis: Emphasis,
    pub action: Option<Action>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Text(String),
    /// The exact number and the way to show it.
    Number(f64, String),
    /// Words and the address of their source.
    Source(String, String),
    Action(String, Action),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Emphasis {
    #[default]
    Normal,
    Selected,
    /// Outside the budget, or otherwise out of the running.
    Muted,
}
