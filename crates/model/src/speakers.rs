//! Decisions on utterances, by who speaks them.

use std::collections::{BTreeMap, HashMap};

use learn_core::{Error, FeatureTable, Provenance, RowKey};
use talk::{Heard, ONLY_SPEAKER, Opinion, owner_and_speaker, person};

use crate::{Decision, Decisions, Trained};

impl Decisions {
    /// Gives each decision its utterance and that one's speaker. If the rows `are_speech`, any other's
    /// speaker is its subject, unless that was only guessed.
    pub fn note_speakers(&mut self, provenance: &Provenance, are_speech: bool) {
        for row in &mut self.rows {
            let RowKey { recording, span, subject, .. } = &row.key;
            row.utterance =
                span.as_ref().and_then(|at| provenance.utterance(recording, at)).cloned();
            let facts = provenance.recordings.get(recording);
            let guessed = facts.and_then(|facts| facts.assumed_subject.as_ref());
            let subject = subject.as_deref().filter(|_| are_speech && guessed != subject.as_ref());
            row.speaker = row
                .own_speaker()
                .or(subject.map(|name| owner_and_speaker(name).1))
                .map(String::from);
        }
    }

    /// Decides again on the rows of each speaker who has a `personal` model. These must be the
    /// decisions on the rows of `table`.
    pub fn decide_personally(
        &mut self,
        table: &FeatureTable,
        personal: &BTreeMap<String, Trained>,
    ) -> Result<(), Error> {
        for (name, model) in personal {
            let is_theirs = |&row: &usize| {
                let Decision { speaker, key, .. } = &self.rows[row];
                let speaker = speaker.as_deref().unwrap_or(ONLY_SPEAKER);
                let owner = key.subject.as_deref().map(|subject| owner_and_speaker(subject).0);
                speaker == name || person(speaker, owner, Some(&key.recording)) == *name
            };
            let rows = Vec::from_iter((0..self.rows.len()).filter(is_theirs));
            for (&row, decision) in rows.iter().zip(model.decide(&table.select_rows(&rows))?.rows) {
                let Decision { speaker, utterance, .. } = self.rows[row].clone();
                self.rows[row] = Decision { speaker, utterance, sources: vec![row], ..decision };
            }
        }
        Ok(())
    }

    /// Gives each utterance of the `recordings` the decision on it, if there is one.
    pub fn give_opinions(&self, recordings: &mut [Heard]) {
        let by_id =
            HashMap::<&str, &Decision>::from_iter(self.rows.iter().map(|row| (&*row.id, row)));
        for heard in recordings {
            for utterance in &heard.talk.utterances {
                let key =
                    RowKey { span: Some(utterance.span.clone()), ..RowKey::new(&heard.recording) };
                heard.opinions.push(by_id.get(&*key.id()).map(|row| Opinion {
                    label: self.classes.get(row.class).cloned().unwrap_or_default(),
                    estimate: row.estimate,
                    probabilities:
                        self.classes.iter().cloned().zip(row.probabilities.clone()).collect(),
                    unfamiliar: row.unfamiliar,
                }));
            }
        }
    }
}
