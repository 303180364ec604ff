//! Each channel's epochs, transformed and packed once.

use dsp_core::statistics::detrended;
use dsp_core::{Complex, Error, Spectrum, SpectrumScratch, Window};
use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

use super::{Epochs, check_size};

/// The lanes of the widest vector. Loads may read this far past the last bin.
pub(super) const MAX_LANES: usize = 16;
/// A channel's largest magnitude is scaled to this. The square of a sum of cubes then fits in `f32`.
const PEAK: f64 = 1024.0;
/// An epoch that varies by less than this share of its level, once detrended, holds only rounding.
const ROUNDING: f64 = 1e-12;

#[derive(Default)]
pub(super) struct Channel {
    /// Each of the three planes has a row of [`Spectra::stride`] for every epoch.
    pub(super) re: Vec<f32>,
    pub(super) im: Vec<f32>,
    pub(super) magnitudes: Vec<f32>,
    /// What a magnitude must be multiplied by to be in the signal's unit.
    pub(super) unit: f64,
}

pub(super) struct Spectra {
    /// A channel that is not used is empty.
    pub(super) channels: Vec<Channel>,
    pub(super) epochs: usize,
    pub(super) stride: usize,
}

impl Spectra {
    /// The first `bins` of an FFT of `nfft` points, for the channels that are `used`. Past the Nyquist
    /// rate they are those of the negative frequencies.
    pub(super) fn new(
        epochs: &Epochs<'_>,
        used: &[usize],
        nfft: usize,
        bins: usize,
    ) -> Result<Self, Error> {
        let (count, channels, length) = epochs.samples.dim();
        Error::require(!used.is_empty(), "the list of channels", "empty", "at least one pair")?;
        let mut is_used = vec![false; channels];
        for &channel in used {
            Error::require(
                channel < channels,
                "a channel's number",
                channel,
                format_args!("below {channels}"),
            )?;
            is_used[channel] = true;
        }
        let stride = bins + MAX_LANES;
        let shape = [is_used.iter().filter(|&&is_used| is_used).count(), count, stride];
        check_size("the number of spectral values", &shape, "use fewer channels or epochs")?;
        let plan = Spectrum::new(Window::Hann.symmetric(length), nfft)?;
        let pack = |(channel, &is_used): (usize, &bool)| {
            if !is_used {
                return Ok(Channel::default());
            }
            let samples = epochs.samples.index_axis(Axis(1), channel);
            let is_finite = samples.iter().all(|sample| sample.is_finite());
            let seen = format_args!("NaN or infinite in channel {channel}");
            Error::require(
                is_finite,
                "a sample",
                seen,
                "finite; leave out the epochs that have gaps",
            )?;
            Channel::new(&transformed(samples, &plan, nfft, bins)?, stride, bins)
        };
        let packed: Vec<_> = is_used.par_iter().enumerate().map(pack).collect();
        Ok(Self { channels: packed.into_iter().collect::<Result<_, _>>()?, epochs: count, stride })
    }

    /// What a product of these channels' magnitudes must be multiplied by.
    pub(super) fn unit_of(&self, triple: super::Triple) -> f64 {
        triple.iter().map(|&channel| self.channels[channel].unit).product()
    }
}

/// Transforms each of the `epochs`, and keeps its first `bins` values.
fn transformed(
    epochs: ArrayView2<'_, f64>,
    plan: &Spectrum<f64>,
    nfft: usize,
    bins: usize,
) -> Result<Vec<Complex<f64>>, Error> {
    let mut all = Vec::with_capacity(epochs.nrows() * bins);
    let mut spectrum = vec![Complex::default(); plan.bins()];
    let mut scratch = SpectrumScratch::default();
    let largest =
        |values: &[f64]| values.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
    for epoch in epochs.rows() {
        let samples = epoch.to_vec();
        let mut rest = detrended(&samples);
        if largest(&rest) < ROUNDING * largest(&samples) {
            rest.fill(0.0);
        }
        plan.transform(&rest, &mut spectrum, &mut scratch)?;
        let value =
            |bin: usize| spectrum.get(bin).copied().unwrap_or_else(|| spectrum[nfft - bin].conj());
        all.extend((0..bins).map(value));
    }
    Ok(all)
}

impl Channel {
    fn new(values: &[Complex<f64>], stride: usize, bins: usize) -> Result<Self, Error> {
        let peak = values
            .iter()
            .fold(0.0, |most: f64, value| most.max(value.re.abs()).max(value.im.abs()));
        if !peak.is_finite() {
            return Err(Error::OutOfRange);
        }
        let unit = (peak / PEAK).max(f64::MIN_POSITIVE);
        let plane = vec![0.0; values.len() / bins * stride];
        let mut channel = Self { re: plane.clone(), im: plane.clone(), magnitudes: plane, unit };
        for (epoch, spectrum) in values.chunks(bins).enumerate() {
            for (at, value) in (epoch * stride..).zip(spectrum) {
                let scaled = value / unit;
                channel.re[at] = scaled.re as f32;
                channel.im[at] = scaled.im as f32;
                channel.magnitudes[at] = scaled.norm_sqr().sqrt() as f32;
            }
        }
        Ok(channel)
    }

    /// The real part, the imaginary part and the magnitude at this place.
    #[inline(always)]
    pub(super) fn at(&self, place: usize) -> [f32; 3] {
        [self.re[place], self.im[place], self.magnitudes[place]]
    }
}
