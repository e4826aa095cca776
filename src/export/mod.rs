//! Reports as files and as terminal text.
