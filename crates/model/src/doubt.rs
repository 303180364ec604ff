//! Rows that their own features say cannot be read, whatever the model was trained on.

use learn_core::{Code, FeatureTable, Finding, list};

use crate::Decisions;

/// The column in which a feature set marks the beats of a recording that has no normal one.
const USUAL_BEAT_DOUBT: &str = "usual_beat.doubt";

/// The rows of `table` that its own features doubt.
pub(crate) fn doubted_rows(table: &FeatureTable) -> Vec<usize> {
    let Some(column) = table.columns().iter().position(|name| name.ends_with(USUAL_BEAT_DOUBT))
    else {
        return Vec::new();
    };
    let values = table.values();
    (0..values.nrows()).filter(|&row| values[[row, column]] > 0.0).collect()
}

impl Decisions {
    /// Marks as unfamiliar each row that `table` doubts, and says why if there is any. These must be
    /// the decisions on that table's rows.
    pub fn heed_doubts(&mut self, table: &FeatureTable) -> Option<Finding> {
        let mut recordings = Vec::new();
        for position in doubted_rows(table) {
            let row = self.rows.get_mut(position)?;
            row.unfamiliar = true;
            if recordings.last() != Some(&row.key.recording) {
                recordings.push(row.key.recording.clone());
            }
        }
        let message = format!(
            "The usual beat is as broad as a paced or ventricular one in {}. Beats are judged against \
             it, so N there means only that a beat is the usual one. Have a person read the trace.",
            list(&recordings)
        );
        (!recordings.is_empty()).then(|| Finding::new(Code::Unfamiliar, message))
    }
}
