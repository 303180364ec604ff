use std::sync::Arc;

use crate::tape::Tape;
use crate::{ChannelInfo, Error, Multichannel};

/// Rounding to whole samples moves a window's edge by less than this many.
const EDGE_SAMPLES: f64 = 4.0;

/// Takes the samples of several channels a block at a time, and gives windows of them.
///
/// Times count from the first sample. Push until it [`reaches`](Self::reaches) a window's end, or
/// the signal ends; take the window; and [forget](Self::forget_before) what is no longer needed.
///
/// ```
/// use dsp_core::{ChannelInfo, Windower};
///
/// let mut windower = Windower::new([ChannelInfo::new("Cz", 10.0)]);
/// let mut next = 0.0;
/// while !windower.reaches(2.5) {
///     windower.push(&[vec![next]]);
///     next += 1.0;
/// }
/// assert_eq!(windower.window(2.0, 0.5)?.signals()?[0].samples(), [20.0, 21.0, 22.0, 23.0, 24.0]);
/// # Ok::<(), dsp_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Windower {
    channels: Arc<[ChannelInfo]>,
    tapes: Vec<Tape>,
}

impl Windower {
    /// Times this close are the same, in seconds.
    pub const SLACK: f64 = 1e-6;

    /// Starts with no samples.
    pub fn new(channels: impl Into<Arc<[ChannelInfo]>>) -> Self {
        let channels = channels.into();
        Self { tapes: vec![Tape::default(); channels.len()], channels }
    }

    /// Takes the next samples of each channel.
    pub fn push(&mut self, block: &[Vec<f64>]) {
        for (tape, samples) in self.tapes.iter_mut().zip(block) {
            tape.extend(samples.iter().copied());
        }
    }

    fn tapes_and_rates(&self) -> impl Iterator<Item = (&Tape, f64)> {
        self.tapes.iter().zip(self.channels.iter().map(|info| info.rate))
    }

    /// The seconds pushed so far, in the channel that is furthest behind.
    pub fn seconds(&self) -> f64 {
        let durations = self.tapes_and_rates().map(|(tape, rate)| tape.end() as f64 / rate);
        durations.reduce(f64::min).unwrap_or(0.0)
    }

    /// Whether no more samples could change a window that ends at `time`.
    pub fn reaches(&self, time: f64) -> bool {
        self.tapes_and_rates().all(|(tape, rate)| tape.end() as f64 >= time * rate + EDGE_SAMPLES)
    }

    /// Frees the samples that only a window starting before `time` would need.
    pub fn forget_before(&mut self, time: f64) {
        for (tape, info) in self.tapes.iter_mut().zip(self.channels.iter()) {
            tape.forget_before((time * info.rate - EDGE_SAMPLES) as usize);
        }
    }

    /// The window of `seconds` from `start`. If rounding puts it past the last sample, it moves back.
    pub fn window(&self, start: f64, seconds: f64) -> Result<Multichannel, Error> {
        let excerpt = |(tape, rate): (&Tape, f64)| {
            let length = ((seconds * rate + Self::SLACK) as usize).min(tape.end());
            let first = ((start * rate).round() as usize).min(tape.end() - length);
            tape.slice(first..first + length).to_vec()
        };
        Multichannel::held(self.channels.clone(), self.tapes_and_rates().map(excerpt).collect())
    }

    /// The window from `before` seconds ahead of `time` to `after` seconds past it. Beyond the ends
    /// of the signal, the nearest sample is repeated.
    pub fn around(&self, time: f64, before: f64, after: f64) -> Result<Multichannel, Error> {
        let excerpt = |(tape, rate): (&Tape, f64)| {
            let first = ((time * rate).round() - (before * rate).round()) as isize;
            let length = ((before + after) * rate).round() as usize;
            (0..length).map(|n| tape.nearest(n.saturating_add_signed(first))).collect()
        };
        Multichannel::held(self.channels.clone(), self.tapes_and_rates().map(excerpt).collect())
    }
}
