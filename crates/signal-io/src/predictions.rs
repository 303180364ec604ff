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

/// The same from a model of numbers.
pub const PREDICTED_NUMBERS_CSV: Layout =
    Layout { first: &["id", "value", "low", "high"], ..PREDICTIONS_CSV };

/// Predictions as BIDS events.
pub const PREDICTED_EVENTS: Layout = Layout {
    first: &["onset", "duration", "trial_type", "predicted_probability"],
    last: &["unfamiliar"],
    optional: &[&["speaker"], &["mark"], &["cue"]],
};

/// The same from a model of numbers.
pub const PREDICTED_NUMBER_EVENTS: Layout =
    Layout { first: &["onset", "duration", "value", "low", "high"], ..PREDICTED_EVENTS };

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
    let layouts =
        [PREDICTIONS_CSV, PREDICTED_NUMBERS_CSV, PREDICTED_EVENTS, PREDICTED_NUMBER_EVENTS];
    start_of_text(file).is_ok_and(|text| layouts.iter().any(|layout| layout.heads(&text)))
}
