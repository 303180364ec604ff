//! Mel bands, cepstrum and spectral shape, from one frame's power spectrum.

use std::f64::consts::PI;
use std::ops::Range;

use dsp_core::{Error, MelBank, dot};

pub(super) const BANDS: usize = 40;
pub(super) const CEPSTRA: usize = 20;
pub(super) const SHAPE: [&str; 14] = [
    "centroid",
    "spread",
    "roll_off25",
    "roll_off50",
    "roll_off75",
    "roll_off90",
    "alpha_ratio",
    "hammarberg",
    "slope_low",
    "slope_mid",
    "flatness_low",
    "flatness_mid",
    "flatness_high",
    "flux",
];
/// Added to every bin of a signal whose peak is 1. It is about the noise of 16-bit audio.
const POWER_FLOOR: f32 = 1e-8;
/// The shares of the power that lie below each roll-off frequency.
const ROLL_OFF_SHARES: [f32; 4] = [0.25, 0.5, 0.75, 0.9];
/// The alpha ratio is the energy in the first of these bands relative to the second.
const ALPHA_RATIO_BANDS_HZ: [Range<f32>; 2] = [50.0..1000.0, 1000.0..5000.0];
/// The Hammarberg index is the strongest bin in the first of these bands relative to the second.
const HAMMARBERG_BANDS_HZ: [Range<f32>; 2] = [0.0..2000.0, 2000.0..5000.0];
/// The edges of the six sub-bands whose mean levels give the slopes and flatnesses.
const SUB_BAND_EDGES_HZ: [f32; 7] = [50.0, 275.0, 500.0, 1000.0, 1500.0, 3000.0, 8000.0];
/// One logarithm serves the product of this many bins.
const BINS_PER_LOG: usize = 16;

/// A power in decibels, in single precision and finite for silence. It rounds differently from
/// [`dsp_core::decibels`], and stored models depend on the values that it gives.
pub(super) fn decibels(power: f32) -> f32 {
    10.0 * std::f32::consts::LOG10_E * power.max(f32::MIN_POSITIVE).ln()
}

#[derive(Clone)]
pub(super) struct Timbre {
    bank: MelBank,
    /// The rows of the orthonormal DCT-II.
    cosines: Vec<[f32; BANDS]>,
    /// Each bin's frequency.
    hertz: Vec<f32>,
    hertz_squared: Vec<f32>,
}

impl Timbre {
    pub(super) fn new(nfft: usize, rate: f64) -> Result<Self, Error> {
        let cosine = |k: usize, band: usize| {
            let weight = if k == 0 { 1.0 } else { 2.0 };
            let norm = (weight / BANDS as f64).sqrt();
            (norm * (PI * k as f64 * (band as f64 + 0.5) / BANDS as f64).cos()) as f32
        };
        let hertz: Vec<f32> =
            (0..=nfft / 2).map(|bin| (bin as f64 * rate / nfft as f64) as f32).collect();
        Ok(Self {
            bank: MelBank::new(BANDS, nfft, rate)?,
            cosines: (0..CEPSTRA).map(|k| std::array::from_fn(|band| cosine(k, band))).collect(),
            hertz_squared: hertz.iter().map(|f| f * f).collect(),
            hertz,
        })
    }

    /// Each mel band's level, in dB.
    pub(super) fn mel_levels(&self, power: &[f32]) -> [f32; BANDS] {
        let mut levels = [0.0; BANDS];
        for (level, band_power) in levels.iter_mut().zip(self.bank.apply(power)) {
            *level = decibels(band_power);
        }
        levels
    }

    pub(super) fn cepstrum(&self, levels: &[f32; BANDS]) -> [f32; CEPSTRA] {
        std::array::from_fn(|k| dot(&self.cosines[k], levels))
    }

    /// The values of [`SHAPE`], with frequencies in octaves above 1 kHz. `previous` holds the last
    /// frame's magnitudes, scaled to length 1, and is brought up to date.
    pub(super) fn shape(&self, power: &[f32], previous: &mut Vec<f32>) -> [f32; SHAPE.len()] {
        let power: Vec<f32> = power.iter().map(|p| p + POWER_FLOOR).collect();
        let magnitudes: Vec<f32> = power.iter().map(|p| p.sqrt()).collect();
        let total = energy(&magnitudes);

        let centroid = dot(&power, &self.hertz) / total;
        let variance = dot(&power, &self.hertz_squared) / total - centroid * centroid;
        let spread = variance.max(0.0).sqrt();
        let [roll_off25, roll_off50, roll_off75, roll_off90] = self.roll_offs(&power, total);

        let [low, high] = ALPHA_RATIO_BANDS_HZ.map(|band| energy(&magnitudes[self.bins(band)]));
        let alpha_ratio = decibels(low / high);
        let [low, high] = HAMMARBERG_BANDS_HZ.map(|band| strongest(&power[self.bins(band)]));
        let hammarberg = decibels(low / high);

        let levels: [f32; 6] =
            std::array::from_fn(|i| mean_level(&power[self.sub_band_bins(i..i + 1)]));
        let slope_low = levels[1] - levels[0];
        let slope_mid = levels[3] - levels[2];
        [
            self.octaves(centroid),
            self.octaves(spread),
            roll_off25,
            roll_off50,
            roll_off75,
            roll_off90,
            alpha_ratio,
            hammarberg,
            slope_low,
            slope_mid,
            self.flatness(0..3, &levels, &magnitudes),
            self.flatness(3..5, &levels, &magnitudes),
            self.flatness(5..6, &levels, &magnitudes),
            flux(&magnitudes, total, previous),
        ]
    }

    /// The distance between bins.
    fn bin_hz(&self) -> f32 {
        self.hertz[1]
    }

    /// Octaves above 1 kHz. A bin's width is added first, so that 0 Hz has a finite value.
    fn octaves(&self, hertz: f32) -> f32 {
        ((hertz + self.bin_hz()) / 1000.0).log2()
    }

    fn bins(&self, band_hz: Range<f32>) -> Range<usize> {
        let bin = |hertz: f32| ((hertz / self.bin_hz()) as usize).min(self.hertz.len() - 1);
        bin(band_hz.start)..bin(band_hz.end)
    }

    fn sub_band_bins(&self, sub_bands: Range<usize>) -> Range<usize> {
        self.bins(SUB_BAND_EDGES_HZ[sub_bands.start]..SUB_BAND_EDGES_HZ[sub_bands.end])
    }

    /// The roll-off frequencies, interpolated within a bin, in [octaves](Self::octaves).
    fn roll_offs(&self, power: &[f32], total: f32) -> [f32; ROLL_OFF_SHARES.len()] {
        let mut roll_offs = [0.0; ROLL_OFF_SHARES.len()];
        let mut bin = 0;
        let mut power_below = 0.0;
        for (roll_off, share) in roll_offs.iter_mut().zip(ROLL_OFF_SHARES) {
            let target = share * total;
            while bin + 1 < power.len() && power_below + power[bin] < target {
                power_below += power[bin];
                bin += 1;
            }
            let hertz_into_bin = self.bin_hz() * (target - power_below) / power[bin];
            *roll_off = self.octaves(self.hertz[bin] + hertz_into_bin);
        }
        roll_offs
    }

    /// The geometric mean of the power relative to its arithmetic mean, in dB, over some
    /// sub-bands. `levels` holds every sub-band's [`mean_level`].
    fn flatness(&self, sub_bands: Range<usize>, levels: &[f32], magnitudes: &[f32]) -> f32 {
        let magnitudes = &magnitudes[self.sub_band_bins(sub_bands.clone())];
        let bin_count = magnitudes.len() as f32;
        let level_sum: f32 =
            sub_bands.map(|i| levels[i] * self.sub_band_bins(i..i + 1).len() as f32).sum();
        level_sum / bin_count - decibels(energy(magnitudes) / bin_count)
    }
}

fn energy(magnitudes: &[f32]) -> f32 {
    dot(magnitudes, magnitudes)
}

/// The largest power. Comparing bit patterns vectorises.
fn strongest(power: &[f32]) -> f32 {
    let largest_bits = power.iter().map(|p| p.to_bits() as i32).max().unwrap_or(0);
    f32::from_bits(largest_bits as u32)
}

/// The mean of the bins' levels in dB.
fn mean_level(power: &[f32]) -> f32 {
    let log_of_product =
        |chunk: &[f32]| chunk.iter().map(|&p| f64::from(p)).product::<f64>().log10();
    let log_sum: f64 = power.chunks(BINS_PER_LOG).map(log_of_product).sum();
    10.0 * log_sum as f32 / power.len() as f32
}

/// The distance from the `previous` magnitudes to these, both scaled to length 1, which then take
/// their place. It is 0 for the first frame.
fn flux(magnitudes: &[f32], energy: f32, previous: &mut Vec<f32>) -> f32 {
    let scale = energy.sqrt().recip();
    let cosine = if previous.is_empty() { 1.0 } else { scale * dot(previous, magnitudes) };
    previous.clear();
    previous.extend(magnitudes.iter().map(|magnitude| magnitude * scale));
    (2.0 - 2.0 * cosine).max(0.0).sqrt()
}
