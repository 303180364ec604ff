use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use learn_core::{Error, Fit, Training, map_jobs, matrix, seeded};
use linfa::DatasetBase;
use linfa::traits::Fit as _;
use linfa_clustering::KMeansInit;
use linfa_nn::distance::Distance;
use ndarray::{Array2, ArrayView, ArrayView2, Dimension};
use serde::{Deserialize, Serialize};

use crate::settling::settle;

/// A run stops when its centroids' squared movement is this share of the mean variance.
const TOLERANCE: f64 = 1e-4;
/// linfa chooses the start and takes this many steps, in which most rows would be measured anyway.
const FIRST_STEPS: u64 = 3;
/// The most steps of a run, as in linfa and scikit-learn.
const MAX_STEPS: u64 = 300;

/// K-means on `linfa-clustering`, from seeded k-means++ starts.
#[derive(Debug, Clone, PartialEq)]
pub struct KMeans {
    /// The number of clusters.
    pub k: usize,
    /// The number of starts. The best result is kept.
    pub runs: usize,
}

impl Default for KMeans {
    /// Eight clusters, as in scikit-learn, from ten starts.
    fn default() -> Self {
        Self::new(8)
    }
}

impl KMeans {
    /// `k` clusters from ten starts.
    pub fn new(k: usize) -> Self {
        Self { k, runs: 10 }
    }
}

/// A fitted [`KMeans`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Centroids {
    /// The mean of each cluster's rows.
    pub means: Array2<f64>,
    /// The sum of the training rows' squared distances to their cluster's mean.
    pub inertia: f64,
}

impl Centroids {
    /// Each row's nearest centroid.
    pub fn assign(&self, rows: ArrayView2<'_, f64>) -> Result<Vec<usize>, Error> {
        matrix::check(rows, self.means.ncols())?;
        let nearest = |row| {
            let means = self.means.rows().into_iter();
            argmin(means.map(|mean| matrix::squared_distance(row, mean)))
        };
        Ok(rows.rows().into_iter().map(nearest).collect())
    }
}

impl Fit for KMeans {
    type Fitted = Centroids;

    fn check(&self) -> Result<(), Error> {
        Error::require(self.k > 0, "k", self.k, "at least 1")?;
        Error::require_count("runs", self.runs, 1000)
    }

    fn fit(&self, training: &Training) -> Result<Centroids, Error> {
        self.check()?;
        let rows = training.values();
        Error::require_count("k", self.k, rows.nrows())?;
        let (_, deviations) = matrix::mean_and_deviation(rows);
        let mean_variance = deviations.mapv(|d| d * d).mean().unwrap_or(0.0);
        let tolerance = (TOLERANCE * mean_variance).sqrt().max(f64::MIN_POSITIVE);
        let run = |index: usize| {
            let rng = seeded(training.seed(), index as u64);
            // linfa's parallel start, `KMeansPara`, depends on the thread count.
            let distance = Euclidean::default();
            let settings = linfa_clustering::KMeans::params_with(self.k, rng, distance.clone())
                .init_method(KMeansInit::KMeansPlusPlus)
                .n_runs(1)
                .tolerance(tolerance)
                .max_n_iterations(FIRST_STEPS);
            let fitted = settings.fit(&DatasetBase::from(rows)).map_err(|error| Error::Solver {
                name: "linfa-clustering",
                cause: error.to_string(),
            })?;
            let mut means = fitted.centroids().clone();
            if distance.last_move() >= tolerance {
                means = settle(rows, means, tolerance, MAX_STEPS - FIRST_STEPS)?;
            }
            recentre(means, rows)
        };
        let mut runs = map_jobs(self.runs, run).into_iter().collect::<Result<Vec<_>, _>>()?;
        let best = argmin(runs.iter().map(|run| run.inertia));
        Ok(runs.swap_remove(best))
    }
}

/// The position of the smallest value, the first in a tie.
fn argmin(values: impl Iterator<Item = f64>) -> usize {
    matrix::argmax(values.map(|value| -value))
}

/// Moves each centroid to the mean of its rows, and measures the inertia.
///
/// linfa's centroids lag behind their clusters' means, and its inertia is divided by the rows.
fn recentre(means: Array2<f64>, rows: ArrayView2<'_, f64>) -> Result<Centroids, Error> {
    let mut centroids = Centroids { means, inertia: 0.0 };
    let assignments = centroids.assign(rows)?;
    let mut sums = Array2::zeros(centroids.means.dim());
    let mut counts = vec![0; centroids.means.nrows()];
    for (row, &cluster) in rows.rows().into_iter().zip(&assignments) {
        sums.row_mut(cluster).scaled_add(1.0, &row);
        counts[cluster] += 1;
    }
    for (cluster, count) in counts.into_iter().enumerate() {
        if count > 0 {
            let mean = &sums.row(cluster) / f64::from(count);
            centroids.means.row_mut(cluster).assign(&mean);
        }
    }
    for (row, cluster) in rows.rows().into_iter().zip(assignments) {
        centroids.inertia += matrix::squared_distance(row, centroids.means.row(cluster));
    }
    Ok(centroids)
}

/// The usual distance, with SIMD. linfa's own is scalar.
#[derive(Debug, Clone, Default)]
struct Euclidean {
    /// The bits of the last whole distance, which its clones share.
    last: Arc<AtomicU64>,
}

impl Euclidean {
    /// How far the centroids moved in linfa's last step. linfa does not say whether it has converged,
    /// but that is the only distance whose root it takes.
    fn last_move(&self) -> f64 {
        f64::from_bits(self.last.load(Ordering::Relaxed))
    }
}

impl Distance<f64> for Euclidean {
    fn distance<D: Dimension>(&self, a: ArrayView<'_, f64, D>, b: ArrayView<'_, f64, D>) -> f64 {
        let distance = self.rdistance(a, b).sqrt();
        self.last.store(distance.to_bits(), Ordering::Relaxed);
        distance
    }

    /// The squared distance.
    #[inline]
    fn rdistance<D: Dimension>(&self, a: ArrayView<'_, f64, D>, b: ArrayView<'_, f64, D>) -> f64 {
        match (a.as_slice(), b.as_slice()) {
            (Some(a), Some(b)) => {
                let mut squared = [0.0];
                matrix::squared_distances_to(a, b, &mut squared);
                squared[0]
            }
            _ => matrix::squared_distance(a.flatten().view(), b.flatten().view()),
        }
    }

    fn rdist_to_dist(&self, squared: f64) -> f64 {
        squared.sqrt()
    }

    fn dist_to_rdist(&self, distance: f64) -> f64 {
        distance * distance
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn a_run_ends_where_linfa_alone_does_whether_it_stops_early_or_late() {
        for (seed, gap) in (0..30).zip([40.0, 2.0].into_iter().cycle()) {
            let mut rng = seeded(seed, 9);
            let value = |(row, _)| gap * (row % 2) as f64 + rng.gen_range(-1.0..1.0);
            let rows = Array2::from_shape_fn((400, 2), value);
            let mean_variance = rows.var_axis(ndarray::Axis(0), 0.0).sum() / 2.0;
            let alone = linfa_clustering::KMeans::params_with_rng(3, seeded(seed, 0))
                .n_runs(1)
                .tolerance((TOLERANCE * mean_variance).sqrt())
                .fit(&DatasetBase::from(rows.view()));
            let expected = recentre(alone.unwrap().centroids().clone(), rows.view()).unwrap();
            let training = Training::unlabelled(rows).unwrap().with_seed(seed);
            let found = KMeans { k: 3, runs: 1 }.fit(&training).unwrap();
            ::tests::assert_close("means", found.means, expected.means, 1e-9);
        }
    }
}
