//! A frame's bands, as the features that voices are told by.

use std::f32::consts::PI;

use nalgebra::{DMatrix, DVector};
use rand::Rng;

use crate::activity::quantile_of;
use crate::frames::BANDS;

/// The power in each band of a frame.
pub(super) type Bands = [f32; BANDS];

/// Two recordings are matched in level at this quantile of their frames.
const LOUD_QUANTILE: f64 = 0.75;
/// A sample is heard this many times, each over other noise.
const NOISY_COPIES: usize = 3;
/// The number of frames that every frame is likened to.
const LANDMARKS: usize = 256;
/// Likeness falls to 1/e at this squared distance in each dimension.
const LIKENESS_WIDTH: f32 = 0.75;
/// The cepstrum itself counts for this much beside the likenesses.
const CEPSTRUM_WEIGHT: f32 = 0.1;
/// A band counts as at least this share of its frame's power.
const LEAST_BAND_SHARE: f32 = 1e-7;

pub(super) fn mean(frames: &[Bands]) -> Bands {
    let total = |band: usize| frames.iter().map(|frame| frame[band]).sum::<f32>();
    std::array::from_fn(|band| total(band) / frames.len().max(1) as f32)
}

/// A `sample` as loud as the speech that is `heard`, and over its `background`. Otherwise the noisier
/// sample would claim every quiet frame.
pub(super) fn as_if_heard(
    sample: &[Bands],
    heard: &[Bands],
    background: &Bands,
    rng: &mut impl Rng,
) -> Vec<Bands> {
    let loud = |frames: &[Bands]| {
        quantile_of(&Vec::from_iter(frames.iter().map(|frame| frame.iter().sum())), LOUD_QUANTILE)
    };
    let gain = loud(heard) / loud(sample);
    let noisy = |frame: &Bands| {
        // Noise in a band varies about as the mean of four exponential draws does.
        let mut draw = || -(0..4).map(|_| (1.0 - rng.r#gen::<f32>()).ln()).sum::<f32>() / 4.0;
        std::array::from_fn(|band| gain * frame[band] + background[band] * draw())
    };
    sample.repeat(NOISY_COPIES).iter().map(noisy).collect()
}

/// Takes frames to their cepstra and their likenesses to some landmarks. A linear classifier of those
/// can tell voices apart in each kind of sound.
pub(super) struct Expansion {
    /// The cosine transform from log powers to the scaled cepstrum, which leaves out the level.
    cosines: DMatrix<f32>,
    centre: DVector<f32>,
    /// A row for each landmark.
    landmarks: DMatrix<f32>,
}

impl Expansion {
    /// Uses the first `bands`. The landmarks are drawn from the `samples` and from what is `heard`.
    pub(super) fn new(
        samples: &[Bands],
        heard: &[Bands],
        bands: usize,
        rng: &mut impl Rng,
    ) -> Self {
        let cosine = |row: usize, band: usize| {
            (PI * (row + 1) as f32 * (band as f32 + 0.5) / bands as f32).cos()
        };
        let mut cosines = DMatrix::from_fn(bands - 1, bands, cosine);
        let logs = log_powers(samples, bands);
        // Full whitening would give the faint, high coefficients too much say.
        let deviations =
            (&cosines * &logs).column_variance().map(|variance| variance.sqrt().max(1e-6));
        let usual = deviations.mean();
        for (mut row, deviation) in cosines.row_iter_mut().zip(&deviations) {
            row /= (deviation * usual).sqrt();
        }
        let centre = (&cosines * logs).column_mean();

        let draw = |index: usize| {
            let frames = if index.is_multiple_of(2) { samples } else { heard };
            frames[rng.gen_range(0..frames.len())]
        };
        let drawn = Vec::from_iter((0..LANDMARKS).map(draw));
        let mut expansion = Self { cosines, centre, landmarks: DMatrix::zeros(0, 0) };
        expansion.landmarks = expansion.cepstra(&drawn).transpose();
        expansion
    }

    /// The number of features.
    pub(super) fn width(&self) -> usize {
        self.landmarks.nrows() + self.centre.len() + 1
    }

    fn cepstra(&self, frames: &[Bands]) -> DMatrix<f32> {
        let mut cepstra = &self.cosines * log_powers(frames, self.cosines.ncols());
        for mut cepstrum in cepstra.column_iter_mut() {
            cepstrum -= &self.centre;
        }
        cepstra
    }

    /// A column of features for each of `frames`. The last is a constant.
    pub(super) fn of(&self, frames: &[Bands]) -> DMatrix<f32> {
        let cepstra = self.cepstra(frames);
        let products = &self.landmarks * &cepstra;
        let squares = Vec::from_iter(self.landmarks.row_iter().map(|row| row.norm_squared()));
        let scale = (LIKENESS_WIDTH * self.centre.len() as f32).recip();
        let mut features = Vec::with_capacity(self.width() * frames.len());
        for (cepstrum, products) in cepstra.column_iter().zip(products.column_iter()) {
            let own_square = cepstrum.norm_squared();
            for (product, square) in products.iter().zip(&squares) {
                features.push(((2.0 * product - square - own_square) * scale).exp());
            }
            features.extend(cepstrum.iter().map(|value| CEPSTRUM_WEIGHT * value));
            features.push(1.0);
        }
        DMatrix::from_vec(self.width(), frames.len(), features)
    }
}

/// A column for each frame.
fn log_powers(frames: &[Bands], bands: usize) -> DMatrix<f32> {
    let of_frame = |frame: &Bands| {
        let floor = LEAST_BAND_SHARE * frame.iter().sum::<f32>() + f32::MIN_POSITIVE;
        frame.map(|power| (power + floor).ln()).into_iter().take(bands)
    };
    DMatrix::from_iterator(bands, frames.len(), frames.iter().flat_map(of_frame))
}
