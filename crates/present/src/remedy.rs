//! What a front end needs to know of an error, besides its message.

use std::error::Error;

use extract::{Fault, ShardProblem};
use prepare::Difference;
use signal_io::Error as ReadError;

/// A choice of the caller's that could mend an error. No library names an option or a keyword,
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
    /// Say whether the labels are classes or numbers.
    Task,
    /// Name the column that holds the labels.
    Target,
    /// Classify a long recording whole, or in windows.
    Whole,
    /// Rename classes.
    Map,
    /// Say the format and rate of raw samples.
    RawSamples,
    /// Extract tables as shards.
    Shard,
    /// Train although a feature looks like the label.
    TrustFeatures,
}

const ANY_PATTERN: Remedy = Remedy::Pattern("{subject}/{label}_*");

/// Where the cause of an error lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blame {
    /// What was asked for is wrong, whatever the files hold.
    Request,
    /// The system would not read or write a file.
    System,
    /// Anything else, such as what a file holds.
    Data,
}

/// The error that `error` only passes on, through any number of crates.
fn innermost<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    if let Some(crate::Error::Pipeline(inner)) = error.downcast_ref() {
        return innermost(inner);
    }
    match error.downcast_ref() {
        Some(pipeline::Error::Extract(inner)) => return innermost(inner),
        Some(pipeline::Error::Evaluate(inner)) => return inner,
        Some(pipeline::Error::Learn(inner)) => return inner,
        Some(pipeline::Error::Prepare(inner)) => return inner,
        Some(pipeline::Error::Store(inner)) => return inner,
        Some(pipeline::Error::Stream(inner)) => return inner,
        _ => {}
    }
    match error.downcast_ref() {
        Some(extract::Error::InCorpus { cause, .. }) => innermost(&**cause),
        Some(extract::Error::Evaluate(inner)) => inner,
        Some(extract::Error::Learn(inner)) => inner,
        Some(extract::Error::Prepare(inner)) => inner,
        Some(extract::Error::Store(inner)) => inner,
        _ => error,
    }
}

/// Where the cause of an `error` from any of bispec's crates lies.
pub fn blame(error: &(dyn Error + 'static)) -> Blame {
    use pipeline::Error::{Conflict, Gaps, NoWindow, NotSleep, NothingForBaseline, OwnWindows};
    use store::Problem::{Occupied, Text, Write};
    let error = innermost(error);
    match error.downcast_ref().map(|stored: &store::Error| &stored.problem) {
        Some(Occupied { .. }) => return Blame::Request,
        Some(Write(_) | Text(delimited::Error::Io(_))) => return Blame::System,
        _ => {}
    }
    let is_in_the_request = matches!(
        error.downcast_ref(),
        Some(Conflict(..) | Gaps(_) | NoWindow | NotSleep | NothingForBaseline | OwnWindows)
    ) || matches!(
        error.downcast_ref(),
        Some(
            extract::Error::NeedsRecordings(_)
                | extract::Error::TurnsAndVoices
                | extract::Error::SeveralToClean(_)
        )
    ) || matches!(
        error.downcast_ref(),
        Some(
            crate::Error::NotOneRecording(_)
                | crate::Error::ConversationEnding(_)
                | crate::Error::SeveralRecordings
                | crate::Error::CleanedEnding(_)
        )
    );
    if is_in_the_request { Blame::Request } else { Blame::Data }
}

/// The choices that could mend an `error` from any of bispec's crates, each once.
pub fn remedies(error: &(dyn Error + 'static)) -> Vec<Remedy> {
    let error = innermost(error);
    if let Some(pipeline::Error::LabelInFeatures(_)) = error.downcast_ref() {
        vec![Remedy::TrustFeatures]
    } else if let Some(error) = error.downcast_ref() {
        for_extraction(error)
    } else if let Some(error) = error.downcast_ref() {
        for_evaluation(error)
    } else if let Some(error) = error.downcast_ref() {
        for_learning(error)
    } else if let Some(error) = error.downcast_ref() {
        for_planning(error)
    } else if let Some(fault) = error.downcast_ref() {
        for_file(fault)
    } else {
        Vec::new()
    }
}

fn for_extraction(error: &extract::Error) -> Vec<Remedy> {
    match error {
        extract::Error::BadFiles { files, total } => {
            let mut distinct = Vec::new();
            for remedy in files.iter().flat_map(|file| for_file(&file.cause)) {
                if !distinct.contains(&remedy) {
                    distinct.push(remedy);
                }
            }
            if files.len() < *total {
                distinct.push(Remedy::SkipBad);
            }
            distinct
        }
        extract::Error::InModality { cause, .. } => {
            // Rates and channels are set in each modality's part of the recipe.
            let mut open = remedies(&**cause);
            open.retain(|remedy| !matches!(remedy, Remedy::Channels | Remedy::Resample(_)));
            open
        }
        extract::Error::Shard { problem: ShardProblem::NotAShard, .. } => vec![Remedy::Shard],
        extract::Error::FoldersArePeople => vec![ANY_PATTERN, Remedy::Pattern("{label}/*")],
        extract::Error::NoWantedClass(_) => vec![Remedy::Map],
        extract::Error::MissingValues(_) => vec![Remedy::Impute],
        extract::Error::OtherWeights => vec![Remedy::Weights],
        _ => Vec::new(),
    }
}

fn for_evaluation(error: &evaluate::Error) -> Vec<Remedy> {
    use evaluate::Error::{FewSharedClasses, Learner, Measurements, NoLabels, NoSubjects};
    match error {
        NoLabels => vec![ANY_PATTERN, Remedy::Target],
        NoSubjects(_) | Learner(learn_core::Error::NoSubject { .. }) => {
            vec![ANY_PATTERN]
        }
        evaluate::Error::NoSessions => vec![Remedy::Pattern("{subject}/{session}/{label}_*")],
        Measurements(_) => vec![Remedy::Task, Remedy::Bins],
        Learner(cause) => for_learning(cause),
        FewSharedClasses { .. } | evaluate::Error::NoClassOfModel { .. } => vec![Remedy::Map],
        _ => Vec::new(),
    }
}

fn for_learning(error: &learn_core::Error) -> Vec<Remedy> {
    use learn_core::Error::{MissingColumns, NoSubject, TooFewRows};
    match error {
        NoSubject { .. } | TooFewRows { .. } => vec![ANY_PATTERN, Remedy::OneSpeaker],
        learn_core::Error::AmbiguousTask(_) | learn_core::Error::NeedsClasses(_) => {
            vec![Remedy::Task, Remedy::Bins]
        }
        learn_core::Error::WrongLearner { .. } => vec![Remedy::Task],
        // A signal with a header and no time column looks like a table.
        MissingColumns(_) => vec![Remedy::Rate],
        _ => Vec::new(),
    }
}

fn for_planning(error: &prepare::Error) -> Vec<Remedy> {
    use prepare::Error::{Mixed, NoSuchChannels};
    match error {
        Mixed { difference: Difference::Rate { lowest }, .. } => vec![Remedy::Resample(*lowest)],
        Mixed { difference: Difference::Channels, .. } | NoSuchChannels { .. } => {
            vec![Remedy::Channels]
        }
        _ => Vec::new(),
    }
}

fn for_file(fault: &Fault) -> Vec<Remedy> {
    match fault {
        Fault::Read(corpus::Fault::Read(ReadError::UnknownPipe)) => vec![Remedy::RawSamples],
        Fault::Read(corpus::Fault::Read(
            ReadError::NoRate | ReadError::NoTimeUnit | ReadError::UnevenStamps,
        )) => {
            vec![Remedy::Rate]
        }
        Fault::Prepare(prepare::Error::BelowRate { own: file_rate, .. }) => {
            vec![Remedy::Resample(*file_rate), Remedy::AllowUpsample]
        }
        Fault::Read(corpus::Fault::Read(ReadError::NoChannel { .. }))
        | Fault::Prepare(prepare::Error::ChannelCount { .. }) => vec![Remedy::Channels],

        Fault::Prepare(prepare::Error::NoSpeech) => vec![Remedy::Whole],
        Fault::Prepare(prepare::Error::TwoLabels) => {
            vec![Remedy::Pattern("{subject}/*"), Remedy::Pattern("{label}/*")]
        }
        _ => Vec::new(),
    }
}
