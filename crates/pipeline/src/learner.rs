use classify::{Classifier, FittedClassifier};
use learn_core::{Error, Fit, Predict, Training, Transform};
use ndarray::{Array2, ArrayView2, CowArray};
use reduce::{FittedStep, Step};
use serde::{Deserialize, Serialize};

/// Steps and a classifier, fitted as one so that every part sees the same training rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Learner {
    steps: Vec<Step>,
    classifier: Classifier,
}

impl Learner {
    /// Where no step scales, one is added: min–max for KNN, and standard for the rest.
    pub fn new(mut steps: Vec<Step>, classifier: Classifier) -> Self {
        if steps.is_empty() {
            steps.push(match classifier {
                Classifier::Knn(_) => Step::MinMax(Default::default()),
                _ => Step::Standard(Default::default()),
            });
        }
        Self { steps, classifier }
    }
}

/// A fitted [`Learner`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FittedLearner {
    steps: Vec<FittedStep>,
    classifier: FittedClassifier,
}

impl Fit for Learner {
    type Fitted = FittedLearner;

    fn fit(&self, training: &Training) -> Result<FittedLearner, Error> {
        let (mut steps, mut reduced) = (Vec::new(), None);
        for step in &self.steps {
            let current = reduced.as_ref().unwrap_or(training);
            let fitted = step.fit(current)?;
            reduced = Some(current.transformed(&fitted)?);
            steps.push(fitted);
        }
        let classifier = self.classifier.fit(reduced.as_ref().unwrap_or(training))?;
        Ok(FittedLearner { steps, classifier })
    }
}

impl Predict for FittedLearner {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let mut rows = CowArray::from(rows);
        for step in &self.steps {
            rows = step.transform(rows.view())?.into();
        }
        self.classifier.probabilities(rows.view())
    }
}
