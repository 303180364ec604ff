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

/// K nearest neighbours by Euclidean distance. All rows tied at the kth distance vote. Of numbers, it gives the
/// mean under those votes.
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
    /// Each row's label, if those are numbers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    numbers: Option<Vec<f64>>,
    rows: Array2<f64>,
}

impl Fit for Knn {
    type Fitted = KnnModel;

    fn check(&self) -> Result<(), Error> {
        Error::require_count("k", self.k, MAX_K)?;
        if let Some(most) = self.choose_k_up_to {
            Error::require_count("choose_k_up_to", most, MAX_K)?;
        }
        self.class_weights.check()
    }

    fn fit(&self, training: &Training) -> Result<KnnModel, Error> {
        self.check()?;
        Error::require_count("k", self.k, training.labels().len())?;
        let mut model = KnnModel {
            k: self.k,
            vote: self.vote,
            class_weights: training.class_weights(&self.class_weights)?,
            labels: training.labels().to_vec(),
            numbers: training.numbers().map(<[f64]>::to_vec),
            rows: training.values().to_owned(),
        };
        if let Some(most) = self.choose_k_up_to {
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

    /// The k from 1 to `most` with the most [credit](Self::credit), when each training row is
    /// judged by the rows of other groups.
    fn best_k(&self, most: usize, groups: &[usize]) -> Result<usize, Error> {
        let candidates = 1..=most.min(self.labels.len());
        let credits_by_k = |row: usize, nearest: &[Neighbour]| -> Vec<f64> {
            candidates
                .clone()
                .map(|k| self.credit(row, self.shares(nearest_with_ties(nearest, k))))
                .collect()
        };
        let in_other_group = |a: usize, b: usize| groups[a] != groups[b];
        let rows = self.rows.view();
        let outcomes = map_nearest(rows, rows, most, in_other_group, credits_by_k)?;

        let mut scores = vec![0.0; candidates.count()];
        for credits in outcomes {
            for (score, credit) in scores.iter_mut().zip(credits) {
                *score += credit;
            }
        }
        Ok(1 + matrix::argmax(scores))
    }

    /// What these `shares` earn for a training row: its class's weight if they are right, or less their squared error.
    fn credit(&self, row: usize, shares: Vec<f64>) -> f64 {
        let class = self.labels[row];
        match &self.numbers {
            Some(numbers) => -(shares[0] - numbers[row]).powi(2),
            None => self.class_weights[class] * f64::from(matrix::argmax(shares) == class),
        }
    }

    fn outputs(&self) -> usize {
        if self.numbers.is_some() { 1 } else { self.class_weights.len() }
    }

    /// Each class's share of the votes, or the voters' mean number. `voters` stand nearest first.
    fn shares(&self, voters: &[Neighbour]) -> Vec<f64> {
        let has_exact_match = voters.first().is_some_and(|nearest| nearest.squared == 0.0);
        let mut votes = vec![0.0; self.outputs()];
        let mut all_strengths = 0.0;
        for voter in voters {
            let class = self.labels[voter.row];
            let strength = match self.vote {
                Vote::Equal => 1.0,
                Vote::InverseDistance if has_exact_match => f64::from(voter.squared == 0.0),
                Vote::InverseDistance => voter.squared.sqrt().recip(),
            };
            all_strengths += strength;
            match &self.numbers {
                Some(numbers) => votes[0] += numbers[voter.row] * strength,
                None => votes[class] += self.class_weights[class] * strength,
            }
        }
        let total: f64 = if self.numbers.is_some() { all_strengths } else { votes.iter().sum() };
        votes.into_iter().map(|vote| vote / total.max(f64::MIN_POSITIVE)).collect()
    }
}

/// The first `k` of `sorted`, and any more that are as near as the kth.
fn nearest_with_ties(sorted: &[Neighbour], k: usize) -> &[Neighbour] {
    let bound = sorted.get(k - 1).map_or(f64::INFINITY, |kth| kth.squared);
    let count = sorted.partition_point(|neighbour| neighbour.squared <= bound);
    &sorted[..count]
}

impl crate::Explain for KnnModel {}

impl Predict for KnnModel {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let classes = self.class_weights.len();
        let counts_agree = self.labels.len() == self.rows.nrows()
            && self.numbers.as_ref().is_none_or(|numbers| numbers.len() == self.labels.len());
        let labels_in_range = self.labels.iter().all(|&class| class < classes);
        Error::intact(counts_agree && labels_in_range, "rows")?;
        let any_row = |_, _| true;
        let vote = |_, voters: &[Neighbour]| self.shares(voters);
        let shares = map_nearest(self.rows.view(), rows, self.k, any_row, vote)?;
        Ok(Array2::from_shape_fn((rows.nrows(), self.outputs()), |(row, output)| {
            shares[row][output]
        }))
    }
}
