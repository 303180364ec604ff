use std::ops::Range;
use std::sync::Arc;

use dsp_core::{
    Annotation, BeatDetector, BeatShape, ChannelInfo, Event, Intervals, Multichannel, Part, Runs,
    Template, delay_to_r_peak,
};
use serde::{Deserialize, Serialize};

use crate::feed::Feed;
use crate::segment::segments_from;
use crate::{Error, LabelMap, LabelSource, LabelledSegment, Measured, Segments};

/// The template is the median of at most this many evenly spaced events.
const TEMPLATE_EVENTS: usize = 500;
/// An annotation that lasts this many seconds marks a whole trial, and not only its stimulus.
const LEAST_TRIAL_SECONDS: f64 = 1.0;
const MAX_REACH_SECONDS: f64 = 3600.0;

/// What windows are placed around.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Anchor {
    /// The onset of each annotation that has a class.
    Annotations,
    /// The R peak of each annotated beat in the first channel. With no annotations, beats are detected.
    Beats,
}

/// Which beats a recording's template is made of.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum UsualEvent {
    /// All that are on time.
    Median,
    /// The same, unless most are broad and some are narrow. It is then made of the narrow ones.
    #[default]
    Narrow,
}

/// A window around each event. Past the end of the samples, the last one is repeated.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Events {
    /// What the events are.
    pub around: Anchor,
    /// Seconds before each.
    pub before: f64,
    /// Seconds after each.
    pub after: f64,
    /// How beats are found, where no annotations mark them.
    pub detector: BeatDetector,
    /// Which beats the template is made of. That of other events is made of all.
    pub usual: UsualEvent,
    /// Where their labels come from.
    pub label_from: LabelSource,
    /// Which annotations are which class.
    pub labels: LabelMap,
    /// Whether each event comes with the median of its own recording's. No label is used. Each channel
    /// is then followed, as `NAME-residual`, by its difference from that median. In a recipe, the
    /// feature sets decide this.
    #[serde(skip)]
    pub template: bool,
    /// Whether, with a `template`, the runs of early beats are found too.
    #[serde(skip)]
    pub runs: bool,
    /// A segment is left out if any cleaned channel swings by more than this, in its own unit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reject_over: Option<f64>,
}

impl Default for Events {
    fn default() -> Self {
        Self {
            around: Anchor::Annotations,
            before: 0.25,
            after: 0.45,
            detector: BeatDetector::default(),
            usual: UsualEvent::default(),
            label_from: LabelSource::Auto,
            labels: LabelMap::default(),

            template: false,
            runs: false,
            reject_over: None,
        }
    }
}

/// One event of a stretch. Its times count from the stretch's start.
struct Mark<'a> {
    /// When it was annotated or detected.
    given: f64,
    /// What its window is placed around: for a beat, the R peak.
    aligned: f64,
    class: Option<&'a str>,
    /// The text of its annotation, if it is a cue.
    cue: Option<&'a str>,
}

impl Events {
    pub(crate) fn check(&self) -> Result<(), dsp_core::Error> {
        dsp_core::Error::require(
            self.template || !self.runs,
            "runs",
            true,
            "false, unless template = true",
        )?;
        let length = self.before + self.after;
        let is_valid = length > 0.0 && self.before.abs().max(self.after.abs()) <= MAX_REACH_SECONDS;
        let allowed = "above 0, with each at most an hour";
        dsp_core::Error::require(is_valid, "before + after", length, allowed)
    }

    /// The channels of a segment that is cut from `channels`.
    pub(crate) fn segment_channels(&self, channels: &[ChannelInfo]) -> Vec<ChannelInfo> {
        let residual = |channel: &ChannelInfo| ChannelInfo {
            name: format!("{}-residual", channel.name),
            ..channel.clone()
        };
        let mut all = channels.to_vec();
        if self.template {
            all.extend(channels.iter().map(residual));
        }
        all
    }

    pub(crate) fn is_marked_by(&self, text: &str) -> bool {
        let is_beat = Annotation::is_beat_symbol(text);
        let has_class = self.labels.class(text).is_some();
        match self.around {
            Anchor::Beats => is_beat || has_class && !self.labels.0.is_empty(),
            Anchor::Annotations => has_class,
        }
    }

    /// The cues whose windows reach into no gap between the `parts` of a recording that spans `whole`.
    /// The others are counted in `measured`.
    pub(crate) fn clear_of_gaps(
        &self,
        annotations: &[Annotation],
        parts: &[Part],
        whole: Range<f64>,
        rate: f64,
        measured: &mut Measured,
    ) -> Vec<Annotation> {
        let mut clear = Vec::new();
        let mut is_outlasted = false;
        let is_cue = |cue: &&Annotation| whole.contains(&cue.onset) && self.is_marked_by(&cue.text);
        for cue in annotations.iter().filter(is_cue) {
            let window = cue.onset - self.before..cue.onset + self.after;
            is_outlasted |=
                cue.duration >= LEAST_TRIAL_SECONDS && self.after > cue.duration + 1.0 / rate;
            // Gaps begin and end on samples, and cues need not.
            let from = window.start.max(whole.start) + 0.5 / rate;
            let to = window.end.min(whole.end) - 0.5 / rate;
            let begun = &parts[..parts.partition_point(|part| part.start <= from)];
            let reaches = |part: &Part| to <= part.start + part.stored.end - part.stored.start;
            if from < to && begun.last().is_some_and(reaches) {
                clear.push(cue.clone());
            } else {
                measured.unmeasured.push((window, Error::IntoGap.to_string()));
            }
        }
        if is_outlasted {
            measured.notes.push(format!("some trials end before their window does, {} s after the cue; lower `after` in the recipe", self.after));
        }
        clear
    }

    pub(crate) fn segments<'a>(
        &'a self,
        start: f64,
        samples: &Multichannel,
        annotations: Option<&'a [Annotation]>,
    ) -> Result<Segments<'a>, Error> {
        let (marks, noise) = self.find_marks(start, samples, annotations)?;
        let times: Vec<f64> = marks.iter().map(|mark| mark.aligned).collect();
        let intervals = Arc::new(Intervals::across_gaps(&times, &noise));
        let templates = self.templates(samples, &times, &intervals)?;
        let runs = Arc::new(Runs::new(&intervals, self.shapes(samples, &times, &templates)?));
        let channels: Arc<[ChannelInfo]> = self.segment_channels(samples.channels()).into();

        let mut feed = Feed::open(samples)?;
        let mut marks = marks.into_iter().enumerate();
        let mut previous = None;
        let mut upcoming = times.first().map(|&time| self.window(&mut feed, time)).transpose()?;
        let left_out = noise.into_iter().map(move |span| {
            let span = start + span.start..start + span.end;
            Err(Error::InWindow { span, cause: Error::NoBeats.into() })
        });
        let segments = segments_from(move || {
            let (Some((index, mark)), Some(window)) = (marks.next(), upcoming.take()) else {
                feed.finish()?;
                return Ok(None);
            };
            if let Some(&time) = times.get(index + 1) {
                upcoming = Some(self.window(&mut feed, time)?);
            }
            let delay = match self.around {
                Anchor::Beats => {
                    window.signals()?.first().map_or(0.0, |ecg| delay_to_r_peak(ecg, self.before))
                }
                Anchor::Annotations => 0.0,
            };
            let event = Event {
                index,
                time: (start + mark.aligned + delay).max(0.0),
                intervals: intervals.clone(),
                templates: templates.clone(),
                runs: runs.clone(),
                previous: previous.replace(window.clone()).unwrap_or(window.clone()),
                next: upcoming.clone().unwrap_or(window.clone()),
            };
            let moment = start + mark.given;
            Ok(Some(LabelledSegment {
                span: moment - self.before..moment + self.after,
                label: mark.class.map(String::from),
                cue: mark.cue.map(String::from),
                samples: with_residuals(&window, &templates, &channels)?,
                event: Some(event),
            }))
        });
        Ok(Box::new(segments.chain(left_out)))
    }

    /// The events, and any times in which noise hid them.
    fn find_marks<'a>(
        &'a self,
        start: f64,
        samples: &Multichannel,
        annotations: Option<&'a [Annotation]>,
    ) -> Result<(Vec<Mark<'a>>, Vec<Range<f64>>), Error> {
        let ecg = if self.around == Anchor::Beats { samples.channel(0) } else { None };
        let Some(annotations) = annotations else {
            let beats = match ecg {
                Some(ecg) => self.detector.detect(&ecg)?,
                None => dsp_core::Beats::default(),
            };
            let unlabelled = |time| Mark { given: time, aligned: time, class: None, cue: None };
            return Ok((beats.times.into_iter().map(unlabelled).collect(), beats.noise));
        };
        let within = 0.0..samples.seconds()?;
        // A cue may lie in a gap while its window does not, so it is the window that must be here.
        let half_sample = samples.channels().first().map_or(0.0, |first| 0.5 / first.rate);
        let to_window = match self.around {
            Anchor::Annotations => {
                0f64.max(half_sample - self.before).min(self.after - half_sample)
            }
            Anchor::Beats => 0.0,
        };
        let mut marks = Vec::new();
        for Annotation { onset, text, .. } in annotations {
            let time = onset - start;
            if within.contains(&(time + to_window)) && self.is_marked_by(text) {
                let cue = (self.around == Anchor::Annotations).then_some(&**text);
                marks.push(Mark {
                    given: time,
                    aligned: time,
                    class: self.labels.class(text),
                    cue,
                });
            }
        }
        marks.sort_by(|a, b| a.given.total_cmp(&b.given));
        if let Some(ecg) = ecg {
            let given: Vec<f64> = marks.iter().map(|mark| mark.given).collect();
            for (mark, peak) in marks.iter_mut().zip(dsp_core::align_beats(&ecg, &given)?) {
                mark.aligned = peak;
            }
        }
        Ok((marks, Vec::new()))
    }

    fn window(&self, feed: &mut Feed, time: f64) -> Result<Multichannel, dsp_core::Error> {
        let windower = feed.advance_to(time - self.before..time + self.after)?;
        windower.around(time, self.before, self.after)
    }

    /// Each event's shape in the first channel, if runs are wanted. It takes a pass of its own.
    fn shapes(
        &self,
        samples: &Multichannel,
        times: &[f64],
        templates: &[Template],
    ) -> Result<Vec<BeatShape>, Error> {
        let mut shapes = Vec::new();
        if !self.runs {
            return Ok(shapes);
        }
        let Some(template) = templates.first() else { return Ok(shapes) };
        let mut feed = Feed::open(samples)?;
        let mut previous: Option<Vec<f64>> = None;
        for &time in times {
            let beat = self.window(&mut feed, time)?.signals()?[0].samples().to_vec();
            shapes.push(template.shape_of(&beat, previous.as_ref().unwrap_or(&beat)));
            previous = Some(beat);
        }
        Ok(shapes)
    }

    /// Each channel's usual event, from those that are not premature. It takes a pass of its own.
    fn templates(
        &self,
        samples: &Multichannel,
        times: &[f64],
        intervals: &Intervals,
    ) -> Result<Arc<[Template]>, Error> {
        if !self.template {
            return Ok(Arc::default());
        }
        let on_time: Vec<usize> =
            (0..times.len()).filter(|&i| !intervals.is_premature(i)).collect();
        let step = on_time.len().div_ceil(TEMPLATE_EVENTS).max(1);
        let mut feed = Feed::open(samples)?;
        let mut events_by_channel = vec![Vec::new(); samples.channels().len()];
        for index in on_time.into_iter().step_by(step) {
            let signals = self.window(&mut feed, times[index])?.signals()?;
            for (events, signal) in events_by_channel.iter_mut().zip(signals.iter()) {
                events.push(signal.samples().to_vec());
            }
        }
        if self.around == Anchor::Beats
            && self.usual == UsualEvent::Narrow
            && let Some(ecg) = samples.channels().first()
        {
            let normal = Template::normal_among(&events_by_channel[0], self.before, ecg.rate);
            for events in &mut events_by_channel {
                *events = normal.iter().map(|&at| std::mem::take(&mut events[at])).collect();
            }
        }
        let channels = events_by_channel.iter().zip(samples.channels().iter());
        Ok(channels.map(|(events, info)| Template::new(events, self.before, info.rate)).collect())
    }
}

/// A window's channels, followed by what each template leaves of its own.
fn with_residuals(
    window: &Multichannel,
    templates: &[Template],
    channels: &Arc<[ChannelInfo]>,
) -> Result<Multichannel, dsp_core::Error> {
    let signals = window.signals()?;
    let mut samples: Vec<Vec<f64>> =
        signals.iter().map(|signal| signal.samples().to_vec()).collect();
    for (template, signal) in templates.iter().zip(signals.iter()) {
        samples.push(template.residual(signal.samples()));
    }
    Multichannel::held(channels.clone(), samples)
}
