//! Kaldi's filter bank, scaled band by band over the clip, as w2v-BERT takes it.
//!
//! It works in `f64`. Processors' FFTs differ in their last bits, and those are then lost in the
//! rounding to `f32`.

use std::sync::Arc;

use dsp_core::{Error, Window, to_mel};
use realfft::RealToComplex;

use crate::RATE;
use crate::embedding::Heard;
use crate::layers::Matrix;

const FRAME: usize = 400;
const HOP: usize = 160;
const NFFT: usize = 512;
const BANDS: usize = 80;
const LOWEST_HZ: f64 = 20.0;
const PRE_EMPHASIS: f64 = 0.97;
/// Povey's window is Hann's to this power.
const WINDOW_POWER: f64 = 0.85;
/// Kaldi takes samples as 16-bit integers.
const FULL_SCALE: f64 = 32_768.0;
/// A band's power counts as at least this.
const MIN_POWER: f64 = f32::EPSILON as f64;
/// Added to a band's variance over time.
const LEAST_VARIANCE: f64 = 1e-7;
/// Each of the encoder's frames is this many of the spectrogram's, laid end to end.
const STRIDE: usize = 2;

/// The number of values in each frame of the encoder's input.
pub(super) const WIDTH: usize = STRIDE * BANDS;
/// The samples in one frame of the encoder's input.
pub(super) const LEAST_SAMPLES: usize = FRAME + (STRIDE - 1) * HOP;

pub(super) struct FrontEnd {
    window: Vec<f64>,
    fft: Arc<dyn RealToComplex<f64>>,
    filters: Vec<Filter>,
}

/// A triangle on the mel scale, with a peak of 1.
struct Filter {
    first_bin: usize,
    /// One for each bin from `first_bin` up.
    weights: Vec<f64>,
}

impl Filter {
    fn new(band: usize) -> Self {
        let spacing = (to_mel(RATE / 2.0) - to_mel(LOWEST_HZ)) / (BANDS + 1) as f64;
        let peak = to_mel(LOWEST_HZ) + (band + 1) as f64 * spacing;
        let weight = |bin: usize| {
            let mel = to_mel(bin as f64 * RATE / NFFT as f64);
            1.0 - (mel - peak).abs() / spacing
        };
        let bins = Vec::from_iter((0..=NFFT / 2).filter(|&bin| weight(bin) > 0.0));
        Self {
            first_bin: bins.first().copied().unwrap_or_default(),
            weights: bins.into_iter().map(weight).collect(),
        }
    }
}

impl FrontEnd {
    pub(super) fn new() -> Self {
        let hann = Window::Hann.symmetric(FRAME);
        Self {
            window: hann.iter().map(|height| FULL_SCALE * height.powf(WINDOW_POWER)).collect(),
            fft: dsp_core::Float::plan_fft(NFFT),
            filters: (0..BANDS).map(Filter::new).collect(),
        }
    }

    /// There must be at least [`LEAST_SAMPLES`].
    pub(super) fn hear(&self, samples: &[f64]) -> Result<Heard, Error> {
        let powers = self.band_powers(samples)?;
        let mut levels = Vec::from_iter(powers.iter().map(|power| power.ln()));
        standardise_bands(&mut levels);
        // An odd frame at the end has no partner.
        levels.truncate(levels.len() / WIDTH * WIDTH);
        let level_db = |frames: &[f64]| dsp_core::decibels(frames.iter().sum::<f64>());
        Ok(Heard {
            input: Matrix::new(levels.iter().map(|&level| level as f32).collect(), WIDTH),
            levels_db: powers.chunks_exact(WIDTH).map(level_db).collect(),
        })
    }

    /// Each band's power, frame after frame.
    fn band_powers(&self, samples: &[f64]) -> Result<Vec<f64>, Error> {
        let mut input = self.fft.make_input_vec();
        let mut spectrum = self.fft.make_output_vec();
        let mut scratch = self.fft.make_scratch_vec();
        let mut powers = Vec::new();
        for frame in samples.windows(FRAME).step_by(HOP) {
            let mean = dsp_core::mean(frame);
            input.fill(0.0);
            // The window starts at 0, so the first sample needs no predecessor.
            for n in 1..FRAME {
                let emphasised = (frame[n] - mean) - PRE_EMPHASIS * (frame[n - 1] - mean);
                input[n] = emphasised * self.window[n];
            }
            self.fft
                .process_with_scratch(&mut input, &mut spectrum, &mut scratch)
                .map_err(Error::of_source)?;
            for filter in &self.filters {
                let bins = spectrum[filter.first_bin..].iter().zip(&filter.weights);
                let power: f64 = bins.map(|(bin, weight)| weight * bin.norm_sqr()).sum();
                powers.push(power.max(MIN_POWER));
            }
        }
        Ok(powers)
    }
}

/// Gives each band a mean of 0 and a sample deviation of 1 over the frames.
fn standardise_bands(levels: &mut [f64]) {
    for band in 0..BANDS {
        let course = Vec::from_iter(levels[band..].iter().step_by(BANDS).copied());
        let centred = dsp_core::statistics::centred(&course);
        let variance = dsp_core::dot(&centred, &centred) / (centred.len() - 1) as f64;
        let scale = (variance + LEAST_VARIANCE).sqrt().recip();
        for (level, centred) in levels[band..].iter_mut().step_by(BANDS).zip(centred) {
            *level = centred * scale;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_matches_transformers() {
        let heard = FrontEnd::new().hear(&::tests::sweep(2000)).unwrap();
        let values = heard.input.rows().flatten().copied().map(f64::from);
        let pinned = ::tests::Pinned::parse(include_str!("../../tests/pinned/values.json"));
        pinned.check("front end", values, 1e-4);
    }
}
