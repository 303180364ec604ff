//! Each recording's talk, arousal, pitch and emotions over time.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use talk::{Conversation, Mark, Rated, Smoother};

use crate::time::time_axis;
use crate::{Axis, Chart, Document};

/// No more recordings, speakers or people than this are drawn.
pub const MAX_DRAWN: usize = 24;
const WIDTH: f64 = 820.0;
/// Values are smoothed over this share of the recording, and over at least this many seconds.
const SMOOTHED_SHARE: f64 = 1.0 / 60.0;
const LEAST_SMOOTHED_SECONDS: f64 = 2.0;
/// Up to this many seconds, single turns can be seen, so who speaks is not smoothed.
const UNSMOOTHED_SECONDS: f64 = 300.0;
/// The axis of arousal reaches at least this far each way, so that a flat voice looks flat.
const LEAST_AROUSAL: f64 = 1.0;

/// Adds a section for each of the first recordings. One that has a WAV file among `sounds` can be played.
pub fn add_recordings(
    document: &mut Document,
    conversation: &Conversation,
    mut sounds: BTreeMap<String, Vec<u8>>,
) {
    for (id, span) in conversation.recordings.iter().take(MAX_DRAWN) {
        document.heading(id);
        let seconds = span.end - span.start;
        let own = from_its_start(conversation, id, span.start);
        let course = Course::of(&own, seconds);
        let mut charts = course.charts();
        let mut caption = format!(
            "Values are smoothed over about {:.0} s. A line breaks where its speaker is long silent.",
            2.0 * course.smoother.deviation
        );
        if let Some(wav) = sounds.remove(id) {
            let player = document.player(wav);
            charts = charts.into_iter().map(|chart| chart.playing(player, seconds)).collect();
            caption += " Click a moment to hear it.";
        }
        document.figure(charts, caption);
    }
    let count = conversation.recordings.len();
    if count > MAX_DRAWN {
        document.paragraph(format!("These are the first {MAX_DRAWN} of {count} recordings."));
    }
}

/// The utterances and marks of the recording with this `id`, timed from its `start`.
fn from_its_start(all: &Conversation, id: &str, start: f64) -> Conversation {
    let mut own = Conversation::default();
    own.classes.clone_from(&all.classes);
    own.utterances.extend(all.utterances.iter().filter(|spoken| spoken.recording == id).cloned());
    own.marks.extend(all.marks.iter().filter(|mark| mark.recording == id).cloned());
    let of_utterances =
        own.utterances.iter_mut().flat_map(|spoken| [&mut spoken.start, &mut spoken.end]);
    let of_marks = own.marks.iter_mut().flat_map(|mark| [&mut mark.start, &mut mark.end]);
    of_utterances.chain(of_marks).for_each(|time| *time -= start);
    own
}

/// One recording.
struct Course<'a> {
    conversation: &'a Conversation,
    by_speaker: BTreeMap<&'a str, Vec<&'a Rated>>,
    smoother: Smoother,
    time: Axis,
    /// The seconds in a unit of `time`.
    unit: f64,
}

fn span(utterance: &Rated) -> Range<f64> {
    utterance.start..utterance.end
}

impl<'a> Course<'a> {
    fn of(conversation: &'a Conversation, seconds: f64) -> Self {
        let mut by_speaker: BTreeMap<&str, Vec<&Rated>> = BTreeMap::new();
        for utterance in &conversation.utterances {
            by_speaker.entry(&utterance.speaker).or_default().push(utterance);
        }
        let by_speaker = by_speaker.into_iter().take(MAX_DRAWN).collect();
        let deviation = f64::max(SMOOTHED_SHARE * seconds, LEAST_SMOOTHED_SECONDS);
        let (time, unit) = time_axis(0.0, seconds);
        Self { conversation, by_speaker, smoother: Smoother { seconds, deviation }, time, unit }
    }

    fn charts(&self) -> Vec<Chart> {
        let arousal =
            self.lines("Arousal", "", |spoken| spoken.arousal, &[-LEAST_AROUSAL, LEAST_AROUSAL]);
        let mut charts = vec![
            self.who_speaks(),
            arousal.guide((0.0, 0.0), (self.smoother.seconds / self.unit, 0.0)),
            self.lines("Pitch", "Hz", |spoken| spoken.pitch, &[]),
        ];
        if self.conversation.has_numbers() {
            charts.push(self.lines(
                "The model's value",
                "",
                |spoken| Some(spoken.estimate()?.value),
                &[],
            ));
        }
        if !self.conversation.classes.is_empty() {
            charts.extend(self.by_speaker.iter().map(|(name, spoken)| self.emotions(name, spoken)));
        }
        charts
    }

    /// A chart of shares, and the part of its time axis that each of the smoother's moments stands for.
    fn of_shares(&self, title: String, label: &str) -> (Chart, Vec<(f64, f64)>) {
        let moments = Vec::from_iter(self.smoother.moments().map(|moment| moment / self.unit));
        let half_step = moments[0];
        let columns =
            moments.iter().map(|moment| (moment - half_step, moment + half_step)).collect();
        (
            Chart::sized(title, self.time.clone(), Axis::linear(label, 0.0, 100.0), (WIDTH, 110.0)),
            columns,
        )
    }

    fn who_speaks(&self) -> Chart {
        let is_short = self.smoother.seconds <= UNSMOOTHED_SECONDS;
        let smoother =
            if is_short { Smoother { deviation: 0.0, ..self.smoother } } else { self.smoother };
        let marks = &self.conversation.marks;
        let marked = |kind: Mark| {
            let spans =
                marks.iter().filter(|mark| mark.kind == kind).map(|mark| mark.start..mark.end);
            smoother.cover(spans)
        };
        let overlap = marked(Mark::Overlap);
        let mut series = Vec::new();
        for (&name, spoken) in &self.by_speaker {
            let mut cover = smoother.cover(spoken.iter().map(|spoken| span(spoken)));
            // Someone who has a channel of their own is heard through the overlap too.
            let own_overlap = smoother.cover(spoken.iter().flat_map(|spoken| {
                let shared =
                    |mark: &talk::Marked| mark.start.max(spoken.start)..mark.end.min(spoken.end);
                let overlaps = marks.iter().filter(|mark| mark.kind == Mark::Overlap);
                overlaps.map(shared).filter(|span| !span.is_empty())
            }));
            cover.iter_mut().zip(own_overlap).for_each(|(cover, shared)| *cover -= shared);
            series.push((name, cover));
        }
        let kinds = BTreeSet::from_iter(marks.iter().map(|mark| mark.kind));
        if !kinds.is_empty() {
            series.push((Mark::Overlap.name(), overlap));
        }
        if kinds.contains(&Mark::Music) {
            series.push((Mark::Music.name(), marked(Mark::Music)));
        }
        for share in series.iter_mut().flat_map(|(_, shares)| shares) {
            *share *= 100.0;
        }
        let (chart, columns) = self.of_shares("Who speaks".into(), "% of time");
        chart.stacked(&columns, &series, series.len() - self.by_speaker.len())
    }

    /// A line of one `measure` for each speaker. The axis also takes in the values that it must `reach`.
    fn lines(
        &self,
        title: &str,
        label: &str,
        measure: fn(&Rated) -> Option<f64>,
        reach: &[f64],
    ) -> Chart {
        let mut series = Vec::new();
        for (&name, spoken) in &self.by_speaker {
            let counted = spoken.iter().filter(|spoken| !spoken.overlap);
            let values =
                Vec::from_iter(counted.filter_map(|spoken| Some((span(spoken), measure(spoken)?))));
            series.push((
                name,
                Vec::from_iter(self.smoother.moments().zip(self.smoother.mean(&values))),
            ));
        }
        let means = series.iter().flat_map(|(_, points)| points).filter_map(|(_, mean)| *mean);
        let axis = Axis::covering(label, means.chain(reach.iter().copied()));
        let mut chart = Chart::sized(title, self.time.clone(), axis, (WIDTH, 130.0));
        for (name, points) in &series {
            let runs = points.split(|(_, mean)| mean.is_none());
            let drawn = |&(time, mean): &(f64, Option<f64>)| Some((time / self.unit, mean?));
            chart = chart.lines(name, runs.map(|run| run.iter().filter_map(drawn)));
        }
        chart
    }

    /// How one speaker's talk divides among the classes. The rest is unfamiliar.
    fn emotions(&self, name: &str, spoken: &[&Rated]) -> Chart {
        let counted = spoken.iter().filter(|spoken| !spoken.overlap);
        let opinions = Vec::from_iter(
            counted.filter_map(|spoken| Some((span(spoken), spoken.opinion.as_ref()?))),
        );
        let percent_of = |counts: &dyn Fn(&talk::Opinion) -> bool| {
            let values =
                opinions.iter().map(|(span, opinion)| (span.clone(), f64::from(counts(opinion))));
            let means = self.smoother.mean(&Vec::from_iter(values));
            Vec::from_iter(means.into_iter().map(|mean| 100.0 * mean.unwrap_or(0.0)))
        };
        let mut series = Vec::new();
        for class in &self.conversation.classes {
            series.push((
                &**class,
                percent_of(&|opinion| !opinion.unfamiliar && opinion.label == *class),
            ));
        }
        if opinions.iter().any(|(_, opinion)| opinion.unfamiliar) {
            series.push(("unfamiliar", percent_of(&|opinion| opinion.unfamiliar)));
        }
        let (chart, columns) =
            self.of_shares(format!("What the model hears in {name}"), "% of talk");
        chart.after_colours(super::SPEAKERS_COLOURS).stacked(
            &columns,
            &series,
            series.len() - self.conversation.classes.len(),
        )
    }
}
