//! Steps that change a table's columns before a classifier sees them: scaling, PCA, ICA and
//! selection. Each is fitted on training rows, and then applied to any.
//!
//! [`learn_core`] and [`ndarray`] are re-exported, as are the traits and types that fitting needs,
//! so this crate can be your only dependency.
//!
//! ```
//! use learn_core::{Fit, Training, Transform};
//! use ndarray::array;
//! use reduce::{MinMax, Pca};
//!
//! let training = Training::unlabelled(array![[10.0], [20.0]])?;
//! let scaling = MinMax {}.fit(&training)?;
//! // New rows never widen the range.
//! assert_eq!(scaling.transform(array![[15.0], [30.0]].view())?, array![[0.5], [2.0]]);
//!
//! // These two columns move together, so one component holds 95% of the variance.
//! let training = Training::unlabelled(array![[1.0, 2.0], [2.0, 4.1], [3.0, 5.9]])?;
//! assert_eq!(Pca::default().fit(&training)?.transform(training.values())?.ncols(), 1);
//! # Ok::<(), learn_core::Error>(())
//! ```

mod covariance;
mod effects;
mod eigen;
mod ica;
mod impute;
mod log;
mod pca;
mod per_subject;
mod scale;
mod select;
mod tracing;
mod waves;

pub use covariance::{
    Csp, EvokedFilters, Recentring, SpatialFilters, Tangent, TangentSpace, Xdawn,
};
pub use effects::Passage;
pub use ica::{Ica, Unmixing};
pub use impute::{Impute, Medians};
pub use learn_core;
pub use learn_core::{Categories, Error, FeatureTable, Fit, Training, Transform};
pub use log::{LogScales, SignedLog};
pub use ndarray;
use ndarray::{Array2, ArrayView2};
pub use pca::{Components, Pca};
pub use per_subject::*;
pub use scale::{MinMax, Robust, Scaling, Standard, Unscaled};
pub use select::{Anova, Columns, Mrmr, MutualInformation, Selection, Variance};
use serde::{Deserialize, Serialize};
use tracing::Trace;
pub use tracing::{ColumnValue, Traced, trace};
pub use waves::Waves;

macro_rules! register {
    ($($name:literal: $variant:ident => $fitted:ty,)*) => {
        /// The settings of any step. In a recipe, `kind` says which.
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "kind")]
        #[non_exhaustive]
        pub enum Step {
            $(#[doc = concat!("`", $name, "`")] #[serde(rename = $name)] $variant($variant),)*
        }

        /// Any fitted step.
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum FittedStep {
            $(#[doc = concat!("`", $name, "`")] #[serde(rename = $name)] $variant($fitted),)*
        }

        impl Step {
            /// Every step, with its default settings.
            pub fn all() -> Vec<Self> {
                vec![$(Self::$variant($variant::default()),)*]
            }

            /// The step's name in a recipe.
            pub fn kind(&self) -> &'static str {
                match self { $(Self::$variant(_) => $name,)* }
            }
        }

        impl Fit for Step {
            type Fitted = FittedStep;

            fn check(&self) -> Result<(), Error> {
                match self { $(Self::$variant(step) => step.check(),)* }
            }

            fn takes_missing(&self) -> bool {
                match self { $(Self::$variant(step) => step.takes_missing(),)* }
            }

            fn fit(&self, training: &Training) -> Result<FittedStep, Error> {
                match self {
                    $(Self::$variant(step) => step.fit(training).map(FittedStep::$variant),)*
                }
            }
        }

        impl FittedStep {
            /// The step's name in a recipe.
            pub fn kind(&self) -> &'static str {
                match self { $(Self::$variant(_) => $name,)* }
            }
        }

        impl Trace for FittedStep {
            fn source_of(&self, output: ColumnValue) -> Option<ColumnValue> {
                match self { $(Self::$variant(step) => step.source_of(output),)* }
            }
        }

        impl Transform for FittedStep {
            fn transform(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
                match self { $(Self::$variant(step) => step.transform(rows),)* }
            }

            fn columns(&self, input: &[String]) -> Vec<String> {
                match self { $(Self::$variant(step) => step.columns(input),)* }
            }
        }
    };
}

register! {
    "impute": Impute => Medians,
    "standard": Standard => Scaling,
    "min-max": MinMax => Scaling,
    "robust": Robust => Scaling,
    "unscaled": Unscaled => Scaling,
    "signed-log": SignedLog => LogScales,
    "pca": Pca => Components,
    "ica": Ica => Unmixing,
    "tangent": Tangent => TangentSpace,
    "csp": Csp => SpatialFilters,
    "xdawn": Xdawn => EvokedFilters,
    "columns": Columns => Selection,
    "variance": Variance => Selection,
    "anova": Anova => Selection,
    "mutual-information": MutualInformation => Selection,
    "mrmr": Mrmr => Selection,
}

impl Step {
    /// Whether fitting it depends on the rows' classes.
    pub fn uses_labels(&self) -> bool {
        matches!(
            self,
            Self::Anova(_)
                | Self::MutualInformation(_)
                | Self::Mrmr(_)
                | Self::Csp(_)
                | Self::Xdawn(_)
        )
    }

    /// Whether it reads its columns as covariance matrices.
    pub fn takes_covariances(&self) -> bool {
        matches!(self, Self::Tangent(_) | Self::Csp(_))
    }

    /// Whether it settles how columns are scaled, if only by leaving them as they are.
    fn is_scaling(&self) -> bool {
        matches!(self, Self::Standard(_) | Self::MinMax(_) | Self::Robust(_) | Self::Unscaled(_))
    }
}

/// Fails if `steps` begin by choosing columns by names that are not among `columns`. It needs no rows.
pub fn check_columns(steps: &[Step], columns: &[String]) -> Result<(), Error> {
    let by_name = steps.iter().take_while(|step| matches!(step, Step::Columns(_))).count();
    let blank = Training::unlabelled(Array2::zeros((1, columns.len())))?.with_columns(columns)?;
    learn_core::fit_steps(&steps[..by_name], &blank)?;
    Ok(())
}

/// Adds a scaling to `steps`, unless they have one. [`Unscaled`] counts as one.
///
/// If there is a PCA or an ICA, [`Standard`] goes before the first. Otherwise `fallback`, if there
/// is one, goes at the end.
pub fn with_scaling(mut steps: Vec<Step>, fallback: Option<Step>) -> Vec<Step> {
    if steps.iter().any(Step::is_scaling) {
        return steps;
    }
    let first_projection =
        steps.iter().position(|step| matches!(step, Step::Pca(_) | Step::Ica(_)));
    match first_projection {
        Some(position) => steps.insert(position, Step::Standard(Standard::default())),
        None => steps.extend(fallback),
    }
    steps
}
