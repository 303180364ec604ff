//! What an input holds, found before anything is extracted.

use std::collections::{BTreeMap, BTreeSet};

use corpus::Entry;
use dsp_core::Source;
use learn_core::{Categories, Finding};
use serde::Serialize;
use signal_io::{Channels, Header, Recording};

use crate::extract::{for_each, notes};
use crate::signal::Cause;
use crate::{BadFile, Dataset, Error, Input, Options, Progress, Recordings};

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
    /// The channels by name, rate and unit.
    pub channel_names: Vec<Count>,
    /// What the annotations say.
    pub annotations: Vec<Count>,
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
    pub fn inspect(&self, progress: Progress<'_>) -> Result<Summary, Error> {
        match self {
            Self::Recordings(recordings) => of_recordings(recordings, progress),
            Self::Table(dataset) => Ok(of_table(dataset)),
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
    let [labels, subjects] =
        [table.labels(), table.subjects()].map(|names| table.or_unknown(names));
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
    annotations: Vec<String>,
    notes: Vec<String>,
}

fn read_through(entry: &Entry, options: &Options) -> Result<Contents, Cause> {
    let rate = entry.rate.or(options.rate);
    let (header, mut recording) = (
        Header::read(&entry.bytes, rate)?,
        Recording::open(entry.bytes.clone(), Channels::Average, rate)?,
    );
    if let Some(file) = &entry.annotations {
        recording.annotations = signal_io::read_annotations(file, &entry.bytes)?;
    }
    let mut hash = blake3::Hasher::new();
    hash.update(if header.channels.is_empty() { entry.id.as_bytes() } else { &[] });
    for channel in &recording.channels {
        hash.update(&channel.rate().to_le_bytes());
        channel.for_each_block(&mut |block| {
            _ = hash
                .update(&block.iter().flat_map(|x| (x + 0.0).to_le_bytes()).collect::<Vec<u8>>())
        })?;
    }
    if !recording.channels.is_empty() && recording.channels.iter().all(|channel| channel.is_flat())
    {
        return Err(dsp_core::Error::Flat.into());
    }
    let gaps = recording.pieces.len() - 1;
    recording
        .notes
        .extend((gaps > 0).then(|| format!("it has gaps ({gaps}), which no window will span")));
    Ok(Contents {
        header,
        seconds: recording.channels.first().map_or(Ok(0.0), |channel| channel.seconds())?,
        fingerprint: hash.finalize().into(),
        annotations: recording.annotations.into_iter().map(|annotation| annotation.text).collect(),
        notes: recording.notes,
    })
}

fn of_recordings(recordings: &Recordings, progress: Progress<'_>) -> Result<Summary, Error> {
    let (corpus, (entries, _)) = (&recordings.corpus, recordings.select(false)?);
    let mut unreadable = Vec::new();
    let read = for_each(&entries, &mut unreadable, progress, |entry| {
        read_through(entry, &recordings.options)
    });
    let mut seconds: Vec<f64> = read.iter().map(|(_, contents)| contents.seconds).collect();
    seconds.sort_by(f64::total_cmp);
    let [min, median, max] = [0.0, 0.5, 1.0].map(|q| learn_core::matrix::quantile(&seconds, q));
    let channels = || read.iter().flat_map(|(_, contents)| &contents.header.channels);
    let rates = read.iter().flat_map(|(_, c)| {
        c.header.channels.iter().map(|channel| channel.rate.to_string()).collect::<BTreeSet<_>>()
    });
    let is_annotated = |id: &str| {
        read.binary_search_by(|(entry, _)| entry.id.as_str().cmp(id))
            .is_ok_and(|at| !read[at].1.annotations.is_empty())
    };
    Ok(Summary {
        layout: corpus.layout.to_string(),
        recordings: entries.len(),
        shape: None,
        classes: counts(entries.iter().filter_map(|entry| entry.label.as_ref())),
        subjects: counts(entries.iter().filter_map(|entry| entry.subject.as_ref())),
        rates: counts(rates),
        channel_names: counts(channels().map(|c| {
            format!(
                "{} ({})",
                c.name,
                [format!("{} Hz", c.rate), c.unit.clone()].join(", ").trim_end_matches(", ")
            )
        })),
        annotations: counts(read.iter().flat_map(|(_, contents)| &contents.annotations)),
        channels: counts(
            read.iter().map(|(_, contents)| contents.header.channels.len().to_string()),
        ),
        seconds: (!read.is_empty()).then(|| Seconds {
            min,
            median,
            max,
            total: seconds.iter().sum(),
        }),
        unlabelled: entries
            .iter()
            .filter(|e| e.label.is_none() && !is_annotated(&e.id))
            .map(|e| e.id.clone())
            .collect(),
        unreadable,
        duplicates: repeats(read.iter().map(|(entry, contents)| (&entry.id, contents.fingerprint))),
        passed_over: corpus.passed_over.clone(),
        findings: [
            recordings.findings.clone(),
            notes(read.iter().map(|(entry, contents)| (*entry, &contents.notes))),
        ]
        .concat(),
    })
}
