//! From samples to pooled hidden layers.

mod encoder;
mod hub;
mod pooling;
mod rows;
mod weights;

use dsp_core::{Error, Extractor, Framing, MelBank, Source, Spectrogram, mean_over_pieces};
use encoder::Encoder;
use pooling::Pooling;
use weights::Weights;

use crate::{Frames, RATE, WhisperSettings};

const NFFT: usize = 400;
const HOP: usize = 160;
/// With its remainder, a piece stays within the 30 s that the encoder has positions for.
const PIECE_SAMPLES: usize = 20 * 16_000;
/// For [`Frames::Speech`], this much silence goes on each side. The encoder was trained on speech
/// between silences, and treats a clip that has none differently.
const SILENT_SAMPLES: usize = 4800;
/// Mel bands are floored this many powers of ten under the strongest.
const RANGE_DECADES: f32 = 8.0;
/// A mel band's power counts as at least this.
const MIN_POWER: f32 = 1e-10;

pub(crate) struct Whisper {
    spectrogram: Spectrogram,
    bank: MelBank,
    encoder: Encoder,
    layers: Vec<usize>,
    spread: bool,
    frames: Frames,
    checksum: String,
}

impl Whisper {
    pub(crate) fn load(settings: &WhisperSettings) -> Result<Self, Error> {
        let (mut weights, config) = Weights::open(settings)?;
        settings.check_layers(Some(config.encoder_layers))?;
        let layers = settings.layers.clone();
        let depth = layers[layers.len() - 1];
        Ok(Self {
            spectrogram: Spectrogram::new(Framing::new(NFFT, HOP)?, NFFT)?,
            bank: MelBank::new(config.num_mel_bins, NFFT, RATE)?,
            encoder: Encoder::load(&mut weights, &config, depth)?,
            checksum: weights.checksum(),
            spread: settings.spread,
            frames: settings.frames,
            layers,
        })
    }

    /// The common logarithm of each mel band's power, frame after frame, as Whisper's own front end
    /// has it but with no padding to 30 s. There must be a frame's worth of samples.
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

    /// The chosen layers' outputs for one piece, pooled over time.
    fn pooled_layers(&self, samples: &[f64]) -> Result<Vec<f64>, Error> {
        if samples.len() < NFFT {
            return Err(Error::TooShort { samples: samples.len(), needed: NFFT });
        }
        if samples.iter().all(|&sample| sample == samples[0]) {
            return Err(Error::Flat);
        }
        let silence = vec![dsp_core::mean(samples); self.silent_samples()];
        let log_mel = self.log_mel(&[&silence[..], samples, &silence].concat());
        let pooling = Pooling::new(self.frames, &log_mel, self.encoder.bands);
        let mut values = Vec::new();
        let pool = |layer: usize, states: &[f32]| {
            if self.layers.contains(&layer) {
                let (means, deviations) = pooling.means_and_deviations(states, self.encoder.width);
                values.extend(means);
                if self.spread {
                    values.extend(deviations);
                }
            }
        };
        // Whisper's fixed rescaling, to about −1 to 1.
        let input = log_mel.iter().map(|level| (level + 4.0) / 4.0).collect();
        self.encoder.run(input, pool).map_err(|error| Error::Source(error.into()))?;
        Ok(values)
    }

    fn silent_samples(&self) -> usize {
        if self.frames == Frames::Speech { SILENT_SAMPLES } else { 0 }
    }

    fn measures(&self) -> &[&str] {
        if self.spread { &["mean", "std"] } else { &["mean"] }
    }
}

impl Extractor for Whisper {
    fn columns(&self) -> Vec<String> {
        let mut columns = Vec::new();
        for layer in &self.layers {
            for measure in self.measures() {
                for unit in 0..self.encoder.width {
                    columns.push(format!("whisper.layer{layer}.{measure}.{unit}"));
                }
            }
        }
        columns
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        signal.require_rate(RATE)?;
        mean_over_pieces(signal, PIECE_SAMPLES - 2 * self.silent_samples(), |samples| {
            Ok((self.pooled_layers(samples)?, samples.len() as f64))
        })
    }

    fn fingerprint(&self) -> Option<String> {
        Some(self.checksum.clone())
    }
}
