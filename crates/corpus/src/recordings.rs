//! A corpus whose names are settled, and opening its recordings.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use dsp_core::{ChannelInfo, Header, Multichannel, Piece};
use learn_core::{Bins, Categories, Code, Error, Finding, map_jobs};
use signal_io::{Channels, Recording};

use crate::{ChannelName, Corpus, Entry, Fault, Subjects, Target, channels};

/// What a user says of a corpus that its files do not.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    /// The rate of files that state none.
    pub rate: Option<f64>,
    /// The channels that were chosen, and what the files call them.
    pub channels: Vec<ChannelName>,
    /// The manifest's column that holds the labels, if it is not the usual one.
    pub target: Option<Target>,
    /// How to make classes of labels that are numbers.
    pub bins: Option<Bins>,
}

/// Recordings that have been listed but not yet read.
#[derive(Debug, Clone)]
pub struct Recordings {
    /// The list, with one spelling of each class and subject.
    pub corpus: Corpus,
    /// The rate of files that state none, unless a manifest gives them one.
    default_rate: Option<f64>,
    /// The channels that were chosen, and what the files call them.
    pub channels: Vec<ChannelName>,
    /// What was merged or set aside in listing them.
    pub findings: Vec<Finding>,
}

impl Recordings {
    /// Makes a recording of each epoch in an array, and merges the spellings of each class and subject.
    pub fn new(mut corpus: Corpus, options: &Reading) -> Result<Self, Error> {
        if let Some(target) = &options.target {
            target.label_entries(&mut corpus)?;
        }
        if !corpus.spare_numbers.is_empty() {
            corpus.notes.push(format!("The manifest is read as a list of recordings, so these columns are not features: {}. To use them as \
                 features instead, rename its column of paths to `id`.", corpus.spare_numbers.join(", ")));
        }
        let entries = &corpus.entries;
        corpus.entries =
            map_jobs(entries.len(), |index| epochs_of(&entries[index], options.rate)).concat();
        for (position, entry) in corpus.entries.iter_mut().enumerate() {
            entry.position = position;
        }
        let notes = corpus.notes.drain(..);
        let mut findings: Vec<_> = notes.map(|note| Finding::new(Code::Listing, note)).collect();
        let labels = names(&corpus.entries, |entry| &entry.label);
        let labels = labels.with_one_spelling("class", &mut findings)?;
        let subjects = names(&corpus.entries, |entry| &entry.subject);
        let subjects = subjects.with_one_spelling("subject", &mut findings)?;
        let known = |name: &str| (!name.is_empty()).then(|| name.to_owned());
        for ((entry, label), subject) in
            corpus.entries.iter_mut().zip(labels.rows()).zip(subjects.rows())
        {
            entry.label = known(label);
            entry.subject = known(subject);
        }
        let mut recordings = Self {
            corpus,
            default_rate: options.rate,
            channels: options.channels.clone(),
            findings,
        };
        if let Some(bins) = &options.bins {
            recordings.bin_labels(bins)?;
        }
        Ok(recordings)
    }

    /// The recordings whose own label is among `classes`. With none named, it is all of them.
    pub fn of_classes(&self, classes: &[String]) -> Result<Vec<&Entry>, Error> {
        let is_wanted = names(&self.corpus.entries, |entry| &entry.label).among(classes)?;
        let entries = self.corpus.entries.iter().zip(is_wanted);
        Ok(entries.filter(|&(_, is_wanted)| is_wanted).map(|(entry, _)| entry).collect())
    }

    /// Those of `classes` that some recording has as its own label.
    pub fn classes_among<'a>(&self, classes: impl Iterator<Item = &'a String>) -> Vec<String> {
        let labels = names(&self.corpus.entries, |entry| &entry.label);
        classes.filter(|class| labels.find_class(class).is_some()).cloned().collect()
    }

    /// The rate that a recording has if its file states none.
    pub(crate) fn fallback_rate(&self, entry: &Entry) -> Option<f64> {
        entry.rate.or(self.default_rate)
    }

    /// A recording's header, with our names for its channels.
    pub(crate) fn any_header(&self, entry: &Entry) -> Result<Header, Fault> {
        entry.check_has_file()?;
        let shared = entry.span.as_ref().map(|span| &span.file.header);
        let header = match shared.and_then(OnceLock::get) {
            Some(header) => header.clone(),
            None => {
                let header = signal_io::read_header(&entry.bytes, self.fallback_rate(entry))?;
                Header { epochs: Vec::new(), ..header }
            }
        };
        if let Some(shared) = shared {
            shared.get_or_init(|| header.clone());
        }
        Ok(channels::renamed(header, &self.channels))
    }

    /// A recording's header, provided that it has signals.
    pub fn header(&self, entry: &Entry) -> Result<Header, Fault> {
        let header = self.any_header(entry)?;
        if header.channels.is_empty() { Err(Fault::NoSignals) } else { Ok(header) }
    }

    /// Who each recording is of, going by all the paths and by any patient in EDF's headers.
    pub fn subjects(&self) -> Subjects<'_> {
        let entries = &self.corpus.entries;
        let patient = |index: usize| {
            let id = entries[index].file_id().to_lowercase();
            let is_edf = id.ends_with(".edf") || id.ends_with(".bdf");
            let header = is_edf.then(|| self.header(&entries[index]).ok()).flatten();
            header.unwrap_or_default().patient
        };
        Subjects::new(&self.corpus, &map_jobs(entries.len(), patient))
    }

    /// Puts each label, which must be a number, in its bin.
    fn bin_labels(&mut self, bins: &Bins) -> Result<(), Error> {
        let labels = names(&self.corpus.entries, |entry| &entry.label).binned(bins)?;
        for (entry, bin) in self.corpus.entries.iter_mut().zip(labels.rows()) {
            entry.label = entry.label.as_ref().map(|_| bin.into());
        }
        Ok(())
    }

    /// A text that changes whenever reading a recording could give anything else. There is none if its
    /// files cannot be read.
    pub fn fingerprint(&self, entry: &Entry) -> Option<String> {
        let contents = match &entry.span {
            Some(span) => *span.file.checksum.get_or_init(|| checksum_of_files(entry)),
            None => checksum_of_files(entry),
        };
        let seconds = entry.span.as_ref().map(|span| &span.stored);
        let clock = (entry.rate, self.fallback_rate(entry), entry.utc_offset);
        Some(format!("{} {seconds:?} {clock:?} {:?}", contents?, self.channels))
    }

    /// Whether the first recording that can be read is audio, at an audio rate.
    pub fn are_sound(&self) -> bool {
        let first = self.corpus.entries.iter().find_map(|entry| self.header(entry).ok());
        first.is_some_and(|header| {
            header.is_audio && header.channels[0].rate >= dsp_core::AUDIO_RATE
        })
    }

    /// Opens the channels with these `names`, or else the average of all channels. Any separate file
    /// of annotations is read, since it may mark gaps. It must be sound if the job `needs_annotations`.
    pub fn open(
        &self,
        entry: &Entry,
        names: Option<&[String]>,
        needs_annotations: bool,
    ) -> Result<Recording, Fault> {
        entry.check_has_file()?;
        let wanted = names.map_or(Channels::Average, Channels::Named);
        entry.cut_from((names.map(Vec::from), needs_annotations), || {
            let mut recording =
                Recording::open(entry.bytes.clone(), wanted, self.fallback_rate(entry))?;
            check_listed_rate(entry, recording.samples.channels())?;
            let opened =
                Header { channels: recording.samples.channels().to_vec(), ..Header::default() };
            for theirs in self.channels.iter().filter_map(|channel| channel.theirs.as_ref()) {
                // A mix has every channel in it.
                let is_in_mix = names.is_none() && opened.find(ChannelInfo::MIX).is_some();
                if opened.find(theirs).is_none() && !is_in_mix {
                    recording.notes.push(format!("no channel `{theirs}` of it is used"));
                }
            }
            add_what_entry_states(entry, &mut recording, needs_annotations)?;
            Ok(recording)
        })
    }

    /// The channels of a whole audio file that has several, apart and under our names.
    pub fn open_apart(&self, entry: &Entry) -> Result<Option<Multichannel>, Fault> {
        let Header { is_audio, channels, .. } = self.header(entry)?;
        let rate = self.fallback_rate(entry);
        for theirs in self.channels.iter().filter_map(|channel| channel.theirs.as_ref()) {
            let own = signal_io::read_header(&entry.bytes, rate)?;
            if own.find(theirs).is_none() {
                return Err(signal_io::Error::NoChannel {
                    name: theirs.clone(),
                    known: own.names(),
                }
                .into());
            }
        }
        if !is_audio || channels.len() < 2 || entry.span.is_some() {
            return Ok(None);
        }
        let samples = signal_io::open_samples(&entry.bytes, Channels::Separate, rate)?;
        Ok(Some(samples.renamed(channels.into_iter().map(|channel| channel.name))))
    }

    /// The samples of the channels with these `names`, or else of the average of all, and their pieces.
    pub fn open_pieces(
        &self,
        entry: &Entry,
        names: Option<&[String]>,
    ) -> Result<(Multichannel, Vec<Piece>), Fault> {
        let wanted = names.map_or(Channels::Average, Channels::Named);
        let rate = self.fallback_rate(entry);
        // Finding the gaps takes a pass over the file.
        if self.header(entry)?.may_have_gaps {
            let recording = Recording::open(entry.bytes.clone(), wanted, rate)?;
            return Ok((recording.samples, recording.pieces));
        }
        Ok((signal_io::open_samples(&entry.bytes, wanted, rate)?, vec![Piece::default()]))
    }
}

fn checksum_of_files(entry: &Entry) -> Option<blake3::Hash> {
    let mut all = blake3::Hasher::new();
    all.update(&[
        u8::from(entry.annotations.is_some()),
        u8::from(entry.has_explicit_annotations()),
    ]);
    for file in entry.files() {
        // The ending says how a file is read.
        let name = file.name();
        all.update(blake3::hash(name.rsplit('.').next()?.as_bytes()).as_bytes());
        let (contents, _) = file.open().ok()?;
        all.update(blake3::Hasher::new().update_reader(contents).ok()?.finalize().as_bytes());
    }
    Some(all.finalize())
}

/// Gives an entry for each epoch in the file of `entry`, or else `entry` itself. A fault in the
/// file is reported later, when it is read.
fn epochs_of(entry: &Entry, default_rate: Option<f64>) -> Vec<Entry> {
    let is_array = signal_io::is_bundle_name(&entry.id)
        || [".npy", ".set"].iter().any(|ending| entry.id.to_lowercase().ends_with(ending))
        || entry.bytes.clone().decoded().is_some();
    let header =
        is_array.then(|| signal_io::read_header(&entry.bytes, entry.rate.or(default_rate)));
    let epochs = header.and_then(Result::ok).map_or(Vec::new(), |header| header.epochs);
    if epochs.is_empty() {
        return vec![entry.clone()];
    }
    // An id is made of the time to the millisecond, and must be the epoch's own.
    let onsets = epochs.iter().filter_map(|epoch| epoch.onset.filter(|&onset| onset >= 0.0));
    let are_timed =
        BTreeSet::from_iter(onsets.map(|onset| (1e3 * onset).round() as u64)).len() == epochs.len();
    let file = Arc::default();
    let of_epoch = |epoch: dsp_core::Epoch| {
        let onset = epoch.onset.filter(|_| are_timed);
        let label = epoch.label.or(entry.label.clone());
        let subject = entry.subject.clone().or(epoch.subject);
        Entry { label, subject, ..entry.clone() }.with_epoch(
            epoch.span,
            onset,
            epoch.cue,
            Arc::clone(&file),
        )
    };
    epochs.into_iter().map(of_epoch).collect()
}

/// One name for each entry, which is empty where it is unknown.
pub fn names<'a>(
    entries: impl IntoIterator<Item = &'a Entry>,
    name: fn(&Entry) -> &Option<String>,
) -> Categories {
    Categories::new(entries.into_iter().map(|entry| name(entry).as_deref().unwrap_or("")))
}

fn check_listed_rate(entry: &Entry, channels: &[ChannelInfo]) -> Result<(), Fault> {
    let fastest = channels.iter().map(|channel| channel.rate).reduce(f64::max);
    match (entry.rate, fastest) {
        (_, None) => Err(Fault::NoSignals),
        (Some(listed), Some(stated)) if listed != stated => {
            Err(Fault::OtherRate { listed, stated })
        }
        _ => Ok(()),
    }
}

/// Gives `recording` the time zone and the annotations that `entry` has for it. Annotations that
/// cannot be read are a fault if they `are_needed`, and otherwise only noted.
pub(crate) fn add_what_entry_states(
    entry: &Entry,
    recording: &mut Recording,
    are_needed: bool,
) -> Result<(), Fault> {
    if let Some(utc_offset) = entry.utc_offset {
        recording.clock.start = recording.clock.start.map(|start| start.in_zone(utc_offset));
    }
    let Some(file) = &entry.annotations else { return Ok(()) };
    let Err(cause) = recording.annotate(file) else { return Ok(()) };
    let fault = Fault::Annotations { name: file.name(), cause };
    if are_needed && (entry.has_explicit_annotations() || entry.label.is_none()) {
        return Err(fault);
    }
    recording.notes.push(format!("its annotations are not used: {fault}"));
    Ok(())
}
