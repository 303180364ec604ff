//! What `check` refuses before any sample rate is known, and what it must let through.

use features_hos::{BandSettings, BicoherenceSettings, BispectrumSettings, Voicing};

/// Asserts that `check` and `plan` refuse the settings with one message, which holds `$expected`.
macro_rules! assert_refused {
    ($expected:expr, $settings:expr) => {
        let settings = $settings;
        let message = settings.check().unwrap_err().to_string();
        assert!(message.contains($expected), "{message}");
        assert_eq!(settings.plan(16_000.0).err().unwrap().to_string(), message);
    };
}

/// Asserts the same of all three feature sets, which share these fields.
macro_rules! assert_all_refuse {
    ($expected:expr, $($field:ident: $value:expr),+) => {
        assert_refused!($expected, BispectrumSettings { $($field: $value,)+ ..Default::default() });
        assert_refused!($expected, BicoherenceSettings { $($field: $value,)+ ..Default::default() });
        assert_refused!($expected, BandSettings { $($field: $value,)+ ..Default::default() });
    };
}

#[test]
fn defaults_pass() {
    BispectrumSettings::default().check().unwrap();
    BicoherenceSettings::default().check().unwrap();
    BandSettings::default().check().unwrap();
}

#[test]
fn values_that_are_wrong_at_every_rate_are_refused() {
    for overlap in [-0.1, 1.0, f64::NAN] {
        assert_all_refuse!("overlap", overlap: overlap);
    }
    for seconds in [-1.0, f64::NAN, f64::INFINITY] {
        assert_all_refuse!("the frame length", frame_seconds: seconds);
    }
    assert_all_refuse!("levelling", levelling: 1.5);
    assert_all_refuse!("range_db", voicing: Voicing { range_db: 0.0, ..Default::default() });
    for (min_hz, max_hz) in
        [(900.0, 300.0), (500.0, 999.0), (0.0, 0.0), (-9.0, -1.0), (0.0, f64::NAN)]
    {
        assert_all_refuse!("an octave or wider", min_hz: min_hz, max_hz: Some(max_hz));
    }
    assert_all_refuse!("an octave or wider", min_hz: f64::INFINITY);
    for bands in [0, 65] {
        assert_refused!("bands", BandSettings { bands, ..Default::default() });
    }
}

#[test]
fn odd_bands_that_hold_a_bin_pass() {
    let just_over_500 = 500.0 + 3e-8;
    let just_under_1000 = 1000.0 - 3e-8;
    let bands = [
        (500.0, 1000.0),
        (just_over_500, just_under_1000),
        (-1.0, 1000.0),
        (f64::NAN, f64::INFINITY),
    ];
    for (min_hz, max_hz) in bands {
        let settings = BispectrumSettings { min_hz, max_hz: Some(max_hz), ..Default::default() };
        settings.plan(8000.0).unwrap();
    }
}

#[test]
fn what_depends_on_the_rate_is_left_to_the_plan() {
    let settings = BandSettings { bands: 64, frame_seconds: 0.032, ..Default::default() };
    settings.check().unwrap();
    settings.plan(16_000.0).unwrap();
    assert!(settings.plan(1000.0).is_err());
}
