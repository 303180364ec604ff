use std::path::PathBuf;

use corpus::Pattern;
use learn_core::name_key;

use crate::Shard;

/// How to read an input.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Where labels and subjects stand in the paths.
    pub pattern: Option<Pattern>,
    /// The classes to keep. If empty, all are kept.
    pub classes: Vec<String>,
    /// The rate of files that state none.
    pub rate: Option<f64>,
    /// The rate to work at, in place of the recipe's.
    pub resample: Option<f64>,
    /// Whether to accept recordings below the working rate, though they lack its upper band.
    pub allow_upsample: bool,
    /// If set, each recording is cut into windows of this length and step, in seconds.
    pub timeline: Option<(f64, f64)>,
    /// Whether rows are for prediction, so that no annotation may place or label them.
    pub predicting: bool,
    /// Whether to go on without the recordings that cannot be used.
    pub skip_bad: bool,
    /// A folder in which each recording's features are kept, and looked for.
    pub cache: Option<PathBuf>,
    /// The file that holds this code, if it is not the running program. The cache is keyed by it.
    pub library: Option<PathBuf>,
    /// The part of the corpus to extract. Settings are still resolved from all of it.
    pub shard: Option<Shard>,
}

impl Options {
    pub(crate) fn wants(&self, class: &str) -> bool {
        self.classes.is_empty() || self.classes.iter().any(|own| name_key(own) == name_key(class))
    }
}
