//! What one frame's power spectrum says: mel bands, cepstrum, level and shape.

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
const FLOOR: f32 = 1e-8;

pub(super) fn decibels(power: f32) -> f32 {
    10.0 * std::f32::consts::LOG10_E * power.max(f32::MIN_POSITIVE).ln()
}

#[derive(Clone)]
pub(super) struct Timbre {
    pub(super) bank: MelBank,
    /// The rows of the orthonormal DCT-II.
    cosines: Vec<[f32; BANDS]>,
    hertz: Vec<f32>,
    squares: Vec<f32>,
}

impl Timbre {
    pub(super) fn new(nfft: usize, rate: f64) -> Result<Self, Error> {
        let cosine = |k: usize, band: usize| {
            let norm = (if k == 0 { 1.0 } else { 2.0 } / BANDS as f64).sqrt();
            (norm * (PI * k as f64 * (band as f64 + 0.5) / BANDS as f64).cos()) as f32
        };
        let hertz: Vec<f32> =
            (0..=nfft / 2).map(|bin| (bin as f64 * rate / nfft as f64) as f32).collect();
        Ok(Self {
            bank: MelBank::new(BANDS, nfft, rate)?,
            cosines: (0..CEPSTRA).map(|k| std::array::from_fn(|band| cosine(k, band))).collect(),
            squares: hertz.iter().map(|f| f * f).collect(),
            hertz,
        })
    }

    pub(super) fn cepstrum(&self, levels: &[f32; BANDS]) -> [f32; CEPSTRA] {
        std::array::from_fn(|k| dot(&self.cosines[k], levels))
    }

    fn bins(&self, band: Range<f32>) -> Range<usize> {
        let bin = |hertz: f32| ((hertz / self.hertz[1]) as usize).min(self.hertz.len() - 1);
        bin(band.start)..bin(band.end)
    }

    /// The values of [`SHAPE`], with frequencies in octaves above 1 kHz. `previous` holds the last
    /// frame's magnitudes, scaled to length 1, and is brought up to date.
    pub(super) fn shape(&self, power: &[f32], previous: &mut Vec<f32>) -> [f32; SHAPE.len()] {
        let power: Vec<f32> = power.iter().map(|p| p + FLOOR).collect();
        let sizes: Vec<f32> = power.iter().map(|p| p.sqrt()).collect();
        let band = |from: f32, to: f32| self.bins(from..to);
        let energy = |bins: Range<usize>| dot(&sizes[bins.clone()], &sizes[bins]);
        let strongest = |bins: Range<usize>| {
            f32::from_bits(power[bins].iter().map(|p| p.to_bits() as i32).max().unwrap_or(0) as u32)
        };
        let octaves = |hertz: f32| ((hertz + self.hertz[1]) / 1000.0).log2();
        let total = energy(0..sizes.len());
        let centroid = dot(&power, &self.hertz) / total;
        let spread = (dot(&power, &self.squares) / total - centroid * centroid).max(0.0).sqrt();

        let (mut bin, mut below) = (0, 0.0);
        let [a, b, c, d] = [0.25, 0.5, 0.75, 0.9].map(|share| {
            while bin + 1 < power.len() && below + power[bin] < share * total {
                (bin, below) = (bin + 1, below + power[bin]);
            }
            octaves(self.hertz[bin] + self.hertz[1] * (share * total - below) / power[bin])
        });
        // One logarithm serves the product of several bins.
        let mean_level = |bins: Range<usize>| {
            let logs = power[bins.clone()]
                .chunks(16)
                .map(|chunk| chunk.iter().map(|&p| f64::from(p)).product::<f64>().log10());
            10.0 * logs.sum::<f64>() as f32 / bins.len() as f32
        };
        let edges = [50.0, 275.0, 500.0, 1000.0, 1500.0, 3000.0, 8000.0];
        let levels: [f32; 6] = std::array::from_fn(|i| mean_level(band(edges[i], edges[i + 1])));
        let flatness = |parts: Range<usize>| {
            let bins = band(edges[parts.start], edges[parts.end]);
            let sum: f32 =
                parts.map(|i| levels[i] * band(edges[i], edges[i + 1]).len() as f32).sum();
            sum / bins.len() as f32 - decibels(energy(bins.clone()) / bins.len() as f32)
        };
        let scale = total.sqrt().recip();
        let likeness = if previous.is_empty() { 1.0 } else { scale * dot(previous, &sizes) };
        previous.clear();
        previous.extend(sizes.iter().map(|size| size * scale));
        [
            octaves(centroid),
            octaves(spread),
            a,
            b,
            c,
            d,
            decibels(energy(band(50.0, 1000.0)) / energy(band(1000.0, 5000.0))),
            decibels(strongest(band(0.0, 2000.0)) / strongest(band(2000.0, 5000.0))),
            levels[1] - levels[0],
            levels[3] - levels[2],
            flatness(0..3),
            flatness(3..5),
            flatness(5..6),
            (2.0 - 2.0 * likeness).max(0.0).sqrt(),
        ]
    }
}
