//! Taking the labels from a column that the user or a model names.

use std::collections::BTreeSet;

use learn_core::{Error, FeatureTable, name_key};

use crate::{Corpus, Layout};

/// The column that holds the labels.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Target {
    /// The column's name.
    pub name: String,
    /// Whether it is only the one that a model was trained on. An input that lists no labels then need not have it.
    pub is_a_models: bool,
}

impl Target {
    fn is_called(&self, name: &str) -> bool {
        name_key(name) == name_key(&self.name)
    }

    /// Whether an input that has no spare column of this name can stay as it is. A column with a usual name
    /// has already been read as the labels.
    fn can_be_absent(&self, lists_labels: bool) -> bool {
        if lists_labels {
            delimited::LABEL.iter().any(|usual| self.is_called(usual))
        } else {
            self.is_a_models
        }
    }

    /// Takes each entry's label from its attribute of this name. Any earlier label stays as the attribute `label`.
    pub(crate) fn label_entries(&self, corpus: &mut Corpus) -> Result<(), Error> {
        let known = BTreeSet::from_iter(
            corpus.entries.iter().flat_map(|entry| entry.attributes.keys().cloned()),
        );
        let Some(column) = known.iter().find(|name| self.is_called(name)) else {
            if self.can_be_absent(corpus.lists_labels()) {
                return Ok(());
            }
            return match corpus.layout {
                Layout::Manifest => Err(Error::NoAttribute {
                    name: self.name.clone(),
                    known: Vec::from_iter(known),
                }),
                _ => Err(Error::TargetOfRecordings(self.name.clone())),
            };
        };
        for entry in &mut corpus.entries {
            let label = entry.attributes.remove(column).filter(|cell| !cell.is_empty());
            if let Some(earlier) = std::mem::replace(&mut entry.label, label) {
                entry.attributes.insert("label".into(), earlier);
            }
        }
        corpus.spare_numbers.retain(|name| name != column);
        corpus.target = Some(column.clone());
        Ok(())
    }

    /// `table`, with its labels [from this column](FeatureTable::with_target).
    pub fn label_table(&self, table: FeatureTable) -> Result<FeatureTable, Error> {
        let has_column =
            table.attributes().keys().chain(table.columns()).any(|name| self.is_called(name));
        let is_taken = table.target().is_some_and(|name| self.is_called(name));
        if is_taken || !has_column && self.can_be_absent(table.labels().is_some()) {
            Ok(table)
        } else {
            table.with_target(&self.name)
        }
    }
}
