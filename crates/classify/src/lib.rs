//! Multi-class classifiers, and learners of numbers. Each classifier gives probabilities, takes class weights, repeats exactly from
//! a seed ([`LinfaTree`] aside), and saves and reloads without loss.
//!
//! [`Ridge`] learns numbers, and so do [`Knn`], [`Tree`], [`Forest`], [`Boosting`], [`Svm`] and [`LinfaSvm`]
//! if their training rows [have numbers as labels](Training::of_numbers).
//!
//! They do not scale their input. The `reduce` crate does that.
//!
//! [`learn_core`] and [`ndarray`] are re-exported, as are the traits and types that fitting needs,
//! so this crate can be your only dependency.
//!
//! ```
//! use classify::Knn;
//! use learn_core::{Categories, Fit, Predict, Training};
//! use ndarray::array;
//!
//! let labels = Categories::new(["low", "low", "high", "high"]);
//! let training = Training::new(array![[0.0], [0.2], [0.9], [1.0]], &labels)?;
//! let model = Knn::default().fit(&training)?;
//! let class = model.predict(array![[0.8]].view())?[0];
//! assert_eq!(labels.names()[class], "high");
//! # Ok::<(), learn_core::Error>(())
//! ```

mod boosting;
mod cholesky;
mod effects;
mod forest;
mod knn;
mod lbfgs;
mod lda;
mod linear;
mod linfa_tree;
mod logistic;
mod mlp;
mod ridge;
mod simple_logistic;
mod svm;
mod tree;

pub use boosting::{Boosting, BoostingModel};
pub use effects::{Contrast, Explain, sampled_effects};
pub use forest::{Forest, ForestModel};
pub use knn::{Knn, KnnModel, Vote};
pub use lda::{Lda, solve};
pub use learn_core;
use learn_core::Task::{Classes, Numbers};
pub use learn_core::{Categories, ClassWeights, Error, FeatureTable, Fit, Predict, Task, Training};
pub use linear::LinearModel;
pub use linfa_tree::LinfaTree;
pub use logistic::Logistic;
pub use mlp::{Mlp, MlpModel};
pub use ndarray;
use ndarray::{Array1, Array2, ArrayView2};
pub use ridge::{Ridge, RidgeModel};
use serde::{Deserialize, Serialize};
pub use simple_logistic::SimpleLogistic;
pub use svm::{Kernel, LinfaSvm, Svm, SvmModel};
pub use tree::{Tree, TreeModel};

macro_rules! register {
    ($($name:literal: $variant:ident => $fitted:ty, [$tasks:pat] $(, $weights:ident)?;)*) => {
        /// The settings of any classifier. In a recipe, `kind` says which.
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "kind")]
        #[non_exhaustive]
        pub enum Classifier {
            $(#[doc = concat!("`", $name, "`")] #[serde(rename = $name)] $variant($variant),)*
        }

        /// Any fitted classifier.
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum FittedClassifier {
            $(#[doc = concat!("`", $name, "`")] #[serde(rename = $name)] $variant($fitted),)*
        }

        impl Classifier {
            /// Every classifier, with its default settings.
            pub fn all() -> Vec<Self> {
                vec![$(Self::$variant($variant::default()),)*]
            }

            /// The classifier's name in a recipe.
            pub fn kind(&self) -> &'static str {
                match self { $(Self::$variant(_) => $name,)* }
            }

            /// Whether it can learn labels of this kind.
            pub fn learns(&self, task: Task) -> bool {
                match self { $(Self::$variant(_) => matches!(task, $tasks),)* }
            }

            /// How much each class's rows count.
            pub fn class_weights(&self) -> &ClassWeights {
                match self {
                    $($(Self::$variant(settings) => &settings.$weights,)?)*
                    _ => &ClassWeights::Equal,
                }
            }
        }

        impl Fit for Classifier {
            type Fitted = FittedClassifier;

            fn check(&self) -> Result<(), Error> {
                match self { $(Self::$variant(settings) => settings.check(),)* }
            }

            fn fit(&self, training: &Training) -> Result<FittedClassifier, Error> {
                learn_core::halt::check()?;
                match self {
                    $(Self::$variant(settings) => {
                        settings.fit(training).map(FittedClassifier::$variant)
                    })*
                }
            }
        }

        impl Explain for FittedClassifier {
            fn effects(&self, contrast: Contrast<'_>) -> Result<Array1<f64>, Error> {
                match self { $(Self::$variant(model) => model.effects(contrast),)* }
            }

            fn is_exact(&self) -> bool {
                match self { $(Self::$variant(model) => model.is_exact(),)* }
            }
        }

        impl Predict for FittedClassifier {
            fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
                match self { $(Self::$variant(model) => model.probabilities(rows),)* }
            }
        }
    };
}

// Each line has the name, the settings, what is fitted, what it learns, and any field of class weights.
register! {
    "knn": Knn => KnnModel, [Classes | Numbers], class_weights;
    "simple-logistic": SimpleLogistic => LinearModel, [Classes], class_weights;
    "logistic": Logistic => LinearModel, [Classes], class_weights;
    "lda": Lda => LinearModel, [Classes], class_weights;
    "svm": Svm => SvmModel, [Classes | Numbers], class_weights;
    "tree": Tree => TreeModel, [Classes | Numbers], class_weights;
    "forest": Forest => ForestModel, [Classes | Numbers], class_weights;
    "boosting": Boosting => BoostingModel, [Classes | Numbers], class_weights;
    "mlp": Mlp => MlpModel, [Classes], class_weights;
    "linfa-svm": LinfaSvm => SvmModel, [Classes | Numbers], class_weights;
    "linfa-tree": LinfaTree => TreeModel, [Classes], class_weights;
    "ridge": Ridge => RidgeModel, [Numbers];
}

/// Fails if the learner of this `kind`, which knows only classes, is given numbers.
fn check_has_classes(training: &Training, kind: &'static str) -> Result<(), Error> {
    match training.task() {
        Classes => Ok(()),
        task => Err(task.refused_by(kind)),
    }
}
