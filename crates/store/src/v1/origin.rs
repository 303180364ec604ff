use std::collections::BTreeMap;

use learn_core::{Code, Facts, Finding, Outline, Provenance, Skipped};
use serde::{Deserialize, Serialize};

/// How a table was made, as its companion file has it, with an extraction of the type `E`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Origin<E> {
    /// The recipe's name.
    pub recipe: String,
    /// The settings, as resolved.
    pub extraction: E,
    skipped: Vec<LeftOut>,
    recordings: BTreeMap<String, Recording>,
    /// Which part of its corpus it is, and a checksum of that corpus's ids, unless it is the whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<(Shard, String)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    findings: Vec<Note>,
}

/// One of several parts of a corpus.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Shard {
    /// Which, from 1.
    pub number: usize,
    /// Of how many.
    pub count: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct LeftOut {
    id: String,
    cause: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Recording {
    seconds: f64,
    rate: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    session: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    assumed_subject: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    attributes: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outline: Option<Outline>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Note {
    code: Code,
    message: String,
}

impl<E> Origin<E> {
    /// The saved form of these.
    pub fn new(
        recipe: String,
        extraction: E,
        shard: Option<(Shard, String)>,
        of: Provenance,
    ) -> Self {
        let recording = |(
            id,
            Facts { seconds, rate, session, assumed_subject, notes, attributes, outline, start: _ },
        )| {
            (id, Recording { seconds, rate, session, assumed_subject, notes, attributes, outline })
        };
        // What was found in reading or splitting a table is found again each time.
        let lasting = of.findings.into_iter();
        let lasting =
            lasting.filter(|own| ![Code::Table, Code::NearDuplicates].contains(&own.code));
        Self {
            recipe,
            extraction,
            skipped: of
                .skipped
                .into_iter()
                .map(|Skipped { id, cause }| LeftOut { id, cause })
                .collect(),
            recordings: of.recordings.into_iter().map(recording).collect(),
            shard,
            findings: lasting.map(|Finding { code, message, .. }| Note { code, message }).collect(),
        }
    }

    /// What is known of the table's rows, if its values are still as they were written.
    pub fn provenance(&self) -> Provenance {
        let facts = |(
            id,
            Recording { seconds, rate, session, assumed_subject, notes, attributes, outline },
        )| {
            (
                id,
                Facts {
                    seconds,
                    rate,
                    session,
                    assumed_subject,
                    notes,
                    attributes,
                    outline,
                    start: None,
                },
            )
        };
        let skipped = |LeftOut { id, cause }| Skipped { id, cause };
        Provenance {
            ignores_gain: false,
            is_measured_alone: true,
            recordings: self.recordings.clone().into_iter().map(facts).collect(),
            skipped: self.skipped.iter().cloned().map(skipped).collect(),
            findings: self
                .findings
                .iter()
                .map(|note| Finding::new(note.code, &note.message))
                .collect(),
        }
    }
}
