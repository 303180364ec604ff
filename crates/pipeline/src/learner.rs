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
    /// The searched settings that make it differ from the other candidates.
    pub(crate) variant: String,
}

/// `steps`, with `scaling` added before PCA or ICA, or else at the end, unless one of them scales.
pub(crate) fn scaled(mut steps: Vec<Step>, scaling: Option<Step>) -> Vec<Step> {
    use Step::{Ica, MinMax, Pca, Robust, Standard, Unscaled};
    if !steps.iter().any(|step| matches!(step, Standard(_) | MinMax(_) | Robust(_) | Unscaled(_))) {
        match steps.iter().position(|step| matches!(step, Pca(_) | Ica(_))) {
            Some(at) => steps.insert(at, Standard(Default::default())),
            None => steps.extend(scaling),
        }
    }
    steps
}

/// Fits each step on the output of the last. Gives the final rows, unless there were no steps.
pub(crate) fn fit_steps(
    steps: &[Step],
    training: &Training,
) -> Result<(Vec<FittedStep>, Option<Training>), Error> {
    let (mut fitted, mut reduced) = (Vec::new(), None);
    for step in steps {
        let current = reduced.as_ref().unwrap_or(training);
        let step = step.fit(current)?;
        reduced = Some(current.transformed(&step)?);
        fitted.push(step);
    }
    Ok((fitted, reduced))
}

impl Learner {
    /// Where no step scales, one is added: min–max for KNN, and standard for the rest. Trees take
    /// columns as they are, so that their rules read in the table's own units.
    pub fn new(steps: Vec<Step>, classifier: Classifier) -> Self {
        let scaling = match classifier {
            Classifier::Knn(_) => Some(Step::MinMax(Default::default())),
            Classifier::Tree(_) | Classifier::Forest(_) => None,
            _ => Some(Step::Standard(Default::default())),
        };
        Self { steps: scaled(steps, scaling), classifier, variant: String::new() }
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
        let (steps, reduced) = fit_steps(&self.steps, training)?;
        Ok(FittedLearner {
            steps,
            classifier: self.classifier.fit(reduced.as_ref().unwrap_or(training))?,
        })
    }
}

impl FittedLearner {
    /// The rules, if the classifier is a single tree.
    pub(crate) fn rules(
        &self,
        columns: &[String],
        classes: &[String],
    ) -> Option<Result<String, Error>> {
        let (FittedClassifier::Tree(tree) | FittedClassifier::LinfaTree(tree)) = &self.classifier
        else {
            return None;
        };
        Some(tree.rules(
            &self.steps.iter().fold(columns.to_vec(), |names, step| step.columns(&names)),
            classes,
        ))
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
