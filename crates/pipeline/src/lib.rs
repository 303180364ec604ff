//! Recipes, and the wiring from recordings to scores and models.
//!
//! ```no_run
//! use pipeline::{Input, Options, Recipe};
//!
//! let recipe = Recipe::load("paper-voiced")?;
//! let input = Input::open("ravdess".as_ref(), &Options::default())?.labelled();
//! let dataset = input.dataset(&recipe, &|_done, _total| {})?;
//! let splits = dataset.splits(None, 0)?;
//! println!("{}", dataset.evaluate(&recipe, &splits, false)?.evaluation.scores.uar);
//! # Ok::<(), pipeline::Error>(())
//! ```

mod cache;
mod dataset;
mod error;
mod excerpt;
mod explore;
mod extract;
mod extraction;
mod feature_set;
mod input;
mod input_table;
mod inspect;
mod learner;
mod measure;
mod model;
mod normalise;
mod options;
mod recipe;
mod resolve;
mod run;
mod shard;
mod signal;

pub use dataset::{Dataset, Facts, Origin};
pub use error::{BadFile, Error};
pub use extraction::Extraction;
pub use feature_set::FeatureSet;
pub use input::{Input, Recordings};
pub use inspect::{Count, Seconds, Summary};
pub use learner::{FittedLearner, Learner};
pub use model::{Model, Prediction, TrainedOn};
pub use normalise::Normalise;
pub use options::Options;
pub use recipe::{Grid, Recipe, split_parts};
pub use run::{Run, parse_cv};
pub use shard::Shard;
pub use signal::{ChannelChoice, ChannelRule, SignalSettings};

/// Told how many of a job's items are done, and how many there are. Any thread may call it.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);
