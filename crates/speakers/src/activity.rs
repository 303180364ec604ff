//! Which frames of a channel are sound, as against its background.

use crate::frames::{Frames, frames_in};

/// The background is estimated afresh for each stretch of this many seconds, from that stretch and its
/// two neighbours, so that it follows a fan or a street.
const BACKGROUND_SECONDS: f64 = 10.0;
/// This share of the frames lies below the background.
const BELOW_BACKGROUND_SHARE: f64 = 0.05;
/// Sound has this many times the background's power.
const ABOVE_BACKGROUND: f32 = 2.5;
/// This share of the frames lies below the loud level.
const BELOW_LOUD_SHARE: f64 = 0.9;
/// Sound also has this share of the loud level's power, which is 38 dB down. That finds the pauses
/// where digital silence hides the true background.
const LEAST_OF_LOUD: f32 = 1.6e-4;

/// A channel's power, and what it is to be compared with, for each frame.
pub(crate) struct Activity {
    /// The mean power of the frame and its two neighbours.
    pub(crate) powers: Vec<f32>,
    pub(crate) backgrounds: Vec<f32>,
    /// The power of the channel's loud frames.
    pub(crate) loud: f32,
}

impl Activity {
    pub(crate) fn of(frames: &Frames) -> Self {
        let count = frames.all.len();
        let smoothed = |frame: usize| {
            let around = &frames.all[frame.saturating_sub(1)..count.min(frame + 2)];
            around.iter().map(|frame| frame.power).sum::<f32>() / around.len() as f32
        };
        let powers = Vec::from_iter((0..count).map(smoothed));

        let stretch = frames_in(BACKGROUND_SECONDS);
        let mut backgrounds = Vec::with_capacity(count);
        for start in (0..count).step_by(stretch) {
            let around = &powers[start.saturating_sub(stretch)..count.min(start + 2 * stretch)];
            let background = quantile_of(around, BELOW_BACKGROUND_SHARE);
            backgrounds.resize(count.min(start + stretch), background);
        }
        Self { loud: quantile_of(&powers, BELOW_LOUD_SHARE), powers, backgrounds }
    }

    /// The power that a frame must exceed to be sound.
    pub(crate) fn threshold(&self, frame: usize) -> f32 {
        f32::max(ABOVE_BACKGROUND * self.backgrounds[frame], LEAST_OF_LOUD * self.loud)
    }

    /// For each frame, whether it is sound.
    pub(crate) fn sounding(&self) -> Vec<bool> {
        (0..self.powers.len()).map(|frame| self.powers[frame] > self.threshold(frame)).collect()
    }
}

pub(crate) fn quantile_of(values: &[f32], fraction: f64) -> f32 {
    quantile::nearest_in_place(&mut values.to_vec(), fraction)
}
