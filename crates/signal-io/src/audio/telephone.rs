//! Sound as a telephone keeps it: one byte for each sample, by G.711's µ-law, in a WAV file.

use audio_codec_algorithms::encode_ulaw;

/// WAV's code for µ-law.
const MU_LAW: u16 = 7;

/// Samples that are gathered a block at a time, for a small WAV file that any browser plays.
#[derive(Debug, Clone, Default)]
pub struct TelephoneWav {
    codes: Vec<u8>,
}

impl TelephoneWav {
    /// The rate that the samples must have, in Hz.
    pub const RATE: u32 = 8000;

    /// Adds samples whose full scale is ±1.
    pub fn extend(&mut self, samples: &[f64]) {
        self.codes.extend(samples.iter().map(|sample| encode_ulaw((sample * 32768.0) as i16)));
    }

    /// The file. Its sizes can count six days of sound.
    pub fn into_bytes(mut self) -> Vec<u8> {
        // A chunk has an even length.
        self.codes.truncate(self.codes.len() & !1);
        let [channels, bytes_in_frame, bits, extra_bytes] = [1u16, 1, 8, 0].map(u16::to_le_bytes);
        let rate = Self::RATE.to_le_bytes();
        let format: [&[u8]; 7] =
            [&MU_LAW.to_le_bytes(), &channels, &rate, &rate, &bytes_in_frame, &bits, &extra_bytes];
        let count = (self.codes.len() as u32).to_le_bytes();
        let chunks =
            [chunk(b"fmt ", &format), chunk(b"fact", &[&count]), chunk(b"data", &[&self.codes])];
        chunk(b"RIFF", &[b"WAVE", &chunks[0], &chunks[1], &chunks[2]])
    }
}

fn chunk(name: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let size = (parts.iter().map(|part| part.len()).sum::<usize>() as u32).to_le_bytes();
    [&[&name[..], &size], parts].concat().concat()
}
