//! Gathering a stimulus's repetitions into sets, as a speller does.

use crate::{Error, RowKey};

/// A pause of more seconds than this between two epochs starts a new letter.
const LONGEST_PAUSE: f64 = 1.0;

/// Takes epochs in time order, and gives sets of those that have the same cue.
///
/// A set is complete at its full count, at a pause of over a second, and at the end of its recording.
#[derive(Debug, Clone)]
pub struct Repetitions<T> {
    count: usize,
    /// The cue and the members of each set that is not complete, in the order of their starts.
    open: Vec<(String, Vec<T>)>,
    latest: RowKey,
}

impl<T> Repetitions<T> {
    /// A full set has `count` members.
    pub fn new(count: usize) -> Result<Self, Error> {
        Error::require_count("the number of repetitions to average", count, 1000)?;
        Ok(Self { count, open: Vec::new(), latest: RowKey::default() })
    }

    /// Takes the next `epoch`, which has this `key` and `cue`. Gives the sets that are now complete.
    pub fn push(&mut self, key: RowKey, cue: &str, epoch: T) -> Vec<Vec<T>> {
        let pause = key
            .span
            .as_ref()
            .zip(self.latest.span.as_ref())
            .map(|(next, last)| next.start - last.end);
        let goes_on = key.recording == self.latest.recording
            && pause.is_some_and(|pause| pause <= LONGEST_PAUSE);
        let mut complete = if goes_on { Vec::new() } else { self.finish() };
        self.latest = key;
        let position =
            self.open.iter().position(|(text, _)| text == cue).unwrap_or(self.open.len());
        if position == self.open.len() {
            self.open.push((cue.into(), Vec::new()));
        }
        self.open[position].1.push(epoch);
        if self.open[position].1.len() == self.count {
            complete.push(self.open.remove(position).1);
        }
        complete
    }

    /// Gives the sets that are still open, however short.
    pub fn finish(&mut self) -> Vec<Vec<T>> {
        self.open.drain(..).map(|(_, members)| members).collect()
    }
}
