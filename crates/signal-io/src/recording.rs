//! A file of any format, as channels and annotations.

use std::sync::Arc;

use dsp_core::{Annotation, Channel, ChannelInfo, Header, Multichannel, Piece};

use crate::bytes::{LFS_MARK, read_start};
use crate::checked::checked;
use crate::edf::Edf;
use crate::format::{Format, header_of, pick};
use crate::npy::Npy;
use crate::sound::{self, Mix};
use crate::text::Text;
use crate::wfdb::Wfdb;
use crate::{Bytes, Error, audio, has_ending, is_table_name};

/// What to do with a file of several channels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Channels<'a> {
    /// Mix an audio file's into one. A biosignal's stay apart.
    Average,
    /// Keep them apart.
    Separate,
    /// Keep these apart, in this order, and leave the rest. See [`Header::find`].
    Named(&'a [String]),
}

impl Channels<'_> {
    fn positions(self, header: &Header) -> Result<Vec<usize>, Error> {
        let Self::Named(names) = self else { return Ok((0..header.channels.len()).collect()) };
        let missing =
            |name: &String| Error::NoChannel { name: name.clone(), known: header.names() };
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
    /// Who was recorded, if it has a column that says so.
    pub subject: Option<String>,
    /// What was left out or assumed in reading it.
    pub notes: Vec<String>,
    is_verified: bool,
}

impl Recording {
    /// Opens a recording. `rate` serves a file that states none. A short one is read at once.
    /// A fault late in a long one comes to light when its samples are read.
    pub fn open(
        bytes: Arc<dyn Bytes>,
        channels: Channels<'_>,
        rate: Option<f64>,
    ) -> Result<Self, Error> {
        let format = match Opened::new(&bytes, rate)? {
            Opened::Audio(audio) => return Ok(Self::of(open_audio(&bytes, audio, channels)?)),
            Opened::Biosignal(format) => format,
        };
        let header = format.header();
        let wanted = channels.positions(&header)?;
        let contents = format.contents(&wanted)?;
        let samples = checked(pick(&header.channels, &wanted), contents.samples).held_if_short()?;
        Ok(Self {
            annotations: contents.annotations,
            pieces: [vec![Piece::default()], contents.pieces].concat(),
            subject: contents.subject,
            notes: contents.notes,
            is_verified: contents.is_verified,
            ..Self::of(samples)
        })
    }

    fn of(samples: Multichannel) -> Self {
        Self {
            channels: samples.split(),
            samples,
            annotations: Vec::new(),
            pieces: vec![Piece::default()],
            subject: None,
            notes: Vec::new(),
            is_verified: false,
        }
    }

    /// Fails if any sample cannot be read. That takes a pass, unless the format rules it out.
    pub fn verify(&self) -> Result<(), Error> {
        if !self.is_verified {
            self.samples.for_each_block(|_| {})?;
        }
        Ok(())
    }
}

/// Reads as little of the file as its format allows. `rate` serves a file that states none.
pub fn read_header(bytes: &Arc<dyn Bytes>, rate: Option<f64>) -> Result<Header, Error> {
    Ok(match Opened::new(bytes, rate)? {
        Opened::Audio((layout, _)) => audio_header(layout),
        Opened::Biosignal(format) => format.header(),
    })
}

/// A recording's samples alone, end to end. Unlike [`Recording::open`], this does not search the
/// file for annotations and gaps, so a [part](Multichannel::part) of it costs only that part.
pub fn open_samples(
    bytes: &Arc<dyn Bytes>,
    channels: Channels<'_>,
    rate: Option<f64>,
) -> Result<Multichannel, Error> {
    match Opened::new(bytes, rate)? {
        Opened::Audio(audio) => open_audio(bytes, audio, channels),
        Opened::Biosignal(format) => {
            let header = format.header();
            let wanted = channels.positions(&header)?;
            Ok(checked(pick(&header.channels, &wanted), format.samples(&wanted)?))
        }
    }
}

/// Every file that opening this one reads, itself first.
pub fn files_of(bytes: &Arc<dyn Bytes>) -> Vec<Arc<dyn Bytes>> {
    let mut files = vec![bytes.clone()];
    if has_ending(&bytes.name(), &["hea"])
        && let Ok(record) = Wfdb::open(bytes.clone())
    {
        files.extend(record.files());
    }
    files
}

/// A file whose format is known, and whose header has been read.
enum Opened {
    Audio(audio::Opened),
    Biosignal(Box<dyn Format>),
}

impl Opened {
    fn new(bytes: &Arc<dyn Bytes>, rate: Option<f64>) -> Result<Self, Error> {
        if let Some(decoded) = bytes.clone().decoded() {
            return Ok(Self::Biosignal(Box::new(decoded)));
        }
        let start = read_start(bytes, 32)?;
        let name = bytes.name();
        let starts_as_edf = start.starts_with(b"0       ") || start.starts_with(b"\xffBIOSEMI");
        let format: Box<dyn Format> = if start.is_empty() {
            return Err(Error::Empty);
        } else if start.starts_with(LFS_MARK) {
            return Err(Error::LfsPointer);
        } else if start.starts_with(b"\x93NUMPY") {
            Box::new(Npy::open(bytes.clone(), rate)?)
        } else if has_ending(&name, &["hea"]) {
            Box::new(Wfdb::open(bytes.clone())?)
        } else if is_table_name(&name) {
            Box::new(Text::open(bytes.clone(), rate)?)
        } else if starts_as_edf {
            Box::new(Edf::open(bytes.clone())?)
        } else if has_ending(&name, &["dat", "atr"]) {
            return Err(Error::PartOfRecord);
        } else if has_ending(&name, &["edf", "bdf"]) {
            return Err(Error::malformed("it does not start as EDF or BDF does"));
        } else {
            return audio::open(bytes).map(Self::Audio);
        };
        Ok(Self::Biosignal(format))
    }
}

fn audio_header(layout: audio::Layout) -> Header {
    let channels = vec![ChannelInfo::new("", layout.rate.into()); layout.channels];
    Header { is_audio: true, ..header_of(channels) }
}

fn open_audio(
    bytes: &Arc<dyn Bytes>,
    audio: audio::Opened,
    channels: Channels<'_>,
) -> Result<Multichannel, Error> {
    let (layout, _) = audio;
    if channels == Channels::Average {
        let mix = ChannelInfo::new(ChannelInfo::MIX, layout.rate.into());
        return sound::samples(bytes, audio, vec![Mix::Mean], vec![mix]);
    }
    let header = audio_header(layout);
    let wanted = channels.positions(&header)?;
    let mixes = wanted.iter().copied().map(Mix::Only).collect();
    sound::samples(bytes, audio, mixes, pick(&header.channels, &wanted))
}
