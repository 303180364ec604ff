//! Telling a corpus of ready-cut trials from one of recordings.

use dsp_core::Windower;

use crate::{Corpus, Entry};

/// Longer spans of a file are recordings to be cut, and not trials.
const LONGEST_TRIAL: f64 = 10.0;

impl Corpus {
    /// The length of its entries, if all are short spans of one length, as an array's epochs are.
    pub fn trial_seconds(&self) -> Option<f64> {
        let length =
            |entry: &Entry| entry.span.as_ref().map(|own| own.seconds.end - own.seconds.start);
        let first = length(self.entries.first()?).filter(|&own| own <= LONGEST_TRIAL)?;
        let is_alike =
            |entry| length(entry).is_some_and(|own| (own - first).abs() < Windower::SLACK);
        self.entries.iter().all(is_alike).then_some(first)
    }
}
