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
/// These words mark a clock wherever they stand in a name.
const CLOCKS: [&str; 4] = ["timestamp", "timestamps", "datetime", "unixtime"];
/// Further names for the column of labels, which rank after those in `delimited::LABEL`.
const LABELS: [&str; 6] = ["gesture", "stage", "sleep stage", "activity", "stimulus", "annotation"];
const INDEXES: [&str; 10] = [
    "",
    "index",
    "sample",
    "samples",
    "sample index",
    "sample number",
    "sample no",
    "sample count",
    "n",
    "unnamed 0",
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
    /// Its values count the rows though its name does not say so. It is set aside with a note.
    Counter,
    /// Part of the study's bookkeeping, which is set aside with a note.
    Record,
    Channel,
}

pub(super) fn words(name: &str) -> Vec<String> {
    let parts = name.split(|c: char| !c.is_alphanumeric() && c != '.');
    parts.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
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
    let has_any = |known: &[&str]| {
        words.iter().any(|word| known.contains(&word.trim_end_matches(char::is_numeric)))
    };
    if let Some(rank) = labels().position(|label| *label == whole) {
        Role::Label(rank)
    } else if starts_as_time(name) || has_any(&CLOCKS) {
        Role::Time
    } else if delimited::SUBJECT.contains(&&*whole) {
        Role::Subject
    } else if INDEXES.contains(&&*whole) {
        Role::Index
    } else if labels().any(|label| *label == first) {
        Role::Label(usize::MAX)
    } else if RECORDS.contains(&first) || !ChannelRole::of_name(name).is_signal() {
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
