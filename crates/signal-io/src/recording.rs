//! A file of any format, as channels and annotations.

use std::sync::Arc;

use dsp_core::Annotation;

use crate::biosignal::{Format, distinct};
use crate::bytes::{LFS_MARK, read_start};
use crate::edf::Edf;
use crate::npy::Npy;
use crate::text::Text;
use crate::wfdb::Wfdb;
use crate::{Bytes, Channel, Error, audio, channel, has_ending, is_table_name};

/// What a file says of one channel.
#[derive(Debug, Clone, PartialEq)]
pub struct ChannelInfo {
    /// Its name, which no other channel has. Unnamed ones are `ch1`, `ch2` and so on.
    pub name: String,
    /// Samples a second.
    pub rate: f64,
    /// Its unit, if it states one. All voltages are given in `V`.
    pub unit: String,
}

/// What a file states before its samples.
#[derive(Debug, Clone, PartialEq)]
pub struct Header {
    /// Its channels. A file of annotations alone has none.
    pub channels: Vec<ChannelInfo>,
    /// Whether its format is one for sound.
    pub is_audio: bool,
}

enum Opened {
    Audio(audio::Opened),
    Biosignal(Box<dyn Format>),
}

impl Opened {
    fn new(bytes: &Arc<dyn Bytes>, rate: Option<f64>) -> Result<Self, Error> {
        if let Some(decoded) = bytes.clone().decoded() {
            return Ok(Self::Biosignal(Box::new(decoded)));
        }
        let (start, name) = (read_start(bytes, 32)?, bytes.name());
        let open = || bytes.clone().open();
        Ok(Self::Biosignal(match () {
            _ if start.is_empty() => return Err(Error::Empty),
            _ if start.starts_with(LFS_MARK) => return Err(Error::LfsPointer),
            _ if start.starts_with(b"\x93NUMPY") => Box::new(Npy::open(open()?.0, rate)?),
            _ if has_ending(&name, &["hea"]) => Box::new(Wfdb::open(bytes.clone())?),
            _ if is_table_name(&name) => Box::new(Text::open(bytes.clone(), rate)?),
            _ if start.starts_with(b"0       ") || start.starts_with(b"\xffBIOSEMI") => {
                let (input, length) = open()?;
                Box::new(Edf::open(input, length)?)
            }
            _ if has_ending(&name, &["dat", "atr"]) => {
                return Err(Error::Unreadable(
                    "it seems to be part of a WFDB record; give the .hea file".into(),
                ));
            }
            _ if has_ending(&name, &["edf", "bdf"]) => {
                return Err(Error::malformed("it does not start as EDF or BDF does"));
            }
            _ => return audio::open(bytes).map(Self::Audio),
        }))
    }

    fn header(&self) -> Header {
        match self {
            Self::Biosignal(format) => format.header(),
            Self::Audio((layout, _)) => {
                let channel = ChannelInfo {
                    name: String::new(),
                    rate: layout.rate.into(),
                    unit: String::new(),
                };
                Header { channels: distinct(vec![channel; layout.channels]), is_audio: true }
            }
        }
    }
}

impl Header {
    /// Reads as little of the file as its format allows. `rate` serves a file that states none.
    pub fn read(bytes: &Arc<dyn Bytes>, rate: Option<f64>) -> Result<Self, Error> {
        Ok(Opened::new(bytes, rate)?.header())
    }

    /// The position of the channel called `name`, in any case. `A|B` is A, or else B, and a `*`
    /// at the end stands for any ending. Alone, it stands for a file's only channel.
    pub fn find(&self, name: &str) -> Result<usize, Error> {
        let fits = |wanted: &str, own: &str| {
            let start = wanted
                .strip_suffix('*')
                .filter(|start| !start.is_empty() || self.channels.len() == 1);
            wanted == own || start.is_some_and(|start| own.starts_with(start))
        };
        let position = |wanted: &str| {
            self.channels
                .iter()
                .position(|own| fits(&wanted.trim().to_lowercase(), &own.name.to_lowercase()))
        };
        [name].into_iter().chain(name.split('|')).find_map(position).ok_or_else(|| {
            let known: Vec<&str> = self.channels.iter().map(|channel| &*channel.name).collect();
            Error::NoChannel { name: name.into(), known: known.join(", ") }
        })
    }
}

/// Every file that opening this one reads, itself first.
pub fn files_of(bytes: &Arc<dyn Bytes>) -> Vec<Arc<dyn Bytes>> {
    let record =
        has_ending(&bytes.name(), &["hea"]).then(|| Wfdb::open(bytes.clone()).ok()).flatten();
    [bytes.clone()].into_iter().chain(record.iter().flat_map(Wfdb::files)).collect()
}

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

/// A stretch of a recording with no gap in it. It lasts until the next one's samples begin.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Piece {
    /// When it was recorded, in seconds from the recording's start.
    pub start: f64,
    /// Where its samples start, in seconds of stored samples.
    pub offset: f64,
}

/// An open recording.
pub struct Recording {
    /// Its channels. A file of annotations alone has none.
    pub channels: Vec<Channel>,
    /// Its own annotations, or the runs in its column of labels.
    pub annotations: Vec<Annotation>,
    /// Its stretches: one, unless it has gaps.
    pub pieces: Vec<Piece>,
    /// Who was recorded, if it has a column that says so.
    pub subject: Option<String>,
    /// What was left out or assumed in reading it.
    pub notes: Vec<String>,
}

impl Recording {
    /// Opens a recording. `rate` serves a file that states none. Faults late in long audio come to
    /// light when a channel is read.
    pub fn open(
        bytes: Arc<dyn Bytes>,
        channels: Channels<'_>,
        rate: Option<f64>,
    ) -> Result<Self, Error> {
        let opened = Opened::new(&bytes, rate)?;
        let header = opened.header();
        let wanted: Vec<usize> = match channels {
            Channels::Named(names) => {
                names.iter().map(|name| header.find(name)).collect::<Result<_, _>>()?
            }
            _ => (0..header.channels.len()).collect(),
        };
        let infos = wanted.iter().map(|&index| header.channels[index].clone());
        let mut pieces = vec![Piece { start: 0.0, offset: 0.0 }];
        match opened {
            Opened::Audio(audio) => {
                let mixes = match channels {
                    Channels::Average => vec![(
                        None,
                        ChannelInfo { name: "mean".into(), ..header.channels[0].clone() },
                    )],
                    _ => wanted.iter().copied().map(Some).zip(infos).collect(),
                };
                Ok(Self {
                    channels: channel::of_audio(&bytes, audio, mixes)?,
                    annotations: Vec::new(),
                    pieces,
                    subject: None,
                    notes: Vec::new(),
                })
            }
            Opened::Biosignal(format) => {
                let contents = format.read(&wanted)?;
                let channel = |(info, samples): (ChannelInfo, _)| {
                    let name = info.name.clone();
                    Channel::held(info, samples).map_err(|cause| {
                        if wanted.len() == 1 {
                            cause
                        } else {
                            Error::InChannel { name, cause: Box::new(cause) }
                        }
                    })
                };
                pieces.extend(contents.pieces);
                let channels =
                    infos.zip(contents.samples).map(channel).collect::<Result<_, _>>()?;
                Ok(Self {
                    channels,
                    annotations: contents.annotations,
                    pieces,
                    subject: contents.subject,
                    notes: contents.notes,
                })
            }
        }
    }
}
