//! Which couplings are more than chance, over all frequencies and pairs at once.

use std::ops::Range;

use dsp_core::Error;
use fearless_simd::dispatch;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::pac::{SEEDS_IN_JOB, by_target};
use super::row::{Rows, Seed, Sums};
use super::{Comodulograms, Epochs, Grid, PacSettings, Triple, check_size};

const MAX_SURROGATES: usize = 100_000;
/// With fewer epochs, too many shuffles are nearly the true order.
const LEAST_EPOCHS: usize = 8;
/// The window makes bins that are nearer than this alike. Their product is then larger by chance
/// than a shuffle shows, so such bins are not tested.
const LEAST_DISTANCE: usize = 3;

/// How many shuffles to draw.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Surrogates {
    /// Their number. The least p-value is one over one more than this.
    pub count: usize,
    /// The seed of the shuffles.
    pub seed: u64,
}

/// The outcome of a test by the maximum statistic.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Significance {
    /// For each value, the chance that the largest of all would be as large if nothing were coupled.
    /// It is also NaN where f1 is 0 Hz, or under three bins from f2.
    pub p_values: Comodulograms<f64>,
    /// Each surrogate's largest normalised value, in rising order.
    pub maxima: Vec<f64>,
}

/// The bins of f2 that are tested with this one of `f1`.
fn tested(grid: &Grid, f1: usize) -> Range<usize> {
    let row = grid.row(f1);
    if f1 == 0 { 0..0 } else { row.start.max(f1 + LEAST_DISTANCE)..row.end }
}

/// The square of the largest normalised value. NaN, which a flat channel gives, is passed over.
#[inline(always)]
fn largest_square(Sums { re, im, magnitude }: Sums<'_>) -> f32 {
    // Positive numbers rank as their bits do, and comparing bits vectorises.
    let mut largest = 0;
    for ((re, im), magnitude) in re.iter().zip(im).zip(magnitude) {
        let square = (re * re + im * im) / (magnitude * magnitude).max(f32::MIN_POSITIVE);
        largest = square.to_bits().max(largest);
    }
    f32::from_bits(largest)
}

impl Epochs<'_> {
    /// Tests the normalised form of [`pac`](Self::pac). For waveshape, give triples of one channel.
    ///
    /// A surrogate shuffles the seeds' phases among the epochs. Their magnitudes stay, so a burst
    /// that is loud in two channels at once is not taken for coupling.
    pub fn significance(
        &self,
        triples: &[Triple],
        settings: &PacSettings,
        surrogates: Surrogates,
    ) -> Result<Significance, Error> {
        let Surrogates { count, seed } = surrogates;
        let epochs = self.samples.dim().0;
        Error::require(
            (1..=MAX_SURROGATES).contains(&count),
            "surrogates",
            count,
            format_args!("from 1 to {MAX_SURROGATES}"),
        )?;
        Error::require(
            epochs >= LEAST_EPOCHS,
            "the number of epochs",
            epochs,
            format_args!("at least {LEAST_EPOCHS} for a test"),
        )?;
        check_size("surrogates × epochs", &[count, epochs], "use fewer of either")?;
        let settings = PacSettings { normalise: true, ..settings.clone() };
        let (grid, spectra) = self.prepared(triples, &settings)?;
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut orders = vec![Vec::from_iter(0..epochs); count];
        for order in &mut orders {
            order.shuffle(&mut rng);
        }

        // A job takes one target and a few of the shuffles. Every seed is tried under each of those.
        let groups = by_target(triples, &settings);
        let largest_in = |target: [usize; 2], positions: &[usize], orders: &[Vec<usize>]| {
            let mut rows = Rows::new(&spectra, settings.terms(), self.instruction_set);
            let mut largest = vec![0.0f32; orders.len()];
            for &position in positions {
                let channel = triples[position][0];
                let seeds = Vec::from_iter(orders.iter().map(|order| Seed { channel, order }));
                for f1 in grid.f1.clone().filter(|&f1| !tested(&grid, f1).is_empty()) {
                    rows.compute(&seeds, target, f1, tested(&grid, f1));
                    dispatch!(self.instruction_set.level, _simd => {
                        for (at, most) in largest.iter_mut().enumerate() {
                            *most = most.max(largest_square(rows.of(at)));
                        }
                    });
                }
            }
            largest
        };
        let larger =
            |a: Vec<f32>, b: Vec<f32>| a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect();
        let squares = orders.par_chunks(SEEDS_IN_JOB).flat_map_iter(|orders| {
            let each = groups.par_iter().map(|(&target, own)| largest_in(target, own, orders));
            each.reduce(|| vec![0.0; orders.len()], larger)
        });
        let mut maxima: Vec<f64> = squares.map(|square| f64::from(square).sqrt()).collect();
        maxima.sort_by(f64::total_cmp);

        let mut p_values = self.pac_of(&spectra, &grid, triples, &settings);
        for ((_, row, column), value) in p_values.values.indexed_iter_mut() {
            let is_tested = tested(&grid, grid.f1.start + row).contains(&(grid.f2.start + column));
            // A tie counts against the finding, and rounding must not break one.
            let as_large = count - maxima.partition_point(|&most| most < *value * (1.0 - 1e-5));
            *value = if is_tested && !value.is_nan() {
                (1 + as_large) as f64 / (1 + count) as f64
            } else {
                f64::NAN
            };
        }
        Ok(Significance { p_values, maxima })
    }
}
