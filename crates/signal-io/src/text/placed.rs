//! Parsed rows, put in their places in time.

use std::sync::Arc;

use super::layout::TextLayout;
use super::shape::Shape;
use crate::stamps::{Break, Fit, Placer, Placing};

/// Takes rows that end with their clocks' readings, and gives frames of the channels alone.
pub(super) struct PlacedRows {
    shape: Arc<Shape>,
    placer: Placer,
    channels: usize,
    /// The number of values in a parsed row.
    width: usize,
    /// The samples of the rows that are not yet placed.
    waiting: Vec<f64>,
}

impl PlacedRows {
    pub(super) fn new(layout: &TextLayout, channels: usize) -> Self {
        Self {
            shape: layout.shape.clone(),
            placer: Placer::new(&layout.clocks, layout.rate),
            channels,
            width: channels + layout.shape.clock_columns().len(),
            waiting: Vec::new(),
        }
    }

    /// Takes parsed `values`, which may be the last, and appends to `frames` the rows that can now be
    /// placed. Lost samples are NaN. `visit` is shown each row's placing, and the frames before it.
    pub(super) fn push(
        &mut self,
        values: &[f64],
        is_last: bool,
        frames: &mut Vec<f64>,
        mut visit: impl FnMut(Placing, &mut Vec<f64>),
    ) {
        for row in values.chunks_exact(self.width.max(1)) {
            self.waiting.extend(&row[..self.channels]);
            self.placer.push(self.shape.readings(row));
        }
        if is_last {
            self.placer.finish();
        }
        let mut taken = 0;
        while let Some(placing) = self.placer.next_placing() {
            visit(placing, frames);
            let lost = if let Some(Break::Lost(samples)) = placing.before { samples } else { 0 };
            let missing = lost + usize::from(placing.is_garbled);
            frames.resize(frames.len() + missing * self.channels, f64::NAN);
            if !placing.is_garbled {
                frames.extend_from_slice(&self.waiting[taken..taken + self.channels]);
            }
            taken += self.channels;
        }
        self.waiting.drain(..taken);
    }

    /// The rate of the stamps so far.
    pub(super) fn fit(&self) -> Option<Fit> {
        self.placer.fit()
    }
}
