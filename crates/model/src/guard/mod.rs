//! Telling when new rows are unlike those that a classifier was trained on.
//!
//! It is fitted on the rows as the classifier sees them, after every step. What counts as unlike is
//! set by training groups that are held out in turn, since any new person is somewhat unlike the rest.
//! Where the rows have degraded copies, what is like those is familiar too.

mod batches;
mod rows;
mod scale;
mod wariness;

use std::collections::BTreeMap;
use std::f64::consts::LN_2;

use batches::BatchModel;
use ndarray::{Array2, ArrayView2, Axis};
use rand::Rng;
use rows::{Distance, RowModel};
use scale::Scale;
use serde::{Deserialize, Serialize};
use wariness::Wariness;

use learn_core::{ClassWeights, Error, Fold, Training, matrix, seeded};

const FOLDS: usize = 4;
/// Fewer rows than this cannot say what is usual.
const LEAST_ROWS: usize = 20;
const MAX_ROWS: usize = 6000;
/// The usual distance is this quantile of the held-out rows'.
const USUAL_QUANTILE: f64 = 0.9;
/// Rows are flagged past this one.
const ROW_QUANTILE: f64 = 0.99;
/// The least gap between those two, in ln distance. Few rows can leave them almost equal.
const LEAST_GAP: f64 = 0.25;
/// A batch is flagged this many deviations above the held-out groups' mean ln shift.
const BATCH_DEVIATIONS: f64 = 3.2;
/// The least that such a deviation is taken to be. A few groups can agree by luck.
const LEAST_DEVIATION: f64 = 0.25;
/// Five times the usual squared shift is flagged, unless two held-out groups went as far.
const LARGE_SHIFT: f64 = 1.6;
const LEAST_BATCH_ROWS: usize = 5;

/// What the training rows were like, and how far from that a held-out group strays.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Guard {
    scale: Scale,
    rows: RowModel,
    batches: BatchModel,
    /// The usual distance, as a natural logarithm.
    usual_distance: f64,
    distance_limit: f64,
    /// The limit on the shift, as a natural logarithm.
    shift_limit: f64,
    /// Each class's share of the training rows. A guard of format version 1 has none. It moves rows
    /// towards even shares, and starts to at the usual distance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    base_rates: Option<Vec<f64>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    wariness: Option<Wariness>,
}

/// How familiar a row is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Familiarity {
    /// Whether it, or its recording as a whole, is past its limit.
    pub is_flagged: bool,
    /// How much of the classifier's confidence to keep: 1 for a usual row, and a half just past the limit.
    pub trust: f64,
}

impl Guard {
    /// There is none if the rows are too few, or all of one group. One that `is_wary` also lowers the
    /// confidence in rows that are only somewhat unusual, as those of another corpus are. If it
    /// can hold out whole corpora, it then flags only what is further out than they are.
    pub fn fit(training: &Training, is_wary: bool) -> Result<Option<Self>, Error> {
        let count = training.labels().len();
        let mut rng = seeded(training.seed(), 0);
        let most = MAX_ROWS / (1 + training.copies_of_each());
        let picks = rand::seq::index::sample(&mut rng, count, count.min(most));
        let sample = training.subset(&picks.into_vec())?;
        let folds = sample.folds(FOLDS);
        if count < LEAST_ROWS || folds.is_empty() {
            return Ok(None);
        }
        let scale = Scale::fit(sample.augmented().values());
        let sample = sample.transformed(&scale)?;

        let mut held_out = HeldOutDistances::new(&sample, folds)?;
        let wariness = is_wary.then(|| Wariness::fit(held_out.residuals.clone()));
        let corpus_folds = sample.corpus_folds(FOLDS);
        if is_wary && !corpus_folds.is_empty() {
            held_out = HeldOutDistances::new(&sample, corpus_folds)?;
        }
        let mut groups = held_out.groups;
        let shift_limit = shift_limit(groups.iter().map(|&(shift, _)| shift).collect());
        groups.retain(|&(shift, _)| shift <= shift_limit);
        let mut distances: Vec<f64> =
            groups.into_iter().flat_map(|(_, distances)| distances).collect();
        distances.sort_by(f64::total_cmp);
        let usual_distance = quantile::linear_of_sorted(&distances, USUAL_QUANTILE);
        Ok(Some(Self {
            scale,
            rows: RowModel::fit(&sample.augmented()),
            batches: BatchModel::fit(&sample),
            usual_distance,
            distance_limit: quantile::linear_of_sorted(&distances, ROW_QUANTILE)
                .max(usual_distance + LEAST_GAP),
            shift_limit,
            base_rates: Some(training.priors(&ClassWeights::Equal)?),
            wariness,
        }))
    }

    /// Judges each row alone, and together with the rest of its recording. `recordings` has a code
    /// for each row. No other recording has any say.
    ///
    /// If it is wary, it also weighs each row's `probabilities` by how usual that row is.
    pub fn judge(
        &self,
        rows: ArrayView2<'_, f64>,
        recordings: &[usize],
        probabilities: &mut Array2<f64>,
    ) -> Result<Vec<Familiarity>, Error> {
        Error::same_size("recordings", rows.nrows(), recordings.len())?;
        let rows = self.scaled(rows)?;
        let distances = self.rows.distances(rows.view());
        if let Some(wariness) = &self.wariness {
            Error::intact(wariness.is_sound(), "guard")?;
            for (row, distance) in probabilities.rows_mut().into_iter().zip(&distances) {
                wariness.temper(row, distance.residual);
            }
        }
        let mut verdicts = self.judge_each(&distances);
        for members in rows_by_key(recordings).into_values() {
            let members = without_strays(members, &verdicts);
            let Some(excess) = self.excess_shift(&rows, &members, Some(1)) else { continue };
            for row in members {
                let trust = verdicts[row].trust.min(0.5 * (-excess).exp());
                verdicts[row] = Familiarity { is_flagged: true, trust };
            }
        }
        Ok(verdicts)
    }

    /// Whether any subject's rows, or all the rows, have together moved further than a new person's
    /// do. `subjects` has a code for each row, if they are known.
    pub fn is_shifted(
        &self,
        rows: ArrayView2<'_, f64>,
        subjects: Option<&[usize]>,
    ) -> Result<bool, Error> {
        Error::same_size("subjects", rows.nrows(), subjects.map_or(rows.nrows(), <[usize]>::len))?;
        let rows = self.scaled(rows)?;
        let verdicts = self.judge_each(&self.rows.distances(rows.view()));
        let has_moved = |members: Vec<usize>, people: Option<usize>| {
            let usual = without_strays(members.clone(), &verdicts);
            // Where most rows are far out, they are no strays.
            let judged = if 2 * usual.len() < members.len() { members } else { usual };
            self.excess_shift(&rows, &judged, people).is_some()
        };
        let by_subject = rows_by_key(subjects.unwrap_or_default());
        let people = subjects.map(|_| by_subject.len());
        Ok(has_moved((0..rows.nrows()).collect(), people)
            || by_subject.into_values().any(|members| has_moved(members, Some(1))))
    }

    /// The probabilities that are left when nothing can be told of a row, if those are known.
    pub(crate) fn base_rates(&self) -> Option<&[f64]> {
        self.base_rates.as_deref()
    }

    /// Measures shifts from the mean of these rows, which are one person's, from now on.
    pub(crate) fn centre_on(&mut self, rows: ArrayView2<'_, f64>) -> Result<(), Error> {
        self.batches.centre_on(self.scaled(rows)?.view());
        Ok(())
    }

    /// A model that has learnt from a person's own labels is no longer on a foreign corpus with them.
    pub(crate) fn drop_wariness(&mut self) {
        self.wariness = None;
    }

    fn scaled(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let width = rows.ncols();
        Error::intact(self.rows.has_width(width) && self.batches.has_width(width), "guard")?;
        learn_core::Transform::transform(&self.scale, rows)
    }

    fn judge_each(&self, distances: &[Distance]) -> Vec<Familiarity> {
        let gap = self.distance_limit - self.usual_distance;
        let judge = |distance: f64| {
            let is_flagged = distance > self.distance_limit;
            // Calibration has already allowed for rows as far out as held-out ones go.
            if !is_flagged && self.base_rates.is_some() {
                return Familiarity { is_flagged, trust: 1.0 };
            }
            Familiarity {
                is_flagged,
                trust: 0.5f64.powf(((distance - self.usual_distance) / gap).max(0.0)),
            }
        };
        distances.iter().map(|distance| judge(distance.whole)).collect()
    }

    /// How far the ln shift of the `members` is past its limit, if they are enough to tell that it is.
    fn excess_shift(
        &self,
        scaled: &Array2<f64>,
        members: &[usize],
        people: Option<usize>,
    ) -> Option<f64> {
        if members.len() < LEAST_BATCH_ROWS {
            return None;
        }
        let shift = self.batches.log_shift(scaled.select(Axis(0), members).view(), people);
        // Long recordings that are much alike set a limit which a few rows would pass by chance.
        let limit = self.shift_limit.max(self.batches.log_shift_of_draw(members.len()) + LN_2);
        (shift > limit).then_some(shift - limit)
    }
}

/// How far out the rows of some folds were, while they were held out.
struct HeldOutDistances {
    /// Each group's shift, and the distances of its rows and their copies.
    groups: Vec<(f64, Vec<f64>)>,
    /// Each row's residual.
    residuals: Vec<f64>,
}

impl HeldOutDistances {
    fn new(sample: &Training, folds: Vec<Fold>) -> Result<Self, Error> {
        let mut groups = Vec::new();
        let mut residuals = Vec::new();
        for fold in folds {
            let train = sample.subset(&fold.train)?;
            let test = sample.subset(&fold.test)?;
            let with_copies = test.augmented();
            let distances = RowModel::fit(&train.augmented()).distances(with_copies.values());
            // The rows themselves come before their copies.
            residuals.extend(distances[..fold.test.len()].iter().map(|distance| distance.residual));
            let members = rows_by_key(with_copies.groups());
            let batches = BatchModel::fit(&train);
            for (group, rows) in rows_by_key(test.groups()) {
                let shift = batches.log_shift(test.values().select(Axis(0), &rows).view(), Some(1));
                let of_group = members[&group].iter().map(|&row| distances[row].whole);
                groups.push((shift, of_group.collect()));
            }
        }
        Ok(Self { groups, residuals })
    }
}

/// A few wild rows would move the mean, and say nothing of the others.
fn without_strays(mut members: Vec<usize>, verdicts: &[Familiarity]) -> Vec<usize> {
    members.retain(|&row| !verdicts[row].is_flagged);
    members
}

/// The ln shift past which a batch is flagged, given those of the held-out groups.
fn shift_limit(mut shifts: Vec<f64>) -> f64 {
    shifts.sort_by(f64::total_cmp);
    let all = ndarray::aview1(&shifts);
    let deviation = all.std(1.0).max(LEAST_DEVIATION);
    let by_spread = all.mean().unwrap_or(0.0) + BATCH_DEVIATIONS * deviation;
    // Among a few groups, one odd one would widen that until nothing is flagged.
    let second_highest = shifts.iter().rev().nth(1).copied().unwrap_or(f64::INFINITY);
    by_spread.min(second_highest.max(quantile::linear_of_sorted(&shifts, 0.5) + LARGE_SHIFT))
}

fn rows_by_key(keys: &[usize]) -> BTreeMap<usize, Vec<usize>> {
    let mut rows: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (row, &key) in keys.iter().enumerate() {
        rows.entry(key).or_default().push(row);
    }
    rows
}

/// The `count` directions in which `rows` reach farthest from 0, one in each row.
fn main_axes(rows: ArrayView2<'_, f64>, count: usize, seed: u64) -> Array2<f64> {
    const ITERATIONS: usize = 8;
    let mut rng = seeded(seed, 1);
    let mut axes = Array2::from_shape_fn((count, rows.ncols()), |_| rng.gen_range(-1.0..1.0));
    // Repeated multiplication by the covariance turns any axes towards the principal ones.
    for _ in 0..ITERATIONS {
        let scores = matrix::product(rows, axes.t());
        axes = matrix::product(scores.t(), rows);
        orthonormalise(&mut axes);
    }
    axes
}

/// Makes the rows perpendicular and of length 1, in order. One that adds nothing becomes 0.
fn orthonormalise(rows: &mut Array2<f64>) {
    for index in 0..rows.nrows() {
        let mut row = rows.row(index).to_owned();
        let length_before = row.dot(&row).sqrt();
        for earlier in rows.rows().into_iter().take(index) {
            row.scaled_add(-row.dot(&earlier), &earlier);
        }
        let length = row.dot(&row).sqrt();
        let factor = if length > 1e-8 * length_before { length.recip() } else { 0.0 };
        rows.row_mut(index).assign(&(row * factor));
    }
}
