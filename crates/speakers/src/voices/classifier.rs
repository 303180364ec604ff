//! Ridge regression from a frame's features to its speaker.
//!
//! Scores are summed over many frames, so quick noise in them does little harm, and slow drift does
//! much. The fit therefore also pays for how far one speaker's mean score moves from word to word.

use nalgebra::{DMatrix, DMatrixView, DVector};

const RIDGE: f32 = 2e-4;
/// A word is taken to last this many frames.
const WORD_FRAMES: usize = 40;
/// How much the drift between words counts, beside the error in single frames.
const DRIFT_WEIGHT: f32 = 4.0;
/// A speaker's frames in the conversation count up to this many times their sample, and half that
/// if they are `HALF_WEIGHT_FRAMES`. A few that were given to someone who is silent then teach little.
const MAX_HEARD_WEIGHT: f32 = 3.0;
const HALF_WEIGHT_FRAMES: f32 = 600.0;

/// The count, sum and summed outer products of some vectors.
#[derive(Clone)]
struct Sums {
    count: f32,
    sum: DVector<f32>,
    products: DMatrix<f32>,
}

impl Sums {
    fn none(width: usize) -> Self {
        Self { count: 0.0, sum: DVector::zeros(width), products: DMatrix::zeros(width, width) }
    }

    fn add_columns(&mut self, columns: DMatrixView<'_, f32>) {
        self.count += columns.ncols() as f32;
        self.sum += columns.column_sum();
        self.products.gemm(1.0, &columns, &columns.transpose(), 1.0);
    }

    fn add(&mut self, other: &Self) {
        self.count += other.count;
        self.sum += &other.sum;
        self.products += &other.products;
    }

    fn mean(&self) -> DVector<f32> {
        &self.sum / self.count.max(1.0)
    }

    fn mean_products(&self) -> DMatrix<f32> {
        &self.products / self.count.max(1.0)
    }
}

/// All that the fit needs of one speaker's frames.
#[derive(Clone)]
pub(super) struct Moments {
    frames: Sums,
    /// The sums over each word's mean.
    words: Sums,
}

impl Moments {
    pub(super) fn none(width: usize) -> Self {
        Self { frames: Sums::none(width), words: Sums::none(width) }
    }

    /// Takes a column of features for each frame, in time order.
    pub(super) fn of(features: &DMatrix<f32>) -> Self {
        let mut moments = Self::none(features.nrows());
        moments.add_run(features.as_view());
        moments
    }

    /// Adds frames that follow each other.
    pub(super) fn add_run(&mut self, features: DMatrixView<'_, f32>) {
        self.frames.add_columns(features);
        let starts =
            (0..(features.ncols() + 1).saturating_sub(WORD_FRAMES)).step_by(WORD_FRAMES / 4);
        let words =
            Vec::from_iter(starts.map(|at| features.columns(at, WORD_FRAMES).column_mean()));
        if !words.is_empty() {
            self.words.add_columns(DMatrix::from_columns(&words).as_view());
        }
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.frames.add(&other.frames);
        self.words.add(&other.words);
    }

    /// The quadratic part of its cost.
    fn cost(&self) -> DMatrix<f32> {
        let mean = self.words.mean();
        let drift = self.words.mean_products() - &mean * mean.transpose();
        self.frames.mean_products() + drift * DRIFT_WEIGHT
    }
}

/// A row of weights for each speaker, which gives about 1 for their frames and 0 for others. `heard`
/// has each speaker's frames in the conversation, or is empty. Every speaker counts equally.
pub(super) fn fit(samples: &[Moments], heard: &[Moments]) -> DMatrix<f32> {
    let width = samples[0].frames.sum.len();
    let mut cost = DMatrix::identity(width, width) * (RIDGE * samples.len() as f32);
    let mut means = Vec::new();
    for (speaker, sample) in samples.iter().enumerate() {
        let heard = heard.get(speaker).unwrap_or(sample);
        let weight =
            MAX_HEARD_WEIGHT * heard.frames.count / (heard.frames.count + HALF_WEIGHT_FRAMES);
        cost += (sample.cost() + heard.cost() * weight) / (1.0 + weight);
        means.push((sample.frames.mean() + heard.frames.mean() * weight) / (1.0 + weight));
    }
    // The ridge makes the cost positive definite, unless the samples overflowed.
    match cost.cast::<f64>().cholesky() {
        Some(factors) => factors.solve(&DMatrix::from_columns(&means).cast()).transpose().cast(),
        None => DMatrix::zeros(samples.len(), width),
    }
}
