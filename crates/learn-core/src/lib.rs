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
mod categories;
mod chain;
mod class_names;
mod column_channels;
mod degraded;
mod episodes;
mod equal_rows;
mod error;
mod factor;
mod finding;
mod folds;
mod independence;
mod jobs;
mod linfa_dataset;
pub mod matrix;
mod modality;
pub mod neighbours;
mod opinion;
mod provenance;
mod random;
mod repetitions;
mod row_key;
mod sequences;
mod sets;
mod spelling;
mod table;
mod task;
mod threshold;
mod training;
mod traits;

pub use bins::Bins;
pub use categories::{Categories, Merged, name_key, words_of};
pub use chain::{Chain, FittedChain, fit_steps};
pub use class_names::{Renaming, class_key};
pub use column_channels::ColumnChannels;
pub use degraded::{Degraded, Role};
pub use episodes::Episode;
pub use error::Error;
pub use factor::{Factor, Grouping, is_date};
pub use finding::{Code, Finding, Severity, list, tidied};
pub use folds::{Fold, deal_folds};
pub use halt;
pub use jobs::map_jobs;
pub use modality::{JoinPart, Modality};
pub use opinion::Opinion;
pub use provenance::{Facts, Outline, Provenance, Skipped};
pub use quantile::Estimate;
pub use random::seeded;
pub use repetitions::Repetitions;
pub use row_key::RowKey;
pub use sequences::Sequences;
pub use sets::Sets;
pub use table::{FeatureTable, distinct_names, is_part_of_name};
pub use task::{MAX_GRADES, Task};
pub use threshold::{Threshold, check_abstaining, choose_class, is_answered};
pub use training::{ClassWeights, Training};
pub use traits::{Fit, Predict, Transform};
pub use {linfa, ndarray, rand_chacha};
