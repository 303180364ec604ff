//! Voicing on a signal whose voiced part is known, clean and disturbed.

use std::f64::consts::TAU;

use dsp_core::{Error, Framing, Signal, Voicing};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const RATE: f64 = 44_100.0;

/// Three seconds with a vowel-like sound from 1 s to 2 s, plus `extra(time, white noise)`.
fn utterance(extra: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let vowel = |t: f64| (1..5).map(f64::from).map(|k| (TAU * 140.0 * k * t).sin() / k).sum();
    let times = (0..3 * 44_100).map(|n| f64::from(n) / RATE);
    let speech = |t: f64| if (1.0..2.0).contains(&t) { vowel(t) } else { 0.0 };
    times.map(|t| 0.01 * (speech(t) + extra(t, rng.gen_range(-1.0..1.0)))).collect()
}

fn spans(voicing: Voicing, samples: &[f64]) -> Result<Vec<std::ops::Range<f64>>, Error> {
    let framing = Framing::from_seconds(0.032, 0.5, RATE)?;
    voicing.spans(&Signal::new(samples.to_vec(), RATE)?, framing)
}

fn finds_the_vowel(voicing: Voicing, samples: &[f64]) -> bool {
    let near = |a: f64, b: f64| (a - b).abs() < 0.035;
    let found = spans(voicing, samples).unwrap();
    matches!(&found[..], [span] if near(span.start, 1.0) && near(span.end, 2.0))
}

#[test]
fn silence_and_a_loud_hiss_are_not_voiced() {
    let hiss = utterance(|t, noise| if t > 2.5 { noise } else { 0.0 });
    assert!(finds_the_vowel(Voicing::default(), &hiss));
}

#[test]
fn robust_voicing_survives_clicks_hum_and_noise() {
    let click = utterance(|t, _| if (0.5..0.501).contains(&t) { 500.0 } else { 0.0 });
    let hum = utterance(|t, _| 0.2 * (TAU * 50.0 * t).sin());
    let noise = utterance(|_, noise| 0.6 * noise);
    for (name, samples) in [("click", click), ("hum", hum), ("noise", noise)] {
        let plain = Voicing { robust: false, ..Voicing::default() };
        assert!(!finds_the_vowel(plain, &samples), "{name} is too mild to test anything");
        assert!(finds_the_vowel(Voicing::default(), &samples), "{name}");
        for scale in [1e-6, 1e6] {
            let scaled: Vec<f64> = samples.iter().map(|x| x * scale).collect();
            let [a, b] = [&samples, &scaled].map(|x| spans(Voicing::default(), x).unwrap());
            assert_eq!(a, b, "{name} × {scale}");
        }
    }
}

#[test]
fn a_held_vowel_is_voiced_throughout() {
    let spans = spans(Voicing::default(), &utterance(|_, _| 0.0)[44_100..88_200]).unwrap();
    assert!(spans.len() == 1 && spans[0].start == 0.0 && spans[0].end > 0.98, "{spans:?}");
}

#[test]
fn requiring_a_pitch_rejects_a_rumble() {
    let rumble = utterance(|t, _| if t < 0.5 { (TAU * 30.0 * t).sin() } else { 0.0 });
    assert!(!finds_the_vowel(Voicing::default(), &rumble));
    assert!(finds_the_vowel(Voicing { require_pitch: true, ..Voicing::default() }, &rumble));
}

#[test]
fn a_constant_is_refused() {
    assert!(matches!(spans(Voicing::default(), &[0.1; 9000]), Err(Error::Flat)));
}
