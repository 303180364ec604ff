use std::ops::Range;

use dsp_core::{Annotation, ChannelInfo, Multichannel, Windower};
use learn_core::Episode;
use serde::{Deserialize, Serialize};

use crate::feed::Feed;
use crate::segment::segments_from;
use crate::{Error, LabelMap, LabelSource, LabelledSegment, Segments, scorer};

const SLACK: f64 = Windower::SLACK;

/// Annotations that are nearer than this share of a window follow each other without a break.
const TOUCHING: f64 = 0.01;

/// What becomes of a window in which one class ends and another begins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mixed {
    /// Windows run on through the change, as they must in prediction, and each takes the class that
    /// covers most of it.
    Majority,
    /// Windows start afresh with each class, so none is mixed. That suits trials that follow a cue.
    LeaveOut,
}

/// Windows of one length. Each lies wholly within time that has a class.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Windows {
    /// The length of each window. A whole recording that is shorter, with no annotations, is one
    /// window.
    pub seconds: f64,
    /// A recording of under this many seconds is one window too, unless annotations label it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub whole_under: Option<f64>,
    /// The time from one to the next. If unset, their length.
    pub step: Option<f64>,
    /// Where their labels come from.
    pub label_from: LabelSource,
    /// Which annotations are which class.
    pub labels: LabelMap,
    /// Whether any usual name of a sleep stage is read as W, N1, N2, N3 or REM.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stages: bool,
    /// With `stages`, whether a scored night is cut into its scorer's own epochs where windows of
    /// `seconds` would straddle those.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub follow_scorer: bool,
    /// With `stages`, the seconds of labelled wake that are kept before the first sleep and after
    /// the last. If unset, all is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keep_wake: Option<f64>,
    /// The class of the time that no class's annotation covers. If unset, that time is left out.
    pub background: Option<String>,
    /// What happens where the class changes.
    pub mixed: Mixed,

    /// A segment is left out if any cleaned channel swings by more than this, in its own unit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reject_over: Option<f64>,
}

impl Default for Windows {
    fn default() -> Self {
        Self {
            seconds: 1.0,
            whole_under: None,
            step: None,
            label_from: LabelSource::Auto,
            labels: LabelMap::default(),
            stages: false,
            follow_scorer: false,
            keep_wake: None,
            background: None,
            mixed: Mixed::Majority,

            reject_over: None,
        }
    }
}

/// A span of time with one class throughout, or with no annotations at all.
#[derive(Clone)]
struct Run {
    span: Range<f64>,
    class: Option<String>,
}

/// The runs in `window`, each with the seconds that it covers there.
fn runs_in(runs: &[Run], window: Range<f64>) -> impl Iterator<Item = (&Run, f64)> {
    let first = runs.partition_point(|run| run.span.end <= window.start);
    let within = runs[first..].iter().take_while(move |run| run.span.start < window.end);
    within.map(move |run| (run, run.span.end.min(window.end) - run.span.start.max(window.start)))
}

/// The mean over `window` of a [trace](Windows::are_a_trace), provided that it has no gap there.
fn mean_of_trace(runs: &[Run], window: Range<f64>) -> Option<String> {
    let mut sum = 0.0;
    let mut covered = 0.0;
    for (run, seconds) in runs_in(runs, window.clone()) {
        sum += seconds * run.class.as_ref()?.parse::<f64>().ok()?;
        covered += seconds;
    }
    // Single precision keeps the label short.
    (covered >= (1.0 - TOUCHING) * (window.end - window.start))
        .then(|| ((sum / covered) as f32).to_string())
}

/// How much of `window` each class covers, in the order in which they come.
fn seconds_by_class(runs: &[Run], window: Range<f64>) -> Vec<(&Option<String>, f64)> {
    let mut covered: Vec<(&Option<String>, f64)> = Vec::new();
    for (run, seconds) in runs_in(runs, window) {
        match covered.iter_mut().find(|(class, _)| **class == run.class) {
            Some((_, total)) => *total += seconds,
            None => covered.push((&run.class, seconds)),
        }
    }
    covered
}

/// The class that covers most of `window`; in a tie, the one that comes first.
fn main_class(runs: &[Run], window: Range<f64>) -> Option<String> {
    let covered = seconds_by_class(runs, window);
    let main =
        covered.into_iter().reduce(|best, next| if next.1 > best.1 + SLACK { next } else { best });
    main?.0.clone()
}

/// The moment at which an annotation of a class begins or ends.
struct Edge<'a> {
    time: f64,
    class: &'a str,
    begins: bool,
}

impl Windows {
    pub(crate) fn step(&self) -> f64 {
        self.step.unwrap_or(self.seconds)
    }

    pub(crate) fn check(&self, channels: &[ChannelInfo]) -> Result<(), dsp_core::Error> {
        let sample = channels.iter().map(|channel| channel.rate.recip()).fold(0.0, f64::max);
        for (name, value) in [("seconds", self.seconds), ("step", self.step())] {
            dsp_core::Error::require(value > 0.0 && value.is_finite(), name, value, "above 0")?;
            let allowed = format_args!("at least one sample, {sample} s");
            dsp_core::Error::require(value >= sample, name, value, allowed)?;
        }
        if let Some(limit) = self.whole_under {
            let is_valid = limit >= self.seconds && limit.is_finite();
            dsp_core::Error::require(is_valid, "whole_under", limit, "at least `seconds`")?;
        }
        let can_follow = !self.follow_scorer || self.stages && self.step() == self.seconds;
        let allowed = "false, unless stages = true and windows lie end to end";
        dsp_core::Error::require(can_follow, "follow_scorer", true, allowed)?;
        if let Some(keep) = self.keep_wake {
            let is_valid = self.stages && keep >= 0.0 && keep.is_finite();
            dsp_core::Error::require(
                is_valid,
                "keep_wake",
                keep,
                "0 s or more, with stages = true",
            )?;
        }
        Ok(())
    }

    /// Copies these settings, and lists under `labels` the names that `annotations` have for sleep
    /// stages. Windows that follow the scorer take the length of the scorer's epochs.
    pub(crate) fn for_annotations(&self, annotations: &[Annotation]) -> Result<Self, Error> {
        let mut windows = self.clone();
        if self.stages {
            windows.labels = self.labels.with_stages(annotations)?;
        }
        if self.follow_scorer {
            let stages =
                annotations.iter().filter(|mark| windows.labels.class(&mark.text).is_some());
            let durations = Vec::from_iter(stages.map(|mark| mark.duration));
            let hypnogram = windows.episodes(annotations, f64::INFINITY);
            if let Some(seconds) = scorer::other_epoch(self.seconds, &durations, &hypnogram) {
                windows.set_epoch(seconds);
            }
        }
        Ok(windows)
    }

    /// Makes the windows this long, and end to end.
    pub fn set_epoch(&mut self, seconds: f64) {
        self.seconds = seconds;
        self.step = None;
    }

    /// Where the first window from `start` on begins. That is `usual`, unless windows follow a scorer
    /// whose `runs` are out of step with it, as in an excerpt that starts within an epoch.
    fn onto_scorers_epochs(&self, usual: f64, start: f64, runs: &[Run]) -> f64 {
        let changes = runs.iter().skip(1).map(|run| run.span.start);
        match scorer::epoch_start(changes, self.seconds) {
            Some(anchor)
                if self.follow_scorer && !scorer::is_multiple(anchor - usual, self.seconds) =>
            {
                self.in_step_with(anchor, start)
            }
            _ => usual,
        }
    }

    /// The first time from `start` on that is a whole number of steps from `anchor`.
    fn in_step_with(&self, anchor: f64, start: f64) -> f64 {
        (anchor + ((start - anchor - SLACK) / self.step()).ceil() * self.step()).max(start)
    }

    /// The stretches before `end` that have exactly one class.
    pub(crate) fn episodes(&self, annotations: &[Annotation], end: f64) -> Vec<Episode> {
        if self.are_a_trace(annotations) {
            return Vec::new();
        }
        let runs = self.runs(annotations, 0.0..end).into_iter();
        runs.filter_map(|Run { span, class }| Some(Episode { span, class: class? })).collect()
    }

    /// Whether two classes share more than a hundredth of a window's length, before `end`.
    pub(crate) fn classes_overlap(&self, annotations: &[Annotation], end: f64) -> bool {
        let all_marked = Self { background: Some(String::new()), ..self.clone() };
        let runs = all_marked.runs(annotations, 0.0..end);
        let clear: f64 = runs.iter().map(|run| run.span.end - run.span.start).sum();
        end - clear > self.seconds / 100.0
    }

    pub(crate) fn segments(
        &self,
        start: f64,
        samples: &Multichannel,
        annotations: Option<&[Annotation]>,
    ) -> Result<Segments<'static>, Error> {
        // Where the stretch ends is found by reading it.
        let onwards = start..f64::INFINITY;
        let runs = match annotations {
            Some(annotations) => self.runs(annotations, onwards),
            None => vec![Run { span: onwards, class: None }],
        };
        let seconds = self.seconds;
        let step = self.step();
        let is_trace = self.are_a_trace(annotations.unwrap_or_default());
        let label_of = if is_trace { mean_of_trace } else { main_class };
        let runs_on = |before: &Run, after: &Run| {
            (is_trace || self.mixed == Mixed::Majority)
                && after.span.start - before.span.end <= TOUCHING * seconds
        };
        let unbroken: Vec<Vec<Run>> = runs.chunk_by(runs_on).map(<[Run]>::to_vec).collect();
        let resumes_at = self.resumes_at(start, annotations.unwrap_or_default());
        let settings = self.clone();
        let places = unbroken.into_iter().flat_map(move |runs| {
            let onset = runs[0].span.start;
            let usual = if onset == start { resumes_at } else { onset };
            let first = settings.onto_scorers_epochs(usual, onset, &runs);
            let whole = first..runs[runs.len() - 1].span.end;
            let starts = (0u64..).map(move |index| whole.start + index as f64 * step);
            let fitting = starts.take_while(move |from| from + seconds <= whole.end + SLACK);
            fitting.map(move |from| (from, label_of(&runs, from..from + seconds)))
        });
        self.cut_at(places, start, samples)
    }

    /// Windows at even steps all through the stretch, in step with its first annotation that has a
    /// class, or else with the recording's start. Those that lack a class are unlabelled.
    pub(crate) fn on_grid(
        &self,
        start: f64,
        samples: &Multichannel,
        annotations: Option<&[Annotation]>,
    ) -> Result<Segments<'static>, Error> {
        self.check(samples.channels())?;
        let runs = annotations
            .map_or(Vec::new(), |annotations| self.runs(annotations, start..f64::INFINITY));
        let counts = |annotation: &&Annotation| {
            annotation.duration > 0.0
                && annotation.onset + annotation.duration > start + SLACK
                && self.labels.class(&annotation.text).is_some()
        };
        let onsets = annotations
            .unwrap_or_default()
            .iter()
            .filter(counts)
            .map(|annotation| annotation.onset);
        // Against a background, a grid that began with an event would tell where the event is.
        let starts_with_stage = self.stages || self.background.is_none();
        let anchor = if starts_with_stage { onsets.reduce(f64::min).unwrap_or(0.0) } else { 0.0 };
        let step = self.step();
        let first = self.onto_scorers_epochs(self.in_step_with(anchor, start), start, &runs);
        let settings = self.clone();
        let is_trace = self.are_a_trace(annotations.unwrap_or_default());
        let places = (0u64..).map(move |index| {
            let from = first + index as f64 * step;
            let window = from..from + settings.seconds;
            (
                from,
                if is_trace {
                    mean_of_trace(&runs, window)
                } else {
                    settings.class_within(&runs, window)
                },
            )
        });
        self.cut_at(places, start, samples)
    }

    /// The class of a window, provided that all of it has one.
    fn class_within(&self, runs: &[Run], window: Range<f64>) -> Option<String> {
        let covered = seconds_by_class(runs, window.clone());
        let seconds: f64 = match self.mixed {
            Mixed::Majority => covered.iter().map(|(_, seconds)| seconds).sum(),
            Mixed::LeaveOut => covered.iter().map(|&(_, seconds)| seconds).fold(0.0, f64::max),
        };
        if seconds >= (1.0 - TOUCHING) * self.seconds { main_class(runs, window) } else { None }
    }

    /// The windows at these `places`, each a start and a class, until one runs past the samples.
    fn cut_at(
        &self,
        mut places: impl Iterator<Item = (f64, Option<String>)> + Send + 'static,
        start: f64,
        samples: &Multichannel,
    ) -> Result<Segments<'static>, Error> {
        let seconds = self.seconds;
        let mut feed = Feed::open(samples)?;
        Ok(segments_from(move || {
            let Some((from, label)) = places.next() else {
                feed.finish()?;
                return Ok(None);
            };
            let offset = from - start;
            let windower = feed.advance_to(offset..offset + seconds)?;
            if from + seconds > start + windower.seconds() + SLACK {
                return Ok(None);
            }
            let samples = windower.window(offset, seconds)?;
            Ok(Some(LabelledSegment {
                cue: None,
                span: from..from + seconds,
                label,
                samples,
                event: None,
            }))
        }))
    }

    /// After a gap, windows keep in step with an annotation that runs through it, as with a sleep stage.
    fn resumes_at(&self, start: f64, annotations: &[Annotation]) -> f64 {
        let runs_through = |annotation: &&Annotation| {
            (0.0..start).contains(&annotation.onset)
                && start < annotation.onset + annotation.duration
                && self.labels.class(&annotation.text).is_some()
        };
        let Some(Annotation { onset, .. }) = annotations.iter().rfind(runs_through) else {
            return start;
        };
        self.in_step_with(*onset, start)
    }

    /// Where each class's annotations begin and end, in time order.
    fn edges<'a>(&'a self, annotations: &'a [Annotation]) -> Vec<Edge<'a>> {
        let mut edges = Vec::new();
        for Annotation { onset, duration, text } in annotations {
            if *duration > 0.0
                && let Some(class) = self.labels.class(text)
            {
                edges.push(Edge { time: *onset, class, begins: true });
                edges.push(Edge { time: onset + duration, class, begins: false });
            }
        }
        edges.sort_by(|a, b| a.time.total_cmp(&b.time));
        edges
    }

    /// The longest spans within `whole` that have exactly one class.
    fn runs(&self, annotations: &[Annotation], whole: Range<f64>) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        let mut covered = whole.start;
        let mut cover_up_to = |time: f64, open_classes: &[&str]| {
            let end = time.min(whole.end);
            if end <= covered + SLACK {
                return;
            }
            let class = self.only_class(open_classes);
            match runs.last_mut() {
                Some(run) if run.class.as_deref() == class => run.span.end = end,
                _ => runs.push(Run { span: covered..end, class: class.map(String::from) }),
            }
            covered = end;
        };
        let mut open_classes = Vec::new();
        for Edge { time, class, begins } in self.edges(annotations) {
            cover_up_to(time, &open_classes);
            if begins {
                open_classes.push(class);
            } else if let Some(position) = open_classes.iter().position(|&open| open == class) {
                open_classes.swap_remove(position);
            }
        }
        cover_up_to(whole.end, &open_classes);
        runs.retain(|run| run.class.is_some());
        runs
    }

    /// The class of a moment at which these annotations are under way, unless they disagree.
    fn only_class<'a>(&'a self, open_classes: &[&'a str]) -> Option<&'a str> {
        let first = open_classes.first().copied().or(self.background.as_deref())?;
        open_classes.iter().all(|&other| other == first).then_some(first)
    }
}
