//! The keys, their validation and the link.

mod link;
mod problem;

pub use link::{Keys, MAX_LINK_BYTES};
pub use problem::Problem;
