//! Dropouts, told from the samples so far.

use crate::quality::{JUDGED_RATES, STUCK_SECONDS, Watcher};

/// What the signal is like at one frame.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Health {
    Good,
    /// A channel is holding one value, and may yet prove stuck.
    Doubtful,
    /// The signal has been missing, flat or railed for this many frames, this one included.
    Lost(usize),
}

/// Follows every channel, a frame at a time.
#[derive(Debug)]
pub(super) struct Watch {
    channels: Vec<Watched>,
    is_judged: bool,
    stuck_frames: usize,
    frames: usize,
}

#[derive(Debug)]
struct Watched {
    watcher: Watcher,
    /// The last sample that was not missing.
    latest: Option<f64>,
    /// The number of frames for which the channel has seemed stuck.
    stuck_for: usize,
}

impl Watch {
    pub(super) fn new(count: usize, rate: f64) -> Self {
        let watched = |_| Watched { watcher: Watcher::new(rate), latest: None, stuck_for: 0 };
        Self {
            channels: (0..count).map(watched).collect(),
            is_judged: JUDGED_RATES.contains(&rate),
            stuck_frames: (STUCK_SECONDS * rate).ceil() as usize,
            frames: 0,
        }
    }

    /// Judges the frame at `position` in `block`, and fills in its missing samples.
    ///
    /// A channel that has not moved past the first second is not connected, and as in a file costs the others nothing.
    pub(super) fn judge(&mut self, block: &mut [Vec<f64>], position: usize) -> Health {
        self.frames += 1;
        let mut is_missing = false;
        let mut longest_alive = 0;
        let mut shortest = usize::MAX;
        for (channel, samples) in self.channels.iter_mut().zip(block) {
            let sample = &mut samples[position];
            if sample.is_finite() {
                channel.latest = Some(*sample);
            } else {
                is_missing |= channel.latest.is_some();
                *sample = channel.latest.unwrap_or(0.0);
            }
            channel.stuck_for = match channel.watcher.follow(*sample) {
                Some(since) if self.is_judged => self.frames - since,
                _ => 0,
            };
            if self.frames - channel.stuck_for >= self.stuck_frames {
                longest_alive = longest_alive.max(channel.stuck_for);
            }
            shortest = shortest.min(channel.stuck_for);
        }
        let is_empty = self.channels.iter().all(|channel| channel.latest.is_none());
        // If all are stuck, it does not matter which have ever moved.
        let frames = longest_alive.max(shortest);
        if frames >= self.stuck_frames {
            Health::Lost(frames)
        } else if is_missing || is_empty {
            Health::Lost(1)
        } else if frames == 0 {
            Health::Good
        } else {
            Health::Doubtful
        }
    }

    /// The positions of the channels that have proved to be stuck at this very frame.
    pub(super) fn newly_stuck(&self) -> impl Iterator<Item = usize> {
        (0..self.channels.len()).filter(|&at| self.channels[at].stuck_for == self.stuck_frames)
    }
}
