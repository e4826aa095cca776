//! Text widths from Helvetica's metrics, which Arial and Liberation Sans share.
//!
//! Measuring in a browser forces a layout, and an SVG export has nothing to measure with.

pub const FAMILY: &str = "Helvetica, Arial, 'Liberation Sans', sans-serif";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Font {
    pub size: f64,
    pub bold: bool,
}

impl Font {
    pub const LABEL: Self = Self { size: 12.0, bold: false };
    pub const STRONG: Self = Self { size: 12.0, bold: true };

    pub fn width(self, text: &str) -> f64 {
        text.chars().map(ems).sum::<f64>() * self.size * if self.bold { 1.08 } else { 1.0 }
    }

    /// The text, cut short with an ellipsis if it is wider than `room`.
    pub fn fit(self, text: &str, room: f64) -> String {
        if self.width(text) <= room {
            return text.to_owned();
        }
        let mut left = room - self.width("…");
        let fits = |letter: &char| {
            left -= self.width(letter.encode_utf8(&mut [0; 4]));
            left >= 0.0
        };
        text.chars().take_while(fits).chain(['…']).collect()
    }
}

fn ems(letter: char) -> f64 {
    match letter {
        'i' | 'j' | 'l' | '\'' => 0.222,
        ' ' | 'f' | 't' | 'I' | '.' | ',' | ':' | ';' | '/' | '!' | '[' | ']' | '|' | '·' => 0.278,
        'r' | '-' | '(' | ')' => 0.333,
        'c' | 'k' | 's' | 'v' | 'x' | 'y' | 'z' | 'J' => 0.5,
        'F' | 'T' | 'Z' | '+' | '<' | '=' | '>' | '×' => 0.6,
        'w' | 'C' | 'D' | 'H' | 'N' | 'R' | 'U' => 0.722,
        'G' | 'O' | 'Q' => 0.778,
        'm' | 'M' | '%' => 0.85,
        'W' | '@' | '…' | '\u{2000}'.. => 1.0,
        'A'..='Z' | '&' => 0.667,
        _ => 0.556,
    }
}
