//! The discrete wavelet transform, its inverse, and packets. Values are as PyWavelets gives them.

mod filters;

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, dot};

/// How a signal is continued past its ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Extension {
    /// Mirrored, with the end samples repeated. Each band is a little over half its parent's
    /// length.
    Symmetric,
    /// Wrapped around. Each band is half its parent's length, and energy is preserved.
    Periodization,
}

/// An orthogonal wavelet: `haar`, `db1` to `db20`, or `sym2` to `sym20`.
///
/// ```
/// use dsp_core::{Extension, Wavelet};
///
/// let wavelet: Wavelet = "db4".parse()?;
/// let signal: Vec<f64> = (0..100).map(|n| f64::from(n % 7)).collect();
/// let bands = wavelet.decompose(&signal, 3, Extension::Symmetric)?;
/// let rebuilt = wavelet.reconstruct(&bands, Extension::Symmetric)?;
/// assert!(signal.iter().zip(rebuilt).all(|(a, b)| (a - b).abs() < 1e-12));
/// # Ok::<(), dsp_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Wavelet {
    /// The synthesis filters, low-pass and high-pass.
    filters: [Vec<f64>; 2],
}

impl FromStr for Wavelet {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let order_in = |family: &str, lowest: usize| {
            let order: usize = name.strip_prefix(family)?.parse().ok()?;
            (lowest..=filters::MAX_ORDER).contains(&order).then_some(order)
        };
        let order = if name == "haar" { Some(1) } else { order_in("db", 1).or(order_in("sym", 2)) };
        Error::require(order.is_some(), "wavelet", name, "haar, db1 to db20, or sym2 to sym20")?;
        let low = filters::scaling_filter(order.unwrap_or(1), name.starts_with("sym"));
        // The quadrature mirror filter: reversed, with alternating signs.
        let signs = [1.0, -1.0].iter().cycle();
        let high = low.iter().rev().zip(signs).map(|(tap, sign)| tap * sign).collect();
        Ok(Self { filters: [low, high] })
    }
}

impl Wavelet {
    /// The most levels of [`decompose`](Self::decompose).
    pub const MAX_LEVELS: usize = 20;
    /// The most levels of [`packets`](Self::packets).
    pub const MAX_PACKET_LEVELS: usize = 8;

    /// Refuses a number of levels that [`decompose`](Self::decompose) does not take.
    pub fn check_levels(levels: usize) -> Result<(), Error> {
        require_levels(levels, Self::MAX_LEVELS)
    }

    /// Refuses a number of levels that [`packets`](Self::packets) does not take.
    pub fn check_packet_levels(levels: usize) -> Result<(), Error> {
        require_levels(levels, Self::MAX_PACKET_LEVELS)
    }

    /// The bands from lowest to highest: the last approximation, then each detail.
    pub fn decompose(
        &self,
        signal: &[f64],
        levels: usize,
        ends: Extension,
    ) -> Result<Vec<Vec<f64>>, Error> {
        Self::check_levels(levels)?;
        require_samples(signal)?;
        let mut bands = self.split(signal, ends).to_vec();
        for _ in 1..levels {
            let halves = self.split(&bands[0], ends);
            bands.splice(..1, halves);
        }
        Ok(bands)
    }

    /// Inverts [`decompose`](Self::decompose). A signal of odd length gains a sample at its end.
    pub fn reconstruct(&self, bands: &[Vec<f64>], ends: Extension) -> Result<Vec<f64>, Error> {
        Error::require(bands.len() > 1, "the number of bands", bands.len(), "at least 2")?;
        let mut approximation = bands[0].clone();
        for detail in &bands[1..] {
            approximation = self.merge(&approximation, detail, ends)?;
        }
        Ok(approximation)
    }

    /// Splits every band at every level, giving 2^`levels` bands of equal width, lowest first.
    pub fn packets(
        &self,
        signal: &[f64],
        levels: usize,
        ends: Extension,
    ) -> Result<Vec<Vec<f64>>, Error> {
        Self::check_packet_levels(levels)?;
        require_samples(signal)?;
        let mut bands = vec![signal.to_vec()];
        for _ in 0..levels {
            let mut children = Vec::with_capacity(2 * bands.len());
            for (index, band) in bands.iter().enumerate() {
                children.extend(swap_if_mirrored(index, self.split(band, ends)));
            }
            bands = children;
        }
        Ok(bands)
    }

    /// Inverts [`packets`](Self::packets) for a signal of `length` samples.
    pub fn reconstruct_packets(
        &self,
        bands: &[Vec<f64>],
        length: usize,
        ends: Extension,
    ) -> Result<Vec<f64>, Error> {
        let count = bands.len();
        Error::require(count.is_power_of_two(), "the number of bands", count, "a power of two")?;
        if let [signal] = bands {
            return Ok(signal.iter().copied().take(length).collect());
        }
        let mut parent_length = length;
        for _ in 1..count.ilog2() {
            parent_length = self.band_length(parent_length, ends);
        }
        let mut parents = Vec::with_capacity(count / 2);
        for (index, children) in bands.chunks(2).enumerate() {
            let [low, high] = swap_if_mirrored(index, [&children[0], &children[1]]);
            let mut parent = self.merge(low, high, ends)?;
            parent.truncate(parent_length);
            parents.push(parent);
        }
        self.reconstruct_packets(&parents, length, ends)
    }

    /// The length of each filter.
    fn taps(&self) -> usize {
        self.filters[0].len()
    }

    /// The length of each half of a band of length `parent`.
    fn band_length(&self, parent: usize, ends: Extension) -> usize {
        let spill = if ends == Extension::Symmetric { self.taps() - 2 } else { 0 };
        (parent + spill).div_ceil(2)
    }

    /// Samples that the extension adds before the signal.
    fn lead(&self, ends: Extension) -> usize {
        let taps = self.taps();
        if ends == Extension::Symmetric { taps - 2 } else { taps / 2 - 1 }
    }

    /// One level of analysis: the low band and the high band.
    fn split(&self, signal: &[f64], ends: Extension) -> [Vec<f64>; 2] {
        let taps = self.taps();
        let length = signal.len();
        let lead = self.lead(ends) as isize;
        let count = self.band_length(length, ends);
        let extended_sample = |n: isize| match ends {
            Extension::Symmetric => {
                let at = n.rem_euclid(2 * length as isize) as usize;
                signal[at.min(2 * length - 1 - at)]
            }
            Extension::Periodization => {
                // A signal of odd length first repeats its last sample.
                let at = n.rem_euclid(2 * count as isize) as usize;
                signal[at.min(length - 1)]
            }
        };
        let end = (2 * count + taps - 2) as isize - lead;
        let mut extended: Vec<f64> = (-lead..0).map(extended_sample).collect();
        extended.extend_from_slice(signal);
        extended.extend((length as isize..end).map(extended_sample));
        self.filters
            .each_ref()
            .map(|filter| extended.windows(taps).step_by(2).map(|w| dot(w, filter)).collect())
    }

    /// One level of synthesis. `low` may have one spare value, from a parent of odd length.
    fn merge(&self, low: &[f64], high: &[f64], ends: Extension) -> Result<Vec<f64>, Error> {
        let taps = self.taps();
        let count = high.len();
        let lead = self.lead(ends);
        let least = if ends == Extension::Symmetric { taps / 2 } else { 1 };
        let fits = count >= least && (count..=count + 1).contains(&low.len());
        Error::require(fits, "a band's length", count, "as the decomposition gave it")?;
        let [low_pass, high_pass] = &self.filters;
        let mut full = vec![0.0; 2 * count + taps - 2];
        for (index, (low, high)) in low.iter().zip(high).enumerate() {
            let tap_pairs = low_pass.iter().zip(high_pass);
            for (out, (low_tap, high_tap)) in full[2 * index..].iter_mut().zip(tap_pairs) {
                *out += low * low_tap + high * high_tap;
            }
        }
        if ends == Extension::Symmetric {
            return Ok(full[lead..2 * count].to_vec());
        }
        let mut wrapped = vec![0.0; 2 * count];
        for (value, n) in full.iter().zip(-(lead as isize)..) {
            wrapped[n.rem_euclid(2 * count as isize) as usize] += value;
        }
        Ok(wrapped)
    }
}

/// Decimation mirrors the spectrum of every second band of a packet tree, so the high-pass half
/// of such a `parent` holds the lower frequencies.
fn swap_if_mirrored<T>(parent: usize, [first, second]: [T; 2]) -> [T; 2] {
    if parent.is_multiple_of(2) { [first, second] } else { [second, first] }
}

fn require_levels(levels: usize, most: usize) -> Result<(), Error> {
    let allowed = format_args!("from 1 to {most}");
    Error::require((1..=most).contains(&levels), "levels", levels, allowed)
}

fn require_samples(signal: &[f64]) -> Result<(), Error> {
    if signal.is_empty() { Err(Error::TooShort { samples: 0, needed: 1 }) } else { Ok(()) }
}
