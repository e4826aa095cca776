//! Answers about runtimes.
