//! Where and when each row was recorded, beside how strange it is.

use learn_core::{FeatureTable, Provenance};
use serde::Serialize;

/// A row's place in its recording, and its [anomaly score](crate::anomaly_scores).
///
/// Times are in seconds. A row that is a whole recording has none.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Moment {
    /// The row's position in the table, from 0.
    pub row: usize,
    /// The row's id.
    pub id: String,
    /// The id of its recording.
    pub recording: String,
    /// When its window starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<f64>,
    /// When its window ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<f64>,
    /// The time of the event that it was cut around, such as an R peak, or else its start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<f64>,
    /// Its label, if the table has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Its anomaly score.
    pub score: f64,
}

impl Moment {
    /// A moment for each row of `table`, which has these `scores`.
    pub(crate) fn of_each_row(table: &FeatureTable, scores: &[f64]) -> Vec<Self> {
        let mut labels = table.labels().map(|labels| labels.rows());
        let mut moments = Vec::new();
        for (row, (key, &score)) in table.keys().zip(scores).enumerate() {
            let start = key.span.as_ref().map(|span| span.start);
            moments.push(Self {
                row,
                id: table.ids()[row].clone(),
                recording: key.recording,
                start,
                end: key.span.map(|span| span.end),
                time: start,
                label: labels.as_mut().and_then(Iterator::next).map(String::from),
                score,
            });
        }
        moments
    }

    /// Takes the time of the event that lies about `before` seconds into the window.
    pub(crate) fn note_event_time(&mut self, before: f64, provenance: &Provenance) {
        let Some(start) = self.start else { return };
        let facts = provenance.recordings.get(&self.recording);
        let event = facts.and_then(|facts| facts.event_near(start + before));
        self.time = Some(event.unwrap_or(start + before));
    }

    /// The `moments` from the strangest to the most ordinary. Those that tie keep their order.
    pub fn strangest_first(moments: &[Self]) -> Vec<&Self> {
        let mut ranked = Vec::from_iter(moments);
        ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
        ranked
    }
}
