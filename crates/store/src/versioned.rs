//! JSON files that say what they are, and which version of that format.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Problem, write_atomically};

pub(crate) const MODEL: Format =
    Format { name: "bispec-model", version: 2, pretty: false, max_bytes: 1 << 30 };
/// A companion may hold several degraded copies of its table.
pub(crate) const COMPANION: Format =
    Format { name: "bispec-table", version: 2, pretty: true, max_bytes: 16 << 30 };

/// A kind of file, at the version that this release writes.
pub(crate) struct Format {
    name: &'static str,
    version: u64,
    /// Whether to indent it for people to read.
    pretty: bool,
    max_bytes: u64,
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
    format: String,
    format_version: u64,
}

impl Format {
    pub(crate) fn save<T: Serialize>(&self, path: &Path, contents: &T) -> Result<(), Error> {
        let written_by = concat!("bispec ", env!("CARGO_PKG_VERSION"));
        let file =
            Envelope { format: self.name, format_version: self.version, written_by, contents };
        write_atomically(path, |mut out| {
            if self.pretty {
                serde_json::to_writer_pretty(&mut out, &file)?;
            } else {
                serde_json::to_writer(&mut out, &file)?;
            }
            writeln!(out)
        })
    }

    /// Loads a file of this format. `read` is given the file's version, which is no later than this
    /// release's, and its text.
    pub(crate) fn load<T>(
        &self,
        path: &Path,
        read: impl FnOnce(u64, &str) -> Result<T, Problem>,
    ) -> Result<T, Error> {
        let attempt = || {
            let text = delimited::read_text(path, self.max_bytes)?;
            match self.version_of(&text)? {
                found if found > self.version => Err(Problem::Newer { found, known: self.version }),
                found => read(found, &text),
            }
        };
        attempt().map_err(|problem| problem.at(path))
    }

    /// Whether the file at `path` has this format, in any version.
    pub(crate) fn is_format_of(&self, path: &Path) -> bool {
        delimited::read_text(path, self.max_bytes).is_ok_and(|text| self.version_of(&text).is_ok())
    }

    fn version_of(&self, text: &str) -> Result<u64, Problem> {
        let Stamp { format, format_version } = self.parse(text)?;
        if format != self.name {
            return Err(Problem::OtherFormat { found: format, expected: self.name });
        }
        Ok(format_version)
    }

    /// Reads a part of a file that has been upgraded.
    pub(crate) fn convert<T: DeserializeOwned>(
        &self,
        part: serde_json::Value,
    ) -> Result<T, Problem> {
        serde_json::from_value(part).map_err(|cause| Problem::Json { format: self.name, cause })
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self, text: &str) -> Result<T, Problem> {
        serde_json::from_str(text).map_err(|cause| Problem::Json { format: self.name, cause })
    }
}

const COMPANION_ENDING: &str = "bispec.json";

/// Where the companion of the table at `path` is kept: the same name with `.bispec.json` added.
pub fn companion_path(path: impl AsRef<Path>) -> PathBuf {
    path.as_ref().with_added_extension(COMPANION_ENDING)
}

/// Whether `path` is where some table's companion is or would be kept.
pub(crate) fn is_companion_name(path: &Path) -> bool {
    path.to_string_lossy().to_lowercase().ends_with(&format!(".{COMPANION_ENDING}"))
}
