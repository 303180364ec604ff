//! Phase–amplitude coupling, and waveshape.

use std::collections::BTreeMap;

use dsp_core::{Complex, Error};
use fearless_simd::dispatch;
use ndarray::{Array3, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::row::{Rows, Sums, Terms};
use super::spectra::Spectra;
use super::{Epochs, Grid, Triple, check_size};

/// The most seeds in one thread's job. Their values at one f1 then stay in the first-level cache.
const SEEDS_IN_JOB: usize = 32;

/// The rectangle of frequencies, and the form of the measure.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PacSettings {
    /// The lowest and the highest frequency of the phase, in Hz.
    pub f1: [f64; 2],
    /// The lowest and the highest frequency of the amplitude, in Hz.
    pub f2: [f64; 2],
    /// Whether to divide by the mean magnitude of the triple products, which gives 0 to 1.
    pub normalise: bool,
    /// Whether to take away the bispectrum with the first two channels swapped. What one source
    /// adds to both channels then cancels.
    pub antisymmetrise: bool,
}

impl Default for PacSettings {
    fn default() -> Self {
        Self { f1: [1.0, 20.0], f2: [20.0, 100.0], normalise: false, antisymmetrise: false }
    }
}

impl PacSettings {
    fn terms(&self) -> Terms {
        Terms { antisymmetrise: self.antisymmetrise, normalise: self.normalise }
    }

    /// A channel has no antisymmetric coupling with itself.
    pub(super) fn is_defined_for(&self, [k, m, _]: Triple) -> bool {
        !self.antisymmetrise || k != m
    }
}

/// A value for each triple of channels and each pair of frequencies.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Comodulograms<V> {
    /// The frequencies along the second axis, in Hz.
    pub f1: Vec<f64>,
    /// The frequencies along the third axis, in Hz.
    pub f2: Vec<f64>,
    /// Triples × f1 × f2. It is NaN where f1 is above f2, where their sum is past the Nyquist rate,
    /// and where a normalised measure meets a flat channel.
    pub values: Array3<V>,
}

impl<V> Comodulograms<V> {
    /// The positions in `f1` and `f2` at which `size` is greatest for the triple at this position.
    /// There are none if it is NaN throughout.
    pub fn peak(&self, triple: usize, size: impl Fn(&V) -> f64) -> Option<(usize, usize)> {
        let plane = self.values.axis_iter(Axis(0)).nth(triple)?;
        let sizes = plane.indexed_iter().map(|(at, value)| (at, size(value)));
        let known = sizes.filter(|(_, size)| !size.is_nan());
        known.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|(at, _)| at)
    }
}

/// The positions among `triples` of those that share each pair of channels M and N.
fn by_target(triples: &[Triple], settings: &PacSettings) -> BTreeMap<[usize; 2], Vec<usize>> {
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (position, &triple) in triples.iter().enumerate() {
        if settings.is_defined_for(triple) {
            groups.entry([triple[1], triple[2]]).or_default().push(position);
        }
    }
    groups
}

/// Writes the measure's magnitude. Unless it is normalised, the sums are multiplied by `gain`.
#[inline(always)]
fn write_magnitudes(sums: Sums<'_>, gain: Option<f64>, out: &mut [f64]) {
    let sizes = sums.re.iter().zip(sums.im).map(|(re, im)| (re * re + im * im).sqrt());
    for ((out, size), magnitude) in out.iter_mut().zip(sizes).zip(sums.magnitude) {
        *out = match gain {
            Some(gain) => gain * f64::from(size),
            None => f64::from(size / magnitude),
        };
    }
}

fn write_complex(sums: Sums<'_>, gain: Option<f64>, out: &mut [Complex<f64>]) {
    for (at, out) in out.iter_mut().enumerate() {
        let value = Complex::new(f64::from(sums.re[at]), f64::from(sums.im[at]));
        *out = value * gain.unwrap_or_else(|| f64::from(sums.magnitude[at]).recip());
    }
}

impl Epochs<'_> {
    /// |B|, for each of `triples`. [`pair`](super::pair) gives the usual triple of two channels.
    pub fn pac(
        &self,
        triples: &[Triple],
        settings: &PacSettings,
    ) -> Result<Comodulograms<f64>, Error> {
        let (grid, spectra) = self.prepared(triples, settings)?;
        let level = self.instruction_set.level;
        let write = |sums: Sums<'_>, gain, out: &mut [f64]| dispatch!(level, _simd => write_magnitudes(sums, gain, out));
        Ok(self.comodulograms(&spectra, &grid, triples, settings, f64::NAN, write))
    }

    /// The complex B of each of `channels` with itself; normalised, that is the bicoherence. Its real
    /// part is positive where peaks are sharper than troughs. Its imaginary part is negative where the
    /// wave rises faster than it falls.
    pub fn waveshape(
        &self,
        channels: &[usize],
        settings: &PacSettings,
    ) -> Result<Comodulograms<Complex<f64>>, Error> {
        Error::require(!settings.antisymmetrise, "antisymmetrise", true, "false for waveshape")?;
        let triples = Vec::from_iter(channels.iter().map(|&channel| [channel; 3]));
        let (grid, spectra) = self.prepared(&triples, settings)?;
        let unknown = Complex::new(f64::NAN, f64::NAN);
        Ok(self.comodulograms(&spectra, &grid, &triples, settings, unknown, write_complex))
    }

    pub(super) fn prepared(
        &self,
        triples: &[Triple],
        settings: &PacSettings,
    ) -> Result<(Grid, Spectra), Error> {
        let grid = Grid::new(settings.f1, settings.f2, self.length(), self.rate)?;
        let shape = [triples.len(), grid.f1.len(), grid.f2.len()];
        check_size(
            "the number of results",
            &shape,
            "use fewer pairs, narrower ranges or shorter epochs",
        )?;
        let spectra = Spectra::new(self, triples.as_flattened(), self.length(), grid.reach())?;
        Ok((grid, spectra))
    }

    fn comodulograms<V: Copy + Default + Send + Sync>(
        &self,
        spectra: &Spectra,
        grid: &Grid,
        triples: &[Triple],
        settings: &PacSettings,
        unknown: V,
        write: impl Fn(Sums<'_>, Option<f64>, &mut [V]) + Sync,
    ) -> Comodulograms<V> {
        let width = grid.f2.len();
        let mut values = vec![V::default(); triples.len() * grid.f1.len() * width];
        // Each job takes its own triples' parts of the result.
        let mut planes = Vec::from_iter(values.chunks_mut(grid.f1.len() * width));
        let mut jobs = Vec::new();
        for (target, positions) in by_target(triples, settings) {
            for in_job in positions.chunks(SEEDS_IN_JOB) {
                let taken = in_job.iter().map(|&at| (triples[at], std::mem::take(&mut planes[at])));
                jobs.push((target, Vec::from_iter(taken)));
            }
        }
        for undefined in planes {
            undefined.fill(unknown);
        }

        jobs.into_par_iter().for_each(|(target, mut planes)| {
            let seeds = Vec::from_iter(planes.iter().map(|(triple, _)| triple[0]));
            let mut rows = Rows::new(spectra, settings.terms(), self.instruction_set);
            for (row, f1) in grid.f1.clone().enumerate() {
                let f2 = grid.row(f1);
                if !f2.is_empty() {
                    rows.compute(&seeds, target, f1, f2.clone());
                }
                for (position, (triple, plane)) in planes.iter_mut().enumerate() {
                    let out = &mut plane[row * width..][..width];
                    out.fill(unknown);
                    if !f2.is_empty() {
                        let gain = spectra.unit_of(*triple) / spectra.epochs as f64;
                        let out = &mut out[f2.start - grid.f2.start..][..f2.len()];
                        write(rows.of(position), (!settings.normalise).then_some(gain), out);
                    }
                }
            }
        });
        let shape = (triples.len(), grid.f1.len(), width);
        Comodulograms {
            f1: grid.hertz(&grid.f1),
            f2: grid.hertz(&grid.f2),
            values: Array3::from_shape_vec(shape, values).unwrap_or_default(),
        }
    }
}
