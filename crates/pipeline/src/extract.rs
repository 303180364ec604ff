//! Recordings to a feature table.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};

use corpus::Entry;
use learn_core::{Categories, FeatureTable, Finding, list, map_jobs};
use ndarray::Array2;

use crate::measure::{Measured, Plan};
use crate::signal::{Cause, header};
use crate::{BadFile, Dataset, Error, Extraction, Origin, Progress, Recipe, Recordings, cache};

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
        Ok(Plan::new(&self.resolve(recipe, &mut Vec::new())?, &self.options, self.corpus.layout)?
            .columns)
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
        let is_unit_free =
            recipe.prepare.iter().any(|step| matches!(step, prepare::Cleaning::Normalise {}));
        let signal = recipe.signal.resolve(&headers, &self.options, findings)?;
        let signal = if is_unit_free { signal } else { signal.with_units(&headers)? };
        Ok(Extraction::new(recipe, signal))
    }

    /// Extracts with settings that are already resolved, such as a model's.
    pub(crate) fn extract_as(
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
        let plan = Plan::new(extraction, options, self.corpus.layout)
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
                    Err("it has no label, and no annotations that the recipe can use: beats, or spans that last".into())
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
        let mut table = self.table(measured, plan.columns, &mut findings)?;
        if extraction.segments.is_some() && !options.predicting {
            // A shard may well lack a class that the corpus has.
            let classes = if options.shard.is_some() { &[][..] } else { &options.classes };
            table = table.settled(classes, &mut findings).map_err(|error| match error {
                // The notes often say why a class gave no rows.
                learn_core::Error::UnknownClass { .. } => Error::Mismatch(
                    findings.iter().fold(error.to_string(), |all, note| all + "\n" + &note.message),
                ),
                other => other.into(),
            })?;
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

    fn table(
        &self,
        measured: Vec<(&Entry, Measured)>,
        columns: Vec<String>,
        findings: &mut Vec<Finding>,
    ) -> Result<FeatureTable, Error> {
        let likely: BTreeMap<&String, String> = self
            .corpus
            .entries
            .iter()
            .map(|entry| &entry.id)
            .zip(self.corpus.likely_subjects())
            .collect();
        let (mut ids, mut labels, mut subjects, mut values, mut assumed) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new(), BTreeSet::new());
        for (entry, Measured { rows, is_annotated, subject, .. }) in measured {
            let (stated, guess) =
                (entry.subject.clone().or(subject), likely.get(&entry.id).filter(|_| is_annotated));
            assumed.extend(guess.filter(|_| stated.is_none()));
            let subject = stated.or(guess.cloned()).unwrap_or_default();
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
                subjects.push(subject.clone());
                values.extend(row.values);
            }
        }
        if assumed.len() > 1 {
            let message = format!(
                "Nothing names the subjects, so each of these is taken as one person: {}. If one person \
                 is behind several, a score is too high; name them with --pattern or a manifest.",
                list(assumed)
            );
            findings.push(Finding { code: "assumed-subjects", message });
        }
        learn_core::Error::same_size("values", ids.len() * columns.len(), values.len())?;
        let values = Array2::from_shape_vec((ids.len(), columns.len()), values).unwrap_or_default();
        Ok(FeatureTable::new(ids, columns, values)?
            .with_labels(Categories::new(labels))?
            .with_subjects(Categories::new(subjects))?)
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
