//! The paper's 13 features, from two vectorised passes over the bispectrum.

use dsp_core::{Complex, Error, Extractor, Source};
use fearless_simd::{dispatch, prelude::*};

use crate::region::PANEL;
use crate::vector::{ln, load};
use crate::{Bispectrum, Estimator};

/// The names of [`Bispectrum::features`], in order.
pub const FEATURE_NAMES: [&str; 13] =
    ["amp", "g1", "g2", "g3", "g4", "e1", "e2", "e3", "t1", "t2", "t3", "t4", "t5"];

/// Magnitudes are floored at this fraction of the largest before a logarithm is taken.
const FLOOR: f64 = 1e-30;

impl Extractor for Estimator {
    fn columns(&self) -> Vec<String> {
        self.columns_from(FEATURE_NAMES)
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        Ok(self.estimate(signal)?.features()?.to_vec())
    }
}

impl Bispectrum {
    /// The 13 features named in [`FEATURE_NAMES`]. With A = |B|, and sums over the region:
    ///
    /// | Name | Definition |
    /// |---|---|
    /// | `amp` | mean A |
    /// | `g1`, `g2` | real part of Σ l B / Σ B, and of Σ m B / Σ B |
    /// | `g3`, `g4` | Σ l A / Σ A, and Σ m A / Σ A |
    /// | `e1`, `e2`, `e3` | −Σ p ln p, with p = Aᵏ / Σ Aᵏ for k = 1, 2, 3 |
    /// | `t1` | Σ ln A |
    /// | `t2`, `t3`, `t4` | along the diagonal d: Σ ln A, Σ d ln A, and Σ (d − `t3`)² ln A |
    /// | `t5` | Σ √(l² + m²) A |
    pub fn features(&self) -> Result<[f64; 13], Error> {
        let level = self.instruction_set.level;
        let peak_sum = dispatch!(level, simd => largest_magnitude(simd, self));
        if peak_sum == 0.0 {
            return Err(Error::Flat);
        }
        // Sums are taken relative to the peak, so that cubes neither overflow nor underflow.
        let sums = dispatch!(level, simd => relative_sums(simd, self, 1.0 / peak_sum));

        let peak = peak_sum / self.frames as f64;
        let size = self.region.size() as f64;
        let [total, _, _] = sums.powers;
        let amp = peak * total / size;
        let g1 = (sums.l_times_value / sums.value).re;
        let g2 = (sums.m_times_value / sums.value).re;
        let g3 = sums.l_times_magnitude / total;
        let g4 = sums.m_times_magnitude / total;
        let [e1, e2, e3] = [1, 2, 3].map(|power| sums.entropy(power));
        let t1 = sums.log + size * peak.ln();
        let floor = FLOOR * peak;
        let t2 = self.diagonal_log_sum(floor, |_| 1.0);
        let t3 = self.diagonal_log_sum(floor, |d| d);
        let t4 = self.diagonal_log_sum(floor, |d| (d - t3).powi(2));
        let t5 = peak * sums.radius_times_magnitude;

        let features = [amp, g1, g2, g3, g4, e1, e2, e3, t1, t2, t3, t4, t5];
        if features.iter().all(|value| value.is_finite()) {
            Ok(features)
        } else {
            Err(Error::OutOfRange)
        }
    }

    /// Σ weight(d) ln |B(d, d)|, with the magnitude raised to at least `floor`.
    fn diagonal_log_sum(&self, floor: f64, weight: impl Fn(f64) -> f64) -> f64 {
        let term = |d: usize| {
            let magnitude = self.get(d, d)?.norm().max(floor);
            Some(weight(d as f64) * magnitude.ln())
        };
        self.region.rows().filter_map(term).sum()
    }
}

/// Sums over the region, with B divided by its peak magnitude and A = |B|.
struct RelativeSums {
    /// Σ B.
    value: Complex<f64>,
    l_times_value: Complex<f64>,
    m_times_value: Complex<f64>,
    l_times_magnitude: f64,
    m_times_magnitude: f64,
    /// Σ √(l² + m²) A.
    radius_times_magnitude: f64,
    /// Σ ln A.
    log: f64,
    /// Σ Aᵏ for k = 1, 2, 3.
    powers: [f64; 3],
    /// Σ Aᵏ ln A for k = 1, 2, 3.
    powers_times_log: [f64; 3],
}

impl RelativeSums {
    /// −Σ p ln p, with p = Aᵏ / Σ Aᵏ.
    fn entropy(&self, k: usize) -> f64 {
        let total = self.powers[k - 1];
        total.ln() - k as f64 * self.powers_times_log[k - 1] / total
    }
}

/// One vector of bins. Lanes outside the region are zero in `re`, `im` and `inside`.
struct Bins<S: Simd> {
    l: S::f64s,
    m: f64,
    re: S::f64s,
    im: S::f64s,
    inside: S::f64s,
}

#[inline(always)]
fn for_each_vector<S: Simd>(simd: S, bispectrum: &Bispectrum, mut visit: impl FnMut(Bins<S>)) {
    let region = bispectrum.region;
    let width = S::f64s::LEN;
    let ramp = S::f64s::from_fn(simd, |lane| lane as f64);
    let zero = S::f64s::splat(simd, 0.0);
    let one = S::f64s::splat(simd, 1.0);
    for panel in &bispectrum.panels {
        for (m, row) in (region.origin()..).zip(&bispectrum.sums.records()[panel.rows.clone()]) {
            let lanes = panel.lanes(region, m);
            for at in (0..PANEL).step_by(width) {
                let lane = ramp + at as f64;
                let mask = lane.simd_ge(lanes.start as f64) & lane.simd_lt(lanes.end as f64);
                visit(Bins {
                    l: lane + panel.first_l as f64,
                    m: m as f64,
                    re: mask.select(load(simd, &row[0], at), zero),
                    im: mask.select(load(simd, &row[1], at), zero),
                    inside: mask.select(one, zero),
                });
            }
        }
    }
}

#[inline(always)]
fn largest_magnitude<S: Simd>(simd: S, bispectrum: &Bispectrum) -> f64 {
    let mut largest = S::f64s::splat(simd, 0.0);
    for_each_vector(
        simd,
        bispectrum,
        #[inline(always)]
        |Bins { re, im, .. }| largest = largest.max(re.mul_add(re, im * im)),
    );
    largest.reduce_max().sqrt()
}

#[inline(always)]
fn relative_sums<S: Simd>(simd: S, bispectrum: &Bispectrum, scale: f64) -> RelativeSums {
    let mut sums = [S::f64s::splat(simd, 0.0); 16];
    for_each_vector(
        simd,
        bispectrum,
        #[inline(always)]
        |Bins { l, m, re, im, inside }| {
            let re = re * scale;
            let im = im * scale;
            let a2 = re.mul_add(re, im * im);
            let a = a2.sqrt();
            let a3 = a2 * a;
            let log = ln(simd, a.max(FLOOR));
            let radius = l.mul_add(l, m * m).sqrt();
            #[rustfmt::skip]
            let terms = [
                re, im,
                l * re, l * im,
                re * m, im * m,
                l * a, a * m, radius * a,
                inside * log,
                a, a2, a3,
                a * log, a2 * log, a3 * log,
            ];
            for (sum, term) in sums.iter_mut().zip(terms) {
                *sum += term;
            }
        },
    );
    #[rustfmt::skip]
    let [
        re, im,
        l_re, l_im,
        m_re, m_im,
        l_times_magnitude, m_times_magnitude, radius_times_magnitude,
        log,
        a, a2, a3,
        a_log, a2_log, a3_log,
    ] = sums.map(|sum| sum.as_slice().iter().sum::<f64>());
    RelativeSums {
        value: Complex::new(re, im),
        l_times_value: Complex::new(l_re, l_im),
        m_times_value: Complex::new(m_re, m_im),
        l_times_magnitude,
        m_times_magnitude,
        radius_times_magnitude,
        log,
        powers: [a, a2, a3],
        powers_times_log: [a_log, a2_log, a3_log],
    }
}
