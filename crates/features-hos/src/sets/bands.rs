use std::ops::Range;

use dsp_core::{Error, Extractor, Source, from_mel, to_mel};
use fearless_simd::dispatch;

use crate::{BandScale, BandSettings, Bicoherence, Estimator, Normalisation, Region};

const MEASURES: [&str; 2] = ["log", "bicoherence"];
const BIPHASE_MEASURES: [&str; 2] = ["cos", "sin"];
const MAX_BANDS: usize = 64;
/// A pair's magnitude is floored at this fraction of the largest before its logarithm is taken.
const FLOOR: f64 = 1e-30;

impl BandSettings {
    /// Refuses values that are wrong at every sample rate.
    pub fn check(&self) -> Result<(), Error> {
        self.estimate().check()?;
        self.check_count(MAX_BANDS)
    }

    /// Checks the settings and plans the transforms for signals at `rate`.
    pub fn plan(&self, rate: f64) -> Result<BandFeatures, Error> {
        self.check()?;
        let estimator = self.estimate().plan(rate)?;
        let region = estimator.region();
        let bins = region.row(region.origin());
        self.check_count(bins.len())?;
        let edges = self.edges(&estimator, bins);
        let pairs = pairs_in(region, &edges);
        Ok(BandFeatures {
            estimator,
            normalisation: self.normalisation,
            edges,
            pairs,
            biphase: self.biphase,
        })
    }

    fn check_count(&self, most: usize) -> Result<(), Error> {
        let allowed = format_args!("from 1 to {most}");
        Error::require((1..=most).contains(&self.bands), "bands", self.bands, allowed)
    }

    /// Divides `bins` into bands, and gives the first bin of each and then the end of the last.
    fn edges(&self, estimator: &Estimator, bins: Range<usize>) -> Vec<usize> {
        let count = self.bands;
        let low_hz = estimator.hertz(bins.start);
        let high_hz = estimator.hertz(bins.end);
        let mut edges = vec![bins.start];
        for band in 1..=count {
            let between = |low: f64, high: f64| low + (high - low) * band as f64 / count as f64;
            let hertz = match self.scale {
                BandScale::Mel => from_mel(between(to_mel(low_hz), to_mel(high_hz))),
                BandScale::Linear => between(low_hz, high_hz),
            };
            let nearest_bin = (hertz / estimator.hertz(1)).round() as usize;
            // Every band keeps at least one bin.
            let earliest = edges[band - 1] + 1;
            let latest = bins.end - (count - band);
            edges.push(nearest_bin.clamp(earliest, latest));
        }
        edges
    }
}

/// A band of l and a band of m that have bins of the region in common.
#[derive(Debug, Clone)]
struct Pair {
    /// The band of l, from 0.
    upper: usize,
    /// The band of m, which is no higher.
    lower: usize,
    l_bins: Range<usize>,
    /// The number of bins of the region that the pair covers.
    size: usize,
}

fn pairs_in(region: Region, edges: &[usize]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for upper in 0..edges.len() - 1 {
        for lower in 0..=upper {
            let l_bins = edges[upper]..edges[upper + 1];
            let mut size = 0;
            for m in edges[lower]..edges[lower + 1] {
                let first_l = l_bins.start.max(m);
                let end_l = l_bins.end.min(region.row(m).end);
                size += end_l.saturating_sub(first_l);
            }
            if size > 0 {
                pairs.push(Pair { upper, lower, l_bins, size });
            }
        }
    }
    pairs
}

/// For each l, sums over one band of m.
#[derive(Clone)]
struct BandSums {
    magnitude: Vec<f64>,
    bicoherence: Vec<f64>,
    /// Of the biphase, weighted by the bicoherence.
    cos: Vec<f64>,
    /// Of the biphase, weighted by the bicoherence.
    sin: Vec<f64>,
}

impl BandSums {
    fn zeros(bins: usize) -> Self {
        let zeros = || vec![0.0; bins];
        Self { magnitude: zeros(), bicoherence: zeros(), cos: zeros(), sin: zeros() }
    }
}

/// Planned [`BandSettings`].
#[derive(Debug, Clone)]
pub struct BandFeatures {
    estimator: Estimator,
    normalisation: Normalisation,
    edges: Vec<usize>,
    pairs: Vec<Pair>,
    biphase: bool,
}

impl BandFeatures {
    /// The bands' edges in Hz, one more than there are bands.
    pub fn edges(&self) -> Vec<f64> {
        self.edges.iter().map(|&bin| self.estimator.hertz(bin)).collect()
    }

    /// Sums over the m of each band. Leaving the sum over l for later lets this vectorise.
    #[inline(always)]
    fn sum_over_m(&self, bicoherence: &Bicoherence) -> Vec<BandSums> {
        let bispectrum = &bicoherence.bispectrum;
        let band_count = self.edges.len() - 1;
        let mut sums = vec![BandSums::zeros(bispectrum.region.spectrum_len()); band_count];
        for run in bispectrum.runs() {
            let count = run.lanes.len();
            let [re, im] = &bispectrum.sums.records()[run.row];
            let re = &re[run.lanes.clone()];
            let im = &im[run.lanes.clone()];
            let coupling = &bicoherence.values[run.row][run.lanes];

            let band = self.edges.partition_point(|&edge| edge <= run.m) - 1;
            let band_sums = &mut sums[band];
            let magnitude_sums = &mut band_sums.magnitude[run.first_l..][..count];
            let coupling_sums = &mut band_sums.bicoherence[run.first_l..][..count];
            let cos_sums = &mut band_sums.cos[run.first_l..][..count];
            let sin_sums = &mut band_sums.sin[run.first_l..][..count];
            for i in 0..count {
                let magnitude = (re[i] * re[i] + im[i] * im[i]).sqrt();
                let weight = coupling[i] / magnitude.max(f64::MIN_POSITIVE);
                magnitude_sums[i] += magnitude;
                coupling_sums[i] += coupling[i];
                cos_sums[i] += re[i] * weight;
                sin_sums[i] += im[i] * weight;
            }
        }
        sums
    }

    /// The mean of one measure over each pair's bins.
    fn pair_means(&self, sums: &[BandSums], measure: fn(&BandSums) -> &[f64]) -> Vec<f64> {
        let mean = |pair: &Pair| {
            let by_l = measure(&sums[pair.lower]);
            by_l[pair.l_bins.clone()].iter().sum::<f64>() / pair.size as f64
        };
        self.pairs.iter().map(mean).collect()
    }
}

impl Extractor for BandFeatures {
    fn columns(&self) -> Vec<String> {
        let mut measures = MEASURES.to_vec();
        if self.biphase {
            measures.extend(BIPHASE_MEASURES);
        }
        let mut names = Vec::new();
        for measure in measures {
            for pair in &self.pairs {
                names.push(format!("bands.{measure}.{}x{}", pair.upper + 1, pair.lower + 1));
            }
        }
        self.estimator.columns_from(names)
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        let bicoherence = self.estimator.bicoherence(signal, self.normalisation)?;
        let level = bicoherence.bispectrum.instruction_set.level;
        let sums = dispatch!(level, _simd => self.sum_over_m(&bicoherence));
        let magnitudes = self.pair_means(&sums, |sums| &sums.magnitude);
        let peak = magnitudes.iter().copied().fold(0.0, f64::max);
        if peak == 0.0 {
            return Err(Error::Flat);
        }
        let frames = bicoherence.bispectrum.frames as f64;
        let log = |magnitude: f64| (magnitude.max(FLOOR * peak) / frames).ln();
        let mut values: Vec<f64> = magnitudes.into_iter().map(log).collect();
        values.extend(self.pair_means(&sums, |sums| &sums.bicoherence));
        if self.biphase {
            values.extend(self.pair_means(&sums, |sums| &sums.cos));
            values.extend(self.pair_means(&sums, |sums| &sums.sin));
        }
        if values.iter().all(|value| value.is_finite()) {
            Ok(values)
        } else {
            Err(Error::OutOfRange)
        }
    }
}
