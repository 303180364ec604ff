use learn_core::{Error, Fit, Training, map_jobs, matrix, seeded};
use linfa::DatasetBase;
use linfa::traits::Fit as _;
use linfa_clustering::KMeansInit;
use linfa_nn::distance::Distance;
use ndarray::{Array2, ArrayView, ArrayView2, Dimension};
use serde::{Deserialize, Serialize};

/// A run stops when its centroids' squared movement is this share of the mean variance.
const TOLERANCE: f64 = 1e-4;

/// K-means on `linfa-clustering`, from seeded k-means++ starts.
#[derive(Debug, Clone, PartialEq)]
pub struct KMeans {
    /// The number of clusters.
    pub k: usize,
    /// The number of starts. The best result is kept.
    pub runs: usize,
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
            matrix::argmax(
                self.means.rows().into_iter().map(|mean| -Euclidean.rdistance(row, mean)),
            )
        };
        Ok(rows.rows().into_iter().map(nearest).collect())
    }
}

impl Fit for KMeans {
    type Fitted = Centroids;

    fn fit(&self, training: &Training) -> Result<Centroids, Error> {
        let rows = training.values();
        Error::require_count("k", self.k, rows.nrows())?;
        Error::require_count("runs", self.runs, 1000)?;
        let variance = matrix::mean_and_deviation(rows).1.mapv(|d| d * d).mean().unwrap_or(0.0);
        let run = |index: usize| {
            // Its parallel start, `KMeansPara`, depends on the thread count.
            let fitted = linfa_clustering::KMeans::params_with(
                self.k,
                seeded(training.seed(), index as u64),
                Euclidean,
            )
            .init_method(KMeansInit::KMeansPlusPlus)
            .n_runs(1)
            .tolerance((TOLERANCE * variance).sqrt().max(f64::MIN_POSITIVE))
            .fit(&DatasetBase::from(rows))
            .map_err(|error| Error::Solver {
                name: "linfa-clustering",
                cause: error.to_string(),
            })?;
            settle(fitted.centroids().clone(), rows)
        };
        let mut runs = map_jobs(self.runs, run).into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok(runs.swap_remove(matrix::argmax(runs.iter().map(|run| -run.inertia))))
    }
}

/// linfa's centroids lag behind their clusters' means, and its inertia is divided by the rows.
fn settle(means: Array2<f64>, rows: ArrayView2<'_, f64>) -> Result<Centroids, Error> {
    let mut centroids = Centroids { means, inertia: 0.0 };
    let assignments = centroids.assign(rows)?;
    let (mut sums, mut counts) =
        (Array2::zeros(centroids.means.dim()), vec![0; centroids.means.nrows()]);
    for (row, &cluster) in rows.rows().into_iter().zip(&assignments) {
        sums.row_mut(cluster).scaled_add(1.0, &row);
        counts[cluster] += 1;
    }
    for (cluster, count) in counts.into_iter().enumerate().filter(|&(_, count)| count > 0) {
        centroids.means.row_mut(cluster).assign(&(&sums.row(cluster) / f64::from(count)));
    }
    let gaps = rows.rows().into_iter().zip(assignments);
    centroids.inertia =
        gaps.map(|(row, cluster)| Euclidean.rdistance(row, centroids.means.row(cluster))).sum();
    Ok(centroids)
}

/// The usual distance, summed in a form that the compiler vectorises. linfa's own is scalar.
#[derive(Debug, Clone, PartialEq)]
struct Euclidean;

impl Distance<f64> for Euclidean {
    fn distance<D: Dimension>(&self, a: ArrayView<'_, f64, D>, b: ArrayView<'_, f64, D>) -> f64 {
        self.rdistance(a, b).sqrt()
    }

    #[inline]
    fn rdistance<D: Dimension>(&self, a: ArrayView<'_, f64, D>, b: ArrayView<'_, f64, D>) -> f64 {
        let square = |(a, b): (&f64, &f64)| (a - b) * (a - b);
        let (Some(a), Some(b)) = (a.as_slice(), b.as_slice()) else {
            return a.iter().zip(&b).map(square).sum();
        };
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
        let add = |sums: [f64; 8], (a, b): (&[f64; 8], &[f64; 8])| {
            std::array::from_fn(|i| sums[i] + square((&a[i], &b[i])))
        };
        a.iter().zip(b).fold([0.0; 8], add).iter().sum::<f64>()
            + a_rest.iter().zip(b_rest).map(square).sum::<f64>()
    }

    fn rdist_to_dist(&self, squared: f64) -> f64 {
        squared.sqrt()
    }

    fn dist_to_rdist(&self, distance: f64) -> f64 {
        distance * distance
    }
}
