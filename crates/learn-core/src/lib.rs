//! The feature table, and the traits for fitting, transforming and predicting.
//!
//! Settings and fitted models are different types. [`Fit`] sees a [`Training`] set and nothing
//! else; [`Transform`] and [`Predict`] see values but never labels, and cannot change the model.
//! A [`Chain`] fits steps and a classifier as one. A [`FeatureTable`] converts to and from
//! linfa's `Dataset`.
//!
//! ```
//! use learn_core::{Categories, Training};
//! use ndarray::array;
//!
//! let values = array![[0.0], [0.1], [1.0], [1.1]];
//! let labels = Categories::new(["calm", "angry", "calm", "angry"]);
//! let subjects = Categories::new(["ann", "ann", "bob", "bob"]);
//! let training = Training::new(values, &labels)?.with_groups(subjects.codes())?;
//!
//! // Folds for tuning keep each subject whole.
//! for fold in training.folds(2) {
//!     assert!(fold.test == [0, 1] || fold.test == [2, 3]);
//! }
//! # Ok::<(), learn_core::Error>(())
//! ```

mod bins;
mod calibration;
mod categories;
mod chain;
mod class_names;
mod decision;
mod degraded;
mod episodes;
mod error;
mod finding;
mod folds;
mod fusion;
mod guard;
mod independence;
mod jobs;
mod levels;
mod linfa_dataset;
pub mod matrix;
pub mod neighbours;
mod provenance;
mod ranges;
mod row_key;
mod running;
mod sequences;
mod sets;
mod smoothing;
mod spelling;
mod table;
mod trained;
mod training;
mod traits;

pub use bins::Bins;
pub use calibration::Calibration;
pub use categories::{Categories, Merged, name_key};
pub use chain::{Chain, FittedChain, fit_steps};
pub use class_names::{Renaming, class_key};
pub use decision::{Decision, Decisions};
pub use degraded::{Degraded, Role};
pub use episodes::Episode;
pub use error::Error;
pub use finding::{Code, Finding, Severity, list, tidied};
pub use folds::{Fold, deal_folds};
pub use fusion::{Fused, Fusing, JoinPart, Modality, Opinion, Parameters, Voter};
pub use guard::{Familiarity, Guard};
pub use halt;
pub use jobs::map_jobs;
pub use levels::Levels;
pub use provenance::{Facts, Outline, Provenance, Skipped};
pub use ranges::Ranges;
pub use row_key::RowKey;
pub use running::Running;
pub use sequences::Sequences;
pub use sets::Sets;
pub use smoothing::{Smoothing, Transitions};
pub use table::{FeatureTable, distinct_names, is_part_of_name};
pub use trained::Trained;
pub use training::{ClassWeights, Training, seeded};
pub use traits::{Fit, Predict, Transform};
pub use {linfa, ndarray, rand_chacha};
