//! The page's one source of truth: the scenario's keys, and the engine's last screen for them.
//!
//! `store` holds both and talks to the engine. Components read it through `queries`, and every
//! change is an action that goes through `changes` to the engine, which says where it leads.

mod changes;
mod history;
mod job;
mod keys;
mod panel;
mod queries;
mod shelf;
mod sketch;
mod steps;
mod store;
mod worker;

pub use job::{Job, Status};
pub use keys::{FRAME_KEYS, after, find_field, items, page_address, toggled, without};
pub use panel::PanelWork;
pub use shelf::{Shelf, compare_with, switch_to};
pub use store::{Destination, Loss, PageState, provide_state, use_state};
