//! Recordings that are the same in one of their modalities, whatever the others hold.

use learn_core::{FeatureTable, Modality};

use super::{Link, exact_copies};
use crate::Error;

/// Fewer values than this can be the same by chance.
const LEAST_COLUMNS: usize = 4;

pub(super) fn links(table: &FeatureTable) -> Result<Vec<Link>, Error> {
    let mut links = Vec::new();
    for modality in Modality::all_in(table.columns())
        .iter()
        .filter(|modality| modality.columns.len() >= LEAST_COLUMNS)
    {
        let of_modality = modality.table(table)?;
        // For each of its recordings, that one's code in the whole table.
        let mut codes = vec![0; of_modality.recordings().names().len()];
        for (&recording, row) in
            of_modality.recordings().codes().iter().zip(modality.rows_in(table.values()))
        {
            codes[recording] = table.recordings().codes()[row];
        }
        let pairs = exact_copies(&of_modality)
            .into_iter()
            .enumerate()
            .filter(|(copy, first)| copy != first);
        links.extend(pairs.map(|(copy, first)| (codes[copy], codes[first])));
    }
    Ok(links)
}
