//! What a column's name says that it is.

use dsp_core::ChannelRole;

const TIME: [&str; 15] = [
    "time",
    "t",
    "times",
    "timestamp",
    "timestamps",
    "seconds",
    "sec",
    "millisec",
    "milliseconds",
    "microseconds",
    "millis",
    "micros",
    "ms",
    "min",
    "elapsed",
];
/// These words mark a clock wherever they stand in a name, as in `LocalTimestamp`.
const CLOCKS: [&str; 4] = ["timestamp", "timestamps", "datetime", "unixtime"];
/// Further names for the column of labels, which rank after those in `delimited::LABEL`.
const LABELS: [&str; 6] = ["gesture", "stage", "sleep stage", "activity", "stimulus", "annotation"];
const INDEXES: [&str; 4] = ["", "index", "n", "unnamed 0"];
const COUNTERS: [&str; 13] = [
    "sample",
    "samples",
    "sample index",
    "sample number",
    "sample no",
    "sample count",
    "sample counter",
    "counter",
    "eeg.counter",
    "nseq",
    "seq",
    "sequence",
    "sequence number",
];
/// Names of bookkeeping columns. Used as channels, they could give the label away.
const RECORDS: [&str; 10] = [
    "id",
    "trial",
    "epoch",
    "repetition",
    "session",
    "run",
    "block",
    "condition",
    "restimulus",
    "rerepetition",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Time,
    /// A column of labels, with its name's rank. The lowest rank is preferred.
    Label(usize),
    Subject,
    /// Its name says that it counts the rows, so it is passed over.
    Index,
    /// Its name or its values say that it counts the samples, so it shows where some were lost.
    Counter,
    /// It holds the codes of events.
    Marker,
    /// Part of the study's bookkeeping, which is set aside with a note.
    Record,
    Channel,
}

pub(super) fn words(name: &str) -> Vec<String> {
    let parts = name.split(|c: char| !c.is_alphanumeric() && c != '.');
    parts.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// The length in seconds of the unit that a column's name states.
pub(super) fn time_unit(name: &str) -> Option<f64> {
    words(name).iter().find_map(|word| match &**word {
        "min" | "minutes" => Some(60.0),
        "h" | "hours" => Some(3600.0),
        "ns" => Some(1e-9),
        "s" | "sec" | "seconds" => Some(1.0),
        "ms" | "msec" | "millis" | "millisec" | "milliseconds" => Some(1e-3),
        "us" | "µs" | "micros" | "microseconds" => Some(1e-6),
        _ => None,
    })
}

/// True for `time (s)`, and not for the electrode `T 3` or the feature `min f0`.
pub(super) fn starts_as_time(name: &str) -> bool {
    match &words(name)[..] {
        [first, next, ..] if first == "min" || next.starts_with(|c: char| c.is_ascii_digit()) => {
            false
        }
        [first, ..] => TIME.contains(&&**first),
        [] => false,
    }
}

pub(super) fn of(name: &str) -> Role {
    let words = words(name);
    let whole = words.join(" ");
    let first = words.first().map_or("", String::as_str);
    let labels = || delimited::LABEL.iter().chain(&LABELS);
    let is_clock = |word: &String| {
        CLOCKS.iter().any(|clock| word.trim_end_matches(char::is_numeric).ends_with(clock))
    };
    let by_name = ChannelRole::of_name(name);
    if let Some(rank) = labels().position(|label| *label == whole) {
        Role::Label(rank)
    } else if starts_as_time(name) || words.iter().any(is_clock) {
        Role::Time
    } else if delimited::SUBJECT.contains(&&*whole) {
        Role::Subject
    } else if INDEXES.contains(&&*whole) {
        Role::Index
    } else if COUNTERS.contains(&&*whole) {
        Role::Counter
    } else if labels().any(|label| *label == first) {
        Role::Label(usize::MAX)
    } else if by_name == ChannelRole::Trigger {
        Role::Marker
    } else if RECORDS.contains(&first) || !by_name.is_signal() {
        Role::Record
    } else {
        Role::Channel
    }
}

/// Whether it is one of the switches and lamps that BITalino lists among these `names`.
pub(super) fn is_digital_port(name: &str, names: &[String]) -> bool {
    names.iter().any(|column| column == "nSeq")
        && ["I1", "I2", "I3", "I4", "O1", "O2", "DI"].contains(&name)
}

/// Whether it is one of OpenFace's notes on its own tracking, going by all these `names`.
pub(super) fn is_tracking_note(name: &str, names: &[String]) -> bool {
    let is_tracker =
        ["confidence", "success"].iter().all(|note| names.iter().any(|column| column == note));
    is_tracker && ["frame", "face_id", "confidence", "success"].contains(&name)
}
