//! What an input holds, found before anything is extracted.

use std::collections::{BTreeMap, BTreeSet};

use dsp_core::{ChannelInfo, Header, Multichannel};
use learn_core::{
    Categories, Facts, FeatureTable, Finding, MAX_GRADES, Provenance, Skipped, tidied,
};
use serde::Serialize;
use signal_io::{Channels, Recording};

use crate::recordings::add_what_entry_states;
use crate::{ChannelName, Entry, Evidence, Fault, NO_PROGRESS, Progress, Recordings, try_each};

/// Two recordings are compared in full only if this many seconds at their start are the same.
const COMPARED_FIRST_SECONDS: f64 = 10.0;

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
    /// The shortest duration.
    pub min: f64,
    /// The median duration.
    pub median: f64,
    /// The longest duration.
    pub max: f64,
    /// The sum of the durations.
    pub total: f64,
}

impl Seconds {
    fn of(mut seconds: Vec<f64>) -> Option<Self> {
        seconds.sort_by(f64::total_cmp);
        Some(Self {
            min: *seconds.first()?,
            median: quantile::linear_of_sorted(&seconds, 0.5),
            max: *seconds.last()?,
            total: seconds.iter().sum(),
        })
    }
}

/// What an input holds.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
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
    /// The labels' lowest, quartiles and highest, if they are many different numbers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub numbers: Option<[f64; 5]>,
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
    /// The ids of the recordings that have no class.
    pub unlabelled: Vec<String>,
    /// The recordings that cannot be read.
    pub unreadable: Vec<Skipped>,
    /// Sets of ids that have the same samples or values.
    pub duplicates: Vec<Vec<String>>,
    /// Files that are not recordings.
    pub passed_over: Vec<String>,
    /// What was merged or set aside.
    pub findings: Vec<Finding>,
}

fn counts<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Vec<Count> {
    let names = Categories::new(names);
    let counts = names.names().iter().zip(names.counts()).filter(|(name, _)| !name.is_empty());
    counts.map(|(name, count)| Count { name: name.clone(), count }).collect()
}

/// See [`Summary::numbers`].
fn quartiles<S: AsRef<str>>(labels: impl IntoIterator<Item = S>) -> Option<[f64; 5]> {
    let labels = Categories::new(labels);
    let mut numbers = labels.numbers().ok().filter(|_| labels.names().len() > MAX_GRADES)?;
    numbers.retain(|number| !number.is_nan());
    numbers.sort_by(f64::total_cmp);
    Some([0.0, 0.25, 0.5, 0.75, 1.0].map(|share| quantile::linear_of_sorted(&numbers, share)))
}

/// The sets of two or more items that share a key.
fn sharing_a_key<T, K: Ord>(keyed: impl IntoIterator<Item = (T, K)>) -> Vec<Vec<T>> {
    let mut sets: BTreeMap<K, Vec<T>> = BTreeMap::new();
    for (item, key) in keyed {
        sets.entry(key).or_default().push(item);
    }
    sets.into_values().filter(|items| items.len() > 1).collect()
}

impl Summary {
    /// What a table holds, given the `rate` that it was extracted at, and the `findings` on reading it.
    pub fn of_table(table: &FeatureTable, rate: Option<f64>, findings: Vec<Finding>) -> Self {
        let labels = table.or_unknown(table.labels());
        let unlabelled = table.ids().iter().zip(&labels).filter(|(_, label)| label.is_empty());
        let all_rows = |rate: f64| Count { name: rate.to_string(), count: table.ids().len() };
        Summary {
            layout: "feature table".into(),
            recordings: table.recordings().names().len(),
            shape: Some(table.values().dim()),
            unlabelled: unlabelled.map(|(id, _)| id.clone()).collect(),
            numbers: quartiles(&labels),
            classes: counts(labels),
            subjects: counts(table.or_unknown(table.subjects())),
            rates: Vec::from_iter(rate.map(all_rows)),
            duplicates: sharing_a_key(table.ids().iter().cloned().zip(table.originals())),
            findings,
            ..Summary::default()
        }
    }
}

/// What was found in one recording.
struct Contents {
    header: Header,
    facts: Facts,
    annotations: Vec<String>,
    /// A checksum of the recording's lengths and first samples. A file with no signals has none.
    opening_checksum: Option<[u8; 32]>,
}

/// A checksum of the rates and samples, whatever blocks they come in.
fn checksum(samples: &Multichannel, lengths: &[usize]) -> Result<[u8; 32], Fault> {
    let mut hashes = vec![blake3::Hasher::new(); lengths.len()];
    samples.for_each_block(|block| {
        for (hash, samples) in hashes.iter_mut().zip(block) {
            // Adding zero makes −0 and 0 the same.
            let bytes: Vec<_> = samples.iter().map(|sample| (sample + 0.0).to_le_bytes()).collect();
            hash.update(bytes.as_flattened());
        }
    })?;
    let mut all = blake3::Hasher::new();
    for ((hash, channel), length) in hashes.iter().zip(samples.channels().iter()).zip(lengths) {
        all.update(&channel.rate.to_le_bytes()).update(&length.to_le_bytes());
        all.update(hash.finalize().as_bytes());
    }
    Ok(all.finalize().into())
}

/// A channel's name, rate and unit, and its role if that keeps it from being measured.
fn describe_channel(channel: &ChannelInfo, header: &Header) -> String {
    let mut facts = vec![format!("{} Hz", channel.rate)];
    if !channel.unit.is_empty() {
        facts.push(channel.unit.clone());
    }
    if !header.is_main(channel) {
        facts.push(channel.role.name().into());
    }
    format!("{} ({})", channel.name, facts.join(", "))
}

impl Recordings {
    /// Summarises the recordings of `classes`, or all recordings if no class is named. Samples are
    /// read through only where the format could hide a fault among them, or where two recordings
    /// start alike.
    pub fn inspect(
        &self,
        classes: &[String],
        progress: Progress<'_>,
    ) -> Result<Summary, learn_core::Error> {
        let entries = &self.of_classes(classes)?;
        let (read, unreadable) = try_each(entries, progress, |entry| self.contents(entry));

        let mut provenance = Provenance::default();
        let mut annotated = BTreeSet::new();
        let mut rates = Vec::new();
        let known = self.subjects();
        let unread: BTreeSet<&String> = unreadable.iter().map(|(entry, _)| &entry.id).collect();
        let unread = entries.iter().filter(|entry| unread.contains(&entry.id));
        let mut subjects: Vec<String> = unread.filter_map(|entry| entry.subject.clone()).collect();
        for (entry, Contents { header, facts, annotations, .. }) in &read {
            provenance.recordings.insert(entry.id.clone(), facts.clone());
            if !annotations.is_empty() {
                annotated.insert(&entry.id);
            }
            if let Some(subject) =
                known.of(entry, header.subject.as_deref(), !annotations.is_empty())
            {
                match subject.evidence {
                    Evidence::Assumed if entry.label.is_none() && annotations.is_empty() => {}
                    Evidence::Assumed => subjects.push(format!("{} (assumed)", subject.name)),
                    _ => subjects.push(subject.name),
                }
            }
            rates.extend(BTreeSet::from_iter(header.channels.iter().map(|c| c.rate.to_string())));
        }
        let contents = || read.iter().map(|(_, contents)| contents);
        let unlabelled = entries.iter().filter(|e| e.label.is_none() && !annotated.contains(&e.id));
        Ok(Summary {
            layout: self.corpus.layout.to_string(),
            recordings: entries.len(),
            shape: None,
            numbers: quartiles(entries.iter().filter_map(|entry| entry.label.as_ref())),
            classes: counts(entries.iter().filter_map(|entry| entry.label.as_ref())),
            subjects: counts(subjects),
            rates: counts(rates),
            channels: counts(contents().map(|file| file.header.channels.len().to_string())),
            channel_names: counts(contents().flat_map(|Contents { header, .. }| {
                header.channels.iter().map(|channel| describe_channel(channel, header))
            })),
            annotations: counts(contents().flat_map(|file| &file.annotations)),
            seconds: Seconds::of(contents().map(|file| file.facts.seconds).collect()),
            unlabelled: unlabelled.map(|entry| entry.id.clone()).collect(),
            unreadable: unreadable
                .into_iter()
                .map(|(entry, cause)| Skipped { id: entry.blamed(), cause: cause.to_string() })
                .collect(),
            duplicates: self.duplicates(&read),
            passed_over: self.corpus.passed_over.clone(),
            findings: tidied([self.findings.clone(), provenance.recording_notes()].concat()),
        })
    }

    fn open_all_channels(&self, entry: &Entry) -> Result<Recording, Fault> {
        let names = self.chosen_names(entry)?;
        let wanted = if names.is_empty() { Channels::Average } else { Channels::Named(&names) };
        let opening =
            ((!names.is_empty()).then(|| names.clone()), entry.has_explicit_annotations());
        entry.cut_from(opening, || {
            let mut recording =
                Recording::open(entry.bytes.clone(), wanted, self.fallback_rate(entry))?;
            add_what_entry_states(entry, &mut recording, entry.has_explicit_annotations())?;
            Ok(recording)
        })
    }

    /// What the file calls each channel that was chosen.
    fn chosen_names(&self, entry: &Entry) -> Result<Vec<String>, Fault> {
        let mut names = Vec::new();
        for chosen in &self.channels {
            match chosen.ours.to_lowercase().strip_suffix("**") {
                Some(start) => names.extend(
                    self.any_header(entry)?
                        .names()
                        .into_iter()
                        .filter(|name| name.to_lowercase().starts_with(start)),
                ),
                None => names.push(ChannelName::in_file(&chosen.ours, &self.channels)),
            }
        }
        Ok(names)
    }

    fn contents(&self, entry: &Entry) -> Result<Contents, Fault> {
        let mut header = self.any_header(entry)?;
        let recording = self.open_all_channels(entry)?;
        // Audio was mixed, unless channels were chosen.
        if !header.is_audio || !self.channels.is_empty() {
            let opened = Header { channels: recording.samples.channels().to_vec(), ..header };
            header = crate::channels::renamed(opened, &self.channels);
        }
        recording.verify()?;
        let annotations = recording.all_annotations();
        let seconds = entry.duration_of(&recording)?;
        let missing = recording.unusable();
        let Recording { samples, pieces, mut notes, .. } = recording;
        let mut opening_checksum = None;
        if !header.channels.is_empty() {
            if !samples.flat_channels()?.contains(&false) {
                return Err(dsp_core::Error::Flat.into());
            }
            let opening = samples.part(0.0..COMPARED_FIRST_SECONDS)?;
            opening_checksum = Some(checksum(&opening, &samples.lengths()?)?);
        }
        if let gaps @ 1.. = pieces.len() - 1 + dsp_core::merged_spans(missing.concat()).len() {
            notes.push(format!("it has gaps ({gaps}), which no window will span"));
        }
        Ok(Contents {
            header,
            facts: Facts { seconds, notes, ..Facts::default() },
            annotations: annotations.into_iter().map(|annotation| annotation.text).collect(),
            opening_checksum,
        })
    }

    fn duplicates(&self, read: &[(&Entry, Contents)]) -> Vec<Vec<String>> {
        let openings =
            read.iter().filter_map(|(entry, contents)| Some((*entry, contents.opening_checksum?)));
        let candidates = sharing_a_key(openings).concat();
        // Each of these has just been read, so a failure now only means that it is not compared.
        let (checksums, _) = try_each(&candidates, NO_PROGRESS, |entry| {
            let samples = self.open_all_channels(entry)?.samples;
            checksum(&samples, &vec![0; samples.channels().len()])
        });
        let mut sets =
            sharing_a_key(checksums.into_iter().map(|(entry, sum)| (entry.id.clone(), sum)));
        sets.sort();
        sets
    }
}
