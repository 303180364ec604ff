//! JSON files that say what they are, and which version of that format.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Problem, write_atomically};

const MAX_BYTES: u64 = 1 << 30;

/// A kind of file, at the version that this release writes.
pub(crate) struct Format {
    pub(crate) name: &'static str,
    pub(crate) version: u64,
    /// Whether to indent it for people to read.
    pub(crate) pretty: bool,
}

#[derive(Serialize)]
struct Envelope<'a, T> {
    format: &'a str,
    format_version: u64,
    written_by: &'a str,
    #[serde(flatten)]
    contents: &'a T,
}

#[derive(Deserialize)]
struct Stamp {
    format: Option<String>,
    format_version: Option<u64>,
}

impl Format {
    pub(crate) fn save<T: Serialize>(&self, path: &Path, contents: &T) -> Result<(), Error> {
        let written_by = concat!("bispec ", env!("CARGO_PKG_VERSION"));
        let file =
            Envelope { format: self.name, format_version: self.version, written_by, contents };
        write_atomically(path, |mut out| {
            match self.pretty {
                true => serde_json::to_writer_pretty(&mut out, &file)?,
                false => serde_json::to_writer(&mut out, &file)?,
            }
            writeln!(out)
        })
    }

    pub(crate) fn load<T: DeserializeOwned>(&self, path: &Path) -> Result<T, Error> {
        let wrong = |cause: &dyn std::fmt::Display| {
            Problem::Malformed(format!("not a whole {} file: {cause}; make it again", self.name))
        };
        let attempt = || {
            let text = delimited::read_text(path, MAX_BYTES)?;
            match serde_json::from_str(&text).map_err(|error| wrong(&error))? {
                Stamp { format: Some(name), format_version: Some(found) } if name == self.name => {
                    if found > self.version {
                        return Err(Problem::Newer { found, known: self.version });
                    }
                    serde_json::from_str(&text).map_err(|error| wrong(&error))
                }
                _ => Err(wrong(&"it lacks that `format` or a `format_version`")),
            }
        };
        attempt().map_err(|problem| problem.at(path))
    }
}
