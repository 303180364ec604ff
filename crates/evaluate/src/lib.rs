//! Splits that do not leak, and the scores measured on them.
//!
//! [`score`] gives an audited score in one call, and a [`Study`] takes any split. Both hand a
//! [`Method`], which any learner is, the training rows of each fold and nothing else.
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

mod abstention;
mod across;

mod components;
mod confusion;

mod cv;
mod episodes;
mod error;
mod evaluation;
mod fold_model;
mod folds;
mod gap;
mod headline;
mod importance;
mod method;
mod moments;
mod numbers;
mod parts;
mod permutation;
mod pool;
mod predictions;
mod roc;
mod same_rows;
mod scores;
mod screening;
mod sleep;
mod splits;
mod stress;
mod study;
mod timelines;
mod trial;
mod uncertainty;

pub use abstention::{Abstention, AnsweredClass};
pub use across::Across;
pub use audit;
pub use components::{ComponentSummary, ComponentTrial};
pub use confusion::{Confusion, Rates};
pub use cv::{Cv, GivenSplit};
pub use episodes::EpisodeScores;
pub use error::{Error, SplitProblem};
pub use evaluation::{Evaluation, Rival, compare, compare_with_best};
pub use fold_model::{FoldModel, Pair, Plain, Rivalry};
pub use headline::{Brief, Score};
pub use importance::by_class::{ClassImportance, Weight};
pub use importance::{Importance, Permuter, Scrambled};
use learn_core::list;
pub use learn_core::{self, Categories, FeatureTable, Finding, Fit, Predict, Provenance, ndarray};
pub use method::{Answer, Method, StandIn, TrainingRows, sessions_of};
pub use numbers::{Agreement, Measures, NumberIntervals, NumberScores, People};
pub use parts::PartScores;
pub use permutation::{Permutations, permutation_test};
pub use pool::{Member, pool, subjects_within_corpora};
pub use predictions::{ConfidenceBin, PredictedNumber, Predictions, SubjectScores};
pub use roc::{Roc, RocPoint};
pub use same_rows::SameRows;
pub use scores::{ClassScores, Scores};
pub use screening::Screening;
pub use sleep::{Night, SleepStatistics};
pub use sleep_stage::Stage;
pub use splits::{Splits, complete_labels};
pub use stress::Stressed;
pub use study::{Extras, Study, audit_without_splits, cross_validate, score};
pub use timelines::Timeline;
pub use trial::Trial;
pub use uncertainty::{Comparison, Interval, Intervals, Share};
