use std::collections::BTreeMap;
use std::ops::Range;

use learn_core::list;

/// Why recordings could not be prepared. Where it is about one, the caller adds its name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or a signal is unusable.
    #[error(transparent)]
    Signal(#[from] dsp_core::Error),
    /// The recordings disagree on something that must be the same for all.
    #[error("{}", describe_mixed(difference, kinds))]
    Mixed {
        /// What they disagree on.
        difference: Difference,
        /// Each value that occurs, with the ids of the recordings that have it.
        kinds: BTreeMap<String, Vec<String>>,
    },
    /// None of the channels that were asked for is in any recording.
    #[error(
        "no recording has the channels [{}]; the first has {}. Choose the ones to use, here or under \
         `channels` in a recipe",
        wanted.join(", "),
        list(known)
    )]
    NoSuchChannels {
        /// The channels that were asked for.
        wanted: Vec<String>,
        /// The channels of the first recording.
        known: Vec<String>,
    },
    /// A recording has another number of channels than was planned for.
    #[error("it has {found} biosignal channels, where {planned} or audio is needed")]
    ChannelCount {
        /// The recording's number of channels.
        found: usize,
        /// The plan's number of channels.
        planned: usize,
    },
    /// A recording is to be trimmed, and also cut into segments.
    #[error(
        "the step `trim` would shift the segments' times; take it out, or measure each clip whole"
    )]
    TrimmedSegments,
    /// A recording is to be trimmed, and also kept whole with its times.
    #[error("the step `trim` would shift the recording's times; use a recipe without it")]
    TrimmedRecording,
    /// A channel is slower than the plan's rate.
    #[error(
        "its rate of {own} Hz is below the working rate of {working} Hz, so its upper band is \
         missing; train or work at a lower rate, or allow upsampling"
    )]
    BelowRate {
        /// The channel's rate.
        own: f64,
        /// The plan's rate.
        working: f64,
    },
    /// This channel is needed, and is flat for most of the time.
    #[error(
        "`{0}` is flat for most of the time, so no stage can rest on it; train with channels that leave it out"
    )]
    DeadChannel(String),
    /// This channel holds EMG itself, and the plan's holds only its level.
    #[error(
        "`{0}` holds the waves of EMG, and the training data only its level; train with channels that leave EMG out"
    )]
    WavesForLevel(String),
    /// A channel is in another unit than the plan's.
    #[error("`{channel}` is in {unit}, and the training data was in {planned}; convert it")]
    OtherUnit {
        /// The channel's name.
        channel: String,
        /// The channel's unit.
        unit: String,
        /// The plan's unit.
        planned: String,
    },
    /// The class could come from either of two places.
    #[error(
        "both its folder and its annotations could give its class; say with a pattern whether the \
         folders are people or classes"
    )]
    TwoLabels,
    /// These annotations should label windows, but mark only a moment.
    #[error(
        "these annotations have no duration, so no window can lie within them: {}; give them \
         durations, or use segments of the kind \"events\"",
        list(.0)
    )]
    NoDuration(Vec<String>),
    /// None of these channels is a signal that is good in every recording.
    #[error("no channel is a good signal in every recording: {}. Choose the ones to use", list(.0))]
    NoSignalChannels(Vec<String>),
    /// This annotation would be a class, and some of its bytes are not text.
    #[error(
        "the annotation `{0}` is not UTF-8 text, so it cannot be told from others; save it as UTF-8, \
         or list it as it is shown here under `labels` in a recipe"
    )]
    GarbledClass(String),
    /// The annotations' times seem not to be in seconds.
    #[error(
        "its annotations run to {last}, and it lasts {seconds} s, so they seem to be in milliseconds; give them in seconds"
    )]
    Milliseconds {
        /// The end of the last annotation.
        last: f64,
        /// The recording's duration.
        seconds: f64,
    },
    /// Sleep stages are given as these bare numbers.
    #[error(
        "its stages are the numbers {}, which mean different stages in different programs; say which \
         is which under [segments] in the recipe, as in labels = {{ W = [\"0\"], N1 = [\"1\"], \
         N2 = [\"2\"], N3 = [\"3\"], REM = [\"4\"] }}",
        .0.join(", ")
    )]
    NumberedStages(Vec<String>),
    /// The channels could not be separated into sources.
    #[error("ICA failed: {0}")]
    Ica(#[from] learn_core::Error),
    /// One window could not be cleaned. Others may still be.
    #[error("{cause}")]
    InWindow {
        /// The window, in seconds.
        span: Range<f64>,
        /// What went wrong.
        cause: Box<Error>,
    },
    /// Utterances were sought, and there is none.
    #[error(
        "no speech with a pitch was found; if it is whispered or is another kind of sound, classify it whole or in windows"
    )]
    NoSpeech,
    /// A sound between two pauses is no utterance.
    #[error("a sound with no pitch, such as a breath or a knock, is not taken for speech")]
    NoPitch,
    /// Part of the window around a cue was not recorded.
    #[error("its window reaches into a gap")]
    IntoGap,
    /// A stretch of an ECG has peaks, and they are no beats.
    #[error(
        "no beat can be told here: this is noise, a loose lead or ventricular fibrillation, so look at the trace"
    )]
    NoBeats,
    /// A step cannot work on a signal as it comes.
    #[error(
        "it cannot run live, because {step} needs {need}; record the signal to a file, or train without that step"
    )]
    NotLive {
        /// The step, as a recipe names it.
        step: &'static str,
        /// What the step needs.
        need: &'static str,
    },
    /// Every window failed, and the first for this cause.
    #[error("no window could be measured: {0}")]
    NoWindow(String),
}

/// What recordings can disagree on.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Difference {
    /// The recordings have different channels.
    Channels,
    /// The recordings have different rates.
    Rate {
        /// The highest rate that all of them could work at.
        lowest: f64,
    },
    /// The recordings' channels have different units.
    Units,
}

fn describe_mixed(difference: &Difference, kinds: &BTreeMap<String, Vec<String>>) -> String {
    let (what, advice) = match difference {
        Difference::Channels => {
            ("channels", "Name those that all share in the recipe: channels = [\"…\"].".into())
        }
        Difference::Rate { lowest } => {
            ("rate", format!("Resample all to the lowest, {lowest} Hz."))
        }
        Difference::Units => (
            "units",
            "State the unit in each file, or add a `normalise` step to the recipe.".into(),
        ),
    };
    let lines: String =
        kinds.iter().map(|(kind, ids)| format!("\n  {kind}: {}", list(ids))).collect();
    format!("the recordings differ in {what}:{lines}\n{advice}")
}

/// Takes pairs of a file's id and value. Fails, naming files of each kind, unless all values agree.
pub(crate) fn require_same<'a>(
    difference: Difference,
    values: impl Iterator<Item = (&'a str, String)>,
) -> Result<(), Error> {
    let mut kinds: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (id, value) in values {
        kinds.entry(value).or_default().push(id.into());
    }
    if kinds.len() > 1 { Err(Error::Mixed { difference, kinds }) } else { Ok(()) }
}
