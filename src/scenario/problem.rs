//! Why an input cannot be used.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// The key at fault, where there is one.
    pub key: Option<String>,
    pub message: String,
}

impl Problem {
    pub fn new(key: &str, message: impl fmt::Display) -> Self {
        Self { key: Some(key.to_owned()), message: message.to_string() }
    }

    pub fn general(message: impl fmt::Display) -> Self {
        Self { key: None, message: message.to_string() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.key {
            Some(key) => write!(f, "{key}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Problem {}
