//! Finding R peaks, by Elgendi's two moving averages: a QRS complex is where the energy over one
//! complex stands above that over one beat.

use dsp_core::{Error, Filter, Signal, Source};

const BAND: [f64; 2] = [8.0, 20.0];
const QRS_SECONDS: f64 = 0.097;
const BEAT_SECONDS: f64 = 0.611;
/// The threshold is raised by this share of the mean energy over the surrounding stretch.
const OFFSET: (f64, f64) = (0.08, 30.0);
/// Of two peaks closer than this, the weaker is dropped.
const REFRACTORY_SECONDS: f64 = 0.24;
/// Noise and hum have a kurtosis of 3 or less in the band. An ECG has far more.
const LEAST_KURTOSIS: f64 = 4.0;
/// How far from an annotation its peak is looked for.
const REACH_SECONDS: f64 = 0.05;

/// The ECG's energy in the band of the QRS complex.
pub(crate) struct Energy {
    values: Vec<f64>,
    rate: f64,
}

impl Energy {
    pub(crate) fn of(ecg: &Signal) -> Result<Self, Error> {
        let (rate, first) = (ecg.rate(), ecg.samples().first().copied().unwrap_or(0.0));
        Error::require(rate >= 50.0, "the ECG's rate", rate, "at least 50 Hz")?;
        let shifted: Vec<f64> = ecg.samples().iter().map(|x| x - first).collect();
        let band = Filter::butterworth(3, Some(BAND[0]), Some(BAND[1]), rate)?.zero_phase(&shifted);
        Ok(Self { values: band.into_iter().map(|x| x * x).collect(), rate })
    }

    fn samples(&self, seconds: f64) -> usize {
        (seconds * self.rate).round() as usize
    }

    fn highest(&self, range: std::ops::Range<usize>) -> usize {
        let start = range.start;
        range.max_by(|&a, &b| self.values[a].total_cmp(&self.values[b])).unwrap_or(start)
    }

    /// The peak near a given sample, so that annotated and detected beats are aligned alike.
    pub(crate) fn peak_near(&self, sample: usize) -> usize {
        let reach = self.samples(REACH_SECONDS);
        self.highest(sample.saturating_sub(reach)..self.values.len().min(sample + reach + 1))
    }

    pub(crate) fn peaks(&self) -> Vec<usize> {
        let length = self.values.len();
        // The filter rings at the ends, which must not pass for beats.
        let margin = self.samples(0.5).min(length / 4);
        let inner = &self.values[margin..length - margin];
        let mean = dsp_core::mean(inner);
        if mean == 0.0
            || inner.iter().map(|e| (e / mean).powi(2)).sum::<f64>()
                < LEAST_KURTOSIS * inner.len() as f64
        {
            return Vec::new();
        }
        let mut sums = vec![0.0];
        self.values.iter().for_each(|energy| sums.push(sums[sums.len() - 1] + energy));
        let [qrs, beat, stretch] =
            [QRS_SECONDS, BEAT_SECONDS, OFFSET.1].map(|seconds| self.samples(seconds / 2.0));
        let around = |n: usize, reach: usize| {
            let (from, to) = (n.saturating_sub(reach), length.min(n + reach + 1));
            (sums[to] - sums[from]) / (to - from) as f64
        };
        let above: Vec<bool> = (0..length)
            .map(|n| around(n, qrs) > around(n, beat) + OFFSET.0 * around(n, stretch) + 1e-6 * mean)
            .collect();

        let (mut peaks, mut start) = (Vec::<usize>::new(), 0);
        for run in above.chunk_by(|a, b| a == b) {
            if run[0] && run.len() >= 2 * qrs {
                let peak = self.highest(start..start + run.len());
                match peaks
                    .last_mut()
                    .filter(|last| peak - **last < self.samples(REFRACTORY_SECONDS))
                {
                    Some(last) if self.values[peak] > self.values[*last] => *last = peak,
                    Some(_) => {}
                    None => peaks.push(peak),
                }
            }
            start += run.len();
        }
        peaks
    }
}

/// The times of an ECG's R peaks, in seconds. Its units and polarity do not matter. Silence, hum
/// and noise give none.
pub fn detect_beats(ecg: &Signal) -> Result<Vec<f64>, Error> {
    Ok(Energy::of(ecg)?.peaks().into_iter().map(|sample| sample as f64 / ecg.rate()).collect())
}
