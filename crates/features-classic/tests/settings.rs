//! What `check` refuses before any sample rate is known, and what it must let through.

use features_classic::*;

/// Asserts that `check` and `plan` refuse the settings with one message, which holds `$expected`.
macro_rules! assert_refused {
    ($expected:expr, $settings:expr) => {
        let settings = $settings;
        let message = settings.check().unwrap_err().to_string();
        assert!(message.contains($expected), "{message}");
        assert_eq!(settings.plan(16_000.0).err().unwrap().to_string(), message);
    };
}

fn with_band(edges: [f64; 2]) -> SpectralSettings {
    let bands = Bands::Given([("mine".into(), edges)].into());
    SpectralSettings { bands: Some(bands), ..Default::default() }
}

#[test]
fn defaults_pass() {
    TimeSettings::default().check().unwrap();
    EmgSettings::default().check().unwrap();
    ComplexitySettings::default().check().unwrap();
    ShapeSettings::default().check().unwrap();
    SpectralSettings::default().check().unwrap();
    WaveletSettings::default().check().unwrap();
    SpeechSettings::default().check().unwrap();
}

#[test]
fn time_domain_settings_are_checked() {
    for threshold in [-0.1, f64::NAN] {
        assert_refused!("threshold", EmgSettings { threshold, ..Default::default() });
    }
    assert_refused!("ar_order", EmgSettings { ar_order: 65, ..Default::default() });
    for lags in [vec![], vec![0], vec![2, 2], vec![2, 1], vec![4097]] {
        assert_refused!("lags", ComplexitySettings { lags });
    }
    for points in [0, 1001] {
        assert_refused!("points", ShapeSettings { points });
    }
}

#[test]
fn spectral_settings_are_checked() {
    assert_refused!("overlap", SpectralSettings { overlap: 1.0, ..Default::default() });
    assert_refused!("roll_off", SpectralSettings { roll_off: 1.5, ..Default::default() });
    assert_refused!("measures", SpectralSettings { measures: vec![], ..Default::default() });
    for seconds in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        let settings = SpectralSettings { segment_seconds: Some(seconds), ..Default::default() };
        assert_refused!("the frame length", settings);
    }
    for edges in [[8.0, 4.0], [4.0, 4.0], [-4.0, 0.0], [4.0, f64::NAN]] {
        assert_refused!("the band is mine", with_band(edges));
    }
}

#[test]
fn wavelet_settings_are_checked() {
    assert_refused!("wavelet", WaveletSettings { wavelet: "coif2".into(), ..Default::default() });
    for (levels, packets) in [(0, false), (21, false), (0, true), (9, true)] {
        assert_refused!("levels", WaveletSettings { levels, packets, ..Default::default() });
    }
}

#[test]
fn speech_settings_are_checked() {
    for pitch_floor in [10.0, 700.0, f64::NAN] {
        assert_refused!("pitch_floor", SpeechSettings { pitch_floor, ..Default::default() });
    }
    let settings = SpeechSettings { pitch_ceiling: 48_001.0, ..Default::default() };
    assert_refused!("pitch_ceiling", settings);
}

#[test]
fn odd_settings_that_work_at_some_rate_pass() {
    for edges in [[-1.0, 4.0], [f64::NAN, 4.0], [4.0, f64::INFINITY]] {
        with_band(edges).plan(256.0).unwrap();
    }
    let unused_band = SpectralSettings { measures: vec![Measure::Shape], ..with_band([8.0, 4.0]) };
    unused_band.plan(256.0).unwrap();

    let high_band = with_band([1000.0, 2000.0]);
    high_band.check().unwrap();
    assert!(high_band.plan(256.0).is_err());

    let high_pitch = SpeechSettings { pitch_ceiling: 48_000.0, ..Default::default() };
    high_pitch.plan(192_000.0).unwrap();
    assert!(high_pitch.plan(16_000.0).is_err());
}
