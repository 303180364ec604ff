//! What a row's neighbours in time can give away.

use std::collections::BTreeSet;

use learn_core::{Code, FeatureTable, list};

use crate::{Finding, Splits};

/// For a table with rolling columns: the recordings that some fold both learns from and tests.
pub(super) fn shared_recordings(table: &FeatureTable, splits: &Splits) -> Option<Finding> {
    let recordings = table.recordings();
    let among =
        |rows: &[usize]| BTreeSet::from_iter(rows.iter().map(|&row| recordings.codes()[row]));
    let mut shared = BTreeSet::new();
    for fold in (0..splits.count()).map(|index| splits.fold(index)) {
        shared.extend(among(&fold.train).intersection(&among(&fold.test)).copied());
    }
    let message = format!(
        "Rolling columns make neighbouring rows nearly the same, and these recordings have rows on \
         both sides of the split: {}. Hold out whole recordings, or take out the rolling context.",
        list(shared.iter().map(|&code| &recordings.names()[code]))
    );
    (!shared.is_empty()).then(|| Finding::new(Code::ContextOverlap, message))
}
