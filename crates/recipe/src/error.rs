use crate::settings::{Mistake, Position, suggest};

/// A recipe that is unknown or wrong.
#[derive(Debug, thiserror::Error)]
#[error("{name}: {problem}")]
pub struct Error {
    /// The recipe's name or path, or the text that was to replace a part of it.
    pub name: String,
    /// What is wrong with it.
    pub problem: Box<Problem>,
}

impl Error {
    /// Blames the recipe or the text with this `name`.
    pub fn new(name: &str, problem: impl Into<Problem>) -> Self {
        Self { name: name.into(), problem: Box::new(problem.into()) }
    }
}

/// What can be wrong with a recipe.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The recipe is neither built in nor a file.
    #[error("no such recipe or file; {}", suggest(given, built_in))]
    Unknown {
        /// The name given.
        given: String,
        /// The built-in recipes' names.
        built_in: Vec<String>,
    },
    /// The recipe measures nothing.
    #[error("it has no [[features]], so it can only be used on a feature table")]
    NoFeatures,
    /// The recipe would report on a voice that its own steps have changed.
    #[error(
        "the steps `equalise` and `mask` would falsify the `voice` report; measure `voice` alone, or \
         in a recipe without them"
    )]
    AlteredVoice,
    /// An entry under `[search]` is wrong.
    #[error("{}{cause}", position.map_or(String::new(), |position| format!("{position}: ")))]
    Search {
        /// The part or setting that the entry names.
        key: String,
        /// Where it stands, if the recipe is from a file.
        position: Option<Position>,
        /// What is wrong with it.
        cause: Box<Problem>,
    },
    /// A search names a step that the recipe lacks.
    #[error("the recipe has no part `{given}`; {}", suggest(given, parts))]
    NoPart {
        /// The name given.
        given: String,
        /// The parts that can be searched.
        parts: Vec<String>,
    },
    /// A key stands where it would do nothing.
    #[error("`{key}` belongs {place}")]
    Misplaced {
        /// The key.
        key: &'static str,
        /// Where it may stand.
        place: &'static str,
    },
    /// A modality is `like` a built-in recipe, and has settings too.
    #[error(
        "`like` takes a whole built-in recipe, so only `file` may stand beside it; to change a setting, copy that recipe here"
    )]
    MoreThanLike,
    /// One modality is wrong.
    #[error("in the modality `{name}`: {cause}")]
    InModality {
        /// The modality's name.
        name: String,
        /// What is wrong with it.
        cause: Box<Problem>,
    },
    /// This feature set describes events, and the recipe cuts none.
    #[error(
        "the feature set `{0}` describes events, such as beats; set kind = \"events\" under [segments]"
    )]
    NeedsEvents(&'static str),
    /// The recipe has the `runs` set without `template`. Runs of early beats are found by their
    /// likeness to the template.
    #[error("the feature set `runs` needs the feature set `template` too; add that")]
    RunsWithoutTemplate,
    /// Two modalities are like built-in recipes that cut different segments.
    #[error(
        "its modalities are like recipes that cut different segments; say under [segments] how to cut all of them"
    )]
    UnlikeSegments,
    /// The feature sets of a recipe that has modalities were to be replaced.
    #[error(
        "replacing the feature sets is for one modality, and this recipe has several; set them in the recipe"
    )]
    FeaturesOfModalities,
    /// A key or value cannot be read.
    #[error(transparent)]
    Syntax(#[from] Mistake),
    /// A setting for the channels, the cleaning or the segments is out of range.
    #[error(transparent)]
    Prepare(#[from] prepare::Error),
    /// A setting for the degraded copies is out of range, or does not suit the recordings.
    #[error(transparent)]
    Augment(#[from] augment::Error),
    /// A feature set's setting is out of range.
    #[error(transparent)]
    Features(#[from] dsp_core::Error),
    /// A step's, the classifier's or the search's setting is out of range.
    #[error(transparent)]
    Learner(#[from] learn_core::Error),
}

impl Problem {
    pub(crate) fn in_modality(self, name: &str) -> Self {
        Self::InModality { name: name.into(), cause: self.into() }
    }
}
