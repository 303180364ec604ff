//! Uncompressed samples, as described by the `WAVEFORMATEX` record that WAV and AVI share.

use audio_codec_algorithms::{decode_alaw, decode_ulaw};

use super::Layout;
use super::riff::Riff;
use crate::Error;

/// Bytes of the record that are read, enough for the extensible form's format code.
pub(super) const RECORD_BYTES: usize = 26;
pub(super) const READ_BYTES: u64 = 32 * 1024;

// Byte offsets of the record's fields.
const FORMAT_CODE_AT: usize = 0;
const CHANNELS_AT: usize = 2;
const RATE_AT: usize = 4;
const BLOCK_ALIGN_AT: usize = 12;
const BITS_AT: usize = 14;
const VALID_BITS_AT: usize = 18;
const SUBFORMAT_AT: usize = 24;

// Format codes.
const INTEGER: u16 = 1;
const FLOAT: u16 = 3;
const A_LAW: u16 = 6;
const MU_LAW: u16 = 7;
const EXTENSIBLE: u16 = 0xFFFE;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    U8,
    I16,
    I24,
    /// 24 bits in the low end of four bytes, as ALSA's recorder writes.
    I24Low,
    /// 24 bits in the high end of four bytes, as the extensible form requires.
    I24High,
    I32,
    I64,
    F32,
    F64,
    ALaw,
    MuLaw,
}

/// Turns bytes into samples. A frame may be split between two reads.
pub(super) struct Pcm {
    pub(super) layout: Layout,
    frame_bytes: usize,
    encoding: Encoding,
    /// Bytes that have been read but do not yet make a whole frame.
    pending: Vec<u8>,
}

/// The record's format code.
fn format_code(record: &[u8; RECORD_BYTES]) -> u16 {
    let code = field(record, FORMAT_CODE_AT);
    if code == EXTENSIBLE { field(record, SUBFORMAT_AT) } else { code }
}

fn codec_name(format_code: u16) -> String {
    match format_code {
        0x02 | 0x11 => "ADPCM".into(),
        0x31 => "GSM".into(),
        0x50 | 0x55 => "MP3".into(),
        0xFF => "AAC".into(),
        0x2000 => "AC-3".into(),
        _ => format!("format {format_code:#06x}"),
    }
}

/// The 16-bit field at a byte offset.
fn field(record: &[u8; RECORD_BYTES], at: usize) -> u16 {
    u16::from_le_bytes([record[at], record[at + 1]])
}

impl Pcm {
    /// `container` names the file's format in a refusal.
    pub(super) fn new(record: &[u8; RECORD_BYTES], container: &str) -> Result<Self, Error> {
        let code = format_code(record);
        if ![INTEGER, FLOAT, A_LAW, MU_LAW].contains(&code) {
            let codec = codec_name(code);
            return Err(Error::Unsupported(format!("compressed audio ({codec}) in {container}")));
        }
        let rate = u32::from(field(record, RATE_AT)) | u32::from(field(record, RATE_AT + 2)) << 16;
        let layout = Layout::new(rate, field(record, CHANNELS_AT).into())?;
        let block_align = usize::from(field(record, BLOCK_ALIGN_AT));
        let bits = field(record, BITS_AT);
        let is_extensible = field(record, FORMAT_CODE_AT) == EXTENSIBLE;
        let valid_bits = is_extensible.then(|| field(record, VALID_BITS_AT));

        let is_padded_24 = bits == 24 && block_align == 4 * layout.channels;
        let sample_bytes = if is_padded_24 { 4 } else { usize::from(bits.div_ceil(8)) };
        let encoding = match (code, sample_bytes) {
            (INTEGER, 1) => Encoding::U8,
            (INTEGER, 2) => Encoding::I16,
            (INTEGER, 3) => Encoding::I24,
            (INTEGER, 4) if is_padded_24 => Encoding::I24Low,
            (INTEGER, 4) if valid_bits == Some(24) => Encoding::I24High,
            (INTEGER, 4) => Encoding::I32,
            (INTEGER, 8) => Encoding::I64,
            (FLOAT, 4) if !is_padded_24 => Encoding::F32,
            (FLOAT, 8) => Encoding::F64,
            (A_LAW, 1) => Encoding::ALaw,
            (MU_LAW, 1) => Encoding::MuLaw,
            _ => return Err(Error::Unsupported(format!("{bits}-bit audio in {container}"))),
        };
        Ok(Self::of(layout, encoding, sample_bytes))
    }

    pub(super) fn of(layout: Layout, encoding: Encoding, sample_bytes: usize) -> Self {
        Self { layout, frame_bytes: sample_bytes * layout.channels, encoding, pending: Vec::new() }
    }

    /// Whether the bytes so far end within a frame.
    pub(super) fn is_within_frame(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Takes some bytes, and replaces the contents of `out` with the frames that they complete.
    pub(super) fn push(&mut self, bytes: &[u8], out: &mut Vec<f64>) -> Result<(), Error> {
        self.pending.extend_from_slice(bytes);
        self.decode_pending(out)
    }

    /// Reads some of the `left` bytes, and replaces the contents of `out` with their samples.
    pub(super) fn read(
        &mut self,
        riff: &mut Riff,
        left: &mut u64,
        out: &mut Vec<f64>,
    ) -> Result<(), Error> {
        let start = self.pending.len();
        let count = READ_BYTES.min(*left);
        self.pending.resize(start + count as usize, 0);
        riff.read(&mut self.pending[start..])?;
        *left -= count;
        self.decode_pending(out)
    }

    fn decode_pending(&mut self, out: &mut Vec<f64>) -> Result<(), Error> {
        let whole_frame_bytes = self.pending.len() / self.frame_bytes * self.frame_bytes;
        out.clear();
        self.encoding.decode(&self.pending[..whole_frame_bytes], out)?;
        self.pending.drain(..whole_frame_bytes);
        Ok(())
    }
}

impl Encoding {
    fn decode(self, bytes: &[u8], out: &mut Vec<f64>) -> Result<(), Error> {
        /// Appends a sample for every `N` bytes.
        fn each<const N: usize>(
            bytes: &[u8],
            out: &mut Vec<f64>,
            convert: impl Fn([u8; N]) -> f64,
        ) {
            out.extend(bytes.as_chunks().0.iter().copied().map(convert));
        }
        let from_16 = |value: i16| f64::from(value) / 32_768.0;
        let from_32 = |bytes| f64::from(i32::from_le_bytes(bytes)) / 2_147_483_648.0;
        match self {
            Self::U8 => each(bytes, out, |[a]| (f64::from(a) - 128.0) / 128.0),
            Self::I16 => each(bytes, out, |b| from_16(i16::from_le_bytes(b))),
            Self::I24 => each(bytes, out, |[a, b, c]| from_32([0, a, b, c])),
            Self::I24Low => each(bytes, out, |[a, b, c, _]| from_32([0, a, b, c])),
            Self::I24High if bytes.iter().step_by(4).any(|&spare| spare != 0) => {
                return Err(Error::malformed("its 24-bit samples spill into their padding"));
            }
            Self::I24High | Self::I32 => each(bytes, out, from_32),
            Self::I64 => each(bytes, out, |b| i64::from_le_bytes(b) as f64 / -(i64::MIN as f64)),
            Self::F32 => each(bytes, out, |b| f32::from_le_bytes(b).into()),
            Self::F64 => each(bytes, out, f64::from_le_bytes),
            Self::ALaw => each(bytes, out, |[a]| from_16(decode_alaw(a))),
            Self::MuLaw => each(bytes, out, |[a]| from_16(decode_ulaw(a))),
        }
        Ok(())
    }
}
