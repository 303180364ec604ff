//! Opening the files that say who speaks in some inputs.

use std::collections::BTreeMap;

use super::Input;
use crate::talking::Listener;
use crate::{Clipping, Error, NamedFile, Options};

impl Input {
    /// Opens each person's `files`. Of the job's `options`, only those about a file's rate apply to them.
    pub fn open_named(
        files: &[NamedFile],
        options: &Options,
    ) -> Result<BTreeMap<String, Vec<Self>>, Error> {
        let Options { rate, allow_upsample, .. } = *options;
        let options = Options { rate, allow_upsample, ..Options::default() };
        let mut all: BTreeMap<String, Vec<Self>> = BTreeMap::new();
        for NamedFile { name, path } in files {
            all.entry(name.clone()).or_default().push(Self::open(path, &options)?);
        }
        Ok(all)
    }

    /// Cuts `inputs` into [utterances](Clipping::utterances), unless one is a table, whose rows are already cut.
    pub fn utterances_of(inputs: &[&Self], clip_seconds: f64) -> Option<Clipping> {
        let are_recordings = inputs.iter().all(|input| input.recordings().is_some());
        are_recordings.then(|| Clipping::utterances(clip_seconds))
    }

    /// The number of recordings in all of `inputs`.
    pub(crate) fn count_recordings(inputs: &[&Self]) -> usize {
        inputs
            .iter()
            .filter_map(|input| input.recordings())
            .map(|all| all.corpus.entries.len())
            .sum()
    }

    /// Whether a name such as `ch1` may be another person's in each recording. A voice's name cannot.
    pub fn names_may_be_local(inputs: &[&Self]) -> bool {
        let has_voices = inputs.iter().any(|input| !input.options.speakers.voices.is_empty());
        Self::count_recordings(inputs) > 1 && !has_voices
    }

    /// What tells the speakers of `inputs` apart, as the first one's options ask.
    pub(crate) fn listener(inputs: &[&Self]) -> Result<Listener, Error> {
        let options = &inputs.first().ok_or(Error::NoInput)?.options;
        let opened = Self::open_named(&options.speakers.voices, options)?;
        let mut samples = Vec::new();
        for (name, files) in &opened {
            let recordings: Option<Vec<_>> = files.iter().map(Self::recordings).collect();
            samples.push((&**name, recordings.ok_or(Error::NeedsRecordings("a voice"))?));
        }
        let recordings = Vec::from_iter(inputs.iter().filter_map(|input| input.recordings()));
        Listener::new(options.speakers.turns.as_deref(), &samples, &recordings)
    }
}
