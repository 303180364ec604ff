//! Whisper's mel spectrogram, with no padding to 30 s.

use dsp_core::{Error, Framing, MelBank, Spectrogram};

use crate::RATE;
use crate::embedding::Heard;
use crate::layers::Matrix;

pub(super) const NFFT: usize = 400;
const HOP: usize = 160;
/// Each of the encoder's frames stands for this many of the spectrogram's.
pub(super) const STRIDE: usize = 2;
/// Mel bands are floored this many powers of ten under the strongest.
const RANGE_DECADES: f32 = 8.0;
/// A mel band's power counts as at least this.
const MIN_POWER: f32 = 1e-10;

pub(super) struct FrontEnd {
    spectrogram: Spectrogram,
    bank: MelBank,
    bands: usize,
}

impl FrontEnd {
    pub(super) fn new(bands: usize) -> Result<Self, Error> {
        Ok(Self {
            spectrogram: Spectrogram::new(Framing::new(NFFT, HOP)?, NFFT)?,
            bank: MelBank::new(bands, NFFT, RATE)?,
            bands,
        })
    }

    /// There must be a frame's worth of samples.
    pub(super) fn hear(&self, samples: &[f64]) -> Heard {
        let log_mel = self.log_mel(samples);
        let level_db = |frames: &[f32]| {
            dsp_core::decibels(frames.iter().map(|&level| 10f64.powf(level.into())).sum::<f64>())
        };
        // Whisper's fixed rescaling, to about −1 to 1.
        let input = log_mel.iter().map(|level| (level + 4.0) / 4.0).collect();
        Heard {
            input: Matrix::new(input, self.bands),
            levels_db: log_mel.chunks(STRIDE * self.bands).map(level_db).collect(),
        }
    }

    /// The common logarithm of each mel band's power, frame after frame.
    fn log_mel(&self, samples: &[f64]) -> Vec<f32> {
        let count = samples.len();
        // Half a frame is mirrored at each end, without repeating the end sample.
        let before = (1..=NFFT / 2).rev();
        let after = (count - 1 - NFFT / 2..count - 1).rev();
        let reflected = before.chain(0..count).chain(after);
        let padded: Vec<f32> = reflected.map(|n| samples[n] as f32).collect();
        let mut levels = Vec::new();
        // Whisper drops the last frame.
        self.spectrogram.for_each(&padded[..padded.len() - HOP], |power| {
            levels.extend(self.bank.apply(power).map(|band| band.max(MIN_POWER).log10()));
        });
        let floor = levels.iter().copied().fold(f32::MIN, f32::max) - RANGE_DECADES;
        levels.into_iter().map(|level| level.max(floor)).collect()
    }
}
