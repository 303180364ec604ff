//! What a file's name says that it is.

/// Those that cannot be decoded are listed too, so that they are refused by name and not passed over.
const RECORDINGS: [&str; 30] = [
    "wav", "wave", "rf64", "bwf", "flac", "mp3", "ogg", "oga", "aif", "aiff", "aifc", "m4a", "mp4",
    "aac", "mov", "avi", "opus", "wma", "webm", "mkv", "flv", "amr", "3gp", "au", "caf", "sph",
    "w64", "edf", "bdf", "hea",
];

pub(crate) fn has_ending(name: &str, endings: &[&str]) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, own)| endings.iter().any(|ending| ending.eq_ignore_ascii_case(own)))
}

/// Whether a file's name marks it as a recording, in either case.
pub fn is_recording_name(name: &str) -> bool {
    has_ending(name, &RECORDINGS)
}

/// Whether it names a table or an array, which may hold a signal or something else.
pub fn is_table_name(name: &str) -> bool {
    has_ending(name, &["csv", "tsv", "txt", "asc", "npy"])
}
