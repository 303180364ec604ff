//! The sleep set, on tones whose powers are known.

use std::f64::consts::TAU;

use features_classic::{Extractor, Signal, SleepSettings};

#[test]
fn powers_and_mobility_follow_theory_at_any_rate() {
    for rate in [50.0, 256.0] {
        let wave = |time: f64| 4.0 * (TAU * time).sin() + 2.0 * (TAU * 13.0 * time).sin() + 100.0;
        let samples = (0..30 * rate as u32).map(|n| wave(f64::from(n) / rate)).collect();
        let set = SleepSettings {}.plan(rate).unwrap();
        let values = set.extract(&Signal::new(samples, rate).unwrap()).unwrap();
        let value = |name: &str| {
            values[set.columns().iter().position(|column| column[6..] == *name).unwrap()]
        };
        let found = ["power", "share.slow", "share.sigma"].map(|name| value(name).exp());
        tests::assert_close("powers", found, [10.0, 0.8, 0.2], 1e-6);
        tests::assert_close("mobility", [value("mobility")], [(0.8 + 0.2 * 169.0f64).sqrt()], 0.01);
        assert!(value("swing.sigma") < 1e-6);
    }
}
