//! The arithmetic on vectors of f2 that the measures and their test share.

use fearless_simd::prelude::*;

use super::spectra::Channel;
use crate::vector::{Vector, load};

pub(super) type Lanes<S> = Vector<f32, S>;
/// A real part, an imaginary part and their magnitude.
pub(super) type Parts<V> = [V; 3];

/// The values from this place in `channel` on.
#[inline(always)]
pub(super) fn values_from<S: Simd>(simd: S, channel: &Channel, at: usize) -> Parts<Lanes<S>> {
    [load(simd, &channel.re, at), load(simd, &channel.im, at), load(simd, &channel.magnitudes, at)]
}

/// The one value at this place, in every lane.
#[inline(always)]
pub(super) fn value_at<S: Simd>(simd: S, channel: &Channel, at: usize) -> Parts<Lanes<S>> {
    let [re, im, magnitude] = channel.at(at);
    [Lanes::<S>::splat(simd, re), Lanes::<S>::splat(simd, im), Lanes::<S>::splat(simd, magnitude)]
}

#[inline(always)]
pub(super) fn times<S: Simd, V: SimdFloat<S>>(a: Parts<V>, b: Parts<V>) -> Parts<V> {
    [a[0].mul_add(b[0], -(a[1] * b[1])), a[1].mul_add(b[0], a[0] * b[1]), a[2] * b[2]]
}

#[inline(always)]
pub(super) fn times_conjugate<S: Simd, V: SimdFloat<S>>(a: Parts<V>, b: Parts<V>) -> Parts<V> {
    times(a, [b[0], -b[1], b[2]])
}

/// Each of `COUNT` series of `factors`, which stand one after another, times `shared` and summed over
/// the epochs. It gives real and imaginary parts, and costs four multiply-adds for each product.
#[inline(always)]
pub(super) fn weighted_sums<S: Simd, const COUNT: usize>(
    simd: S,
    shared: &[Parts<Lanes<S>>],
    factors: &[Parts<f32>],
) -> [[Lanes<S>; 2]; COUNT] {
    let epochs = shared.len();
    let mut series = [&factors[..epochs]; COUNT];
    for at in 0..COUNT {
        series[at] = &factors[at * epochs..][..epochs];
    }
    let mut sums = [[Lanes::<S>::splat(simd, 0.0); 2]; COUNT];
    for epoch in 0..epochs {
        let [re, im, _] = shared[epoch];
        for at in 0..COUNT {
            let [factor_re, factor_im, _] = series[at][epoch];
            sums[at][0] = (-im).mul_add(factor_im, re.mul_add(factor_re, sums[at][0]));
            sums[at][1] = im.mul_add(factor_re, re.mul_add(factor_im, sums[at][1]));
        }
    }
    sums
}
