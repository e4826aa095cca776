//! Fields made from the key table.

use crate::report::{Choice, Control, Field, Part};
use crate::scenario::{Key, Keys, Kind, Scenario};

pub fn choice((id, label): (&str, &str)) -> Choice {
    Choice { value: id.to_owned(), label: label.to_owned(), ..Choice::default() }
}

pub fn field(scenario: &Scenario, key: &Key) -> Field {
    let offered = |it: (&str, &str)| Choice { aliases: (key.aliases)(it.0).to_vec(), ..choice(it) };
    Field {
        key: key.name.to_owned(),
        label: key.label.to_owned(),
        unit: key.unit.to_owned(),
        help: key.help.to_owned(),
        value: scenario.value(key).to_owned(),
        changed: false,
        control: match key.kind {
            Kind::Count(..) | Kind::Number(..) => Control::Number,
            Kind::Switch => Control::Switch,
            Kind::Choice(choices) => Control::Select(choices().into_iter().map(offered).collect()),
            Kind::Text(_) => Control::Text,
        },
        resets: key.edits().into_iter().map(str::to_owned).collect(),
        needs: Keys::default(),
        optional: key.default.is_empty(),
    }
}

/// Fields that share a row.
pub fn fields(scenario: &Scenario, keys: &[Key]) -> Part {
    Part::Fields(keys.iter().map(|key| field(scenario, key)).collect())
}
