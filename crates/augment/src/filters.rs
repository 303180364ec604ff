//! The responses of made-up rooms, microphones and lines.

use std::f64::consts::PI;

use dsp_core::{Convolver, Error, dot};
use rand::Rng;
use rand_distr::StandardNormal;

/// The length of a filter that is designed from its gains.
const TAPS: usize = 1024;
/// An uneven response varies over this many octaves below the Nyquist rate.
const OCTAVES: f64 = 7.0;
/// An uneven response is a sum of this many ever faster ripples.
const RIPPLES: u32 = 10;

/// The direct sound, and then echoes that grow denser and duller as they die away.
pub(crate) fn room(
    reverberation_seconds: f64,
    rate: f64,
    rng: &mut impl Rng,
) -> Result<Convolver, Error> {
    let first_echo_seconds = rng.gen_range(0.001..0.02);
    let dense_after_seconds = rng.gen_range(0.005..0.08);
    let last_dullness = rng.gen_range(0.0..0.9);
    let length = (reverberation_seconds * rate) as usize + 1;
    let mut kernel = Vec::with_capacity(length);
    let mut dulled = 0.0;
    let fade_step = dsp_core::amplitude_of(-60.0 / length as f64);
    let mut fade = 1.0;
    for tap in 0..length {
        let time = tap as f64 / rate;
        let progress = tap as f64 / length as f64;
        let density = f64::min((time / dense_after_seconds).powi(2), 1.0);
        let mut echo = 0.0;
        if time > first_echo_seconds && rng.gen_bool(density) {
            echo = rng.sample::<f64, _>(StandardNormal) / density.sqrt();
        }
        let dullness = last_dullness * progress.sqrt();
        dulled = dullness * dulled + (1.0 - dullness) * echo;
        kernel.push(dulled * fade);
        fade *= fade_step;
    }
    let direct_over_echoes_db = rng.gen_range(-9.0..9.0);
    kernel[0] =
        dot(&kernel, &kernel).sqrt().max(1e-9) * dsp_core::amplitude_of(direct_over_echoes_db);
    let norm = dot(&kernel, &kernel).sqrt();
    Convolver::new(&Vec::from_iter(kernel.iter().map(|tap| tap / norm)), 0)
}

/// A tilt with broad and narrow bumps, whose level has a root mean square of `unevenness_db`.
pub(crate) fn equaliser(unevenness_db: f64, rng: &mut impl Rng) -> Result<Convolver, Error> {
    let level = uneven_level(unevenness_db, rng);
    Convolver::with_gains(TAPS, |share| dsp_core::amplitude_of(level(share)))
}

/// A random level in dB for each frequency, which is given as a share of the Nyquist rate.
pub(crate) fn uneven_level<R: Rng>(
    unevenness_db: f64,
    rng: &mut R,
) -> impl Fn(f64) -> f64 + use<R> {
    let ripple = |turns: u32| rng.sample::<f64, _>(StandardNormal) / f64::from(turns);
    let heights = Vec::from_iter((1..=RIPPLES).map(ripple));
    let scale = unevenness_db / (dot(&heights, &heights) / 2.0).sqrt();
    move |share: f64| {
        let angle = PI * f64::min(-share.log2() / OCTAVES, 1.0);
        // Each cosine follows from the two before it.
        let twice_first = 2.0 * angle.cos();
        let mut cosines = [1.0, twice_first / 2.0];
        let mut level = 0.0;
        for height in &heights {
            level += height * cosines[1];
            cosines = [cosines[1], twice_first * cosines[1] - cosines[0]];
        }
        scale * level
    }
}

/// Passes `low` to `high` Hz, with gentle or steep edges.
pub(crate) fn band(low: f64, high: f64, rate: f64, rng: &mut impl Rng) -> Result<Convolver, Error> {
    let low_order = rng.gen_range(2..=12);
    let high_order = rng.gen_range(2..=24);
    Convolver::with_gains(TAPS, |share| {
        let hertz = f64::max(share * rate / 2.0, f64::EPSILON);
        let loss = (low / hertz).powi(2 * low_order) + (hertz / high).powi(2 * high_order);
        (1.0 + loss).sqrt().recip()
    })
}
