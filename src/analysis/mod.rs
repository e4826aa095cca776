//! Questions that take many evaluations or searches.

pub mod hardware;
pub mod papers;
