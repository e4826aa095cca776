//! Finds choices in a long list, for the page's pickers.

use super::Choice;
use crate::formats::names;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Match<'a> {
    pub choice: &'a Choice,
    /// The other name by which it was found, to show beside its label.
    pub alias: Option<&'a str>,
    /// The amount of memory that the query names, if the device is also sold with others.
    pub gb: Option<f64>,
}

/// The choices that a query finds, the best first. A blank query gives them all, in their order.
pub fn matching<'a>(choices: &'a [Choice], query: &str) -> Vec<Match<'a>> {
    let Some((name, gb)) = names::split_size(query) else { return by_name(choices, query) };
    let mut found = by_name(choices, &name);
    found.retain(|it| it.choice.sizes.contains(&gb));
    for it in found.iter_mut().filter(|it| it.choice.sizes.len() > 1) {
        // An alias may name another size than the one that is wanted.
        it.alias = it.alias.filter(|alias| names::split_size(alias).is_none());
        it.gb = Some(gb);
    }
    if found.is_empty() { by_name(choices, query) } else { found }
}

fn by_name<'a>(choices: &'a [Choice], query: &str) -> Vec<Match<'a>> {
    let plain = |choice| Match { choice, alias: None, gb: None };
    if query.trim().is_empty() {
        return choices.iter().map(plain).collect();
    }
    let context = |it: &Choice| format!("{} {} {}", it.label, it.value, it.group);
    let found = names::search(query, choices, Choice::names, context);
    if found.is_empty() {
        // The query may say more than any name does, as "MacBook Air M2 13-inch" does.
        return names::described(query, choices, Choice::names).into_iter().map(plain).collect();
    }
    let with_alias = |found: names::Found<'a, &'a Choice>| Match {
        choice: found.thing,
        alias: (found.name != found.thing.label).then_some(found.name),
        gb: names::split_size(found.name).map(|it| it.1).filter(|_| found.thing.sizes.len() > 1),
    };
    found.into_iter().map(with_alias).collect()
}

/// The choices that select the GPU which WebGL's renderer string names.
pub fn own_gpu(choices: &[Choice], renderer: &str) -> Vec<Choice> {
    // Firefox hides the real GPU behind a stand-in, as in "Apple M1, or similar".
    if renderer.contains("or similar") {
        return Vec::new();
    }
    let named = names::described(renderer, choices, Choice::names);
    let on_its_gpu = |choice: &Choice| {
        let value = choice.gpu.clone()?;
        // The figures in the detail belong to the engine that the choice itself selects.
        let detail = if value == choice.value { &choice.detail } else { "Its GPU" }.to_owned();
        Some(Choice { value, detail, ..choice.clone() })
    };
    named.into_iter().filter_map(on_its_gpu).collect()
}

impl Choice {
    fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.label).chain(&self.aliases).map(String::as_str)
    }
}
