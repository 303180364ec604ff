use std::io;

/// Why a recording could not be read. The caller knows the file's name, and adds it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes could not be fetched.
    #[error("cannot be read: {0}")]
    Io(io::Error),
    /// A file of turns does not say who speaks when.
    #[error("{0}")]
    Turns(String),
    /// There are no samples.
    #[error("empty: it holds no samples")]
    Empty,
    /// The file stands in for one that Git LFS has not fetched.
    #[error("a Git LFS pointer, not a recording; fetch the data with `git lfs pull`")]
    LfsPointer,
    /// The file ends before its header says it should.
    #[error("cut off or damaged: it holds less than it promises; copy or download it again")]
    CutOff,
    /// The file breaks its format's rules.
    #[error("damaged: {0}; copy or export it again")]
    Malformed(String),
    /// The file may be sound, but its format is not read here.
    #[error("{0} is not supported; convert it with `ffmpeg -i FILE -vn -c:a pcm_f32le OUT.wav`")]
    Unsupported(String),
    /// The file is a video with no sound.
    #[error("it has no audio track")]
    NoAudio,
    /// The file is in a known format that is not read.
    #[error("{format} is not supported; {advice}")]
    Foreign {
        /// That format.
        format: &'static str,
        /// How to convert it.
        advice: &'static str,
    },
    /// The file is not text, and starts as no known format does.
    #[error(
        "it is a binary file in a format that is not supported; export a biosignal as EDF or CSV, or \
         convert sound with `ffmpeg -i FILE OUT.wav`"
    )]
    UnknownFormat,
    /// A pipe goes on after the last sample that its header counts.
    #[error(
        "more follows the samples that its header counts; pipe one WAV file at a time, or raw samples"
    )]
    PastStatedEnd,
    /// The first time stamps of a pipe are too uneven to give its rate.
    #[error("its first time stamps are too uneven to tell its rate from; give the rate")]
    UnevenStamps,
    /// What comes down a pipe is not text, and has no header that says what it is.
    #[error(
        "it is neither WAV nor rows of text; state the format and rate of raw samples, or convert it \
         with `ffmpeg -i FILE -f wav -`"
    )]
    UnknownPipe,
    /// The file holds the samples or annotations of a recording whose header has this ending.
    #[error("it seems to be part of a recording with a separate header; give the .{0} file")]
    PartOfRecord(&'static str),
    /// A header names this file, which is not there.
    #[error("its signal file {0} is not beside it; put them in one folder")]
    NotBeside(String),
    /// A file of arrays has none of numbers. These variables are of a kind that is not read.
    #[error(
        "it holds no plain array of samples (not read: [{}]); save the signal as one, outside any table, \
         cell array or object",
        .0.join(", ")
    )]
    NoArray(Vec<String>),
    /// Any of these arrays could be the signal.
    #[error(
        "any of these arrays could be its signal: {}; save the one that you want alone, or call it `data`",
        .0.join(", ")
    )]
    SeveralArrays(Vec<String>),
    /// Stages of the usual length do not fit the recording.
    #[error(
        "its {epochs} stages do not fit a recording of {seconds} s as epochs of 30 s; state their length \
         in a first line, such as `Epoch length: 20 s`"
    )]
    EpochLength {
        /// Their number.
        epochs: f64,
        /// The recording's duration.
        seconds: f64,
    },
    /// Annotations go by the clock, and their recording does not.
    #[error("its times are times of day, and the recording states no start; give them in seconds")]
    NoStartTime,
    /// Either the annotations or their recording are in UTC, and the other's zone is not stated.
    #[error(
        "its times fit the recording in several time zones; write them as `12:00:00+01:00`, or give \
         the local zone in a manifest's `utc_offset` column"
    )]
    UnknownZone,
    /// Any of these tiers of a TextGrid could hold the classes.
    #[error("any of its tiers could hold the classes: {}; call the one that does `label`", .0.join(", "))]
    SeveralTiers(Vec<String>),
    /// The WFDB record is a list of other records.
    #[error("a multi-segment WFDB record is not supported; give its segments")]
    MultiSegment,
    /// A WFDB signal has a format that is not read.
    #[error("WFDB format {0} is not supported; rewrite it as format 16 with `xform`")]
    WfdbFormat(u16),
    /// An array has this many dimensions.
    #[error(
        "a signal array must have one, two or three dimensions, not {0}; save it as epochs × channels × samples"
    )]
    Dimensions(usize),
    /// An array has this NumPy type.
    #[error("an array of {0} is not supported; save it as float64")]
    ArrayType(String),
    /// The text holds no signal.
    #[error(
        "it has no rows that are mostly numbers; give each sample a line of its own, such as `0.12,-0.4`"
    )]
    NoNumbers,
    /// What stands above a single column looks like a damaged number.
    #[error("`{text}`, on line {line}, is neither a number nor a channel's name; correct it")]
    DamagedFirstRow {
        /// What stands there.
        text: String,
        /// Its line, from 1.
        line: usize,
    },
    /// Rows such as `1,5` have no header.
    #[error(
        "its commas could separate two channels or mark decimals; add a header row that names the \
         columns"
    )]
    AmbiguousCommas,
    /// A line of text is far longer than any row of samples.
    #[error("line {line} is over the limit of {limit} bytes; give each sample a row of its own")]
    LongLine {
        /// The line, from 1.
        line: usize,
        /// The most bytes in a line.
        limit: usize,
    },
    /// The file does not say how fast it was sampled.
    #[error("it states no sample rate; give one, or for files, add a `rate` column to a manifest")]
    NoRate,
    /// The variable of this name could be the sample rate, or a stimulus's frequency.
    #[error("its `{0}` could be the sample rate or a stimulus's frequency; give the rate")]
    RateOrStimulus(String),
    /// The rows come at another pace than the rate, and nothing shows where samples were lost.
    #[error(
        "its rate is {rate} Hz, and its time stamps show {stamped:.1} rows a second, so samples were lost \
         or the rate changes; if the rows are evenly spaced all the same, give their rate"
    )]
    OtherPace {
        /// The rate that the file states, or that it starts with.
        rate: f64,
        /// The rate of all its stamps.
        stamped: f64,
    },
    /// Its time stamps could be in seconds or in milliseconds.
    #[error(
        "it states no sample rate, and its time column has no unit, as `time (ms)` would; give the \
         rate, or add a `rate` column to a manifest"
    )]
    NoTimeUnit,
    /// There is no room for the samples of a long text or zipped file.
    #[error(
        "its samples could not be kept in a temporary file: {0}; set TMPDIR to a folder with room"
    )]
    Scratch(io::Error),
    /// The text, or a cell in it, is wrong.
    #[error(transparent)]
    Text(#[from] delimited::Error),
    /// The file claims more than is allowed.
    #[error("{what} is {claimed}, and the limit is {limit}")]
    OverLimit {
        /// The quantity.
        what: &'static str,
        /// The file's value.
        claimed: u64,
        /// The most allowed.
        limit: u64,
    },
    /// A channel that was asked for is not there.
    #[error(
        "it has no channel `{}`; its channels are {}. Choose or rename channels, here or \
         under `channels` in a recipe",
        name.split('|').next().unwrap_or_default(),
        if known.is_empty() { "none, as it holds only annotations".into() } else { known.join(", ") }
    )]
    NoChannel {
        /// The name asked for.
        name: String,
        /// The file's channels.
        known: Vec<String>,
    },
    /// A file that describes the recording is wrong.
    #[error("{name}: {cause}")]
    InSidecar {
        /// That file's name.
        name: String,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// One channel cannot be used.
    #[error(
        "channel {name}: {cause}; to leave it out, list the others under `channels` in a recipe"
    )]
    InChannel {
        /// The channel's name.
        name: String,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// The samples cannot be used.
    #[error(transparent)]
    Samples(dsp_core::Error),
}

impl Error {
    pub(crate) fn malformed(cause: impl ToString) -> Self {
        Self::Malformed(cause.to_string())
    }

    pub(crate) fn limit(what: &'static str, claimed: u64, limit: u64) -> Result<(), Self> {
        if claimed > limit { Err(Self::OverLimit { what, claimed, limit }) } else { Ok(()) }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::CutOff } else { Self::Io(error) }
    }
}

/// A fault in a file comes back as itself, after passing through a reader of samples.
impl From<dsp_core::Error> for Error {
    fn from(error: dsp_core::Error) -> Self {
        let dsp_core::Error::Source(cause) = error else { return Self::Samples(error) };
        match cause.downcast() {
            Ok(fault) => *fault,
            Err(other) => Self::Samples(dsp_core::Error::Source(other)),
        }
    }
}

impl From<Error> for dsp_core::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Samples(inner) => inner,
            other => Self::of_source(other),
        }
    }
}
