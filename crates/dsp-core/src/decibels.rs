//! Conversions to and from decibels.

/// A power, or a ratio of powers, in decibels: 10 log₁₀ `power`.
///
/// A power of 0 gives −∞. Where silence needs a finite level, pass `power.max(f64::MIN_POSITIVE)`.
#[inline]
pub fn decibels(power: f64) -> f64 {
    10.0 * power.log10()
}

/// The amplitude, or the ratio of amplitudes, that has this level: 10^(`decibels` / 20).
#[inline]
pub fn amplitude_of(decibels: f64) -> f64 {
    10f64.powf(decibels / 20.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn twenty_decibels_are_ten_times_the_amplitude_and_a_hundred_times_the_power() {
        assert!((decibels(100.0) - 20.0).abs() < 1e-12);
        assert!((amplitude_of(20.0) - 10.0).abs() < 1e-12);
    }

    #[test]
    fn silence_is_infinitely_far_down() {
        assert_eq!(decibels(0.0), f64::NEG_INFINITY);
        assert_eq!(amplitude_of(f64::NEG_INFINITY), 0.0);
    }
}
