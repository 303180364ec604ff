//! The expected values are those of `numpy.quantile(VALUES, FRACTIONS, method=...)` in NumPy 2.4.6.

const VALUES: [f64; 8] = [7.0, -2.0, 10.0, 3.5, 0.0, 3.5, 41.0, 1.0];
const FRACTIONS: [f64; 8] = [0.0, 0.05, 0.25, 0.4, 0.5, 0.75, 0.95, 1.0];

#[test]
fn nearest_agrees_with_numpy_in_both_precisions() {
    let from_numpy = [-2.0, -2.0, 1.0, 3.5, 3.5, 7.0, 41.0, 41.0];
    let mut singles = VALUES.map(|value| value as f32);
    for (fraction, expected) in FRACTIONS.into_iter().zip(from_numpy) {
        assert_eq!(quantile::nearest(VALUES, fraction), expected);
        assert_eq!(quantile::nearest_in_place(&mut singles, fraction), expected as f32);
    }
}

#[test]
fn linear_agrees_with_numpy() {
    let from_numpy =
        [-2.0, -1.2999999999999998, 0.75, 3.000000000000001, 3.5, 7.75, 30.149999999999984, 41.0];
    for (fraction, expected) in FRACTIONS.into_iter().zip(from_numpy) {
        let found = quantile::linear(VALUES, fraction);
        assert!((found - expected).abs() < 1e-13, "{found} at {fraction}");
    }
}

#[test]
fn nearest_takes_the_higher_value_in_a_tie() {
    // NumPy gives 1 for the first of these. Stored models depend on the higher value.
    assert_eq!(quantile::nearest([1.0, 2.0], 0.5), 2.0);
    assert_eq!(quantile::nearest([1.0, 2.0, 3.0, 4.0], 0.5), 3.0);
}

#[test]
fn rounding_moves_no_rank_of_a_common_percentile() {
    for count in 1..100_000 {
        for percent in [5, 25, 40, 50, 75, 95] {
            let exact = ((count - 1) * percent + 50) / 100;
            assert_eq!(quantile::nearest_rank(count, percent as f64 / 100.0), exact);
        }
    }
}

#[test]
fn no_values_give_zero() {
    assert_eq!(quantile::nearest([], 0.5), 0.0);
    assert_eq!(quantile::linear([], 0.5), 0.0);
    assert_eq!(quantile::value_at_rank(&mut [1.0], 1), 0.0);
}

#[test]
fn a_fraction_out_of_range_is_clamped() {
    for (fraction, expected) in [(-1.0, -2.0), (2.0, 41.0)] {
        assert_eq!(quantile::nearest(VALUES, fraction), expected);
        assert_eq!(quantile::linear(VALUES, fraction), expected);
    }
}
