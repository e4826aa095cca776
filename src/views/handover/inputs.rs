//! The inputs that a report must state besides its model, device, runtime, request and limits.

use crate::scenario::{
    Key, Scenario, control, deployment, device, law, model, pick, policy, runtime, space, training,
    workload,
};

/// The keys that can bear on an answer.
const GROUPS: [&[Key]; 7] = [
    device::KEYS,
    &[
        runtime::FLASH_ATTN,
        runtime::ERA,
        runtime::CHUNK,
        runtime::HEAD_RUNTIME,
        model::KV,
        workload::OBJECTIVE,
        workload::MARGIN,
        pick::THINKING,
        pick::LICENCE,
        pick::VISION,
        pick::SINCE,
        law::LAW,
    ],
    deployment::KEYS,
    policy::KEYS,
    control::KEYS,
    space::KEYS,
    training::KEYS,
];

/// The rest of a report names these already.
const NAMED: [Key; 8] = [
    device::DEVICE,
    device::NAME,
    device::MEMORY,
    policy::CAMERAS,
    control::MIN_ACTION_HZ,
    control::MAX_STALENESS_MS,
    space::DESIGN,
    space::PINS,
];

/// Those that the user has set in any of these scenarios.
pub fn chosen(scenarios: &[&Scenario]) -> Vec<&'static Key> {
    let usual: Vec<_> = scenarios.iter().map(|it| it.usual()).collect();
    let is_chosen = |key: &&Key| {
        scenarios
            .iter()
            .zip(&usual)
            .any(|(it, usual)| applies(key, it) && it.departs_from(usual, key))
    };
    let further =
        GROUPS.into_iter().flatten().filter(|key| NAMED.iter().all(|it| it.name != key.name));
    further.filter(is_chosen).collect()
}

/// Whether it has any bearing on this scenario's answer.
pub fn applies(key: &Key, scenario: &Scenario) -> bool {
    let is_among = |keys: &[Key]| keys.iter().any(|it| it.name == key.name);
    let searches = ![model::VIEW, pick::VIEW].contains(&scenario.answering_view());
    match key.name.split_once('.').map(|(stem, _)| stem) {
        Some("speculate") => scenario.deployment.speculate.is_some(),
        Some("host") => scenario.deployment.host.is_some(),
        _ if is_among(policy::KEYS) || is_among(control::KEYS) => !scenario.workload.is_text(),
        _ if is_among(space::KEYS) => searches,
        _ if is_among(training::KEYS) || key.name == law::LAW.name => {
            searches || scenario.is_untrained()
        }
        _ => true,
    }
}

/// Absent if the user has set none.
pub fn sentence(scenario: &Scenario) -> Option<String> {
    let setting = |key: &Key| format!("“{}” is {}", key.label, scenario.in_words(key));
    let settings: Vec<_> = chosen(&[scenario]).into_iter().map(setting).collect();
    (!settings.is_empty()).then(|| format!("Further settings: {}.", settings.join("; ")))
}
