use learn_core::{ClassWeights, Error, Fit, Training, matrix};
use ndarray::ArrayViewMut1;
use serde::{Deserialize, Serialize};

use crate::LinearModel;
use crate::lbfgs::Stop;

/// Multinomial logistic regression with an L2 penalty.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Logistic {
    /// The inverse of the penalty's strength, as in scikit-learn.
    pub c: f64,
    /// Fitting stops when no derivative of the mean loss is larger than this.
    pub tolerance: f64,
    /// The most steps.
    pub max_iterations: usize,
    /// How much each class's rows count.
    pub class_weights: ClassWeights,
}

impl Default for Logistic {
    fn default() -> Self {
        Self { c: 1.0, tolerance: 1e-4, max_iterations: 1000, class_weights: ClassWeights::Equal }
    }
}

impl Fit for Logistic {
    type Fitted = LinearModel;

    fn check(&self) -> Result<(), Error> {
        Error::require_positive("c", self.c)?;
        Error::require_positive("tolerance", self.tolerance)?;
        Error::require_count("max_iterations", self.max_iterations, 100_000)?;
        self.class_weights.check()
    }

    fn fit(&self, training: &Training) -> Result<LinearModel, Error> {
        self.check()?;
        crate::check_has_classes(training, "logistic")?;
        let labels = training.labels();
        let classes = training.classes().len();
        let weights = training.class_weights(&self.class_weights)?;
        // Two classes share one weight vector between them, which would halve the usual penalty.
        let penalty_factor = if classes == 2 { 2.0 } else { 1.0 };
        let penalty = penalty_factor / (self.c * labels.len() as f64);
        let stop = Stop { tolerance: self.tolerance, max_iterations: self.max_iterations };
        let cross_entropy = |row: usize, mut scores: ArrayViewMut1<'_, f64>| {
            let class = labels[row];
            let true_class_score = scores[class];
            let loss = matrix::softmax(scores.view_mut()) - true_class_score;
            scores[class] -= 1.0;
            scores *= weights[class];
            loss * weights[class]
        };
        Ok(LinearModel::minimise(training.values(), classes, penalty, stop, cross_entropy))
    }
}
