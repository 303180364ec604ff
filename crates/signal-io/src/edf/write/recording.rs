//! A cleaned recording as EDF+.

use std::collections::HashSet;
use std::io::{self, Write};

use dsp_core::{Annotation, ChannelInfo, ChannelRole, Multichannel, Piece, halt};

use super::header::{FileHeader, MAX_COUNT, SignalHeader};
use super::layout::Layout;
use super::lists::{list_of, number, record_start};
use super::scale::Scale;
use crate::Moment;
use crate::edf::CLEANED_START;

/// What MNE calls samples that only fill up a record. It and bispec leave them out.
const FILLER: &str = "BAD_ACQ_SKIP";
const LABEL_WIDTH: usize = 16;
const UNIT_WIDTH: usize = 8;
/// The header's two digits for the year stand for 1985 to 2084. These are their seconds since 1970.
const YEARS: std::ops::Range<f64> = 473_385_600.0..3_629_145_600.0;
/// Steps above this many volts are coarser than an EEG amplifier's, and are noted.
const COARSE_VOLTS: f64 = 1e-6;

/// What a [`CleanedEdf`] holds.
#[derive(Debug, Clone)]
pub struct EdfContents {
    /// The channels, with their pieces end to end.
    pub samples: Multichannel,
    /// Whether the channels' roles are known, and not only guessed from their names.
    pub states_roles: bool,
    /// The pieces: one, unless there are gaps.
    pub pieces: Vec<Piece>,
    /// The annotations, with any that mark gaps.
    pub annotations: Vec<Annotation>,
    /// The moment from which the pieces' and annotations' times count.
    pub start: Option<Moment>,
    /// For each channel, how it was filtered, such as `HP:1Hz N:50Hz`.
    pub filters: Vec<String>,
}

/// A recording that is ready to be written as EDF+, a record at a time. Its patient is left unknown.
#[derive(Debug)]
pub struct CleanedEdf {
    /// What the format cannot keep as it is.
    pub notes: Vec<String>,
    samples: Multichannel,
    header: Vec<u8>,
    layout: Layout,
    scales: Vec<Scale>,
    /// The annotations' lists, in time order.
    lists: Vec<String>,
    /// The bytes for lists in each record.
    list_bytes: usize,
    /// How long after the header's whole second the first record starts.
    fraction: f64,
}

impl CleanedEdf {
    /// How such a file begins. This tells it from any other EDF file.
    pub const START: &str = CLEANED_START;

    /// Works out how `contents` are to be stored. That takes a pass over the samples.
    pub fn new(contents: &EdfContents) -> io::Result<Self> {
        let EdfContents { samples, pieces, .. } = contents;
        let seconds = samples.seconds().map_err(io::Error::other)?;
        let (Some(first), true) = (pieces.first(), seconds > 0.0) else {
            return Err(io::Error::other("the recording has no samples"));
        };
        let rates = Vec::from_iter(samples.channels().iter().map(|channel| channel.rate));
        let layout = Layout::best(&rates, pieces, seconds)?;
        let scales = Scale::of_each(samples).map_err(io::Error::other)?;
        let mut notes = Vec::new();
        let mut signals = signal_headers(contents, &layout, &scales, &mut notes);

        // The header has whole seconds, and the first list adds the rest.
        let start = contents.start.map(|start| start.plus(first.start).total_seconds());
        let start = start.map(|seconds| (seconds * 1e6).round() / 1e6);
        let fraction =
            start.map_or(0.0, |seconds| ((seconds - seconds.floor()) * 1e6).round() / 1e6);
        let is_dated = start.is_some_and(|seconds| YEARS.contains(&seconds));
        if !is_dated && contents.start.is_some_and(|start| start.day.is_some()) {
            notes.push("EDF+ has dates from 1985 to 2084, so only its time of day is kept".into());
        }
        let annotations = annotations_with_filler(contents, &layout, &mut notes);
        let lists = Vec::from_iter(annotations.iter().map(|each| list_of(each, fraction)));
        let list_bytes = bytes_for(&lists, &layout);
        signals.push(SignalHeader::of_annotations(list_bytes / 2));
        if layout.records.max(list_bytes / 2) > MAX_COUNT {
            return Err(io::Error::other("the recording is too long for EDF+"));
        }
        if layout.runs.len() > 1 {
            let note = "it has gaps, so the file is EDF+D, which pyEDFlib refuses and MNE reads with the gaps closed";
            notes.push(note.into());
        }

        let mut header = Vec::new();
        let of_file = FileHeader {
            opening: CLEANED_START,
            start: start.map(|seconds| seconds.floor() as i64),
            is_dated,
            is_continuous: layout.runs.len() == 1,
            records: layout.records,
            record_seconds: &number(layout.record_seconds),
        };
        of_file.write(&signals, &mut header)?;
        let samples = samples.clone();
        Ok(Self { notes, samples, header, layout, scales, lists, list_bytes, fraction })
    }

    /// Writes the file.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.header)?;
        let channels = self.samples.channels();
        let mut reader = self.samples.open_all().map_err(io::Error::other)?;
        let mut pending = vec![Vec::new(); channels.len()];
        let mut cursors = vec![Cursor::default(); channels.len()];
        let mut lists = self.lists.iter().peekable();
        let mut has_more = true;
        let mut record = Vec::new();
        for index in 0..self.layout.records {
            halt::check().map_err(io::Error::other)?;
            let counts = &self.layout.samples_in_record;
            let lacks = |pending: &[Vec<f64>], cursors: &[Cursor], at: usize| {
                pending[at].len() - cursors[at].used < counts[at]
            };
            while has_more && (0..channels.len()).any(|at| lacks(&pending, &cursors, at)) {
                for (samples, cursor) in pending.iter_mut().zip(&mut cursors) {
                    samples.drain(..std::mem::take(&mut cursor.used));
                }
                has_more = reader.read(&mut pending).map_err(io::Error::other)?;
            }
            record.clear();
            for (at, cursor) in cursors.iter_mut().enumerate() {
                cursor.advance(self, at, &pending[at], &mut record);
            }
            let end = record.len() + self.list_bytes;
            record.extend(record_start(self.layout.start_of(index) + self.fraction).bytes());
            while let Some(list) = lists.next_if(|list| record.len() + list.len() <= end) {
                record.extend(list.bytes());
            }
            record.resize(end, 0);
            out.write_all(&record)?;
        }
        Ok(())
    }
}

/// How far one channel has been written.
#[derive(Clone, Default)]
struct Cursor {
    /// The position of the piece that is being written.
    piece: usize,
    /// The samples in the file so far.
    written: usize,
    /// How many of the pending samples are among those.
    used: usize,
    /// The latest of its own samples, which any filler repeats.
    latest: f64,
}

impl Cursor {
    /// Adds to `record` its share of the channel at the position `at`.
    fn advance(&mut self, edf: &CleanedEdf, at: usize, pending: &[f64], record: &mut Vec<u8>) {
        let (scale, pieces) = (&edf.scales[at], &edf.layout.pieces);
        let sample_at = |seconds: f64| (seconds * edf.samples.channels()[at].rate).round() as usize;
        let record_end = self.written + edf.layout.samples_in_record[at];
        while self.written < record_end {
            let piece = &pieces[self.piece];
            let is_last = self.piece + 1 == pieces.len();
            let until =
                if is_last { record_end } else { sample_at(piece.filled_end).min(record_end) };
            let due = until.saturating_sub(self.written);
            let own = sample_at(piece.end).saturating_sub(self.written).min(due);
            let own = &pending[self.used..pending.len().min(self.used + own)];
            self.latest = own.last().copied().unwrap_or(self.latest);
            record.extend(own.iter().flat_map(|&sample| scale.digital(sample)));
            record.extend(scale.digital(self.latest).repeat(due - own.len()));
            self.used += own.len();
            self.written += due;
            self.piece += usize::from(until < record_end);
        }
    }
}

/// The annotations and the marks on any filler, in time order and counted from the first sample.
fn annotations_with_filler(
    contents: &EdfContents,
    layout: &Layout,
    notes: &mut Vec<String>,
) -> Vec<Annotation> {
    let end = layout.start_of(layout.records);
    let mut all = contents.annotations.clone();
    for annotation in &mut all {
        annotation.onset -= contents.pieces[0].start;
        if annotation.duration.is_infinite() {
            annotation.duration = end - annotation.onset;
        }
    }
    let mut filler = 0.0;
    for piece in layout.pieces.iter().filter(|piece| piece.filled_end > piece.end) {
        let duration = piece.filled_end - piece.end;
        all.push(Annotation { onset: piece.filler_onset, duration, text: FILLER.into() });
        filler += duration;
    }
    if filler > 0.0 {
        notes.push(format!(
            "EDF+ holds whole records, so a last sample is repeated for {} s, marked {FILLER}",
            number(filler)
        ));
    }
    all.sort_by(|a, b| a.onset.total_cmp(&b.onset));
    all
}

/// The even number of bytes that each record needs for its own start, and for a share of the `lists`.
fn bytes_for(lists: &[String], layout: &Layout) -> usize {
    // No start is written longer than the last whole second with six decimals.
    let own_start = record_start(layout.start_of(layout.records).ceil() + 1.000_001).len();
    let total: usize = lists.iter().map(String::len).sum();
    // Each record is filled until the next list does not fit, which wastes less than the longest.
    let longest = lists.iter().map(String::len).max().unwrap_or(0);
    (own_start + total.div_ceil(layout.records.max(1)) + longest).next_multiple_of(2)
}

fn signal_headers(
    contents: &EdfContents,
    layout: &Layout,
    scales: &[Scale],
    notes: &mut Vec<String>,
) -> Vec<SignalHeader> {
    let mut labels = HashSet::from(["edf annotations".to_owned()]);
    let mut signals = Vec::new();
    let mut renamed = Vec::new();
    let mut coarsest = 0.0f64;
    for (at, (channel, scale)) in contents.samples.channels().iter().zip(scales).enumerate() {
        let label = label_for(channel, &mut labels);
        let unit = in_ascii(&scale.unit, UNIT_WIDTH);
        for (own, written) in [(&channel.name, &label), (&scale.unit, &unit)] {
            if own != written {
                renamed.push(format!("`{own}` as `{written}`"));
            }
        }
        if channel.unit == "V" {
            coarsest = coarsest.max(scale.step);
        }
        signals.push(SignalHeader {
            label,
            transducer: if contents.states_roles { channel.role.name() } else { "" }.into(),
            unit,
            physical_range: scale.range.clone(),
            prefiltering: in_ascii(contents.filters.get(at).map_or("", |text| text), usize::MAX),
            samples_in_record: layout.samples_in_record[at],
        });
    }
    if !renamed.is_empty() {
        notes.push(format!("to suit EDF+, it is written with {}", renamed.join(", ")));
    }
    if coarsest > COARSE_VOLTS {
        notes.push(format!(
            "its range is so wide that 16 bits give steps of up to {:.1} µV; a `filter` with a `low` edge \
             would take out any drift",
            coarsest * 1e6
        ));
    }
    signals
}

/// A channel's label, which is none of those that are `taken`. As EDF+ has it, the type comes first,
/// but for the EEG's, which readers assume.
fn label_for(channel: &ChannelInfo, taken: &mut HashSet<String>) -> String {
    let ChannelInfo { name, role, .. } = channel;
    let is_beside_eeg = matches!(role, ChannelRole::Eog | ChannelRole::Ecg | ChannelRole::Emg);
    let needs_type =
        is_beside_eeg && ChannelRole::of_name(name) != *role && !name.contains(role.name());
    let name = if needs_type { format!("{} {name}", role.name()) } else { name.clone() };
    let mut label = in_ascii(&name, LABEL_WIDTH);
    let mut copy = 1;
    while !taken.insert(label.to_lowercase()) {
        copy += 1;
        let suffix = format!("-{copy}");
        label = in_ascii(&name, LABEL_WIDTH - suffix.len()) + &suffix;
    }
    label
}

/// The first `width` characters of `text`, with a stand-in for each that the header does not allow.
fn in_ascii(text: &str, width: usize) -> String {
    let allowed = |character: char| match character {
        ' '..='~' => character,
        'µ' | 'μ' => 'u',
        _ => '_',
    };
    let text = text.replace('°', "deg");
    String::from_iter(text.chars().take(width).map(allowed)).trim_end().into()
}
