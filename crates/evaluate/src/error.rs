/// Why a table could not be split or scored.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text does not name a way to split.
    #[error("`{0}` is not subjects:K, loso, kfold:K, loo or split:FILE, with K at least 2")]
    UnknownCv(String),
    /// No row has a class.
    #[error(
        "there are no labels; put each class in its own folder, describe the paths with --pattern \
         '{{subject}}/{{label}}_*', or give a manifest or table with a `label` column. To label by \
         annotations, use a recipe with [segments], such as eeg, ecg or emg"
    )]
    NoLabels,
    /// Another corpus cannot serve as the test set.
    #[error("{name}: {cause}")]
    Across {
        /// That corpus.
        name: String,
        /// Why not, and what to do.
        cause: String,
    },
    /// Some rows lack a class or a subject.
    #[error("no {what} is known for {rows}; give each one, or leave those out")]
    Incomplete {
        /// `label` or `subject`.
        what: &'static str,
        /// The rows' ids.
        rows: String,
    },
    /// There is nothing to tell apart.
    #[error("the only class is `{0}`, and at least two are needed; add another or widen --classes")]
    OneClass(String),
    /// The split needs subjects.
    #[error(
        "{0} needs subjects; name them with --pattern or a `subject` column, or use --cv kfold:5"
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
    #[error("{name}: {cause}")]
    GivenSplit {
        /// The split's name.
        name: String,
        /// What is wrong, and what to do.
        cause: String,
    },
    /// Two results cannot be compared row for row.
    #[error("a comparison needs results on the same folds, with at least two recordings tested")]
    Unpaired,
    /// The learner failed.
    #[error(transparent)]
    Learner(#[from] learn_core::Error),
}
