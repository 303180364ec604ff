//! One model, from a fold to a file.
//!
//! A [`Trained`] model is one or more [branches](Branch), a [way to join them](Join), and a rule that
//! turns the result into [`Decisions`]. A branch is one modality's steps, classifier, calibration,
//! guard and statistics of people, and one branch is the ordinary case. Each fold of an evaluation
//! trains this same type from the same [`Blueprint`], so a score describes the model that is saved.
//!
//! ```
//! use model::classify::{Classifier, Lda};
//! use model::learn_core::FeatureTable;
//! use model::{Blueprint, Learner};
//!
//! let row = |n: usize| ([(n % 2) as f64 + (n as f64).sin() / 4.0], ["calm", "angry"][n % 2], (n / 10).to_string());
//! let table = FeatureTable::from_rows(["pitch"], (0..60).map(row))?;
//! let blueprint = Blueprint::from(Learner { steps: Vec::new(), classifier: Classifier::Lda(Lda::default()) });
//! assert_eq!(model::evaluate::score(&table, &blueprint)?.scores.uar, 1.0);
//!
//! let new = FeatureTable::from_rows(["pitch"], [([0.9], "", "")])?;
//! let decisions = blueprint.train(&table, 0)?.decide(&new)?;
//! assert_eq!(decisions.classes[decisions.rows[0].class], "angry");
//! # Ok::<(), model::evaluate::Error>(())
//! ```

mod acquaintance;
mod adapting;
mod averaging;
mod blueprint;
mod branch;
mod calibration;
mod component_trials;
mod components;
mod courses;
mod decision;
mod doubt;
mod equipment;
mod expert;
mod explaining;
mod fingerprints;
mod guard;
mod join;
mod known;
mod levels;
mod margin;
mod operating_point;
mod population;
mod ranges;
mod recentred;
mod rules;
mod running;
mod scoring;
mod search;
mod smoothing;
mod speakers;
mod trained;

pub use acquaintance::Acquaintance;
pub use adapting::AdaptedModel;
pub use blueprint::Blueprint;
pub use branch::Branch;
pub use calibration::Calibration;
pub use courses::Course;
pub use decision::{Decision, Decisions};
pub use equipment::other_units_among;
pub use expert::{Expert, ExpertBlueprint, FindRing, FittedLearner, Learner};
pub use explaining::{Effect, Explanation, FeatureEffect, Usual};
pub use fingerprints::Fingerprints;
pub use guard::{Familiarity, Guard};
pub use join::{Fusing, Join, Top};
pub use known::Known;
pub use levels::Levels;
pub use margin::Shift;
pub use operating_point::{Goal, OperatingPoint, Rate};
pub use population::{Baseline, Personal, Population, Ring, Unadapted};
pub use ranges::Ranges;
pub use recentred::Recentred;
pub use running::{LiveRow, Running};
pub use scoring::{Adaptation, Adapting, Alone, Assessment};
pub use search::{Candidate, Search, Searched};
pub use smoothing::{Smoothing, Transitions};
pub use trained::{Trained, TrainedOn};
pub use {classify, evaluate, learn_core, reduce};
