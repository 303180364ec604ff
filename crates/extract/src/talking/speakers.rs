//! What a user says of who speaks.

use std::path::PathBuf;
use std::str::FromStr;

use serde::Deserialize;

/// A file of one person's speech, written `NAME=FILE`.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct NamedFile {
    /// The person's name.
    pub name: String,
    /// A recording, or a folder of them.
    pub path: PathBuf,
}

impl FromStr for NamedFile {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('=') {
            Some((name, path)) if !name.trim().is_empty() && !path.is_empty() => {
                Ok(Self { name: name.trim().into(), path: path.into() })
            }
            _ => Err("write it as NAME=FILE, such as client=sample.wav"),
        }
    }
}

/// How to tell who speaks. With neither turns nor voices, channels that hold different people do.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Speakers {
    /// A file of turns, or a folder with one for each recording, under that recording's name.
    pub turns: Option<PathBuf>,
    /// A sample of everyone's voice. One person may have several.
    pub voices: Vec<NamedFile>,
}

impl Speakers {
    /// Whether there are turns or voices.
    pub fn are_told(&self) -> bool {
        self.turns.is_some() || !self.voices.is_empty()
    }

    /// The files that are read, which no output may replace.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.turns.iter().chain(self.voices.iter().map(|voice| &voice.path)).cloned()
    }
}
