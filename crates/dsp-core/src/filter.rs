//! Butterworth and notch filters, run forwards and backwards. Values are as SciPy gives them.

use std::f64::consts::{PI, TAU};

use crate::{Complex, Error};

const MAX_ORDER: usize = 16;

/// (b₀ + b₁ z⁻¹ + b₂ z⁻²) / (1 + a₁ z⁻¹ + a₂ z⁻²).
#[derive(Debug, Clone, Copy)]
struct Section {
    b: [f64; 3],
    a: [f64; 2],
}

impl Section {
    /// Scaled to a gain of 1 at the point `z` of the unit circle.
    fn unit_at(b: [f64; 3], a: [f64; 2], z: Complex<f64>) -> Self {
        let gain = ((z * z * b[0] + z * b[1] + b[2]) / (z * z + z * a[0] + a[1])).norm();
        Self { b: b.map(|value| value / gain), a }
    }

    /// Starts as if the first sample had always been there.
    fn run<'a>(self, samples: impl Iterator<Item = &'a mut f64>) {
        let (Self { b, a }, mut samples) = (self, samples.peekable());
        let first = samples.peek().map_or(0.0, |first| **first);
        let level = first * (b[0] + b[1] + b[2]) / (1.0 + a[0] + a[1]);
        let mut state = [level - b[0] * first, b[2] * first - a[1] * level];
        for sample in samples {
            let (x, y) = (*sample, b[0] * *sample + state[0]);
            state = [b[1] * x + state[1] - a[0] * y, b[2] * x - a[1] * y];
            *sample = y;
        }
    }
}

/// A recursive filter, as a chain of second-order sections.
#[derive(Debug, Clone)]
pub struct Filter {
    sections: Vec<Section>,
    poles: usize,
}

fn require_below_nyquist(name: &'static str, hertz: f64, rate: f64) -> Result<(), Error> {
    Error::require(
        hertz > 0.0 && hertz < rate / 2.0,
        name,
        hertz,
        format_args!("between 0 and {} Hz", rate / 2.0),
    )
}

impl Filter {
    /// A Butterworth filter that passes from `low` to `high` Hz. One of them may be left open.
    pub fn butterworth(
        order: usize,
        low: Option<f64>,
        high: Option<f64>,
        rate: f64,
    ) -> Result<Self, Error> {
        Error::require(
            (1..=MAX_ORDER).contains(&order),
            "order",
            order,
            format_args!("from 1 to {MAX_ORDER}"),
        )?;
        low.iter()
            .chain(&high)
            .try_for_each(|&edge| require_below_nyquist("a filter's edge", edge, rate))?;
        let valid = low.or(high).is_some() && low.zip(high).is_none_or(|(low, high)| low < high);
        Error::require(
            valid,
            "the pass band",
            format_args!("{low:?} to {high:?}"),
            "a low edge, a high edge, or both in order",
        )?;

        let [low, high] = [low, high].map(|edge| edge.map(|hertz| (PI * hertz / rate).tan()));
        let digital = |s: Complex<f64>| (1.0 + s) / (1.0 - s);
        let with_conjugate = |z: Complex<f64>| [-2.0 * z.re, z.norm_sqr()];
        let mut sections = Vec::new();
        for index in 0..order.div_ceil(2) {
            let pole = Complex::cis(PI / 2.0 + PI * (2 * index + 1) as f64 / (2 * order) as f64);
            let is_real = 2 * index + 1 == order;
            if let Some((low, high)) = low.zip(high) {
                let middle = pole * (high - low) / 2.0;
                let [p, q] = [1.0, -1.0]
                    .map(|sign| digital(middle + sign * (middle * middle - low * high).sqrt()));
                let pairs = if is_real {
                    vec![[-(p + q).re, (p * q).re]]
                } else {
                    vec![with_conjugate(p), with_conjugate(q)]
                };
                let centre = digital(Complex::new(0.0, (low * high).sqrt()));
                sections.extend(
                    pairs.into_iter().map(|a| Section::unit_at([1.0, 0.0, -1.0], a, centre)),
                );
            } else {
                let (z, side) = (
                    digital(pole * low.or(high).unwrap_or(1.0)),
                    if low.is_some() { -1.0 } else { 1.0 },
                );
                let (b, a) = if is_real {
                    ([1.0, side, 0.0], [-z.re, 0.0])
                } else {
                    ([1.0, 2.0 * side, 1.0], with_conjugate(z))
                };
                sections.push(Section::unit_at(b, a, side.into()));
            }
        }
        Ok(Self {
            sections,
            poles: order * (usize::from(low.is_some()) + usize::from(high.is_some())),
        })
    }

    /// A notch at `hertz`, of width `hertz` / `quality`.
    pub fn notch(hertz: f64, quality: f64, rate: f64) -> Result<Self, Error> {
        require_below_nyquist("the notch", hertz, rate)?;
        Error::require(quality >= 1.0 && quality.is_finite(), "quality", quality, "1 or more")?;
        let angle = TAU * hertz / rate;
        let gain = 1.0 / (1.0 + (angle / quality / 2.0).tan());
        let middle = -2.0 * gain * angle.cos();
        Ok(Self {
            sections: vec![Section { b: [gain, middle, gain], a: [middle, 2.0 * gain - 1.0] }],
            poles: 2,
        })
    }

    /// Filters forwards and then backwards, which shifts nothing in time and squares the gain.
    /// Each end is first continued by its own point reflection.
    pub fn zero_phase(&self, samples: &[f64]) -> Vec<f64> {
        let Some(last) = samples.len().checked_sub(1) else { return Vec::new() };
        let pad = (3 * (self.poles + 1)).min(last);
        let before = (1..=pad).rev().map(|n| 2.0 * samples[0] - samples[n]);
        let after = (1..=pad).map(|n| 2.0 * samples[last] - samples[last - n]);
        let mut all: Vec<f64> = before.chain(samples.iter().copied()).chain(after).collect();
        self.sections.iter().for_each(|section| section.run(all.iter_mut()));
        self.sections.iter().for_each(|section| section.run(all.iter_mut().rev()));
        all.truncate(pad + samples.len());
        all.drain(..pad);
        all
    }
}
