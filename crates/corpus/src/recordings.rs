//! A corpus whose names are settled, and opening its recordings.

use std::sync::{Arc, OnceLock};

use dsp_core::{ChannelInfo, Header, Multichannel, Piece, Signal};
use learn_core::{Bins, Categories, Code, Finding, map_jobs};
use prepare::{ChannelPlan, ChannelRequest, Plan};
use signal_io::{Channels, Recording};

use crate::{
    BadFile, ChannelName, Corpus, Entry, Fault, InputError, Options, Purpose, Subjects, channels,
};

/// Recordings that have been listed but not yet read.
#[derive(Debug, Clone)]
pub struct Recordings {
    /// The list, with one spelling of each class and subject.
    pub corpus: Corpus,
    /// The rate of files that state none, unless a manifest gives them one.
    default_rate: Option<f64>,
    pub(crate) channels: Vec<ChannelName>,
    pub(crate) findings: Vec<Finding>,
}

impl Recordings {
    /// Makes a recording of each epoch in an array, and merges the spellings of each class and subject.
    pub fn new(mut corpus: Corpus, options: &Options) -> Result<Self, InputError> {
        let entries = &corpus.entries;
        corpus.entries =
            map_jobs(entries.len(), |index| epochs_of(&entries[index], options.rate)).concat();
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

    /// The rate that a recording has if its file states none.
    pub(crate) fn fallback_rate(&self, entry: &Entry) -> Option<f64> {
        entry.rate.or(self.default_rate)
    }

    /// A recording's header, under our names for its channels.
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
    pub(crate) fn header(&self, entry: &Entry) -> Result<Header, Fault> {
        let header = self.any_header(entry)?;
        if header.channels.is_empty() { Err(Fault::NoSignals) } else { Ok(header) }
    }

    /// Who each recording is of, going by all the paths and by any patient in EDF's headers.
    pub(crate) fn subjects(&self) -> Subjects<'_> {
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
    fn bin_labels(&mut self, bins: &Bins) -> Result<(), InputError> {
        let labels = names(&self.corpus.entries, |entry| &entry.label).binned(bins)?;
        for (entry, bin) in self.corpus.entries.iter_mut().zip(labels.rows()) {
            entry.label = entry.label.as_ref().map(|_| bin.into());
        }
        Ok(())
    }

    /// Whether the first recording that can be read is sound.
    pub fn are_sound(&self) -> bool {
        let first = self.corpus.entries.iter().find_map(|entry| self.header(entry).ok());
        first.is_some_and(|header| {
            header.is_audio && header.channels[0].rate >= dsp_core::AUDIO_RATE
        })
    }

    /// Opens the channels that `plan` asks for. If it cuts segments, the annotations are those of
    /// the recording's separate file, where it has one.
    pub(crate) fn open(
        &self,
        entry: &Entry,
        plan: &Plan,
        purpose: Purpose,
    ) -> Result<Recording, Fault> {
        let names = channels::names_in_file(&self.channels, &plan.channels, purpose);
        let wanted = names.as_deref().map_or(Channels::Average, Channels::Named);
        entry.cut_from(|| {
            let mut recording =
                Recording::open(entry.bytes.clone(), wanted, self.fallback_rate(entry))?;
            check_listed_rate(entry, recording.samples.channels())?;
            let opened =
                Header { channels: recording.samples.channels().to_vec(), ..Header::default() };
            for theirs in self.channels.iter().filter_map(|own| own.theirs.as_ref()) {
                if opened.find(theirs).is_none() {
                    recording.notes.push(format!("no channel `{theirs}` of it is used"));
                }
            }
            if plan.cutting.segments().is_some() {
                take_separate_annotations(entry, &mut recording)?;
            }
            Ok(recording)
        })
    }

    /// The first channel that `request` gives of a recording, from `start` seconds on and at the
    /// working rate. `most` gives the most samples to take at that rate. No more is read.
    /// A gap in the recording is silence, so that the times are those of its rows.
    pub fn excerpt(
        &self,
        entry: &Entry,
        request: &ChannelRequest,
        options: &Options,
        start: f64,
        most: impl Fn(f64) -> usize,
    ) -> Result<(Signal, ChannelInfo), InputError> {
        let read = || -> Result<_, Fault> {
            let request = options.applied_to(request);
            let mut plan =
                request.resolve(&[(&entry.id, &self.header(entry)?)], &mut Vec::new())?;
            plan.channels.truncate(1);
            let seconds = most(plan.channels[0].rate) as f64 / plan.channels[0].rate;
            let own = entry.span.as_ref().map_or(0.0..f64::INFINITY, |span| span.seconds.clone());
            self.read_part(
                entry,
                &plan,
                options,
                own.start + start..own.end.min(own.start + start + seconds),
            )
        };
        let bad_file = |cause| BadFile { id: entry.id.clone(), cause };
        read().map_err(|cause| InputError::BadFiles { files: vec![bad_file(cause)], total: 1 })
    }

    /// The channels that `plan` takes, and their pieces.
    pub(crate) fn open_pieces(
        &self,
        entry: &Entry,
        plan: &ChannelPlan,
    ) -> Result<(Multichannel, Vec<Piece>), Fault> {
        let names = channels::names_in_file(&self.channels, plan, Purpose::Describe);
        let wanted = names.as_deref().map_or(Channels::Average, Channels::Named);
        let rate = self.fallback_rate(entry);
        // Finding the gaps takes a pass over the file.
        if self.header(entry)?.may_have_gaps {
            let recording = Recording::open(entry.bytes.clone(), wanted, rate)?;
            return Ok((recording.samples, recording.pieces));
        }
        Ok((signal_io::open_samples(&entry.bytes, wanted, rate)?, vec![Piece::default()]))
    }

    fn read_part(
        &self,
        entry: &Entry,
        plan: &ChannelPlan,
        options: &Options,
        seconds: std::ops::Range<f64>,
    ) -> Result<(Signal, ChannelInfo), Fault> {
        let (samples, pieces) = self.open_pieces(entry, plan)?;
        plan.admit(samples.channels(), options.allow_upsample, &mut Vec::new())?;

        let working_rate = plan.channels[0].rate;
        let mut excerpt = Vec::new();
        for (index, piece) in pieces.iter().enumerate() {
            let stored = |time: f64| piece.offset + (time - piece.start).max(0.0);
            let piece_end = pieces.get(index + 1).map_or(f64::INFINITY, |next| next.offset);
            let part = stored(seconds.start)..stored(seconds.end).min(piece_end);
            if !part.is_empty() {
                let lead_in = ((piece.start - seconds.start) * working_rate).round() as usize;
                excerpt.resize(lead_in.max(excerpt.len()), 0.0);
                let signals = plan.condition(&samples.part(part)?)?.signals()?;
                excerpt.extend_from_slice(signals[0].samples());
            }
        }
        Ok((Signal::new(excerpt, working_rate)?, samples.channels()[0].clone()))
    }
}

/// An entry for each epoch that its file holds; or else itself. A fault comes to light when it is read.
fn epochs_of(entry: &Entry, default_rate: Option<f64>) -> Vec<Entry> {
    let is_array = signal_io::is_bundle_name(&entry.id)
        || entry.id.to_lowercase().ends_with(".npy")
        || entry.bytes.clone().decoded().is_some();
    let header =
        is_array.then(|| signal_io::read_header(&entry.bytes, entry.rate.or(default_rate)));
    let epochs = header.and_then(Result::ok).map_or(Vec::new(), |header| header.epochs);
    if epochs.is_empty() {
        return vec![entry.clone()];
    }
    let file = Arc::default();
    let of_epoch = |epoch: dsp_core::Epoch| {
        let label = epoch.label.or(entry.label.clone());
        let subject = entry.subject.clone().or(epoch.subject);
        Entry { label, subject, ..entry.clone() }.with_span(epoch.span, Arc::clone(&file))
    };
    epochs.into_iter().map(of_epoch).collect()
}

/// One name for each entry, which is empty where it is unknown.
pub(crate) fn names<'a>(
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

pub(crate) fn take_separate_annotations(
    entry: &Entry,
    recording: &mut Recording,
) -> Result<(), Fault> {
    if let Some(file) = &entry.annotations {
        let annotations = signal_io::read_annotations(file, recording);
        recording.annotations =
            annotations.map_err(|cause| Fault::Annotations { name: file.name(), cause })?;
    }
    Ok(())
}
