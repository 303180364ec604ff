//! A file of any format, as channels and annotations.

use std::ops::Range;
use std::sync::Arc;

use dsp_core::{Annotation, Channel, ChannelInfo, Header, Multichannel, Piece};

use crate::brainvision::BrainVision;
use crate::bytes::{LFS_MARK, read_start};
use crate::checked::checked;
use crate::edf::Edf;
use crate::format::{Format, pick};
use crate::missing::{self, Filled};
use crate::sound::{self, Mix};
use crate::text::Text;
use crate::wfdb::Wfdb;
use crate::{
    Bytes, Error, Moment, audio, bundle, has_ending, is_bundle_name, is_recording_name,
    is_table_name, names, npy, spool,
};

/// What to do with a file of several channels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Channels<'a> {
    /// Mix an audio file's into one. A biosignal's stay apart.
    Average,
    /// Keep them apart.
    Separate,
    /// Keep only the named channels, apart and in this order. See [`Header::find`].
    Named(&'a [String]),
}

impl Channels<'_> {
    pub(crate) fn positions(self, header: &Header) -> Result<Vec<usize>, Error> {
        let Self::Named(names) = self else { return Ok((0..header.channels.len()).collect()) };
        let missing = |name: &String| Error::NoChannel {
            name: name.trim_end_matches("|*").into(),
            known: header.names(),
        };
        names.iter().map(|name| header.find(name).ok_or_else(|| missing(name))).collect()
    }
}

/// An open recording.
#[derive(Debug, Clone)]
pub struct Recording {
    /// Its channels, to be read together. A file of annotations alone has none.
    pub samples: Multichannel,
    /// The same channels, each to be read on its own.
    pub channels: Vec<Channel>,
    /// Its own annotations, or the runs in its column of labels.
    pub annotations: Vec<Annotation>,
    /// Its pieces: one, unless it has gaps.
    pub pieces: Vec<Piece>,
    /// For each channel, the seconds of stored samples that it lacks. `samples` repeats the last
    /// value there, and nothing should be measured on that.
    pub missing: Vec<Vec<Range<f64>>>,
    /// When its first sample was taken, if it says.
    pub start: Option<Moment>,
    /// Who was recorded, if it has a column that says so.
    pub subject: Option<String>,
    /// What was left out or assumed in reading it.
    pub notes: Vec<String>,
    is_verified: bool,
}

impl Recording {
    /// Opens a recording. `rate` is used if the file states no rate. A short file is read at once.
    /// A fault late in a long file may come to light only when its samples are read.
    pub fn open(
        bytes: Arc<dyn Bytes>,
        channels: Channels<'_>,
        rate: Option<f64>,
    ) -> Result<Self, Error> {
        let format = match OpenFile::new(&bytes, rate)? {
            OpenFile::Audio(audio) => {
                let mut notes = Vec::new();
                let samples = open_audio(&bytes, audio, channels, &mut notes)?;
                return Ok(Self { notes, ..Self::of(samples) });
            }
            OpenFile::Biosignal(format) => format,
        };
        let header = format.header();
        let wanted = channels.positions(&header)?;
        let contents = format.contents(&wanted)?;
        let channels = pick(&header.channels, &wanted);
        let mut source = contents.samples;
        let mut missing = vec![Vec::new(); channels.len()];
        if !contents.is_verified {
            missing = missing::find(&source, &channels)?;
            source = Arc::new(Filled(source));
        }
        let samples = checked(channels, source).held_if_short()?;
        Ok(Self {
            missing,
            start: contents.start,
            annotations: contents.annotations,
            pieces: [vec![Piece::default()], contents.pieces].concat(),
            subject: contents.subject,
            notes: contents.notes,
            is_verified: samples.known_lengths().is_some_and(|lengths| !lengths.contains(&0)),
            ..Self::of(samples)
        })
    }

    fn of(samples: Multichannel) -> Self {
        Self {
            channels: samples.split(),
            missing: vec![Vec::new(); samples.channels().len()],
            start: None,
            samples,
            annotations: Vec::new(),
            pieces: vec![Piece::default()],
            subject: None,
            notes: Vec::new(),
            is_verified: false,
        }
    }

    /// The same recording, made so that reading a part of it costs only that part. Long audio is
    /// decoded into a temporary file for that.
    pub fn for_many_parts(mut self, is_packed: bool) -> Result<Self, Error> {
        if !self.samples.is_held() && (is_packed || self.samples.known_lengths().is_none()) {
            self.samples = spool::spooled(&self.samples)?;
            self.channels = self.samples.split();
        }
        Ok(self)
    }

    /// What was recorded within `seconds`. Its times, and its annotations', stay as they are.
    pub fn part(&self, seconds: Range<f64>) -> Result<Self, Error> {
        let [from, to] =
            [seconds.start, seconds.end].map(|time| Piece::offset_of(&self.pieces, time));
        let first = Piece { start: Piece::time_of(&self.pieces, from), offset: 0.0 };
        let later = self.pieces.iter().filter(|piece| from < piece.offset && piece.offset < to);
        let later = later.map(|&piece| Piece { offset: piece.offset - from, ..piece });
        let within = |spans: &Vec<Range<f64>>| {
            let clipped =
                spans.iter().map(|span| span.start.max(from) - from..span.end.min(to) - from);
            clipped.filter(|span| !span.is_empty()).collect()
        };
        let touches = |annotation: &&Annotation| {
            annotation.onset < seconds.end
                && annotation.onset + annotation.duration >= seconds.start
        };
        Ok(Self {
            annotations: self.annotations.iter().filter(touches).cloned().collect(),
            pieces: [first].into_iter().chain(later).collect(),
            missing: self.missing.iter().map(within).collect(),
            start: self.start,
            subject: self.subject.clone(),
            notes: self.notes.clone(),
            ..Self::of(self.samples.part(from..to)?)
        })
    }

    /// Fails if any sample cannot be read. That takes a pass, unless the format rules it out.
    pub fn verify(&self) -> Result<(), Error> {
        if !self.is_verified {
            self.samples.for_each_block(|_| {})?;
        }
        Ok(())
    }
}

/// Reads as little of the file as its format allows. `rate` is used if the file states no rate.
pub fn read_header(bytes: &Arc<dyn Bytes>, rate: Option<f64>) -> Result<Header, Error> {
    Ok(match OpenFile::new(bytes, rate)? {
        OpenFile::Audio((layout, _)) => layout.header(),
        OpenFile::Biosignal(format) => format.header(),
    })
}

/// A recording's samples alone, end to end. Unlike [`Recording::open`], this does not search the
/// file for annotations and gaps, so a [part](Multichannel::part) of it costs only that part.
pub fn open_samples(
    bytes: &Arc<dyn Bytes>,
    channels: Channels<'_>,
    rate: Option<f64>,
) -> Result<Multichannel, Error> {
    match OpenFile::new(bytes, rate)? {
        OpenFile::Audio(audio) => open_audio(bytes, audio, channels, &mut Vec::new()),
        OpenFile::Biosignal(format) => {
            let header = format.header();
            let wanted = channels.positions(&header)?;
            Ok(checked(pick(&header.channels, &wanted), Arc::new(Filled(format.samples(&wanted)?))))
        }
    }
}

/// Lists every file that is read when this one is opened, starting with the file itself.
pub fn files_of(bytes: &Arc<dyn Bytes>) -> Vec<Arc<dyn Bytes>> {
    let mut files = vec![bytes.clone()];
    if has_ending(&bytes.name(), &["hea"])
        && let Ok(record) = Wfdb::open(bytes.clone())
    {
        files.extend(record.files());
    }
    if has_ending(&bytes.name(), &["vhdr"])
        && let Ok(recording) = BrainVision::open(bytes)
    {
        files.extend(recording.files());
    }
    files
}

/// A file whose format is known, and whose header has been read.
enum OpenFile {
    Audio(audio::Opened),
    Biosignal(Box<dyn Format>),
}

impl OpenFile {
    fn new(bytes: &Arc<dyn Bytes>, rate: Option<f64>) -> Result<Self, Error> {
        if let Some(decoded) = bytes.clone().decoded() {
            return Ok(Self::Biosignal(Box::new(decoded)));
        }
        let start = read_start(bytes, 512)?;
        let name = bytes.name();
        let starts_as_edf = start.starts_with(b"0       ") || start.starts_with(b"\xffBIOSEMI");
        let format: Box<dyn Format> = if start.is_empty() {
            return Err(Error::Empty);
        } else if start.starts_with(LFS_MARK) {
            return Err(Error::LfsPointer);
        } else if start.starts_with(b"\x93NUMPY") {
            npy::open(bytes.clone(), rate)?
        } else if let Some(refusal) = names::foreign(&name) {
            return Err(refusal);
        } else if is_bundle_name(&name) {
            Box::new(Arc::new(bundle::open(bytes, rate)?))
        } else if has_ending(&name, &["vhdr"]) {
            Box::new(BrainVision::open(bytes)?)
        } else if has_ending(&name, &["hea"]) {
            Box::new(Wfdb::open(bytes.clone())?)
        } else if is_table_name(&name) {
            Box::new(Text::open(bytes.clone(), rate)?)
        } else if starts_as_edf {
            Box::new(Edf::open(bytes.clone())?)
        } else if has_ending(&name, &["dat", "atr"]) {
            return Err(Error::PartOfRecord("hea"));
        } else if has_ending(&name, &["eeg", "vmrk"]) {
            return Err(Error::PartOfRecord("vhdr"));
        } else if has_ending(&name, &["edf", "bdf", "rec"]) {
            return Err(Error::malformed("it does not start as EDF or BDF does"));
        } else {
            let claims_to_be_audio = is_recording_name(&name) || start.starts_with(b"RIF");
            return match audio::open(bytes) {
                Ok(audio) => Ok(Self::Audio(audio)),
                Err(error) if claims_to_be_audio || matches!(error, Error::Io(_)) => Err(error),
                Err(_) => Err(Error::UnknownFormat),
            };
        };
        Ok(Self::Biosignal(format))
    }
}

fn open_audio(
    bytes: &Arc<dyn Bytes>,
    audio: audio::Opened,
    channels: Channels<'_>,
    notes: &mut Vec<String>,
) -> Result<Multichannel, Error> {
    let (layout, _) = audio;
    if channels == Channels::Average {
        let channel = ChannelInfo::new(ChannelInfo::MIX, layout.rate.into());
        let mix = if layout.channels > 1 { sound::safe_mix(bytes)? } else { Mix::Mean };
        if mix != Mix::Mean {
            notes.push(sound::CANCELLING_NOTE.into());
        }
        return sound::samples(bytes, audio, vec![mix], vec![channel]);
    }
    let header = layout.header();
    let wanted = channels.positions(&header)?;
    let mixes = wanted.iter().copied().map(Mix::Only).collect();
    sound::samples(bytes, audio, mixes, pick(&header.channels, &wanted))
}
