//! The keys of the loss law.

use std::str::FromStr;

use super::{Key, Keys, Kind, Reader};
use crate::law::{COEFFICIENTS, Coefficient, Law, Refit};
use crate::profiles::LAWS;

const PAPER: &str = "paper";
const CUSTOM: &str = "custom";
const MAX_KAPPA: f64 = 1e30;
const MAX_EXPONENT: f64 = 10.0;
const MAX_FLOOR: f64 = 1e4;

pub const LAW: Key = Key::new(
    "law",
    "Loss law",
    Kind::Choice(|| vec![(PAPER, "Sun et al. 2026"), (CUSTOM, "Your own")]),
)
.default(PAPER)
.help("The formula that predicts a shape's loss: the paper's, or the keys below.");
pub const VALUES: Key =
    Key::new("law.coefficients", "Coefficients", Kind::Text("11 numbers, separated by commas"))
        .help("κ_l, α_l, κ_ρ, α_ρ, β1, κ_d, β2, α_r, κ_m, α_m and L∞. No κ may be negative.")
        .resets(&["law.fit", "law.band"]);
pub const RANGE: Key =
    Key::new("law.range", "Fitted range", Kind::Text("10 numbers, separated by commas")).help(
        "The runs' least and greatest layers, width, ρ, r and KV size. Designs outside are marked.",
    );
pub const TOKENS: Key = Key::new("law.tokens", "Training tokens", Kind::Number(1e4, 1e16))
    .help("What each run was trained on. When absent, the paper's 10B is assumed.");
pub const FIT: Key = Key::new("law.fit", "Fit", Kind::Text("2 numbers, separated by a comma"))
    .help("The number of runs and the cross-validated error, as `fit-law` wrote them.");
pub const BAND: Key = Key::new("law.band", "Band", Kind::Text("the code that `fit-law` wrote"))
    .help("The bootstrap's covariance of the coefficients, from which the band is drawn.");

pub const KEYS: &[Key] = &[LAW, VALUES, RANGE, TOKENS, FIT, BAND];

pub fn paper() -> &'static Law {
    &LAWS[PAPER]
}

/// `law=paper` leaves the other keys unread, so that switching back loses no fit.
pub fn read(reader: &mut Reader) -> Law {
    let default = if reader.peek(VALUES.name).is_some() { CUSTOM } else { PAPER };
    if reader.get_or::<String>(&LAW, default) == PAPER {
        return paper().clone();
    }
    let Coefficients(values) = reader.get_or(&VALUES, &list(&paper().coefficients()));
    let mut law = paper().clone().with_coefficients(values);
    if let Some(Range(ends)) = reader.optional(&RANGE) {
        law = law.with_range(ends);
    }
    let (tokens, fit) = (reader.optional(&TOKENS), reader.optional::<Numbers<2>>(&FIT));
    let refit = Refit {
        tokens_known: tokens.is_some(),
        runs_and_error: fit.map(|Numbers([runs, error])| (runs, error)),
        spread: reader.optional(&BAND),
    };
    Law {
        name: "your own law".to_owned(),
        source: String::new(),
        tokens: tokens.unwrap_or(law.tokens),
        refit: Some(Box::new(refit)),
        ..law
    }
}

/// The change that replaces a scenario's law with a fitted one, as yet without a band.
pub fn fitted(values: &[f64], range: &[f64], tokens: Option<f64>, runs: usize, error: f64) -> Keys {
    Keys::default()
        .with("law.", "")
        .with(LAW.name, CUSTOM)
        .with(VALUES.name, list(values))
        .with(RANGE.name, list(range))
        .with(TOKENS.name, tokens.map_or_else(String::new, |tokens| list(&[tokens])))
        .with(FIT.name, format!("{runs},{error:.4}"))
}

/// Whole numbers exactly and the rest to five figures, which moves no loss in its third decimal.
fn list(values: &[f64]) -> String {
    let short = |&value: &f64| {
        let scientific = format!("{value:.4e}");
        let exact = value.fract() == 0.0 && value.abs() < 1e6;
        let plain = if exact { value } else { scientific.parse().unwrap_or(value) }.to_string();
        if plain.len() <= scientific.len() { plain } else { scientific }
    };
    values.iter().map(short).collect::<Vec<_>>().join(",")
}

struct Numbers<const N: usize>([f64; N]);
struct Coefficients([f64; COEFFICIENTS]);
struct Range([[f64; 2]; 5]);

impl<const N: usize> FromStr for Numbers<N> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| text.trim().parse().ok().filter(|it: &f64| it.is_finite());
        let numbers: Option<Vec<f64>> = text.split(',').map(number).collect();
        let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
        numbers.map(Self).ok_or_else(|| format!("must be {N} numbers, separated by commas"))
    }
}

impl FromStr for Coefficients {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Numbers(values) = text.parse()?;
        for (coefficient, value) in Coefficient::ALL.into_iter().zip(values) {
            let (low, high) = match coefficient {
                Coefficient::Floor => (-MAX_FLOOR, MAX_FLOOR),
                _ if coefficient.is_kappa() => (0.0, MAX_KAPPA),
                _ => (-MAX_EXPONENT, MAX_EXPONENT),
            };
            if !(low..=high).contains(&value) {
                let (symbol, ends) = (coefficient.symbol(), [low, high].map(|end| list(&[end])));
                return Err(format!("{symbol} must be from {}, not {value}", ends.join(" to ")));
            }
        }
        Ok(Self(values))
    }
}

impl FromStr for Range {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Numbers::<10>(ends) = text.parse()?;
        let pairs: [[f64; 2]; 5] = std::array::from_fn(|i| [ends[2 * i], ends[2 * i + 1]]);
        let ordered = pairs.iter().all(|&[low, high]| 0.0 < low && low <= high);
        ordered
            .then_some(Self(pairs))
            .ok_or_else(|| "each pair must be above 0, least first".to_owned())
    }
}
