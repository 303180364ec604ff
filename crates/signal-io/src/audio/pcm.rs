//! Uncompressed samples, as described by the `WAVEFORMATEX` record that WAV and AVI share.

use audio_codec_algorithms::{decode_alaw, decode_ulaw};

use super::Layout;
use super::riff::Riff;
use crate::Error;

/// Bytes of the record that are read, enough for the extensible form's format code.
pub(super) const RECORD: usize = 26;
const READ_BYTES: u64 = 32 * 1024;

const INTEGER: u16 = 1;
const FLOAT: u16 = 3;
const A_LAW: u16 = 6;
const MU_LAW: u16 = 7;
const EXTENSIBLE: u16 = 0xFFFE;

#[derive(Debug, Clone, Copy)]
enum Encoding {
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
    pending: Vec<u8>,
}

/// The record's format code.
fn format_code(record: &[u8; RECORD]) -> u16 {
    let code = field(record, 0);
    if code == EXTENSIBLE { field(record, 24) } else { code }
}

fn field(record: &[u8; RECORD], at: usize) -> u16 {
    u16::from_le_bytes([record[at], record[at + 1]])
}

impl Pcm {
    /// `container` names the file's format in a refusal.
    pub(super) fn new(record: &[u8; RECORD], container: &str) -> Result<Self, Error> {
        let code = format_code(record);
        if ![INTEGER, FLOAT, A_LAW, MU_LAW].contains(&code) {
            let codec = match code {
                0x02 | 0x11 => "ADPCM".into(),
                0x31 => "GSM".into(),
                0x50 | 0x55 => "MP3".into(),
                0xFF => "AAC".into(),
                0x2000 => "AC-3".into(),
                _ => format!("format {code:#06x}"),
            };
            return Err(Error::Unsupported(format!("compressed audio ({codec}) in {container}")));
        }
        let rate = u32::from(field(record, 4)) | u32::from(field(record, 6)) << 16;
        let layout = Layout::new(rate, field(record, 2).into())?;
        let (block, bits) = (usize::from(field(record, 12)), field(record, 14));
        let valid_bits = (field(record, 0) == EXTENSIBLE).then(|| field(record, 18));

        let low_24 = bits == 24 && block == 4 * layout.channels;
        let width = if low_24 { 4 } else { usize::from(bits.div_ceil(8)) };
        let encoding = match (code, width) {
            (INTEGER, 1) => Encoding::U8,
            (INTEGER, 2) => Encoding::I16,
            (INTEGER, 3) => Encoding::I24,
            (INTEGER, 4) if low_24 => Encoding::I24Low,
            (INTEGER, 4) if valid_bits == Some(24) => Encoding::I24High,
            (INTEGER, 4) => Encoding::I32,
            (INTEGER, 8) => Encoding::I64,
            (FLOAT, 4) if !low_24 => Encoding::F32,
            (FLOAT, 8) => Encoding::F64,
            (A_LAW, 1) => Encoding::ALaw,
            (MU_LAW, 1) => Encoding::MuLaw,
            _ => return Err(Error::Unsupported(format!("{bits}-bit audio in {container}"))),
        };
        Ok(Self { layout, frame_bytes: width * layout.channels, encoding, pending: Vec::new() })
    }

    /// Reads some of the `left` bytes, and replaces the contents of `out` with their samples.
    pub(super) fn read(
        &mut self,
        riff: &mut Riff,
        left: &mut u64,
        out: &mut Vec<f64>,
    ) -> Result<(), Error> {
        let (start, count) = (self.pending.len(), READ_BYTES.min(*left));
        self.pending.resize(start + count as usize, 0);
        riff.read(&mut self.pending[start..])?;
        *left -= count;
        let whole = self.pending.len() / self.frame_bytes * self.frame_bytes;
        out.clear();
        self.encoding.decode(&self.pending[..whole], out)?;
        self.pending.drain(..whole);
        Ok(())
    }
}

impl Encoding {
    fn decode(self, bytes: &[u8], out: &mut Vec<f64>) -> Result<(), Error> {
        fn each<const N: usize>(bytes: &[u8], out: &mut Vec<f64>, to: impl Fn([u8; N]) -> f64) {
            out.extend(bytes.as_chunks().0.iter().copied().map(to));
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
