//! Opens whatever the user names, and settles its classes and subjects.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use corpus::{Corpus, Entry, Pattern};
use evaluate::Finding;
use learn_core::{Categories, FeatureTable, name_key};
use signal_io::TextKind;
use store::TableFormat;

use crate::names::{kept_rows, settle, unify};
use crate::{BadFile, Dataset, Error, Extraction, Progress, Recipe, Shard, shard};

/// How to read an input.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Where labels and subjects stand in the paths.
    pub pattern: Option<Pattern>,
    /// The classes to keep. If empty, all are kept.
    pub classes: Vec<String>,
    /// The rate of files that state none.
    pub rate: Option<f64>,
    /// The rate to work at, in place of the recipe's.
    pub resample: Option<f64>,
    /// Whether to accept recordings below the working rate, though they lack its upper band.
    pub allow_upsample: bool,
    /// If set, each recording is cut into windows of this length and step, in seconds.
    pub timeline: Option<(f64, f64)>,
    /// Whether rows are for prediction, so that no annotation may place or label them.
    pub predicting: bool,
    /// Whether to go on without the recordings that cannot be used.
    pub skip_bad: bool,
    /// A folder in which each recording's features are kept, and looked for.
    pub cache: Option<PathBuf>,
    /// The file that holds this code, if it is not the running program. The cache is keyed by it.
    pub library: Option<PathBuf>,
    /// The part of the corpus to extract. Settings are still resolved from all of it.
    pub shard: Option<Shard>,
}

impl Options {
    pub(crate) fn wants(&self, class: &str) -> bool {
        self.classes.is_empty() || self.classes.iter().any(|own| name_key(own) == name_key(class))
    }
}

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

    /// The recipe to use when none is named.
    pub fn default_recipe(&self) -> Result<Recipe, Error> {
        match self {
            Self::Recordings(recordings) => {
                let mut headers = recordings
                    .corpus
                    .entries
                    .iter()
                    .filter_map(|entry| crate::signal::header(entry, &recordings.options).ok());
                let is_speech = headers
                    .next()
                    .is_some_and(|header| header.is_audio && header.channels[0].rate >= 8000.0);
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
            corpus.notes.drain(..).map(|message| Finding { code: "manifest", message }).collect();
        let labels = Categories::new(entries.iter().map(|e| e.label.as_deref().unwrap_or("")));
        let subjects = Categories::new(entries.iter().map(|e| e.subject.as_deref().unwrap_or("")));
        let labels = unify(&labels, "class", &mut findings)?;
        let subjects = unify(&subjects, "subject", &mut findings)?;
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
            .zip(kept_rows(&labels, &self.options.classes)?)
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

/// Columns of numbers are a signal if they have time stamps or no header, or if a rate is given.
fn is_table(path: &Path, rate: Option<f64>) -> Result<bool, Error> {
    let name = path.to_string_lossy().to_lowercase();
    if !path.is_file() || name.ends_with(".zip") || signal_io::is_recording_name(&name) {
        return Ok(false);
    }
    match TableFormat::of(path) {
        Ok(TableFormat::Arff) => return Ok(true),
        Ok(TableFormat::Npy) => return Ok(store::companion_path(path).exists()),
        _ => {}
    }
    match signal_io::text_kind(&(Arc::new(path.to_path_buf()) as _)) {
        TextKind::Signal if signal_io::is_table_name(&name) => return Ok(false),
        TextKind::Numbers if rate.is_some() => return Ok(false),
        _ => {}
    }
    let text = delimited::read_text(path, store::MAX_TABLE_BYTES);
    Ok(!corpus::is_manifest(path, &text.map_err(|cause| Error::Text { path: path.into(), cause })?))
}

fn read_table(path: &Path) -> Result<Dataset, Error> {
    let store::StoredTable { table, origin, notes } = store::read_table(path)?;
    let findings = notes.into_iter().map(|message| Finding { code: "table", message }).collect();
    Ok(Dataset { origin: origin.flatten(), findings, ..table.into() })
}

fn settle_table(mut dataset: Dataset, path: &Path, options: &Options) -> Result<Dataset, Error> {
    let findings = &mut dataset.findings;
    let (labels, subjects) = names_in_table(&dataset.table, options, findings)
        .map_err(|problem| corpus::Error { path: path.into(), problem })?;
    dataset.table = settle(
        dataset.table.with_labels(labels)?.with_subjects(subjects)?,
        &options.classes,
        findings,
    )?;
    if let Some((shard, _)) = dataset
        .origin
        .as_ref()
        .and_then(|origin| origin.shard.as_ref())
        .filter(|(shard, _)| shard.count > 1)
    {
        findings.push(Finding { code: "table", message: format!("This is only shard {shard} of its corpus. Give the others beside it to use them all.") });
    }
    if options.resample.is_some_and(|rate| Some(rate) != dataset.rate()) {
        return Err(Error::Mismatch(
            "a feature table cannot be resampled; give the recordings".into(),
        ));
    }
    Ok(dataset)
}

/// A table's labels and subjects. A pattern, or a known corpus's names, can supply them from its ids.
fn names_in_table(
    table: &FeatureTable,
    options: &Options,
    findings: &mut Vec<Finding>,
) -> Result<(Categories, Categories), corpus::Problem> {
    let named =
        Corpus::of_ids(table.recordings().rows().map(String::from), options.pattern.as_ref())?;
    let mut choose = |what: &str, own: Option<&Categories>, read: fn(&Entry) -> &Option<String>| {
        let found =
            Categories::new(named.entries.iter().map(|entry| read(entry).as_deref().unwrap_or("")));
        let any = found.names().iter().any(|name| !name.is_empty());
        match own {
            Some(own) if !any || options.pattern.is_none() => return own.clone(),
            None if any && options.pattern.is_none() => {
                let message = format!(
                    "The table names no {what}, so they were read from its ids ({} layout).",
                    named.layout
                );
                findings.push(Finding { code: "table", message });
            }
            _ => {}
        }
        found
    };
    Ok((
        choose("labels", table.labels(), |e| &e.label),
        choose("subjects", table.subjects(), |e| &e.subject),
    ))
}
