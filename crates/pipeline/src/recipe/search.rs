//! A recipe's `[search]` table, expanded into candidates.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::Value;

use super::parse;
use crate::{Learner, Recipe};

const MAX_CANDIDATES: usize = 1000;

/// For `classifier` or the kind of a step, the values to try for each of its settings.
pub type Grid = BTreeMap<String, BTreeMap<String, Vec<Value>>>;

/// One learner for each combination. An error comes with the key that it is about.
pub(super) fn candidates(recipe: &Recipe) -> Result<Vec<Learner>, (String, &str)> {
    let mut variants = vec![(recipe.reduce.clone(), recipe.classifier.clone(), Vec::new())];
    for (part, key, values) in
        recipe.search.iter().flat_map(|(p, keys)| keys.iter().map(move |(k, v)| (p, k, v)))
    {
        let step = recipe.reduce.iter().position(|step| step.kind() == part);
        if step.is_none() && part != "classifier" {
            let parts: Vec<_> =
                recipe.reduce.iter().map(|step| step.kind()).chain(["classifier"]).collect();
            return Err((
                format!("the recipe has no part `{part}`; {}", parse::suggest(part, &parts)),
                part,
            ));
        }
        if !(1..=MAX_CANDIDATES).contains(&(variants.len() * values.len())) {
            return Err((
                format!("a search must have from 1 to {MAX_CANDIDATES} combinations"),
                key,
            ));
        }
        let combinations = variants
            .iter()
            .flat_map(|variant| values.iter().map(move |value| (variant.clone(), value)));
        let set = |((mut steps, mut classifier, mut changes), value): (
            (Vec<_>, _, Vec<String>),
            &Value,
        )| {
            match step {
                Some(index) => steps[index] = with(&steps[index], key, value)?,
                None => classifier = with(&classifier, key, value)?,
            }
            changes.push(format!("{part}.{key} = {value}"));
            Ok((steps, classifier, changes))
        };
        variants = combinations
            .map(set)
            .collect::<Result<_, String>>()
            .map_err(|cause| (cause, key.as_str()))?;
    }
    let learner = |(steps, classifier, changes): (_, _, Vec<String>)| {
        let mut learner = Learner::new(steps, classifier);
        learner.variant = changes.join(", ");
        learner
    };
    Ok(variants.into_iter().map(learner).collect())
}

/// `settings` with one key changed.
fn with<T: Serialize + DeserializeOwned>(
    settings: &T,
    key: &str,
    value: &Value,
) -> Result<T, String> {
    let mut table = toml::Table::try_from(settings).map_err(|error| error.to_string())?;
    table.insert(key.into(), value.clone());
    parse::settings(table)
}
