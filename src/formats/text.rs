//! The limits on a file of text, and on how much of it a message repeats.

use std::io::{self, Read};

pub const MAX_BYTES: usize = 10_000_000;
const LONGEST_SHOWN: usize = 60;

/// Up to one byte past the limit, so that a reader can tell that there is more.
pub fn head(file: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn shortened(text: &str) -> String {
    match text.char_indices().nth(LONGEST_SHOWN) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
