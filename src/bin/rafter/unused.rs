//! Warns of typed keys that do not do what whoever typed them will have meant.

use rafter::commands::Command;
use rafter::scenario::deployment::offload::HOST;
use rafter::scenario::deployment::speculation::SPECULATE;
use rafter::scenario::hardware::{RANK_BY, RankBy};
use rafter::scenario::model::MODEL;
use rafter::scenario::{Keys, Scenario};
use rafter::views::design::OptimumCommand;
use rafter::views::hardware::{CompareCommand, RankCommand};

/// The limits of the closed form, each with the key that limits every other answer.
const OF_THE_OPTIMUM: [(&str, &str); 2] =
    [("max_prefill_ms", "max_first_token_ms"), ("max_step_ms", "min_tokens_per_s")];

pub fn warnings(command: &str, typed: &Keys, scenario: &Scenario) -> Vec<String> {
    let warning = |(name, _)| Some(format!("{name} {}.", shortcoming(name, command, scenario)?));
    typed.iter().filter(|(_, value)| !value.is_empty()).filter_map(warning).collect()
}

fn shortcoming(name: &str, command: &str, scenario: &Scenario) -> Option<String> {
    if let Some((_, instead)) = OF_THE_OPTIMUM.iter().find(|it| it.0 == name) {
        let is_read = command == OptimumCommand::NAME || command == "export-svg";
        return (!is_read).then(|| format!("limits only `rafter optimum`; here, set {instead}"));
    }
    let lacks = match name.split_once('.').map(|(stem, _)| stem) {
        Some("host") if scenario.deployment.host.is_none() => Some(HOST),
        Some("speculate") if scenario.deployment.speculate.is_none() => Some(SPECULATE),
        _ => None,
    };
    let judges_designs = [CompareCommand::NAME, RankCommand::NAME].contains(&command)
        && scenario.hardware.rank_by == RankBy::Loss;
    if name == MODEL.name && judges_designs {
        return Some(format!(
            "gives only its vocabulary to the new designs by which the devices are judged; add \
             {}=model to judge them by that model",
            RANK_BY.name
        ));
    }
    lacks.map(|key| format!("has no effect until {} is set", key.name))
}
