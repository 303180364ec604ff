//! Opens whatever the user names, and settles its classes and subjects.

use std::path::{Path, PathBuf};

use corpus::{Corpus, Entry};
use learn_core::{Categories, Finding};

use crate::input_table::{is_table, read_table, settle_table};
use crate::{BadFile, Dataset, Error, Extraction, Options, Progress, Recipe, shard};

/// Recordings that have been listed but not yet read.
#[derive(Clone)]
pub struct Recordings {
    /// The list.
    pub corpus: Corpus,
    pub(crate) options: Options,
    pub(crate) findings: Vec<Finding>,
    /// Whether a recording or row with no label is a fault.
    pub needs_labels: bool,
}

/// What a command works on.
#[derive(Clone)]
pub enum Input {
    /// A recording, folder, zip or manifest.
    Recordings(Box<Recordings>),
    /// A feature table.
    Table(Box<Dataset>),
}

impl Input {
    /// Opens a recording, a folder, a zip, a manifest or a feature table.
    pub fn open(path: &Path, options: &Options) -> Result<Self, Error> {
        if is_table(path, options.rate)? {
            return Self::of_tables(vec![(path.into(), read_table(path)?)], options);
        }
        let corpus = Corpus::open(path, options.pattern.as_ref())?;
        Ok(Self::Recordings(Box::new(Recordings::new(corpus, options)?)))
    }

    /// Opens one input, or all the shards of one extraction as a single table.
    pub fn open_all(paths: &[PathBuf], options: &Options) -> Result<Self, Error> {
        if let [path] = paths {
            return Self::open(path, options);
        }
        let read = |path: &Path| match is_table(path, None)? {
            true => read_table(path),
            false => Err(Error::Mismatch(format!(
                "{} is not a feature table, and only shards can be given together; list recordings in a manifest",
                path.display()
            ))),
        };
        Self::of_tables(
            paths
                .iter()
                .map(|path| Ok((path.clone(), read(path)?)))
                .collect::<Result<_, Error>>()?,
            options,
        )
    }

    /// Takes one table, or all the shards of one, each with what to call it.
    pub fn of_tables(
        mut tables: Vec<(PathBuf, Dataset)>,
        options: &Options,
    ) -> Result<Self, Error> {
        let name = tables.first().map(|(name, _)| name.clone()).unwrap_or_default();
        let whole = if tables.len() == 1 { tables.remove(0).1 } else { shard::join(tables)? };
        Ok(Self::Table(Box::new(settle_table(whole, &name, options)?)))
    }

    /// Whether the file at `path` is a recording, a zip or a manifest.
    pub fn holds_recordings(path: &Path) -> bool {
        path.is_file() && is_table(path, None).is_ok_and(|table| !table)
    }

    pub(crate) fn protect(path: &Path) -> Result<(), Error> {
        if Self::holds_recordings(path) { Err(Error::Occupied(path.into())) } else { Ok(()) }
    }

    /// The recipe to use when none is named.
    pub fn default_recipe(&self) -> Result<Recipe, Error> {
        match self {
            Self::Recordings(recordings) => {
                let mut headers = recordings
                    .corpus
                    .entries
                    .iter()
                    .filter_map(|entry| crate::signal::header(entry, &recordings.options).ok());
                let is_speech = headers.next().is_some_and(|header| {
                    header.is_audio && header.channels[0].rate >= dsp_core::AUDIO_RATE
                });
                Recipe::load(if is_speech { "speech" } else { "classic" })
            }
            Self::Table(_) => Ok(Recipe::default()),
        }
    }

    /// Makes extraction insist on labels. A table's are checked when it is split.
    pub fn labelled(mut self) -> Self {
        if let Self::Recordings(recordings) = &mut self {
            recordings.needs_labels = true;
        }
        self
    }

    /// The feature table: extracted by `recipe`, or as it was read.
    pub fn dataset(&self, recipe: &Recipe, progress: Progress<'_>) -> Result<Dataset, Error> {
        match self {
            Self::Recordings(recordings) => recordings.extract(recipe, progress),
            Self::Table(dataset) => dataset.for_recipe(recipe),
        }
    }

    /// The feature table, measured exactly as some training rows were. If another tool measured
    /// those, there is no `extraction`, and only a table will do.
    pub fn dataset_as(
        &self,
        recipe: &str,
        extraction: Option<&Extraction>,
        progress: Progress<'_>,
    ) -> Result<Dataset, Error> {
        let refuse = |cause: &str| Err(Error::Mismatch(cause.into()));
        match (self, extraction) {
            (Self::Recordings(recordings), Some(extraction)) => {
                recordings.extract_as(recipe, extraction, progress)
            }
            (Self::Recordings(_), None) => refuse(
                "the training rows came from another tool's feature table, so recordings cannot be measured alike; give a table with the same columns",
            ),
            (Self::Table(dataset), ours)
                if dataset
                    .origin
                    .as_ref()
                    .zip(ours)
                    .is_some_and(|(theirs, ours)| theirs.extraction != *ours) =>
            {
                refuse(
                    "the table was extracted with other settings than the training rows; give the recordings, or extract them with the same recipe and rate",
                )
            }
            (Self::Table(dataset), _) => Ok((**dataset).clone()),
        }
    }
}

impl Recordings {
    /// Merges the spellings of each class and subject.
    pub fn new(mut corpus: Corpus, options: &Options) -> Result<Self, Error> {
        let entries = &mut corpus.entries;
        let mut findings: Vec<_> =
            corpus.notes.drain(..).map(|message| Finding { code: "listing", message }).collect();
        let labels = Categories::new(entries.iter().map(|e| e.label.as_deref().unwrap_or("")));
        let subjects = Categories::new(entries.iter().map(|e| e.subject.as_deref().unwrap_or("")));
        let labels = labels.settled("class", &mut findings)?;
        let subjects = subjects.settled("subject", &mut findings)?;
        let known = |name: &str| (!name.is_empty()).then(|| name.to_owned());
        for (entry, (label, subject)) in entries.iter_mut().zip(labels.rows().zip(subjects.rows()))
        {
            (entry.label, entry.subject) = (known(label), known(subject));
        }
        Ok(Self { corpus, options: options.clone(), findings, needs_labels: false })
    }

    /// The recordings to read, and any that lack a label that is needed. If they will be cut into
    /// segments, those bring their own labels, and all are read.
    pub(crate) fn select(&self, segmented: bool) -> Result<(Vec<&Entry>, Vec<BadFile>), Error> {
        let entries = &self.corpus.entries;
        if segmented {
            return Ok((entries.iter().collect(), Vec::new()));
        }
        let labels =
            Categories::new(entries.iter().map(|entry| entry.label.as_deref().unwrap_or("")));
        let kept = entries
            .iter()
            .zip(labels.among(&self.options.classes)?)
            .filter_map(|(entry, kept)| kept.then_some(entry));
        let (entries, strays): (Vec<_>, Vec<_>) =
            kept.partition(|entry| entry.label.is_some() || !self.needs_labels);
        if entries.is_empty() {
            return Err(evaluate::Error::NoLabels.into());
        }
        let cause = format!("no label was found for it ({} layout)", self.corpus.layout);
        Ok((entries, strays.iter().map(|entry| BadFile::new(&entry.id, &cause)).collect()))
    }
}
