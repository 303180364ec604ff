//! The recordings that one job reads, and the table that their rows make.

use std::collections::HashMap;

use corpus::{
    ByEntry, Entry, Evidence, Layout, NO_PROGRESS, Progress, Recordings, names, try_each,
};
use dsp_core::Header;
use learn_core::{Code, FeatureTable, Provenance, Role, RowKey, Skipped};
use ndarray::Array2;
use prepare::{Measured, OwnLabel, Segmenting};
use signal_io::holds_predictions;

use crate::rows::{Rows, with_attributes};
use crate::{BadFile, Dataset, Error, Fault, Options, Purpose};

/// The recordings that one job reads.
#[derive(Debug, Clone)]
pub(crate) struct Selection<'a> {
    pub(crate) recordings: &'a Recordings,
    pub(crate) options: &'a Options,
    pub(crate) purpose: Purpose,
    segmenting: Option<Segmenting>,
    pub(crate) entries: Vec<&'a Entry>,
    /// The recordings that need a label and lack one.
    unlabelled: Vec<&'a Entry>,
}

/// What can be told of a table before any feature is measured.
#[derive(Debug, Clone)]
pub(crate) struct Roster {
    /// A row for each recording, with its subject. The real table has no other subject.
    pub(crate) table: FeatureTable,
    /// Whether the real table has no other label either. It may have, if annotations label the
    /// rows.
    pub(crate) has_all_labels: bool,
    /// Whether some of these recordings may give no rows, or rows without their likely subject.
    pub(crate) may_lose_recordings: bool,
}

fn bad_files(failures: ByEntry<'_, Fault>) -> Vec<BadFile> {
    failures.into_iter().map(|(entry, cause)| BadFile { id: entry.blamed(), cause }).collect()
}

impl<'a> Selection<'a> {
    /// The recordings of the wanted classes. If they will be cut into segments, those may bring
    /// their own labels, and so all are read.
    pub(crate) fn new(
        recordings: &'a Recordings,
        options: &'a Options,
        purpose: Purpose,
        segmenting: Option<&Segmenting>,
    ) -> Result<Self, Error> {
        let classes = if segmenting.is_some() { &[] } else { options.classes_for(purpose) };
        let needs_own_label = purpose == Purpose::Learn && segmenting.is_none();
        if needs_own_label && recordings.corpus.layout == Layout::FolderPerPerson {
            return Err(Error::FoldersArePeople);
        }
        let wanted = recordings.of_classes(classes)?.into_iter();
        let (entries, unlabelled) =
            wanted.partition(|entry| entry.label.is_some() || !needs_own_label);
        Ok(Self {
            recordings,
            options,
            purpose,
            segmenting: segmenting.cloned(),
            entries,
            unlabelled,
        })
    }

    /// The classes whose segments are worth measuring. Whole recordings were chosen before.
    pub(crate) fn segment_classes(&self) -> &'a [String] {
        if self.segmenting.is_some() { self.options.classes_for(self.purpose) } else { &[] }
    }

    /// Each header that can be read. It fails if none can.
    pub(crate) fn headers(&self) -> Result<Vec<(&'a Entry, Header)>, Error> {
        let (headers, bad) =
            try_each(&self.entries, NO_PROGRESS, |entry| Ok(self.recordings.header(entry)?));
        if headers.is_empty() {
            let files = self.with_unlabelled(bad);
            return Err(Error::BadFiles { total: files.len(), files });
        }
        Ok(headers)
    }

    fn with_unlabelled(&self, failures: ByEntry<'_, Fault>) -> Vec<BadFile> {
        let mut bad = bad_files(failures);
        for entry in &self.unlabelled {
            // A file that cannot be read may have its labels inside.
            let unreadable = self.recordings.header(entry).err().map(Fault::Read);
            let cause = unreadable.unwrap_or(Fault::NoLabel(self.recordings.corpus.layout));
            bad.push(BadFile { id: entry.id.clone(), cause });
        }
        bad.sort_by(|a, b| a.id.cmp(&b.id));
        bad
    }

    /// What a recording's own label counts for beside its annotations.
    pub(crate) fn own_label(&self, entry: &Entry) -> OwnLabel {
        if self.purpose == Purpose::Predict {
            return OwnLabel::Sought;
        }
        if entry.label.is_none() {
            return OwnLabel::None;
        }
        match self.recordings.corpus.layout {
            Layout::FolderPerClass => OwnLabel::Guessed,
            Layout::ClassAndPerson => OwnLabel::None,
            _ => OwnLabel::Stated,
        }
    }

    /// Who is in the corpus and under which labels, as far as the headers tell.
    pub(crate) fn roster(&self) -> Result<Roster, Error> {
        let subjects = self.recordings.subjects();
        let headers = self.headers()?;
        let mut headers = headers.iter().peekable();
        let mut keys = Vec::new();
        let mut has_all_labels = true;
        for &entry in &self.entries {
            let header =
                headers.next_if(|(readable, _)| readable.id == entry.id).map(|(_, header)| header);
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
            self.entries.iter().map(|&entry| (&*entry.id, entry)).collect();
        let table = with_attributes(table, |id| Some(&entries.get(id)?.attributes))?;
        let drops_classes = self.segmenting.is_some() && !self.options.classes.is_empty();
        Ok(Roster {
            table: table.with_labels(names(self.entries.iter().copied(), |entry| &entry.label))?,
            has_all_labels,
            may_lose_recordings: self.options.skip_bad || drops_classes || !has_all_labels,
        })
    }

    /// Gathers the rows that `measure` gives for each recording, with any subject that its file
    /// names. All are tried before a failure is reported, so that one run names every bad file.
    /// `roles` says what the rows' degraded versions are for.
    pub(crate) fn tabulate(
        &self,
        columns: Vec<String>,
        roles: Vec<Role>,
        progress: Progress<'_>,
        measure: impl Fn(&Entry) -> Result<(Measured, Option<String>), Fault> + Sync,
    ) -> Result<Dataset, Error> {
        let entries = &self.entries;
        let (good, bad) = try_each(entries, progress, |entry| {
            let (mut measured, subject) = measure(entry)?;
            self.check_not_predicted(entry, &mut measured)?;
            if self.purpose == Purpose::Learn && !measured.is_annotated && entry.label.is_none() {
                return Err(if measured.has_only_instants {
                    Fault::OnlyInstants
                } else {
                    Fault::NoLabelOrAnnotations
                });
            }
            Ok((measured, subject))
        });
        let bad = self.with_unlabelled(bad);
        if !bad.is_empty() && (good.is_empty() || !self.options.skip_bad) {
            return Err(Error::BadFiles { total: good.len() + bad.len(), files: bad });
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
            let subject =
                subject.filter(|subject| is_sound_guess || subject.evidence != Evidence::Assumed);
            rows.add(entry, subject, measured);
        }
        let (table, mut provenance) = rows.into_table(columns, roles)?;
        let table = table.with_target_name(self.recordings.corpus.target.clone());
        let needs_rows = self.purpose == Purpose::Learn && self.options.shard.is_none();
        if needs_rows
            && table.ids().is_empty()
            && !entries.is_empty()
            && self.options.classes.is_empty()
        {
            return Err(Error::NoRows(provenance.recording_notes()));
        }
        Ok(Dataset {
            table: self.with_segment_classes(table, &mut provenance)?,
            provenance,
            origin: None,
        })
    }

    /// Predictions that were written beside a recording would pass for its true labels.
    fn check_not_predicted(&self, entry: &Entry, measured: &mut Measured) -> Result<(), Fault> {
        let files = if measured.is_annotated { entry.files() } else { Vec::new() };
        let Some(file) = files.into_iter().find(holds_predictions) else {
            return Ok(());
        };
        if self.purpose == Purpose::Learn {
            return Err(Fault::PredictedLabels(file.name()));
        }
        let message = "Some labels are a model's predictions, so no score on them counts.";
        measured.findings.push((Code::PredictedLabels, message.into()));
        Ok(())
    }

    /// Settles and chooses the labels that come from annotations, which are known only after
    /// measuring.
    fn with_segment_classes(
        &self,
        table: FeatureTable,
        provenance: &mut Provenance,
    ) -> Result<FeatureTable, Error> {
        if self.segmenting.is_none() || self.purpose == Purpose::Predict || self.entries.is_empty()
        {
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
        let absent = |cause| Error::AbsentClass { cause, notes: provenance.recording_notes() };
        table.only_classes(&classes).map_err(absent)
    }
}
