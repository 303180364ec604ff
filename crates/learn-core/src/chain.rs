use std::borrow::Cow;

use ndarray::{Array2, ArrayView2, CowArray};
use serde::{Deserialize, Serialize};

use crate::{Error, Fit, Predict, Training, Transform};

/// Steps and a classifier, fitted as one so that every part sees the same training rows.
///
/// The parts may be of one kind, such as `reduce::Pca` and `classify::Knn`, or of any:
/// `reduce::Step` and `classify::Classifier`.
#[derive(Debug, Clone, PartialEq)]
pub struct Chain<S, C> {
    /// What is done to the columns, in order.
    pub steps: Vec<S>,
    /// What learns the classes from the result.
    pub classifier: C,
}

/// A fitted [`Chain`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FittedChain<S, C> {
    /// The fitted steps.
    pub steps: Vec<S>,
    /// The fitted classifier.
    pub classifier: C,
}

impl Training {
    /// Applies `step` to the rows and to their copies.
    pub fn transformed(&self, step: &impl Transform) -> Result<Self, Error> {
        self.changed(&|rows| step.transform(rows), step.columns(self.columns()))
    }
}

/// Fits each step on the output of the one before. Also gives the rows after the last.
pub fn fit_steps<'a, S: Fit<Fitted: Transform>>(
    steps: &[S],
    training: &'a Training,
) -> Result<(Vec<S::Fitted>, Cow<'a, Training>), Error> {
    if !steps.first().is_some_and(Fit::takes_missing) {
        crate::matrix::check(training.values(), training.values().ncols())?;
    }
    let mut fitted_steps = Vec::new();
    let mut rows = Cow::Borrowed(training);
    for step in steps {
        halt::check()?;
        let fitted = step.fit(&rows)?;
        rows = Cow::Owned(rows.transformed(&fitted)?);
        fitted_steps.push(fitted);
    }
    Ok((fitted_steps, rows))
}

impl<S: Fit<Fitted: Transform>, C: Fit<Fitted: Predict>> Fit for Chain<S, C> {
    type Fitted = FittedChain<S::Fitted, C::Fitted>;

    fn check(&self) -> Result<(), Error> {
        self.steps.iter().try_for_each(Fit::check)?;
        self.classifier.check()
    }

    fn takes_missing(&self) -> bool {
        self.steps.first().is_some_and(Fit::takes_missing)
    }

    fn fit(&self, training: &Training) -> Result<Self::Fitted, Error> {
        self.check()?;
        let (steps, rows) = fit_steps(&self.steps, training)?;
        Ok(FittedChain { steps, classifier: self.classifier.fit(&rows)? })
    }
}

/// Steps, one after another.
impl<S: Transform> Transform for Vec<S> {
    fn transform(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let mut rows = CowArray::from(rows);
        for step in self {
            rows = step.transform(rows.view())?.into();
        }
        Ok(rows.into_owned())
    }

    fn columns(&self, input: &[String]) -> Vec<String> {
        self.iter().fold(input.to_vec(), |names, step| step.columns(&names))
    }
}

impl<S: Transform, C: Predict> Predict for FittedChain<S, C> {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        self.classifier.probabilities(self.steps.transform(rows)?.view())
    }
}
