//! Recordings to a feature table.

use std::sync::atomic::{AtomicUsize, Ordering};

use corpus::Entry;
use dsp_core::Extractor;
use learn_core::{Categories, FeatureTable, map_jobs};
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use signal_io::Header;

use crate::signal::Cause;
use crate::{
    BadFile, ChannelChoice, Dataset, Error, FeatureSet, Origin, Progress, Recipe, Recordings,
    SignalSettings,
};

/// Everything that a recording's features depend on, other than the recording.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Extraction {
    /// With the rate and channels fixed.
    pub signal: SignalSettings,
    /// The feature sets.
    pub features: Vec<FeatureSet>,
}

/// An [`Extraction`] ready to run.
struct Plan<'a> {
    signal: &'a SignalSettings,
    extractors: Vec<Box<dyn Extractor>>,
    columns: Vec<String>,
    allow_upsample: bool,
}

impl Extraction {
    fn plan(&self, allow_upsample: bool) -> Result<Plan<'_>, Error> {
        let rate = self.signal.rate.unwrap_or_default();
        let extractors: Vec<_> =
            self.features.iter().map(|set| set.plan(rate)).collect::<Result<_, _>>()?;
        let mut columns = Vec::new();
        for (index, (set, extractor)) in self.features.iter().zip(&extractors).enumerate() {
            let prefix =
                match self.features[..index].iter().filter(|s| s.kind() == set.kind()).count() {
                    0 => String::new(),
                    earlier => format!("{}{}.", set.kind(), earlier + 1),
                };
            columns.extend(extractor.columns().iter().map(|column| format!("{prefix}{column}")));
        }
        if let ChannelChoice::Named(names) = &self.signal.channels {
            let of = |name| columns.iter().map(move |column| format!("{name}.{column}"));
            columns = names.iter().flat_map(of).collect();
        }
        Ok(Plan { signal: &self.signal, extractors, columns, allow_upsample })
    }
}

impl Plan<'_> {
    fn row(&self, entry: &Entry) -> Result<Vec<f64>, Cause> {
        let mut row = Vec::with_capacity(self.columns.len());
        for channel in self.signal.channels(entry)? {
            let source = self.signal.condition(&channel, self.allow_upsample)?;
            for extractor in &self.extractors {
                row.extend(extractor.extract(&*source)?);
            }
        }
        Ok(row)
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
    let run = |index: usize| {
        let entry = entries[index];
        let result = job(entry).map_err(|cause| BadFile::new(&entry.id, cause));
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, entries.len());
        result.map(|value| (entry, value))
    };
    let results = map_jobs(entries.len(), run);
    results.into_iter().filter_map(|result| result.map_err(|file| bad.push(file)).ok()).collect()
}

impl Recordings {
    /// Extracts `recipe`'s features from every recording.
    ///
    /// All are tried before a failure is reported, so that one run names every bad file.
    pub fn extract(&self, recipe: &Recipe, progress: Progress<'_>) -> Result<Dataset, Error> {
        if recipe.features.is_empty() {
            let cause = "it has no [[features]], so it can only be used on a feature table".into();
            return Err(Error::Recipe { name: recipe.name.clone(), cause });
        }
        let mut bad = self.bad.clone();
        let total = bad.len() + self.corpus.entries.len();
        let entries: Vec<&Entry> = self.corpus.entries.iter().collect();
        let headers = for_each(&entries, &mut bad, &|_, _| {}, |e| Ok(Header::read(&e.bytes)?));
        if headers.is_empty() {
            return Err(Error::BadFiles { files: bad, total });
        }
        let signal = recipe.signal.resolve(&headers, &self.options)?;
        let extraction = Extraction { signal, features: recipe.features.clone() };
        let plan = extraction.plan(self.options.allow_upsample).map_err(|cause| Error::Recipe {
            name: recipe.name.clone(),
            cause: cause.to_string(),
        })?;

        let entries: Vec<&Entry> = headers.into_iter().map(|(entry, _)| entry).collect();
        let rows = for_each(&entries, &mut bad, progress, |entry| plan.row(entry));
        bad.sort();
        if rows.is_empty() || !bad.is_empty() && !self.options.skip_bad {
            return Err(Error::BadFiles { files: bad, total });
        }
        let table = table(&rows, plan.columns)?;
        let origin = Origin { recipe: recipe.name.clone(), extraction, skipped: bad };
        Ok(Dataset { table, origin: Some(origin), findings: self.findings.clone() })
    }

    /// A recording's first channel, as `extraction` hands it to the feature sets.
    pub fn signal(
        &self,
        entry: &Entry,
        extraction: &Extraction,
    ) -> Result<dsp_core::Signal, Error> {
        let read = || -> Result<_, Cause> {
            let channels = extraction.signal.channels(entry)?;
            let source = extraction.signal.condition(&channels[0], self.options.allow_upsample)?;
            Ok(dsp_core::Signal::collect(&*source)?)
        };
        read().map_err(|cause| Error::BadFiles {
            files: vec![BadFile::new(&entry.id, cause)],
            total: 1,
        })
    }
}

fn table(rows: &[(&Entry, Vec<f64>)], columns: Vec<String>) -> Result<FeatureTable, Error> {
    let names = |name: fn(&Entry) -> &Option<String>| {
        Categories::new(rows.iter().map(|(entry, _)| name(entry).as_deref().unwrap_or("")))
    };
    let values = Array2::from_shape_fn((rows.len(), columns.len()), |(row, i)| rows[row].1[i]);
    let ids = rows.iter().map(|(entry, _)| entry.id.clone()).collect();
    let table =
        FeatureTable::new(ids, columns, values)?.with_labels(names(|entry| &entry.label))?;
    Ok(table.with_subjects(names(|entry| &entry.subject))?)
}
