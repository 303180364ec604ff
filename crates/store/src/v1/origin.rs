use std::collections::BTreeMap;

use learn_core::{Code, Episode, Facts, Finding, Outline, Provenance, Skipped};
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
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    episodes: Vec<Episode>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    other_modalities: BTreeMap<String, Recording>,
}

fn saved(all: BTreeMap<String, Facts>) -> BTreeMap<String, Recording> {
    let recording = |own: Facts| Recording {
        seconds: own.seconds,
        rate: own.rate,
        session: own.session,
        assumed_subject: own.assumed_subject,
        notes: own.notes,
        attributes: own.attributes,
        outline: own.outline,
        start: own.start,
        episodes: own.episodes,
        other_modalities: saved(own.other_modalities),
    };
    all.into_iter().map(|(name, own)| (name, recording(own))).collect()
}

fn restored(all: BTreeMap<String, Recording>) -> BTreeMap<String, Facts> {
    let facts = |own: Recording| Facts {
        seconds: own.seconds,
        rate: own.rate,
        session: own.session,
        assumed_subject: own.assumed_subject,
        notes: own.notes,
        attributes: own.attributes,
        outline: own.outline,
        start: own.start,
        episodes: own.episodes,
        event_times: Vec::new(),
        other_modalities: restored(own.other_modalities),
    };
    all.into_iter().map(|(name, own)| (name, facts(own))).collect()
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
            recordings: saved(of.recordings),
            shard,
            findings: lasting.map(|Finding { code, message, .. }| Note { code, message }).collect(),
        }
    }

    /// What is known of the table's rows, if its values are still as they were written.
    pub fn provenance(&self) -> Provenance {
        let skipped = |LeftOut { id, cause }| Skipped { id, cause };
        Provenance {
            ignores_gain: false,
            has_rolling_columns: false,
            is_measured_alone: true,
            recordings: restored(self.recordings.clone()),
            skipped: self.skipped.iter().cloned().map(skipped).collect(),
            findings: self
                .findings
                .iter()
                .map(|note| Finding::new(note.code, &note.message))
                .collect(),
        }
    }
}
