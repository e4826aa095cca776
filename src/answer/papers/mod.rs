//! Answers about papers.
