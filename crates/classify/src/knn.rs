use learn_core::neighbours::{Neighbour, map_nearest};
use learn_core::{ClassWeights, Error, Fit, Predict, Training, matrix};
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

const MAX_K: usize = 10_000;

/// How much each neighbour's vote counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Vote {
    /// All alike.
    Equal,
    /// By the inverse of its distance. Rows at distance zero, if any, decide alone.
    InverseDistance,
}

/// K nearest neighbours by Euclidean distance. All rows tied at the kth distance vote.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Knn {
    /// The number of neighbours.
    pub k: usize,
    /// If set, `k` is replaced by the count from 1 to this that errs least on the training rows,
    /// each judged by rows outside its own group.
    pub choose_k_up_to: Option<usize>,
    /// How much each neighbour's vote counts.
    pub vote: Vote,
    /// How much each class's votes count.
    pub class_weights: ClassWeights,
}

impl Default for Knn {
    fn default() -> Self {
        Self { k: 1, choose_k_up_to: None, vote: Vote::Equal, class_weights: ClassWeights::Equal }
    }
}

/// The training rows of a [`Knn`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KnnModel {
    k: usize,
    vote: Vote,
    class_weights: Vec<f64>,
    labels: Vec<usize>,
    rows: Array2<f64>,
}

impl Fit for Knn {
    type Fitted = KnnModel;

    fn fit(&self, training: &Training) -> Result<KnnModel, Error> {
        Error::require_count("k", self.k, MAX_K.min(training.labels().len()))?;
        let mut model = KnnModel {
            k: self.k,
            vote: self.vote,
            class_weights: training.class_weights(&self.class_weights)?,
            labels: training.labels().to_vec(),
            rows: training.values().to_owned(),
        };
        if let Some(most) = self.choose_k_up_to {
            Error::require_count("choose_k_up_to", most, MAX_K)?;
            model.k = model.best_k(most, training.groups())?;
        }
        Ok(model)
    }
}

impl KnnModel {
    /// The number of neighbours, as given or as chosen.
    pub fn k(&self) -> usize {
        self.k
    }

    fn best_k(&self, most: usize, groups: &[usize]) -> Result<usize, Error> {
        let hits = |row: usize, nearest: &[Neighbour]| -> Vec<bool> {
            let correct = |k: usize| {
                let reach = nearest.get(k - 1).map_or(f64::INFINITY, |kth| kth.squared);
                let voters = &nearest[..nearest.partition_point(|n| n.squared <= reach)];
                matrix::argmax(self.shares(voters)) == self.labels[row]
            };
            (1..=most.min(self.labels.len())).map(correct).collect()
        };
        let rows = self.rows.view();
        let hits = map_nearest(rows, rows, most, |a, b| groups[a] != groups[b], hits)?;
        let score = |k: usize| -> f64 {
            let correct = hits.iter().zip(&self.labels).filter(|(hits, _)| hits[k]);
            correct.map(|(_, &class)| self.class_weights[class]).sum()
        };
        Ok(1 + matrix::argmax((0..most.min(self.labels.len())).map(score)))
    }

    fn shares(&self, voters: &[Neighbour]) -> Vec<f64> {
        let touching = voters.first().is_some_and(|nearest| nearest.squared == 0.0);
        let mut votes = vec![0.0; self.class_weights.len()];
        for voter in voters {
            let class = self.labels[voter.row];
            votes[class] += self.class_weights[class]
                * match self.vote {
                    Vote::Equal => 1.0,
                    Vote::InverseDistance if touching => f64::from(voter.squared == 0.0),
                    Vote::InverseDistance => voter.squared.sqrt().recip(),
                };
        }
        let total = votes.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        votes.into_iter().map(|vote| vote / total).collect()
    }
}

impl Predict for KnnModel {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let classes = self.class_weights.len();
        let labelled = self.labels.len() == self.rows.nrows();
        Error::intact(labelled && self.labels.iter().all(|&class| class < classes), "rows")?;
        let shares =
            map_nearest(self.rows.view(), rows, self.k, |_, _| true, |_, n| self.shares(n))?;
        Ok(Array2::from_shape_fn((rows.nrows(), classes), |(row, class)| shares[row][class]))
    }
}
