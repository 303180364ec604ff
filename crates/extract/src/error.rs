use std::path::PathBuf;

use corpus::Layout;
use learn_core::{Finding, Skipped, list};
use store::Shard;

/// Why an input could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The only thing that could label the recordings is their folders, which are people's.
    #[error(
        "the folders are named like people, so they are not taken for classes; say with a pattern where \
         the class stands in a path"
    )]
    FoldersArePeople,
    /// The corpus could not be listed.
    #[error(transparent)]
    Listing(#[from] corpus::Error),
    /// A file could not be saved or loaded.
    #[error(transparent)]
    Store(#[from] store::Error),
    /// The names or values do not make a table.
    #[error(transparent)]
    Learn(#[from] learn_core::Error),
    /// A class that was asked for gave no rows.
    #[error("{}{}", describe_absent(cause), String::from_iter(notes.iter().map(|note| format!("\n{}", note.message))))]
    AbsentClass {
        /// The error that names the class.
        cause: learn_core::Error,
        /// The notes on the recordings, which often say why.
        notes: Vec<Finding>,
    },
    /// Some recordings cannot be used.
    #[error("{}", describe_bad_files(files, *total))]
    BadFiles {
        /// Every recording that cannot be used.
        files: Vec<BadFile>,
        /// The number of recordings, good and bad.
        total: usize,
    },
    /// One of a recording's files is stamped in UTC, and another in no stated zone.
    #[error(
        "{id}: `{modality}` starts {minutes:.0} minutes from its other files, and only some are stamped in \
         UTC; give the local zone, such as +01:00, in the manifest's `utc_offset` column"
    )]
    UnknownZone {
        /// The recording's id.
        id: String,
        /// The modality that starts at another time.
        modality: String,
        /// How much later it starts, if the zones are the same.
        minutes: f64,
    },
    /// The recordings gave no labelled row. The notes on them say why.
    #[error("no recording gives a labelled row{}", String::from_iter(.0.iter().map(|note| format!("\n{}", note.message))))]
    NoRows(Vec<Finding>),
    /// The list of inputs is empty.
    #[error("no input was given")]
    NoInput,

    /// This modality's table does not name its rows.
    #[error(
        "the table for `{0}` has no ids to be joined by; call the column that names its rows `id`"
    )]
    NoIds(String),

    /// No row is in two of the modalities' tables. Here is an id from each.
    #[error("the modalities have no row in common ({}); give them the same ids and windows", .0.join(", "))]
    NothingShared(Vec<String>),
    /// One of several inputs is not a shard that goes with the others.
    #[error("{}: {problem}", path.display())]
    Shard {
        /// The path of that input.
        path: PathBuf,
        /// What is wrong with it.
        problem: ShardProblem,
    },
    /// Some shards were not given.
    #[error("these shards are missing: {}; give all {count}", list(missing))]
    MissingShards {
        /// The first thousand missing shards.
        missing: Vec<Shard>,
        /// The number of shards in all.
        count: usize,
    },
    /// There are more shards than recordings.
    #[error("{recordings} recordings cannot fill {count} shards")]
    EmptyShards {
        /// The number of recordings.
        recordings: usize,
        /// The number of shards.
        count: usize,
    },
    /// Tables that are to be scored on the same folds have different rows.
    #[error(
        "the recipes cut the recordings into different rows, so they cannot share folds; evaluate \
         each alone"
    )]
    DifferentRows,
    /// Repetitions were to be averaged, and the rows are no epochs.
    #[error("only epochs around cues have repetitions to average; use a recipe such as erp")]
    NoCues,
    /// A recipe is unknown or wrong.
    #[error(transparent)]
    Recipe(#[from] recipe::Error),
    /// A table was extracted by a recipe that measures something else than the one given.
    #[error(
        "the table was extracted by {table}, and {recipe} as it is now measures something else; give the \
         recordings, or leave out the recipe's features"
    )]
    OtherRecipe {
        /// The name of the table's recipe.
        table: String,
        /// The name of the one given.
        recipe: String,
    },
    /// The corpus with this name is among the inputs twice.
    #[error("{0} is given twice; give each corpus once")]
    RepeatedCorpus(String),
    /// The corpus with this name has none of the classes that were chosen.
    #[error("{0} has none of the chosen classes; leave it out, or rename its classes to match")]
    NoWantedClass(String),
    /// One of several corpora cannot be used.
    #[error("{name}: {cause}")]
    InCorpus {
        /// The corpus's name.
        name: String,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// One modality cannot be measured.
    #[error("in the modality `{name}`: {cause}")]
    InModality {
        /// The modality's name.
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
    /// The named operation is for one modality, and the recipe or model has several.
    #[error(
        "{0} is for one modality, and this recipe has several; their channels, rates and features are set in the recipe, before training"
    )]
    NotForFusion(&'static str),
    /// An input of this many recordings was to be cleaned.
    #[error(
        "cleaning is for one continuous recording, and this input has {0} recordings or epochs; give one"
    )]
    SeveralToClean(usize),
    /// Inputs were named as modalities, for a recipe or a model that has none.
    #[error(
        "NAME=FILE gives a modality's file, and {0} has no modalities; give the file alone, or a recipe such as speech-face"
    )]
    NoModalities(String),
    /// Coupling was asked of segments that overlap.
    #[error("coupling needs epochs that do not overlap; take step out of the recipe's [segments]")]
    NotEpochs,
    /// Coupling was asked of channels among which this one has another rate.
    #[error("`{0}` has another rate than the first channel; choose channels that share one")]
    SlowerChannel(String),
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
    /// The table has missing values, which the text describes, and no step fills them in.
    #[error("{0} Fill them in, or train with an `impute` step first.")]
    MissingValues(String),
    /// Some rows of a table lack one of these modalities, and the recipe has one learner for all.
    #[error("some rows lack one of the table's modalities, {}; give a recipe that fuses those", list(.0))]
    Unfused(Vec<String>),
    /// The encoder's weights have changed since training.
    #[error("the encoder's weights are not those that the model was trained with")]
    OtherWeights,
    /// The recordings have no channels, rate or unit in common.
    #[error(transparent)]
    Prepare(#[from] prepare::Error),
    /// The rows could not be split or scored.
    #[error(transparent)]
    Evaluate(#[from] evaluate::Error),
    /// A table's degraded copies were made with other settings than the recipe's.
    #[error(
        "the table's degraded copies were made with other settings than {0}'s; give the recipe that it was extracted with, or ask for no copies"
    )]
    OtherCopies(String),
    /// A file of turns cannot be used.
    #[error("{}: {cause}", path.display())]
    Turns {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: signal_io::Error,
    },
    /// Speakers were to be told in two ways.
    #[error("turns cannot go with voices, since each says who speaks; give one or the other")]
    TurnsAndVoices,
    /// This person's calm speech is several people's, or is all music.
    #[error("the calm speech of `{0}` must be some sentences by them alone, and no held vowel")]
    NoCalmSpeech(String),
    /// One recording is the sample of two people.
    #[error("`{0}` and `{1}` have the same sample; give each a recording of their own voice")]
    SameSample(String, String),
    /// The samples of the voices cannot be used.
    #[error(transparent)]
    Voices(#[from] speakers::Error),
    /// Utterances were asked of a recipe that cuts its own segments, or does not take audio.
    #[error("utterances need audio, and a recipe that measures whole clips")]
    NoUtterances,
}

impl Error {
    /// The failure of a job that reads only `entry`.
    pub fn in_file(entry: &corpus::Entry, cause: Fault) -> Self {
        Self::BadFiles { files: vec![BadFile { id: entry.blamed(), cause }], total: 1 }
    }

    /// Attributes the error to the modality with this `name`. A recipe's only modality is not
    /// mentioned.
    pub(crate) fn in_modality(self, name: &str) -> Self {
        if name.is_empty() {
            return self;
        }
        Self::InModality { name: name.into(), cause: self.into() }
    }
}

fn describe_bad_files(files: &[BadFile], total: usize) -> String {
    let lines = Skipped::by_cause(&Vec::from_iter(files.iter().map(Skipped::from)));
    let lines: String = lines.iter().map(|line| format!("\n  {line}")).collect();
    let advice = if files.len() < total { "\nMend, remove or skip them." } else { "" };
    format!("{} of {total} recordings cannot be used:{lines}{advice}", files.len())
}

/// What can be wrong with a shard.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ShardProblem {
    /// One of several inputs is a corpus or a recording.
    #[error(
        "it is not a feature table, and only shards can be given together; list recordings in a \
         manifest"
    )]
    NotATable,
    /// One of several tables is not a shard.
    #[error("several inputs must all be shards of one table, each with its .bispec.json beside it")]
    NotAShard,
    /// The shard's features differ from those of this other shard.
    #[error(
        "it was extracted with other settings than {}; extract every shard with one recipe and rate",
        .0.display()
    )]
    OtherSettings(PathBuf),
    /// The shard is not part of the same whole as this other shard.
    #[error(
        "it is cut from other recordings or classes than {}, or into another number of shards",
        .0.display()
    )]
    OtherCorpus(PathBuf),
    /// An earlier input is the same shard.
    #[error("shard {0} is given twice")]
    Repeated(Shard),
}

impl ShardProblem {
    pub(crate) fn at(self, path: &std::path::Path) -> Error {
        Error::Shard { path: path.into(), problem: self }
    }
}

/// Why one recording gives no rows.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The recording cannot be read.
    #[error(transparent)]
    Read(#[from] corpus::Fault),
    /// The recording cannot be cleaned, cut or measured.
    #[error(transparent)]
    Prepare(#[from] prepare::Error),
    /// No file or channel of the recording suits any of the recipe's modalities.
    #[error(
        "it has no file or channel of any of the recipe's modalities; check the channels' names"
    )]
    NoModality,
    /// The recording lacks the modality with this name, in which the beats are found.
    #[error("it has no file or channel of `{0}`, in which the beats are found")]
    NoBeats(String),
    /// A stream names no channels, and has another number of them than the model.
    #[error(
        "its frames have {found} unnamed channels, and the model needs {needed}; for raw samples, state \
         the number after the format, as in `f32le:{needed}`, or else choose the channels"
    )]
    StreamWidth {
        /// The stream's number of channels.
        found: usize,
        /// The model's.
        needed: usize,
    },
    /// The recording marks these channels as bad, and the model needs them.
    #[error(
        "the model needs channels that it marks as bad: {}; train without them, or choose them by name \
         to use them anyway",
        .0.join(", ")
    )]
    BadChannels(Vec<String>),
    /// The recording's path gives no label under this layout.
    #[error("no label was found for it ({0} layout)")]
    NoLabel(Layout),
    /// Nothing labels the recording or its segments.
    #[error(
        "it has no label, and no annotations that the recipe can use: beats, or spans that last"
    )]
    NoLabelOrAnnotations,
    /// The recording's only labels are instants, and the recipe cuts windows.
    #[error(
        "its events have no duration, so they label no window; cut segments of the kind \"events\", as \
         the recipe `imagery` does"
    )]
    OnlyInstants,
    /// The recording's labels would come from the file of this name, which `predict` wrote.
    #[error(
        "its labels would come from {0}, which holds a model's predictions; move that file away, or \
         if someone has checked them, save them as a table of onset, duration and label"
    )]
    PredictedLabels(String),
    /// Its speakers cannot be told.
    #[error(transparent)]
    Speakers(speakers::Error),
    /// No turns are its own.
    #[error(
        "{} does not say which turns are its own (it has those of {}); name each recording in the file, or \
         give a folder with a file of the same name for each",
        path.display(),
        if listed.is_empty() { "none".into() } else { list(listed) }
    )]
    NoTurns {
        /// The file or folder of turns.
        path: PathBuf,
        /// The recordings that it names.
        listed: Vec<String>,
    },
    /// One speaker's name was given to several channels, or one channel was chosen twice.
    #[error("`{0}` is chosen twice among its channels; give each channel one name of its own")]
    ChannelTwice(String),
    /// Speech was sought in a signal of this rate.
    #[error("at {0} Hz it is not speech, which needs at least 8000 Hz")]
    NotAudio(f64),
}

impl From<signal_io::Error> for Fault {
    fn from(error: signal_io::Error) -> Self {
        Self::Read(error.into())
    }
}

impl From<speakers::Error> for Fault {
    fn from(error: speakers::Error) -> Self {
        match error {
            speakers::Error::Signal(cause) => Self::Prepare(cause.into()),
            other => Self::Speakers(other),
        }
    }
}

impl From<dsp_core::Error> for Fault {
    fn from(error: dsp_core::Error) -> Self {
        Self::Read(error.into())
    }
}

/// A recording that cannot be used.
#[derive(Debug)]
pub struct BadFile {
    /// Its path inside the corpus.
    pub id: String,
    /// What is wrong with it.
    pub cause: Fault,
}

impl BadFile {
    /// `files`, each with `prefix` before its id.
    pub(crate) fn prefixed(files: Vec<Self>, prefix: &str) -> impl Iterator<Item = Self> {
        files.into_iter().map(move |file| Self { id: format!("{prefix}{}", file.id), ..file })
    }
}

impl From<&BadFile> for Skipped {
    fn from(file: &BadFile) -> Self {
        Self { id: file.id.clone(), cause: file.cause.to_string() }
    }
}

impl From<BadFile> for Skipped {
    fn from(file: BadFile) -> Self {
        Self::from(&file)
    }
}

/// Only the wanted classes were measured, so the rows cannot tell which others there are.
fn describe_absent(cause: &learn_core::Error) -> String {
    match cause {
        learn_core::Error::UnknownClass { class, .. } => {
            format!(
                "there is no class `{class}` among the segments; check it against the annotations"
            )
        }
        other => other.to_string(),
    }
}
