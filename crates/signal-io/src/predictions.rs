//! Files of predictions, which must never pass for true labels.

use std::sync::Arc;

use delimited::Layout;

use crate::bytes::read_start;
use crate::edf::write::EDF_PREDICTIONS_START;
use crate::{Bytes, TEXT_GRID_START, start_of_text, wfdb};

/// Predictions as CSV. The classes stand in the middle. The optional columns are the modalities that
/// each row lacks, the times, the speaker, and whether it is overlap or music.
pub const PREDICTIONS_CSV: Layout = Layout {
    first: &["id", "label"],
    last: &["unfamiliar"],
    optional: &[
        &["lacking"],
        &["onset", "duration"],
        &["speaker"],
        &["mark"],
        &["cue"],
        &["explanation"],
    ],
};

/// Predictions as BIDS events.
pub const PREDICTED_EVENTS: Layout = Layout {
    first: &["onset", "duration", "trial_type", "predicted_probability"],
    last: &["unfamiliar"],
    optional: &[&["speaker"], &["mark"], &["cue"]],
};

/// Whether `file` holds predictions in any form that could be read as labels.
pub fn holds_predictions(file: &Arc<dyn Bytes>) -> bool {
    let start = read_start(file, 256).unwrap_or_default();
    let marks = [EDF_PREDICTIONS_START, TEXT_GRID_START];
    if marks.iter().any(|mark| start.starts_with(mark.as_bytes()))
        || wfdb::opens_as_predictions(&start)
    {
        return true;
    }
    if !crate::is_table_name(&file.name()) {
        return false;
    }
    start_of_text(file)
        .is_ok_and(|text| PREDICTIONS_CSV.heads(&text) || PREDICTED_EVENTS.heads(&text))
}
