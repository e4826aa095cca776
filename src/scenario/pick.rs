//! The keys that narrow the choice of a released model, and the mode in which one answers.

use strum::VariantArray;

use super::model::{MODEL, WEIGHTS};
use super::runtime::{self, RUNTIME};
use super::workload::WORKLOAD;
use super::{Key, Keys, Kind, On, REVISION, Reader, Scenario, Step, display};
use crate::hardware::ChipEngine;
use crate::model::Format;
use crate::profiles::models::{MODELS, Mode, ModelProfile};

pub const VIEW: &str = "pick";
pub const CHAT: &str = "chat";
pub const ANY: &str = "any";
const PERMISSIVE: &str = "permissive";
/// They allow any use, by anyone.
const PERMISSIVE_LICENCES: [&str; 3] = ["apache-2.0", "mit", "openmdw-1.1"];

pub const THINKING: Key = Key::new("thinking", "Let it think", Kind::Switch).default("0").help(
    "Whether a model that can reason before it answers does so. That raises its quality, and takes \
     tokens that no time here counts.",
);
pub const ONLY_RUNTIME: Key = Key::new(
    "pick.runtime",
    "Runtime",
    Kind::Choice(|| [(ANY, "Any")].into_iter().chain(runtime::text_runtimes()).collect()),
)
.default(ANY)
.help("Limits the picks to one runtime.");
pub const ONLY_ENGINE: Key = Key::new(
    "pick.engine",
    "Engine",
    Kind::Choice(|| {
        let engines = ChipEngine::VARIANTS.iter().map(|it| (it.id(), it.name()));
        [(ANY, "Any")].into_iter().chain(engines).collect()
    }),
)
.default(ANY)
.help("Limits the picks to one engine of a chip that has several.");
pub const ONLY_WEIGHTS: Key = Key::new("pick.weights", "Weights", Kind::Choice(weights))
    .default(ANY)
    .help("Limits the picks to one format. Otherwise the usual ones of 3 to 8 bits are tried.");
pub const LICENCE: Key = Key::new(
    "pick.licence",
    "Licence",
    Kind::Choice(|| {
        vec![(ANY, "Any"), (PERMISSIVE, "Permissive"), ("apache-2.0", "Apache 2.0"), ("mit", "MIT")]
    }),
)
.default(ANY)
.help("Limits the picks by their licence. The permissive ones are Apache 2.0, MIT and OpenMDW.");
pub const VISION: Key = Key::new("pick.vision", "Takes images", Kind::Switch)
    .default("0")
    .help("Limits the picks to models that also take images.");
pub const SINCE: Key =
    Key::new("pick.since", "Released since", Kind::Text("a year, or a month such as 2025-06"))
        .help("Leaves out older models, and those whose date is not known.");
pub const SHOWN: Key = Key::new("pick.shown", "Pick shown", Kind::Count(1, 3))
    .default("1")
    .help("The pick whose memory, command and formats are shown.");

pub const KEYS: &[Key] =
    &[THINKING, ONLY_RUNTIME, ONLY_ENGINE, ONLY_WEIGHTS, LICENCE, VISION, SINCE, SHOWN];

#[derive(Clone, Debug, PartialEq)]
pub struct PickInputs {
    pub mode: Mode,
    pub runtime: Option<String>,
    pub engine: Option<ChipEngine>,
    pub weights: Option<Format>,
    pub licence: Option<String>,
    pub needs_vision: bool,
    /// A month, which compares as text with that of a preset.
    pub since: Option<String>,
    /// Counted from 0.
    pub shown: usize,
}

impl PickInputs {
    /// Whether a preset passes the filters.
    pub fn admits(&self, preset: &ModelProfile) -> bool {
        let own = preset.licence.as_deref().unwrap_or_default();
        let is_licensed = self.licence.as_deref().is_none_or(|wanted| {
            wanted == own || (wanted == PERMISSIVE && PERMISSIVE_LICENCES.contains(&own))
        });
        is_licensed && preset.release >= self.since && (!self.needs_vision || preset.takes_images())
    }
}

impl Scenario {
    /// The id and the profile of the model to estimate, if it is a preset as it was released.
    pub fn released(&self) -> Option<(&'static str, &'static ModelProfile)> {
        let preset = MODELS.get_key_value(self.value(&MODEL)).filter(|_| !self.is_untrained());
        preset.map(|(id, preset)| (id.as_str(), preset))
    }
}

/// What the Pick view takes as typed: the chat workload, and any software that the user named.
///
/// A link that Rafter wrote names a runtime and a format whether or not its author chose them, and
/// beside a model the format is that model's.
pub(super) fn assume(reader: &mut Reader, is_by_hand: bool) {
    if !reader.peek(display::VIEW.name).is_some_and(|it| it.trim().eq_ignore_ascii_case(VIEW)) {
        return;
    }
    reader.assume(WORKLOAD.name, CHAT);
    let typed = [MODEL, WEIGHTS, RUNTIME].map(|key| Some((key.name, reader.peek(key.name)?)));
    for (name, value) in
        narrowed_by(&typed.into_iter().flatten().filter(|_| is_by_hand).collect()).iter()
    {
        reader.assume(name, value);
    }
}

/// The filters that a typed runtime and format stand for.
fn narrowed_by(typed: &Keys) -> Keys {
    let weights = typed.get(MODEL.name).is_none().then_some((WEIGHTS, ONLY_WEIGHTS));
    let filter = |(named, only): (Key, Key)| {
        let is_valid = |it: &&str| only.canonical(it).is_ok() || it.parse::<Format>().is_ok();
        Some((only.name, typed.get(named.name).filter(is_valid)?))
    };
    weights.into_iter().chain([(RUNTIME, ONLY_RUNTIME)]).filter_map(filter).collect()
}

/// A link that Rafter wrote, as the Pick view opens it, with the filters that `typed` stands for.
pub(super) fn opened(link: &Keys, typed: &Keys) -> Keys {
    let mut keys = Step::change(link, &Keys::default().with(display::VIEW.name, VIEW)).keys;
    keys.extend(narrowed_by(&typed.in_lower_case()).iter());
    // The link's own revision shows whether figures have been corrected since it was written.
    keys.extend(link.get(REVISION.name).map(|revision| (REVISION.name, revision)));
    keys
}

pub(super) fn read(reader: &mut Reader) -> PickInputs {
    let mut unless_any = |key| Some(reader.neutral::<String>(key)).filter(|it| it != ANY);
    let (runtime, licence) = (unless_any(&ONLY_RUNTIME), unless_any(&LICENCE));
    let engine = unless_any(&ONLY_ENGINE).and_then(|id| id.parse().ok());
    let [On(thinks), On(needs_vision)] = [THINKING, VISION].map(|key| reader.neutral(&key));
    PickInputs {
        mode: if thinks { Mode::Thinking } else { Mode::Direct },
        runtime,
        engine,
        weights: read_weights(reader),
        licence,
        needs_vision,
        since: read_since(reader),
        shown: reader.neutral::<usize>(&SHOWN) - 1,
    }
}

/// Any format that can be named, whether or not the key offers it.
fn read_weights(reader: &mut Reader) -> Option<Format> {
    let format = reader.peek(ONLY_WEIGHTS.name).and_then(|it| it.parse().ok());
    match &format {
        Some(format) => reader.write(ONLY_WEIGHTS.name, format),
        None => drop(reader.neutral::<String>(&ONLY_WEIGHTS)),
    }
    format
}

fn read_since(reader: &mut Reader) -> Option<String> {
    let typed: String = reader.optional(&SINCE)?;
    let (year, month) = typed.split_once('-').unwrap_or((&typed, "1"));
    if let (Ok(year @ 1000..=9999), Ok(month @ 1..=12)) = (year.parse::<u16>(), month.parse::<u8>())
    {
        return Some(format!("{year}-{month:02}"));
    }
    let message = format!("must be {}, not {}", SINCE.allowed(), super::quoted(&typed));
    reader.refuse(SINCE.name, message);
    None
}

fn weights() -> Vec<(&'static str, &'static str)> {
    let Kind::Choice(formats) = WEIGHTS.kind else { unreachable!("the weights are a choice") };
    [(ANY, "Any")].into_iter().chain(formats()).collect()
}
