//! Taking a result elsewhere: as a file, or as a live part of another page.

mod embed;
mod export;
mod snippet;

pub use embed::embed_dialog;
pub use export::export_menu;
