use corpus::signal_io::Error as ReadError;
use corpus::{Fault, InputError, ShardProblem};
use learn_core::Error as LearnError;
use prepare::Difference;

use crate::error::Error;

/// A choice of the caller's that could mend an [`Error`]. No library names an option or a keyword,
/// so each front end spells these in its own way.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Remedy {
    /// Give the rate of files that state none.
    Rate,
    /// Choose or rename channels.
    Channels,
    /// Fill in missing values.
    Impute,
    /// Work at a rate of at most this.
    Resample(f64),
    /// Accept recordings below the working rate.
    AllowUpsample,
    /// Go on without the recordings that cannot be used.
    SkipBad,
    /// Describe the paths with a pattern such as this.
    Pattern(&'static str),
    /// Take all the input as one speaker's.
    OneSpeaker,
    /// Say where the encoder's weights are.
    Weights,
    /// Put labels that are numbers in bins.
    Bins,
    /// Classify a long recording whole, or in windows.
    Whole,
    /// Rename classes.
    Map,
    /// Extract tables as shards.
    Shard,
}

const ANY_PATTERN: Remedy = Remedy::Pattern("{subject}/{label}_*");

impl Error {
    /// The choices that could mend it, each once.
    pub fn remedies(&self) -> Vec<Remedy> {
        use evaluate::Error::{Learner, NoLabels, NoSubjects};
        match self {
            Self::Input(InputError::BadFiles { files, total }) => {
                let mut remedies = Vec::new();
                let skipping = (files.len() < *total).then_some(Remedy::SkipBad);
                for remedy in files.iter().flat_map(|file| for_file(&file.cause)).chain(skipping) {
                    if !remedies.contains(&remedy) {
                        remedies.push(remedy);
                    }
                }
                remedies
            }
            Self::Input(InputError::Shard { problem: ShardProblem::NotAShard, .. }) => {
                vec![Remedy::Shard]
            }
            Self::Prepare(prepare::Error::Mixed {
                difference: Difference::Rate { lowest },
                ..
            }) => {
                vec![Remedy::Resample(*lowest)]
            }
            Self::Evaluate(NoLabels | NoSubjects(_) | Learner(LearnError::NoSubject { .. })) => {
                vec![ANY_PATTERN]
            }
            Self::Learn(LearnError::NoSubject { .. } | LearnError::TooFewRows { .. }) => {
                vec![ANY_PATTERN, Remedy::OneSpeaker]
            }
            // A signal with a header and no time column looks like a table.
            Self::Learn(LearnError::MissingColumns(_)) => vec![Remedy::Rate],
            Self::Evaluate(evaluate::Error::Measurements(_)) => vec![Remedy::Bins],
            Self::Prepare(
                prepare::Error::NoSuchChannels { .. }
                | prepare::Error::Mixed { difference: Difference::Channels, .. },
            ) => vec![Remedy::Channels],
            Self::Stream(fault) => for_file(fault),
            Self::InCorpus { cause, .. } => cause.remedies(),
            Self::InModality { cause, .. } => {
                // Rates and channels are set in each modality's part of the recipe.
                let is_open = |own: &Remedy| !matches!(own, Remedy::Channels | Remedy::Resample(_));
                cause.remedies().into_iter().filter(is_open).collect()
            }
            Self::Evaluate(evaluate::Error::FewSharedClasses { .. }) | Self::NoWantedClass(_) => {
                vec![Remedy::Map]
            }
            Self::MissingValues(_) => vec![Remedy::Impute],
            Self::OtherWeights => vec![Remedy::Weights],
            _ => Vec::new(),
        }
    }
}

fn for_file(fault: &Fault) -> Vec<Remedy> {
    match fault {
        Fault::Read(ReadError::NoRate | ReadError::NoTimeUnit | ReadError::UnevenStamps) => {
            vec![Remedy::Rate]
        }
        Fault::Prepare(prepare::Error::BelowRate { own, .. }) => {
            vec![Remedy::Resample(*own), Remedy::AllowUpsample]
        }
        Fault::Read(ReadError::NoChannel { .. })
        | Fault::Prepare(prepare::Error::ChannelCount { .. }) => vec![Remedy::Channels],
        Fault::Prepare(prepare::Error::NoSpeech) => vec![Remedy::Whole],
        Fault::Prepare(prepare::Error::TwoLabels) => {
            vec![Remedy::Pattern("{subject}/*"), Remedy::Pattern("{label}/*")]
        }
        _ => Vec::new(),
    }
}
