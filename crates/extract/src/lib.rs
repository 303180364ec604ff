//! Recordings to a feature table, as a recipe asks.
//!
//! An [`Input`] is recordings or a saved table. A [`Featuriser`] measures each of a recipe's
//! modalities on it, with any degraded copies and through any cache, and joins their rows into a
//! [`Dataset`]. A corpus can be measured in [shards](Options::shard), which give the same dataset.
//!
//! ```no_run
//! use extract::Input;
//! use extract::recipe::Recipe;
//!
//! let dataset = Input::at("recordings")?.dataset(&Recipe::built_in("classic")?)?;
//! dataset.save("features.csv")?;
//! # Ok::<(), extract::Error>(())
//! ```

mod batch;
mod channels;
mod cleaning;
mod clips;
mod corpora;
mod dataset;
mod epochs;
mod error;
mod featuriser;
mod following;
mod gathered;
mod input;
mod join;
mod measurer;
mod options;
mod planned;
mod rows;
mod selection;
mod shard;
mod stand_ins;
mod suitability;
mod talking;
mod trial;

pub use batch::rows_of_all;
pub use channels::{triggers_for, unpacker_for};
pub use cleaning::Cleaned;
pub use clips::for_each_clip;
pub use corpora::{Corpora, Rosters};
pub use corpus::{NO_PROGRESS, Progress};
pub use dataset::Dataset;
pub use epochs::{EpochPlan, Epoched};
pub use error::{BadFile, Error, Fault, ShardProblem};
pub use featuriser::Featuriser;
pub use input::{Contents, Input};
pub use options::{Options, Purpose};
pub use signal_io::LiveTriggers;
pub use stand_ins::StreamChannels;
pub use talking::{
    Clipping, NamedFile, Speakers, calm_speech, hear_all, heard_in_order, ids_in_order,
};
pub use {corpus, dsp_core, evaluate, learn_core, prepare, recipe, store, talk};
