use learn_core::{Error, Fit, Training, map_jobs, seeded};
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::{KEEP, Selection};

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

    fn fit(&self, training: &Training) -> Result<Selection, Error> {
        Error::require_count("neighbours", self.neighbours, 100)?;
        let (values, counts) = (training.values(), training.class_counts());
        // ψ(n), up to a constant that cancels.
        let mut digamma = vec![0.0; values.nrows() + 2];
        (2..digamma.len()).for_each(|n| digamma[n] = digamma[n - 1] + 1.0 / (n - 1) as f64);

        let score = |index: usize| {
            let column = values.column(index);
            let (mean, deviation) = (column.mean().unwrap_or(0.0), column.std(0.0));
            if deviation == 0.0 {
                return 0.0;
            }
            // The estimate needs distinct values, so ties are broken at random.
            let mut rng = seeded(training.seed(), index as u64);
            let mut by_class = vec![Vec::new(); counts.len()];
            for (x, &class) in column.iter().zip(training.labels()).filter(|(_, c)| counts[**c] > 1)
            {
                by_class[class].push((x - mean) / deviation + rng.gen_range(-1e-10..1e-10));
            }
            information(by_class, self.neighbours, &digamma)
        };
        Selection::best(map_jobs(values.ncols(), score), self.keep)
    }
}

fn information(mut by_class: Vec<Vec<f64>>, neighbours: usize, digamma: &[f64]) -> f64 {
    by_class.iter_mut().for_each(|values| values.sort_unstable_by(f64::total_cmp));
    let mut all = by_class.concat();
    all.sort_by(f64::total_cmp);
    let mut total = 0.0;
    for class in &by_class {
        let k = neighbours.min(class.len().saturating_sub(1));
        for (index, &x) in class.iter().enumerate() {
            // The k nearest in the class form a run of k + 1 values that holds x.
            let runs =
                class[index.saturating_sub(k)..class.len().min(index + k + 1)].windows(k + 1);
            let radius = runs.map(|run| (x - run[0]).max(run[k] - x)).fold(f64::INFINITY, f64::min);
            let [below, within] =
                [all.partition_point(|y| x - y >= radius), all.partition_point(|y| y - x < radius)];
            total += digamma[all.len()] + digamma[k] - digamma[class.len()];
            total -= digamma[within.saturating_sub(below)];
        }
    }
    (total / all.len().max(1) as f64).max(0.0)
}
