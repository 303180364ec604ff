//! A table of utterances, with each row's speaker as its subject.

use learn_core::{Categories, Code, Error, Finding, RowKey, Skipped};
use talk::{Mark, Utterance, subject_of};

use crate::Dataset;

impl Dataset {
    /// The utterance of each row that is one.
    fn utterances(&self) -> Vec<Option<&Utterance>> {
        let rows = self.table.recordings().rows().zip(self.table.spans());
        rows.map(|(id, span)| self.provenance.utterance(id, span.as_ref()?)).collect()
    }

    /// Makes each known speaker a subject, under a [name](subject_of) that is theirs alone. If names
    /// `may_be_local`, one such as `ch1` is prefixed with its recording.
    pub(crate) fn name_speakers(&mut self, may_be_local: bool) -> Result<(), Error> {
        let utterances = self.utterances();
        if utterances.iter().flatten().all(|utterance| utterance.speaker.is_none()) {
            return Ok(());
        }
        let mut names = Vec::new();
        for (key, utterance) in self.table.keys().zip(utterances) {
            let recording = may_be_local.then_some(&*key.recording);
            names.push(match utterance.and_then(|utterance| utterance.speaker.as_ref()) {
                Some(speaker) => subject_of(speaker, key.subject.as_deref(), recording),
                None => key.subject.unwrap_or_default(),
            });
        }
        self.table = self.table.clone().with_subjects(Categories::new(names))?;
        Ok(())
    }

    /// Makes all the rows one subject's. Speakers who were told apart stay apart, and each name is
    /// then one person's in every recording.
    pub fn take_as_one_persons(&mut self) -> Result<(), Error> {
        let speakers = self.utterances().into_iter().map(|spoken| spoken?.speaker.as_deref());
        let subjects = Categories::new(speakers.map(|speaker| speaker.unwrap_or("1")));
        self.table = self.table.clone().with_subjects(subjects)?;
        Ok(())
    }

    /// Says so if a recording that was to be cut into utterances is whole, since it lacks the modality of speech.
    pub fn note_recordings_without_sound(&mut self) {
        if self.table.spans().contains(&None) {
            let message = "A recording that has no sound has no utterances, so it is classified whole and gives no clip.";
            self.provenance.findings.push(Finding::new(Code::LackingModality, message));
        }
    }

    /// Lists as skipped the noises, and the overlap and music that no utterance covers.
    pub fn list_what_is_no_utterance(&mut self) {
        for (id, facts) in &self.provenance.recordings {
            let Some(talk) = &facts.talk else { continue };
            let noises = talk.noises.iter().map(|span| (span, prepare::Error::NoPitch.to_string()));
            let marks = talk
                .marks
                .iter()
                .filter(|(span, _)| !talk.is_spoken_at(span.start.midpoint(span.end)));
            for (span, cause) in
                noises.chain(marks.map(|(span, mark)| (span, cause_of(*mark).into())))
            {
                let id = RowKey { span: Some(span.clone()), ..RowKey::new(id) }.id();
                self.provenance.skipped.push(Skipped { id, cause });
            }
        }
    }

    /// Leaves out the rows that are overlap or music, and lists them.
    pub(crate) fn leave_out_marked(&mut self) {
        let marks = Vec::from_iter(self.utterances().into_iter().map(|utterance| utterance?.mark));
        for (id, mark) in self.table.ids().iter().zip(&marks) {
            let skipped = mark.map(|mark| Skipped { id: id.clone(), cause: cause_of(mark).into() });
            self.provenance.skipped.extend(skipped);
        }
        self.table = self.table.filter(|row| marks[row].is_none());
    }
}

/// Why a stretch with this mark is left out.
fn cause_of(mark: Mark) -> &'static str {
    match mark {
        Mark::Overlap => "overlap: two people speak at once",
        Mark::Music => "music, or another held sound",
    }
}
