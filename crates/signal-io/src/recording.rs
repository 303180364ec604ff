//! A file of any format, as channels and annotations.

use std::ops::Range;
use std::sync::Arc;

use dsp_core::{Annotation, Channel, Multichannel, Piece};

use crate::checked::checked;
use crate::missing::{self, Filled};
use crate::open::{OpenFile, open_audio};
use crate::{Bytes, Channels, Error, Moment, spool};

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
        let file = match OpenFile::new(&bytes, rate)? {
            OpenFile::Audio(audio) => {
                let mut notes = Vec::new();
                let samples = open_audio(&bytes, audio, channels, &mut notes)?;
                return Ok(Self { notes, ..Self::of(samples) });
            }
            OpenFile::Biosignal(file) => file,
        };
        let leads = channels.leads(&file.header)?;
        let contents = file.contents(&leads)?;
        let channels = file.describe(&leads);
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
