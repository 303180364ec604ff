//! Telling a corpus of ready-cut trials from one of recordings.

use dsp_core::Windower;

use crate::{Corpus, Entry};

/// Longer spans of a file are recordings to be cut, and not trials.
const LONGEST_TRIAL: f64 = 10.0;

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
