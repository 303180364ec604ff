//! Recordings to a feature table.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use corpus::{Entry, Layout};
use dsp_core::Signal;
use evaluate::{Finding, list};
use learn_core::{Categories, FeatureTable, map_jobs};
use ndarray::Array2;
use prepare::{Cleaning, Segmenting};
use serde::{Deserialize, Serialize};

use crate::measure::{Measured, Plan};
use crate::signal::{Cause, header};
use crate::{
    BadFile, ChannelChoice, Dataset, Error, FeatureSet, Origin, Progress, Recipe, Recordings,
    SignalSettings, cache, names,
};

/// Everything that a recording's features depend on, other than the recording.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Extraction {
    /// With the rate and channels fixed.
    pub signal: SignalSettings,
    /// The cleaning steps.
    pub prepare: Vec<Cleaning>,
    /// How recordings are cut into rows, if they are.
    pub segments: Option<Segmenting>,
    /// The feature sets.
    pub features: Vec<FeatureSet>,
    /// A checksum of the weights of each set that has any.
    pub weights: Vec<String>,
}

impl Extraction {
    fn new(recipe: &Recipe, signal: SignalSettings) -> Self {
        Self {
            signal,
            prepare: recipe.prepare.clone(),
            segments: recipe.segments.clone(),
            features: recipe.features.clone(),
            weights: Vec::new(),
        }
    }

    /// Makes `recipe` measure exactly this.
    pub fn write_into(&self, recipe: &mut Recipe) {
        Self {
            signal: recipe.signal,
            prepare: recipe.prepare,
            segments: recipe.segments,
            features: recipe.features,
            weights: _,
        } = self.clone();
    }

    /// Whether `recipe` would measure the same things, at some rate.
    pub(crate) fn follows(&self, recipe: &Recipe) -> bool {
        let (ours, theirs) = (&self.signal, &recipe.signal);
        let channels_agree = ours.channels == theirs.channels
            || matches!(
                (&ours.channels, &theirs.channels),
                (ChannelChoice::Named(_), ChannelChoice::Rule(_))
            );
        channels_agree
            && ours.pre_emphasis == theirs.pre_emphasis
            && *self == Self { weights: self.weights.clone(), ..Self::new(recipe, ours.clone()) }
    }
}

/// Runs `job` on each recording in parallel. Failures are added to `bad`.
pub(crate) fn for_each<'a, T: Send>(
    entries: &[&'a Entry],
    bad: &mut Vec<BadFile>,
    progress: Progress<'_>,
    job: impl Fn(&Entry) -> Result<T, Cause> + Sync,
) -> Vec<(&'a Entry, T)> {
    let done = AtomicUsize::new(0);
    let results = map_jobs(entries.len(), |index| {
        let result = job(entries[index]).map_err(|cause| BadFile::new(&entries[index].id, cause));
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, entries.len());
        result.map(|value| (entries[index], value))
    });
    results.into_iter().filter_map(|result| result.map_err(|file| bad.push(file)).ok()).collect()
}

impl Recordings {
    /// Extracts `recipe`'s features from every recording.
    ///
    /// All are tried before a failure is reported, so that one run names every bad file.
    pub fn extract(&self, recipe: &Recipe, progress: Progress<'_>) -> Result<Dataset, Error> {
        let mut findings = Vec::new();
        let mut dataset =
            self.extract_as(&recipe.name, &self.resolve(recipe, &mut findings)?, progress)?;
        dataset.findings.extend(findings);
        Ok(dataset)
    }

    /// The names of the columns that [`extract`](Self::extract) would give. Only headers are read.
    pub fn columns(&self, recipe: &Recipe) -> Result<Vec<String>, Error> {
        Ok(Plan::new(&self.resolve(recipe, &mut Vec::new())?, &self.options)?.columns)
    }

    fn resolve(&self, recipe: &Recipe, findings: &mut Vec<Finding>) -> Result<Extraction, Error> {
        if !recipe.measures() {
            let cause = "it has no [[features]], so it can only be used on a feature table".into();
            return Err(Error::Recipe { name: recipe.name.clone(), cause });
        }
        let (entries, mut bad) = self.select(recipe.segments.is_some())?;
        let headers =
            for_each(&entries, &mut bad, &|_, _| {}, |entry| header(entry, &self.options));
        if headers.is_empty() {
            return Err(Error::BadFiles { total: bad.len(), files: bad });
        }
        Ok(Extraction::new(recipe, recipe.signal.resolve(&headers, &self.options, findings)?))
    }

    /// Extracts with settings that are already resolved, such as a model's.
    pub fn extract_as(
        &self,
        recipe: &str,
        extraction: &Extraction,
        progress: Progress<'_>,
    ) -> Result<Dataset, Error> {
        let options = &self.options;
        if let Some(fixed) = extraction
            .signal
            .rate
            .filter(|&fixed| options.resample.is_some_and(|asked| asked != fixed))
        {
            return Err(Error::Mismatch(format!(
                "the model works at {fixed} Hz; leave out --resample"
            )));
        }
        let plan = Plan::new(extraction, options)
            .map_err(|cause| Error::Recipe { name: recipe.into(), cause: cause.to_string() })?;
        let weights = plan.fingerprints();
        if !extraction.weights.is_empty() && extraction.weights != weights {
            return Err(Error::Mismatch("the encoder's weights are not those that the model was trained with; give a folder of those with --weights".into()));
        }
        let extraction = Extraction { weights, ..extraction.clone() };
        let (all, mut bad) = self.select(extraction.segments.is_some())?;
        let entries = options.shard.map_or(Ok(&all[..]), |shard| shard.of(&all))?;
        let (total, cache) = (entries.len() + bad.len(), cache::open(&extraction, options)?);
        let mut measured = for_each(entries, &mut bad, progress, |entry| {
            match cache::measure(cache.as_ref(), &plan, entry)? {
                found if self.needs_labels && !found.is_annotated && entry.label.is_none() => {
                    Err("it has neither a label nor annotations".into())
                }
                found => Ok(found),
            }
        });
        bad.sort();
        if measured.is_empty() || !bad.is_empty() && !options.skip_bad {
            return Err(Error::BadFiles { files: bad, total });
        }
        for (entry, measured) in &mut measured {
            bad.extend(measured.gaps.drain(..).map(|(span, cause)| {
                BadFile::new(&FeatureTable::window_id(&entry.id, span), cause)
            }));
        }
        let mut findings = [
            self.findings.clone(),
            notes(measured.iter().map(|(entry, measured)| (*entry, &measured.notes))),
        ]
        .concat();
        let recordings =
            measured.iter().map(|(entry, measured)| (entry.id.clone(), measured.facts)).collect();
        let mut table = self.table(measured, plan.columns)?;
        if extraction.segments.is_some() && !options.predicting {
            // A shard may well lack a class that the corpus has.
            let classes = if options.shard.is_some() { &[][..] } else { &options.classes };
            table = names::settle(table, classes, &mut findings)?;
        }
        let listing = || {
            blake3::hash(
                Vec::from_iter(all.iter().map(|entry| &entry.id).chain(&options.classes).cloned())
                    .join("\n")
                    .as_bytes(),
            )
            .to_string()
        };
        let shard = options.shard.map(|shard| (shard, listing()));
        let origin = Origin { recipe: recipe.into(), extraction, skipped: bad, recordings, shard };
        Ok(Dataset { origin: Some(origin), findings, ..table.into() })
    }

    /// A recording's first channel from `start` seconds on, at the rate that `settings` work at.
    /// `most` gives the most samples to read at that rate.
    pub fn signal(
        &self,
        entry: &Entry,
        settings: &SignalSettings,
        start: f64,
        most: impl Fn(f64) -> usize,
    ) -> Result<Signal, Error> {
        let read = || -> Result<_, Cause> {
            let settings = settings.resolve(
                &[(entry, header(entry, &self.options)?)],
                &self.options,
                &mut Vec::new(),
            )?;
            let (recording, (_, rate)) =
                (settings.open(entry, &self.options)?, settings.names_and_rates().remove(0));
            let source =
                settings.condition(&recording.channels[0], rate, self.options.allow_upsample)?;
            Ok(Signal::excerpt(&*source, (start * source.rate()) as usize, most(source.rate()))?)
        };
        read().map_err(|cause| Error::BadFiles {
            files: vec![BadFile::new(&entry.id, cause)],
            total: 1,
        })
    }

    fn table(
        &self,
        measured: Vec<(&Entry, Measured)>,
        columns: Vec<String>,
    ) -> Result<FeatureTable, Error> {
        let (mut ids, mut labels, mut subjects, mut values) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (entry, Measured { rows, is_annotated, .. }) in measured {
            // Where annotations give the classes, a folder is a person, and failing that so is a recording.
            let folder =
                entry.label.as_deref().filter(|_| self.corpus.layout == Layout::FolderPerClass);
            let record = entry.id.rsplit_once('.').map_or(&*entry.id, |(stem, _)| stem);
            let record = if self.shares_one_folder() {
                record.rsplit('/').next().unwrap_or(record)
            } else {
                record
            };
            let subject = entry
                .subject
                .as_deref()
                .or(is_annotated.then_some(folder.unwrap_or(record)))
                .unwrap_or("");
            for row in rows
                .into_iter()
                .filter(|row| row.label.is_some() || !is_annotated || !self.needs_labels)
            {
                labels.push(
                    if is_annotated { row.label } else { entry.label.clone() }.unwrap_or_default(),
                );
                ids.push(row.span.map_or_else(
                    || entry.id.clone(),
                    |span| FeatureTable::window_id(&entry.id, span),
                ));
                subjects.push(subject);
                values.extend(row.values);
            }
        }
        learn_core::Error::same_size("values", ids.len() * columns.len(), values.len())?;
        let values = Array2::from_shape_vec((ids.len(), columns.len()), values).unwrap_or_default();
        Ok(FeatureTable::new(ids, columns, values)?
            .with_labels(Categories::new(labels))?
            .with_subjects(Categories::new(subjects))?)
    }

    fn shares_one_folder(&self) -> bool {
        let folder = |entry: Option<&'_ Entry>| {
            entry.and_then(|entry| entry.id.rsplit_once('/').map(|(folder, _)| folder.to_owned()))
        };
        self.corpus.layout != Layout::Manifest
            && folder(self.corpus.entries.first()) == folder(self.corpus.entries.last())
    }
}

/// What was noted in reading, with the recordings that share each note.
pub(crate) fn notes<'a>(noted: impl Iterator<Item = (&'a Entry, &'a Vec<String>)>) -> Vec<Finding> {
    let mut notes: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (entry, own) in noted {
        own.iter().for_each(|note| notes.entry(note).or_default().push(&entry.id));
    }
    notes
        .into_iter()
        .map(|(note, ids)| Finding {
            code: "recording",
            message: format!("{}: {note}.", list(ids)),
        })
        .collect()
}
