use learn_core::{Error, Fit, Training, map_jobs, seeded};
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::{KEEP, Selection, check_keep};

/// The estimate needs distinct values, so noise of up to this many deviations breaks ties.
const JITTER: f64 = 1e-10;

/// Keeps the columns that share most information with the class, in nats, by the
/// nearest-neighbour estimate of Ross (2014).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MutualInformation {
    /// The number of columns to keep.
    pub keep: usize,
    /// The number of neighbours that each density is judged from.
    pub neighbours: usize,
}

impl Default for MutualInformation {
    fn default() -> Self {
        Self { keep: KEEP, neighbours: 3 }
    }
}

impl Fit for MutualInformation {
    type Fitted = Selection;

    fn check(&self) -> Result<(), Error> {
        Error::require_count("neighbours", self.neighbours, 100)?;
        check_keep(self.keep)
    }

    fn fit(&self, training: &Training) -> Result<Selection, Error> {
        self.check()?;
        let values = training.values();
        let counts = training.class_counts();
        let digamma = digamma_table(values.nrows() + 1);

        let score = |index: usize| {
            let column = values.column(index);
            let mean = column.mean().unwrap_or(0.0);
            let deviation = column.std(0.0);
            if deviation == 0.0 {
                return 0.0;
            }
            let mut rng = seeded(training.seed(), index as u64);
            let mut by_class = vec![Vec::new(); counts.len()];
            for (x, &class) in column.iter().zip(training.labels()) {
                // A row that is alone in its class has no neighbour there.
                if counts[class] > 1 {
                    let jitter = rng.gen_range(-JITTER..JITTER);
                    by_class[class].push((x - mean) / deviation + jitter);
                }
            }
            information(by_class, self.neighbours, &digamma)
        };
        let scores = map_jobs(values.ncols(), score);
        Ok(Selection::best(scores, self.keep))
    }
}

/// The digamma function ψ(n) for n up to `last`, without a constant that cancels in the estimate.
fn digamma_table(last: usize) -> Vec<f64> {
    let mut digamma = vec![0.0; last + 1];
    for n in 2..=last {
        digamma[n] = digamma[n - 1] + 1.0 / (n - 1) as f64;
    }
    digamma
}

/// The mutual information between a column and the class, given the column's values in each class.
fn information(mut by_class: Vec<Vec<f64>>, neighbours: usize, digamma: &[f64]) -> f64 {
    for values in &mut by_class {
        values.sort_unstable_by(f64::total_cmp);
    }
    let mut all = by_class.concat();
    all.sort_by(f64::total_cmp);
    let mut total = 0.0;
    for class in &by_class {
        let k = neighbours.min(class.len().saturating_sub(1));
        for (index, &x) in class.iter().enumerate() {
            let radius = distance_to_kth_neighbour(class, index, k);
            let start = all.partition_point(|y| x - y >= radius);
            let end = all.partition_point(|y| y - x < radius);
            let rows_within_radius = end.saturating_sub(start);
            total += digamma[all.len()] + digamma[k] - digamma[class.len()];
            total -= digamma[rows_within_radius];
        }
    }
    (total / all.len().max(1) as f64).max(0.0)
}

/// How far `sorted[index]` is from the kth nearest of the other values.
fn distance_to_kth_neighbour(sorted: &[f64], index: usize, k: usize) -> f64 {
    // A value and its k nearest form a run of k + 1, so only the runs that hold it are tried.
    let x = sorted[index];
    let nearby = &sorted[index.saturating_sub(k)..sorted.len().min(index + k + 1)];
    let radii = nearby.windows(k + 1).map(|run| (x - run[0]).max(run[k] - x));
    radii.fold(f64::INFINITY, f64::min)
}
