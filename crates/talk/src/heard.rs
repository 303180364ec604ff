//! One recording's talk, on its way into a conversation.

use std::ops::Range;

use crate::{Mark, Opinion, People, Rated, Talk, Utterance, person};

/// What a speaker is called if nothing tells them from another.
pub const ONLY_SPEAKER: &str = "ch1";

/// One recording.
#[derive(Debug, Clone, PartialEq)]
pub struct Heard {
    /// The recording's id.
    pub recording: String,
    /// The recording's time, in seconds. It starts late if it is a span of a file.
    pub span: Range<f64>,
    /// Who spoke when.
    pub talk: Talk,
    /// What a model says of each utterance, if anything. It is empty if there is no model.
    pub opinions: Vec<Option<Opinion>>,
}

impl Heard {
    /// What to call the speaker of one of its utterances.
    pub fn speaker_of<'a>(&'a self, utterance: &'a Utterance) -> &'a str {
        utterance.speaker.as_deref().or(self.talk.subject.as_deref()).unwrap_or(ONLY_SPEAKER)
    }

    pub(crate) fn person(&self, speaker: &str, people: &People) -> String {
        let recording = (!people.are_same_throughout).then_some(&*self.recording);
        person(speaker, self.talk.subject.as_deref(), recording)
    }

    /// Its utterances that are no music. `arousals` has a value for each utterance.
    pub(crate) fn rated(&self, arousals: &[Option<f64>]) -> Vec<Rated> {
        let mut rated = Vec::new();
        // Who has the floor, and when they last spoke.
        let mut floor: Option<(&str, f64)> = None;
        let mut others_seen = 0;
        for (index, utterance) in self.talk.utterances.iter().enumerate() {
            let Utterance { span, speech, mark, prosody, .. } = utterance;
            if *mark == Some(Mark::Music) {
                floor = None;
                continue;
            }
            let speaker = self.speaker_of(utterance);
            let spoke_until = floor.filter(|&(holder, _)| holder == speaker).map(|(_, end)| end);
            let others_before =
                |time: f64| self.talk.others_starts.partition_point(|&start| start < time);
            let spoke_until = spoke_until.filter(|_| others_before(speech.start) == others_seen);
            if mark.is_none() {
                others_seen = others_before(speech.start);
                floor = Some((speaker, speech.end));
            }
            rated.push(Rated {
                recording: self.recording.clone(),
                start: span.start,
                end: span.end,
                speaker: speaker.into(),
                seconds: utterance.clear_seconds,
                pitch: prosody.map(|prosody| prosody.pitch),
                arousal: arousals[index],
                overlap: mark.is_some(),
                opinion: self.opinions.get(index).cloned().flatten(),
                pause_before: spoke_until.map(|end| speech.start - end),
            });
        }
        rated
    }
}
