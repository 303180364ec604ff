//! The modalities of a table.
//!
//! A modality's columns are those whose names start with its own and a colon, as `face:smile` does.
//! A row lacks the modality if all of those are missing.
//!
//! A table that was not joined from several is one modality with the empty name. That one has every
//! column and every row, and adds nothing to a name or a message.

mod join;

use std::borrow::Cow;
use std::collections::BTreeSet;

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use crate::{Code, Error, FeatureTable, Finding};

pub use join::JoinPart;

/// Where one modality stands in a table.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Modality {
    /// The modality's name.
    pub name: String,
    /// The positions of its columns.
    pub columns: Vec<usize>,
}

impl Modality {
    /// The most modalities of one table.
    pub const MAX_COUNT: usize = 16;

    /// Whether it is the only modality of its table, and so has no name.
    pub fn is_sole(&self) -> bool {
        self.name.is_empty()
    }

    /// Finds it among a table's `columns`.
    pub fn find(name: &str, columns: &[String]) -> Result<Self, Error> {
        let is_own = |&position: &usize| Self::own_name(name, &columns[position]).is_some();
        let columns = Vec::from_iter((0..columns.len()).filter(is_own));
        if columns.is_empty() {
            return Err(Error::NoModality(name.into()));
        }
        Ok(Self { name: name.into(), columns })
    }

    /// The modalities that `columns` are named after. There are none unless every column has one.
    pub fn all_in(columns: &[String]) -> Vec<Self> {
        let names = columns.iter().map(|column| column.split_once(':').map(|(name, _)| name));
        let names: BTreeSet<&str> = names.collect::<Option<_>>().unwrap_or_default();
        let is_joined =
            names.len() <= Self::MAX_COUNT && names.iter().all(|name| Self::is_name(name));
        if !is_joined {
            return Vec::new();
        }
        names.iter().flat_map(|name| Self::find(name, columns)).collect()
    }

    /// Whether `name` can be a modality's: it is letters, digits, `-` and `_`.
    pub fn is_name(name: &str) -> bool {
        !name.is_empty()
            && name.chars().all(|character| character.is_alphanumeric() || "-_".contains(character))
    }

    /// What the modality called `name` calls one of its columns, once it is joined to others.
    pub fn joined_name(name: &str, column: &str) -> String {
        if name.is_empty() { column.into() } else { format!("{name}:{column}") }
    }

    fn own_name<'a>(name: &str, column: &'a str) -> Option<&'a str> {
        if name.is_empty() {
            return Some(column);
        }
        column.strip_prefix(name)?.strip_prefix(':')
    }

    /// The names of the modality's columns among a table's `columns`, without the modality's name
    /// before them.
    pub fn own_names(&self, columns: &[String]) -> Vec<String> {
        columns
            .iter()
            .filter_map(|column| Self::own_name(&self.name, column))
            .map(String::from)
            .collect()
    }

    /// The numbers of those `rows` that have it.
    pub fn rows_in(&self, rows: ArrayView2<'_, f64>) -> Vec<usize> {
        if self.is_sole() {
            return (0..rows.nrows()).collect();
        }
        let is_known = |row: usize, column: usize| {
            rows.get((row, column)).is_some_and(|value| !value.is_nan())
        };
        let has = |&row: &usize| self.columns.iter().any(|&column| is_known(row, column));
        (0..rows.nrows()).filter(has).collect()
    }

    /// A warning about the rows of `table` that lack it, if any do.
    pub fn lacking_in(&self, table: &FeatureTable) -> Option<Finding> {
        let rows = self.rows_in(table.values());
        let lacking = (0..table.ids().len()).filter(|row| rows.binary_search(row).is_err());
        let ids = Vec::from_iter(lacking.map(|row| &table.ids()[row]));
        let message = format!(
            "`{}` is lacking in {} of {} rows ({}). Those are classified from the other modalities.",
            self.name,
            ids.len(),
            table.ids().len(),
            crate::list(&ids)
        );
        (!ids.is_empty()).then(|| Finding::new(Code::LackingModality, message))
    }

    /// The rows of `table` that have it, with its columns alone and under their own names.
    pub fn table<'a>(&self, table: &'a FeatureTable) -> Result<Cow<'a, FeatureTable>, Error> {
        if self.is_sole() {
            return Ok(Cow::Borrowed(table));
        }
        let rows = self.rows_in(table.values());
        let names = self.own_names(table.columns());
        let joined = Vec::from_iter(names.iter().map(|name| Self::joined_name(&self.name, name)));
        let selected = table.select(&joined)?.filter(|row| rows.binary_search(&row).is_ok());
        selected.with_column_names(names).map(Cow::Owned)
    }
}
