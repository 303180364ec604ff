use std::ops::Range;

use dsp_core::{Error, Extractor, Source, from_mel, to_mel};
use serde::{Deserialize, Serialize};

use crate::{BandSettings, Estimator, Normalisation};

const MEASURES: [&str; 4] = ["log", "bicoherence", "cos", "sin"];
/// A pair's magnitude is floored at this fraction of the largest before its logarithm is taken.
const FLOOR: f64 = 1e-30;

/// How bands are spaced.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BandScale {
    /// Evenly in mels, as suits speech.
    Mel,
    /// Evenly in Hz.
    Linear,
}

impl BandSettings {
    /// Checks the settings and plans the transforms for signals at `rate`.
    pub fn plan(&self, rate: f64) -> Result<BandFeatures, Error> {
        let estimator = self.estimate().plan(rate)?;
        let (region, count) = (estimator.region(), self.bands);
        let bins = region.row(region.origin());
        let most = bins.len().min(64);
        Error::require(
            (1..=most).contains(&count),
            "bands",
            count,
            format_args!("from 1 to {most}"),
        )?;

        let (low, high) = (estimator.hertz(bins.start), estimator.hertz(bins.end));
        let mut edges = vec![bins.start];
        for band in 1..=count {
            let between = |low: f64, high: f64| low + (high - low) * band as f64 / count as f64;
            let hertz = match self.scale {
                BandScale::Mel => from_mel(between(to_mel(low), to_mel(high))),
                BandScale::Linear => between(low, high),
            };
            // Every band keeps at least one bin.
            edges.push(
                ((hertz / estimator.hertz(1)).round() as usize)
                    .clamp(edges[band - 1] + 1, bins.end - (count - band)),
            );
        }
        let pair = |(upper, lower): (usize, usize)| {
            let ls = edges[upper]..edges[upper + 1];
            let shared = |m: usize| region.row(m).end.min(ls.end).saturating_sub(m.max(ls.start));
            let size: usize = (edges[lower]..edges[lower + 1]).map(shared).sum();
            (size > 0).then_some(Pair { upper, lower, ls, size: size as f64 })
        };
        let pairs = (0..count)
            .flat_map(|upper| (0..=upper).map(move |lower| (upper, lower)))
            .filter_map(pair)
            .collect();
        let measures = if self.biphase { 4 } else { 2 };
        Ok(BandFeatures { estimator, normalisation: self.normalisation, edges, pairs, measures })
    }
}

/// Two bands whose product reaches into the region.
#[derive(Clone)]
struct Pair {
    upper: usize,
    lower: usize,
    ls: Range<usize>,
    size: f64,
}

/// Planned [`BandSettings`].
#[derive(Clone)]
pub struct BandFeatures {
    estimator: Estimator,
    normalisation: Normalisation,
    edges: Vec<usize>,
    pairs: Vec<Pair>,
    measures: usize,
}

impl BandFeatures {
    /// The bands' edges in Hz, one more than there are bands.
    pub fn edges(&self) -> Vec<f64> {
        self.edges.iter().map(|&bin| self.estimator.hertz(bin)).collect()
    }
}

impl Extractor for BandFeatures {
    fn columns(&self) -> Vec<String> {
        let of = |measure| {
            self.pairs
                .iter()
                .map(move |p| format!("bands.{measure}.{}x{}", p.upper + 1, p.lower + 1))
        };
        self.estimator.columns_from(MEASURES[..self.measures].iter().flat_map(of))
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        let bicoherence = self.estimator.bicoherence(signal, self.normalisation)?;
        let bispectrum = &bicoherence.bispectrum;
        // Summed first over the m of each band, which vectorises along l.
        let mut sums = vec![
            [(); 4].map(|()| vec![0.0; bispectrum.region.spectrum_len()]);
            self.edges.len() - 1
        ];
        for run in bispectrum.runs() {
            let band = self.edges.partition_point(|&edge| edge <= run.m) - 1;
            let [size, coupling, cos, sin] =
                sums[band].each_mut().map(|sums| &mut sums[run.first_l..][..run.lanes.len()]);
            let [re, im] = &bispectrum.sums.records()[run.row];
            let [re, im, b] =
                [re, im, &bicoherence.values[run.row]].map(|values| &values[run.lanes.clone()]);
            for i in 0..run.lanes.len() {
                let magnitude = (re[i] * re[i] + im[i] * im[i]).sqrt();
                let weight = b[i] / magnitude.max(f64::MIN_POSITIVE);
                size[i] += magnitude;
                coupling[i] += b[i];
                cos[i] += re[i] * weight;
                sin[i] += im[i] * weight;
            }
        }
        let means = |measure: usize| {
            let sums = &sums;
            self.pairs.iter().map(move |pair| {
                sums[pair.lower][measure][pair.ls.clone()].iter().sum::<f64>() / pair.size
            })
        };
        let peak = means(0).fold(0.0, f64::max);
        if peak == 0.0 {
            return Err(Error::Flat);
        }
        let logs = means(0).map(|mean| (mean.max(FLOOR * peak) / bispectrum.frames as f64).ln());
        let values: Vec<f64> = logs.chain((1..self.measures).flat_map(means)).collect();
        values.iter().all(|value| value.is_finite()).then_some(values).ok_or(Error::OutOfRange)
    }
}
