//! Which of a stream's decoded frames are heard, and when.

use std::collections::VecDeque;

use dsp_core::Piece;

use super::Layout;
use super::mp4::Edit;

/// A container's stamps may be this many seconds off without any sound being lost.
pub(super) const LEAST_GAP: f64 = 0.1;

/// Is shown each packet's frames in turn.
pub(super) struct Heard {
    /// The edits that are still to come, in order.
    edits: VecDeque<Edit>,
    /// The frames of the stream so far, with any that it lacks.
    pub(super) position: u64,
    kept_frames: u64,
    has_skipped: bool,
    pub(super) pieces: Vec<Piece>,
}

impl Heard {
    pub(super) fn new(edits: Vec<Edit>) -> Self {
        Self {
            edits: edits.into(),
            position: 0,
            kept_frames: 0,
            has_skipped: false,
            pieces: vec![Piece::default()],
        }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.edits.is_empty()
    }

    /// Whether the sound starts late, or an edit that is still to come may break it.
    pub(super) fn is_edited(&self) -> bool {
        let is_late = |edit: &Edit| edit.time >= LEAST_GAP;
        self.has_skipped || self.pieces != [Piece::default()] || self.edits.iter().any(is_late)
    }

    /// Passes over `seconds` that the stream has no packets for.
    pub(super) fn skip(&mut self, seconds: f64, layout: Layout) {
        self.has_skipped = true;
        self.position =
            self.position.saturating_add((seconds * f64::from(layout.rate)).round() as u64);
    }

    /// Removes from the newly decoded frames any that are not meant to be heard.
    pub(super) fn keep(&mut self, samples: &mut Vec<f64>, layout: Layout) {
        let rate = f64::from(layout.rate);
        let first = self.position;
        let end = first.saturating_add((samples.len() / layout.channels) as u64);
        self.position = end;
        let frame = |seconds: f64| (seconds * rate).round() as u64;
        let mut kept = 0;
        while let Some(Edit { heard, time }) = self.edits.front() {
            let [from, to] =
                [heard.start, heard.end].map(|seconds| frame(seconds).clamp(first, end));
            let goes_on = frame(heard.end) > end;
            if from < to {
                let start = time + from as f64 / rate - heard.start;
                self.place(Piece { start, offset: self.kept_frames as f64 / rate });
                let [from_sample, to_sample] =
                    [from, to].map(|at| (at - first) as usize * layout.channels);
                samples.copy_within(from_sample..to_sample, kept);
                kept += to_sample - from_sample;
                self.kept_frames += to - from;
            }
            if goes_on {
                break;
            }
            self.edits.pop_front();
        }
        samples.truncate(kept);
    }

    /// Starts `piece`, unless it simply follows on from the last.
    fn place(&mut self, piece: Piece) {
        if piece.start - Piece::time_of(&self.pieces, piece.offset) >= LEAST_GAP {
            self.pieces.pop_if(|last| last.offset == piece.offset);
            self.pieces.push(piece);
        }
    }
}
