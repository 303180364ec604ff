//! An extraction of version 1, which is upgraded as JSON.

use serde_json::{Value, json};

use super::segment_keys::take_sets;

/// The same companion file, with the extraction of its origin upgraded.
pub(crate) fn upgrade_companion(mut companion: Value) -> Value {
    if let Some(extraction) = companion.pointer_mut("/origin/extraction") {
        upgrade_extraction(extraction);
    }
    companion
}

pub(super) fn upgrade_extraction(extraction: &mut Value) {
    let Some(Value::Object(modalities)) = extraction.get_mut("modalities") else {
        return upgrade_plan(extraction);
    };
    // Beside the modalities stood a copy of the fastest one's plan.
    modalities.values_mut().for_each(upgrade_plan);
    *extraction = json!({ "modalities": modalities });
}

fn upgrade_plan(plan: &mut Value) {
    let sets = take_sets(plan);
    if let Some(Value::Array(features)) = plan.get_mut("features") {
        features.splice(0..0, sets.iter().map(|set| json!(set)));
    }
    let Some(Value::Object(segments)) = plan.get_mut("segments") else { return };
    // Windows that were saved with no `mixed` setting were cut within one class each.
    if segments.get("kind").is_some_and(|kind| kind == "windows") {
        segments.entry("mixed").or_insert("leave-out".into());
    }
}
