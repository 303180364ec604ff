//! The processor's peak rate of multiply-adds, which no kernel can exceed.

use fearless_simd::{Level, dispatch, prelude::*};

const ROUNDS: usize = 200_000;
/// Enough independent sums to hide the latency of every processor's multiply-add units.
const CHAINS: usize = 12;

/// Does nothing but multiply-adds, and returns how many it did, counted by lane.
#[inline(always)]
fn spin<S: Simd>(simd: S) -> usize {
    let [factor, term] = std::hint::black_box([0.5, 1.0]).map(|value| S::f32s::splat(simd, value));
    let mut sums = std::hint::black_box([term; CHAINS]);
    for _ in 0..ROUNDS {
        for sum in &mut sums {
            *sum = sum.mul_add(factor, term);
        }
    }
    std::hint::black_box(sums);
    ROUNDS * CHAINS * S::f32s::LEN
}

/// One core's `f32` multiply-adds a second, counted by lane, with the named instruction set.
pub fn multiply_add_rate(instruction_set: &str) -> f64 {
    let best = Level::new();
    let level = match instruction_set {
        #[cfg(target_arch = "x86_64")]
        "avx2" => best.as_avx2().map_or(best, Simd::level),
        #[cfg(target_arch = "x86_64")]
        "sse2" => best.as_sse2().map_or(best, Simd::level),
        "portable" => Level::fallback(),
        _ => best,
    };
    let run = || dispatch!(level, simd => spin(simd));
    let multiply_adds = run();
    let seconds = crate::fastest(run);
    multiply_adds as f64 / seconds
}
