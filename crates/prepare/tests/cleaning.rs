//! Cleaning steps, on mixtures whose parts are known.

use std::f64::consts::TAU;

use dsp_core::{Signal, dot};
use prepare::{Cleaning, FilterSettings, IcaSettings, NotchSettings, Stretch};
use rand::{Rng, SeedableRng};

const RATE: f64 = 250.0;

fn wave(shape: impl FnMut(f64) -> f64) -> Vec<f64> {
    (0..15_000).map(|n| f64::from(n) / RATE).map(shape).collect()
}

fn stretch(channels: &[(&str, &Vec<f64>)]) -> Stretch {
    let (names, signals) = channels
        .iter()
        .map(|&(name, x)| (name.into(), Signal::new(x.clone(), RATE).unwrap()))
        .unzip();
    Stretch { start: 0.0, names, signals }
}

/// The share of `truth`'s power by which `actual` differs, offsets and the first and last second aside.
fn error(actual: &Signal, truth: &[f64]) -> f64 {
    let inner = 250..truth.len() - 250;
    let gap: Vec<f64> = inner.clone().map(|n| actual.samples()[n] - truth[n]).collect();
    (dot(&gap, &gap) - gap.len() as f64 * dsp_core::mean(&gap).powi(2))
        / dot(&truth[inner.clone()], &truth[inner])
}

#[test]
fn ica_takes_blinks_out_of_a_known_mixture() {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let blinks = wave(|t| 12.0 * (-((t % 3.7 - 1.0) / 0.12).powi(2)).exp());
    let brain = [
        wave(|t| (TAU * 10.1 * t).sin()),
        wave(|t| (t * 5.3).fract() - 0.5),
        wave(|_| rng.gen_range(-1.0..1.0)),
    ];
    let weights =
        [[1.0, 0.4, 0.2, 1.0], [0.3, 1.0, 0.5, 0.6], [0.6, -0.5, 1.0, 0.3], [-0.8, 0.7, 0.1, 0.2]];
    let clean = weights.map(|w| {
        Vec::from_iter((0..blinks.len()).map(|n| (0..3).map(|s| w[s] * brain[s][n]).sum::<f64>()))
    });
    let seen: Vec<Vec<f64>> = (0..4)
        .map(|c| clean[c].iter().zip(&blinks).map(|(x, b)| x + weights[c][3] * b).collect())
        .collect();
    // The reference hears some of the brain too, which subtracting it would take away.
    let eog = blinks.iter().zip(&brain[0]).map(|(blink, alpha)| blink + 0.5 * alpha).collect();

    let mut mixed = stretch(&[
        ("Fp1", &seen[0]),
        ("EOG", &eog),
        ("Fz", &seen[1]),
        ("Cz", &seen[2]),
        ("Oz", &seen[3]),
    ]);
    assert!(error(&mixed.signals[0], &clean[0]) > 5.0);
    Cleaning::Ica(IcaSettings { reference: "eog".into(), ..IcaSettings::default() })
        .apply(&mut mixed)
        .unwrap();
    assert_eq!(mixed.names, ["Fp1", "Fz", "Cz", "Oz"]);
    for (signal, truth) in mixed.signals.iter().zip(&clean) {
        assert!(error(signal, truth) < 0.001, "{}", error(signal, truth));
    }
    let missing = Cleaning::Ica(IcaSettings { reference: "EOG".into(), ..IcaSettings::default() })
        .apply(&mut mixed);
    assert!(missing.unwrap_err().to_string().contains("one of Fp1, Fz"));
}

#[test]
fn each_step_removes_its_disturbance_and_shifts_nothing() {
    let alpha = wave(|t| (TAU * 10.0 * t).cos());
    let drift: fn(f64) -> f64 = |t| 40.0 - 3.0 * t;
    let cases = [
        (Cleaning::Detrend {}, drift),
        (Cleaning::Notch(NotchSettings { hz: 60.0, quality: 30.0 }), |t| {
            3.0 * (TAU * 60.0 * t).sin()
        }),
        (Cleaning::Filter(FilterSettings { low: Some(2.0), high: Some(500.0), order: 4 }), |t| {
            9.0 * t.sin()
        }),
        (Cleaning::Filter(FilterSettings { low: None, high: Some(30.0), order: 4 }), |t| {
            (TAU * 90.0 * t).sin()
        }),
    ];
    for (step, disturbance) in cases {
        let noisy = alpha.iter().zip(wave(disturbance)).map(|(a, b)| a + b).collect();
        let mut recording = stretch(&[("Cz", &noisy)]);
        step.apply(&mut recording).unwrap();
        assert!(error(&recording.signals[0], &alpha) < 1e-4, "{step:?}");
    }
}
