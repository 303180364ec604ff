//! Telling a corpus of ready-cut trials from one of recordings.

use dsp_core::Windower;
use signal_io::Recording;

use crate::{Corpus, Entry, Fault};

/// Longer spans of a file are recordings to be cut, and not trials.
const LONGEST_TRIAL: f64 = 10.0;

impl Entry {
    /// The seconds from its start to its cue, if its `recording` is a single trial. That is an array's epoch, or a
    /// short recording with no annotations, which is taken to start at its cue.
    pub fn cue_of_trial(&self, recording: &Recording) -> Result<Option<f64>, Fault> {
        if let Some(cue) = self.span.as_ref().and_then(|span| span.cue) {
            return Ok(Some(cue));
        }
        Ok((recording.annotations.is_empty() && self.duration_of(recording)? <= LONGEST_TRIAL)
            .then_some(0.0))
    }
}

impl Corpus {
    /// The length of the entries in seconds, if all are short spans of one length, as an array's
    /// epochs are.
    pub fn trial_seconds(&self) -> Option<f64> {
        let length =
            |entry: &Entry| entry.span.as_ref().map(|span| span.seconds.end - span.seconds.start);
        let first = length(self.entries.first()?).filter(|&seconds| seconds <= LONGEST_TRIAL)?;
        let is_alike =
            |entry| length(entry).is_some_and(|seconds| (seconds - first).abs() < Windower::SLACK);
        self.entries.iter().all(is_alike).then_some(first)
    }
}
