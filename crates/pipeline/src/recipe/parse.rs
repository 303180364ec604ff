//! TOML to settings, with errors that point at the key and offer the nearest valid one.

use classify::Classifier;
use reduce::Step;
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{FeatureSet, Recipe};

/// A message, and the byte offset that it is about.
type Fault = (String, usize);

pub(super) fn recipe(text: &str) -> Result<Recipe, String> {
    toml::from_str(text).map_err(|error| {
        let whole = (error.message().to_owned(), error.span().map_or(0, |span| span.start));
        let (message, offset) = within_parts(text).unwrap_or(whole);
        let before = text.get(..offset).unwrap_or_default();
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        format!("line {}, column {column}: {}", before.split('\n').count(), explain(&message))
    })
}

/// Reads `kind` or `kind:key=value,key=value`, as the command line spells one part of a recipe.
pub(super) fn part<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let (kind, settings) = text.split_once(':').unwrap_or((text, ""));
    let mut table = toml::Table::from_iter([("kind".into(), kind.trim().into())]);
    for setting in split_list(settings) {
        let (key, value) =
            setting.split_once('=').ok_or(format!("`{setting}` is not key=value"))?;
        // A bare word stands for a string, which spares the shell's quoting.
        table.insert(key.trim().into(), value.trim().parse().unwrap_or(value.trim().into()));
    }
    table.try_into().map_err(|error: toml::de::Error| explain(error.message()))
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
        Some((error.message().to_owned(), nested.map_or(key, |(key, _)| key).span().start))
    })
}

/// Rewords serde's "unknown field `a`, expected one of `b`, `c`".
fn explain(message: &str) -> String {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match &quoted[..] {
        [given, valid @ ..] if message.starts_with("unknown ") => {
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
