//! The part of a recording that becomes one row, and what measures it.

use std::collections::HashSet;
use std::ops::Range;

use rayon::prelude::*;

use crate::{Error, Event, Extractor, Multichannel};

/// Several named channels over one span of a recording.
#[derive(Debug, Clone)]
pub struct Segment {
    /// When it starts and ends, in seconds from the recording's start; or [`Segment::WHOLE`].
    pub span: Range<f64>,
    /// Its channels.
    pub samples: Multichannel,
    /// The event, such as a heartbeat, that it was cut around, if any.
    pub event: Option<Event>,
}

impl Segment {
    /// The span of a whole recording, whose length may not be known until it has been read.
    pub const WHOLE: Range<f64> = 0.0..f64::INFINITY;

    /// A segment that is not cut around an event.
    pub fn new(span: Range<f64>, samples: Multichannel) -> Self {
        Self { span, samples, event: None }
    }
}

/// A feature set that sees all the channels of a [`Segment`], planned once and shared between
/// threads. The values depend on the segment alone.
///
/// Most sets see one channel. Those are [`Extractor`]s, which [`Extractors::add_for_channel`] takes.
pub trait SegmentExtractor: Send + Sync {
    /// The names of the values, in order.
    fn columns(&self) -> Vec<String>;

    /// One finite value for each column.
    fn extract(&self, segment: &Segment) -> Result<Vec<f64>, Error>;
}

/// Several feature sets as one. They run in parallel, and their columns stand in the order added.
#[derive(Default)]
pub struct Extractors {
    parts: Vec<Box<dyn SegmentExtractor>>,
    taken_names: HashSet<String>,
    fingerprints: Vec<String>,
}

impl Extractors {
    /// Adds a set that sees every channel.
    pub fn add(&mut self, set: impl SegmentExtractor + 'static) {
        self.taken_names.extend(set.columns());
        self.parts.push(Box::new(set));
    }

    /// Adds sets that see the channel at this position, with `prefix` before their columns' names.
    /// If the second set starts with a name that is taken, its names also get `set2.`, and so on.
    pub fn add_for_channel(&mut self, channel: usize, prefix: &str, sets: Vec<Box<dyn Extractor>>) {
        for (set, number) in sets.into_iter().zip(1..) {
            let is_taken = |name: &String| self.taken_names.contains(&format!("{prefix}{name}"));
            let mut prefix = prefix.to_owned();
            if set.columns().first().is_some_and(is_taken) {
                prefix += &format!("set{number}.");
            }
            if channel == 0 {
                self.fingerprints.extend(set.fingerprint());
            }
            self.add(OnChannel { channel, prefix, set });
        }
    }

    /// The [fingerprint](Extractor::fingerprint) of each set on the first channel that has one.
    pub fn fingerprints(&self) -> &[String] {
        &self.fingerprints
    }
}

impl SegmentExtractor for Extractors {
    fn columns(&self) -> Vec<String> {
        self.parts.iter().flat_map(|part| part.columns()).collect()
    }

    fn extract(&self, segment: &Segment) -> Result<Vec<f64>, Error> {
        // All are gathered first, so that the error reported does not depend on the threads.
        let results: Vec<_> = self.parts.par_iter().map(|part| part.extract(segment)).collect();
        Ok(results.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
    }
}

impl std::fmt::Debug for Extractors {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Extractors").field("columns", &self.columns()).finish_non_exhaustive()
    }
}

struct OnChannel {
    channel: usize,
    prefix: String,
    set: Box<dyn Extractor>,
}

impl SegmentExtractor for OnChannel {
    fn columns(&self) -> Vec<String> {
        self.set.columns().iter().map(|name| format!("{}{name}", self.prefix)).collect()
    }

    fn extract(&self, segment: &Segment) -> Result<Vec<f64>, Error> {
        let channel = segment.samples.channel(self.channel).ok_or(Error::OtherSegment)?;
        self.set.extract(&channel)
    }
}
