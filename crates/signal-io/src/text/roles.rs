//! What a column's name says that it is.

const TIME: [&str; 8] = ["time", "t", "timestamp", "times", "seconds", "sec", "ms", "elapsed"];
/// Names for the labels, after the usual ones.
const LABELS: [&str; 6] = ["gesture", "stage", "sleep stage", "activity", "stimulus", "annotation"];
const COUNTERS: [&str; 7] = ["", "index", "sample", "samples", "sample index", "n", "unnamed 0"];
/// As channels, these could give the label away.
const RECORDS: [&str; 14] = [
    "id",
    "trial",
    "epoch",
    "repetition",
    "session",
    "run",
    "block",
    "marker",
    "markers",
    "event",
    "trigger",
    "condition",
    "restimulus",
    "rerepetition",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Time,
    /// With its rank among such names.
    Label(usize),
    Subject,
    /// A count of rows, which is passed over.
    Counter,
    /// Part of the study's bookkeeping, which is set aside with a note.
    Record,
    Channel,
}

pub(super) fn words(name: &str) -> Vec<String> {
    let parts = name.split(|c: char| !c.is_alphanumeric() && c != '.');
    parts.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

pub(super) fn of(name: &str) -> Role {
    let words = words(name);
    let whole = words.join(" ");
    let first = words.first().map_or("", String::as_str);
    let labels = || delimited::LABEL.iter().chain(&LABELS);
    let is_numbered =
        words.get(1).is_some_and(|word| word.starts_with(|c: char| c.is_ascii_digit()));
    match labels().position(|label| *label == whole) {
        Some(rank) => Role::Label(rank),
        None if TIME.contains(&first) && !is_numbered => Role::Time,
        None if delimited::SUBJECT.contains(&&*whole) => Role::Subject,
        None if COUNTERS.contains(&&*whole) => Role::Counter,
        None if labels().any(|label| *label == first) => Role::Label(usize::MAX),
        None if RECORDS.contains(&first) => Role::Record,
        None => Role::Channel,
    }
}
