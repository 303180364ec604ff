use std::borrow::Cow;

use learn_core::FeatureTable;
use serde::{Deserialize, Serialize};

use crate::Error;

/// What is done to a table before it is split, and so to its test rows too.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Normalise {
    /// Nothing.
    None,
    /// See [`reduce::normalise_per_subject`].
    PerSpeaker,
}

impl Normalise {
    /// What every result must say when it is on.
    pub fn notice(self) -> Option<&'static str> {
        (self == Self::PerSpeaker).then_some(
            "Per-speaker normalisation is on: each speaker's features are scaled by the mean and \
             deviation of all their recordings, test recordings included, though not their labels. \
             A new speaker must give several recordings with a mix of classes like that in training. \
             Compare a score only with others that do the same.",
        )
    }

    pub(crate) fn apply(self, table: &FeatureTable) -> Result<Cow<'_, FeatureTable>, Error> {
        match self {
            Self::None => Ok(Cow::Borrowed(table)),
            Self::PerSpeaker => {
                reduce::normalise_per_subject(table).map(Cow::Owned).map_err(Error::PerSpeaker)
            }
        }
    }
}
