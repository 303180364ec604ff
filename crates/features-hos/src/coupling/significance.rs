//! Which couplings are more than chance, over all frequencies and pairs at once.
//!
//! A value is a sum of one term for each epoch. Its statistic is its squared size over the sum of
//! its terms' squared sizes. By chance that is near 1 at every frequency, so that all can be ranked
//! together, and it stays so where one artefact outweighs the other epochs.

use std::ops::Range;

use dsp_core::{Complex, Error};
use fearless_simd::{dispatch, prelude::*};
use ndarray::{Array3, Axis};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::lanes::{Lanes, Parts, times, times_conjugate, value_at, values_from, weighted_sums};
use super::spectra::Spectra;
use super::{Comodulograms, Epochs, Grid, PacSettings, ROUNDING, Triple, check_size};

/// With fewer surrogates, no p-value can be as low as 0.05.
const LEAST_SURROGATES: usize = 19;
const MAX_SURROGATES: usize = 100_000;
/// With fewer epochs, too many shuffles are nearly the true order.
const LEAST_EPOCHS: usize = 8;
/// The shuffles whose sums are held in registers together.
const SHUFFLES_AT_ONCE: usize = 4;
/// The most shuffles in one thread's job.
const SHUFFLES_IN_JOB: usize = 256;

/// How many shuffles to draw.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Surrogates {
    /// The number of surrogates. The least p-value is one over one more than this.
    pub count: usize,
    /// The seed of the shuffles.
    pub seed: u64,
}

/// The outcome of a test by the maximum statistic.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Significance {
    /// For each value, the chance that the largest statistic of all would be as large as its own if
    /// nothing were coupled. It is also NaN where f1 is 0 Hz.
    pub p_values: Comodulograms<f64>,
    /// Each surrogate's largest statistic, in rising order.
    pub maxima: Vec<f64>,
}

/// The bins of f2 that are tested with this one of `f1`.
fn tested(grid: &Grid, f1: usize) -> Range<usize> {
    if f1 == 0 { 0..0 } else { grid.row(f1) }
}

impl Epochs<'_> {
    /// Tests the values of [`pac`](Self::pac), raw or normalised.
    ///
    /// A surrogate shuffles the seeds' phases at f1 among the epochs. Every magnitude stays, so a burst
    /// that is loud in two channels at once is not taken for coupling.
    pub fn significance(
        &self,
        triples: &[Triple],
        settings: &PacSettings,
        surrogates: Surrogates,
    ) -> Result<Significance, Error> {
        self.test(triples, settings, surrogates, Change::Shuffle)
    }

    /// Tests the values of [`waveshape`](Self::waveshape).
    ///
    /// A surrogate turns some epochs upside down. No shuffle could show the shape of a steady wave.
    pub fn waveshape_significance(
        &self,
        channels: &[usize],
        settings: &PacSettings,
        surrogates: Surrogates,
    ) -> Result<Significance, Error> {
        let triples = Vec::from_iter(channels.iter().map(|&channel| [channel; 3]));
        self.test(&triples, settings, surrogates, Change::Invert)
    }

    fn test(
        &self,
        triples: &[Triple],
        settings: &PacSettings,
        surrogates: Surrogates,
        change: Change,
    ) -> Result<Significance, Error> {
        let orders = draws(self.samples.dim().0, surrogates, change)?;
        let (grid, spectra) = self.prepared(triples, settings)?;
        let antisymmetrise = settings.antisymmetrise;
        let test = Test { spectra: &spectra, grid: &grid, antisymmetrise, change };
        let level = self.instruction_set.level;

        // A job takes one seed at one f1, whose shuffled phases then serve all of its triples.
        let mut defined = Vec::from_iter(
            triples.iter().copied().filter(|&triple| settings.is_defined_for(triple)),
        );
        defined.sort_unstable();
        let by_seed = defined.chunk_by(|a, b| a[0] == b[0]);
        let jobs = Vec::from_iter(
            by_seed.flat_map(|of_seed| grid.f1.clone().map(move |f1| (of_seed, f1))),
        );
        let mut maxima = Vec::new();
        for orders in orders.chunks(SHUFFLES_IN_JOB) {
            let of_job = |&(of_seed, f1): &(&[Triple], usize)| {
                dsp_core::halt::check()?;
                Ok::<_, Error>(dispatch!(level, simd => test.maxima(simd, of_seed, f1, orders)))
            };
            let larger = |a: Vec<f32>, b: Vec<f32>| {
                Ok(a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect())
            };
            let largest =
                jobs.par_iter().map(of_job).try_reduce(|| vec![0.0; orders.len()], larger)?;
            maxima.extend(largest.into_iter().map(f64::from));
        }
        maxima.sort_by(f64::total_cmp);

        let mut values = Array3::from_elem((triples.len(), grid.f1.len(), grid.f2.len()), f64::NAN);
        let planes = Vec::from_iter(values.axis_iter_mut(Axis(0)).zip(triples));
        planes.into_par_iter().filter(|(_, triple)| settings.is_defined_for(**triple)).for_each(
            |(mut plane, &triple)| {
                for (row, f1) in grid.f1.clone().enumerate() {
                    let statistics = dispatch!(level, simd => test.observed(simd, triple, f1));
                    for (f2, statistic) in tested(&grid, f1).zip(statistics) {
                        plane[[row, f2 - grid.f2.start]] = p_value(statistic.into(), &maxima);
                    }
                }
            },
        );
        let p_values = Comodulograms { f1: grid.hertz(&grid.f1), f2: grid.hertz(&grid.f2), values };
        Ok(Significance { p_values, maxima })
    }
}

/// What a surrogate does to the epochs.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    Shuffle,
    Invert,
}

/// For each surrogate, the epoch that stands in for each. To invert an epoch, it names any other.
fn draws(
    epochs: usize,
    Surrogates { count, seed }: Surrogates,
    change: Change,
) -> Result<Vec<Vec<usize>>, Error> {
    let allowed = format_args!("from {LEAST_SURROGATES} to {MAX_SURROGATES}");
    let is_allowed = (LEAST_SURROGATES..=MAX_SURROGATES).contains(&count);
    Error::require(is_allowed, "surrogates", count, allowed)?;
    let allowed = format_args!("at least {LEAST_EPOCHS} for a test");
    Error::require(epochs >= LEAST_EPOCHS, "the number of epochs", epochs, allowed)?;
    check_size("surrogates × epochs", &[count, epochs], "use fewer of either")?;
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut orders = vec![Vec::from_iter(0..epochs); count];
    for order in &mut orders {
        match change {
            Change::Shuffle => order.shuffle(&mut rng),
            Change::Invert => {
                for epoch in order {
                    *epoch = (*epoch + rng.gen_range(0..2)) % epochs;
                }
            }
        }
    }
    Ok(orders)
}

/// Gives NaN for a flat channel, whose statistic is 0.
fn p_value(statistic: f64, maxima: &[f64]) -> f64 {
    // A tie counts against the finding, and rounding must not break one.
    let as_large = maxima.len() - maxima.partition_point(|&most| most < statistic * (1.0 - 1e-5));
    if statistic > 0.0 { (1 + as_large) as f64 / (1 + maxima.len()) as f64 } else { f64::NAN }
}

struct Test<'a> {
    spectra: &'a Spectra,
    grid: &'a Grid,
    antisymmetrise: bool,
    change: Change,
}

impl Test<'_> {
    /// The statistic at each f2 that is tested, and perhaps a few more numbers.
    #[inline(always)]
    fn observed<S: Simd>(&self, simd: S, triple: Triple, f1: usize) -> Vec<f32> {
        let mut statistics = Vec::new();
        let mut terms = Vec::new();
        let in_order = Vec::from_iter(0..self.spectra.epochs);
        let turns = self.turns(triple[0], f1, &[in_order]);
        for bin in tested(self.grid, f1).step_by(Lanes::<S>::LEN) {
            let weight = self.fill_terms(simd, triple, f1, bin, &mut terms);
            let [[re, im]] = weighted_sums::<S, 1>(simd, &terms, &turns);
            statistics.extend_from_slice((re.mul_add(re, im * im) * weight).as_slice());
        }
        statistics
    }

    /// For each of `orders`, the largest statistic at this `f1` among `triples`, which share their seed.
    #[inline(always)]
    fn maxima<S: Simd>(
        &self,
        simd: S,
        triples: &[Triple],
        f1: usize,
        orders: &[Vec<usize>],
    ) -> Vec<f32> {
        let f2 = tested(self.grid, f1);
        let turns = self.turns(triples[0][0], f1, orders);
        let zero = Lanes::<S>::splat(simd, 0.0);
        let mut largest = vec![zero; orders.len().next_multiple_of(SHUFFLES_AT_ONCE)];
        let mut terms = Vec::new();
        for &triple in triples {
            for bin in f2.clone().step_by(Lanes::<S>::LEN) {
                let is_tested = Lanes::<S>::from_fn(simd, |lane| f32::from(bin + lane < f2.end));
                let weight = self.fill_terms(simd, triple, f1, bin, &mut terms) * is_tested;
                let some_turns = turns.chunks(SHUFFLES_AT_ONCE * self.spectra.epochs);
                for (largest, turns) in largest.chunks_mut(SHUFFLES_AT_ONCE).zip(some_turns) {
                    let sums = weighted_sums::<S, SHUFFLES_AT_ONCE>(simd, &terms, turns);
                    for (most, [re, im]) in largest.iter_mut().zip(sums) {
                        *most = most.max(re.mul_add(re, im * im) * weight);
                    }
                }
            }
        }
        largest[..orders.len()]
            .iter()
            .map(|lanes| lanes.as_slice().iter().copied().fold(0.0, f32::max))
            .collect()
    }

    /// For each order and epoch, what turns the seed's phase at `f1` into that of the epoch that stands in
    /// for it. Zeros fill up the last few orders.
    ///
    /// The phase that all epochs share is taken out, since no shuffle changes it. One channel that is
    /// locked to the epochs would otherwise raise every maximum, and hide all other pairs' coupling.
    fn turns(&self, seed: usize, f1: usize, orders: &[Vec<usize>]) -> Vec<Parts<f32>> {
        let Spectra { channels, epochs, stride } = self.spectra;
        let phase = |epoch: usize| match channels[seed].at(epoch * stride + f1) {
            [re, im, magnitude] if magnitude > f32::MIN_POSITIVE => {
                Complex::new(re, im) / magnitude
            }
            _ => Complex::new(1.0, 0.0),
        };
        let phases = Vec::from_iter((0..*epochs).map(phase));
        let shared = phases.iter().sum::<Complex<f32>>() / *epochs as f32;
        let mut turns = Vec::new();
        for order in orders {
            for (epoch, &other) in order.iter().enumerate() {
                let turn = match self.change {
                    Change::Shuffle => (phases[other] - shared) * phases[epoch].conj(),
                    Change::Invert => Complex::from(if other == epoch { 1.0 } else { -1.0 }),
                };
                turns.push([turn.re, turn.im, 1.0]);
            }
        }
        turns.resize(orders.len().next_multiple_of(SHUFFLES_AT_ONCE) * epochs, [0.0; 3]);
        turns
    }

    /// Replaces `terms` by each epoch's, for a vector of f2 from `bin`. Gives one over the sum of their squares.
    #[inline(always)]
    fn fill_terms<S: Simd>(
        &self,
        simd: S,
        triple: Triple,
        f1: usize,
        bin: usize,
        terms: &mut Vec<Parts<Lanes<S>>>,
    ) -> Lanes<S> {
        let Spectra { channels, epochs, stride } = self.spectra;
        let [k, m, n] = triple.map(|channel| &channels[channel]);
        let mut squares = Lanes::<S>::splat(simd, f32::MIN_POSITIVE);
        terms.clear();
        for start in (0..*epochs).map(|epoch| epoch * stride) {
            let mut product =
                times(value_at(simd, k, start + f1), values_from(simd, m, start + bin));
            if self.antisymmetrise {
                let swapped =
                    times(value_at(simd, m, start + f1), values_from(simd, k, start + bin));
                product = [product[0] - swapped[0], product[1] - swapped[1], product[2]];
            }
            let term = times_conjugate(product, values_from(simd, n, start + f1 + bin));
            let rounding = term[2] * ROUNDING;
            squares += term[0].mul_add(term[0], term[1].mul_add(term[1], rounding * rounding));
            terms.push(term);
        }
        Lanes::<S>::splat(simd, 1.0) / squares
    }
}
