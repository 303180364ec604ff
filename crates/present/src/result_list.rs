//! The CSV files that have a result for each row. Any of them may replace another.

use signal_io::{PREDICTED_NUMBERS_CSV, PREDICTIONS_CSV};
use store::Output;

use crate::clusters::CLUSTERS_CSV;
use crate::held_out::{HELD_OUT_CSV, HELD_OUT_NUMBERS_CSV};

/// Predictions, held-out predictions or clusters, as CSV.
pub const RESULT_LIST: Output = Output {
    earlier: "an earlier list of predictions or clusters",
    recognise: |path| {
        [PREDICTIONS_CSV, PREDICTED_NUMBERS_CSV, HELD_OUT_CSV, HELD_OUT_NUMBERS_CSV, CLUSTERS_CSV]
            .into_iter()
            .any(|layout| store::is_headed_by(path, layout))
    },
};
