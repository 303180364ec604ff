//! Recipes, and the wiring from recordings to scores.
//!
//! ```no_run
//! use evaluate::Splits;
//! use pipeline::{Input, Options, Recipe};
//!
//! let recipe = Recipe::load("paper-voiced")?;
//! let input = Input::open("ravdess".as_ref(), &Options::default())?.labelled()?;
//! let dataset = input.dataset(&recipe, &|_done, _total| {})?;
//! let splits = Splits::new(&dataset.table, None, 0)?;
//! println!("{}", dataset.evaluate(&recipe, &splits)?.evaluation.scores.uar);
//! # Ok::<(), pipeline::Error>(())
//! ```

mod dataset;
mod error;
mod extract;
mod feature_set;
mod input;
mod inspect;
mod learner;
mod recipe;
mod signal;
mod split_file;

pub use dataset::{Dataset, Origin, Run};
pub use error::{BadFile, Error};
pub use extract::Extraction;
pub use feature_set::FeatureSet;
pub use input::{Input, Options, Recordings};
pub use inspect::{Count, Seconds, Summary};
pub use learner::{FittedLearner, Learner};
pub use recipe::Recipe;
pub use signal::{ChannelChoice, ChannelRule, SignalSettings};
pub use split_file::parse_cv;

/// Told how many of a job's items are done, and how many there are. Any thread may call it.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);
