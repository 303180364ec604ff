//! From samples to pooled hidden layers.

mod encoder;
mod rows;
mod weights;

use dsp_core::{Error, Extractor, Framing, MelBank, Source, Spectrogram, mean_over_pieces};
use encoder::Encoder;
use weights::Weights;

use crate::WhisperSettings;

const RATE: f64 = 16_000.0;
const NFFT: usize = 400;
const HOP: usize = 160;
/// With its remainder, a piece stays within the 30 s that the encoder has positions for.
const PIECE: usize = 20 * 16_000;
/// Mel bands are floored this many powers of ten under the strongest.
const RANGE: f32 = 8.0;

pub(crate) struct Whisper {
    spectrogram: Spectrogram,
    bank: MelBank,
    encoder: Encoder,
    layers: Vec<usize>,
    spread: bool,
    checksum: String,
}

impl Whisper {
    pub(crate) fn load(settings: &WhisperSettings) -> Result<Self, Error> {
        let (mut weights, config) = Weights::open(settings)?;
        let (layers, most) = (settings.layers.clone(), config.encoder_layers);
        let valid = layers.is_sorted_by(|a, b| a < b)
            && layers.first() >= Some(&1)
            && layers.last() <= Some(&most);
        Error::require(
            valid,
            "layers",
            format_args!("{layers:?}"),
            format_args!("a rising list within 1 to {most}"),
        )?;
        Ok(Self {
            spectrogram: Spectrogram::new(Framing::new(NFFT, HOP)?, NFFT)?,
            bank: MelBank::new(config.num_mel_bins, NFFT, RATE)?,
            encoder: Encoder::load(&mut weights, &config, layers[layers.len() - 1])?,
            checksum: weights.checksum(),
            spread: settings.spread,
            layers,
        })
    }

    /// Frame after frame, as Whisper's own front end gives them, but with no padding to 30 s.
    fn log_mel(&self, samples: &[f64]) -> Result<Vec<f32>, Error> {
        let count = samples.len();
        if count < NFFT {
            return Err(Error::TooShort { samples: count, needed: NFFT });
        }
        if samples.iter().all(|&sample| sample == samples[0]) {
            return Err(Error::Flat);
        }
        let reflected =
            (1..=NFFT / 2).rev().chain(0..count).chain((count - 1 - NFFT / 2..count - 1).rev());
        let padded: Vec<f32> = reflected.map(|n| samples[n] as f32).collect();
        let mut levels = Vec::new();
        // Whisper drops the last frame.
        self.spectrogram.for_each(&padded[..padded.len() - HOP], |power| {
            levels.extend(self.bank.apply(power).map(|p| p.max(1e-10).log10()))
        });
        let top = levels.iter().copied().fold(f32::MIN, f32::max);
        Ok(levels.into_iter().map(|level| (level.max(top - RANGE) + 4.0) / 4.0).collect())
    }

    fn measures(&self) -> &[&str] {
        if self.spread { &["mean", "std"] } else { &["mean"] }
    }
}

impl Extractor for Whisper {
    fn columns(&self) -> Vec<String> {
        let groups = self
            .layers
            .iter()
            .flat_map(|layer| self.measures().iter().map(move |measure| (layer, measure)));
        groups
            .flat_map(|(layer, measure)| {
                (0..self.encoder.width)
                    .map(move |unit| format!("whisper.layer{layer}.{measure}.{unit}"))
            })
            .collect()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        signal.require_rate(RATE)?;
        mean_over_pieces(signal, PIECE, |samples| {
            let (mut values, width) = (Vec::new(), self.encoder.width);
            let pool = |layer: usize, states: &[f32]| {
                if self.layers.contains(&layer) {
                    values.extend(
                        moments(states, width).into_iter().take(self.measures().len()).flatten(),
                    );
                }
            };
            self.encoder
                .run(self.log_mel(samples)?, pool)
                .map_err(|error| Error::Source(error.into()))?;
            Ok((values, samples.len() as f64))
        })
    }

    fn fingerprint(&self) -> Option<String> {
        Some(self.checksum.clone())
    }
}

/// The mean and the standard deviation of each column.
fn moments(rows: &[f32], width: usize) -> [Vec<f64>; 2] {
    let ([mut means, mut squares], count) =
        ([vec![0.0; width], vec![0.0; width]], (rows.len() / width) as f64);
    for row in rows.chunks_exact(width) {
        for ((mean, square), &x) in means.iter_mut().zip(&mut squares).zip(row) {
            (*mean, *square) =
                (*mean + f64::from(x) / count, *square + f64::from(x).powi(2) / count);
        }
    }
    let deviations = squares
        .iter()
        .zip(&means)
        .map(|(square, mean)| (square - mean * mean).max(0.0).sqrt())
        .collect();
    [means, deviations]
}
