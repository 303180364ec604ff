//! Decisions over time, merged into episodes.

use std::collections::BTreeMap;
use std::ops::Range;

use evaluate::SleepStatistics;
use learn_core::{Episode, RowKey};

use crate::{Decision, Decisions};

/// A speaker's silence of more seconds than this ends an episode.
const MAX_SILENCE_SECONDS: f64 = 10.0;

/// The classes over time of one recording, or of one of its speakers. No moment is in both lists.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Course<'a> {
    /// The recording's id.
    pub recording: &'a str,
    /// The speaker, if the recording's speakers were told apart.
    pub speaker: Option<&'a str>,
    /// The episodes of its familiar windows, in time order.
    pub familiar: Vec<Episode>,
    /// The episodes of its windows that are unfamiliar or got no class. No summary should count their classes.
    pub unfamiliar: Vec<Episode>,
}

impl<'a> Course<'a> {
    /// The statistics of each of `courses`, by its recording, if the `classes` are stages of sleep.
    pub fn nights(courses: Vec<Self>, classes: &[String]) -> BTreeMap<&'a str, SleepStatistics> {
        let mut nights = BTreeMap::new();
        for Self { recording, familiar, unfamiliar, .. } in courses {
            let night = SleepStatistics::of_predictions(&familiar, &unfamiliar, classes);
            nights.extend(night.map(|statistics| (recording, statistics)));
        }
        nights
    }
}

/// A stretch of time, and the decisions that it is made of.
type Run<'a> = (Range<f64>, Vec<&'a Decision>);

impl Decisions {
    /// One decision for each [episode](Episode::merged), from the mean of its windows' probabilities.
    /// A speaker's utterances of one class are merged across their pauses, and overlap and music are left
    /// out. Whole recordings and instants stay as they are.
    ///
    /// Unfamiliar windows that follow each other make episodes of their own. One alone does not,
    /// since one good window in a hundred is flagged by chance. Windows that got no class make episodes
    /// that have none.
    pub fn per_episode(&self) -> Self {
        self.merged(|decisions| match decisions[0].utterance {
            Some(_) => runs_of_like_utterances(decisions),
            None => runs_of_like_windows(decisions, is_in_unfamiliar_run),
        })
    }

    /// Like [`per_episode`](Self::per_episode), but even one unfamiliar window is kept apart, and no
    /// pause is bridged.
    pub fn per_stretch(&self) -> Self {
        self.merged(|decisions| runs_of_like_windows(decisions, is_unfamiliar))
    }

    fn merged<'a>(&'a self, runs_of: impl Fn(&[&'a Decision]) -> Vec<Run<'a>>) -> Self {
        let mut rows = Vec::new();
        for decisions in self.by_recording() {
            if decisions.iter().any(|row| row.time.is_some() || row.key.span.is_none()) {
                rows.extend_from_slice(decisions);
                continue;
            }
            let mut runs = Vec::from_iter(
                by_speaker(decisions).values().flat_map(|of_speaker| runs_of(of_speaker)),
            );
            runs.sort_by(|(a, _), (b, _)| a.start.total_cmp(&b.start));
            for (span, members) in runs {
                let key = RowKey { span: Some(span), ..members[0].key.clone() };
                let utterance = members[0].utterance.clone();
                let pooled = self.pooled(key.id(), key, &members);
                // Rounding could leave the mean of its windows just short of a threshold that each reached.
                let class = members[0].answer().unwrap_or(pooled.class);
                rows.push(Decision { utterance, class, abstained: members[0].abstained, ..pooled });
            }
        }
        self.with_rows(rows)
    }

    fn by_recording(&self) -> impl Iterator<Item = &[Decision]> {
        self.rows.chunk_by(|a, b| a.key.recording == b.key.recording)
    }

    /// The classes over time of each speaker of each recording that has windows. Overlap and music are
    /// left out.
    pub fn courses(&self) -> Vec<Course<'_>> {
        let mut courses = Vec::new();
        for (speaker, decisions) in self.by_recording().flat_map(by_speaker) {
            let recording = &*decisions[0].key.recording;
            let mut course =
                Course { recording, speaker, familiar: Vec::new(), unfamiliar: Vec::new() };
            for (span, members) in
                runs_of_like_windows(&decisions, |all, position| all[position].is_doubtful())
            {
                let Some(class) = self.classes.get(members[0].class).cloned() else { continue };
                let episodes = if members[0].is_doubtful() {
                    &mut course.unfamiliar
                } else {
                    &mut course.familiar
                };
                episodes.push(Episode { span, class });
            }
            if !course.familiar.is_empty() || !course.unfamiliar.is_empty() {
                courses.push(course);
            }
        }
        courses
    }
}

/// One recording's unmarked decisions, by speaker.
fn by_speaker(decisions: &[Decision]) -> BTreeMap<Option<&str>, Vec<&Decision>> {
    let mut all: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for row in decisions.iter().filter(|row| row.mark().is_none()) {
        all.entry(row.own_speaker()).or_default().push(row);
    }
    all
}

/// The runs in which one speaker's utterances agree in class, and in being part of an unfamiliar run.
fn runs_of_like_utterances<'a>(decisions: &[&'a Decision]) -> Vec<Run<'a>> {
    let mut runs: Vec<Run<'a>> = Vec::new();
    let mut last_kind = None;
    for (position, &row) in decisions.iter().enumerate() {
        let Some(span) = row.key.span.clone() else { continue };
        let kind =
            Some((row.answer(), !row.abstained && is_in_unfamiliar_run(decisions, position)));
        match runs.last_mut() {
            Some((run, members))
                if kind == last_kind && span.start - run.end <= MAX_SILENCE_SECONDS =>
            {
                run.end = span.end;
                members.push(row);
            }
            _ => runs.push((span, vec![row])),
        }
        last_kind = kind;
    }
    runs
}

/// Whether the decision at a position among one recording's is kept apart from familiar ones.
type IsApart = fn(&[&Decision], usize) -> bool;

fn is_unfamiliar(decisions: &[&Decision], position: usize) -> bool {
    decisions.get(position).is_some_and(|row| row.unfamiliar)
}

fn is_in_unfamiliar_run(decisions: &[&Decision], position: usize) -> bool {
    let follows_one = position > 0 && is_unfamiliar(decisions, position - 1);
    is_unfamiliar(decisions, position) && (follows_one || is_unfamiliar(decisions, position + 1))
}

/// The stretches in which one recording's windows agree in class and in `is_apart`, each with its windows.
fn runs_of_like_windows<'a>(decisions: &[&'a Decision], is_apart: IsApart) -> Vec<Run<'a>> {
    let mut windows = Vec::new();
    for (position, &row) in decisions.iter().enumerate() {
        if let Some(span) = &row.key.span {
            let is_kept_apart = !row.abstained && is_apart(decisions, position);
            windows.push((row, span, format!("{:?} {is_kept_apart}", row.answer())));
        }
    }
    let runs =
        Episode::with_members(windows.iter().map(|(_, span, kind)| ((*span).clone(), &**kind)));
    let with_rows = |(episode, members): (Episode, Vec<usize>)| {
        (episode.span, members.into_iter().map(|member| windows[member].0).collect())
    };
    runs.into_iter().map(with_rows).collect()
}
