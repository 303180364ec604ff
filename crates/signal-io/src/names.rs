//! What a file's name says that it is.

/// The endings of recordings. Formats that cannot be decoded are listed too, so that such a file is
/// refused by name and not passed over.
const RECORDINGS: [&str; 35] = [
    "wav", "wave", "rf64", "bwf", "flac", "mp3", "ogg", "oga", "aif", "aiff", "aifc", "m4a", "mp4",
    "aac", "mov", "avi", "opus", "wma", "webm", "mkv", "mka", "weba", "flv", "amr", "3gp", "au",
    "caf", "sph", "w64", "edf", "bdf", "rec", "hea", "vhdr", "set",
];

const WITH_MNE: &str = "in Python, give bispec the result of `mne.io.read_raw(FILE)`, or save that with `.export(\"OUT.edf\")`";
const AS_ARRAY: &str = "save its signals as EDF, CSV or .npz";

/// Formats that are not read: the ending, what it is, and how to convert it.
const FOREIGN: [(&str, &str, &str); 16] = [
    ("fif", "MNE's FIF", WITH_MNE),
    ("gdf", "GDF", WITH_MNE),
    ("cnt", "Neuroscan's or ANT's CNT", WITH_MNE),
    ("nxe", "Nexstim's format", WITH_MNE),
    ("snirf", "SNIRF", WITH_MNE),
    ("xdf", "XDF", AS_ARRAY),
    ("nwb", "NWB", AS_ARRAY),
    ("acq", "AcqKnowledge's format", AS_ARRAY),
    ("dcm", "DICOM", AS_ARRAY),
    ("h5", "HDF5", AS_ARRAY),
    ("hdf5", "HDF5", AS_ARRAY),
    ("pkl", "a Python pickle", AS_ARRAY),
    ("parquet", "Parquet", "save it as CSV"),
    ("xlsx", "an Excel workbook", "save the sheet as \"CSV UTF-8\""),
    ("xls", "an Excel workbook", "save the sheet as \"CSV UTF-8\""),
    ("gz", "gzip", "unpack it first"),
];

pub(crate) fn has_ending(name: &str, endings: &[&str]) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, actual)| endings.iter().any(|ending| ending.eq_ignore_ascii_case(actual)))
}

/// Whether a file's name marks it as a recording. Upper and lower case count alike.
pub fn is_recording_name(name: &str) -> bool {
    has_ending(name, &RECORDINGS)
}

/// Whether it names a table or an array, which may hold a signal or something else.
pub fn is_table_name(name: &str) -> bool {
    has_ending(name, &["csv", "tsv", "txt", "asc", "npy"])
}

/// Whether it names a file of several arrays, from MATLAB or NumPy.
pub fn is_bundle_name(name: &str) -> bool {
    has_ending(name, &["mat", "npz"])
}

/// Whether it names a format that is known, but not read.
pub fn is_foreign_name(name: &str) -> bool {
    foreign(name).is_some()
}

pub(crate) fn foreign(name: &str) -> Option<crate::Error> {
    let &(_, format, advice) = FOREIGN.iter().find(|(ending, ..)| has_ending(name, &[ending]))?;
    Some(crate::Error::Foreign { format, advice })
}
