//! A layer's frames as one row.

use crate::Frames;

/// Each of the encoder's frames stands for this many of the spectrogram's.
const STRIDE: usize = 2;
/// A frame's weight falls evenly, from 1 for the loudest to 0 at this many dB under it.
const RANGE_DB: f64 = 35.0;

pub(super) struct Pooling {
    /// One for each of the encoder's frames. They sum to 1.
    weights: Vec<f64>,
    /// Whether each frame is first scaled by its own mean and deviation. A few frames have huge
    /// values, and how much of a clip they make up depends on its length.
    scales_frames: bool,
}

impl Pooling {
    /// `log_mel` has the common logarithms of `bands` powers for each frame of the spectrogram.
    pub(super) fn new(frames: Frames, log_mel: &[f32], bands: usize) -> Self {
        let level_db = |frames: &[f32]| {
            dsp_core::decibels(frames.iter().map(|&level| 10f64.powf(level.into())).sum::<f64>())
        };
        let levels = Vec::from_iter(log_mel.chunks(STRIDE * bands).map(level_db));
        let loudest = levels.iter().copied().fold(f64::MIN, f64::max);
        let weight = |level: &f64| match frames {
            Frames::Entire => 1.0,
            Frames::Speech => f64::max(1.0 - (loudest - level) / RANGE_DB, 0.0),
        };
        let total: f64 = levels.iter().map(weight).sum();
        let weights = levels.iter().map(|level| weight(level) / total).collect();
        Self { weights, scales_frames: frames == Frames::Speech }
    }

    /// The mean and the standard deviation of each of the `width` units of `states`.
    pub(super) fn means_and_deviations(
        &self,
        states: &[f32],
        width: usize,
    ) -> (Vec<f64>, Vec<f64>) {
        let mut means = vec![0.0; width];
        let mut mean_squares = vec![0.0; width];
        for (frame, weight) in states.chunks_exact(width).zip(&self.weights) {
            let mut units = Vec::from_iter(frame.iter().copied().map(f64::from));
            if self.scales_frames {
                units = dsp_core::statistics::centred(&units);
                let deviation = (dsp_core::dot(&units, &units) / width as f64).sqrt();
                units.iter_mut().for_each(|unit| *unit /= deviation.max(f64::MIN_POSITIVE));
            }
            for ((mean, mean_square), unit) in means.iter_mut().zip(&mut mean_squares).zip(units) {
                *mean += weight * unit;
                *mean_square += weight * unit * unit;
            }
        }
        let deviation = |(square, mean): (&f64, &f64)| (square - mean * mean).max(0.0).sqrt();
        let deviations = mean_squares.iter().zip(&means).map(deviation).collect();
        (means, deviations)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn speech_frames_count_by_loudness_and_not_by_size() {
        // Frames at 0, −17.5 and −40 dB have the weights 1, a half and 0.
        let log_mel = [0.0, 0.0, -1.75, -1.75, -4.0, -4.0];
        let states = [5.0, 3.0, -900.0, 900.0, 1.0, 0.0];
        let pooled = |frames| Pooling::new(frames, &log_mel, 1).means_and_deviations(&states, 2).0;
        ::tests::assert_close("speech", pooled(Frames::Speech), [1.0 / 3.0, -1.0 / 3.0], 1e-9);
        ::tests::assert_close("entire", pooled(Frames::Entire), [-298.0, 301.0], 1e-9);
    }
}
