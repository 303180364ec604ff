use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

/// A taper that softens the ends of a frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Window {
    /// 0.54 − 0.46 cos θ.
    Hamming,
    /// 0.5 − 0.5 cos θ.
    Hann,
    /// 0.42 − 0.5 cos θ + 0.08 cos 2θ.
    Blackman,
    /// No taper.
    Rectangular,
}

impl Window {
    /// The form whose first and last values are equal.
    pub fn symmetric(self, length: usize) -> Vec<f64> {
        self.sampled(length, length.saturating_sub(1))
    }

    /// The form that repeats with period `length`, as spectral estimates use.
    pub fn periodic(self, length: usize) -> Vec<f64> {
        self.sampled(length, length)
    }

    fn sampled(self, length: usize, period: usize) -> Vec<f64> {
        if length == 1 {
            return vec![1.0];
        }
        // The coefficients of a0 − a1 cos θ + a2 cos 2θ.
        let (a0, a1, a2) = match self {
            Self::Hamming => (0.54, 0.46, 0.0),
            Self::Hann => (0.5, 0.5, 0.0),
            Self::Blackman => (0.42, 0.5, 0.08),
            Self::Rectangular => (1.0, 0.0, 0.0),
        };
        let angles = (0..length).map(|n| TAU * n as f64 / period.max(1) as f64);
        angles.map(f64::cos).map(|cos| a0 - a1 * cos + a2 * (2.0 * cos * cos - 1.0)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_the_textbook_ones() {
        let cases = [
            (Window::Hamming.symmetric(5), vec![0.08, 0.54, 1.0, 0.54, 0.08]),
            (Window::Hann.periodic(4), vec![0.0, 0.5, 1.0, 0.5]),
            (Window::Blackman.symmetric(5), vec![0.0, 0.34, 1.0, 0.34, 0.0]),
            (Window::Hann.symmetric(1), vec![1.0]),
        ];
        for (actual, expected) in cases {
            assert_eq!(actual.len(), expected.len());
            assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-15));
        }
    }
}
