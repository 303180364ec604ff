//! Parts of a recording, to listen to.

use std::ops::Range;

use dsp_core::{Piece, Signal};
use prepare::ChannelPlan;

use crate::{BadFile, Entry, Fault, InputError, Recordings};

impl Recordings {
    /// The first of `plan`'s channels within each of `spans`, at the file's own rate. The spans are
    /// on the file's clock, as its rows' are, and in order. The file is read once.
    pub fn clips(
        &self,
        entry: &Entry,
        plan: &ChannelPlan,
        spans: &[Range<f64>],
    ) -> Result<impl Iterator<Item = Result<Signal, InputError>> + use<>, InputError> {
        let id = entry.id.clone();
        let bad_file = move |cause: Fault| InputError::BadFiles {
            files: vec![BadFile { id: id.clone(), cause }],
            total: 1,
        };
        let (samples, pieces) = self.open_pieces(entry, plan).map_err(&bad_file)?;
        let stored = |span: &Range<f64>| {
            let start = Piece::offset_of(&pieces, span.start);
            start..start + (span.end - span.start)
        };
        let clips = prepare::clips(&samples, spans.iter().map(stored).collect());
        let clips = clips.map_err(|cause| bad_file(cause.into()))?;
        Ok(clips.map(move |clip| {
            let signals = clip.and_then(|clip| Ok(clip.samples.signals()?));
            signals.map(|all| all[0].clone()).map_err(|cause| bad_file(cause.into()))
        }))
    }
}
