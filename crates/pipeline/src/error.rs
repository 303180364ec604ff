use recipe::Problem as RecipeProblem;

/// Why a job failed. [`remedies`](Self::remedies) tells which of a caller's choices could help.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A recipe is unknown or wrong.
    #[error(transparent)]
    Recipe(#[from] recipe::Error),
    /// A table was extracted by a recipe that measures something else than the one given.
    #[error(
        "the table was extracted by {table}, and {recipe} measures something else; give the \
         recordings, or leave out the recipe's features"
    )]
    OtherRecipe {
        /// The name of the table's recipe.
        table: String,
        /// The name of the one given.
        recipe: String,
    },
    /// An evaluation was given no recipe.
    #[error("there is no recipe to evaluate; give at least one")]
    NoRecipe,
    /// The corpus with this name is among the inputs twice.
    #[error("{0} is given twice; give each corpus once")]
    RepeatedCorpus(String),
    /// The corpus with this name has none of the classes that were chosen.
    #[error("{0} has none of the chosen classes; leave it out, or rename its classes to match")]
    NoWantedClass(String),
    /// These classes are annotated, and are too brief to be any window's.
    #[error(
        "no window has the annotated class {}, so a model could never find it; use shorter windows under \
         [segments], or choose the classes that you want",
        learn_core::list(.0)
    )]
    LostClasses(Vec<String>),
    /// One of several corpora cannot be used.
    #[error("{name}: {cause}")]
    InCorpus {
        /// Its name.
        name: String,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// One modality cannot be measured.
    #[error("in the modality `{name}`: {cause}")]
    InModality {
        /// Its name.
        name: String,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// No recording has a file for any of these modalities.
    #[error(
        "no recording has a file for `{}`; give a manifest with a column of files under each \
         modality's name, or one recording as NAME=FILE for each",
        .0.join("` or `")
    )]
    NoFilesOf(Vec<String>),
    /// This was asked of a recipe or a model that has modalities.
    #[error(
        "{0} is for one modality, and this recipe has several; their channels, rates and features are set in the recipe, before training"
    )]
    NotForFusion(&'static str),

    /// Inputs were named as modalities, for a recipe or a model that has none.
    #[error(
        "NAME=FILE gives a modality's file, and {0} has no modalities; give the file alone, or a recipe such as speech-face"
    )]
    NoModalities(String),
    /// Adaptation was asked of a recipe that normalises per speaker.
    #[error(
        "per-speaker normalisation already adapts to each person; leave out that, or adaptation"
    )]
    AlreadyPersonal,

    /// Coupling was asked of segments that overlap, or that give columns of their own.
    #[error(
        "coupling needs plain epochs that do not overlap; take step, balance, rhythm and template out of the recipe's [segments]"
    )]
    NotEpochs,
    /// Coupling was asked of channels among which this one has another rate.
    #[error("`{0}` has another rate than the first channel; choose channels that share one")]
    SlowerChannel(String),
    /// The model does not know how people differ.
    #[error(
        "this model cannot be adapted; train it with this release, on at least four named subjects who \
         each have several rows of several classes, with every class in two of them, and 50 classes at most"
    )]
    NoPopulation,
    /// A model was to be adapted on the recordings of all these people.
    #[error("these recordings are of {}, and a model is adapted to one person; give one's alone", learn_core::list(.0))]
    SeveralPeople(Vec<String>),
    /// A table was not measured as the training rows were.
    #[error(
        "the table was extracted with other settings than the training rows; give the recordings, \
         or extract them with the same recipe and rate"
    )]
    OtherSettings,
    /// Recordings were given where only a table will do.
    #[error(
        "the training rows came from another tool's feature table, so recordings cannot be measured \
         alike; give a table with the same columns"
    )]
    NeedsTable,
    /// A table was given for this purpose, which only recordings will serve.
    #[error("{0} needs recordings, and this is a feature table")]
    NeedsRecordings(&'static str),
    /// Another rate was asked for than this one, at which the training rows were measured.
    #[error("the model works at {0} Hz, and resamples to that by itself; ask for no other rate")]
    FixedRate(f64),
    /// These recordings' numbers are plainly in another unit than the training recordings'.
    #[error("{}", learn_core::Skipped::summary(.0))]
    OtherUnit(Vec<learn_core::Skipped>),
    /// The table lacks values, as this says, and no step fills them in.
    #[error("{0} Fill them in, or train with an `impute` step first.")]
    MissingValues(String),
    /// The encoder's weights have changed since training.
    #[error("the encoder's weights are not those that the model was trained with")]
    OtherWeights,
    /// A timeline's windows were set for a model that has segments.
    #[error("this model cuts its own windows; give no window or step")]
    OwnWindows,
    /// Utterances were asked of a model that has segments, or is not one of audio.
    #[error("utterances need a model that was trained on whole clips of audio alone")]
    NoUtterances,
    /// A timeline's window was not set, and the model suggests none.
    #[error("this model does not know how long its recordings were; give a window's length")]
    NoWindow,
    /// A timeline's step is longer than its window.
    #[error("a step of {} s would leave gaps between windows of {} s", .0.step, .0.window)]
    Gaps(prepare::SlidingWindows),
    /// A live signal cannot be read or measured.
    #[error("the stream: {0}")]
    Stream(corpus::Fault),
    /// An input or an output's name cannot be used.
    #[error(transparent)]
    Input(#[from] corpus::InputError),
    /// The recordings have no channels, rate or unit in common.
    #[error(transparent)]
    Prepare(#[from] prepare::Error),
    /// A step or classifier failed.
    #[error(transparent)]
    Learn(#[from] learn_core::Error),
    /// The rows could not be split or scored.
    #[error(transparent)]
    Evaluate(#[from] evaluate::Error),
    /// A file could not be saved or loaded.
    #[error(transparent)]
    Store(#[from] store::Error),
}

impl Error {
    pub(crate) fn in_modality(self, name: &str) -> Self {
        if name.is_empty() {
            return self;
        }
        Self::InModality { name: name.into(), cause: self.into() }
    }

    pub(crate) fn in_recipe(name: &str, problem: impl Into<RecipeProblem>) -> Self {
        recipe::Error::new(name, problem).into()
    }
}
