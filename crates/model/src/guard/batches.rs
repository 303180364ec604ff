//! How far the mean of several rows is from the training rows'.
//!
//! Noise or another microphone moves every row the same way. That can be too little to see in any
//! one row, and still enough to change most labels.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::{main_axes, orthonormalise, rows_by_key};
use learn_core::{Training, matrix};

/// Added to each column's variance between groups, so that no column decides everything.
const LEAST_VARIANCE: f64 = 0.02;
/// A shift along this many of the copies' main axes is passed over.
const MAX_DEGRADED_AXES: usize = 64;
/// More people than this would make a harmless difference between two sites count.
const MAX_PEOPLE: usize = 8;
/// The limit that replaces `MAX_PEOPLE` where the number of people is only estimated.
const MAX_ESTIMATED_PEOPLE: f64 = 5.0;
/// Fewer rows or columns than this say too little of how many people they come from.
const LEAST_FOR_ESTIMATE: usize = 40;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct BatchModel {
    mean: Array1<f64>,
    /// The directions in which a shift does no harm: each class's mean less the overall one, and the
    /// main ways in which degraded copies differ from their sources.
    harmless: Array2<f64>,
    /// The variances of the rows.
    variances: Array1<f64>,
    /// The variances of the groups' means.
    group_variances: Array1<f64>,
    groups: usize,
}

fn means_by_key(rows: ArrayView2<'_, f64>, keys: &[usize]) -> Array2<f64> {
    let members = rows_by_key(keys);
    let mut means = Array2::zeros((members.len(), rows.ncols()));
    for (mut mean, group) in means.rows_mut().into_iter().zip(members.values()) {
        mean.assign(&matrix::mean(rows.select(Axis(0), group).view()));
    }
    means
}

impl BatchModel {
    pub(super) fn fit(training: &Training) -> Self {
        let rows = training.values();
        let mean = matrix::mean(rows);
        let group_means = means_by_key(rows, training.groups());
        let mut harmless = means_by_key(rows, training.labels()) - &mean;
        let displacements = training.displacements();
        let count = MAX_DEGRADED_AXES.min(rows.ncols() / 4).min(displacements.nrows() / 4);
        for axis in main_axes(displacements.view(), count, training.seed()).rows() {
            // Both are as wide as the rows.
            let _ = harmless.push_row(axis);
        }
        Self {
            harmless,
            mean,
            variances: rows.var_axis(Axis(0), 0.0),
            group_variances: group_means.var_axis(Axis(0), 0.0) + LEAST_VARIANCE,
            groups: group_means.nrows(),
        }
    }

    pub(super) fn centre_on(&mut self, rows: ArrayView2<'_, f64>) {
        self.mean = matrix::mean(rows);
    }

    pub(super) fn has_width(&self, width: usize) -> bool {
        self.harmless.ncols() == width
            && [&self.mean, &self.variances, &self.group_variances]
                .iter()
                .all(|vector| vector.len() == width)
    }

    /// A cautious count of the people behind `rows`. One person's rows vary little in the columns
    /// that tell people apart: with P people, a column of which the share s lies between people keeps
    /// 1 − s / P of its variance. So the line through all the columns gives P.
    fn estimate_people(&self, rows: ArrayView2<'_, f64>) -> f64 {
        if rows.nrows().min(rows.ncols()) < LEAST_FOR_ESTIMATE {
            return 1.0;
        }
        let variances = &self.variances + LEAST_VARIANCE;
        let between = &self.group_variances / &variances;
        let kept = ((rows.var_axis(Axis(0), 0.0) + LEAST_VARIANCE) / &variances)
            .mapv(|ratio| ratio.min(2.0));
        let [mean_between, mean_kept] =
            [&between, &kept].map(|ratios| ratios.mean().unwrap_or(0.0));
        let centred = between - mean_between;
        let squares = centred.dot(&centred);
        let slope = centred.dot(&kept) / squares;
        let standard_error = kept.std(0.0) / squares.sqrt();
        // If the training groups were mostly single rows, s is near 1 in every column, and there is no line.
        let inverse = if mean_between < 0.9 && centred.std(0.0) > 0.05 {
            (3.0 * standard_error - slope) / (mean_kept - slope * mean_between)
        } else {
            1.0 - mean_kept
        };
        if inverse.is_finite() {
            inverse.clamp(MAX_ESTIMATED_PEOPLE.recip(), 1.0).recip()
        } else {
            1.0
        }
    }

    /// The [`log_shift`](Self::log_shift) that the draw of this many of one person's rows gives by itself.
    pub(super) fn log_shift_of_draw(&self, rows: usize) -> f64 {
        let of_draw = &self.variances / rows as f64;
        (&of_draw / self.by_chance(rows, 1.0)).mean().unwrap_or(0.0).ln()
    }

    /// Each column's variance in the mean of so many `rows` of so many `people`.
    fn by_chance(&self, rows: usize, people: f64) -> Array1<f64> {
        let share = 1.0 / people + 1.0 / self.groups.max(1) as f64;
        &self.group_variances * share + &self.variances / rows as f64
    }

    /// The logarithm of the squared shift of the mean of `rows`, which come from this many `people`,
    /// relative to what chance would give. A batch may have any mix of classes, so a shift towards
    /// some of those does not count, nor one of a kind that the classifier has learnt to bear.
    pub(super) fn log_shift(&self, rows: ArrayView2<'_, f64>, people: Option<usize>) -> f64 {
        let people = people
            .map_or_else(|| self.estimate_people(rows), |known| known.clamp(1, MAX_PEOPLE) as f64);
        let weights = self.by_chance(rows.nrows(), people).mapv(|variance| variance.sqrt().recip());
        let shift = (matrix::mean(rows) - &self.mean) * &weights;
        let mut harmless = &self.harmless * &weights;
        orthonormalise(&mut harmless);
        let explained = harmless.dot(&shift);
        let unexplained = (shift.dot(&shift) - explained.dot(&explained)).max(0.0);
        // With few columns what is left is often near 0, whose logarithm would swamp the rest.
        ((unexplained + 1.0) / shift.len() as f64).ln()
    }
}
