//! The inner loops: one f1 against a range of f2, for many seeds and one target.
//!
//! M(f2) N*(f1 + f2) is the same for every seed. It is made once for each vector
//! of f2, and stays in the first-level cache.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};

use super::lanes::{Lanes, Parts, times, times_conjugate, value_at, values_from, weighted_sums};
use super::spectra::{Channel, MAX_LANES, Spectra};
use crate::InstructionSet;
use crate::vector::load;

/// The seeds whose sums are held in registers together.
const SEEDS_AT_ONCE: usize = 4;

/// What is summed.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    /// Whether M(f1) K(f2) N*(f1 + f2) is taken away.
    pub(super) antisymmetrise: bool,
    /// Whether the magnitudes of the products are summed too.
    pub(super) normalise: bool,
}

/// One seed's sums over the epochs, for each f2.
pub(super) struct Sums<'a> {
    pub(super) re: &'a [f32],
    pub(super) im: &'a [f32],
    pub(super) magnitude: &'a [f32],
}

/// Computes rows, and keeps its memory from one to the next.
pub(super) struct Rows<'a> {
    spectra: &'a Spectra,
    terms: Terms,
    instruction_set: InstructionSet,
    /// Each seed's value at f1, epoch by epoch.
    at_f1: Vec<Parts<f32>>,
    /// Each seed's three parts, each `width` long.
    sums: Vec<f32>,
    width: usize,
    count: usize,
}

impl<'a> Rows<'a> {
    pub(super) fn new(spectra: &'a Spectra, terms: Terms, instruction_set: InstructionSet) -> Self {
        Self {
            spectra,
            terms,
            instruction_set,
            at_f1: Vec::new(),
            sums: Vec::new(),
            width: 0,
            count: 0,
        }
    }

    /// Sums the row of each of `seeds` with the channels `[m, n]`.
    pub(super) fn compute(
        &mut self,
        seeds: &[usize],
        target: [usize; 2],
        f1: usize,
        f2: Range<usize>,
    ) {
        let Spectra { channels, epochs, stride } = self.spectra;
        self.at_f1.clear();
        for &seed in seeds {
            self.at_f1.extend((0..*epochs).map(|epoch| channels[seed].at(epoch * stride + f1)));
        }
        self.count = f2.len();
        self.width = f2.len().next_multiple_of(MAX_LANES);
        self.sums.resize(3 * seeds.len() * self.width, 0.0);
        let target = target.map(|channel| &channels[channel]);
        dispatch!(self.instruction_set.level, simd => self.sum(simd, seeds, target, f1, f2));
    }

    /// The last row's sums for the seed at this position.
    #[inline(always)]
    pub(super) fn of(&self, seed: usize) -> Sums<'_> {
        let part = |part: usize| &self.sums[self.place(seed, part)..][..self.count];
        Sums { re: part(0), im: part(1), magnitude: part(2) }
    }

    #[inline(always)]
    fn sum<S: Simd>(
        &mut self,
        simd: S,
        seeds: &[usize],
        [m, n]: [&Channel; 2],
        f1: usize,
        f2: Range<usize>,
    ) {
        let Spectra { channels, epochs, stride } = self.spectra;
        let zeros = [Lanes::<S>::splat(simd, 0.0); 3];
        let mut shared = vec![zeros; *epochs];
        for (offset, bin) in f2.enumerate().step_by(Lanes::<S>::LEN) {
            for (epoch, product) in shared.iter_mut().enumerate() {
                let at = epoch * stride + bin;
                *product = times_conjugate(values_from(simd, m, at), values_from(simd, n, at + f1));
            }
            let whole = seeds.len() / SEEDS_AT_ONCE * SEEDS_AT_ONCE;
            for first in (0..whole).step_by(SEEDS_AT_ONCE) {
                self.sum_seeds::<S, SEEDS_AT_ONCE>(simd, &shared, first, offset);
            }
            for first in whole..seeds.len() {
                self.sum_seeds::<S, 1>(simd, &shared, first, offset);
            }
            if !self.terms.antisymmetrise {
                continue;
            }

            for (epoch, product) in shared.iter_mut().enumerate() {
                let at = epoch * stride + f1;
                *product = times_conjugate(value_at(simd, m, at), values_from(simd, n, at + bin));
            }
            for (position, &seed) in seeds.iter().enumerate() {
                let mut swapped = zeros;
                for (epoch, &product) in shared.iter().enumerate() {
                    let term =
                        times(values_from(simd, &channels[seed], epoch * stride + bin), product);
                    swapped = [swapped[0] - term[0], swapped[1] - term[1], swapped[2] + term[2]];
                }
                for (part, sum) in swapped.into_iter().enumerate() {
                    let earlier = load(simd, &self.sums, self.place(position, part) + offset);
                    self.store::<S>(position, part, offset, earlier + sum);
                }
            }
        }
    }

    /// Stores one vector of sums for each of `COUNT` seeds from the `first`.
    #[inline(always)]
    fn sum_seeds<S: Simd, const COUNT: usize>(
        &mut self,
        simd: S,
        shared: &[Parts<Lanes<S>>],
        first: usize,
        offset: usize,
    ) {
        let epochs = shared.len();
        let factors = &self.at_f1[first * epochs..][..COUNT * epochs];
        let sums = weighted_sums::<S, COUNT>(simd, shared, factors);
        let mut magnitudes = [Lanes::<S>::splat(simd, 0.0); COUNT];
        if self.terms.normalise {
            for (epoch, product) in shared.iter().enumerate() {
                for (seed, total) in magnitudes.iter_mut().enumerate() {
                    *total = product[2].mul_add(factors[seed * epochs + epoch][2], *total);
                }
            }
        }
        for (seed, ([re, im], magnitude)) in (first..).zip(sums.into_iter().zip(magnitudes)) {
            self.store::<S>(seed, 0, offset, re);
            self.store::<S>(seed, 1, offset, im);
            self.store::<S>(seed, 2, offset, magnitude);
        }
    }

    #[inline(always)]
    fn place(&self, seed: usize, part: usize) -> usize {
        (3 * seed + part) * self.width
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, seed: usize, part: usize, offset: usize, values: Lanes<S>) {
        let at = self.place(seed, part) + offset;
        self.sums[at..][..Lanes::<S>::LEN].copy_from_slice(values.as_slice());
    }
}
