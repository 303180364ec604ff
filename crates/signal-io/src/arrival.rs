//! What the formats that can be read from a pipe have in common.

use std::io::Read;

use crate::Error;

/// Bytes that can be read only once, from start to end.
pub(crate) type Flow = Box<dyn Read + Send + Sync>;

/// The next thing that a pipe delivers.
#[derive(Debug, Clone, PartialEq)]
pub enum Arrival {
    /// Whole frames, each with a sample for every channel. NaN marks one that is missing.
    Frames(Vec<f64>),
    /// The time stamps jump by this many seconds more than the samples account for.
    Gap(f64),
    /// A marker, or the start of a run of one label.
    Cue {
        /// Its code or its word.
        text: String,
        /// The seconds from the next frame to it. They are 0 unless samples were lost just before it.
        ahead: f64,
    },
}

/// One format, read from a [`Flow`].
pub(crate) trait Arriving: Send {
    /// Waits for more input. Gives `None` at the end. Before that, the frames may be empty.
    fn next(&mut self, notes: &mut Vec<String>) -> Result<Option<Arrival>, Error>;
}
