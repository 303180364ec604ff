//! A signal that is read as it comes, from a pipe or a port.

use std::io::{Cursor, Read};

use dsp_core::Header;

use crate::arrival::{Arrival, Arriving, Flow};
use crate::{Error, RawPcm, audio, text};

/// Enough of the start to tell WAV from anything else.
const SIGNATURE_BYTES: u64 = 12;

/// WAV, raw PCM or delimited rows. It never waits for more bytes than make one frame, except for a header.
///
/// ```
/// use signal_io::{Arrival, Pipe};
///
/// let bytes: &[u8] = &[0x00, 0x40, 0x00, 0xE0];
/// let mut pipe = Pipe::open(bytes, Some("s16le".parse()?), Some(8000.0))?;
/// assert_eq!(pipe.read()?, Some(Arrival::Frames(vec![0.5, -0.25])));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Pipe {
    /// The channels.
    pub header: Header,
    /// What was left out or assumed. Reading adds more notes, so remove those that you have shown.
    pub notes: Vec<String>,
    format: Box<dyn Arriving>,
}

impl Pipe {
    /// Reads the header. `raw` is the format of samples that have none, and `rate` is used if the input states no rate.
    pub fn open(
        mut input: impl Read + Send + Sync + 'static,
        raw: Option<RawPcm>,
        rate: Option<f64>,
    ) -> Result<Self, Error> {
        let mut start = Vec::new();
        input.by_ref().take(SIGNATURE_BYTES).read_to_end(&mut start)?;
        if start.is_empty() {
            return Err(Error::Empty);
        }
        let is_wav = start.ends_with(b"WAVE");
        let input: Flow = Box::new(Cursor::new(start).chain(input));
        let mut notes = Vec::new();
        let (header, format) = if is_wav {
            audio::piped_wav(input)?
        } else if let Some(raw) = raw {
            audio::piped_raw(input, raw, rate.ok_or(Error::NoRate)?)?
        } else {
            text::piped(input, rate, &mut notes)?
        };
        Ok(Self { header, notes, format })
    }

    /// Waits for the next frames or gap. Gives `None` once the input has closed.
    pub fn read(&mut self) -> Result<Option<Arrival>, Error> {
        self.format.next(&mut self.notes)
    }
}

impl std::fmt::Debug for Pipe {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pipe").field("header", &self.header).finish_non_exhaustive()
    }
}
