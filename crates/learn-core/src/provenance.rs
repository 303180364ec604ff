//! What is known of a table's rows besides their values.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Code, Episode, FeatureTable, Finding, Renaming, class_key, list};

/// A recording or a window that could not be used.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Skipped {
    /// The id of the recording or window.
    pub id: String,
    /// What is wrong with it.
    pub cause: String,
}

impl Skipped {
    /// A line for each cause, with the ids that have it. The commonest cause comes first.
    pub fn by_cause(all: &[Self]) -> Vec<String> {
        let mut ids: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for Self { id, cause } in all {
            ids.entry(cause).or_default().push(id);
        }
        let mut causes = Vec::from_iter(ids);
        causes.sort_by_key(|(_, ids)| (std::cmp::Reverse(ids.len()), ids[0]));
        causes.into_iter().map(|(cause, ids)| format!("{}: {cause}", list(ids))).collect()
    }

    /// The first one's cause, and the ids of the rest, for when their causes are much alike.
    pub fn summary(all: &[Self]) -> String {
        let Some((first, rest)) = all.split_first() else { return String::new() };
        let told = format!("{}: {}", first.id, first.cause);
        if rest.is_empty() {
            return told;
        }
        format!("{told}. The like holds for {}", list(rest.iter().map(|skipped| &skipped.id)))
    }
}

/// A rough picture of the start of a recording, whatever features are measured on it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// Whether it is sound, as against a biosignal.
    pub is_sound: bool,
    /// The recording's standard deviation, in decibels over one of its own unit.
    pub level: f64,
    /// The level of its quietest tenth.
    pub background: f64,
    /// For each of a few bands, its level frame by frame. A character is a frame, and each step
    /// above `0` is a third of a decibel.
    pub contours: Vec<String>,
    /// The strongest peaks of its spectrogram, as [`peaks`](Self::peaks) reads them.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub peak_text: String,
}

impl Outline {
    /// Keeps these pairs of frame and bin, as two characters each. They must be in time order.
    pub fn with_peaks(self, peaks: &[(usize, usize)]) -> Self {
        let character = |count: usize| char::from_u32('0' as u32 + count as u32).unwrap_or('0');
        let mut peak_text = String::new();
        let mut last_frame = 0;
        for &(frame, bin) in peaks {
            peak_text.extend([character(frame.saturating_sub(last_frame)), character(bin)]);
            last_frame = frame;
        }
        Self { peak_text, ..self }
    }

    /// The frame and the bin of each peak, in time order.
    pub fn peaks(&self) -> Vec<(usize, usize)> {
        let count = |character: char| (character as usize).saturating_sub('0' as usize);
        let counts = Vec::from_iter(self.peak_text.chars().map(count));
        let mut peaks = Vec::new();
        let mut frame = 0;
        for &[step, bin] in counts.as_chunks().0 {
            frame += step;
            peaks.push((frame, bin));
        }
        peaks
    }
}

/// What is known of a recording apart from its features.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Facts {
    /// The recording's duration.
    pub seconds: f64,
    /// The recording's own rate, before any resampling.
    pub rate: f64,
    /// When it began, in seconds since 1970 on its own clock, if its file says.
    pub start: Option<f64>,
    /// How many seconds that clock was ahead of UTC, if that is known.
    pub utc_offset: Option<f64>,
    /// How many seconds into its file it begins, if a manifest cut it from one.
    pub offset: Option<f64>,
    /// The occasion on which it was recorded, if that is known.
    pub session: Option<String>,
    /// The subject that its path suggests, if that was used because nothing named one.
    pub assumed_subject: Option<String>,
    /// What was left out or assumed in reading it.
    pub notes: Vec<String>,
    /// What a manifest says of it in its other columns, by their names.
    pub attributes: BTreeMap<String, String>,
    /// The recording's outline, unless it is too short to have one.
    pub outline: Option<Outline>,
    /// What its annotations say it holds, to the instant, if they label its windows.
    pub episodes: Vec<Episode>,
    /// When each event that a row was cut around happened, in order. No saved table holds these.
    pub event_times: Vec<f64>,
    /// When each row that was cut around a cue starts, with the cue's text, in time order.
    pub cues: Vec<(f64, String)>,
    /// Who spoke when, if it was cut into utterances. No saved table holds this.
    pub talk: Option<talk::Talk>,
    /// If the facts above are of one modality, this holds the facts of each other modality, by its
    /// name.
    pub other_modalities: BTreeMap<String, Facts>,
}

impl Facts {
    /// The texts of the cues of the rows that start at this time. A saved table has its times to the millisecond.
    pub fn cues_at(&self, start: f64) -> impl Iterator<Item = &str> {
        const ROUNDING: f64 = 6e-4;
        let first = self.cues.partition_point(|(time, _)| *time < start - ROUNDING);
        self.cues[first..]
            .iter()
            .take_while(move |(time, _)| *time <= start + ROUNDING)
            .map(|(_, text)| &**text)
    }

    /// The facts of one modality's file, provided that the recording has that modality.
    pub fn of_modality(&self, name: &str) -> &Self {
        self.other_modalities.get(name).unwrap_or(self)
    }

    /// The nearest of its [`event_times`](Self::event_times), if it has any.
    pub fn event_near(&self, time: f64) -> Option<f64> {
        let next = self.event_times.partition_point(|&event| event < time);
        let around = self.event_times.iter().skip(next.saturating_sub(1)).take(2);
        around.copied().min_by(|a, b| (a - time).abs().total_cmp(&(b - time).abs()))
    }
}

/// How a table's rows came about. It goes wherever the table does, so that nothing that a reader
/// of a score should know is lost on the way.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Provenance {
    /// Whether each recording is known to have been measured alone, so that nothing can have
    /// carried over from one to the next.
    pub is_measured_alone: bool,
    /// Whether the features are known not to follow a recording's gain.
    pub ignores_gain: bool,
    /// Whether a row's values are made partly from those of its neighbours in time.
    pub has_rolling_columns: bool,
    /// The recordings that were measured, by id. Another tool's table has none.
    pub recordings: BTreeMap<String, Facts>,
    /// What was left out.
    pub skipped: Vec<Skipped>,
    /// What was found of the input as a whole.
    pub findings: Vec<Finding>,
}

impl Provenance {
    /// The classes that several recordings' annotations have, and no row of `table` has.
    pub fn lost_classes(&self, table: &FeatureTable) -> Vec<String> {
        let mut counts: BTreeMap<&String, usize> = BTreeMap::new();
        for facts in self.recordings.values() {
            for class in BTreeSet::from_iter(facts.episodes.iter().map(|episode| &episode.class)) {
                *counts.entry(class).or_default() += 1;
            }
        }
        let has_rows =
            |class: &str| table.labels().is_some_and(|labels| labels.find_class(class).is_some());
        counts.retain(|class, count| *count > 1 && !has_rows(class));
        counts.into_keys().cloned().collect()
    }

    /// The utterance that the row with this `span` of a `recording` was cut from, if any.
    pub fn utterance(&self, recording: &str, span: &Range<f64>) -> Option<&talk::Utterance> {
        self.recordings.get(recording)?.talk.as_ref()?.at(span)
    }

    /// Adds the provenance of more rows.
    pub fn merge(&mut self, other: Self) {
        self.recordings.extend(other.recordings);
        self.skipped.extend(other.skipped);
        for finding in other.findings {
            if !self.findings.contains(&finding) {
                self.findings.push(finding);
            }
        }
    }

    /// The provenance of the modality with this `name`, as far as it is not the first of its recordings.
    pub fn of_other_modality(&self, name: &str) -> Self {
        let of_modality = |(id, facts): (&String, &Facts)| {
            Some((id.clone(), facts.other_modalities.get(name)?.clone()))
        };
        Self {
            recordings: self.recordings.iter().filter_map(of_modality).collect(),
            ignores_gain: self.ignores_gain,
            ..Self::default()
        }
    }

    /// Follows [`FeatureTable::with_id_prefix`].
    pub fn with_id_prefix(mut self, prefix: &str) -> Self {
        let recordings = std::mem::take(&mut self.recordings).into_iter();
        self.recordings = recordings.map(|(id, facts)| (format!("{prefix}{id}"), facts)).collect();
        for skipped in &mut self.skipped {
            skipped.id.insert_str(0, prefix);
        }
        self
    }

    /// Follows [`FeatureTable::with_classes_renamed`].
    pub fn rename_classes(&mut self, map: &[Renaming]) {
        for episode in self.recordings.values_mut().flat_map(|facts| &mut facts.episodes) {
            if let Some(renaming) =
                map.iter().find(|renaming| class_key(&renaming.from) == class_key(&episode.class))
            {
                episode.class.clone_from(&renaming.to);
            }
        }
    }

    /// The facts of the recording of each row of `table`, if they are known for all.
    pub fn facts_by_row(&self, table: &FeatureTable) -> Option<Vec<&Facts>> {
        table.recordings().rows().map(|id| self.recordings.get(id)).collect()
    }

    /// The median, over the rows of `table`, of their recordings' durations, if those are known.
    pub fn median_seconds(&self, table: &FeatureTable) -> Option<f64> {
        let mut seconds: Vec<f64> =
            self.facts_by_row(table)?.iter().map(|facts| facts.seconds).collect();
        seconds.sort_by(f64::total_cmp);
        seconds.get(seconds.len() / 2).copied()
    }

    /// The share of the recordings' time that lies in none of these `rows` of `table`, if the rows
    /// are windows and the recordings' durations are known.
    pub fn time_left_out(&self, table: &FeatureTable, rows: &[usize]) -> Option<f64> {
        let mut spans: BTreeMap<usize, Vec<_>> = BTreeMap::new();
        for &row in rows {
            if let Some(span) = table.spans().get(row)? {
                spans.entry(table.recordings().codes()[row]).or_default().push(span);
            }
        }
        let mut total = 0.0;
        let mut left_out = 0.0;
        for (recording, mut spans) in spans {
            let seconds = self.recordings.get(&table.recordings().names()[recording])?.seconds;
            spans.sort_by(|a, b| a.start.total_cmp(&b.start));
            let mut covered = 0.0;
            let mut reached = 0.0;
            for span in spans {
                covered += (span.end - span.start.max(reached)).max(0.0);
                reached = span.end.max(reached);
            }
            total += seconds;
            left_out += (seconds - covered).max(0.0);
        }
        // Rounded, since a saved table has its times only to the millisecond.
        (total > 0.0).then(|| (1e4 * left_out / total).round() / 1e4)
    }

    /// All that was merged, assumed, set aside or left out on the way to `table`.
    pub fn notes(&self, table: &FeatureTable) -> Vec<Finding> {
        let mut notes = self.findings.clone();
        notes.extend(self.recording_notes());
        notes.extend(self.assumed_subjects(table));
        if !self.skipped.is_empty() {
            let message = format!(
                "Recordings or windows left out as unusable: {} ({}). Results describe the rest. If \
                 they are not a random few, mend them and run again.",
                self.skipped.len(),
                list(self.skipped.iter().map(|skipped| &skipped.id))
            );
            notes.push(Finding::new(Code::Skipped, message));
        }
        notes
    }

    /// Each note on a recording, with all the recordings that share it.
    pub fn recording_notes(&self) -> Vec<Finding> {
        let mut ids_by_note: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        for (id, facts) in &self.recordings {
            for note in &facts.notes {
                // The spans of one file are named once, as that file.
                ids_by_note.entry(note).or_default().insert(crate::RowKey::from_id(id).recording);
            }
        }
        let finding =
            |(note, ids)| Finding::new(Code::Recording, format!("{}: {note}.", list(ids)));
        ids_by_note.into_iter().map(finding).collect()
    }

    /// An assumption no longer counts once a row has been given another subject.
    fn assumed_subjects(&self, table: &FeatureTable) -> Option<Finding> {
        let was_assumed = |&(recording, subject): &(&str, &str)| {
            let facts = self.recordings.get(recording);
            // A second corpus's subjects have its name before them.
            facts.and_then(|facts| facts.assumed_subject.as_ref()).is_some_and(|assumed| {
                subject
                    .strip_suffix(assumed)
                    .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
            })
        };
        let rows = table.recordings().rows().zip(table.subjects()?.rows());
        let assumed: BTreeSet<&str> =
            rows.filter(was_assumed).map(|(_, subject)| subject).collect();
        (assumed.len() > 1).then(|| Finding::assumed_subjects(assumed))
    }
}

impl Finding {
    /// Says that these subjects were guessed from paths or columns.
    pub fn assumed_subjects<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let message = format!(
            "Nothing names the subjects, so each of these is taken as one person: {}. If one person \
             is behind several, a score is too high; name them with a pattern or a manifest.",
            list(names)
        );
        Self::new(Code::AssumedSubjects, message)
    }
}
