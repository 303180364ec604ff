//! Recipes, and the wiring from recordings to scores and models.
//!
//! Each job is one call: [`Input::dataset`] extracts, an [`Experiment`] evaluates, audits or trains,
//! and a [`Predictor`] classifies, as a [`Stream`] does live. The steps of an evaluation can also be taken one by one:
//!
//! ```no_run
//! use pipeline::{Input, Options, Recipe};
//!
//! let recipe = Recipe::built_in("paper-voiced")?;
//! let input = Input::open("ravdess".as_ref(), &Options::default())?.labelled();
//! let dataset = input.dataset(&recipe, &|_done, _total| {})?;
//! let splits = dataset.splits(None, 0)?;
//! println!("{}", dataset.evaluate(&recipe, &splits, false)?.evaluation.scores.uar);
//! # Ok::<(), pipeline::Error>(())
//! ```

mod adaptation;
mod applying;
mod clips;
mod corpora;
mod dataset;
mod epochs;
mod error;
mod experiment;
mod explore;
mod extraction;

mod featuriser;
mod input;
mod predictor;

mod remedy;
mod stream;
mod trained_model;

pub use adaptation::Adapted;
pub use corpus::{Options, Progress};
pub use dataset::{Dataset, Run};
pub use epochs::Epoched;
pub use error::Error;
pub use experiment::{Experiment, Outcome, Outcomes, Ranked};
pub use extraction::Extraction;

pub use input::Input;
pub use predictor::{Predicted, Predictor};
pub use recipe::{self, FeatureSet, Overrides, Recipe};
pub use remedy::Remedy;
pub use stream::Stream;
pub use trained_model::Model;
pub use {
    classify, cluster, corpus, dsp_core, evaluate, learn_core, model, prepare, reduce, store,
};
pub use {features_classic, features_hos, features_neural};
