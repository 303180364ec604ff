use std::fmt;
use std::str::FromStr;

use crate::Error;

/// A way to split rows into training and test.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cv {
    /// This many folds, each of whole subjects.
    Subjects(usize),
    /// One fold for each subject.
    Loso,
    /// This many stratified folds of whole recordings.
    KFold(usize),
    /// One fold for each recording.
    Loo,
    /// Up to five folds, each of whole groups of the [factor](learn_core::FeatureTable::factor) with
    /// this name, such as `site` or `session`.
    Groups(String),
    /// A model for each subject, with one fold for each of their sessions.
    Sessions,
    /// A model for each subject, with this many folds of their sessions, files, time or recordings:
    /// the coarsest of those that can be held out.
    Within(usize),
    /// The folds that the attribute with this name gives. `train` is never tested, and `dev` only
    /// chooses settings.
    Column(String),
    /// A fold for each subject, as listed.
    Given(GivenSplit),
    /// The first rows are trained on, and the rest, from another corpus, are tested.
    Across {
        /// What to call the corpus that is tested.
        name: String,
        /// The number of rows before its first.
        training_rows: usize,
    },
    /// Every row is tested, by a model that was trained before.
    Saved,
}

/// A list of subjects and their folds. The fold `train` is never tested.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GivenSplit {
    /// What to call it, usually its file's name.
    pub name: String,
    /// Pairs of subject and fold.
    pub folds: Vec<(String, String)>,
}

impl Cv {
    /// Reads a split as it is displayed. For `split:FILE`, `read` gives the
    /// pairs of subject and fold in that file.
    pub fn parse_with<E: From<Error>>(
        text: &str,
        read: impl FnOnce(&str) -> Result<Vec<(String, String)>, E>,
    ) -> Result<Self, E> {
        match text.strip_prefix("split:") {
            Some(name) => Ok(Self::Given(GivenSplit { name: name.into(), folds: read(name)? })),
            None => Ok(text.parse()?),
        }
    }

    /// Whether no subject is ever on both sides, whatever the table.
    pub fn holds_out_subjects(&self) -> bool {
        matches!(
            self,
            Self::Subjects(_) | Self::Loso | Self::Given(_) | Self::Across { .. } | Self::Saved
        )
    }

    /// Whether each person is scored by models of their own.
    pub fn is_personal(&self) -> bool {
        matches!(self, Self::Within(_) | Self::Sessions)
    }
}

/// Reads every form but `split:FILE`, which needs [`Cv::parse_with`].
impl FromStr for Cv {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.split_once(':').map(|(kind, count)| (kind, count.parse())) {
            Some(("subjects", Ok(count @ 2..))) => Ok(Self::Subjects(count)),
            Some(("kfold", Ok(count @ 2..))) => Ok(Self::KFold(count)),
            Some(("within", Ok(count @ 2..))) => Ok(Self::Within(count)),
            Some(("column", _)) if text != "column:" => {
                Ok(Self::Column(text["column:".len()..].into()))
            }
            Some(("groups", _)) if text != "groups:" => {
                Ok(Self::Groups(text["groups:".len()..].into()))
            }
            None if text == "sessions" => Ok(Self::Sessions),
            None if text == "loso" => Ok(Self::Loso),
            None if text == "loo" => Ok(Self::Loo),
            _ => Err(Error::UnknownCv(text.into())),
        }
    }
}

impl fmt::Display for Cv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Subjects(count) => write!(f, "subjects:{count}"),
            Self::Saved => f.write_str("saved-model"),
            Self::Loso => f.write_str("loso"),
            Self::KFold(count) => write!(f, "kfold:{count}"),
            Self::Loo => f.write_str("loo"),
            Self::Groups(name) => write!(f, "groups:{name}"),
            Self::Sessions => f.write_str("sessions"),
            Self::Within(count) => write!(f, "within:{count}"),
            Self::Column(name) => write!(f, "column:{name}"),
            Self::Given(split) => write!(f, "split:{}", split.name),
            Self::Across { name, .. } => write!(f, "test:{name}"),
        }
    }
}
