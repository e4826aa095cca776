//! Answers about models.
