//! Which cards follow a drag, and how often. The rest catch up when it pauses.

use crate::report::{Card, Content, Part};

/// Words that change faster than this cannot be read, and hold up the charts.
const READABLE_MS: f64 = 120.0;
/// A longer table costs more to keep up than the rest of a screen.
const SHORT_TABLE: usize = 24;

#[derive(Default)]
pub struct Pace {
    words_asked_at: f64,
}

impl Pace {
    /// The ids of the cards that are due.
    pub fn due(&mut self, cards: &[Card]) -> Vec<String> {
        let now = js_sys::Date::now();
        let words_due = now - self.words_asked_at >= READABLE_MS;
        if words_due {
            self.words_asked_at = now;
        }
        let is_due = |card: &&Card| {
            let Content::Ready(parts) = &card.content else { return words_due };
            let is_long = |it: &Part| matches!(it, Part::Table(it) if it.rows.len() > SHORT_TABLE);
            parts.iter().any(|part| matches!(part, Part::Chart(_)))
                || words_due && !parts.iter().any(is_long)
        };
        cards.iter().filter(is_due).map(|card| card.id.clone()).collect()
    }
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
