//! What an input holds, found before anything is extracted.

use std::collections::BTreeMap;

use corpus::Entry;
use dsp_core::Source;
use evaluate::Finding;
use learn_core::Categories;
use serde::Serialize;
use signal_io::Header;

use crate::extract::for_each;
use crate::signal::Cause;
use crate::{BadFile, Dataset, Input, Progress, Recordings, SignalSettings};

/// How many recordings or rows have some value.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Count {
    /// The value.
    pub name: String,
    /// How many have it.
    pub count: usize,
}

/// The recordings' durations.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Seconds {
    /// The shortest.
    pub min: f64,
    /// The middle one.
    pub median: f64,
    /// The longest.
    pub max: f64,
    /// All together.
    pub total: f64,
}

/// What an input holds.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Summary {
    /// Where labels and subjects came from.
    pub layout: String,
    /// The number of recordings, readable or not.
    pub recordings: usize,
    /// A table's numbers of rows and columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<(usize, usize)>,
    /// The classes.
    pub classes: Vec<Count>,
    /// The subjects.
    pub subjects: Vec<Count>,
    /// The rates, in Hz.
    pub rates: Vec<Count>,
    /// The numbers of channels.
    pub channels: Vec<Count>,
    /// The durations of the readable recordings.
    pub seconds: Option<Seconds>,
    /// The ids of those with no class.
    pub unlabelled: Vec<String>,
    /// The recordings that cannot be read.
    pub unreadable: Vec<BadFile>,
    /// Sets of ids that have the same samples or values.
    pub duplicates: Vec<Vec<String>>,
    /// Files that are not recordings.
    pub passed_over: Vec<String>,
    /// What was merged or set aside.
    pub findings: Vec<Finding>,
}

impl Input {
    /// Reads every recording through, and says what was found.
    pub fn inspect(&self, progress: Progress<'_>) -> Summary {
        match self {
            Self::Recordings(recordings) => of_recordings(recordings, progress),
            Self::Table(dataset) => of_table(dataset),
        }
    }
}

fn counts<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Vec<Count> {
    let names = Categories::new(names);
    let counts = names.names().iter().zip(names.counts()).filter(|(name, _)| !name.is_empty());
    counts.map(|(name, count)| Count { name: name.clone(), count }).collect()
}

/// The sets of two or more ids that share a key.
fn repeats<'a, K: Ord>(keyed: impl Iterator<Item = (&'a String, K)>) -> Vec<Vec<String>> {
    let mut sets: BTreeMap<K, Vec<String>> = BTreeMap::new();
    keyed.for_each(|(id, key)| sets.entry(key).or_default().push(id.clone()));
    let mut sets: Vec<_> = sets.into_values().filter(|ids| ids.len() > 1).collect();
    sets.sort();
    sets
}

fn of_table(dataset: &Dataset) -> Summary {
    let table = &dataset.table;
    let [labels, subjects] = [table.labels(), table.subjects()]
        .map(|n| n.map_or(vec![""; table.ids().len()], |n| n.rows().collect()));
    let unlabelled = table.ids().iter().zip(&labels).filter(|(_, label)| label.is_empty());
    Summary {
        layout: "feature table".into(),
        recordings: table.recordings().names().len(),
        shape: Some(table.values().dim()),
        unlabelled: unlabelled.map(|(id, _)| id.clone()).collect(),
        classes: counts(labels),
        subjects: counts(subjects),
        rates: counts(
            dataset.rate().iter().flat_map(|rate| vec![rate.to_string(); table.ids().len()]),
        ),
        duplicates: repeats(table.ids().iter().zip(table.originals())),
        findings: dataset.notes(),
        ..Summary::default()
    }
}

struct Contents {
    header: Header,
    seconds: f64,
    fingerprint: [u8; 32],
}

fn read_through(entry: &Entry) -> Result<Contents, Cause> {
    let header = Header::read(&entry.bytes)?;
    let channels = SignalSettings::default().channels(entry)?;
    let mut hash = blake3::Hasher::new();
    hash.update(&header.rate.to_le_bytes());
    channels[0].for_each_block(&mut |block| {
        hash.update(&block.iter().flat_map(|x| (x + 0.0).to_le_bytes()).collect::<Vec<u8>>());
    })?;
    Ok(Contents { header, seconds: channels[0].seconds()?, fingerprint: hash.finalize().into() })
}

fn of_recordings(recordings: &Recordings, progress: Progress<'_>) -> Summary {
    let corpus = &recordings.corpus;
    let entries: Vec<&Entry> = corpus.entries.iter().collect();
    let mut unreadable = Vec::new();
    let read = for_each(&entries, &mut unreadable, progress, read_through);
    let mut seconds: Vec<f64> = read.iter().map(|(_, contents)| contents.seconds).collect();
    seconds.sort_by(f64::total_cmp);
    let [min, median, max] = [0.0, 0.5, 1.0].map(|q| learn_core::matrix::quantile(&seconds, q));
    Summary {
        layout: corpus.layout.to_string(),
        recordings: entries.len(),
        shape: None,
        classes: counts(entries.iter().filter_map(|entry| entry.label.as_ref())),
        subjects: counts(entries.iter().filter_map(|entry| entry.subject.as_ref())),
        rates: counts(read.iter().map(|(_, contents)| contents.header.rate.to_string())),
        channels: counts(
            read.iter().map(|(_, contents)| contents.header.channels.len().to_string()),
        ),
        seconds: (!read.is_empty()).then(|| Seconds {
            min,
            median,
            max,
            total: seconds.iter().sum(),
        }),
        unlabelled: entries.iter().filter(|e| e.label.is_none()).map(|e| e.id.clone()).collect(),
        unreadable,
        duplicates: repeats(read.iter().map(|(entry, contents)| (&entry.id, contents.fingerprint))),
        passed_over: corpus.passed_over.clone(),
        findings: recordings.findings.clone(),
    }
}
