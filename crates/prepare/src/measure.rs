//! A recording's segments, measured in parallel as they are read.

use std::collections::BTreeSet;

use dsp_core::{Multichannel, Part, Piece, Segment, SegmentExtractor, halt};
use learn_core::class_key;
use rayon::prelude::*;

use crate::labelling::{AnnotationRole, any_lasts, check_in_seconds};
use crate::mending::mended;
use crate::outline::outline;
use crate::plan::is_shorter;
use crate::quality::{JUDGED_RATES, MOSTLY_DEAD, dropouts};
use crate::rejection::check_swing;
use crate::retiming::{Retime, retimed};
use crate::{
    Anchor, Cutting, Error, LabelledSegment, Measured, OwnLabel, Plan, Recorded, Row, Segmenting,
    Segments, Windows,
};

/// Segments are measured in batches, which end at this many samples or this many segments.
const BATCH_SAMPLES: usize = 1 << 20;
const BATCH_SEGMENTS: usize = 512;

/// Degrades a recording that is at its working rates. The flag says whether its times may change.
pub type Degrade<'a> =
    &'a (dyn Fn(&Multichannel, bool) -> Result<Multichannel, dsp_core::Error> + Sync);

/// What a caller may choose that is no part of a [`Plan`].
#[derive(Clone, Copy, Default)]
pub struct Handling<'a> {
    /// Whether to accept a recording below the working rate, though it lacks the upper band.
    pub allow_upsample: bool,
    /// The classes whose segments are worth measuring. If empty, all are.
    pub classes: &'a [String],
    /// What degrades the recording before it is cleaned.
    pub degrade: Option<Degrade<'a>>,
    /// What changes the intervals between its events.
    pub retime: Option<Retime<'a>>,
}

impl std::fmt::Debug for Handling<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Handling").field("classes", &self.classes).finish_non_exhaustive()
    }
}

impl Plan {
    /// Gives each of a recording's [`segments`](Self::segments) to `extractor`, which was planned
    /// for its [`segment_channels`](Self::segment_channels).
    pub fn measure(
        &self,
        recording: &Recorded<'_>,
        extractor: &dyn SegmentExtractor,
        handling: &Handling<'_>,
    ) -> Result<Measured, Error> {
        let mut plan = self.clone();
        if let Cutting::Segments(Segmenting::Windows(windows)) = &mut plan.cutting
            && recording.own_label != OwnLabel::Sought
        {
            *windows = windows.for_annotations(recording.annotations)?;
        }
        let mut notes = Vec::new();
        if let (Some(asked), Some(taken)) = (self.windows(), plan.windows())
            && asked.seconds != taken.seconds
        {
            notes.push(format!(
                "it was scored in epochs of {} s, so those are its windows; for {} s, set \
                 follow_scorer = false in the recipe",
                taken.seconds, asked.seconds
            ));
        }
        let samples = if self.mends_wild_samples() {
            mended(recording.samples, &mut notes)?
        } else {
            recording.samples.clone()
        };
        let recording = &Recorded { samples: &samples, ..*recording };
        let mut measured = plan.measure_as_listed(recording, extractor, handling)?;
        measured.notes.append(&mut notes);
        Ok(measured)
    }

    /// Takes the classes just as `labels` lists them.
    fn measure_as_listed(
        &self,
        recording: &Recorded<'_>,
        extractor: &dyn SegmentExtractor,
        handling: &Handling<'_>,
    ) -> Result<Measured, Error> {
        let Recorded { samples, pieces, .. } = *recording;
        let mut measured = Measured::default();
        let role = match self.cutting.segments() {
            Some(segmenting) => segmenting.role_of_annotations(recording, &mut measured.notes)?,
            None => AnnotationRole::Unused,
        };
        if let Some(limit) = self.windows().and_then(|windows| windows.whole_under)
            && role == AnnotationRole::Unused
            && is_shorter(samples, limit)?
        {
            let as_one_row = Self { cutting: Cutting::Whole, ..self.clone() };
            let mut whole = as_one_row.measure_as_listed(recording, extractor, handling)?;
            whole.notes.append(&mut measured.notes);
            return Ok(whole);
        }
        self.channels.admit(samples.channels(), handling.allow_upsample, &mut measured.notes)?;
        self.check_varies(samples, &mut measured.notes)?;
        measured.has_only_instants = self.windows().is_some()
            && !recording.annotations.is_empty()
            && !any_lasts(recording.annotations);
        measured.is_annotated = role == AnnotationRole::PlaceAndLabel;

        let is_measured_whole = self.cutting == Cutting::Whole;
        let needs_all = self.windows().is_some_and(|windows| windows.stages);
        let dropouts = dropouts(recording, is_measured_whole, needs_all, &mut measured.notes)?;
        let parts = Piece::parts(pieces, &dropouts);
        let annotations = (role != AnnotationRole::Unused).then_some(recording.annotations);
        let mut clear_cues = None;
        if let (Some(Segmenting::Events(events)), Some(annotations)) =
            (self.cutting.segments(), annotations)
            && events.around == Anchor::Annotations
        {
            let whole = Piece::time_of(pieces, 0.0)..Piece::time_of(pieces, samples.seconds()?);
            let rate = self.channels.rate;
            clear_cues =
                Some(events.clear_of_gaps(annotations, &parts, whole, rate, &mut measured));
        }
        // Dropouts were sought first, since noise would hide them and clipping would pass for them.
        let heard = match handling.degrade {
            Some(degrade) => {
                let may_splice = is_measured_whole && parts.len() == 1 && dropouts.is_empty();
                degrade(&self.channels.at_working_rates(samples)?, may_splice)?
            }
            None => samples.clone(),
        };
        // Neither a row's context nor the night's bounds may depend on which classes are wanted.
        let measures_all = !self.context.is_empty()
            || self.windows().is_some_and(|windows| windows.keep_wake.is_some());
        let classes = if measures_all { &[][..] } else { handling.classes };
        let cleaner = self.cleaner(&heard, &parts)?;
        let cues = clear_cues.as_deref().or(annotations);
        let mut segments = self.segments_by(cleaner.clone(), &heard, &parts, cues);
        if let Some(retime) = handling.retime {
            segments = retimed(segments, retime);
        }
        let mut batches = Batches {
            segments,
            keeps_labels: measured.is_annotated,
            wanted_classes: classes.iter().map(|class| class_key(class)).collect(),
            seen_classes: BTreeSet::new(),
            event_times: Vec::new(),
        };
        let most_swing = self.cutting.segments().and_then(Segmenting::reject_over);
        let mut batch = batches.next();
        while !batch.is_empty() {
            halt::check().map_err(dsp_core::Error::from)?;
            let (next, rows) =
                rayon::join(|| batches.next(), || measure_all(batch, extractor, most_swing));
            for row in rows {
                measured.add(row)?;
            }
            batch = next;
        }
        measured.notes.extend(cleaner.outcomes().map(|(_, note)| note));

        if !self.context.is_empty() {
            self.add_context(&mut measured, &extractor.columns(), &parts)?;
        }
        if let Some(Windows { labels, keep_wake: Some(keep), .. }) = self.windows() {
            labels.trim_wake(&mut measured, *keep);
        }

        measured.seconds = samples.seconds()?;
        if is_measured_whole {
            if measured.join_parts() {
                let note = "it has gaps, so its features are the mean of those of its parts";
                measured.notes.push(note.into());
            }
        } else if clear_cues.is_none() {
            let window = self.cutting.window_seconds();
            for dropout in dropouts {
                let seconds = dropout.end.min(measured.seconds) - dropout.start;
                measured.count_lost(
                    Piece::time_of(pieces, dropout.start),
                    seconds,
                    window.unwrap_or(seconds),
                );
            }
        }
        if handling.degrade.is_none() {
            measured.outline = outline(samples)?;
        }
        measured.rate = samples.channels().first().map_or(0.0, |first| first.rate);
        if let (Some(segmenting), Some(annotations)) = (self.cutting.segments(), annotations) {
            let end = Piece::time_of(pieces, measured.seconds);
            check_in_seconds(annotations, end)?;
            measured.notes.extend(segmenting.losses(annotations, &batches.seen_classes, end));
            measured.episodes =
                self.windows().map_or(Vec::new(), |windows| windows.episodes(annotations, end));
        }
        if let Some(class) = batches.seen_classes.iter().find(|class| class.contains('\u{fffd}')) {
            return Err(Error::GarbledClass(class.clone()));
        }
        measured.event_times = batches.event_times;
        self.explain_if_empty(measured)
    }

    fn add_context(
        &self,
        measured: &mut Measured,
        columns: &[String],
        parts: &[Part],
    ) -> Result<(), Error> {
        let restarts = Vec::from_iter(parts.iter().skip(1).map(|part| part.start));
        for context in &self.context {
            context.append(&mut measured.rows, columns, &restarts)?;
        }
        // Windows that have no class were measured only for their neighbours' sake.
        if measured.is_annotated && !self.cutting.is_around_beats() {
            measured.rows.retain(|row| row.label.is_some());
        }
        Ok(())
    }

    fn windows(&self) -> Option<&Windows> {
        match self.cutting.segments() {
            Some(Segmenting::Windows(windows)) => Some(windows),
            _ => None,
        }
    }

    /// Fails if every channel is flat, unless that only means that there are no heartbeats.
    fn check_varies(&self, samples: &Multichannel, notes: &mut Vec<String>) -> Result<(), Error> {
        let is_flat = samples.flat_channels()?;
        if !is_flat.contains(&false) && !self.cutting.is_around_beats() {
            return Err(dsp_core::Error::Flat.into());
        }
        for (channel, is_flat) in samples.channels().iter().zip(is_flat) {
            if is_flat && !self.channels.is_mix && channel.rate >= JUDGED_RATES.start {
                notes.push(format!("the channel `{}` is flat", channel.name));
            }
        }
        Ok(())
    }

    fn explain_if_empty(&self, mut measured: Measured) -> Result<Measured, Error> {
        // Spans come from another modality, whose rows then show that this one is lacking.
        if !measured.rows.is_empty() || matches!(self.cutting, Cutting::Spans(_)) {
            return Ok(measured);
        }
        let rejects = self.cutting.segments().and_then(Segmenting::reject_over).is_some();
        if (rejects || !self.cutting.is_around_beats())
            && let Some((_, cause)) = measured.unmeasured.first()
        {
            let dead = measured.notes.iter().find(|note| note.contains(MOSTLY_DEAD));
            return Err(Error::NoWindow(dead.unwrap_or(cause).clone()));
        }
        if self.cutting.segments().is_none() {
            return Err(dsp_core::Error::Flat.into());
        }
        let cause = match self.windows() {
            Some(_) => "no window fits within a wanted class",
            None if self.cutting.is_around_beats() && !measured.is_annotated => {
                "no heartbeats were found"
            }
            None => {
                "it has no cues to cut segments around: no annotation or trigger of a wanted class"
            }
        };
        measured.notes.push(format!("{cause}, so it gives no rows"));
        Ok(measured)
    }
}

type Batch = Vec<Result<LabelledSegment, Error>>;

struct Batches<'a> {
    segments: Segments<'a>,
    keeps_labels: bool,
    /// The [`class_key`]s of the wanted classes. If there are none, all classes are wanted.
    wanted_classes: Vec<String>,
    seen_classes: BTreeSet<String>,
    event_times: Vec<f64>,
}

impl Batches<'_> {
    /// The next segments that are wanted. It is empty after the last.
    fn next(&mut self) -> Batch {
        let mut batch = Vec::new();
        let mut samples = 0;
        while samples < BATCH_SAMPLES && batch.len() < BATCH_SEGMENTS {
            let Some(mut next) = self.segments.next() else { break };
            if let Ok(segment) = &mut next {
                self.event_times.extend(segment.event.as_ref().map(|event| event.time));
                if !self.keeps_labels {
                    segment.label = None;
                }
                if segment.label.as_ref().is_some_and(|class| !self.wants(class)) {
                    continue;
                }
                samples += segment.samples.known_lengths().iter().flatten().sum::<usize>();
            }
            batch.push(next);
        }
        batch
    }

    fn wants(&mut self, class: &str) -> bool {
        self.seen_classes.insert(class.into());
        self.wanted_classes.is_empty() || self.wanted_classes.contains(&class_key(class))
    }
}

fn measure_all(
    batch: Batch,
    extractor: &dyn SegmentExtractor,
    most_swing: Option<f64>,
) -> Vec<Result<Row, Error>> {
    batch.into_par_iter().map(|segment| measure_one(segment?, extractor, most_swing)).collect()
}

pub(crate) fn measure_one(
    labelled: LabelledSegment,
    extractor: &dyn SegmentExtractor,
    most_swing: Option<f64>,
) -> Result<Row, Error> {
    let cue = labelled.cue.clone();
    let (segment, label) = labelled.split();
    let span = (segment.span != Segment::WHOLE).then(|| segment.span.clone());
    let time = segment.event.as_ref().map(|event| event.time);
    let admitted = match most_swing {
        Some(limit) => check_swing(&segment, limit),
        None => Ok(()),
    };
    match (admitted.and_then(|()| extractor.extract(&segment)), span) {
        (Ok(values), span) => Ok(Row { span, time, label, cue, values, degraded: Vec::new() }),
        // A file that cannot be read is not one window's fault.
        (Err(cause), None) | (Err(cause @ dsp_core::Error::Source(_)), _) => Err(cause.into()),
        (Err(cause), Some(span)) => Err(Error::InWindow { span, cause: Box::new(cause.into()) }),
    }
}
