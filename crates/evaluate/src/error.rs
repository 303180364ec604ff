use crate::list;

/// Why a table could not be split or scored.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text does not name a way to split.
    #[error(
        "`{0}` is not subjects:K, loso, kfold:K, loo, groups:NAME, sessions, within:K, column:NAME or split:FILE, with K at least 2"
    )]
    UnknownCv(String),
    /// No row has a class.
    #[error(
        "there are no labels; put each class in its own folder, describe the paths with a pattern, \
         or give a manifest or table with a `label` column. To label by annotations, use a recipe \
         with [segments], such as eeg, ecg or emg"
    )]
    NoLabels,
    /// Two corpora share fewer than two classes.
    #[error(
        "{name}: it has {}, and so shares fewer than two classes with {}; map them to the same names",
        test.join(", "),
        training.join(", ")
    )]
    FewSharedClasses {
        /// The corpus to be tested.
        name: String,
        /// The classes of the one to be trained on.
        training: Vec<String>,
        /// The classes of the corpus to be tested.
        test: Vec<String>,
    },
    /// A saved model knows too few of the rows' classes.
    #[error("the model's classes are {}, and these rows have {}; map them to the same names", model.join(", "), list(given))]
    NoClassOfModel {
        /// The model's classes.
        model: Vec<String>,
        /// The rows' classes.
        given: Vec<String>,
    },
    /// The corpus to be tested lacks some of the training columns.
    #[error("{name}: {cause}")]
    OtherColumns {
        /// The name of the corpus to be tested.
        name: String,
        /// The error that says which columns the corpus lacks.
        cause: learn_core::Error,
    },
    /// The corpus to be tested leaves nothing to train on.
    #[error("{name}: it holds a copy of every training row; test on other recordings")]
    CopyOfTraining {
        /// The name of the corpus to be tested.
        name: String,
    },
    /// Some rows lack a class or a subject.
    #[error("no {what} is known for {}; give each one, or leave those out", list(rows))]
    Incomplete {
        /// `label`, `subject` or `fold`.
        what: &'static str,
        /// The rows' ids.
        rows: Vec<String>,
    },
    /// There is nothing to tell apart.
    #[error("the only class is `{0}`, and at least two are needed; add or keep another")]
    OneClass(String),
    /// Every label is this number.
    #[error("every label is {0}, so there is nothing to predict")]
    OneNumber(f64),
    /// The labels are this many different numbers.
    #[error(
        "the labels are {0} different numbers, which look like measurements and not classes; take them \
         as numbers, put them in bins, or give each class a name"
    )]
    Measurements(usize),
    /// Rows overlap so much that a shuffled split has nothing to train on.
    #[error(
        "under {0}, every training row overlaps a tested one in time, so none can be learnt from; \
         hold out blocks of time with within:5, or cut shorter epochs"
    )]
    AllOverlap(String),
    /// A person has too few rows to be split.
    #[error(
        "within:{folds} needs two recordings of each person, or one with windows enough for {folds} \
         blocks and their gaps, and {subject} has neither; use fewer folds, or leave them out"
    )]
    TooLittleOfSubject {
        /// The person who has too few recordings or windows.
        subject: String,
        /// The number of folds asked for.
        folds: usize,
    },
    /// This person has a single class, so a model of their own could not be wrong.
    #[error(
        "the subject {0} has only one label, so a model of their own could not be wrong; hold out \
         whole subjects, or leave out such people"
    )]
    OneClassInSubject(String),
    /// The split needs sessions, and none is known.
    #[error(
        "no sessions are known; name them with a pattern or a `session` column, or split by within:5"
    )]
    NoSessions,
    /// This person's sessions cannot be held out.
    #[error(
        "the subject {0} has no class in two sessions, so no session can be both held out and learnt; \
         record the classes again in another session, hold out whole subjects, or leave this one out"
    )]
    NoClassInTwoSessions(String),
    /// This split needs subjects.
    #[error(
        "{0} needs subjects; name them with a pattern or a `subject` column, or split by kfold:5"
    )]
    NoSubjects(String),
    /// The split needs more subjects or recordings than there are.
    #[error(
        "{cv} needs at least {needed} {what}, and there are {found}; use fewer folds or more data"
    )]
    TooFew {
        /// The split asked for.
        cv: String,
        /// What is split.
        what: &'static str,
        /// How many are needed.
        needed: usize,
        /// How many there are.
        found: usize,
    },
    /// A given split does not fit the table.
    #[error("{name}: {problem}")]
    GivenSplit {
        /// The split's name.
        name: String,
        /// What is wrong with it.
        problem: SplitProblem,
    },
    /// Something that is for new people was asked for under a split that trains on those that it tests.
    #[error(
        "{what} is for new people, and {cv} trains on those that it tests; hold out whole subjects"
    )]
    NoNewPeople {
        /// What was asked for.
        what: &'static str,
        /// The split.
        cv: String,
    },
    /// Episodes were to be scored, and the rows are not windows.
    #[error(
        "episodes are made of windows, and these rows are whole recordings, beats or trials; use a \
         recipe that cuts windows, on long recordings that have annotations"
    )]
    NoWindows,
    /// Tables that are to be ranked differ on a row.
    #[error(
        "these tables have other features of the same rows, so they would be ranked, but they differ on \
         the {what} of `{id}`; correct it, or give each row an `id` that is the same in all of them"
    )]
    TablesDisagree {
        /// `label` or `subject`.
        what: &'static str,
        /// The row's id.
        id: String,
    },
    /// Two results cannot be compared row for row.
    #[error("a comparison needs results on the same folds, with at least two recordings tested")]
    Unpaired,
    /// The learner failed.
    #[error(transparent)]
    Learner(#[from] learn_core::Error),
}

impl Error {
    /// Whether leaving out some rows could mend it.
    pub fn is_about_some_rows(&self) -> bool {
        matches!(
            self,
            Self::Incomplete { .. } | Self::GivenSplit { problem: SplitProblem::Unlisted(_), .. }
        )
    }
}

/// What can be wrong with a list of subjects and their folds.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SplitProblem {
    /// This fold's name is one letter away from `train`.
    #[error("the fold `{0}` would be tested; write `train`, or choose a name less like it")]
    NearlyTrain(String),
    /// This subject is listed under two folds.
    #[error("subject {0} is in two folds; list it once")]
    TwoFolds(String),
    /// These subjects are not listed.
    #[error("no fold is given for subject {}; add a row for each", list(.0))]
    Unlisted(Vec<String>),
    /// There is only one fold.
    #[error("everything is in one fold, which leaves nothing to split")]
    OneFold,
}
