//! A layer's frames as one row.

use serde::{Deserialize, Serialize};

use crate::layers::Matrix;

/// A frame's weight falls evenly, from 1 for the loudest to 0 at this many dB under it.
const RANGE_DB: f64 = 35.0;

/// How a layer's frames become one row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Frames {
    /// Each frame counts alike, so the result follows how much of a clip is silence.
    Entire,
    /// Each frame's units are scaled to a mean of 0 and a deviation of 1, and the frame counts by
    /// how loud it is. Whisper also hears the clip between two short silences.
    Speech,
}

pub(crate) struct Pooling {
    /// One for each of the encoder's frames. They sum to 1.
    weights: Vec<f64>,
    /// Whether each frame is first scaled by its own mean and deviation. A few frames have huge
    /// values, and how much of a clip they make up depends on its length.
    scales_frames: bool,
}

impl Pooling {
    /// `levels_db` has the level of the sound in each of the encoder's frames.
    pub(crate) fn new(frames: Frames, levels_db: &[f64]) -> Self {
        let loudest = levels_db.iter().copied().fold(f64::MIN, f64::max);
        let weight = |level: &f64| match frames {
            Frames::Entire => 1.0,
            Frames::Speech => f64::max(1.0 - (loudest - level) / RANGE_DB, 0.0),
        };
        let total: f64 = levels_db.iter().map(weight).sum();
        let weights = levels_db.iter().map(|level| weight(level) / total).collect();
        Self { weights, scales_frames: frames == Frames::Speech }
    }

    /// The mean and the standard deviation over time of each unit.
    pub(crate) fn means_and_deviations(&self, states: &Matrix) -> (Vec<f64>, Vec<f64>) {
        let mut means = vec![0.0; states.width()];
        let mut mean_squares = vec![0.0; states.width()];
        for (frame, weight) in states.rows().zip(&self.weights) {
            let mut units = Vec::from_iter(frame.iter().copied().map(f64::from));
            if self.scales_frames {
                units = standardised(&units);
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

fn standardised(units: &[f64]) -> Vec<f64> {
    let centred = dsp_core::statistics::centred(units);
    let deviation = (dsp_core::dot(&centred, &centred) / centred.len() as f64).sqrt();
    let scale = deviation.max(f64::MIN_POSITIVE).recip();
    centred.into_iter().map(|unit| unit * scale).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn speech_frames_count_by_loudness_and_not_by_size() {
        // These have the weights 1, a half and 0.
        let levels_db = [0.0, -17.5, -40.0];
        let states = Matrix::new(vec![5.0, 3.0, -900.0, 900.0, 1.0, 0.0], 2);
        let pooled = |frames| Pooling::new(frames, &levels_db).means_and_deviations(&states).0;
        ::tests::assert_close("speech", pooled(Frames::Speech), [1.0 / 3.0, -1.0 / 3.0], 1e-9);
        ::tests::assert_close("entire", pooled(Frames::Entire), [-298.0, 301.0], 1e-9);
    }
}
