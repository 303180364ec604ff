//! Recordings to a feature table.

use std::sync::atomic::{AtomicUsize, Ordering};

use corpus::Entry;
use dsp_core::{Extractor, Framing, Signal, Source};
use learn_core::{Categories, FeatureTable, map_jobs};
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use signal_io::Header;

use crate::signal::Cause;
use crate::{
    BadFile, ChannelChoice, ChannelRule, Dataset, Error, Facts, FeatureSet, Options, Origin,
    Progress, Recipe, Recordings, SignalSettings,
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
    options: &'a Options,
}

impl Extraction {
    fn plan<'a>(&'a self, options: &'a Options) -> Result<Plan<'a>, Error> {
        let rate = self.signal.rate.unwrap_or_default();
        let extractors: Vec<_> =
            self.features.iter().map(|set| set.plan(rate)).collect::<Result<_, _>>()?;
        let mut columns: Vec<String> = Vec::new();
        for (extractor, number) in extractors.iter().zip(1..) {
            let own = extractor.columns();
            let clash = own.first().is_some_and(|first| columns.contains(first));
            columns.extend(
                own.into_iter()
                    .map(|name| if clash { format!("set{number}.{name}") } else { name }),
            );
        }
        if let ChannelChoice::Named(names) = &self.signal.channels {
            let of = |name| columns.iter().map(move |column| format!("{name}.{column}"));
            columns = names.iter().flat_map(of).collect();
        }
        Ok(Plan { signal: &self.signal, extractors, columns, options })
    }
}

impl Extraction {
    /// Makes `recipe` measure exactly this.
    pub fn write_into(&self, recipe: &mut Recipe) {
        (recipe.signal, recipe.features) = (self.signal.clone(), self.features.clone());
    }

    /// Whether `recipe` would measure the same things, at some rate.
    pub(crate) fn follows(&self, recipe: &Recipe) -> bool {
        let (ours, theirs) = (&self.signal, &recipe.signal);
        let separate = theirs.channels == ChannelChoice::Rule(ChannelRule::Separate);
        let channels_agree = ours.channels == theirs.channels
            || separate && matches!(ours.channels, ChannelChoice::Named(_));
        self.features == recipe.features
            && ours.pre_emphasis == theirs.pre_emphasis
            && channels_agree
    }
}

/// What one recording gives.
struct Measured {
    facts: Facts,
    /// Each row's id and values.
    rows: Vec<(String, Vec<f64>)>,
    /// Windows that could not be measured, such as the pauses in speech.
    gaps: Vec<BadFile>,
}

impl Plan<'_> {
    fn row(&self, channels: &[Box<dyn Source + '_>]) -> Result<Vec<f64>, dsp_core::Error> {
        let mut row = Vec::with_capacity(self.columns.len());
        for channel in channels {
            for extractor in &self.extractors {
                row.extend(extractor.extract(&**channel)?);
            }
        }
        Ok(row)
    }

    fn measure(&self, entry: &Entry) -> Result<Measured, Cause> {
        let channels = self.signal.channels(entry)?;
        let condition = |channel| self.signal.condition(channel, self.options.allow_upsample);
        let sources = channels.iter().map(condition).collect::<Result<Vec<_>, _>>()?;
        let (mut rows, mut gaps) = (Vec::new(), Vec::new());
        match self.options.timeline {
            None => rows.push((entry.id.clone(), self.row(&sources)?)),
            Some((seconds, step)) => for_each_window(&sources, seconds, step, |span, window| {
                let id = FeatureTable::window_id(&entry.id, span);
                match self.row(window) {
                    Ok(values) => rows.push((id, values)),
                    Err(cause) => gaps.push(BadFile::new(&id, cause)),
                }
            })?,
        }
        Ok(Measured {
            facts: Facts { seconds: channels[0].seconds()?, rate: channels[0].rate() },
            rows,
            gaps,
        })
    }
}

/// Streams the windows of several channels side by side. A shorter recording is one window.
fn for_each_window(
    channels: &[Box<dyn Source + '_>],
    seconds: f64,
    step: f64,
    mut visit: impl FnMut(std::ops::Range<f64>, &[Box<dyn Source>]),
) -> Result<(), dsp_core::Error> {
    let rate = channels[0].rate();
    let framing = Framing::new((seconds * rate).round() as usize, (step * rate).round() as usize)?;
    let mut readers = channels.iter().map(|c| framing.read(&**c)).collect::<Result<Vec<_>, _>>()?;
    for start in (0..).step_by(framing.hop()) {
        let (mut window, mut length) = (Vec::<Box<dyn Source>>::new(), 0);
        for (reader, channel) in readers.iter_mut().zip(channels) {
            let signal = match reader.next_frame() {
                Ok(Some(frame)) => Signal::new(frame.to_vec(), rate)?,
                Err(dsp_core::Error::TooShort { .. }) if start == 0 => Signal::collect(&**channel)?,
                Ok(None) | Err(dsp_core::Error::TooShort { .. }) => return Ok(()),
                Err(error) => return Err(error),
            };
            length = signal.samples().len();
            window.push(Box::new(signal));
        }
        visit(start as f64 / rate..(start + length) as f64 / rate, &window);
    }
    Ok(())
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
        let entries: Vec<&Entry> = self.corpus.entries.iter().collect();
        let headers =
            for_each(&entries, &mut Vec::new(), &|_, _| {}, |e| Ok(Header::read(&e.bytes)?));
        if headers.is_empty() {
            let mut files = self.bad.clone();
            for_each(&entries, &mut files, &|_, _| {}, |entry| Ok(Header::read(&entry.bytes)?));
            return Err(Error::BadFiles { total: files.len(), files });
        }
        let signal = recipe.signal.resolve(&headers, &self.options)?;
        self.extract_as(
            &recipe.name,
            &Extraction { signal, features: recipe.features.clone() },
            progress,
        )
    }

    /// Extracts with settings that are already resolved, such as a model's.
    pub fn extract_as(
        &self,
        recipe: &str,
        extraction: &Extraction,
        progress: Progress<'_>,
    ) -> Result<Dataset, Error> {
        if let (Some(asked), Some(fixed)) = (self.options.resample, extraction.signal.rate)
            && asked != fixed
        {
            return Err(Error::Mismatch(format!(
                "the model works at {fixed} Hz; leave out --resample"
            )));
        }
        let plan = extraction
            .plan(&self.options)
            .map_err(|cause| Error::Recipe { name: recipe.into(), cause: cause.to_string() })?;
        let (entries, mut bad): (Vec<&Entry>, _) =
            (self.corpus.entries.iter().collect(), self.bad.clone());
        let total = entries.len() + bad.len();
        let mut measured = for_each(&entries, &mut bad, progress, |entry| plan.measure(entry));
        bad.sort();
        if measured.is_empty() || !bad.is_empty() && !self.options.skip_bad {
            return Err(Error::BadFiles { files: bad, total });
        }
        bad.extend(measured.iter_mut().flat_map(|(_, measured)| measured.gaps.drain(..)));
        let recordings =
            measured.iter().map(|(entry, measured)| (entry.id.clone(), measured.facts)).collect();
        let origin = Origin {
            recipe: recipe.into(),
            extraction: extraction.clone(),
            skipped: bad,
            recordings,
        };
        Ok(Dataset {
            table: table(&measured, plan.columns)?,
            origin: Some(origin),
            findings: self.findings.clone(),
        })
    }

    /// Up to `most` samples of a recording's first channel from `start` seconds on, as `settings`
    /// hand it to the feature sets.
    pub fn signal(
        &self,
        entry: &Entry,
        settings: &SignalSettings,
        start: f64,
        most: impl Fn(f64) -> usize,
    ) -> Result<Signal, Error> {
        let read = || -> Result<_, Cause> {
            let settings =
                settings.resolve(&[(entry, Header::read(&entry.bytes)?)], &self.options)?;
            let channels = settings.channels(entry)?;
            let source = settings.condition(&channels[0], self.options.allow_upsample)?;
            Ok(Signal::excerpt(&*source, (start * source.rate()) as usize, most(source.rate()))?)
        };
        read().map_err(|cause| Error::BadFiles {
            files: vec![BadFile::new(&entry.id, cause)],
            total: 1,
        })
    }
}

fn table(measured: &[(&Entry, Measured)], columns: Vec<String>) -> Result<FeatureTable, Error> {
    let rows: Vec<_> =
        measured.iter().flat_map(|(entry, m)| m.rows.iter().map(move |row| (entry, row))).collect();
    let names = |name: fn(&Entry) -> &Option<String>| {
        Categories::new(rows.iter().map(|(entry, _)| name(entry).as_deref().unwrap_or("")))
    };
    let values = Array2::from_shape_fn((rows.len(), columns.len()), |(row, i)| rows[row].1.1[i]);
    let ids = rows.iter().map(|(_, (id, _))| id.clone()).collect();
    let table =
        FeatureTable::new(ids, columns, values)?.with_labels(names(|entry| &entry.label))?;
    Ok(table.with_subjects(names(|entry| &entry.subject))?)
}
