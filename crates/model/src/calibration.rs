//! Making a model's confidence match how often it is right.

use std::collections::BTreeMap;

use learn_core::{Training, matrix};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::margin::Margin;

/// A power lies between these.
const POWERS: [f64; 2] = [0.03, 8.0];
/// The knees that are tried, from hardly any bend to a sharp one.
const KNEES: [f64; 8] = [1000.0, 100.0, 30.0, 10.0, 5.0, 2.0, 1.0, 0.5];
/// More rows than this would not move the fit.
const MAX_ROWS: usize = 5000;
/// What it costs, in ln likelihood, for one class's power to be e times the usual one.
const STIFFNESS: f64 = 8.0;

/// A map from a classifier's probabilities to better ones. It never changes their order, so the
/// class that is chosen stays the same. It has no floor, so no two rows become equal.
///
/// A rare class that was given more weight is chosen on less evidence than the others, so the map
/// can differ with the class that is chosen.
///
/// For a learner of numbers, it gives each value the reach of its interval instead.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    usual: Map,
    by_chosen_class: BTreeMap<usize, Map>,
}

impl Calibration {
    /// The map under which `truth` is most likely. The `probabilities` must be of rows that the
    /// classifier was not trained on.
    pub fn fit(probabilities: ArrayView2<'_, f64>, truth: &[usize]) -> Self {
        let stride = truth.len().div_ceil(MAX_ROWS).max(1);
        let rows = Vec::from_iter(probabilities.rows().into_iter().zip(truth).step_by(stride));
        // A few rows that are all right do not show that the next one must be.
        let doubt = 1.0 / (rows.len() as f64 + 2.0);
        let fit_with = |knee: f64| {
            let case =
                |&(row, &class): &(ArrayView1<'_, f64>, &usize)| Case::new(row, class, knee, doubt);
            Self::fit_powers(&Vec::from_iter(rows.iter().map(case)), knee)
        };
        let mut best = fit_with(KNEES[0]);
        for other in KNEES[1..].iter().copied().map(fit_with) {
            if other.1 < best.1 {
                best = other;
            }
        }
        best.0
    }

    /// The calibration for `outputs`, which were said of these `rows` of `training` while they were held out.
    pub(crate) fn of_held_out(
        outputs: ArrayView2<'_, f64>,
        training: &Training,
        rows: &[usize],
    ) -> Self {
        if training.numbers().is_some() {
            return Margin::fit(outputs, training, rows).into();
        }
        Self::fit(outputs, &Vec::from_iter(rows.iter().map(|&row| training.labels()[row])))
    }

    pub(crate) fn margin(&self) -> Option<Margin> {
        match self.usual {
            Map::Margin(margin) => Some(margin),
            _ => None,
        }
    }

    /// The best calibration with this `knee`, and its loss.
    fn fit_powers(cases: &[Case], knee: f64) -> (Self, f64) {
        let (usual, _) = best_power(&Vec::from_iter(cases), None);
        let mut by_chosen: BTreeMap<usize, Vec<&Case>> = BTreeMap::new();
        for case in cases {
            by_chosen.entry(case.chosen).or_default().push(case);
        }
        let mut by_chosen_class = BTreeMap::new();
        let mut total_loss = 0.0;
        for (class, cases) in by_chosen {
            let (power, loss) = best_power(&cases, Some(usual));
            by_chosen_class.insert(class, Map::Bent { power, knee });
            total_loss += loss;
        }
        (Self { usual: Map::Bent { power: usual, knee }, by_chosen_class }, total_loss)
    }

    /// Maps each row of probabilities.
    pub fn apply(&self, mut probabilities: Array2<f64>) -> Array2<f64> {
        if self.margin().is_some() && probabilities.ncols() == 1 {
            // A learner's bare values get a column for the reach.
            probabilities = Array2::from_shape_fn((probabilities.nrows(), 2), |place| {
                probabilities.get(place).copied().unwrap_or(1.0)
            });
        }
        for mut row in probabilities.rows_mut() {
            let chosen = matrix::argmax(row.iter().copied());
            let map = self.by_chosen_class.get(&chosen).unwrap_or(&self.usual);
            row.assign(&map.apply(row.view()));
        }
        probabilities
    }
}

impl From<Margin> for Calibration {
    fn from(margin: Margin) -> Self {
        Self { usual: Map::Margin(margin), by_chosen_class: BTreeMap::new() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Map {
    /// Each class's [gap](gaps) is multiplied by `power`, which is the inverse of a temperature.
    Bent { power: f64, knee: f64 },
    /// As format version 1 has it: each probability is raised to `power`, and then a share of the
    /// whole is spread evenly.
    Floored { power: f64, even_share: f64 },
    /// For numbers.
    Margin(Margin),
}

impl Map {
    fn apply(self, row: ArrayView1<'_, f64>) -> Array1<f64> {
        match self {
            Self::Margin(margin) => margin.apply(row),
            Self::Bent { power, knee } => {
                let mut scores = gaps(row, knee) * -power;
                matrix::softmax(scores.view_mut());
                scores
            }
            Self::Floored { power, even_share } => {
                let mut scores = row.mapv(|p| power * p.max(1e-12).ln());
                matrix::softmax(scores.view_mut());
                scores * (1.0 - even_share) + even_share / row.len() as f64
            }
        }
    }
}

/// How far each class's ln probability is below the chosen one's. Past the `knee`, a gap grows only as
/// its logarithm, since a classifier that is very sure is still sometimes wrong.
fn gaps(row: ArrayView1<'_, f64>, knee: f64) -> Array1<f64> {
    let logarithms = row.mapv(|p| p.max(f64::MIN_POSITIVE).ln());
    let top = logarithms.fold(f64::NEG_INFINITY, |top, &logarithm| top.max(logarithm));
    logarithms.mapv_into(|logarithm| knee * ((top - logarithm) / knee).ln_1p())
}

/// One held-out row.
struct Case {
    chosen: usize,
    gaps: Array1<f64>,
    /// The gap of its true class, but for a small chance that any class is true.
    true_gap: f64,
}

impl Case {
    fn new(row: ArrayView1<'_, f64>, class: usize, knee: f64, doubt: f64) -> Self {
        let gaps = gaps(row, knee);
        let true_gap = (1.0 - doubt) * gaps[class] + doubt * gaps.mean().unwrap_or(0.0);
        Self { chosen: matrix::argmax(row.iter().copied()), gaps, true_gap }
    }

    /// Its negative ln likelihood.
    fn loss(&self, power: f64) -> f64 {
        power * self.true_gap + self.gaps.iter().map(|gap| (-power * gap).exp()).sum::<f64>().ln()
    }
}

/// The power with the least loss, and that loss, by a golden-section search. It is drawn towards any
/// `usual` one.
fn best_power(cases: &[&Case], usual: Option<f64>) -> (f64, f64) {
    const STEPS: usize = 14;
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let try_logarithm = |logarithm: f64| {
        let power = logarithm.exp();
        let penalty = usual.map_or(0.0, |usual| STIFFNESS * (logarithm - usual.ln()).abs());
        (logarithm, penalty + cases.iter().map(|case| case.loss(power)).sum::<f64>())
    };
    let [mut low, mut high] = POWERS.map(f64::ln);
    let mut lower = try_logarithm(high - GOLDEN * (high - low));
    let mut upper = try_logarithm(low + GOLDEN * (high - low));
    for _ in 0..STEPS {
        if lower.1 <= upper.1 {
            high = upper.0;
            upper = lower;
            lower = try_logarithm(high - GOLDEN * (high - low));
        } else {
            low = lower.0;
            lower = upper;
            upper = try_logarithm(low + GOLDEN * (high - low));
        }
    }
    (lower.0.exp(), lower.1)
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
        assert!((0.5..0.55).contains(&mended[[0, 1]]) && mended[[500, 0]] > 0.98);
    }

    #[test]
    fn a_rare_class_falls_to_its_true_rate_though_some_errors_are_confident() {
        let mut rng = seeded(5, 0);
        // The classifier's log odds are three times too large, and wild for one row in a hundred.
        let log_odds = Vec::from_iter((0..5000).map(|_| rng.gen_range(-7.0..1.0f64)));
        let logistic = |x: f64| 1.0 / (1.0 + (-x).exp());
        let truth =
            Vec::from_iter(log_odds.iter().map(|&x| usize::from(rng.gen_bool(logistic(x)))));
        let given = Array2::from_shape_fn((5000, 2), |(row, class)| {
            let x = log_odds[row] * if row % 100 == 0 { 30.0 } else { 3.0 };
            logistic(if class == 1 { x } else { -x })
        });
        let mended = Calibration::fit(given.view(), &truth).apply(given.clone());
        let mut rows = Vec::from_iter(0..5000);
        rows.sort_by(|&a, &b| given[[a, 1]].total_cmp(&given[[b, 1]]));
        assert!(rows.array_windows().all(|&[a, b]| mended[[a, 1]] < mended[[b, 1]]));
        assert!(mended[[rows[500], 1]] < 0.005, "{}", mended[[rows[500], 1]]);
    }

    #[test]
    fn a_classifier_that_is_always_certain_gets_its_accuracy() {
        let certain = Array2::from_shape_fn((1000, 4), |(_, class)| f64::from(class == 0));
        let truth: Vec<usize> = (0..1000).map(|row| [0, 0, 1, 2, 3][row % 5]).collect();
        let mended = Calibration::fit(certain.view(), &truth).apply(certain);
        assert!((mended[[0, 0]] - 0.4).abs() < 0.03);
    }
}
