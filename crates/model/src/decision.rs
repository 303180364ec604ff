//! What a model says about rows.

use std::collections::{BTreeMap, BTreeSet};

use ndarray::ArrayViewMut1;
use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};

use talk::{Mark, Utterance};

use learn_core::{
    Categories, Code, Error, Estimate, FeatureTable, Finding, Provenance, RowKey, Skipped, Task,
    Threshold, choose_class, is_answered, list, matrix,
};

use crate::Explanation;

/// What a model says about one row.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Decision {
    /// The row's id.
    pub id: String,
    /// Where the row comes from.
    pub key: RowKey,
    /// The instant that it was cut around, such as a beat's R peak, in seconds.
    pub time: Option<f64>,
    /// The text of the cue that it was cut around, if any.
    pub cue: Option<String>,
    /// Who speaks, if that is known.
    pub speaker: Option<String>,
    /// The utterance that it is, if it is one.
    pub utterance: Option<Utterance>,
    /// The class, as a position among the model's. It is the most probable, unless the model has a threshold.
    pub class: usize,
    /// The probability of each class.
    pub probabilities: Vec<f64>,
    /// The number and its interval, if the model is of numbers. It then has no probabilities, and `class` means nothing.
    pub estimate: Option<Estimate>,
    /// Whether it is unlike the training rows, alone or together with the rest of its recording.
    pub unfamiliar: bool,
    /// Whether it [gets no class](Decisions::abstain_below). `class` is then only what it would have got.
    pub abstained: bool,
    /// The modalities of a fused model that it was classified without.
    pub lacking: Vec<String>,
    /// What moved it, if that was [asked for](crate::Trained::explain).
    pub explanation: Option<Box<Explanation>>,
    /// The rows of the table that it rests on.
    pub(crate) sources: Vec<usize>,
    /// The positions of the branches that found it unfamiliar.
    pub(crate) doubted_by: Vec<usize>,
}

impl Decision {
    /// Its class, unless the model abstained.
    pub fn answer(&self) -> Option<usize> {
        (!self.abstained).then_some(self.class)
    }

    /// Whether summaries leave it out, because it is unfamiliar or has no class.
    pub fn is_doubtful(&self) -> bool {
        self.unfamiliar || self.abstained
    }

    /// Whether it is mostly overlap or music, which no summary counts.
    pub fn mark(&self) -> Option<Mark> {
        self.utterance.as_ref()?.mark
    }

    /// Its speaker, if they are one of several that its recording may have.
    pub fn own_speaker(&self) -> Option<&str> {
        self.utterance.as_ref()?.speaker.as_deref()
    }

    /// The row's key, except that a recording that is a span of a file is given as a window of that
    /// file.
    pub fn key_in_file(&self) -> RowKey {
        if self.key.span.is_some() { self.key.clone() } else { RowKey::from_id(&self.id) }
    }
}

/// What a model says about some rows.
///
/// It serialises as a list of `id`, `label` and `probabilities` by class. A window also has its
/// `recording`, `start` and `end`, and an instant its `time` and any `cue`. A known `speaker` is named, and
/// `overlap` or `music` is true for an utterance that is mostly that. Where the model `abstained`, the
/// label is null. A model of numbers gives `value`, `low` and `high` in place of the label and the probabilities.
#[derive(Debug, Clone, PartialEq)]
pub struct Decisions {
    /// The model's classes.
    pub classes: Vec<String>,
    /// The model's threshold, if it has one.
    pub threshold: Option<Threshold>,
    /// A decision for each row.
    pub rows: Vec<Decision>,
}

impl Decisions {
    /// What the model predicts.
    pub fn task(&self) -> Task {
        Task::of_model(&self.classes)
    }

    /// Leaves only `classes` to choose among, with their probabilities scaled to sum to 1. With
    /// none named, nothing changes. It fails if the model has a threshold, which would no longer hold.
    pub fn restrict(&mut self, classes: &[String]) -> Result<(), Error> {
        if !classes.is_empty() {
            self.task().check_has_classes("choosing among classes")?;
        }
        let is_kept = Categories::new(&self.classes).among(classes)?;
        if !is_kept.contains(&false) {
            return Ok(());
        }
        if let Some(positive) =
            self.threshold.and_then(|threshold| self.classes.get(threshold.class))
        {
            return Err(Error::ThresholdAmongFewer(positive.clone()));
        }
        for Decision { class, probabilities, .. } in &mut self.rows {
            keep_only(ndarray::aview_mut1(probabilities), &is_kept);
            *class = matrix::argmax(probabilities.iter().copied());
        }
        Ok(())
    }

    /// Leaves with no class each row that is unfamiliar, or whose class is less probable than `least`.
    pub fn abstain_below(&mut self, least: f64) {
        for row in &mut self.rows {
            let probability = row.probabilities.get(row.class).copied();
            row.abstained = probability
                .is_some_and(|probability| !is_answered(probability, row.unfamiliar, least));
        }
    }

    /// The name of a decision's class, unless the model abstained.
    pub fn label(&self, row: &Decision) -> Option<&str> {
        self.classes.get(row.answer()?).map(String::as_str)
    }

    /// Gives each decision the time and any text of the event that its window was cut around. A window starts
    /// `before` seconds ahead of its event.
    pub fn note_event_times(&mut self, before: f64, provenance: &Provenance) {
        let mut at_instant = BTreeMap::new();
        for row in &mut self.rows {
            let Some(span) = &row.key.span else { continue };
            let anchor = span.start + before;
            let facts = provenance.recordings.get(&row.key.recording);
            row.time = Some(facts.and_then(|facts| facts.event_near(anchor)).unwrap_or(anchor));
            // Several cues may come at one instant.
            let earlier = at_instant.entry(row.key.id()).or_insert(0);
            row.cue =
                facts.and_then(|facts| facts.cues_at(span.start).nth(*earlier)).map(String::from);
            *earlier += 1;
        }
    }

    /// Removes the decisions on these recordings.
    pub fn leave_out(&mut self, recordings: &[Skipped]) {
        let ids: BTreeSet<&String> = recordings.iter().map(|recording| &recording.id).collect();
        self.rows.retain(|row| !ids.contains(&row.key.recording));
    }

    /// The rows that they rest on, of the `table` that they were made from.
    pub fn rows_in(&self, table: &FeatureTable) -> FeatureTable {
        let kept = BTreeSet::from_iter(self.rows.iter().flat_map(|row| &row.sources));
        table.filter(|row| kept.contains(&row))
    }

    /// One decision for each subject, from the mean probabilities of their familiar rows, or of all
    /// if none is familiar. It is unfamiliar if most of their rows are. A row whose subject is
    /// unknown goes with the rest of its recording. Overlap and music are left out.
    pub fn per_subject(&self) -> Self {
        let mut by_subject: BTreeMap<&String, Vec<&Decision>> = BTreeMap::new();
        for row in self.rows.iter().filter(|row| row.mark().is_none()) {
            let name = row.key.subject.as_ref().unwrap_or(&row.key.recording);
            by_subject.entry(name).or_default().push(row);
        }
        let decide = |(name, rows): (&String, Vec<&Decision>)| {
            let key = RowKey { subject: Some(name.clone()), ..RowKey::default() };
            Decision { speaker: None, ..self.pooled(name.clone(), key, &rows) }
        };
        self.with_rows(by_subject.into_iter().map(decide).collect())
    }

    /// Other decisions of the same model.
    pub(crate) fn with_rows(&self, rows: Vec<Decision>) -> Self {
        Self { classes: self.classes.clone(), threshold: self.threshold, rows }
    }

    /// What those who ask for [`per_subject`](Self::per_subject) should know.
    pub fn doubts_per_subject(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        if self.rows.iter().all(|row| row.key.subject.is_none()) {
            let message = "No subject is named, so each recording has a decision of its own.";
            findings.push(Finding::new(Code::NoSubjects, message));
        }
        if self.threshold.is_some() {
            let message = "The threshold was chosen for single rows, and gives other rates on a person's mean. \
                           An evaluation has those under `per_person`.";
            findings.push(Finding::new(Code::Threshold, message));
        }
        findings
    }

    /// One decision for all of `rows`, of which there must be some.
    pub(crate) fn pooled(&self, id: String, key: RowKey, rows: &[&Decision]) -> Decision {
        let familiar = Vec::from_iter(rows.iter().copied().filter(|row| !row.unfamiliar));
        let counted = if familiar.is_empty() { rows } else { &familiar };
        let mean = |class: usize| {
            counted.iter().map(|row| row.probabilities[class]).sum::<f64>() / counted.len() as f64
        };
        let probabilities: Vec<f64> = (0..self.classes.len()).map(mean).collect();
        let is_lacked_by_all =
            |name: &&String| counted.iter().all(|row| row.lacking.contains(name));
        Decision {
            id,
            key,
            time: None,
            cue: None,
            speaker: rows[0].speaker.clone(),
            utterance: None,
            class: choose_class(ndarray::aview1(&probabilities), self.threshold),
            probabilities,
            estimate: Estimate::mean(counted.iter().filter_map(|row| Some((row.estimate?, 1.0)))),
            unfamiliar: 2 * familiar.len() < rows.len(),
            abstained: false,
            explanation: None,
            sources: counted.iter().flat_map(|row| &row.sources).copied().collect(),
            lacking: counted[0].lacking.iter().filter(is_lacked_by_all).cloned().collect(),
            doubted_by: Vec::new(),
        }
    }

    /// Each row as it is serialised.
    pub fn named(&self) -> impl Iterator<Item = impl Serialize> {
        self.rows.iter().map(|decision| Named { decision, classes: &self.classes })
    }

    /// A warning about the rows that are unfamiliar, if any are.
    pub fn unfamiliar(&self) -> Option<Finding> {
        let ids: Vec<_> =
            self.rows.iter().filter(|row| row.unfamiliar).map(|row| &row.id).collect();
        let message = format!(
            "Unlike the training data, alone or with the rest of their recording: {} of {} ({}). Do not \
             trust their labels. Check the level, units and equipment, and that they are not pauses.",
            ids.len(),
            self.rows.len(),
            list(&ids)
        );
        (!ids.is_empty()).then(|| Finding::new(Code::Unfamiliar, message))
    }
}

/// Gives all the probability to the classes that are kept.
pub(crate) fn keep_only(mut probabilities: ArrayViewMut1<'_, f64>, is_kept: &[bool]) {
    for (probability, &is_kept) in probabilities.iter_mut().zip(is_kept) {
        *probability = if is_kept { probability.max(f64::MIN_POSITIVE) } else { 0.0 };
    }
    probabilities /= probabilities.sum();
}

impl Serialize for Decisions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.named())
    }
}

/// A decision, with the names of its classes.
struct Named<'a> {
    decision: &'a Decision,
    classes: &'a [String],
}

/// Probabilities by the names of their classes.
struct ByClass<'a>(&'a Named<'a>);

impl Serialize for ByClass<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.classes.iter().zip(&self.0.decision.probabilities))
    }
}

/// Rounds exactly as an id does, so that the two never disagree.
fn to_milliseconds(seconds: f64) -> f64 {
    format!("{seconds:.3}").parse().unwrap_or(seconds)
}

impl Serialize for Named<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Decision { id, time, unfamiliar, abstained, lacking, .. } = self.decision;
        let mut entry = serializer.serialize_map(None)?;
        entry.serialize_entry("id", id)?;
        if let Some(Estimate { value, low, high }) = &self.decision.estimate {
            entry.serialize_entry("value", value)?;
            entry.serialize_entry("low", low)?;
            entry.serialize_entry("high", high)?;
        } else {
            entry.serialize_entry(
                "label",
                &self.decision.answer().and_then(|class| self.classes.get(class)),
            )?;
            entry.serialize_entry("probabilities", &ByClass(self))?;
        }
        let key = self.decision.key_in_file();
        if let Some(span) = &key.span {
            entry.serialize_entry("recording", &key.recording)?;
            entry.serialize_entry("start", &to_milliseconds(span.start))?;
            entry.serialize_entry("end", &to_milliseconds(span.end))?;
        }
        if let Some(speaker) = &self.decision.speaker {
            entry.serialize_entry("speaker", speaker)?;
        }
        if let Some(mark) = self.decision.mark() {
            entry.serialize_entry(mark.name(), &true)?;
        }
        if let Some(time) = time {
            entry.serialize_entry("time", &to_milliseconds(*time))?;
        }
        if let Some(cue) = &self.decision.cue {
            entry.serialize_entry("cue", cue)?;
        }
        if *unfamiliar {
            entry.serialize_entry("unfamiliar", &true)?;
        }
        if *abstained {
            entry.serialize_entry("abstained", &true)?;
        }
        if !lacking.is_empty() {
            entry.serialize_entry("lacking", lacking)?;
        }
        if let Some(explanation) = &self.decision.explanation {
            entry.serialize_entry("explanation", explanation)?;
        }
        entry.end()
    }
}
