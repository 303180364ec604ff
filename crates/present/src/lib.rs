//! A pipeline's results as reports and files, the same for the command and for Python.
//!
//! ```no_run
//! use pipeline::{Input, Model, Options, Predictor};
//! use present::PredictionFile;
//!
//! let model = Model::load("sleep.json".as_ref())?;
//! let night = Input::open("night.edf".as_ref(), &Options::default())?;
//! let file = PredictionFile::parse("stages.edf")?;
//! file.check(&[], &[&night])?;
//! file.write(&Predictor::new(&model).predict(&[&night], &|_, _| {})?)?;
//! # Ok::<(), present::Error>(())
//! ```

pub mod cleaning;
mod clips;
mod clusters;
pub mod contours;
pub mod conversation;
pub mod coupling;
mod error;
mod evaluation;
mod figures;
pub mod files;
mod gains;
mod held_out;
mod prediction_files;
pub mod predictions;
mod remedy;
mod result_list;
mod waves;

pub use clips::{check_clip_folder, save_clips};
pub use clusters::{add_cluster_figures, write_clusters};
pub use error::Error;
pub use evaluation::{EvaluationPage, add_recipe};
pub use figures::save_figures;
pub use held_out::held_out_rows;
pub use prediction_files::PredictionFile;
pub use remedy::{Blame, Remedy, blame, remedies};
pub use result_list::RESULT_LIST;
pub use {pipeline, report};

/// Gives findings as people are shown them: each with the option or keyword that it speaks of.
pub type Advise = fn(&[learn_core::Finding]) -> Vec<learn_core::Finding>;
