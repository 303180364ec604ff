//! Speech features, on voices whose pitch, roughness and formants are known.

use std::f64::consts::{PI, TAU};

use dsp_core::{Error, Extractor, Signal, mean};
use features_classic::{SpeechSettings, VoiceSettings};
use tests::assert_close;

const FORMANTS: [f64; 3] = [600.0, 1400.0, 2500.0];

/// A vowel of one second whose periods and amplitudes alternate, differing by the given shares.
fn vowel(rate: f64, pitch: f64, jitter: f64, shimmer: f64) -> Vec<f64> {
    let mut samples = vec![0.0; rate as usize];
    let mut onset = 0.004;
    for sign in [0.5, -0.5].into_iter().cycle().take(pitch as usize) {
        let first = ((onset * rate) as usize).saturating_sub(20);
        for (n, sample) in samples.iter_mut().enumerate().skip(first).take(40) {
            // A pulse between samples, with no aliasing.
            let x = n as f64 - onset * rate + 1e-9;
            *sample += 0.1 * (1.0 + sign * shimmer) * (PI * x).sin() / (PI * x)
                * (-(x / 8.0).powi(2)).exp();
        }
        onset += (1.0 + sign * jitter) / pitch;
    }
    let higher = (3..).map(|khz| f64::from(khz) * 1000.0 + 500.0);
    for hertz in FORMANTS.into_iter().chain(higher).take_while(|&hertz| hertz < rate / 2.0) {
        let radius = (-PI * (100.0 + hertz / 20.0) / rate).exp();
        for n in 2..samples.len() {
            samples[n] += 2.0 * radius * (TAU * hertz / rate).cos() * samples[n - 1]
                - radius * radius * samples[n - 2];
        }
    }
    // The source falls by 6 dB an octave.
    for n in 1..samples.len() {
        samples[n] += (1.0 - TAU * 100.0 / rate) * samples[n - 1];
    }
    samples
}

fn features(samples: Vec<f64>) -> Result<Vec<f64>, Error> {
    SpeechSettings::default().plan(16_000.0)?.extract(&Signal::new(samples, 16_000.0)?)
}

#[test]
fn a_known_voice_is_measured_at_any_rate() {
    for (rate, pitch, jitter, shimmer) in
        [(8000.0, 90.0, 0.0, 0.0), (16_000.0, 120.0, 0.01, 0.0), (44_100.0, 105.0, 0.0, 0.06)]
    {
        let speech = SpeechSettings::default().plan(rate).unwrap();
        let found = speech.contours(&vowel(rate, pitch, jitter, shimmer)).unwrap();
        let pitches = found.pitch[5..95].iter().map(|p| p.map_or(0.0, |p| p.hertz));
        assert_close(&format!("pitch at {rate} Hz"), pitches, [pitch; 90], 0.006);
        let formants = found.formants[50].unwrap().map(|[hertz, _]| hertz);
        assert_close(&format!("formants at {rate} Hz"), formants, FORMANTS, 0.1);
        let [periods, amplitudes] = [found.jitter, found.shimmer]
            .map(|all| mean(&Vec::from_iter(all.into_iter().map(f64::from))));
        assert_close("jitter", [periods], [jitter], 0.002);
        assert_close("shimmer", [amplitudes], [shimmer], 0.015);
    }
}

/// How far a column moves for each dB of gain.
fn change_per_db(column: &str) -> f64 {
    let (contour, statistic) = column.rsplit_once('.').unwrap();
    let is_location = statistic == "mean" || statistic.starts_with('p');
    let is_level =
        ["loudness.level", "loudness.voiced", "mel."].iter().any(|name| contour.contains(name));
    let is_zeroth_mfcc = contour.contains("mfcc") && contour.ends_with(".0");
    if is_location && is_level {
        1.0
    } else if is_location && is_zeroth_mfcc {
        40f64.sqrt()
    } else {
        0.0
    }
}

#[test]
fn gain_changes_only_levels_and_silence_at_the_ends_changes_nothing() {
    let columns = SpeechSettings::default().plan(16_000.0).unwrap().columns();
    let padded = |silence: usize, gain: f64| {
        let voice = vowel(16_000.0, 120.0, 0.01, 0.05);
        let offset = mean(&voice);
        let voice = voice.iter().map(|x| (x - offset) * gain).collect();
        features([vec![0.0; silence], voice, vec![0.0; silence]].concat()).unwrap()
    };
    let plain = padded(1600, 1.0);
    assert_eq!(plain.len(), columns.len());
    assert_close("silence", padded(64_000, 1.0), plain.clone(), 1e-3);
    for gain in [1e-6, 1e6] {
        for ((name, scaled), plain) in columns.iter().zip(padded(1600, gain)).zip(&plain) {
            let shift = change_per_db(name) * 20.0 * gain.log10();
            assert_close(name, [scaled - shift], [*plain], 5e-3);
        }
    }
}

/// Half a second of white noise.
fn hiss() -> Vec<f64> {
    let states = std::iter::successors(Some(1u32), |x| {
        Some(x.wrapping_mul(1_664_525).wrapping_add(1_013_904_223))
    });
    states.take(8000).map(|state| f64::from(state) / f64::from(u32::MAX) - 0.5).collect()
}

#[test]
fn a_word_with_no_voicing_gets_features() {
    let swelling = hiss().into_iter().zip(0..).map(|(x, n)| x * (PI * f64::from(n) / 8000.0).sin());
    let word = [vec![0.0; 4000], swelling.collect(), vec![0.0; 4000]].concat();
    let values = features(word).unwrap();
    let columns = SpeechSettings::default().plan(16_000.0).unwrap().columns();
    let value = |name: &str| values[columns.iter().position(|column| column == name).unwrap()];
    assert!(values.iter().all(|value| value.is_finite()));
    assert_eq!(value("speech.timing.voiced_share"), 0.0);
    assert_close("duration", [value("speech.timing.duration").exp()], [0.5], 0.06);
    assert_eq!(value("speech.loudness.voiced.mean"), value("speech.loudness.level.mean"));
}

#[test]
fn what_is_not_speech_is_named_and_a_long_pause_is_not() {
    let mut click = hiss();
    click[4000] = 100.0;
    for noise in [hiss(), [vec![0.0; 4000], hiss()].concat(), click] {
        assert!(matches!(features(noise), Err(Error::Unvoiced)));
    }
    assert!(matches!(features(vec![0.3; 8000]), Err(Error::Flat)));
    assert!(matches!(features(vec![0.3, 0.1, 0.2]), Err(Error::TooShort { .. })));
    let late =
        features([vec![0.0; 45 * 16_000], vowel(16_000.0, 200.0, 0.0, 0.0)].concat()).unwrap();
    // The first statistic after the timing is the mean pitch, in semitones above 100 Hz.
    assert_close("pitch", [late[9]], [12.0], 0.01);
}

#[test]
fn a_voice_report_gives_a_known_voice_in_clinical_units() {
    let voice = VoiceSettings::default().plan(16_000.0).unwrap();
    let report = |samples: Vec<f64>| {
        let values = voice.extract(&Signal::new(samples, 16_000.0).unwrap()).unwrap();
        let columns = voice.columns();
        move |name: &str| values[columns.iter().position(|column| column[6..] == *name).unwrap()]
    };
    let jittery = report(vowel(16_000.0, 120.0, 0.01, 0.0));
    assert_close("pitch", [jittery("pitch_median_hz")], [120.0], 0.01);
    assert_close("jitter", [jittery("jitter_percent")], [1.0], 0.2);
    assert_close("formants", ["f1_hz", "f2_hz", "f3_hz"].map(&jittery), FORMANTS, 0.1);
    let shimmery = report(vowel(16_000.0, 120.0, 0.0, 0.06));
    assert_close("shimmer", [shimmery("shimmer_percent")], [6.0], 0.25);
    assert_close("shimmer in dB", [shimmery("shimmer_db")], [0.52], 0.15);

    // Two pitches, a minute apart, are summarised as one recording.
    let apart =
        [vowel(16_000.0, 100.0, 0.0, 0.0), vec![0.0; 960_000], vowel(16_000.0, 200.0, 0.0, 0.0)];
    let both = report(apart.concat());
    assert_close("voicing", [both("voiced_percent")], [200.0 / 62.0], 0.05);
    assert_close(
        "range",
        ["pitch_p5_hz", "pitch_p95_hz", "pitch_sd_hz"].map(&both),
        [100.0, 200.0, 50.0],
        0.03,
    );
}
