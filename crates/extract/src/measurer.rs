//! Measuring one modality, recording by recording.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use augment::Degrading;
use corpus::{Entry, Progress, Recordings};
use dsp_core::{Extractors, Intervals, Multichannel};
use learn_core::{Facts, Role};
use prepare::{Cutting, Handling, Measured, Plan, Recorded, Row, Segmenting, Utterances};
use recipe::{ModalityPlan, Recipe};
use signal_io::{Moment, Spooling};
use store::{Cache, SavedExtraction};

use crate::channels::{check_bad_channels, names_in_file};
use crate::following::Marks;
use crate::planned::Planned;
use crate::selection::Selection;
use crate::stand_ins::{choices_in, is_dead, note_of_stand_in};
use crate::talking::{Listener, OneRow, measure_utterances};
use crate::trial::Trial;
use crate::{Dataset, Error, Fault, Options};

/// A [`ModalityPlan`] that is checked and ready to run.
#[derive(Clone)]
pub(crate) struct Measurer {
    pub(crate) settings: ModalityPlan,
    /// The modality's part of the recipe.
    pub(crate) branch: Recipe,
    pub(crate) extractors: Arc<Extractors>,
    /// The extractors' column names, then the context's.
    pub(crate) columns: Vec<String>,
    /// The other ways in which each recording is measured.
    pub(crate) degradings: Vec<Degrading>,
    /// What finds the utterances, if the plan cuts those.
    pub(crate) listener: Option<Arc<Listener>>,
    /// Which recordings then still give one row.
    pub(crate) one_row: Option<OneRow>,
    /// Whether the rows are for a model that has learnt from the branch's degraded copies.
    pub(crate) is_for_trained_model: bool,
}

/// One way of measuring every recording: as it is, or degraded.
struct Pass<'a> {
    degrading: Option<&'a Degrading>,
    cache: Option<Cache>,
}

/// A recording's rows, and any subject that its file names.
pub(crate) type RecordingRows = (Measured, Option<String>);

/// The recordings among `all` that have the modality with this `name`, each with that modality's
/// file.
pub(crate) fn recordings_of<'a>(
    name: &str,
    branch: &Recipe,
    all: &'a Recordings,
) -> Cow<'a, Recordings> {
    if name.is_empty() {
        return Cow::Borrowed(all);
    }
    Cow::Owned(
        all.of_modality(branch.file.as_deref().unwrap_or(name), |header| branch.suits(header)),
    )
}

impl Measurer {
    pub(crate) fn new(mut settings: ModalityPlan, branch: Recipe) -> Result<Self, Error> {
        let Planned { extractors, columns } =
            Planned::of(&settings).map_err(|problem| recipe::Error::new(&branch.name, problem))?;
        if !settings.weights.is_empty() && settings.weights != extractors.fingerprints() {
            return Err(Error::OtherWeights);
        }
        settings.weights = extractors.fingerprints().to_vec();
        Ok(Self {
            settings,
            branch,
            extractors,
            columns,
            degradings: Vec::new(),
            listener: None,
            one_row: None,
            is_for_trained_model: false,
        })
    }

    /// The name of the manifest's column that has its files.
    pub(crate) fn file_column(&self) -> &str {
        self.branch.file.as_deref().unwrap_or(&self.settings.name)
    }

    /// What each degraded version of a row is for.
    pub(crate) fn roles(&self) -> Vec<Role> {
        self.degradings
            .iter()
            .map(|degrading| degrading.role(self.settings.plan.channels.rate))
            .collect()
    }

    /// The rows of the selected recordings. Those that have `marks` are cut at them.
    pub(crate) fn run(
        &self,
        selection: &Selection<'_>,
        marks: &BTreeMap<&str, Marks<'_>>,
        progress: Progress<'_>,
    ) -> Result<Dataset, Error> {
        let rate = self.settings.plan.channels.rate;
        if selection.options.resample.is_some_and(|asked| asked != rate) {
            return Err(Error::FixedRate(rate));
        }
        let pass = |degrading| -> Result<Pass<'_>, Error> {
            Ok(Pass { degrading, cache: self.cache(selection, degrading)? })
        };
        let clean = pass(None)?;
        let degraded = self.degradings.iter().map(Some).map(pass).collect::<Result<Vec<_>, _>>()?;
        selection.tabulate(self.columns.clone(), self.roles(), progress, |entry| {
            let marks = marks.get(&*entry.id);
            let (mut measured, subject) =
                self.measure_or_recall(selection, entry, marks, &clean)?;
            for pass in &degraded {
                measured.add_degraded(&rows_if_measurable(
                    self.measure_or_recall(selection, entry, marks, pass),
                )?);
            }
            Ok((measured, subject))
        })
    }

    /// Modalities are lined up by the clock, so a pause in the recording takes time in each.
    fn counts_pauses(&self) -> bool {
        !self.settings.name.is_empty()
    }

    fn cache(
        &self,
        selection: &Selection<'_>,
        degrading: Option<&Degrading>,
    ) -> Result<Option<Cache>, Error> {
        let Options { cache: Some(folder), library, allow_upsample, .. } = selection.options else {
            return Ok(None);
        };
        // A modality's features are the same whatever it is called and whatever else it is fused with.
        let alone = recipe::Extraction::new(
            vec![ModalityPlan { name: String::new(), ..self.settings.clone() }],
            None,
        );
        let settings = (
            alone.map(SavedExtraction),
            &self.settings.plan.cutting,
            // Coupling may take only some channels of its plan.
            &self.columns,
            self.one_row,
            self.counts_pauses(),
            allow_upsample,
            self.is_for_trained_model.then_some(&self.branch.augment),
            selection.segment_classes(),
            degrading,
            // Instruction sets round differently.
            features_hos::InstructionSet::best().name(),
        );
        Ok(Some(Cache::open(folder, library.as_deref(), &settings)?))
    }

    fn measure_or_recall(
        &self,
        selection: &Selection<'_>,
        entry: &Entry,
        marks: Option<&Marks<'_>>,
        pass: &Pass<'_>,
    ) -> Result<RecordingRows, Fault> {
        dsp_core::halt::check().map_err(|cause| prepare::Error::Signal(cause.into()))?;
        let Some(cache) = &pass.cache else {
            return self.measure(selection, entry, marks, pass.degrading);
        };
        let key = || {
            let contents = selection.recordings.fingerprint(entry)?;
            let speakers = self.listener.as_ref().map(|listener| listener.fingerprint(entry));
            let marks = marks.map(Marks::fingerprint);
            // A trial has its label as its cue, so its rows depend on that label.
            let cue = self.settings.plan.cutting.cues().and(entry.label.as_ref());
            cache.key(&(contents, selection.own_label(entry), cue, marks, speakers)).ok()
        };
        let key_before = key();
        if let Some(found) = key_before.and_then(|key| cache.get(key)) {
            return Ok(found);
        }
        let mut rows = self.measure(selection, entry, marks, pass.degrading)?;
        // A file that changed while it was being read is not kept.
        if let Some(key) = key().filter(|&key| Some(key) == key_before)
            && let Err(error) = cache.put(key, &rows)
        {
            rows.0.notes.push(format!("its entry in the cache {}", error.problem));
        }
        Ok(rows)
    }

    /// Measures the channels that the plan names, or the next choice for one that is dead.
    fn measure(
        &self,
        selection: &Selection<'_>,
        entry: &Entry,
        marks: Option<&Marks<'_>>,
        degrading: Option<&Degrading>,
    ) -> Result<RecordingRows, Fault> {
        let planned = &self.settings.plan.channels;
        let names = names_in_file(&selection.recordings.channels, planned, selection.purpose);
        let measure = |names: Option<&[String]>| {
            self.measure_channels(selection, entry, names, marks, degrading)
        };
        let has_no_signal = |outcome: &Result<RecordingRows, Fault>| {
            is_dead(outcome.as_ref().map(|(measured, _)| measured))
        };
        let first = measure(names.as_deref());
        if !has_no_signal(&first) {
            return first;
        }
        let choices = choices_in(&selection.recordings.header(entry)?, &names.unwrap_or_default());
        for stand_in in choices.iter().skip(1) {
            let outcome = measure(Some(std::slice::from_ref(stand_in)));
            if !has_no_signal(&outcome)
                && let Ok((mut measured, subject)) = outcome
            {
                measured.notes.push(note_of_stand_in(&choices[0], stand_in));
                return Ok((measured, subject));
            }
        }
        first
    }

    fn measure_channels(
        &self,
        selection: &Selection<'_>,
        entry: &Entry,
        names: Option<&[String]>,
        marks: Option<&Marks<'_>>,
        degrading: Option<&Degrading>,
    ) -> Result<RecordingRows, Fault> {
        let plan = &self.settings.plan;
        let needs_annotations = plan.cutting.segments().is_some() && marks.is_none();
        let mut recording = selection.recordings.open(entry, names, needs_annotations)?;
        check_bad_channels(&mut recording, &selection.recordings.channels, selection.purpose)?;
        recording.keep_as_classes(|text| {
            let is_asked_for =
                selection.options.classes.iter().any(|class| class.eq_ignore_ascii_case(text));
            is_asked_for || plan.cutting.segments().is_some_and(|segments| segments.lists(text))
        });
        if self.counts_pauses() {
            recording.count_pauses();
        }
        // Triggers beside other annotations count only where the recipe lists its classes.
        if plan.cutting.segments().is_some_and(Segmenting::lists_classes) {
            recording.annotations = recording.all_annotations();
        } else if needs_annotations && !recording.triggers.is_empty() {
            let note = "its annotations are used, and not its triggers; to use those, list their codes under `labels`";
            recording.notes.push(note.into());
        }
        let dated = recording.clock.start.filter(|moment| moment.day.is_some());
        let start = dated.map(Moment::total_seconds);
        let utc_offset = dated.and_then(|moment| moment.utc_offset);
        let followed =
            match marks {
                Some(marks) => {
                    let seconds = entry.duration_of(&recording)?;
                    Some(marks.applied_to(
                        plan,
                        &Facts { start, utc_offset, seconds, ..Facts::default() },
                    ))
                }
                None => None,
            };
        let (plan, annotations) = match &followed {
            Some((plan, cues)) => (plan, cues),
            None => (plan, &recording.annotations),
        };

        let recorded = Recorded {
            samples: &recording.samples,
            pieces: &recording.pieces,
            missing: &recording.unusable(),
            annotations,
            annotations_are_explicit: entry.has_explicit_annotations(),
            own_label: selection.own_label(entry),
        };
        let degrade = degrading.map(|degrading| {
            |samples: &Multichannel, may_splice| degrading.apply(samples, may_splice)
        });
        let retime = degrading.map(|degrading| |intervals: &Intervals| degrading.retime(intervals));
        let rate = recording.samples.channels()[0].rate;
        let knows_band = self.is_for_trained_model && self.branch.has_heard_band_of(rate);
        let handling = Handling {
            allow_upsample: selection.options.allow_upsample || knows_band,
            classes: selection.segment_classes(),
            degrade: degrade.as_ref().map(|degrade| degrade as _),
            retime: retime.as_ref().map(|retime| retime as _),
        };
        let extractor = Spooling(&*self.extractors);
        let mut measured = match (&self.listener, &plan.cutting) {
            (Some(listener), Cutting::Utterances(Utterances { longest })) => {
                let of_job = (selection.recordings, entry);
                let hearing = listener.hear(of_job, &recording, plan.channels.is_mix, *longest)?;
                let seconds = entry.duration_of(&recording)?;
                measure_utterances(hearing, seconds, self.one_row, |channel, cutting| {
                    let recorded =
                        Recorded { samples: channel.unwrap_or(recorded.samples), ..recorded };
                    Ok(Plan { cutting, ..plan.clone() }
                        .measure(&recorded, &extractor, &handling)?)
                })?
            }
            _ if let (Some(events), None) = (plan.cutting.cues(), &followed)
                && let Some(cue) = entry.cue_of_trial(&recording)? =>
            {
                let is_epoch = entry.span.as_ref().is_some_and(|span| span.cue.is_some());
                Trial { recorded, cue, is_epoch, label: entry.label.as_deref() }.measure(
                    (plan, events, &self.settings.features),
                    &extractor,
                    &handling,
                )?
            }
            _ => plan.measure(&recorded, &extractor, &handling)?,
        };
        measured.seconds = entry.duration_of(&recording)?;
        measured.notes.extend(recording.notes);
        measured.utc_offset = utc_offset;
        measured.start = start;
        Ok((measured, recording.subject))
    }
}

/// The rows of a degraded version of a recording. One that is too far gone to measure has none, but a
/// failure to read it, or of an encoder, is still a fault.
fn rows_if_measurable(outcome: Result<RecordingRows, Fault>) -> Result<Vec<Row>, Fault> {
    match outcome {
        Ok((measured, _)) => Ok(measured.rows),
        Err(fault @ Fault::Prepare(prepare::Error::Signal(dsp_core::Error::Source(_)))) => {
            Err(fault)
        }
        Err(Fault::Prepare(_)) => Ok(Vec::new()),
        Err(fault) => Err(fault),
    }
}
