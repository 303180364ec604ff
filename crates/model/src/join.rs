//! How the branches come to one opinion.

use learn_core::{Error, Opinion, Task, Transform, matrix};
use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::branch::Verdict;
use crate::{Branch, Calibration, Expert};

/// No modality alone can rule a class out more firmly than this.
const LEAST_PROBABILITY: f64 = 1e-6;

/// How the modalities come to one decision.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fusing {
    /// The modalities' calibrated probabilities are multiplied. Numbers are weighted by how
    /// narrow their intervals are, which is the same thing for normal errors.
    #[default]
    Product,
    /// Another classifier learns from the probabilities that they give to held-out people.
    Stacking,
    /// One classifier learns from all their columns.
    Concatenation,
}

impl Fusing {
    /// The name that a recipe uses for this way of fusing.
    pub fn name(self) -> &'static str {
        match self {
            Self::Product => "product",
            Self::Stacking => "stacking",
            Self::Concatenation => "concatenation",
        }
    }
}

/// A fitted [`Fusing`].
#[derive(Debug, Clone, PartialEq)]
pub struct Join {
    /// Each class's share of the weight in all the training rows, whatever modalities they have. Of numbers,
    /// it is their mean, and the reach of an interval around that.
    pub priors: Vec<f64>,
    /// What decides on a row that has every modality, and is familiar in each. Any other row takes
    /// the plain product of the modalities that it has, or the surest one's number.
    pub top: Top,
}

/// What stands above the branches.
#[derive(Debug, Clone, PartialEq)]
pub enum Top {
    /// The product of the branches' probabilities, with what corrects it if it is calibrated.
    Product(Option<Calibration>),
    /// An expert on the logarithms of their probabilities, or on their numbers.
    Stacking(Expert),
    /// An expert on all their columns.
    Concatenation(Expert),
}

/// All the `opinions` side by side, for a table of `count` rows. Probabilities are given as their
/// logarithms. They are NaN where a modality says nothing.
pub(crate) fn side_by_side(
    opinions: &[Opinion],
    count: usize,
    classes: usize,
    task: Task,
) -> Array2<f64> {
    let mut evidence = Array2::from_elem((count, opinions.len() * classes), f64::NAN);
    for (mut block, opinion) in evidence.axis_chunks_iter_mut(Axis(1), classes).zip(opinions) {
        for (&row, probabilities) in opinion.rows.iter().zip(opinion.probabilities.rows()) {
            let logarithm = |probability: f64| probability.max(LEAST_PROBABILITY).ln();
            match task {
                Task::Classes => block.row_mut(row).assign(&probabilities.mapv(logarithm)),
                Task::Numbers => block.row_mut(row).assign(&probabilities),
            }
        }
    }
    evidence
}

/// The rows of `evidence` on which every modality has an opinion.
pub(crate) fn complete_rows(evidence: &Array2<f64>) -> Vec<usize> {
    (0..evidence.nrows()).filter(|&row| !evidence.row(row).sum().is_nan()).collect()
}

/// The product of the `branches`' opinions, given [side by side](side_by_side).
pub(crate) fn product(
    branches: &[Branch],
    priors: &[f64],
    evidence: ArrayView2<'_, f64>,
    task: Task,
) -> Array2<f64> {
    match task {
        Task::Classes => product_of_probabilities(branches, priors, evidence),
        Task::Numbers => product_of_normals(branches, priors, evidence),
    }
}

/// Each branch adds the precision that it has over a guess of the mean. Precisions are in units of that guess's.
fn product_of_normals(
    branches: &[Branch],
    priors: &[f64],
    opinions: ArrayView2<'_, f64>,
) -> Array2<f64> {
    const MOST_PRECISION: f64 = 1e12;
    let mut products = Array2::zeros((opinions.nrows(), 2));
    for (mut product, row) in products.rows_mut().into_iter().zip(opinions.rows()) {
        let mut pull = 0.0;
        let mut precision = 1.0;
        for (branch, opinion) in branches.iter().zip(row.axis_chunks_iter(Axis(0), 2)) {
            if !opinion[0].is_nan() {
                let of_branch = (branch.priors[1] / opinion[1]).powi(2).min(MOST_PRECISION);
                pull += of_branch * (opinion[0] - branch.priors[0]);
                precision += (of_branch - 1.0).max(0.0);
            }
        }
        product[0] = priors[0] + pull / precision;
        product[1] = priors[1] / precision.sqrt();
    }
    products
}

/// For each row, the value with the narrowest interval. Only a branch's own interval is known to hold where the
/// fusion's was not set.
fn surest(priors: &[f64], evidence: ArrayView2<'_, f64>) -> Array2<f64> {
    let mut chosen = Array2::zeros((evidence.nrows(), 2));
    for (mut choice, row) in chosen.rows_mut().into_iter().zip(evidence.rows()) {
        let given = row.axis_chunks_iter(Axis(0), 2).filter(|opinion| !opinion[0].is_nan());
        choice
            .assign(&given.min_by(|a, b| a[1].total_cmp(&b[1])).unwrap_or(ndarray::aview1(priors)));
    }
    chosen
}

fn product_of_probabilities(
    branches: &[Branch],
    priors: &[f64],
    logarithms: ArrayView2<'_, f64>,
) -> Array2<f64> {
    let classes = priors.len();
    // How common a class is counts once, and not once for each modality.
    let log_priors = ndarray::aview1(priors).mapv(|prior| prior.max(LEAST_PROBABILITY).ln());
    let mut products = Array2::zeros((logarithms.nrows(), classes));
    for (mut scores, row) in products.rows_mut().into_iter().zip(logarithms.rows()) {
        scores.assign(&log_priors);
        for (branch, opinion) in branches.iter().zip(row.axis_chunks_iter(Axis(0), classes)) {
            for ((score, logarithm), &prior) in scores.iter_mut().zip(opinion).zip(&branch.priors) {
                // A modality that never met a class has no say in it.
                if !logarithm.is_nan() && prior > 0.0 {
                    *score += logarithm - prior.ln();
                }
            }
        }
        matrix::softmax(scores);
    }
    products
}

impl Join {
    /// One verdict on every row of `values`, from that of each of the `branches`.
    ///
    /// A branch that doubts a row is flattened first, so that the others decide. That uses its doubt
    /// up. A lone branch has no others, so its verdict passes through with its doubt still in it.
    pub(crate) fn apply(
        &self,
        branches: &[Branch],
        verdicts: &[Verdict],
        values: ArrayView2<'_, f64>,
        task: Task,
    ) -> Result<Verdict, Error> {
        if let [only] = verdicts {
            return Ok(only.clone());
        }
        let classes = self.priors.len();
        let mut opinions = Vec::new();
        let mut is_doubted = vec![false; values.nrows()];
        for verdict @ Verdict { opinion, familiarity, .. } in verdicts {
            for (&row, familiarity) in opinion.rows.iter().zip(familiarity) {
                is_doubted[row] |= familiarity.is_flagged;
            }
            opinions.push(Verdict { base_rates: None, ..verdict.clone() }.into_opinion(task));
        }
        let evidence = side_by_side(&opinions, values.nrows(), classes, task);
        let mut probabilities = match task {
            Task::Classes => product(branches, &self.priors, evidence.view(), task),
            Task::Numbers => surest(&self.priors, evidence.view()),
        };
        let mut sound_rows = complete_rows(&evidence);
        sound_rows.retain(|&row| !is_doubted[row]);
        if !sound_rows.is_empty() {
            let ask = |expert: &Expert, inputs: ArrayView2<'_, f64>| {
                let reduced =
                    expert.chain.steps.transform(inputs.select(Axis(0), &sound_rows).view())?;
                expert.classify(reduced.view(), classes)
            };
            let products =
                product(branches, &self.priors, evidence.select(Axis(0), &sound_rows).view(), task);
            let decided = match &self.top {
                Top::Product(None) => products,
                Top::Product(Some(calibration)) => calibration.apply(products),
                Top::Stacking(expert) => ask(expert, evidence.view())?,
                Top::Concatenation(expert) => ask(expert, values)?,
            };
            for (&row, decided) in sound_rows.iter().zip(decided.rows()) {
                probabilities.row_mut(row).assign(&decided);
            }
        }
        let opinion = Opinion { rows: (0..values.nrows()).collect(), probabilities };
        Ok(Verdict { opinion, familiarity: Vec::new(), base_rates: None })
    }
}
