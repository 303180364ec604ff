//! Letting each decision lean on its neighbours, by how classes follow each other in training.

use ndarray::{Array1, Array2, ArrayView1};
use serde::{Deserialize, Serialize};

use learn_core::{Error, Training};

/// Each class is counted as followed this many more times, by classes drawn at random, so that no
/// transition is impossible.
const IMAGINED_TRANSITIONS: f64 = 5.0;
/// No class is ever quite ruled out by one row.
const LEAST_PROBABILITY: f64 = 1e-9;

/// How decisions are smoothed in time.
#[derive(Debug, Clone, PartialEq)]
pub struct Smoothing {
    /// The power to which the transitions' odds are raised. At 1 it is a hidden Markov model.
    /// Less suits rows whose errors come in runs, as they do if windows overlap or have context.
    pub strength: f64,
    /// The weight that the classifier gave a row of each class.
    pub class_weights: Vec<f64>,
}

/// A fitted [`Smoothing`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Transitions {
    /// For each class, how much more likely it makes each class to come next.
    odds: Vec<Vec<f64>>,
    /// The weight that the classifier gave each class.
    weights: Vec<f64>,
}

impl Smoothing {
    /// Fails unless `strength` is from 0 to 1.
    pub fn check(strength: f64) -> Result<(), Error> {
        Error::require((0.0..=1.0).contains(&strength), "smoothing", strength, "from 0 to 1")
    }

    /// Counts the transitions within `runs`, which list rows of `training` that follow each other.
    pub fn fit(&self, training: &Training, runs: &[Vec<usize>]) -> Result<Transitions, Error> {
        Self::check(self.strength)?;
        let labels = training.labels();
        let sizes = training.class_counts();
        let share = |&size: &usize| (size + 1) as f64 / (labels.len() + sizes.len()) as f64;
        let shares = Vec::from_iter(sizes.iter().map(share));
        let imagined = Vec::from_iter(shares.iter().map(|share| IMAGINED_TRANSITIONS * share));
        let mut counts = vec![imagined; sizes.len()];
        for &[row, next] in runs.iter().flat_map(|run| run.array_windows()) {
            Error::require(row.max(next) < labels.len(), "a row number", row, "within the table")?;
            counts[labels[row]][labels[next]] += 1.0;
        }
        let odds_after = |counts: &Vec<f64>| {
            let total: f64 = counts.iter().sum();
            let odds = counts.iter().zip(&shares).map(|(count, share)| count / total / share);
            odds.map(|ratio| ratio.powf(self.strength)).collect()
        };
        Ok(Transitions {
            odds: counts.iter().map(odds_after).collect(),
            weights: self.class_weights.clone(),
        })
    }
}

fn normalised(values: Array1<f64>) -> Array1<f64> {
    let total = values.sum();
    values / total
}

impl Transitions {
    /// Replaces each row's probabilities by those that all of its run give it. `runs` list rows
    /// that follow each other.
    pub fn smooth(
        &self,
        probabilities: &mut Array2<f64>,
        runs: &[Vec<usize>],
    ) -> Result<(), Error> {
        let count = probabilities.ncols();
        let is_sound = |values: &Vec<f64>| {
            values.len() == count && values.iter().all(|value| (1e-100..1e100).contains(value))
        };
        let are_sound =
            self.odds.len() == count && self.odds.iter().chain([&self.weights]).all(is_sound);
        Error::intact(are_sound, "transitions")?;
        let last = runs.iter().flatten().max().copied();
        let is_within = last.is_none_or(|last| last < probabilities.nrows());
        Error::require(is_within, "a row number", last.unwrap_or(0), "within the table")?;

        let odds = Array2::from_shape_fn((count, count), |(from, to)| self.odds[from][to]);
        let weights = ArrayView1::from(&self.weights);
        for run in runs.iter().filter(|run| run.len() > 1) {
            // The transitions count rows, so the class weights are taken out, and put back at the end.
            let unweighted = |&row: &usize| (&probabilities.row(row) + LEAST_PROBABILITY) / weights;
            let evidence = Vec::from_iter(run.iter().map(unweighted));
            let mut forward = vec![normalised(evidence[0].clone())];
            for (earlier, of_window) in evidence[1..].iter().enumerate() {
                forward.push(normalised(forward[earlier].dot(&odds) * of_window));
            }
            let mut backward = Array1::ones(count);
            for (position, &row) in run.iter().enumerate().rev() {
                probabilities
                    .row_mut(row)
                    .assign(&normalised(&forward[position] * &backward * weights));
                backward = normalised(odds.dot(&(backward * &evidence[position])));
            }
        }
        Ok(())
    }
}
