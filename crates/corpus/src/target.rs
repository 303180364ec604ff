//! Taking the labels from a column that the user names.

use std::collections::BTreeSet;

use learn_core::{Error, FeatureTable, name_key};

use crate::Entry;

/// Whether a column of this name is read as the labels unasked, and so may be no spare column.
fn is_usual(name: &str) -> bool {
    delimited::LABEL.contains(&&*name_key(name))
}

/// Takes each entry's label from its attribute with this `name`. Any earlier label stays as the attribute `label`.
pub(crate) fn take_labels(entries: &mut [Entry], name: &str) -> Result<(), Error> {
    let known = BTreeSet::from_iter(entries.iter().flat_map(|entry| entry.attributes.keys()));
    let Some(column) =
        known.iter().find(|known| name_key(known) == name_key(name)).map(|&known| known.clone())
    else {
        if is_usual(name) && entries.iter().any(|entry| entry.label.is_some()) {
            return Ok(());
        }
        return Err(Error::NoAttribute {
            name: name.into(),
            known: known.into_iter().cloned().collect(),
        });
    };
    for entry in entries {
        let label = entry.attributes.remove(&column).filter(|cell| !cell.is_empty());
        if let Some(earlier) = std::mem::replace(&mut entry.label, label) {
            entry.attributes.insert("label".into(), earlier);
        }
    }
    Ok(())
}

/// `table`, with its labels [from the column](FeatureTable::with_target) that has this `name`.
pub fn with_target(table: FeatureTable, name: &str) -> Result<FeatureTable, Error> {
    let mut spare = table.attributes().keys().chain(table.columns());
    let are_taken = is_usual(name)
        && table.labels().is_some()
        && !spare.any(|column| name_key(column) == name_key(name));
    if are_taken { Ok(table) } else { table.with_target(name) }
}
