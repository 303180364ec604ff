//! The keys of `[segments]` that gave columns, and are now feature sets.

use recipe::features_classic::{
    BalanceSettings, IntervalsSettings, RunsSettings, TemplateSettings,
};
use recipe::{FeatureSet, Recipe};
use serde_json::Value;

/// Each key and its set, in the order of their columns.
const KEYS: [(&str, FeatureSet); 4] = [
    ("balance", FeatureSet::Balance(BalanceSettings {})),
    ("rhythm", FeatureSet::Intervals(IntervalsSettings {})),
    ("template", FeatureSet::Template(TemplateSettings {})),
    ("runs", FeatureSet::Runs(RunsSettings {})),
];

/// The sets that are switched on. `take` removes a key that holds a Boolean, and gives its value.
pub(super) fn sets_by(mut take: impl FnMut(&str) -> Option<bool>) -> Vec<FeatureSet> {
    let switched_on = KEYS.into_iter().filter(|(key, _)| take(key) == Some(true));
    switched_on.map(|(_, set)| set).collect()
}

/// Removes the keys from the `segments` of a saved recipe or plan, and gives their sets.
pub(super) fn take_sets(saved: &mut Value) -> Vec<FeatureSet> {
    let Some(Value::Object(segments)) = saved.get_mut("segments") else { return Vec::new() };
    sets_by(|key| segments.remove(key)?.as_bool())
}

/// Puts `sets` before each branch's own feature sets, which is where their columns used to be.
pub(super) fn put_first(sets: &[FeatureSet], recipe: &mut Recipe) {
    for (_, branch) in recipe.branches_mut() {
        branch.features.retain(|set| !sets.contains(set));
        branch.features.splice(0..0, sets.iter().cloned());
    }
}
