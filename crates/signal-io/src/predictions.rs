//! Files of predictions, which must never pass for true labels.

use std::io::Read;
use std::sync::Arc;

use delimited::Layout;

use crate::edf::write::EDF_PREDICTIONS_START;
use crate::wfdb::write::WFDB_PREDICTIONS_START;
use crate::{Bytes, start_of_text};

/// Predictions as CSV. The classes stand in the middle. The optional columns are the modalities that
/// each row lacks, and the times.
pub const PREDICTIONS_CSV: Layout = Layout {
    first: &["id", "label"],
    last: &["unfamiliar"],
    optional: &[&["lacking"], &["onset", "duration"]],
};

/// Predictions as BIDS events.
pub const PREDICTED_EVENTS: Layout = Layout {
    first: &["onset", "duration", "trial_type", "predicted_probability"],
    last: &["unfamiliar"],
    optional: &[],
};

/// Whether `file` holds predictions in any form that could be read as labels.
pub fn holds_predictions(file: &Arc<dyn Bytes>) -> bool {
    let starts_with = |mark: &[u8]| {
        let mut start = vec![0; mark.len()];
        file.clone().open().and_then(|(mut contents, _)| contents.read_exact(&mut start)).is_ok()
            && start == mark
    };
    if starts_with(EDF_PREDICTIONS_START.as_bytes()) || starts_with(WFDB_PREDICTIONS_START) {
        return true;
    }
    if !crate::is_table_name(&file.name()) {
        return false;
    }
    start_of_text(file)
        .is_ok_and(|text| PREDICTIONS_CSV.heads(&text) || PREDICTED_EVENTS.heads(&text))
}
