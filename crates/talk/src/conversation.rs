//! Some recordings' utterances, rated and summed up.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use crate::people::is_made_up;
use crate::{Heard, Mark, Marked, People, Rated, Summary, rating};

/// What was said in some recordings. Each list is in the order of the recordings, and then of time.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Conversation {
    /// The id and the [span](Heard::span) of each recording.
    #[serde(skip)]
    pub recordings: Vec<(String, Range<f64>)>,
    /// The model's classes. There are none without a model.
    #[serde(skip)]
    pub classes: Vec<String>,
    /// The recordings in which nothing told one speaker from another.
    #[serde(skip)]
    pub(crate) untold: Vec<String>,
    /// Every utterance that is not music.
    pub utterances: Vec<Rated>,
    /// The overlap and the music.
    pub marks: Vec<Marked>,
    /// A summary for each speaker of each recording.
    pub summaries: Vec<Summary>,
}

impl Conversation {
    /// Rates and sums up `recordings`. `classes` are those of any model that gave their opinions.
    pub fn of(recordings: &[Heard], classes: &[String], people: &People) -> Self {
        let mut conversation = Self { classes: classes.to_vec(), ..Self::default() };
        for (heard, arousals) in recordings.iter().zip(rating::arousals(recordings, people)) {
            let rated = heard.rated(&arousals);
            let mut by_speaker: BTreeMap<&str, Vec<&Rated>> = BTreeMap::new();
            for utterance in &rated {
                by_speaker.entry(&utterance.speaker).or_default().push(utterance);
            }
            for (speaker, utterances) in by_speaker {
                let person = heard.person(speaker, people);
                let summary = Summary::of(&heard.recording, speaker, person, &utterances, classes);
                conversation.summaries.push(summary);
            }
            conversation.utterances.extend(rated);
            conversation.marks.extend(heard.talk.marks.iter().map(|(span, kind)| Marked {
                recording: heard.recording.clone(),
                start: span.start,
                end: span.end,
                kind: *kind,
            }));
            let speakers = heard.talk.speakers();
            let has_channel = heard.talk.utterances.iter().any(|spoken| spoken.channel.is_some());
            let is_lone_channel =
                has_channel && speakers.len() == 1 && speakers.iter().all(|name| is_made_up(name));
            let is_untold = speakers.is_empty() || is_lone_channel;
            if is_untold && heard.talk.subject.is_none() {
                conversation.untold.push(heard.recording.clone());
            }
            conversation.recordings.push((heard.recording.clone(), heard.span.clone()));
        }
        conversation
    }

    /// Fails, with the names of all the people, unless `name` is exactly one's or their speaker's.
    pub fn check_is_one_person(&self, name: &str) -> Result<(), Vec<String>> {
        let people = self.by_person();
        let is_meant = |(person, summaries): &(&&str, &Vec<&Summary>)| {
            **person == name || summaries[0].speaker == name
        };
        if people.iter().filter(is_meant).count() == 1 {
            return Ok(());
        }
        Err(people.into_keys().map(String::from).collect())
    }

    /// Whether a model of numbers gave its opinions.
    pub fn has_numbers(&self) -> bool {
        self.utterances.iter().any(|spoken| spoken.estimate().is_some())
    }

    /// For how long its marks of this `kind` last together.
    pub fn marked_seconds(&self, kind: Mark) -> f64 {
        let marks = self.marks.iter().filter(|mark| mark.kind == kind);
        marks.fold(0.0, |total, mark| total + (mark.end - mark.start))
    }

    /// The summaries of each person, in the order of the recordings.
    pub fn by_person(&self) -> BTreeMap<&str, Vec<&Summary>> {
        let mut all: BTreeMap<&str, Vec<&Summary>> = BTreeMap::new();
        for summary in &self.summaries {
            all.entry(&summary.person).or_default().push(summary);
        }
        all
    }
}
