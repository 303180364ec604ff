/// Why a job failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Two things were asked for that cannot go together.
    #[error("{0} cannot go with {1}; ask for one or the other")]
    Conflict(&'static str, &'static str),
    /// Statistics of sleep were asked of a model whose classes are something else.
    #[error("statistics are for a model whose classes are stages of sleep, with wake among them")]
    NotSleep,
    /// An evaluation was given no recipe.
    #[error("there is no recipe to evaluate; give at least one")]
    NoRecipe,
    /// These classes are annotated, and are too brief to be any window's.
    #[error(
        "no window has the annotated class {}, so a model could never find it; use shorter windows under \
         [segments], or choose the classes that you want",
        learn_core::list(.0)
    )]
    LostClasses(Vec<String>),

    /// These features of a table hold its labels.
    #[error(
        "these features are the label in another form: {}. A model would learn to read them, and fail on \
         new rows; remove them from the table",
        learn_core::list(.0)
    )]
    LabelInFeatures(Vec<String>),

    /// Adaptation was asked of a recipe that normalises per speaker.
    #[error("per-speaker normalisation already adapts to each person; use only one of the two")]
    AlreadyPersonal,

    /// A baseline was given to a model that is already one person's.
    #[error("this model is already adapted; give the baseline to the model that it came from")]
    AlreadyAdapted,
    /// A baseline's recordings are all labelled as other classes.
    #[error(
        "these recordings are labelled, and none as `{0}`; give the person's recordings of that class"
    )]
    NoBaselineRows(String),
    /// A conversation was asked of a model that normalises per speaker.
    #[error(
        "this model normalises per speaker, so it would call a person who is always sad neutral; train one \
         without that, and give it a baseline"
    )]
    ErasesMoods,
    /// A conversation's baseline has no model to adapt, or no calm speech to adapt it on.
    #[error("a baseline adapts a model to someone's calm speech; give both of those")]
    NothingForBaseline,
    /// Calm speech was given under a name that is nobody's, or several people's.
    #[error("calm speech is given for `{0}`; name exactly one of {all}", all = learn_core::list(.1))]
    WhoseCalm(String, Vec<String>),
    /// The model does not know how people differ.
    #[error(
        "this model cannot be adapted; train it with this release, on at least four named subjects who \
         each have several rows of several classes, with every class in two of them, and 50 classes at most. \
         A model of covariances needs only one session with a mix of classes"
    )]
    NoPopulation,
    /// A model was to be adapted on the recordings of all these people.
    #[error("these recordings are of {}, and a model is adapted to one person; give only one person's", learn_core::list(.0))]
    SeveralPeople(Vec<String>),
    /// These recordings' numbers are plainly in another unit than the training recordings'.
    #[error("{}", learn_core::Skipped::summary(.0))]
    OtherUnit(Vec<learn_core::Skipped>),
    /// A timeline's windows were set for a model that has segments.
    #[error("this model cuts its own windows; give no window or step")]
    OwnWindows,
    /// Utterances were asked of a model that has segments, or is not one of audio.
    #[error("utterances need a model that was trained on whole clips of audio")]
    NoUtterances,
    /// A timeline's window was not set, and the model suggests none.
    #[error("this model does not know how long its recordings were; give a window's length")]
    NoWindow,
    /// A timeline's step is longer than its window.
    #[error("a step of {} s would leave gaps between windows of {} s", .0.step, .0.window)]
    Gaps(prepare::SlidingWindows),
    /// A live signal cannot be read or measured.
    #[error("the stream: {0}")]
    Stream(extract::Fault),
    /// An input cannot be used, or does not suit the recipe.
    #[error(transparent)]
    Extract(#[from] extract::Error),
    /// A recipe is wrong.
    #[error(transparent)]
    Recipe(#[from] recipe::Error),
    /// A plan cannot run live.
    #[error(transparent)]
    Prepare(#[from] prepare::Error),
    /// The rows could not be split or scored.
    #[error(transparent)]
    Evaluate(#[from] evaluate::Error),
    /// A step or classifier failed.
    #[error(transparent)]
    Learn(#[from] learn_core::Error),
    /// A file could not be saved or loaded.
    #[error(transparent)]
    Store(#[from] store::Error),
}
