//! Recordings that are parts of one file: a manifest's rows with times, or an array's epochs.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use learn_core::RowKey;
use signal_io::Recording;

use crate::{Entry, Fault};

/// The part of a file that an [`Entry`] stands for.
#[derive(Debug, Clone)]
pub struct Span {
    /// The id that the whole file would have.
    pub file_id: String,
    /// The span's start and end, in seconds. The end may be infinite.
    pub seconds: Range<f64>,
    /// Where its samples are in the file. That differs from `seconds` for an epoch that keeps its
    /// original time.
    pub stored: Range<f64>,
    /// Whether it is one of an array's epochs, whose times say only where it stands among them.
    pub is_epoch: bool,
    /// The seconds from its start to its cue, if it is one of an array's epochs, timed or not.
    pub cue: Option<f64>,
    pub(crate) file: Arc<SharedFile>,
}

/// How a file is opened: which channels, if not their average, and whether its annotations must be sound.
pub(crate) type Opening = (Option<Vec<String>>, bool);

/// What the spans of one file share, so that it is read once for all of them.
#[derive(Debug, Default)]
pub(crate) struct SharedFile {
    opened: Mutex<HashMap<Opening, Arc<Recording>>>,
    pub(crate) header: OnceLock<dsp_core::Header>,
    pub(crate) checksum: OnceLock<Option<blake3::Hash>>,
}

/// A span may end this many seconds after its file, since times get rounded.
const SLACK: f64 = 0.1;

impl Entry {
    /// Makes the entry stand for part of its file. All spans of that file should be given the same
    /// `file`.
    pub(crate) fn with_span(mut self, seconds: Range<f64>, file: Arc<SharedFile>) -> Self {
        let file_id = self.id.clone();
        self.id = RowKey { span: Some(seconds.clone()), ..RowKey::new(&file_id) }.id();
        Self {
            span: Some(Span {
                file_id,
                stored: seconds.clone(),
                seconds,
                is_epoch: false,
                cue: None,
                file,
            }),
            ..self
        }
    }

    /// Makes the entry stand for one epoch of its array, as [`with_span`](Self::with_span) does.
    /// One that has an `onset` goes by that, so that splits can tell which epochs overlap.
    pub(crate) fn with_epoch(
        self,
        stored: Range<f64>,
        onset: Option<f64>,
        cue: f64,
        file: Arc<SharedFile>,
    ) -> Self {
        let seconds =
            onset.map_or(stored.clone(), |onset| onset..onset + stored.end - stored.start);
        let entry = self.with_span(seconds, file);
        Self {
            span: entry.span.map(|span| Span {
                stored,
                is_epoch: onset.is_none(),
                cue: Some(cue),
                ..span
            }),
            ..entry
        }
    }

    /// The id of the entry's file. That is the entry's own id, unless the entry is a span.
    pub fn file_id(&self) -> &str {
        self.span.as_ref().map_or(&self.id, |span| &span.file_id)
    }

    /// How long the entry's `recording` lasts, with its gaps.
    pub fn duration_of(&self, recording: &Recording) -> Result<f64, Fault> {
        let start = if self.span.is_some() { recording.pieces[0].start } else { 0.0 };
        Ok(recording.end()? - start)
    }

    /// Takes the entry's part of the file that `open` gives. For a span, `open` is called only if
    /// no other span has the file open in the same way.
    pub(crate) fn cut_from(
        &self,
        opening: Opening,
        open: impl FnOnce() -> Result<Recording, Fault>,
    ) -> Result<Recording, Fault> {
        let Some(Span { stored: seconds, file, .. }) = &self.span else { return open() };
        let mut opened = file.opened.lock().unwrap_or_else(PoisonError::into_inner);
        let whole = match opened.get(&opening).cloned() {
            Some(whole) => whole,
            None => {
                let whole = Arc::new(open()?.for_many_parts(self.bytes.is_packed())?);
                opened.insert(opening, whole.clone());
                whole
            }
        };
        drop(opened);
        let length = whole.end()?;
        if seconds.start >= length || seconds.end.is_finite() && seconds.end > length + SLACK {
            return Err(Fault::PastTheEnd { length });
        }
        Ok(whole.part(seconds.clone())?)
    }
}

impl SharedFile {
    pub(crate) fn close(&self) {
        self.opened.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}
