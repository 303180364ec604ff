//! Splits that do not leak, and the scores measured on them.
//!
//! [`cross_validate`] hands a learner the training rows of each fold and nothing else. A [`Study`]
//! adds what is known of the rows, and audits every score.
//!
//! ```
//! use evaluate::{Cv, Splits};
//! use learn_core::{Categories, FeatureTable};
//!
//! let ids = ["a", "b", "c", "d"].map(String::from).to_vec();
//! let table = FeatureTable::new(ids, vec!["x".into()], ndarray::array![[1.0], [2.0], [3.0], [4.0]])?
//!     .with_labels(Categories::new(["yes", "no", "yes", "no"]))?
//!     .with_subjects(Categories::new(["ann", "ann", "bob", "bob"]))?;
//!
//! // Subjects are known, so the default holds them out.
//! let splits = Splits::new(&table, None, 0)?;
//! assert_eq!(splits.cv(), &Cv::Subjects(2));
//! assert_eq!(splits.fold(0).test.len(), 2);
//! # Ok::<(), evaluate::Error>(())
//! ```

mod across;
mod adaptation;

mod confusion;

mod cross_validation;
mod cv;
mod episodes;
mod error;
mod fusion;
mod gap;
mod importance;
mod method;
mod permutation;
mod pool;
mod predictions;
mod roc;
mod scores;
mod search;
mod sleep;
mod splits;
mod stress;
mod study;
mod timelines;
mod uncertainty;

pub use across::Across;
pub use adaptation::{Adaptation, Adapting};
pub use audit;
pub use confusion::Confusion;
pub use cross_validation::{Evaluation, cross_validate, training_of};
pub use cv::{Cv, GivenSplit};
pub use episodes::EpisodeScores;
pub use error::{Error, SplitProblem};
pub use fusion::{Alone, Branch, FittedFusion, Fusion};
pub use importance::{Importance, Measured, Permuter};
use learn_core::list;
pub use learn_core::{self, Categories, FeatureTable, Finding, Fit, Predict, Provenance, ndarray};
pub use method::Method;
pub use permutation::{Permutations, permutation_test};
pub use pool::{Member, pool};
pub use predictions::{ConfidenceBin, PartScores, Predictions, SubjectScores};
pub use roc::{Roc, RocPoint};
pub use scores::{ClassScores, Rates, Scores};
pub use search::{Candidate, Search, Searched};
pub use sleep::{Night, SleepStatistics, Stage};
pub use splits::{Splits, complete_labels};
pub use stress::Stressed;
pub use study::{Extras, Study, audit_without_splits};
pub use timelines::Timeline;
pub use uncertainty::{Comparison, Interval, Intervals, compare, compare_with_best};
