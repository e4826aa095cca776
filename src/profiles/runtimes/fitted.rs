//! The three tables that `make fit` writes: effects, range widths and left-out predictions.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use indexmap::IndexMap;
use strum::{Display, EnumString, VariantArray};

use crate::hardware::DeviceClass;
use crate::hardware::runtime::{Gap, Knob, Widths};
use crate::order::inserted;

/// What each group adds to the logarithm of each knob.
pub static EFFECTS: LazyLock<IndexMap<String, [f64; Knob::COUNT]>> = LazyLock::new(|| {
    let FittedTable { columns, rows } =
        FittedTable::parse(include_str!("../../../profiles/runtimes/effects.csv"));
    let places: Vec<_> =
        Knob::all().map(|it| columns.iter().position(|c| *c == it.name())).collect();
    let effects =
        |cells: Vec<f64>| std::array::from_fn(|at| places[at].map_or(0.0, |it| cells[it]));
    inserted(rows.into_iter().map(|(group, cells)| (group, effects(cells))))
});

/// One for each of [`MEASUREMENTS`](super::MEASUREMENTS).
pub static LEFT_OUT: LazyLock<Vec<LeftOut>> = LazyLock::new(|| {
    let table = FittedTable::parse(include_str!("../../../profiles/runtimes/left-out.csv"));
    let prediction = |ratio: f64, width| (ratio > 0.0).then_some(Prediction { ratio, width });
    let row = |(_, cells): (_, Vec<f64>)| LeftOut {
        fitted: cells[0],
        model: prediction(cells[1], cells[2]),
        source: prediction(cells[3], cells[4]),
        device: prediction(cells[5], cells[6]),
    };
    table.rows.into_iter().map(row).collect()
});

static RANGES: LazyLock<Ranges> = LazyLock::new(|| {
    let table = FittedTable::parse(include_str!("../../../profiles/runtimes/ranges.csv"));
    Ranges(inserted(table.rows.into_iter().map(|(name, cells)| (name, [cells[0], cells[1]]))))
});

/// Named rows of numbers, in which an empty cell is 0.
#[derive(Clone, Debug, PartialEq)]
pub struct FittedTable {
    pub columns: Vec<String>,
    pub rows: Vec<(String, Vec<f64>)>,
}

/// What a fit leaves out to be tested on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Holdout {
    Model,
    Source,
    Device,
}

/// How one measurement is predicted, by the shipped fit and, unless it is loose, by fits that
/// never saw it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LeftOut {
    /// The predicted speed over the measured one.
    pub fitted: f64,
    /// Without this model's speeds on this device. Absent if the device then has no others.
    pub model: Option<Prediction>,
    /// Without any speed that this source gives for this runtime.
    pub source: Option<Prediction>,
    /// Without any speed of this device.
    pub device: Option<Prediction>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// The predicted speed over the measured one.
    pub ratio: f64,
    /// Half of the 80% range, in logarithms.
    pub width: f64,
}

/// Half-widths for prefill and decode, by gap and by class of device.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ranges(pub BTreeMap<String, [f64; 2]>);

impl Ranges {
    pub fn shipped() -> &'static Self {
        &RANGES
    }

    /// The row of a gap's width or, without a gap, of the base. What a new device or format may hold
    /// differs between classes, as the base does. The rows without a class serve every unmeasured one.
    pub fn name(gap: Option<Gap>, class: Option<DeviceClass>) -> String {
        let class = class.map_or("other", DeviceClass::id);
        match gap {
            None => format!("class {class}"),
            Some(gap @ (Gap::Device | Gap::Architecture | Gap::Format)) => {
                format!("gap {gap} {class}")
            }
            Some(gap) => format!("gap {gap}"),
        }
    }

    pub fn of(&self, class: Option<DeviceClass>) -> [Widths; 2] {
        let row = |gap| {
            let named = |class| self.0.get(&Self::name(gap, class)).copied();
            named(class).or_else(|| named(None)).unwrap_or_default()
        };
        let gaps: Vec<_> = Gap::VARIANTS.iter().map(|&gap| row(Some(gap))).collect();
        [0, 1].map(|phase| Widths {
            base: row(None)[phase],
            gaps: std::array::from_fn(|at| gaps[at][phase]),
        })
    }
}

impl LeftOut {
    pub fn without(&self, holdout: Holdout) -> Option<Prediction> {
        match holdout {
            Holdout::Model => self.model,
            Holdout::Source => self.source,
            Holdout::Device => self.device,
        }
    }
}

impl Prediction {
    pub fn is_in_range(self) -> bool {
        self.ratio.ln().abs() <= self.width
    }
}

impl FittedTable {
    pub(super) fn parse(text: &str) -> Self {
        let mut lines = text.lines().filter(|line| !line.starts_with('#')).map(|it| it.split(','));
        let columns = lines.next().into_iter().flatten().skip(1).map(str::to_owned).collect();
        let row = |mut cells: std::str::Split<char>| {
            let name = cells.next().unwrap_or_default().to_owned();
            (name, cells.map(|cell| cell.parse().unwrap_or(0.0)).collect())
        };
        Self { columns, rows: lines.map(row).collect() }
    }
}

impl fmt::Display for FittedTable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let scale = 10_f64.powf(f.precision().unwrap_or(3) as f64);
        writeln!(
            f,
            "# Written by `make fit`; see docs/accuracy.md.\nname,{}",
            self.columns.join(",")
        )?;
        for (name, cells) in &self.rows {
            f.write_str(name)?;
            for cell in cells.iter().map(|cell| (cell * scale).round() / scale) {
                if cell == 0.0 { f.write_str(",") } else { write!(f, ",{cell}") }?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
