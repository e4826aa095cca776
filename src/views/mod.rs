//! Scenarios in words, tables and charts. A view is a list of panels beside a list of inputs.

mod badges;
pub mod calibrate;
mod command;
pub mod design;
mod export_svg;
pub mod handover;
pub mod hardware;
mod inputs;
pub mod method;
pub mod model;
mod parts;
pub mod pick;
mod plots;
mod policy;
mod screen;
pub mod settings;
mod words;

pub use command::{Command, Export};
pub use export_svg::ExportSvgCommand;
pub use screen::{panel, screen};

use crate::answer::Session;
use crate::report::{Group, Layout, Report};
use crate::scenario::{Problem, Scenario};

/// In a larger space, a panel that walks it again would hold up a drag.
const QUICK_SEARCH: f64 = 2e5;
const WHOLE: &str = "The whole result";

/// The unit of the page, of an embed and of an exported chart.
pub struct Panel {
    /// Stored embeds name it, so it never changes.
    pub id: &'static str,
    pub title: &'static str,
    pub layout: Layout,
    /// Whether it would hold up a drag, and so needs a worker of its own.
    pub slow: fn(&Scenario) -> bool,
    /// Whether the page offers it. A closed fold is not built, so it cannot hide by being empty.
    pub applies: fn(&Scenario) -> bool,
    /// The fold that must be open for the page to show it.
    pub within: Option<&'static str>,
    /// Its caption, if what it shows is not the reader's scenario.
    pub caption: Option<&'static str>,
    /// Whether it answers a question of its own, so that its view's headline would mislead.
    pub stands_alone: bool,
    /// An empty report hides the panel.
    pub build: fn(&Scenario, &mut Session) -> Result<Report, Problem>,
}

pub struct PageView {
    pub id: &'static str,
    pub question: &'static str,
    /// The keys whose fields stand under the question.
    pub main: &'static [&'static str],
    /// The commands whose results it exports as JSON, each with its name in the menu.
    pub results: &'static [(&'static str, &'static str)],
    pub settings: &'static [fn(&Scenario) -> Group],
    pub panels: &'static [&'static [Panel]],
}

impl Panel {
    pub const fn new(
        id: &'static str,
        title: &'static str,
        layout: Layout,
        build: fn(&Scenario, &mut Session) -> Result<Report, Problem>,
    ) -> Self {
        Self {
            id,
            title,
            layout,
            slow: |_| false,
            applies: |_| true,
            within: None,
            caption: None,
            stands_alone: false,
            build,
        }
    }

    pub const fn slow_if(self, slow: fn(&Scenario) -> bool) -> Self {
        Self { slow, ..self }
    }

    pub const fn only_if(self, applies: fn(&Scenario) -> bool) -> Self {
        Self { applies, ..self }
    }

    pub const fn within(self, fold: &'static str) -> Self {
        Self { within: Some(fold), ..self }
    }

    pub const fn captioned(self, caption: &'static str) -> Self {
        Self { caption: Some(caption), ..self.standing_alone() }
    }

    pub const fn standing_alone(self) -> Self {
        Self { stands_alone: true, ..self }
    }
}

const DESIGN: PageView = PageView {
    id: "design",
    question: "Which language model should I train for this device?",
    main: &["device", "workload", inputs::LIMITS, "train.tokens"],
    results: &[("search", WHOLE)],
    settings: &[
        settings::device,
        settings::software,
        settings::workload,
        settings::robot,
        settings::budget,
        settings::law,
        settings::comparison,
        settings::search_space,
    ],
    panels: &[
        design::ANSWER,
        design::CHARTS,
        hardware::DESIGN_REMEDIES,
        handover::DESIGN,
        design::PANELS,
        policy::DESIGN,
        design::ANALYSES,
    ],
};

pub const VIEWS: &[PageView] = &[
    DESIGN,
    PageView {
        id: "pick",
        question: "Which released model should I run on this device?",
        main: &["device", inputs::MEMORY_SIZE, "host", "workload", inputs::LIMITS],
        results: &[("recommend", WHOLE)],
        settings: &[
            settings::device,
            settings::deployment::host,
            settings::deployment::speculation,
            settings::workload,
            settings::time_budget,
            pick::settings,
            settings::comparison,
        ],
        panels: &[pick::PANELS, handover::PICK, pick::MORE],
    },
    PageView {
        id: "model",
        question: "Will this model fit and keep my rate, and where does its time go?",
        main: &["model", "device", inputs::MEMORY_SIZE, "workload", inputs::LIMITS, "weights"],
        results: &[("estimate", WHOLE)],
        settings: &[
            settings::model,
            settings::device,
            settings::software,
            settings::deployment::host,
            settings::deployment::speculation,
            settings::workload,
            settings::robot,
            settings::time_budget,
        ],
        panels: &[
            model::ANSWER,
            model::CHARTS,
            hardware::MODEL_REMEDIES,
            policy::COMBINATIONS,
            policy::MODEL,
            pick::MODEL_PANELS,
            handover::MODEL,
            model::PANELS,
        ],
    },
    PageView {
        id: "hardware",
        question: "Which device, or what must the next one have?",
        main: &["device", inputs::JUDGED_MODEL, "workload", inputs::LIMITS],
        results: &[("compare", "The comparison"), ("size", "The sizing")],
        settings: &[
            settings::device,
            settings::software,
            settings::deployment::host,
            settings::deployment::speculation,
            settings::workload,
            settings::robot,
            settings::budget,
            settings::comparison,
            settings::law,
            settings::search_space,
        ],
        panels: &[hardware::PANELS, policy::SHIPPING],
    },
    PageView {
        id: "calibrate",
        question: "How do I make it match my device and my training runs?",
        main: &["device", "runtime", "model", "weights"],
        results: &[("estimate", WHOLE)],
        settings: &[
            settings::device,
            settings::software,
            settings::deployment::host,
            settings::model,
            settings::workload,
            settings::robot,
            settings::budget,
            settings::law,
        ],
        panels: &[calibrate::PANELS],
    },
    PageView {
        id: "method",
        question: "How is this computed, and how far can I trust it?",
        main: &["device", "runtime"],
        results: &[("accuracy", WHOLE)],
        settings: &[
            settings::device,
            settings::software,
            settings::workload,
            settings::robot,
            settings::budget,
        ],
        panels: &[method::PANELS, method::CODESIGN, method::CORRECTIONS, method::ROOFLINE_BENCH],
    },
];

/// Every panel of every view.
pub fn panels() -> impl Iterator<Item = &'static Panel> {
    VIEWS.iter().flat_map(PageView::panels)
}

impl PageView {
    fn panels(&self) -> impl Iterator<Item = &'static Panel> {
        self.panels.iter().copied().flatten()
    }
}

fn is_large(scenario: &Scenario) -> bool {
    scenario.space.size() > QUICK_SEARCH
}
