//! TOML to settings, with errors that point at the key and offer the nearest valid one.

use classify::Classifier;
use reduce::Step;
use serde::Serialize;
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{FeatureSet, Recipe};

/// A message, and the byte offset that it is about.
type Fault = (String, usize);

pub(super) fn recipe(text: &str) -> Result<Recipe, String> {
    let located = |(message, offset): Fault| {
        let before = text.get(..offset).unwrap_or_default();
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        format!("line {}, column {column}: {}", before.split('\n').count(), explain(&message))
    };
    let recipe: Recipe = toml::from_str(text).map_err(|error| {
        let whole = (error.message().to_owned(), error.span().map_or(0, |span| span.start));
        located(within_parts(text).unwrap_or(whole))
    })?;
    match super::search::candidates(&recipe) {
        Err((message, key)) => Err(located((message, search_key(text, key).unwrap_or(0)))),
        Ok(_) => Ok(recipe),
    }
}

/// Where a part or setting is named under `[search]`.
fn search_key(text: &str, name: &str) -> Option<usize> {
    let document = DeTable::parse(text).ok()?;
    let search = document.get_ref().get("search")?.get_ref().as_table()?;
    let inner = search.values().filter_map(|part| part.get_ref().as_table());
    [search]
        .into_iter()
        .chain(inner)
        .find_map(|table| Some(table.get_key_value(name)?.0.span().start))
}

/// Reads `kind` or `kind:key=value,key=value`, as the command line spells one part of a recipe.
/// It starts from the settings of any `current` part of that kind, and also gives the keys set.
pub(super) fn part<T: Serialize + DeserializeOwned>(
    text: &str,
    current: &[T],
) -> Result<(T, Vec<String>), String> {
    let (kind, list) = text.split_once(':').unwrap_or((text, ""));
    let kind = toml::Value::from(kind.trim());
    let mut current = current.iter().filter_map(|part| toml::Table::try_from(part).ok());
    let mut table = current.find(|table| table.get("kind") == Some(&kind)).unwrap_or_default();
    table.insert("kind".into(), kind);
    let mut keys = Vec::new();
    for setting in split_list(list) {
        let (key, value) =
            setting.split_once('=').ok_or(format!("`{setting}` is not key=value"))?;
        // A bare word stands for a string, which spares the shell's quoting.
        table.insert(key.trim().into(), value.trim().parse().unwrap_or(value.trim().into()));
        keys.push(key.trim().to_owned());
    }
    Ok((settings(table)?, keys))
}

pub(super) fn settings<T: DeserializeOwned>(table: toml::Table) -> Result<T, String> {
    table.try_into().map_err(|error: toml::de::Error| explain(error.message()))
}

/// Splits `a:x=1,y=2,b` into `a:x=1,y=2` and `b`.
pub fn split_parts(text: &str) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for item in split_list(text) {
        match parts.last_mut() {
            Some(last) if item.split(':').next().is_some_and(|start| start.contains('=')) => {
                *last += &format!(",{item}")
            }
            _ => parts.push(item.trim().into()),
        }
    }
    parts
}

/// Splits at the commas that are outside brackets.
fn split_list(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let items = text.split(move |c| {
        depth += i32::from("[{".contains(c)) - i32::from("]}".contains(c));
        c == ',' && depth == 0
    });
    items.filter(|item| !item.trim().is_empty())
}

/// Serde loses positions inside a table that `kind` selects, so each key is tried on its own.
fn within_parts(text: &str) -> Option<Fault> {
    let document = DeTable::parse(text).ok()?;
    let parts = |name: &str| match document.get_ref().get(name).map(Spanned::get_ref) {
        Some(DeValue::Array(items)) => items.iter().map(Spanned::get_ref).collect(),
        other => Vec::from_iter(other),
    };
    (parts("features").into_iter().find_map(faulty_key::<FeatureSet>))
        .or_else(|| parts("prepare").into_iter().find_map(faulty_key::<prepare::Cleaning>))
        .or_else(|| parts("segments").into_iter().find_map(faulty_key::<prepare::Segmenting>))
        .or_else(|| parts("reduce").into_iter().find_map(faulty_key::<Step>))
        .or_else(|| parts("classifier").into_iter().find_map(faulty_key::<Classifier>))
}

fn faulty_key<T: DeserializeOwned>(part: &DeValue) -> Option<Fault> {
    let table = part.as_table()?;
    let kind = table.get_key_value("kind")?;
    [kind].into_iter().chain(table).find_map(|(key, value)| {
        let pair = [kind, (key, value)].map(|(key, value)| (key.clone(), value.clone()));
        let alone = Spanned::new(0..0, DeValue::Table(pair.into_iter().collect()));
        let error = T::deserialize(alone.into_deserializer()).err()?;
        // An unknown key in a nested table is named in the message.
        let named = error.message().split('`').nth(1).unwrap_or_default();
        let nested = value.get_ref().as_table().and_then(|inner| inner.get_key_value(named));
        let message = match error.message() {
            unknown if unknown.starts_with("unknown ") => unknown.to_owned(),
            other => format!("{other}, for {}", key.get_ref()),
        };
        Some((message, nested.map_or(key, |(key, _)| key).span().start))
    })
}

/// Rewords serde's "unknown field `a`, expected one of `b`, `c`".
fn explain(message: &str) -> String {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match &quoted[..] {
        [given, valid @ ..]
            if message.starts_with("unknown field") || message.starts_with("unknown variant") =>
        {
            let what = if message.starts_with("unknown field") { "key" } else { "name" };
            format!("unknown {what} `{given}`; {}", suggest(given, valid))
        }
        _ => message.replace("usize", "a whole number").replace("f64", "a number"),
    }
}

pub(super) fn suggest(given: &str, valid: &[&str]) -> String {
    let likeness = |name: &str| strsim::jaro_winkler(&given.to_lowercase(), name);
    match valid.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => format!("did you mean `{nearest}`? The choices are {}", valid.join(", ")),
        None => "this part has no settings".into(),
    }
}
