//! Butterworth and notch filters. Values are as SciPy gives them.

use std::f64::consts::{PI, TAU};

use crate::{Complex, Error};

const MAX_ORDER: usize = 16;

/// (b₀ + b₁ z⁻¹ + b₂ z⁻²) / (1 + a₁ z⁻¹ + a₂ z⁻²).
#[derive(Debug, Clone, Copy)]
struct Biquad {
    b: [f64; 3],
    a: [f64; 2],
}

impl Biquad {
    /// Scaled to a gain of 1 at the point `z` of the unit circle.
    fn unit_at(b: [f64; 3], a: [f64; 2], z: Complex<f64>) -> Self {
        let gain = ((z * z * b[0] + z * b[1] + b[2]) / (z * z + z * a[0] + a[1])).norm();
        Self { b: b.map(|value| value / gain), a }
    }

    /// The magnitude of the pole that decays most slowly.
    fn pole_radius(&self) -> f64 {
        let [a1, a2] = self.a;
        let discriminant = a1 * a1 - 4.0 * a2;
        if discriminant < 0.0 { a2.sqrt() } else { (a1.abs() + discriminant.sqrt()) / 2.0 }
    }
}

/// A [`Filter`] part of the way through a signal: each section, with its state.
#[derive(Debug, Clone)]
pub(crate) struct FilterPass(Vec<(Biquad, [f64; 2])>);

impl FilterPass {
    /// Filters the next samples in place.
    pub(crate) fn run(&mut self, samples: &mut [f64]) {
        // A section's every sample waits for the one before, so two sections take little longer than one.
        let (pairs, rest) = self.0.as_chunks_mut::<2>();
        for pair in pairs {
            run_together(pair, samples);
        }
        for section in rest {
            run_together(std::array::from_mut(section), samples);
        }
    }
}

fn run_together<const N: usize>(sections: &mut [(Biquad, [f64; 2]); N], samples: &mut [f64]) {
    let mut in_registers = *sections;
    for sample in samples {
        for (Biquad { b, a }, state) in &mut in_registers {
            let x = *sample;
            let y = b[0] * x + state[0];
            *state = [b[1] * x + state[1] - a[0] * y, b[2] * x - a[1] * y];
            *sample = y;
        }
    }
    *sections = in_registers;
}

/// A recursive filter, as a chain of second-order sections.
#[derive(Debug, Clone)]
pub struct Filter {
    sections: Vec<Biquad>,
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
        Self::check_butterworth(order, low, high)?;
        for edge in [low, high].into_iter().flatten() {
            require_below_nyquist("a filter's edge", edge, rate)?;
        }
        let [low, high] = [low, high].map(|edge| edge.map(|hertz| (PI * hertz / rate).tan()));
        let mut sections = Vec::new();
        for index in 0..order.div_ceil(2) {
            let pole = Complex::cis(PI / 2.0 + PI * (2 * index + 1) as f64 / (2 * order) as f64);
            let is_real = 2 * index + 1 == order;
            match (low, high) {
                (Some(low), Some(high)) => sections.extend(band_pass(pole, is_real, low, high)),
                (Some(low), None) => sections.push(one_sided(pole * low, is_real, -1.0)),
                (None, Some(high)) => sections.push(one_sided(pole * high, is_real, 1.0)),
                (None, None) => {}
            }
        }
        let edges = usize::from(low.is_some()) + usize::from(high.is_some());
        Ok(Self { sections, poles: order * edges })
    }

    /// Fails if no rate could give such a [`butterworth`](Self::butterworth) filter.
    pub fn check_butterworth(
        order: usize,
        low: Option<f64>,
        high: Option<f64>,
    ) -> Result<(), Error> {
        let orders = format_args!("from 1 to {MAX_ORDER}");
        Error::require((1..=MAX_ORDER).contains(&order), "order", order, orders)?;
        for edge in [low, high].into_iter().flatten() {
            Error::require(edge > 0.0, "a filter's edge", edge, "above 0 Hz")?;
        }
        match (low, high) {
            (None, None) => Error::require(false, "the pass band", "open", "given `low` or `high`"),
            (Some(low), Some(high)) => {
                Error::require(low < high, "low", low, format_args!("below `high`, {high} Hz"))
            }
            _ => Ok(()),
        }
    }

    /// Fails if no rate could give such a [`notch`](Self::notch).
    pub fn check_notch(hertz: f64, quality: f64) -> Result<(), Error> {
        Error::require(hertz > 0.0, "the notch", hertz, "above 0 Hz")?;
        Error::require(quality >= 1.0 && quality.is_finite(), "quality", quality, "1 or more")
    }

    /// A notch at `hertz`, of width `hertz` / `quality`.
    pub fn notch(hertz: f64, quality: f64, rate: f64) -> Result<Self, Error> {
        Self::check_notch(hertz, quality)?;
        require_below_nyquist("the notch", hertz, rate)?;
        let angle = TAU * hertz / rate;
        let gain = 1.0 / (1.0 + (angle / quality / 2.0).tan());
        let middle = -2.0 * gain * angle.cos();
        Ok(Self {
            sections: vec![Biquad { b: [gain, middle, gain], a: [middle, 2.0 * gain - 1.0] }],
            poles: 2,
        })
    }

    /// Starts a pass as if the input had always been at `level`.
    pub(crate) fn start(&self, mut level: f64) -> FilterPass {
        let mut sections = Vec::with_capacity(self.sections.len());
        for &section in &self.sections {
            let Biquad { b, a } = section;
            let output = level * (b[0] + b[1] + b[2]) / (1.0 + a[0] + a[1]);
            let state = [output - b[0] * level, b[2] * level - a[1] * output];
            sections.push((section, state));
            level = b[0] * level + state[0];
        }
        FilterPass(sections)
    }

    /// How many samples SciPy reflects at each end of a signal.
    pub(crate) fn padding(&self) -> usize {
        3 * (self.poles + 1)
    }

    /// How many samples it takes for a wrong start to fade below rounding.
    pub(crate) fn settling_samples(&self) -> usize {
        self.samples_to_fade(f64::EPSILON).saturating_add(self.padding())
    }

    /// How many samples it takes for a wrong start to fade to this `share` of its size.
    pub fn samples_to_fade(&self, share: f64) -> usize {
        let radius = self.sections.iter().map(Biquad::pole_radius).fold(0.0, f64::max);
        let decay_per_sample = (-radius.ln()).max(f64::MIN_POSITIVE);
        (-share.ln() / decay_per_sample) as usize
    }
}

/// The bilinear transform.
fn digital(s: Complex<f64>) -> Complex<f64> {
    (1.0 + s) / (1.0 - s)
}

/// The denominator that has the pole `z` and its conjugate.
fn with_conjugate(z: Complex<f64>) -> [f64; 2] {
    [-2.0 * z.re, z.norm_sqr()]
}

/// The sections that one pole of the low-pass prototype becomes, between two warped edges.
fn band_pass(pole: Complex<f64>, is_real: bool, low: f64, high: f64) -> Vec<Biquad> {
    let middle = pole * (high - low) / 2.0;
    let spread = (middle * middle - low * high).sqrt();
    let [p, q] = [middle + spread, middle - spread].map(digital);
    let denominators = if is_real {
        vec![[-(p + q).re, (p * q).re]]
    } else {
        vec![with_conjugate(p), with_conjugate(q)]
    };
    let centre = digital(Complex::new(0.0, (low * high).sqrt()));
    denominators.into_iter().map(|a| Biquad::unit_at([1.0, 0.0, -1.0], a, centre)).collect()
}

/// The section for one analogue pole. `passed` is 1 for a low-pass filter, and −1 for a high-pass.
fn one_sided(pole: Complex<f64>, is_real: bool, passed: f64) -> Biquad {
    let z = digital(pole);
    if is_real {
        Biquad::unit_at([1.0, passed, 0.0], [-z.re, 0.0], passed.into())
    } else {
        Biquad::unit_at([1.0, 2.0 * passed, 1.0], with_conjugate(z), passed.into())
    }
}
