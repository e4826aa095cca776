//! Which cards follow a drag, and how often. The rest catch up when it pauses.

use crate::report::{Card, Part};

/// Words that change faster than this cannot be read, and hold up the charts.
const READABLE_MS: f64 = 160.0;
/// A longer table costs more to keep up than the rest of a screen.
const SHORT_TABLE: usize = 24;

#[derive(Default)]
pub struct Pace {
    words_asked_at: f64,
}

impl Pace {
    pub fn words_are_due(&mut self) -> bool {
        let now = js_sys::Date::now();
        let due = now - self.words_asked_at >= READABLE_MS;
        if due {
            self.words_asked_at = now;
        }
        due
    }
}

/// The ids of the cards that a draft is to have.
pub fn wanted(cards: &[Card], with_words: bool) -> Vec<String> {
    let is_wanted = |card: &&Card| {
        let parts = card.parts();
        let is_long = |it: &Part| matches!(it, Part::Table(it) if it.rows.len() > SHORT_TABLE);
        parts.iter().any(|part| matches!(part, Part::Chart(_)))
            || with_words && !parts.iter().any(is_long)
    };
    cards.iter().filter(is_wanted).map(|card| card.id.clone()).collect()
}

/// Puts each of a draft's cards in the place of its namesake.
pub fn merged(mut shown: Vec<Card>, draft: Vec<Card>) -> Vec<Card> {
    for card in draft {
        if let Some(old) = shown.iter_mut().find(|old| old.id == card.id) {
            *old = card;
        }
    }
    shown
}
