//! The recordings that one job reads, and the table that their rows make.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use dsp_core::Header;
use learn_core::{Code, FeatureTable, Provenance, Role, RowKey, Skipped, map_jobs};
use ndarray::Array2;
use prepare::{Measured, OwnLabel, Plan, Recorded, Segmenting};
use signal_io::Moment;
use store::Cache;

use crate::output::holds_predictions;
use crate::recordings::names;
use crate::rows::{Rows, with_attributes};
use crate::{
    BadFile, Entry, Evidence, Fault, InputError, Layout, Options, Purpose, Recordings, Shard,
};

/// Told how many of a job's items are done, and how many there are. Any thread may call it.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// Runs `job` on each recording in parallel. Gives the results, and the recordings that failed.
pub(crate) fn try_each<'a, T: Send>(
    entries: &[&'a Entry],
    progress: Progress<'_>,
    job: impl Fn(&Entry) -> Result<T, Fault> + Sync,
) -> (Vec<(&'a Entry, T)>, Vec<BadFile>) {
    let done = AtomicUsize::new(0);
    let run = |index: usize| {
        let result = job(entries[index]);
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, entries.len());
        (index, result)
    };
    // The spans of one file are done together, so that few files are open at once.
    let file = |&index: &usize| entries[index].span.as_ref().map(|span| &span.file_id);
    let mut order = Vec::from_iter(0..entries.len());
    order.sort_by_key(file);
    let by_file: Vec<&[usize]> =
        order.chunk_by(|a, b| file(a).is_some() && file(a) == file(b)).collect();
    let results = map_jobs(by_file.len(), |group| {
        let own = by_file[group];
        let results = map_jobs(own.len(), |member| run(own[member]));
        for span in own.iter().filter_map(|&index| entries[index].span.as_ref()) {
            span.file.close();
        }
        results
    });
    let mut results: Vec<_> = results.into_iter().flatten().collect();
    results.sort_by_key(|&(index, _)| index);
    let mut good = Vec::new();
    let mut bad = Vec::new();
    for (&entry, (_, result)) in entries.iter().zip(results) {
        match result {
            Ok(value) => good.push((entry, value)),
            Err(cause) => bad.push(BadFile { id: entry.blamed(), cause }),
        }
    }
    (good, bad)
}

/// The recordings that one job reads.
#[derive(Debug, Clone)]
pub struct Selection<'a> {
    recordings: &'a Recordings,
    options: &'a Options,
    purpose: Purpose,
    segmenting: Option<Segmenting>,
    entries: Vec<&'a Entry>,
    /// Those that lack a label that is needed.
    unlabelled: Vec<&'a Entry>,
}

/// What can be told of a table before any feature is measured.
#[derive(Debug, Clone)]
pub struct Roster {
    /// A row for each recording, with its subject. The real table has no other subject.
    pub table: FeatureTable,
    /// Whether it has no other label either. It may have if annotations label the rows.
    pub has_all_labels: bool,
    /// Whether some of these recordings may give no rows, or rows without their likely subject.
    pub may_lose_recordings: bool,
}

impl Recordings {
    /// Those of `classes` that some recording has as its own label.
    pub fn classes_among<'a>(&self, classes: impl Iterator<Item = &'a String>) -> Vec<String> {
        let labels = names(&self.corpus.entries, |entry| &entry.label);
        classes.filter(|class| labels.find_class(class).is_some()).cloned().collect()
    }

    /// The recordings of the wanted classes. If they will be cut into segments, those may bring
    /// their own labels, and so all are read.
    pub fn select<'a>(
        &'a self,
        options: &'a Options,
        purpose: Purpose,
        segmenting: Option<&Segmenting>,
    ) -> Result<Selection<'a>, InputError> {
        let mut entries: Vec<&Entry> = self.corpus.entries.iter().collect();
        let mut unlabelled = Vec::new();
        if segmenting.is_none() {
            let labels = names(&self.corpus.entries, |entry| &entry.label);
            let mut is_wanted = labels.among(options.classes_for(purpose))?.into_iter();
            entries.retain(|_| is_wanted.next() == Some(true));
            if purpose == Purpose::Learn {
                (entries, unlabelled) =
                    entries.into_iter().partition(|entry| entry.label.is_some());
            }
        }
        let segmenting = segmenting.cloned();
        Ok(Selection { recordings: self, options, purpose, segmenting, entries, unlabelled })
    }
}

impl<'a> Selection<'a> {
    /// The recordings to read.
    pub fn entries(&self) -> &[&'a Entry] {
        &self.entries
    }

    /// Each header that can be read. It fails if none can.
    pub fn headers(&self) -> Result<Vec<(&'a Entry, Header)>, InputError> {
        let (headers, bad) =
            try_each(&self.entries, &|_, _| {}, |entry| self.recordings.header(entry));
        if headers.is_empty() {
            let files = self.with_unlabelled(bad);
            return Err(InputError::BadFiles { total: files.len(), files });
        }
        Ok(headers)
    }

    fn with_unlabelled(&self, mut bad: Vec<BadFile>) -> Vec<BadFile> {
        for entry in &self.unlabelled {
            // A file that cannot be read may have its labels inside.
            let unreadable = self.recordings.header(entry).err();
            let cause = unreadable.unwrap_or(Fault::NoLabel(self.recordings.corpus.layout));
            bad.push(BadFile { id: entry.id.clone(), cause });
        }
        bad.sort_by(|a, b| a.id.cmp(&b.id));
        bad
    }

    /// What a recording's own label counts for beside its annotations.
    fn own_label(&self, entry: &Entry) -> OwnLabel {
        match &entry.label {
            _ if self.purpose == Purpose::Predict => OwnLabel::Sought,
            None => OwnLabel::None,
            Some(_) if self.recordings.corpus.layout == Layout::FolderPerClass => OwnLabel::Guessed,
            Some(_) if self.recordings.corpus.layout == Layout::ClassAndPerson => OwnLabel::None,
            Some(_) => OwnLabel::Stated,
        }
    }

    /// Who is in the corpus and under which labels, as far as the headers tell.
    pub fn roster(&self) -> Result<Roster, InputError> {
        let subjects = self.recordings.subjects();
        let headers = self.headers()?;
        let mut headers = headers.iter().peekable();
        let mut keys = Vec::new();
        let mut has_all_labels = true;
        for &entry in &self.entries {
            let header = headers.next_if(|(own, _)| own.id == entry.id).map(|(_, header)| header);
            let has_annotations =
                entry.annotations.is_some() || header.is_some_and(|h| h.has_annotations);
            let may_be_annotated = self.segmenting.as_ref().is_some_and(|segmenting| {
                has_annotations || entry.label.is_none() || segmenting.labels_without_annotations()
            });
            has_all_labels &= !may_be_annotated;
            let in_file = header.and_then(|header| header.subject.as_deref());
            let subject = subjects.of(entry, in_file, may_be_annotated).map(|found| found.name);
            keys.push(RowKey { subject, session: entry.session.clone(), ..RowKey::new(&entry.id) });
        }
        // Each row gets a value of its own, so that none is taken for a copy.
        let values = Array2::from_shape_fn((keys.len(), 1), |(row, _)| row as f64);
        let table = FeatureTable::keyed(&keys, vec!["row".into()], values)?;
        let entries: HashMap<&str, &Entry> =
            self.entries.iter().map(|&own| (&*own.id, own)).collect();
        let table = with_attributes(table, |id| Some(&entries.get(id)?.attributes))?;
        let drops_classes = self.segmenting.is_some() && !self.options.classes.is_empty();
        Ok(Roster {
            table: table.with_labels(names(self.entries.iter().copied(), |entry| &entry.label))?,
            has_all_labels,
            may_lose_recordings: self.options.skip_bad || drops_classes || !has_all_labels,
        })
    }

    /// Which shard is read, with a checksum of the whole that it is cut from, unless all is read.
    pub fn shard(&self) -> Option<(Shard, String)> {
        let shard = self.options.shard?;
        let ids = self.entries.iter().map(|entry| &*entry.id);
        let listing: Vec<&str> =
            ids.chain(self.options.classes.iter().map(String::as_str)).collect();
        Some((shard, blake3::hash(listing.join("\n").as_bytes()).to_string()))
    }

    /// Opens a recording as `plan` asks, and gives it to `measure`, unless the `cache` already holds
    /// the result. Also gives any subject that its file names.
    pub fn measure(
        &self,
        entry: &Entry,
        plan: &Plan,
        cache: Option<&Cache>,
        measure: impl Fn(&Recorded<'_>) -> Result<Measured, prepare::Error>,
    ) -> Result<(Measured, Option<String>), Fault> {
        dsp_core::halt::check().map_err(|cause| prepare::Error::Signal(cause.into()))?;
        entry.check_has_file()?;
        let key = || cache.and_then(|cache| Some((cache, self.cache_key(cache, entry)?)));
        let before = key();
        if let Some(found) = before.and_then(|(cache, key)| cache.get(key)) {
            return Ok(found);
        }
        let recording = self.recordings.open(entry, plan, self.purpose)?;
        let mut measured = measure(&Recorded {
            samples: &recording.samples,
            pieces: &recording.pieces,
            missing: &recording.missing,
            annotations: &recording.annotations,
            annotations_are_explicit: entry.has_explicit_annotations(),
            own_label: self.own_label(entry),
        })?;
        measured.notes.extend(recording.notes);
        measured.start = recording.start.filter(|own| own.day.is_some()).map(Moment::total_seconds);
        // A file that changed while it was being read is not kept.
        if let (Some((cache, before)), Some((_, after))) = (before, key())
            && before == after
            && let Err(error) = cache.put(after, &(&measured, &recording.subject))
        {
            measured.notes.push(format!("its entry in the cache {}", error.problem));
        }
        Ok((measured, recording.subject))
    }

    /// The rows that [`measure`](Self::measure) gives for a degraded version of a recording. One that is
    /// too far gone to measure has none, but a failure to read it, or of an encoder, is still a fault.
    pub fn rows_if_measurable(
        outcome: Result<(Measured, Option<String>), Fault>,
    ) -> Result<Vec<prepare::Row>, Fault> {
        match outcome {
            Ok((measured, _)) => Ok(measured.rows),
            Err(Fault::Prepare(cause))
                if !matches!(cause, prepare::Error::Signal(dsp_core::Error::Source(_))) =>
            {
                Ok(Vec::new())
            }
            Err(fault) => Err(fault),
        }
    }

    /// All that a recording's rows depend on, besides what the cache was opened with.
    fn cache_key(&self, cache: &Cache, entry: &Entry) -> Option<store::Key> {
        let rates = (entry.rate, self.recordings.fallback_rate(entry));
        let channels = format!("{:?}", self.recordings.channels);
        let seconds = entry.span.as_ref().map(|span| format!("{:?}", span.seconds));
        let contents = match &entry.span {
            Some(span) => *span.file.cache_key.get_or_init(|| Self::key_of_files(cache, entry)),
            None => Self::key_of_files(cache, entry),
        };
        let settings =
            (format!("{:?}", contents?), seconds, rates, channels, self.own_label(entry));
        cache.key(&settings, Vec::<std::io::Result<&[u8]>>::new()).ok()
    }

    fn key_of_files(cache: &Cache, entry: &Entry) -> Option<store::Key> {
        let files = entry.files();
        let ending = |name: String| name.rsplit('.').next().map(String::from);
        let endings: Vec<_> = files.iter().map(|file| ending(file.name())).collect();
        let settings = (endings, entry.annotations.is_some());
        cache.key(&settings, files.into_iter().map(|file| Ok(file.open()?.0))).ok()
    }

    /// Gathers the rows that `measure` gives for each recording, with any subject that its file
    /// names. All are tried before a failure is reported, so that one run names every bad file.
    /// `roles` says what the rows' degraded versions are for.
    pub fn tabulate(
        &self,
        columns: Vec<String>,
        roles: Vec<Role>,
        progress: Progress<'_>,
        measure: impl Fn(&Entry) -> Result<(Measured, Option<String>), Fault> + Sync,
    ) -> Result<(FeatureTable, Provenance), InputError> {
        let entries =
            self.options.shard.map_or(Ok(&self.entries[..]), |own| own.of(&self.entries))?;
        let (good, bad) = try_each(entries, progress, |entry| {
            let (mut measured, subject) = measure(entry)?;
            self.check_not_predicted(entry, &mut measured)?;
            if self.purpose == Purpose::Learn && !measured.is_annotated && entry.label.is_none() {
                return Err(Fault::NoLabelOrAnnotations);
            }
            Ok((measured, subject))
        });
        let bad = self.with_unlabelled(bad);
        if good.is_empty() || !bad.is_empty() && !self.options.skip_bad {
            return Err(InputError::BadFiles { total: good.len() + bad.len(), files: bad });
        }

        let mut rows = Rows::default();
        rows.provenance.is_measured_alone = true;
        rows.provenance.skipped = bad.into_iter().map(Skipped::from).collect();
        rows.provenance.findings.clone_from(&self.recordings.findings);
        rows.provenance.findings.extend(entries.first().and_then(|first| first.unused_files()));
        let subjects = self.recordings.subjects();
        for (entry, (mut measured, subject_in_file)) in good {
            if self.purpose == Purpose::Learn && measured.is_annotated {
                measured.rows.retain(|row| row.label.is_some());
            }
            let subject = subjects.of(entry, subject_in_file.as_deref(), measured.is_annotated);
            // With no classes to rule them out, a guess could take a class for a person.
            let is_sound_guess = self.purpose != Purpose::Predict
                && (measured.is_annotated || entry.label.is_some());
            let subject = subject.filter(|own| is_sound_guess || own.evidence != Evidence::Assumed);
            rows.add(entry, subject, measured);
        }
        let (table, mut provenance) = rows.into_table(columns, roles)?;
        Ok((self.with_segment_classes(table, &mut provenance)?, provenance))
    }

    /// Predictions that were written beside a recording would pass for its true labels.
    fn check_not_predicted(&self, entry: &Entry, measured: &mut Measured) -> Result<(), Fault> {
        let files = if measured.is_annotated { entry.files() } else { Vec::new() };
        let Some(file) = files.into_iter().find(|own| holds_predictions(own.clone())) else {
            return Ok(());
        };
        if self.purpose == Purpose::Learn {
            return Err(Fault::PredictedLabels(file.name()));
        }
        let message = "Some labels are a model's predictions, so no score on them counts.";
        measured.findings.push((Code::PredictedLabels, message.into()));
        Ok(())
    }

    /// Labels that come from annotations are known only now, and so are settled and chosen now.
    fn with_segment_classes(
        &self,
        table: FeatureTable,
        provenance: &mut Provenance,
    ) -> Result<FeatureTable, InputError> {
        if self.segmenting.is_none() || self.purpose == Purpose::Predict {
            return Ok(table);
        }
        let table = table.with_one_spelling(&mut provenance.findings)?;
        let mut classes = self.options.classes.clone();
        if self.options.shard.is_some() && !classes.is_empty() {
            // A shard may well lack a class that the corpus has, or all of them.
            classes.retain(|class| {
                table.labels().is_some_and(|labels| labels.find_class(class).is_some())
            });
            if classes.is_empty() {
                return Ok(table.filter(|_| false));
            }
        }
        let absent = |cause| InputError::AbsentClass { cause, notes: provenance.recording_notes() };
        table.only_classes(&classes).map_err(absent)
    }
}
