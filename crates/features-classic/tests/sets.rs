//! Each set against SciPy and PyWavelets, and on awkward signals.

use dsp_core::{Extractor, Signal, Window};
use features_classic::{EmgSettings, Measure, SpectralSettings, TimeSettings, WaveletSettings};
use tests::{Pinned, assert_close};

/// Long enough to arrive in several blocks.
fn signal(length: u64, scale: f64, rate: f64) -> Signal {
    let sample = |n: u64| {
        let t = n as f64;
        let rough = (n * n % 1009) as f64 / 1009.0;
        scale * (0.3 + (t * 0.31).sin() + rough * (t * 0.002).sin().powi(2))
    };
    Signal::new((0..length).map(sample).collect(), rate).unwrap()
}

fn sets(rate: f64) -> [(&'static str, Box<dyn Extractor>); 4] {
    [
        ("time", Box::new(TimeSettings::default().plan(rate).unwrap())),
        ("emg", Box::new(EmgSettings::default().plan(rate).unwrap())),
        ("spectral", Box::new(SpectralSettings::default().plan(rate).unwrap())),
        ("wavelet", Box::new(WaveletSettings::default().plan(rate).unwrap())),
    ]
}

#[test]
fn values_match_the_peers() {
    let pinned = Pinned::parse(include_str!("pinned/values.json"));
    let signal = signal(20_000, 1.0, 200.0);
    for (name, set) in sets(200.0) {
        pinned.check(name, set.extract(&signal).unwrap(), 1e-9);
    }
    let bins = SpectralSettings {
        measures: vec![Measure::Magnitudes, Measure::Psd],
        segment_seconds: Some(0.125),
        window: Window::Hamming,
        ..Default::default()
    };
    let bins = bins.plan(200.0).unwrap();
    pinned.check("bins", bins.extract(&signal).unwrap(), 1e-11);
    assert_eq!(bins.columns()[14], "spectral.magnitude.8.0hz");
}

#[test]
fn any_rate_length_and_scale_fills_every_column() {
    for rate in [0.1, 1.0, 25.0, 173.61, 5000.0, 44_100.0] {
        for (name, set) in sets(rate) {
            for (length, scale) in [(3, 1.0), (50, 0.0), (3000, 1e-9), (3000, 1e9)] {
                let values = set.extract(&signal(length, scale, rate)).unwrap();
                assert_eq!(values.len(), set.columns().len(), "{name} at {rate} Hz");
            }
            assert!(set.extract(&signal(0, 1.0, rate)).is_err());
            assert!(set.extract(&signal(99, 1.0, 2.0 * rate)).is_err());
        }
    }
}

#[test]
fn scale_free_columns_ignore_the_scale() {
    let scale_free =
        ["skewness", "kurtosis", "entropy", "relative", "frequency", "crossings", "flux", "ar"];
    for (_, set) in sets(200.0) {
        let [plain, tiny] =
            [1.0, 1e-6].map(|scale| set.extract(&signal(3000, scale, 200.0)).unwrap());
        for (i, name) in set.columns().iter().enumerate() {
            if !name.contains("variance") && scale_free.iter().any(|word| name.contains(word)) {
                assert_close(name, [tiny[i]], [plain[i]], 1e-9);
            }
        }
    }
}

#[test]
fn a_very_long_signal_gives_nearly_the_energies_of_one_transform() {
    let signal = signal(1_200_000, 1.0, 200.0);
    let set = WaveletSettings::default().plan(200.0).unwrap();
    let whole = set.transform(signal.samples()).unwrap();
    let energies = whole.iter().map(|band| dsp_core::dot(band, band) / band.len() as f64);
    assert_close("energy", set.extract(&signal).unwrap().into_iter().step_by(8), energies, 1e-3);
}

#[test]
fn complexity_follows_theory_for_noise_and_a_sawtooth() {
    let settings = features_classic::ComplexitySettings { lags: vec![1, 5] };
    let measure =
        |samples: Vec<f64>| settings.extract(&Signal::new(samples, 1.0).unwrap()).unwrap();
    let states = std::iter::successors(Some(1u64), |x| {
        Some(x.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1))
    });
    // The step between two uniform values has a mean size of 1/3 and a mean square of 1/6.
    let noise = [1.0, 12f64.sqrt() / 3.0, 0.0, 3.0 / 6f64.sqrt()].repeat(2);
    let uniform = states.take(50_000).map(|x| x as f64).collect();
    assert_close("noise", measure(uniform), noise, 0.02);
    // Four steps of 1 and one of −4, with two runs in five in one order.
    let entropy = (5f64.ln() - 0.4 * 2f64.ln()) / 24f64.ln();
    let at_lag_1 = [entropy, 1.6 / 2f64.sqrt(), -1.5, 1.25];
    let at_the_period = [0.0; 4];
    let sawtooth = (0..20_001).map(|n| f64::from(n % 5)).collect();
    assert_close("sawtooth", measure(sawtooth), [at_lag_1, at_the_period].concat(), 1e-4);
}
