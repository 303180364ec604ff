//! The wiring from recordings to scores, models and decisions.
//!
//! Each job is one call. [`Input::dataset`] extracts, and an [`Experiment`] evaluates, audits or
//! trains. A [`Model`] [predicts](Model::predict), [adapts](Model::adapt), or opens a live [`Stream`].
//!
//! ```no_run
//! use pipeline::{Experiment, Input, Recipe};
//!
//! let inputs = [Input::at("ravdess")?];
//! let recipe = Recipe::built_in("paper-voiced")?;
//! println!("{}", Experiment::new(&inputs).evaluate(&[recipe.clone()])?.mean_uar());
//!
//! let (model, ..) = Experiment::new(&inputs).train(&recipe)?;
//! let decisions = model.predict(&Input::at("new.wav")?)?.decisions;
//! println!("{}", decisions.classes[decisions.rows[0].class]);
//! # Ok::<(), pipeline::Error>(())
//! ```

mod adaptation;
mod conversation;
mod error;
mod experiment;
pub mod explore;
mod predictor;
mod request;
mod stream;
mod trained_model;

pub use adaptation::Adapted;
pub use conversation::{ConversationRequest, Followed};
pub use error::Error;
pub use experiment::Experiment;
pub use extract::{Dataset, Input, NO_PROGRESS, Options, Progress};
pub use outcome::{Outcome, Outcomes, Ranked, Run};
pub use predictor::{Predicted, Predictor};
pub use recipe::{Extraction, FeatureSet, Overrides, Recipe};
pub use request::PredictRequest;
pub use store::load_recipe;
pub use stream::Stream;
pub use trained_model::Model;
pub use {
    classify, cluster, corpus, dsp_core, evaluate, extract, learn_core, model, prepare, recipe,
    reduce, store, talk,
};
