//! WAV and RF64. Symphonia reads neither RF64 nor every piped file, so only ADPCM goes to it.

use std::io::{Seek, Write};
use std::sync::Arc;

use dsp_core::{Signal, Source};

use super::pcm::Pcm;
use super::riff::Riff;
use super::{Decoder, Opened, compressed};
use crate::{Bytes, Error};

/// The format codes of Microsoft and IMA ADPCM.
const ADPCM: [u16; 2] = [0x02, 0x11];

/// The chunks that follow a file's samples take fewer bytes than this.
pub(super) const TRAILER_BYTES: u64 = 1 << 20;

struct Wav {
    riff: Riff,
    pcm: Pcm,
    /// Bytes of samples that are still unread.
    left: u64,
}

/// What a file's chunks say of the samples that follow.
pub(super) enum WavData {
    /// Plain samples, and the number of bytes that the header claims for them.
    Pcm(Pcm, u64),
    Adpcm,
}

pub(super) fn open(bytes: &Arc<dyn Bytes>, mut riff: Riff) -> Result<Opened, Error> {
    match read_header(&mut riff)? {
        WavData::Adpcm => compressed::open(bytes),
        WavData::Pcm(pcm, claimed) => {
            let left = data_size(claimed, riff.left())?;
            Ok((pcm.layout, Box::new(Wav { riff, pcm, left })))
        }
    }
}

/// Reads up to the first sample.
pub(super) fn read_header(riff: &mut Riff) -> Result<WavData, Error> {
    let file_header: [u8; 12] = riff.array()?;
    let was_piped = file_header[4..8] == [0xFF; 4];
    let mut pcm = None;
    let mut rf64_size = None;
    while let Some(chunk) = riff.next_chunk()? {
        match &chunk.id {
            b"ds64" => {
                // Two 64-bit sizes: the file's, then the samples'.
                let sizes = u128::from_le_bytes(riff.head(chunk)?);
                rf64_size = Some((sizes >> 64) as u64);
            }
            b"fmt " => {
                let record = riff.head(chunk)?;
                let format_code = u16::from_le_bytes([record[0], record[1]]);
                if ADPCM.contains(&format_code) {
                    if was_piped {
                        return Err(Error::Unsupported("ADPCM that was written to a pipe".into()));
                    }
                    return Ok(WavData::Adpcm);
                }
                pcm = Some(Pcm::new(&record, "WAV")?);
            }
            b"data" => {
                let pcm = pcm.ok_or_else(|| Error::malformed("no format precedes the samples"))?;
                return Ok(WavData::Pcm(pcm, rf64_size.unwrap_or(chunk.size)));
            }
            _ => riff.skip_chunk(chunk)?,
        }
    }
    Err(Error::CutOff)
}

/// Whether a claimed size may stand for an unknown one.
///
/// A program that writes to a pipe cannot go back to fill in the size. It leaves zero, or a
/// number near the largest that fits a signed or unsigned field.
pub(super) fn is_placeholder_size(claimed: u64) -> bool {
    matches!(claimed, 0 | 0x7FFF_0000..=0x8000_0000 | 0xFFFF_0000..=0xFFFF_FFFF | u64::MAX)
}

/// The number of bytes of samples.
fn data_size(claimed: u64, available: u64) -> Result<u64, Error> {
    // A size like a placeholder is a true one if no more than a few tags follow it.
    let is_borne_out = available.checked_sub(claimed).is_some_and(|rest| rest < TRAILER_BYTES);
    if matches!(claimed, 0 | 0xFFFF_FFFF) || is_placeholder_size(claimed) && !is_borne_out {
        Ok(available)
    } else if claimed <= available {
        Ok(claimed)
    } else {
        Err(Error::CutOff)
    }
}

impl Decoder for Wav {
    fn decode(&mut self, out: &mut Vec<f64>) -> Result<bool, Error> {
        if self.left == 0 {
            self.riff.finish()?;
            return Ok(false);
        }
        self.pcm.read(&mut self.riff, &mut self.left, out)?;
        Ok(true)
    }
}

/// Writes `signal` as mono 32-bit float WAV, at the nearest whole rate.
pub fn write_wav(signal: &Signal, out: impl Write + Seek) -> std::io::Result<()> {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: (signal.rate().round() as u32).clamp(1, super::MAX_RATE as u32),
        bits_per_sample: 32,
        sample_format: hound::SampleFormat::Float,
    };
    let write = || {
        let mut writer = hound::WavWriter::new(out, spec)?;
        for &sample in signal.samples() {
            writer.write_sample(sample as f32)?;
        }
        writer.finalize()
    };
    write().map_err(std::io::Error::other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_was_piped_is_read_past_its_placeholder_size() {
        // These are what SoX and arecord write.
        for claimed in [0x7FFF_F000, 0x8000_0000] {
            assert_eq!(data_size(claimed, 3 << 30).ok(), Some(3 << 30));
            assert_eq!(data_size(claimed, claimed + 200).ok(), Some(claimed));
        }
    }
}
