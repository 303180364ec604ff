//! A rough picture of a recording's start, by which its level is audited and its copies are found.

use dsp_core::{
    AUDIO_RATE, Complex, Error, Multichannel, Spectrum, SpectrumScratch, Window, decibels,
};
use learn_core::Outline;

const MAX_FRAMES: usize = 1000;
/// A biosignal's level is taken from at most this many samples, over all its channels.
const LEVEL_SAMPLES: usize = 1 << 19;
/// Each band is followed down to this many decibels under its peak, which is above most added noise,
const BAND_RANGE: f64 = 20.0;
/// and no further than this under the peak of all together.
const WHOLE_RANGE: f64 = 30.0;
/// The background of digital silence, in decibels under the level.
const SILENCE: f64 = 120.0;

/// A peak is the highest point within this many frames and bins,
const PEAK_FRAMES: usize = 3;
const PEAK_BINS: usize = 2;
/// and has at least this share of the power of the highest of all.
const LEAST_PEAK: f32 = 1e-4;
const MAX_PEAKS: usize = 400;

/// How a channel is cut up.
struct Analysis {
    /// This many samples are first averaged into one.
    decimation: usize,
    length: usize,
    hop: usize,
    /// The bands' edges, as shares of the rate after averaging. The bands are wide, so that pitch
    /// moves little from one to another.
    edges: [f64; 5],
}

impl Analysis {
    fn of_sound(rate: f64) -> Self {
        let decimation = (rate / AUDIO_RATE) as usize;
        let rate = rate / decimation as f64;
        Self {
            decimation,
            length: (0.032 * rate) as usize,
            hop: (0.01 * rate) as usize,
            edges: [90.0, 400.0, 900.0, 1800.0, 3600.0].map(|hz| hz / rate),
        }
    }

    const OF_BIOSIGNAL: Self =
        Self { decimation: 1, length: 32, hop: 8, edges: [0.02, 0.06, 0.12, 0.24, 0.48] };

    /// `deviation` is that of a typical channel.
    fn spectrogram(&self, samples: &[f64], deviation: f64) -> Result<Powers, Error> {
        let mean = |run: &[f64]| run.iter().sum::<f64>() / run.len() as f64;
        let samples: Vec<f64> = samples.chunks_exact(self.decimation).map(mean).collect();
        let nfft = self.length.next_power_of_two();
        let window = Window::Hann.periodic(self.length);
        let scale = 2.0 / (nfft as f64 * dsp_core::dot(&window, &window));
        // In deviations, `f32` is safe in any units.
        let scale = scale * deviation * deviation;
        let window = window.iter().map(|weight| weight / deviation).collect();
        let spectrum = Spectrum::<f32>::new(window, nfft)?;
        let mut bins = vec![Complex::default(); spectrum.bins()];
        let mut scratch = SpectrumScratch::default();
        let edges = self.edges.map(|share| (share * nfft as f64).ceil() as usize);
        let mut frames = Vec::new();
        for frame in samples.windows(self.length).step_by(self.hop).take(MAX_FRAMES) {
            spectrum.transform(frame, &mut bins, &mut scratch)?;
            frames.push(bins[edges[0]..edges[4]].iter().map(Complex::norm_sqr).collect());
        }
        Ok(Powers { frames, edges: edges.map(|edge| edge - edges[0]), scale })
    }
}

/// A spectrogram over the bands of an [`Analysis`].
struct Powers {
    frames: Vec<Vec<f32>>,
    /// The bands' edges, in bins.
    edges: [usize; 5],
    /// What turns a bin into a power.
    scale: f64,
}

impl Powers {
    /// For each band, its power in each frame.
    fn bands(&self) -> Vec<Vec<f64>> {
        let band = |&[low, high]: &[usize; 2]| {
            let power =
                |bins: &Vec<f32>| self.scale * f64::from(bins[low..high].iter().sum::<f32>());
            self.frames.iter().map(power).collect()
        };
        self.edges.array_windows().map(band).collect()
    }

    /// The frame and bin of each of the strongest peaks, in time order.
    fn peaks(&self) -> Vec<(usize, usize)> {
        // Powers are not negative, so they have the order of their bits, whose maximum vectorises.
        let highest_bits = self.frames.iter().flatten().map(|power| power.to_bits() as i32).max();
        let least = LEAST_PEAK * f32::from_bits(highest_bits.unwrap_or(0) as u32);
        let in_frequency = Vec::from_iter(self.frames.iter().map(|bins| highest_nearby(bins)));
        let mut peaks = Vec::new();
        let mut highest = Vec::new();
        for (frame, bins) in self.frames.iter().enumerate() {
            highest.clear();
            highest.resize(bins.len(), least.next_up());
            let end = self.frames.len().min(frame + PEAK_FRAMES + 1);
            for nearby in &in_frequency[frame.saturating_sub(PEAK_FRAMES)..end] {
                raise(&mut highest, nearby);
            }
            let is_peak = |&bin: &usize| bins[bin] >= highest[bin];
            peaks.extend((0..bins.len()).filter(is_peak).map(|bin| (frame, bin)));
        }
        peaks.sort_by(|a, b| self.frames[b.0][b.1].total_cmp(&self.frames[a.0][a.1]));
        peaks.truncate(MAX_PEAKS);
        peaks.sort_unstable();
        peaks
    }
}

/// For each of the `bins`, the highest power within [`PEAK_BINS`] of it.
fn highest_nearby(bins: &[f32]) -> Vec<f32> {
    let mut highest = bins.to_vec();
    for distance in 1..=PEAK_BINS.min(bins.len()) {
        raise(&mut highest, &bins[distance..]);
        raise(&mut highest[distance..], bins);
    }
    highest
}

/// Raises each of the `values` to the one of `floors` at its place.
fn raise(values: &mut [f32], floors: &[f32]) {
    for (value, &floor) in values.iter_mut().zip(floors) {
        *value = if floor > *value { floor } else { *value };
    }
}

/// There is none if the start is flat.
pub(crate) fn outline(samples: &Multichannel) -> Result<Option<Outline>, Error> {
    let Some(rate) = samples.channels().first().map(|first| first.rate) else { return Ok(None) };
    let is_sound = rate >= AUDIO_RATE;
    let analysis = if is_sound { Analysis::of_sound(rate) } else { Analysis::OF_BIOSIGNAL };
    let all_rates: f64 = samples.channels().iter().map(|channel| channel.rate).sum();
    let framed = (MAX_FRAMES * analysis.hop * analysis.decimation) as f64 / rate;
    let most = LEVEL_SAMPLES as f64 / all_rates;
    let signals = samples.part(0.0..if is_sound { framed.min(most) } else { most })?.signals()?;

    let variances = signals.iter().filter(|signal| signal.samples().len() > 1);
    let variances =
        variances.map(|signal| variance(signal.samples())).filter(|variance| variance.is_normal());
    let typical_variance = quantile::linear(variances, 0.5);
    let level = decibels(typical_variance);
    if !level.is_finite() {
        return Ok(None);
    }
    let first = signals[0].samples();
    let spectrogram = analysis.spectrogram(
        &first[..first.len().min((framed * rate) as usize)],
        typical_variance.sqrt(),
    )?;
    let powers = spectrogram.bands();
    let totals: Vec<f64> =
        (0..powers[0].len()).map(|frame| powers.iter().map(|band| band[frame]).sum()).collect();
    let peak = |powers: &[f64]| decibels(powers.iter().copied().fold(0.0, f64::max));
    let contour = |band: &Vec<f64>| {
        let floor = f64::max(peak(band) - BAND_RANGE, peak(&totals) - WHOLE_RANGE);
        let steps = band.iter().map(|&power| (3.0 * (decibels(power) - floor)).round() as u8);
        steps.map(|step| char::from(b'0'.saturating_add(step))).collect()
    };
    let outline = Outline {
        is_sound,
        level,
        contours: powers.iter().map(contour).collect(),
        background: decibels(quantile::linear(totals.clone(), 0.1))
            .clamp(level - SILENCE, level + SILENCE),
        peak_text: String::new(),
    };
    Ok(Some(outline.with_peaks(&spectrogram.peaks())))
}

fn variance(samples: &[f64]) -> f64 {
    let centred = dsp_core::statistics::centred(samples);
    dsp_core::dot(&centred, &centred) / samples.len() as f64
}
