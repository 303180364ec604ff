//! A recording's segments, measured in parallel as they are read.

use std::collections::BTreeSet;
use std::ops::Range;

use dsp_core::{Multichannel, Part, Piece, Segment, SegmentExtractor, halt};
use learn_core::{Code, Episode, Outline, class_key};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::labelling::{AnnotationRole, check_in_seconds};
use crate::outline::outline;
use crate::plan::is_shorter;
use crate::quality::{JUDGED_RATES, dropouts};
use crate::rejection::check_swing;
use crate::{
    Anchor, Error, Handling, LabelledSegment, OwnLabel, Plan, Recorded, Segmenting, Segments,
    Windows,
};

/// Segments are measured in batches, which end at this many samples or this many segments.
const BATCH_SAMPLES: usize = 1 << 20;
const BATCH_SEGMENTS: usize = 512;

/// The features of one segment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The window, in seconds, unless it is the whole recording.
    pub span: Option<Range<f64>>,
    /// The time of the event that it was cut around, if any.
    pub time: Option<f64>,
    /// The class that an annotation gives it.
    pub label: Option<String>,
    /// One for each of the extractor's columns.
    pub values: Vec<f64>,
    /// The same for each degraded version that was [added](Measured::add_degraded), if it has this row.
    #[serde(skip)]
    pub degraded: Vec<Option<Vec<f64>>>,
}

impl Row {
    /// The nearest of `rows` with this one's label, if it starts within a quarter of its length.
    /// Noise can move a beat a little, and can add or hide some. `rows` are in time order.
    fn counterpart_in<'a>(&self, rows: &'a [Self]) -> Option<&'a Self> {
        let Some(span) = &self.span else { return rows.first().filter(|row| row.span.is_none()) };
        let reach = (span.end - span.start) / 4.0;
        let delay = |row: &Self| row.span.as_ref().map_or(f64::MAX, |own| own.start - span.start);
        let first = rows.partition_point(|row| delay(row) < -reach);
        let near = rows[first..].iter().take_while(|row| delay(row) <= reach);
        let alike = near.filter(|row| row.label == self.label);
        alike.min_by(|a, b| delay(a).abs().total_cmp(&delay(b).abs()))
    }
}

/// What one recording gives.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measured {
    /// The rows, in time order.
    pub rows: Vec<Row>,
    /// Whether their labels come from annotations.
    pub is_annotated: bool,
    /// The windows that could not be measured, such as the pauses in speech, each with its cause.
    pub unmeasured: Vec<(Range<f64>, String)>,
    /// The recording's duration.
    pub seconds: f64,
    /// Its first channel's own rate.
    pub rate: f64,
    /// When it began, in seconds since 1970, if the caller knows and has set it.
    pub start: Option<f64>,
    /// What was left out or assumed.
    pub notes: Vec<String>,
    /// What a reader should know of any table that it is in.
    pub findings: Vec<(Code, String)>,
    /// A rough picture of its start, before any cleaning.
    pub outline: Option<Outline>,
    /// The stretches of each class, to the instant, if annotations label its windows.
    pub episodes: Vec<Episode>,
}

impl Plan {
    /// Gives each of a recording's [`segments`](Self::segments) to `extractor`, which was planned
    /// for its [`segment_channels`](Self::segment_channels).
    pub fn measure(
        &self,
        recording: &Recorded<'_>,
        extractor: &dyn SegmentExtractor,
        handling: &Handling,
    ) -> Result<Measured, Error> {
        let mut plan = self.clone();
        if let Some(Segmenting::Windows(windows)) = &mut plan.segmenting
            && recording.own_label != OwnLabel::Sought
        {
            *windows = windows.for_annotations(recording.annotations)?;
        }
        plan.measure_as_listed(recording, extractor, handling)
    }

    /// Takes the classes just as `labels` lists them.
    fn measure_as_listed(
        &self,
        recording: &Recorded<'_>,
        extractor: &dyn SegmentExtractor,
        handling: &Handling,
    ) -> Result<Measured, Error> {
        let Recorded { samples, pieces, .. } = *recording;
        let mut measured = Measured::default();
        let role = match &self.segmenting {
            Some(segmenting) => segmenting.role_of_annotations(recording, &mut measured.notes)?,
            None => AnnotationRole::Unused,
        };
        if let Some(limit) = self.windows().and_then(|own| own.whole_under)
            && role == AnnotationRole::Unused
            && is_shorter(samples, limit)?
        {
            let as_one_row = Self { segmenting: None, ..self.clone() };
            let mut whole = as_one_row.measure_as_listed(recording, extractor, handling)?;
            whole.notes.append(&mut measured.notes);
            return Ok(whole);
        }
        self.channels.admit(samples.channels(), handling.allow_upsample, &mut measured.notes)?;
        self.check_varies(samples, &mut measured.notes)?;
        let annotations = (role != AnnotationRole::Unused).then_some(recording.annotations);
        measured.is_annotated = role == AnnotationRole::PlaceAndLabel;

        let cutting = match handling.cutting {
            Some(own) if own.applies_to(samples, &mut measured.notes)? => Some(own),
            _ => None,
        };
        let is_measured_whole = self.segmenting.is_none() && cutting.is_none();
        let needs_all = self.windows().is_some_and(|own| own.stages);
        let dropouts = dropouts(recording, is_measured_whole, needs_all, &mut measured.notes)?;
        let parts = Piece::parts(pieces, &dropouts);
        // Dropouts were sought first, since noise would hide them and clipping would pass for them.
        let heard = match &handling.degrading {
            Some(degrading) => {
                let may_splice = is_measured_whole && parts.len() == 1 && dropouts.is_empty();
                degrading.apply(&self.channels.at_working_rates(samples)?, may_splice)?
            }
            None => samples.clone(),
        };
        // Neither a row's context nor the night's bounds may depend on which classes are wanted.
        let measures_all =
            !self.context.is_empty() || self.windows().is_some_and(|own| own.keep_wake.is_some());
        let classes = if measures_all { &[][..] } else { &handling.classes };
        let mut batches = Batches {
            segments: self.segments(&heard, &parts, annotations, cutting),
            keeps_labels: measured.is_annotated,
            wanted_classes: classes.iter().map(|class| class_key(class)).collect(),
            seen_classes: BTreeSet::new(),
        };
        let most_swing = self.segmenting.as_ref().and_then(Segmenting::reject_over);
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

        if !self.context.is_empty() {
            self.add_context(&mut measured, &extractor.columns(), &parts)?;
        }
        if let Some(Windows { labels, keep_wake: Some(keep), .. }) = self.windows() {
            labels.trim_wake(&mut measured, *keep);
        }

        measured.seconds = samples.seconds()?;
        if is_measured_whole {
            measured.join_parts();
        } else {
            let window = self.segmenting.as_ref().filter(|_| !self.is_around_beats());
            let window = window.map(Segmenting::seconds).or(cutting.and_then(|own| own.window()));
            for dropout in dropouts {
                let seconds = dropout.end.min(measured.seconds) - dropout.start;
                measured.count_lost(
                    Piece::time_of(pieces, dropout.start),
                    seconds,
                    window.unwrap_or(seconds),
                );
            }
        }
        if handling.degrading.is_none() {
            measured.outline = outline(samples)?;
        }
        measured.rate = samples.channels().first().map_or(0.0, |first| first.rate);
        if let (Some(segmenting), Some(annotations)) = (&self.segmenting, annotations) {
            let gaps = pieces.last().map_or(0.0, |last| last.start - last.offset);
            let end = measured.seconds + gaps;
            check_in_seconds(annotations, end)?;
            measured.notes.extend(segmenting.losses(annotations, &batches.seen_classes, end));
            measured.episodes =
                self.windows().map_or(Vec::new(), |own| own.episodes(annotations, end));
        }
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
        if measured.is_annotated && !self.is_around_beats() {
            measured.rows.retain(|row| row.label.is_some());
        }
        Ok(())
    }

    fn windows(&self) -> Option<&Windows> {
        match &self.segmenting {
            Some(Segmenting::Windows(windows)) => Some(windows),
            _ => None,
        }
    }

    fn is_around_beats(&self) -> bool {
        matches!(&self.segmenting, Some(Segmenting::Events(events)) if events.around == Anchor::Beats)
    }

    /// Fails if every channel is flat, unless that only means that there are no heartbeats.
    fn check_varies(&self, samples: &Multichannel, notes: &mut Vec<String>) -> Result<(), Error> {
        let is_flat = samples.flat_channels()?;
        if !is_flat.contains(&false) && !self.is_around_beats() {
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
        if !measured.rows.is_empty() {
            return Ok(measured);
        }
        let rejects = self.segmenting.as_ref().is_some_and(|own| own.reject_over().is_some());
        if let Some((_, cause)) =
            measured.unmeasured.first().filter(|_| rejects || !self.is_around_beats())
        {
            return Err(Error::NoWindow(cause.clone()));
        }
        if self.segmenting.is_none() {
            return Err(dsp_core::Error::Flat.into());
        }
        let cause = match self.windows() {
            Some(_) => "no window fits within a wanted class",
            None if self.is_around_beats() && !measured.is_annotated => "no heartbeats were found",
            None => "it has no annotation of a wanted class to cut a segment around",
        };
        measured.notes.push(format!("{cause}, so it gives no rows"));
        Ok(measured)
    }
}

impl Measured {
    /// Pairs each row with the same window or beat among the `rows` of a degraded version.
    pub fn add_degraded(&mut self, rows: &[Row]) {
        for source in &mut self.rows {
            source.degraded.push(source.counterpart_in(rows).map(|row| row.values.clone()));
        }
    }

    /// Lists a dropout as the windows that would have fitted in it, and at least one.
    fn count_lost(&mut self, start: f64, seconds: f64, window: f64) {
        let count = (seconds / window).round().max(1.0);
        let time = |index: u32| start + seconds * f64::from(index) / count;
        for index in 0..count as u32 {
            let cause = "the signal is missing, flat or railed".into();
            self.unmeasured.push((time(index)..time(index + 1), cause));
        }
    }

    /// A recording with gaps is still one row: the mean of its parts, weighted by their lengths.
    fn join_parts(&mut self) {
        let weight = |row: &Row| row.span.as_ref().map_or(0.0, |span| span.end - span.start);
        let total: f64 = self.rows.iter().map(weight).sum();
        if total == 0.0 {
            return;
        }
        let mut values = vec![0.0; self.rows[0].values.len()];
        for row in &self.rows {
            for (mean, value) in values.iter_mut().zip(&row.values) {
                *mean += weight(row) / total * value;
            }
        }
        self.rows = vec![Row { span: None, time: None, label: None, values, degraded: Vec::new() }];
        self.notes.push("it has gaps, so its features are the mean of those of its parts".into());
    }

    /// One window's failure is recorded. Any other is the whole recording's.
    pub(crate) fn add(&mut self, row: Result<Row, Error>) -> Result<(), Error> {
        match row {
            Ok(row) => self.rows.push(row),
            Err(Error::InWindow { span, cause }) => self.unmeasured.push((span, cause.to_string())),
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

type Batch = Vec<Result<LabelledSegment, Error>>;

struct Batches<'a> {
    segments: Segments<'a>,
    keeps_labels: bool,
    /// Their [`class_key`]s. If there are none, all classes are wanted.
    wanted_classes: Vec<String>,
    seen_classes: BTreeSet<String>,
}

impl Batches<'_> {
    /// The next segments that are wanted. It is empty after the last.
    fn next(&mut self) -> Batch {
        let mut batch = Vec::new();
        let mut samples = 0;
        while samples < BATCH_SAMPLES && batch.len() < BATCH_SEGMENTS {
            let Some(mut next) = self.segments.next() else { break };
            if let Ok(segment) = &mut next {
                segment.label.take_if(|_| !self.keeps_labels);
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
    let (segment, label) = labelled.split();
    let span = (segment.span != Segment::WHOLE).then(|| segment.span.clone());
    let time = segment.event.as_ref().map(|event| event.time);
    let admitted = most_swing.map_or(Ok(()), |limit| check_swing(&segment, limit));
    match (admitted.and_then(|()| extractor.extract(&segment)), span) {
        (Ok(values), span) => Ok(Row { span, time, label, values, degraded: Vec::new() }),
        // A file that cannot be read is not one window's fault.
        (Err(cause), None) | (Err(cause @ dsp_core::Error::Source(_)), _) => Err(cause.into()),
        (Err(cause), Some(span)) => Err(Error::InWindow { span, cause: Box::new(cause.into()) }),
    }
}
