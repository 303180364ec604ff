//! Settings as people write them, in TOML or as `kind:key=value`. An error points at the key, and
//! offers the nearest valid one.
//!
//! A *part* is a table whose `kind` says what it is, such as a recipe's classifier.

use serde::Serialize;
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};
pub use toml::{self, Value};

/// What is wrong with some settings.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Mistake {
    /// A key, a name or a part does not exist.
    #[error("unknown {what} `{given}`; {}", suggest(given, choices))]
    Unknown {
        /// What was looked for.
        what: &'static str,
        /// What was written.
        given: String,
        /// What exists.
        choices: Vec<String>,
    },
    /// An item of a list of settings has no `=`.
    #[error("`{0}` is not key=value")]
    NotKeyValue(String),
    /// The TOML parser refused the text or a value, for this cause.
    #[error("{0}")]
    Toml(String),
    /// Another mistake, with its place in a file.
    #[error("{position}: {mistake}")]
    At {
        /// Where the mistake is.
        position: Position,
        /// The mistake itself.
        mistake: Box<Mistake>,
    },
}

/// A place in a text. Both numbers count from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The character in that line.
    pub column: usize,
}

impl Position {
    fn of_byte(text: &str, offset: usize) -> Self {
        let before = text.get(..offset).unwrap_or_default();
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Self { line: before.split('\n').count(), column }
    }

    /// Where `key` stands in the top-level `table` of a TOML text, or in a table within that.
    pub fn of_key(text: &str, table: &str, key: &str) -> Option<Self> {
        let document = DeTable::parse(text).ok()?;
        let outer = document.get_ref().get(table)?.get_ref().as_table()?;
        let inner = outer.values().filter_map(|value| value.get_ref().as_table());
        let (found, _) = [outer].into_iter().chain(inner).find_map(|t| t.get_key_value(key))?;
        Some(Self::of_byte(text, found.span().start))
    }
}

impl std::fmt::Display for Position {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}

impl Mistake {
    fn located(text: &str, (message, offset): Fault) -> Self {
        Self::At {
            position: Position::of_byte(text, offset),
            mistake: Box::new(Self::from_serde(&message)),
        }
    }

    /// Reads serde's "unknown field `a`, expected one of `b`, `c`", and puts other messages plainly.
    fn from_serde(message: &str) -> Self {
        let mut quoted = message.split('`').skip(1).step_by(2).map(String::from);
        let what = if message.starts_with("unknown field") {
            "key"
        } else if message.starts_with("unknown variant") {
            "name"
        } else {
            return Self::Toml(
                message.replace("usize", "a whole number").replace("f64", "a number"),
            );
        };
        Self::Unknown { what, given: quoted.next().unwrap_or_default(), choices: quoted.collect() }
    }
}

/// Names the one of `choices` that is most like `given`, and then all of them.
pub fn suggest(given: &str, choices: &[String]) -> String {
    let likeness = |name: &str| strsim::jaro_winkler(&given.to_lowercase(), name);
    match choices.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => {
            format!("did you mean `{nearest}`? The choices are {}", choices.join(", "))
        }
        None => "this part has no settings".into(),
    }
}

/// Parses TOML, and keeps the place of every key.
pub(crate) fn document(text: &str) -> Result<Spanned<DeTable<'_>>, Mistake> {
    DeTable::parse(text).map_err(|error| Mistake::located(text, as_reported(&error)))
}

/// Reads the `document` that was parsed from `text`. Every key must have a default.
pub(crate) fn read<T: DeserializeOwned>(
    text: &str,
    document: Spanned<DeTable<'_>>,
) -> Result<T, Mistake> {
    T::deserialize(toml::de::Deserializer::from(document.clone())).map_err(|error| {
        Mistake::located(
            text,
            fault_in_a_part::<T>(document.get_ref()).unwrap_or(as_reported(&error)),
        )
    })
}

fn as_reported(error: &toml::de::Error) -> Fault {
    (error.message().to_owned(), error.span().map_or(0, |span| span.start))
}

/// The settings as TOML, with every default spelled out.
pub fn to_toml(settings: &impl Serialize) -> Result<String, Mistake> {
    toml::to_string(settings).map_err(|error| Mistake::Toml(error.to_string()))
}

/// `settings` with one key changed.
pub fn with<T: Serialize + DeserializeOwned>(
    settings: &T,
    key: &str,
    value: &Value,
) -> Result<T, Mistake> {
    let mut table = toml::Table::try_from(settings).map_err(|e| Mistake::Toml(e.to_string()))?;
    table.insert(key.into(), value.clone());
    from_table(table)
}

fn from_table<T: DeserializeOwned>(table: toml::Table) -> Result<T, Mistake> {
    table.try_into().map_err(|error: toml::de::Error| Mistake::from_serde(error.message()))
}

/// Reads one part from `kind` or `kind:key=value,key=value`. It starts from the settings of any
/// `current` part of that kind. Also gives the keys that were set.
pub fn part<T: Serialize + DeserializeOwned>(
    text: &str,
    current: &[T],
) -> Result<(T, Vec<String>), Mistake> {
    let (kind, list) = text.split_once(':').unwrap_or((text, ""));
    let kind = Value::from(kind.trim());
    let mut current = current.iter().filter_map(|part| toml::Table::try_from(part).ok());
    let mut table = current.find(|table| table.get("kind") == Some(&kind)).unwrap_or_default();
    table.insert("kind".into(), kind);
    let mut keys = Vec::new();
    for setting in split_at_commas(list) {
        let (key, value) = setting.split_once('=').ok_or(Mistake::NotKeyValue(setting.into()))?;
        // A bare word stands for a string, which spares the shell's quoting.
        table.insert(key.trim().into(), value.trim().parse().unwrap_or(value.trim().into()));
        keys.push(key.trim().to_owned());
    }
    Ok((from_table(table)?, keys))
}

/// Reads a list of [`part`]s, such as `a:x=1,y=2,b`. The name `none` stands for no part.
pub fn parts<T: Serialize + DeserializeOwned>(
    text: &str,
    current: &[T],
) -> Result<Vec<T>, Mistake> {
    let named = split_parts(text).into_iter().filter(|text| text != "none");
    named.map(|text| Ok(part(&text, current)?.0)).collect()
}

/// Splits `a:x=1,y=2,b` into `a:x=1,y=2` and `b`.
pub fn split_parts(text: &str) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for item in split_at_commas(text) {
        let is_setting = item.split(':').next().is_some_and(|start| start.contains('='));
        match parts.last_mut() {
            Some(last) if is_setting => *last += &format!(",{item}"),
            _ => parts.push(item.trim().into()),
        }
    }
    parts
}

/// Splits at the commas that are outside brackets.
fn split_at_commas(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let items = text.split(move |c| {
        depth += i32::from("[{".contains(c)) - i32::from("]}".contains(c));
        c == ',' && depth == 0
    });
    items.filter(|item| !item.trim().is_empty())
}

/// A message, and the byte offset that it is about.
type Fault = (String, usize);

/// Finds a faulty key inside a part. Serde loses positions there, so each key is tried in a
/// document of its own.
fn fault_in_a_part<T: DeserializeOwned>(document: &DeTable<'_>) -> Option<Fault> {
    document.iter().find_map(|(name, value)| {
        let error_with_only = |part: DeTable<'_>| {
            let mut only = Spanned::new(0..0, DeValue::Table(part));
            if value.get_ref().is_array() {
                only = Spanned::new(0..0, DeValue::Array([only].into_iter().collect()));
            }
            let document = DeValue::Table([(name.clone(), only)].into_iter().collect());
            T::deserialize(Spanned::new(0..0, document).into_deserializer()).err()
        };
        let parts = match value.get_ref() {
            DeValue::Array(items) => items.iter().map(Spanned::get_ref).collect(),
            other => vec![other],
        };
        // An error that even an empty table gives, other than its lack of a kind, is not a part's.
        let is_part = error_with_only(DeTable::new())?.message().contains("`kind`");
        if !is_part {
            return None;
        }
        parts.into_iter().find_map(|part| faulty_key(part.as_table()?, &error_with_only))
    })
}

fn faulty_key<'a>(
    part: &DeTable<'a>,
    error_with_only: &dyn Fn(DeTable<'a>) -> Option<toml::de::Error>,
) -> Option<Fault> {
    let kind = part.get_key_value("kind")?;
    [kind].into_iter().chain(part).find_map(|(key, value)| {
        let pair = [kind, (key, value)].map(|(key, value)| (key.clone(), value.clone()));
        let error = error_with_only(pair.into_iter().collect())?;
        let message = error.message();
        if !message.starts_with("unknown ") {
            return Some((format!("{message}, for {}", key.get_ref()), key.span().start));
        }
        // An unknown key in a nested table is named in the message.
        let named = message.split('`').nth(1).unwrap_or_default();
        let nested = value.get_ref().as_table().and_then(|inner| inner.get_key_value(named));
        Some((message.to_owned(), nested.map_or(key, |(key, _)| key).span().start))
    })
}
