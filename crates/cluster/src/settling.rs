//! The later steps of k-means, in which few rows change their cluster.
//!
//! Each row keeps a bound on how much nearer its own centroid is than any other, as in Hamerly's
//! method (2010). A step then measures only the rows whose bound the centroids' movement has used up.

use learn_core::matrix::{self, squared_distance};
use learn_core::{Error, halt};
use ndarray::{Array2, ArrayView2};

/// Each row's cluster, and each cluster's rows added up.
struct Members {
    /// It is `None` until the row has been measured.
    clusters: Vec<Option<usize>>,
    /// By at least this much, each row is nearer to its own centroid than to any other.
    leads: Vec<f64>,
    sums: Array2<f64>,
    counts: Vec<usize>,
}

/// Takes the steps that linfa would, until the `centroids` move by less than `tolerance` or the `steps` run out.
pub(crate) fn settle(
    rows: ArrayView2<'_, f64>,
    mut centroids: Array2<f64>,
    tolerance: f64,
    steps: u64,
) -> Result<Array2<f64>, Error> {
    let rows = rows.as_standard_layout();
    let mut members = Members {
        clusters: vec![None; rows.nrows()],
        leads: vec![0.0; rows.nrows()],
        sums: Array2::zeros(centroids.dim()),
        counts: vec![0; centroids.nrows()],
    };
    for _ in 0..steps {
        halt::check()?;
        members.assign_doubtful(rows.view(), centroids.view());
        let moves = members.move_centroids(&mut centroids);
        if moves.iter().map(|distance| distance * distance).sum::<f64>().sqrt() < tolerance {
            break;
        }
        members.shorten_leads(&moves);
    }
    Ok(centroids)
}

impl Members {
    /// Gives each row that has no lead left to its nearest centroid, and measures its lead. The `rows`
    /// are in standard layout.
    fn assign_doubtful(&mut self, rows: ArrayView2<'_, f64>, centroids: ArrayView2<'_, f64>) {
        let mut distances = vec![0.0; centroids.nrows()];
        let centroids = Vec::from_iter(centroids.iter().copied());
        for row in 0..rows.nrows() {
            if self.leads[row] > 0.0 {
                continue;
            }
            let values = rows.row(row);
            matrix::squared_distances_to(
                values.to_slice().unwrap_or_default(),
                &centroids,
                &mut distances,
            );
            let mut cluster = 0;
            let mut least = f64::INFINITY;
            let mut next_least = f64::INFINITY;
            for (candidate, &squared) in distances.iter().enumerate() {
                next_least = next_least.min(squared.max(least));
                if squared < least {
                    (cluster, least) = (candidate, squared);
                }
            }
            self.leads[row] = next_least.sqrt() - least.sqrt();

            let earlier = self.clusters[row].replace(cluster);
            if earlier == Some(cluster) {
                continue;
            }
            if let Some(earlier) = earlier {
                self.sums.row_mut(earlier).scaled_add(-1.0, &values);
                self.counts[earlier] -= 1;
            }
            self.sums.row_mut(cluster).scaled_add(1.0, &values);
            self.counts[cluster] += 1;
        }
    }

    /// Gives how far each moved. As in linfa, a centroid counts as one more row of its cluster.
    fn move_centroids(&self, centroids: &mut Array2<f64>) -> Vec<f64> {
        let mut moves = Vec::new();
        for (cluster, mut centroid) in centroids.rows_mut().into_iter().enumerate() {
            let moved = (&self.sums.row(cluster) + &centroid) / (self.counts[cluster] + 1) as f64;
            moves.push(squared_distance(moved.view(), centroid.view()).sqrt());
            centroid.assign(&moved);
        }
        moves
    }

    /// At worst a row's own centroid moved straight away from it, and another straight towards it.
    fn shorten_leads(&mut self, moves: &[f64]) {
        let loss_of = |cluster: usize| {
            let others = moves[..cluster].iter().chain(&moves[cluster + 1..]);
            moves[cluster] + others.copied().fold(0.0, f64::max)
        };
        let losses = Vec::from_iter((0..moves.len()).map(loss_of));
        for (lead, cluster) in self.leads.iter_mut().zip(self.clusters.iter().flatten()) {
            *lead -= losses[*cluster];
        }
    }
}

#[cfg(test)]
mod tests {
    use linfa::DatasetBase;
    use linfa::traits::Fit;
    use linfa_clustering::{KMeans, KMeansInit};
    use ndarray::s;
    use rand::Rng;

    use super::*;

    #[test]
    fn it_ends_where_linfa_does() {
        let mut rng = learn_core::seeded(0, 0);
        let rows = Array2::from_shape_fn((900, 5), |_| rng.gen_range(-1.0..1.0));
        for (k, steps) in [(1, 300), (2, 300), (7, 4), (7, 300)] {
            let start = rows.slice(s![..k, ..]).to_owned();
            let settings = KMeans::params(k)
                .init_method(KMeansInit::Precomputed(start.clone()))
                .n_runs(1)
                .tolerance(1e-3)
                .max_n_iterations(steps);
            let expected = settings.fit(&DatasetBase::from(rows.view())).unwrap();
            let found = settle(rows.view(), start, 1e-3, steps).unwrap();
            ::tests::assert_close("centroids", found, expected.centroids().clone(), 1e-9);
        }
    }
}
