//! Delimited text as people and spreadsheets save it.
//!
//! Manifests, splits and feature tables are all read through [`Sheet`], so all of them accept a
//! byte-order mark, UTF-16, any line ending, commas, semicolons or tabs, decimal commas, a title
//! above the header, empty rows, and any case in the header.
//!
//! ```
//! use delimited::Sheet;
//!
//! let sheet = Sheet::parse("My study\r\n\r\nPath; Rate\r\na.txt;173,61\r\n", &["path"])?;
//! let rate = sheet.column(&["rate"])?.unwrap();
//! assert_eq!(sheet.numbers(&[rate])?.read(&sheet.rows()[0], rate)?, 173.61);
//! # Ok::<(), delimited::Error>(())
//! ```

mod error;
mod formula;
mod layout;
mod sheet;
mod text;
mod write;

pub use error::Error;
pub use layout::Layout;
pub use sheet::{Numbers, Row, SUMMARY_ROW, Sheet, is_missing, is_summary_word};
pub use text::{
    TextDecoder, check_text, decode, is_garbled, read_text, text_of, with_plain_endings,
};
pub use write::{write, write_tabbed};

/// Names for the column of classes, in order of preference.
pub const LABEL: [&str; 5] = ["label", "class", "emotion", "target", "labels"];

/// Names for the column that says on which occasion a row was recorded, in order of preference.
pub const SESSION: [&str; 6] = ["session", "session id", "ses", "sitting", "visit", "visit id"];

/// Names for the column that says who was recorded, in order of preference.
pub const SUBJECT: [&str; 31] = [
    "subject",
    "subject id",
    "speaker",
    "speaker id",
    "patient",
    "patient id",
    "participant",
    "participant id",
    "actor",
    "subjects",
    "subj",
    "spk",
    "spkr",
    "person",
    "person id",
    "pid",
    "user id",
    "subj id",
    "sub id",
    "spk id",
    "actor id",
    "client id",
    "subject no",
    "subject number",
    "subject code",
    "patient no",
    "patient number",
    "patient code",
    "participant code",
    "volunteer",
    "individual",
];

/// Whether a column's name marks it as an identifier, such as `mouse_id`, `PTID` or `MRN`. That may
/// be a person's or a row's, and is never a measurement.
pub fn is_identifier(name: &str) -> bool {
    let name = name.to_lowercase();
    let known = ["uid", "sid", "eid", "rid", "ptid", "mrn", "user", "sub", "case", "animal"];
    known.contains(&&*name) || name.ends_with("_id") || name.ends_with(" id")
}
