//! A multilayer perceptron: its settings, early stopping and fitted form.

mod network;

use learn_core::{ClassWeights, Error, Fit, Fold, Predict, Training, seeded};
use ndarray::{Array2, ArrayView2};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::LinearModel;
use network::{Network, Rows};

/// One fold in this many is held out to decide when to stop.
const VALIDATION_FOLDS: usize = 10;
/// With fewer held-out rows than this, their loss is too noisy, and the training loss decides.
const LEAST_VALIDATION: usize = 10;
/// A fall in the mean loss smaller than this is not a gain.
const LEAST_GAIN: f64 = 1e-3;
/// Batches shrink so that even a small table gives about this many steps an epoch.
const LEAST_BATCHES: usize = 8;
const MAX_PARAMETERS: usize = 50_000_000;

/// A multilayer perceptron with ReLU units, trained by Adam.
///
/// A tenth of the training groups is held out, and the epoch with their lowest loss is kept.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mlp {
    /// The width of each hidden layer.
    pub hidden: Vec<usize>,
    /// Adam's step size.
    pub learning_rate: f64,
    /// The strength of the L2 penalty, as scikit-learn's `alpha`.
    pub l2: f64,
    /// The most rows in a step. A small table takes smaller batches, at least eight an epoch.
    pub batch: usize,
    /// The most passes over the rows.
    pub max_epochs: usize,
    /// Training stops after this many epochs without a gain.
    pub patience: usize,
    /// How much each class's rows count.
    pub class_weights: ClassWeights,
}

impl Default for Mlp {
    fn default() -> Self {
        Self {
            hidden: vec![100],
            learning_rate: 2e-3,
            l2: 1e-4,
            batch: 200,
            max_epochs: 200,
            patience: 10,
            class_weights: ClassWeights::Equal,
        }
    }
}

/// A fitted [`Mlp`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MlpModel {
    hidden: Vec<LinearModel>,
    output: LinearModel,
}

impl crate::Explain for MlpModel {}

impl Predict for MlpModel {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let mut values = ndarray::CowArray::from(rows);
        for layer in &self.hidden {
            values = layer.scores(values.view())?.mapv_into(|x| x.max(0.0)).into();
        }
        self.output.probabilities(values.view())
    }
}

impl Fit for Mlp {
    type Fitted = MlpModel;

    fn check(&self) -> Result<(), Error> {
        Error::require_positive("learning_rate", self.learning_rate)?;
        Error::require(self.l2 >= 0.0, "l2", self.l2, "0 or more")?;
        Error::require_count("batch", self.batch, 100_000)?;
        Error::require_count("max_epochs", self.max_epochs, 100_000)?;
        for &width in &self.hidden {
            Error::require_count("a hidden width", width, 100_000)?;
        }
        // A network that is too large for one column and one class is too large for any table.
        self.widths(1, 1)?;
        self.class_weights.check()
    }

    fn fit(&self, training: &Training) -> Result<MlpModel, Error> {
        self.check()?;
        crate::check_has_classes(training, "mlp")?;
        let widths = self.widths(training.values().ncols(), training.classes().len())?;
        let Fold { mut train, test } = validation_split(training);
        let rows = Rows {
            values: training.values().mapv(|x| x as f32),
            labels: training.labels(),
            class_weights: training.class_weights(&self.class_weights)?,
        };
        let mut rng = seeded(training.seed(), 1);
        let mut network = Network::new(&widths, &mut rng);
        let mut best = network.model();
        let mut least_loss = f64::INFINITY;
        let mut last_gain_epoch = 0;
        let mut last_gain_loss = f64::INFINITY;
        let batch_size = self.batch.min(train.len().div_ceil(LEAST_BATCHES));
        for epoch in 0..self.max_epochs {
            learn_core::halt::check()?;
            train.shuffle(&mut rng);
            for batch in train.chunks(batch_size) {
                network.learn(&rows, batch, self);
            }
            let loss = network.loss(&rows, &test);
            if loss < least_loss {
                best = network.model();
                least_loss = loss;
            }
            if loss < last_gain_loss - LEAST_GAIN {
                last_gain_epoch = epoch;
                last_gain_loss = loss;
            } else if epoch - last_gain_epoch >= self.patience {
                break;
            }
        }
        if !least_loss.is_finite() {
            return Err(Error::Numerical {
                what: "the network's weights",
                advice: "scale the columns or lower learning_rate",
            });
        }
        Ok(best)
    }
}

impl Mlp {
    /// Every layer's width from input to output. Fails if the network has too many weights.
    fn widths(&self, columns: usize, classes: usize) -> Result<Vec<usize>, Error> {
        let mut widths = vec![columns];
        widths.extend(&self.hidden);
        widths.push(classes);
        let parameters = widths.windows(2).map(|pair| pair[0] * pair[1]).sum();
        Error::require_count("the number of weights", parameters, MAX_PARAMETERS)?;
        Ok(widths)
    }
}

/// The rows to train on, and those whose loss decides when to stop. If none can be held out, all
/// rows serve as both.
fn validation_split(training: &Training) -> Fold {
    if let Some(fold) = training.folds(VALIDATION_FOLDS).pop()
        && can_hold_out(&fold, training)
    {
        return fold;
    }
    let all: Vec<usize> = (0..training.labels().len()).collect();
    Fold { train: all.clone(), test: all }
}

/// Whether the held-out rows are enough, and leave every class something to train on.
fn can_hold_out(fold: &Fold, training: &Training) -> bool {
    let labels = training.labels();
    let mut is_trained = vec![false; training.classes().len()];
    for &row in &fold.train {
        is_trained[labels[row]] = true;
    }
    fold.test.len() >= LEAST_VALIDATION && fold.test.iter().all(|&row| is_trained[labels[row]])
}
