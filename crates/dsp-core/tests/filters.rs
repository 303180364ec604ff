//! Zero-phase filters against SciPy, ends included.

use dsp_core::Filter;
use tests::Pinned;

#[test]
fn filters_match_scipy() {
    let pinned = Pinned::parse(include_str!("pinned/values.json"));
    let x = pinned.numbers("x").repeat(3);
    let check = |key: &str, filter: Filter| {
        pinned.check(key, filter.zero_phase(&x).unwrap().into_iter().step_by(9), 1e-9)
    };
    for order in [1, 2, 5] {
        for (kind, low, high) in [
            ("lowpass", None, Some(30.0)),
            ("highpass", Some(4.0), None),
            ("bandpass", Some(4.0), Some(30.0)),
        ] {
            check(
                &format!("{kind} {order}"),
                Filter::butterworth(order, low, high, 200.0).unwrap(),
            );
        }
    }
    check("notch", Filter::notch(50.0, 30.0, 200.0).unwrap());
}

#[test]
fn impossible_edges_are_refused_and_short_signals_are_not() {
    for (low, high) in
        [(None, None), (Some(30.0), Some(4.0)), (None, Some(100.0)), (Some(f64::NAN), None)]
    {
        assert!(Filter::butterworth(2, low, high, 200.0).is_err(), "{low:?} {high:?}");
    }
    let filter = Filter::butterworth(4, None, Some(30.0), 200.0).unwrap();
    for length in 0..4 {
        tests::assert_close(
            "constant",
            filter.zero_phase(&vec![2.0; length]).unwrap(),
            vec![2.0; length],
            1e-12,
        );
    }
}
