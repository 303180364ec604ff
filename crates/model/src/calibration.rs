//! Making a classifier's confidence match how often it is right.

use std::collections::BTreeMap;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use learn_core::matrix;

/// Keeps the logarithm of a probability of 0 finite.
const LEAST_PROBABILITY: f64 = 1e-12;
/// Powers are tried in steps of this ratio, from 1/30 or so up to 4.
const POWER_STEP: f64 = 1.06;
const POWER_STEPS: std::ops::RangeInclusive<i32> = -58..=24;
const EVEN_SHARES: [f64; 12] =
    [0.0, 0.003, 0.01, 0.02, 0.04, 0.07, 0.12, 0.2, 0.3, 0.45, 0.65, 0.9];
/// More rows than this would not move the fit.
const MAX_ROWS: usize = 5000;
/// The rows given one class get a map of their own if that raises their ln likelihood this much.
const CLEAR_GAIN: f64 = 8.0;

/// A map from a classifier's probabilities to better ones. It never changes their order, so the
/// class that is chosen stays the same.
///
/// A rare class that was given more weight is chosen on less evidence than the others, so the map
/// can differ with the class that is chosen.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    usual: Map,
    by_chosen_class: BTreeMap<usize, Map>,
}

impl Calibration {
    /// The map under which `truth` is most likely. The `probabilities` must be of rows that the
    /// classifier was not trained on.
    pub fn fit(probabilities: ArrayView2<'_, f64>, truth: &[usize]) -> Self {
        let mut all = Vec::new();
        let mut by_chosen: BTreeMap<usize, Vec<Case<'_>>> = BTreeMap::new();
        for (row, &class) in probabilities.rows().into_iter().zip(truth) {
            all.push((row, class));
            by_chosen.entry(matrix::argmax(row.iter().copied())).or_default().push((row, class));
        }
        let usual = Map::fit(&all);
        let mut by_chosen_class = BTreeMap::new();
        for (class, cases) in by_chosen {
            let of_class = Map::fit(&cases);
            if of_class.log_likelihood(&cases) > usual.log_likelihood(&cases) + CLEAR_GAIN {
                by_chosen_class.insert(class, of_class);
            }
        }
        Self { usual, by_chosen_class }
    }

    /// Maps each row of probabilities.
    pub fn apply(&self, mut probabilities: Array2<f64>) -> Array2<f64> {
        for mut row in probabilities.rows_mut() {
            let chosen = matrix::argmax(row.iter().copied());
            let map = self.by_chosen_class.get(&chosen).unwrap_or(&self.usual);
            row.assign(&map.apply(row.view()));
        }
        probabilities
    }
}

/// A row's probabilities, and its true class.
type Case<'a> = (ArrayView1<'a, f64>, usize);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Map {
    /// Each probability is raised to this, which is the inverse of a temperature.
    power: f64,
    /// This share is then spread evenly, for classifiers that give some true classes nothing.
    even_share: f64,
}

impl Map {
    fn fit(cases: &[Case<'_>]) -> Self {
        let stride = cases.len().div_ceil(MAX_ROWS).max(1);
        let even = cases.first().map_or(1.0, |(row, _)| 1.0 / row.len() as f64);
        // A few rows that are all right do not show that the next one must be.
        let least_share = 1.0 / (cases.len() as f64 + 2.0);
        let mut best = (f64::NEG_INFINITY, Self { power: 1.0, even_share: 0.0 });
        for power in POWER_STEPS.map(|step| POWER_STEP.powi(step)) {
            let raised = Self { power, even_share: 0.0 };
            let sample = cases.iter().step_by(stride);
            let of_truth: Vec<f64> = sample.map(|&(row, class)| raised.apply(row)[class]).collect();
            for even_share in EVEN_SHARES.map(|share| share.max(least_share)) {
                let mixed = of_truth.iter().map(|p| (1.0 - even_share) * p + even_share * even);
                let log_likelihood: f64 = mixed.map(f64::ln).sum();
                if log_likelihood > best.0 {
                    best = (log_likelihood, Self { power, even_share });
                }
            }
        }
        best.1
    }

    fn log_likelihood(self, cases: &[Case<'_>]) -> f64 {
        cases.iter().map(|&(row, class)| self.apply(row)[class].ln()).sum()
    }

    fn apply(self, row: ArrayView1<'_, f64>) -> Array1<f64> {
        let even = 1.0 / row.len() as f64;
        let mut raised = row.mapv(|p| self.power * p.max(LEAST_PROBABILITY).ln());
        matrix::softmax(raised.view_mut());
        raised.mapv_into(|p| (1.0 - self.even_share) * p + self.even_share * even)
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use learn_core::seeded;

    #[test]
    fn true_probabilities_are_recovered_from_sharpened_ones() {
        let mut rng = seeded(3, 0);
        let chances: Vec<f64> = (0..4000).map(|_| rng.gen_range(0.02..0.98)).collect();
        let truth: Vec<usize> = chances.iter().map(|&p| usize::from(!rng.gen_bool(p))).collect();
        let sharpened = Array2::from_shape_fn((4000, 2), |(row, class)| {
            let cubes = [chances[row].powi(3), (1.0 - chances[row]).powi(3)];
            cubes[class] / (cubes[0] + cubes[1])
        });
        let mended = Calibration::fit(sharpened.view(), &truth).apply(sharpened);
        for (found, expected) in mended.column(0).iter().zip(chances) {
            assert!((found - expected).abs() < 0.04, "{found} {expected}");
        }
    }

    #[test]
    fn a_rare_class_that_is_mostly_chosen_wrongly_is_given_no_confidence() {
        let is_alarm = |row: usize| row < 200;
        let given = Array2::from_shape_fn((2000, 2), |(row, class)| {
            if is_alarm(row) == (class == 1) { 0.85 } else { 0.15 }
        });
        let truth: Vec<usize> =
            (0..2000).map(|row| usize::from(!(40..=1990).contains(&row))).collect();
        let mended = Calibration::fit(given.view(), &truth).apply(given);
        assert!((0.5..0.52).contains(&mended[[0, 1]]) && mended[[500, 0]] > 0.98);
    }

    #[test]
    fn a_classifier_that_is_always_certain_gets_its_accuracy() {
        let certain = Array2::from_shape_fn((1000, 4), |(_, class)| f64::from(class == 0));
        let truth: Vec<usize> = (0..1000).map(|row| [0, 0, 1, 2, 3][row % 5]).collect();
        let mended = Calibration::fit(certain.view(), &truth).apply(certain);
        assert!((mended[[0, 0]] - 0.4).abs() < 0.03);
    }
}
