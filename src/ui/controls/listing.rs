//! What a picker lists for a query.

use crate::report::{Choice, Match, matching, own_gpu};
use crate::scenario::device::{CUSTOM, MEMORY};
use crate::ui::browser::gpu_name;

pub const THIS_COMPUTER: &str = "This computer";

/// Without a query: every choice under its heading, after the visitor's own GPU. With one: the
/// matches, the best first and without headings, or else the choice to describe one's own.
pub fn listing(choices: &[Choice], query: &str) -> Vec<Choice> {
    if query.trim().is_empty() {
        return this_computer(choices).chain(choices.iter().cloned()).collect();
    }
    let found: Vec<_> = matching(choices, query).iter().map(result).collect();
    if found.is_empty() {
        return choices.iter().filter(|choice| choice.value == CUSTOM).cloned().collect();
    }
    found
}

fn this_computer(choices: &[Choice]) -> impl Iterator<Item = Choice> {
    let lists_gpus = choices.iter().any(|choice| choice.gpu.is_some());
    let own = if lists_gpus { own_gpu(choices, gpu_name()) } else { Vec::new() };
    own.into_iter().map(|choice| Choice { group: THIS_COMPUTER.to_owned(), ..choice })
}

/// A match says by which name it was found: a phone's owner may not know the name of its chip.
fn result(&Match { choice, alias, gb }: &Match) -> Choice {
    let mut result = Choice { group: String::new(), ..choice.clone() };
    result.label.extend(alias.map(|alias| format!(" ({alias})")));
    if let Some(gb) = gb {
        result.detail = format!("With {gb} GB");
        result.needs.set(MEMORY.name, gb);
    }
    result
}
