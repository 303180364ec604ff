//! One stretch of a live signal between its gaps.

use std::ops::Range;
use std::sync::Arc;

use dsp_core::{Annotation, ChannelInfo, Multichannel, Resampler, SegmentExtractor, Windower};
use rayon::prelude::*;

use super::reach::{Reach, Unit};
use super::schedule::{Excerpt, Schedule, Wanted};
use crate::measure::measure_one;
use crate::{Error, LabelledSegment, Measured, Plan, Row, Segmenting};

/// At most this many excerpts are measured together.
const BATCH: usize = 64;
/// A beat this many seconds after the last that was given is that one, found again a little later.
const SAME_BEAT: f64 = 0.1;

/// What is the same for every stretch.
pub(super) struct Method {
    pub(super) plan: Plan,
    pub(super) reach: Reach,
    pub(super) extractor: Arc<dyn SegmentExtractor>,
    /// The channels as they come, which share one rate.
    pub(super) channels: Arc<[ChannelInfo]>,
    pub(super) rate: f64,
}

#[derive(Debug)]
pub(super) struct Unbroken {
    /// When it began, in seconds.
    start: f64,
    samples: Windower,
    /// The number of its samples so far.
    pub(super) length: usize,
    pub(super) schedule: Schedule,
    last_beat: f64,
    /// The noise since the last beat. It is named once it has ended.
    noise: Option<Range<f64>>,
    /// The rows that a rolling mean still needs. The first `given` of them have been given.
    rows: Vec<Row>,
    given: usize,
}

impl Unbroken {
    pub(super) fn new(start: f64, method: &Method) -> Result<Self, Error> {
        let working_rates = method.plan.channels.channels.iter().map(|channel| channel.rate);
        let period = Resampler::period(method.rate, working_rates);
        let mut schedule = Schedule::new(&method.reach, method.rate, period)?;
        schedule.is_first = start == 0.0;
        Ok(Self {
            start,
            samples: Windower::new(method.channels.clone()),
            length: 0,
            schedule,
            last_beat: f64::NEG_INFINITY,
            noise: None,
            rows: Vec::new(),
            given: 0,
        })
    }

    /// Takes a cue, whose time counts from the signal's start.
    pub(super) fn expect(&mut self, cue: Annotation) {
        let cue = Annotation { onset: cue.onset - self.start, ..cue };
        let cues = &mut self.schedule.cues;
        cues.insert(cues.partition_point(|other| other.onset <= cue.onset), cue);
    }

    /// Takes the `frames` of `block`.
    pub(super) fn push(&mut self, block: &[Vec<f64>], frames: Range<usize>) {
        let taken = Vec::from_iter(block.iter().map(|samples| samples[frames.clone()].to_vec()));
        self.schedule.hear(taken.first().map_or(&[], Vec::as_slice));
        self.samples.push(&taken);
        self.length += frames.len();
    }

    /// Measures all that is due once the first `available` samples have come.
    pub(super) fn advance(
        &mut self,
        available: usize,
        method: &Method,
        out: &mut Measured,
    ) -> Result<(), Error> {
        loop {
            let batch =
                Vec::from_iter(std::iter::from_fn(|| self.schedule.next(available)).take(BATCH));
            if batch.is_empty() {
                break;
            }
            self.measure(batch, method, out)?;
        }
        self.samples.forget_before(self.schedule.first_needed() as f64 / method.rate);
        Ok(())
    }

    /// Ends after `length` samples. If it `is_whole`, it was all the signal, and like a file is measured
    /// even if it is shorter than a window. Gives back the cues whose windows it could not complete.
    pub(super) fn finish(
        mut self,
        length: usize,
        is_whole: bool,
        method: &Method,
        out: &mut Measured,
    ) -> Result<Vec<Annotation>, Error> {
        let seconds = length as f64 / method.rate;
        if let Unit::Windows(windows) | Unit::Clips(windows) = &method.reach.unit
            && is_whole
            && seconds < windows.seconds - Windower::SLACK
        {
            self.measure(
                vec![Excerpt { samples: 0..length, wanted: Wanted::Clip(0.0..seconds) }],
                method,
                out,
            )?;
        }
        self.schedule.end();
        self.advance(length, method, out)?;
        self.end_noise(out);
        self.give_rows(true, method, out)?;
        Ok(self
            .schedule
            .cues
            .into_iter()
            .map(|cue| Annotation { onset: cue.onset + self.start, ..cue })
            .collect())
    }

    fn measure(
        &mut self,
        batch: Vec<Excerpt>,
        method: &Method,
        out: &mut Measured,
    ) -> Result<(), Error> {
        let most_swing = method.plan.cutting.segments().and_then(Segmenting::reject_over);
        let rows_of = |excerpt: Excerpt| {
            let segments = self.segments(excerpt, method).unwrap_or_else(|error| vec![Err(error)]);
            Vec::from_iter(
                segments
                    .into_iter()
                    .map(|segment| measure_one(segment?, &*method.extractor, most_swing)),
            )
        };
        let measured: Vec<_> = batch.into_par_iter().map(rows_of).collect();
        for outcome in measured.into_iter().flatten() {
            match outcome {
                Ok(row)
                    if row.cue.is_none()
                        && row.time.is_some_and(|time| time < self.last_beat + SAME_BEAT) => {}
                Ok(row) => {
                    self.end_noise(out);
                    self.last_beat = row.time.unwrap_or(self.last_beat);
                    self.rows.push(row);
                    self.give_rows(false, method, out)?;
                }
                Err(Error::InWindow { span, cause }) if matches!(*cause, Error::NoBeats) => {
                    let start = span.start.max(self.last_beat);
                    self.noise.get_or_insert(start..start).end = span.end.max(start);
                }
                Err(error) => out.add(Err(error))?,
            }
        }
        Ok(())
    }

    fn end_noise(&mut self, out: &mut Measured) {
        out.unmeasured.extend(
            self.noise
                .take()
                .filter(|span| !span.is_empty())
                .map(|span| (span, Error::NoBeats.to_string())),
        );
    }

    /// Cleans and cuts an excerpt just as a file would be.
    fn segments(
        &self,
        excerpt: Excerpt,
        method: &Method,
    ) -> Result<Vec<Result<LabelledSegment, Error>>, Error> {
        let Method { plan, rate, .. } = method;
        let offset = excerpt.samples.start as f64 / rate;
        let samples = self.samples.window(offset, excerpt.samples.len() as f64 / rate)?;
        let in_stream = |span: &Range<f64>| self.start + span.start..self.start + span.end;
        match (excerpt.wanted, plan.cutting.segments()) {
            (Wanted::Window(span), Some(segmenting)) => {
                let mut segment = plan.clean_clip(in_stream(&span), &samples)?;
                // The start is rounded as a file's is, to a whole sample of the stretch.
                let first = (span.start * plan.channels.rate).round() / plan.channels.rate;
                segment.samples =
                    window_of(&segment.samples, first - offset, segmenting.seconds())?;
                Ok(vec![Ok(segment)])
            }
            (Wanted::Beats(times), Some(segmenting)) => {
                let times = in_stream(&times);
                let cleaned = plan.clean_clip(times.clone(), &samples)?.samples;
                let is_wanted = |segment: &Result<LabelledSegment, Error>| match segment {
                    Ok(segment) => {
                        segment.event.as_ref().is_some_and(|event| times.contains(&event.time))
                    }
                    Err(Error::InWindow { span, .. }) => {
                        span.start < times.end && times.start < span.end
                    }
                    Err(_) => true,
                };
                Ok(segmenting
                    .segments(self.start + offset, &cleaned, None)?
                    .filter(is_wanted)
                    .collect())
            }
            (Wanted::Cue(cue), segmenting) => {
                let Some(segmenting) = segmenting else { return Ok(Vec::new()) };
                let cleaned = plan
                    .clean_clip(in_stream(&(offset..offset + samples.seconds()?)), &samples)?
                    .samples;
                let cue = [Annotation { onset: self.start + cue.onset, ..cue }];
                Ok(segmenting.segments(self.start + offset, &cleaned, Some(&cue))?.collect())
            }
            (Wanted::Broken(span), _) => {
                Err(Error::InWindow { span: in_stream(&span), cause: Error::IntoGap.into() })
            }
            (Wanted::Noise(span), _) => {
                Err(Error::InWindow { span: in_stream(&span), cause: Error::NoPitch.into() })
            }
            (Wanted::Clip(span) | Wanted::Window(span) | Wanted::Beats(span), _) => {
                Ok(vec![plan.clean_clip(in_stream(&span), &samples)])
            }
        }
    }

    /// Gives each row whose later neighbours have come, with its context.
    fn give_rows(
        &mut self,
        has_ended: bool,
        method: &Method,
        out: &mut Measured,
    ) -> Result<(), Error> {
        if method.plan.context.is_empty() {
            out.rows.append(&mut self.rows);
            return Ok(());
        }
        let [before, after] = method.plan.rolling_reach();
        let start = |row: &Row| row.span.as_ref().map_or(0.0, |span| span.start);
        let newest = self.rows.last().map_or(0.0, start);
        let ready = self
            .rows
            .partition_point(|row| has_ended || start(row) + after <= newest + Windower::SLACK);
        let mut rows = self.rows.clone();
        for context in &method.plan.context {
            context.append(&mut rows, &method.extractor.columns(), &[])?;
        }
        out.rows.extend(rows.drain(self.given..ready));

        let oldest = self.rows.get(ready).map_or(newest, start) - before - Windower::SLACK;
        let unneeded = self.rows.partition_point(|row| start(row) < oldest);
        self.rows.drain(..unneeded);
        self.given = ready - unneeded;
        Ok(())
    }
}

fn window_of(samples: &Multichannel, start: f64, seconds: f64) -> Result<Multichannel, Error> {
    let mut windower = Windower::new(samples.channels().clone());
    samples.for_each_block(|block| windower.push(block))?;
    Ok(windower.window(start, seconds)?)
}
