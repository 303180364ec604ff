//! How a table was made, as its companion file has it.

use std::collections::BTreeMap;

use augment::Augment;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use learn_core::{
    Code, Degraded, Episode, Facts, FeatureTable, Finding, Outline, Provenance, Role, Skipped,
};
use ndarray::Array2;
use recipe::Extraction;
use serde::{Deserialize, Serialize};

use crate::{Problem, SavedExtraction};

/// How bispec extracted a table.
#[derive(Debug, Clone, PartialEq)]
pub struct Origin {
    /// The recipe's name.
    pub recipe: String,
    /// The settings, as resolved.
    pub extraction: Extraction,
    /// The settings of the degraded copies that it holds, for each modality that has any.
    pub augmentation: BTreeMap<String, Augment>,
    /// Which shard of its corpus the table is, and a checksum of that corpus's ids. A whole table
    /// has none.
    pub shard: Option<(Shard, String)>,
}

/// One of several equal runs of a corpus's recordings, written `I/N`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shard {
    /// The shard's number, from 1.
    pub number: usize,
    /// The number of shards in all.
    pub count: usize,
}

/// The text does not name a [`Shard`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("a shard is I/N, with I from 1 to N")]
pub struct ShardSyntax;

/// As job arrays often start at 0, `0/N` is another name for `N/N`.
impl std::str::FromStr for Shard {
    type Err = ShardSyntax;

    fn from_str(text: &str) -> Result<Self, ShardSyntax> {
        match text.split_once('/').map(|(number, count)| (number.parse(), count.parse())) {
            Some((Ok(0), Ok(count @ 1..))) => Ok(Self { number: count, count }),
            Some((Ok(number), Ok(count @ 1..))) if number <= count => Ok(Self { number, count }),
            _ => Err(ShardSyntax),
        }
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

/// The saved form of all that is known of a table besides its rows.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Description {
    recipe: String,
    extraction: SavedExtraction,
    skipped: Vec<LeftOut>,
    recordings: BTreeMap<String, Recording>,
    /// What the column that the labels were taken from was called.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<(Shard, String)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    findings: Vec<Note>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    augmentation: BTreeMap<String, Augment>,
    /// Each degraded copy of the table, row by row, as little-endian `f64` in Base64. That is exact,
    /// and holds the NaN of a row that has no copy.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    copies: Vec<String>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    utc_offset: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    episodes: Vec<Episode>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    cues: Vec<(f64, String)>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    other_modalities: BTreeMap<String, Recording>,
}

fn saved(all: BTreeMap<String, Facts>) -> BTreeMap<String, Recording> {
    let recording = |facts: Facts| Recording {
        seconds: facts.seconds,
        rate: facts.rate,
        session: facts.session,
        assumed_subject: facts.assumed_subject,
        notes: facts.notes,
        attributes: facts.attributes,
        outline: facts.outline,
        start: facts.start,
        utc_offset: facts.utc_offset,
        offset: facts.offset,
        episodes: facts.episodes,
        cues: facts.cues,
        other_modalities: saved(facts.other_modalities),
    };
    all.into_iter().map(|(name, facts)| (name, recording(facts))).collect()
}

fn restored(all: BTreeMap<String, Recording>) -> BTreeMap<String, Facts> {
    let facts = |recording: Recording| Facts {
        seconds: recording.seconds,
        rate: recording.rate,
        session: recording.session,
        assumed_subject: recording.assumed_subject,
        notes: recording.notes,
        attributes: recording.attributes,
        outline: recording.outline,
        start: recording.start,
        utc_offset: recording.utc_offset,
        offset: recording.offset,
        episodes: recording.episodes,
        event_times: Vec::new(),
        cues: recording.cues,
        talk: None,
        other_modalities: restored(recording.other_modalities),
    };
    all.into_iter().map(|(name, recording)| (name, facts(recording))).collect()
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Note {
    code: Code,
    message: String,
}

impl Description {
    /// Describes `table`, and keeps its training copies.
    pub fn new(table: &FeatureTable, provenance: Provenance, origin: Origin) -> Self {
        let mut findings = provenance.findings;
        // What was found in reading or splitting a table is found again each time.
        findings.retain(|finding| {
            ![Code::Table, Code::NearDuplicates, Code::ScatteredCopies].contains(&finding.code)
        });
        let mut copies = Vec::new();
        for version in
            table.degraded().iter().filter(|version| matches!(version.role, Role::Training(_)))
        {
            let bytes = Vec::from_iter(version.values.iter().flat_map(|value| value.to_le_bytes()));
            copies.push(BASE64_STANDARD.encode(bytes));
        }
        Self {
            recipe: origin.recipe,
            extraction: SavedExtraction(origin.extraction),
            skipped: provenance
                .skipped
                .into_iter()
                .map(|Skipped { id, cause }| LeftOut { id, cause })
                .collect(),
            recordings: saved(provenance.recordings),
            target: table.target().map(String::from),
            shard: origin.shard,
            findings: findings
                .into_iter()
                .map(|Finding { code, message, .. }| Note { code, message })
                .collect(),
            augmentation: origin.augmentation,
            copies,
        }
    }

    /// How the table was made.
    pub fn origin(&self) -> Origin {
        Origin {
            recipe: self.recipe.clone(),
            extraction: self.extraction.0.clone(),
            augmentation: self.augmentation.clone(),
            shard: self.shard.clone(),
        }
    }

    /// What is known of the table's rows, if its values are still as they were written.
    pub fn provenance(&self) -> Provenance {
        Provenance {
            is_measured_alone: true,
            recordings: restored(self.recordings.clone()),
            skipped: self
                .skipped
                .iter()
                .cloned()
                .map(|LeftOut { id, cause }| Skipped { id, cause })
                .collect(),
            findings: self
                .findings
                .iter()
                .map(|note| Finding::new(note.code, &note.message))
                .collect(),
            ..Provenance::default()
        }
    }

    /// Adds the saved training copies and the name of its target to `table`, which must be the table that is described.
    pub fn with_copies_in(&self, table: FeatureTable) -> Result<FeatureTable, Problem> {
        let mut versions = Vec::new();
        for (number, text) in self.copies.iter().enumerate() {
            let bytes = BASE64_STANDARD.decode(text).map_err(|_| Problem::DamagedCopies)?;
            let numbers = bytes.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes));
            let values = Array2::from_shape_vec(table.values().dim(), numbers.collect());
            versions.push(Degraded {
                role: Role::Training(number),
                values: values.map_err(|_| Problem::DamagedCopies)?,
            });
        }
        Ok(table.with_degraded(versions)?.with_target_name(self.target.clone()))
    }
}
