//! Running text. It holds no markup, so a user's name for something can only ever be text.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Action;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Text(pub Vec<Span>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Span {
    Plain(String),
    Strong(String),
    Code(String),
    /// A term of art and its one-line explanation.
    Term(String, String),
    /// Words that change the scenario when clicked.
    Action(String, Action),
    /// Words and the address of their source.
    Source(String, String),
}

/// Joins strings and spans into a [`Text`].
#[macro_export]
macro_rules! text {
    ($($span:expr),* $(,)?) => {
        $crate::report::Text(vec![$($crate::report::Span::from($span)),*])
    };
}

impl Span {
    pub fn words(&self) -> &str {
        match self {
            Self::Plain(words)
            | Self::Strong(words)
            | Self::Code(words)
            | Self::Term(words, _)
            | Self::Action(words, _)
            | Self::Source(words, _) => words,
        }
    }
}

impl From<String> for Span {
    fn from(words: String) -> Self {
        Self::Plain(words)
    }
}

impl From<&str> for Span {
    fn from(words: &str) -> Self {
        Self::Plain(words.to_owned())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|span| f.write_str(span.words()))
    }
}
