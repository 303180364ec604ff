//! The inner loops: one f1 against a range of f2, for many seeds and one target.
//!
//! M(f2) N*(f1 + f2) is the same for every seed and every surrogate. It is made once for each vector
//! of f2, and stays in the first-level cache. A triple product then costs four multiply-adds.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};

use super::spectra::{Channel, MAX_LANES, Spectra};
use crate::InstructionSet;
use crate::vector::{Vector, load};

/// The seeds whose sums are held in registers together.
const SEEDS_AT_ONCE: usize = 4;

/// A channel in the role of K. Epoch e takes its phases from the epoch `order[e]`.
#[derive(Clone, Copy)]
pub(super) struct Seed<'a> {
    pub(super) channel: usize,
    pub(super) order: &'a [usize],
}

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

/// The real part, the imaginary part and the magnitude.
type Parts<V> = [V; 3];
type Lanes<S> = Vector<f32, S>;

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
        seeds: &[Seed<'_>],
        target: [usize; 2],
        f1: usize,
        f2: Range<usize>,
    ) {
        let Spectra { channels, stride, .. } = self.spectra;
        self.at_f1.clear();
        for &Seed { channel, order } in seeds {
            let Channel { cosines, sines, magnitudes, .. } = &channels[channel];
            self.at_f1.extend(order.iter().enumerate().map(|(epoch, other)| {
                let magnitude = magnitudes[epoch * stride + f1];
                let phase = other * stride + f1;
                [magnitude * cosines[phase], magnitude * sines[phase], magnitude]
            }));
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
        let part = |part: usize| &self.sums[(3 * seed + part) * self.width..][..self.count];
        Sums { re: part(0), im: part(1), magnitude: part(2) }
    }

    #[inline(always)]
    fn sum<S: Simd>(
        &mut self,
        simd: S,
        seeds: &[Seed<'_>],
        [m, n]: [&Channel; 2],
        f1: usize,
        f2: Range<usize>,
    ) {
        let Spectra { channels, epochs, stride } = self.spectra;
        let mut shared = vec![[Lanes::<S>::splat(simd, 0.0); 3]; *epochs];
        for (offset, bin) in f2.enumerate().step_by(Lanes::<S>::LEN) {
            for (epoch, product) in shared.iter_mut().enumerate() {
                let at = epoch * stride + bin;
                *product =
                    times_conjugate(polar(simd, m, at, at), polar(simd, n, at + f1, at + f1));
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
                let splat = |plane: &[f32]| Lanes::<S>::splat(simd, plane[at]);
                let slow = [splat(&m.cosines), splat(&m.sines), splat(&m.magnitudes)];
                *product = times_conjugate(slow, polar(simd, n, at + bin, at + bin));
            }
            for (position, seed) in seeds.iter().enumerate() {
                let swapped =
                    swapped_sums(simd, &channels[seed.channel], seed.order, &shared, *stride, bin);
                for (part, sign) in [-1.0, -1.0, 1.0].into_iter().enumerate() {
                    let at = (3 * position + part) * self.width + offset;
                    let total = swapped[part].mul_add(sign, load(simd, &self.sums, at));
                    self.sums[at..][..Lanes::<S>::LEN].copy_from_slice(total.as_slice());
                }
            }
        }
    }

    /// Stores one vector of sums for each of `COUNT` seeds from the `first`.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]
    fn sum_seeds<S: Simd, const COUNT: usize>(
        &mut self,
        simd: S,
        shared: &[Parts<Lanes<S>>],
        first: usize,
        offset: usize,
    ) {
        let epochs = shared.len();
        let mut seeds = [&self.at_f1[..epochs]; COUNT];
        for seed in 0..COUNT {
            seeds[seed] = &self.at_f1[(first + seed) * epochs..][..epochs];
        }
        let mut sums = [[Lanes::<S>::splat(simd, 0.0); 3]; COUNT];
        for epoch in 0..epochs {
            let [re, im, _] = shared[epoch];
            for seed in 0..COUNT {
                let [seed_re, seed_im, _] = seeds[seed][epoch];
                sums[seed][0] = (-im).mul_add(seed_im, re.mul_add(seed_re, sums[seed][0]));
                sums[seed][1] = im.mul_add(seed_re, re.mul_add(seed_im, sums[seed][1]));
            }
        }
        if self.terms.normalise {
            for epoch in 0..epochs {
                for seed in 0..COUNT {
                    sums[seed][2] = shared[epoch][2].mul_add(seeds[seed][epoch][2], sums[seed][2]);
                }
            }
        }
        for seed in 0..COUNT {
            for part in 0..3 {
                let at = (3 * (first + seed) + part) * self.width + offset;
                self.sums[at..][..Lanes::<S>::LEN].copy_from_slice(sums[seed][part].as_slice());
            }
        }
    }
}

/// The cosines and sines from one place in `channel`, and the magnitudes from another.
#[inline(always)]
fn polar<S: Simd>(simd: S, channel: &Channel, phases: usize, magnitudes: usize) -> [Lanes<S>; 3] {
    [
        load(simd, &channel.cosines, phases),
        load(simd, &channel.sines, phases),
        load(simd, &channel.magnitudes, magnitudes),
    ]
}

/// Takes two [`polar`] values.
#[inline(always)]
fn times_conjugate<S: Simd, V: SimdFloat<S>>(a: [V; 3], b: [V; 3]) -> Parts<V> {
    let magnitude = a[2] * b[2];
    let cosine = a[0].mul_add(b[0], a[1] * b[1]);
    let sine = a[1].mul_add(b[0], -(a[0] * b[1]));
    [magnitude * cosine, magnitude * sine, magnitude]
}

/// The sums of the seed's values from `bin` up, times `shared`.
#[inline(always)]
fn swapped_sums<S: Simd>(
    simd: S,
    seed: &Channel,
    order: &[usize],
    shared: &[Parts<Lanes<S>>],
    stride: usize,
    bin: usize,
) -> Parts<Lanes<S>> {
    let mut sums = [Lanes::<S>::splat(simd, 0.0); 3];
    for (epoch, (other, &[re, im, magnitude])) in order.iter().zip(shared).enumerate() {
        let [cosine, sine, own] = polar(simd, seed, other * stride + bin, epoch * stride + bin);
        sums[0] = own.mul_add(cosine.mul_add(re, -(sine * im)), sums[0]);
        sums[1] = own.mul_add(cosine.mul_add(im, sine * re), sums[1]);
        sums[2] = own.mul_add(magnitude, sums[2]);
    }
    sums
}
