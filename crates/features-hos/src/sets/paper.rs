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
        let [re, im, l_re, l_im, m_re, m_im, a, l_a, m_a, radius_a, log, a2, a3, h1, h2, h3] = sums;

        let peak = peak_sum / self.frames as f64;
        let size = self.region.size() as f64;
        let centre = |x: f64, y: f64| (Complex::new(x, y) / Complex::new(re, im)).re;
        let entropy = |k: f64, total: f64, weighted_log: f64| total.ln() - k * weighted_log / total;
        let diagonal = |weight: &dyn Fn(f64) -> f64| -> f64 {
            let bins = self.region.rows().filter_map(|d| Some((d as f64, self.get(d, d)?)));
            bins.map(|(d, b)| weight(d) * b.norm().max(FLOOR * peak).ln()).sum()
        };
        let t3 = diagonal(&|d| d);
        let features = [
            peak * a / size,
            centre(l_re, l_im),
            centre(m_re, m_im),
            l_a / a,
            m_a / a,
            entropy(1.0, a, h1),
            entropy(2.0, a2, h2),
            entropy(3.0, a3, h3),
            log + size * peak.ln(),
            diagonal(&|_| 1.0),
            t3,
            diagonal(&|d| (d - t3).powi(2)),
            peak * radius_a,
        ];
        features.iter().all(|value| value.is_finite()).then_some(features).ok_or(Error::OutOfRange)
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
    let (region, width) = (bispectrum.region, S::f64s::LEN);
    let ramp = S::f64s::from_fn(simd, |lane| lane as f64);
    let (zero, one) = (S::f64s::splat(simd, 0.0), S::f64s::splat(simd, 1.0));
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
fn relative_sums<S: Simd>(simd: S, bispectrum: &Bispectrum, scale: f64) -> [f64; 16] {
    let mut sums = [S::f64s::splat(simd, 0.0); 16];
    for_each_vector(
        simd,
        bispectrum,
        #[inline(always)]
        |Bins { l, m, re, im, inside }| {
            let (re, im) = (re * scale, im * scale);
            let a2 = re.mul_add(re, im * im);
            let a = a2.sqrt();
            let a3 = a2 * a;
            let log = ln(simd, a.max(FLOOR));
            let radius = l.mul_add(l, m * m).sqrt();
            #[rustfmt::skip]
            let terms = [
                re, im, l * re, l * im, re * m, im * m, a, l * a, a * m, radius * a,
                inside * log, a2, a3, a * log, a2 * log, a3 * log,
            ];
            for (sum, term) in sums.iter_mut().zip(terms) {
                *sum += term;
            }
        },
    );
    sums.map(|sum| sum.as_slice().iter().sum())
}
