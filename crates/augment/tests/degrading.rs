//! Degradations, held against what their descriptions say.

use augment::{Augment, Degradation, Degrading};
use dsp_core::{ChannelInfo, Framing, Multichannel, Signal, Welch, Window, dot};
use rand::Rng;

const RATE: f64 = 16_000.0;

fn held(channels: Vec<Vec<f64>>, rate: f64) -> Multichannel {
    let info = |index| ChannelInfo::new(format!("c{index}"), rate);
    Multichannel::held(Vec::from_iter((0..channels.len()).map(info)), channels).unwrap()
}

fn degraded(degrading: &Degrading, samples: &[f64], rate: f64) -> Vec<f64> {
    let result = degrading.apply(&held(vec![samples.into()], rate), true).unwrap();
    result.signals().unwrap()[0].samples().to_vec()
}

fn stressed(kind: Degradation, samples: &[f64]) -> Vec<f64> {
    degraded(&Degrading::Stress(kind), samples, RATE)
}

fn white(count: usize, seed: u64) -> Vec<f64> {
    let mut rng = learn_core::seeded(seed, 0);
    (0..count).map(|_| rng.gen_range(-1.0..1.0)).collect()
}

fn level_db(samples: &[f64]) -> f64 {
    10.0 * (dot(samples, samples) / samples.len() as f64).log10()
}

fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// The density in dB, in bins of 10 Hz.
fn spectrum_db(samples: &[f64]) -> Vec<f64> {
    let welch = Welch::new(Framing::new(1600, 800).unwrap(), Window::Hann, RATE).unwrap();
    let density = welch.density(&Signal::new(samples.into(), RATE).unwrap(), &mut |_| {});
    density.unwrap().iter().map(|power| 10.0 * power.log10()).collect()
}

#[test]
fn what_is_added_is_15_db_under_the_signal() {
    // As long as the loop of noise, whose level is exact over one turn.
    let clean = white(1 << 16, 0);
    for kind in [Degradation::Noise, Degradation::Babble, Degradation::Hum, Degradation::Clicks] {
        let added = difference(&stressed(kind, &clean), &clean);
        assert!((level_db(&clean) - level_db(&added) - 15.0).abs() < 0.01, "{kind}");
    }
    let hum = spectrum_db(&difference(&stressed(Degradation::Hum, &clean), &clean));
    let strongest = (0..hum.len()).max_by(|&a, &b| hum[a].total_cmp(&hum[b])).unwrap();
    assert!(strongest % 5 == 0 || strongest % 6 == 0, "{strongest}");
}

#[test]
fn the_band_is_the_telephone_s() {
    let clean = white(160_000, 1);
    let gain_db =
        difference(&spectrum_db(&stressed(Degradation::Band, &clean)), &spectrum_db(&clean));
    for (hertz, expected) in [(300, -3.0), (1200, 0.0), (3400, -3.0)] {
        assert!((gain_db[hertz / 10] - expected).abs() < 0.7, "{hertz}: {}", gain_db[hertz / 10]);
    }
    assert!(gain_db[10] < -15.0 && gain_db[750] < -12.0);
}

#[test]
fn a_room_s_echoes_fall_by_60_db_in_its_time() {
    let mut click = vec![0.0; 16_000];
    click[..2].copy_from_slice(&[1.0, -1.0]);
    let response = stressed(Degradation::Room, &click);
    // At 0.7 s, a quarter of a second loses 21 dB. The echoes also grow duller, which costs a click more.
    let fall = level_db(&response[2000..4000]) - level_db(&response[6000..8000]);
    assert!((19.0..30.0).contains(&fall), "{fall}");
}

#[test]
fn a_splice_joins_pieces_of_the_sound_and_drops_the_silence() {
    let mut lengths = Vec::new();
    for seed in 0..10 {
        let clip = [&[0.0; 32_000][..], &white(16_000, seed), &[0.0; 32_000]].concat();
        let spliced = stressed(Degradation::Splice, &clip);
        assert!(level_db(&spliced) > level_db(&clip) + 3.0);
        lengths.push(spliced.len());
        let kept = Degrading::Stress(Degradation::Splice).apply(&held(vec![clip], RATE), false);
        assert_eq!(kept.unwrap().lengths().unwrap(), [80_000]);
    }
    assert!(
        lengths.iter().any(|&length| length < 26_000)
            && lengths.iter().any(|&length| length > 40_000)
    );
}

#[test]
fn every_kind_changes_a_signal_alike_in_any_unit() {
    for rate in [25.0, 250.0, RATE] {
        // The quiet half gives a gate something to close on.
        let half_quiet = |(n, x): (usize, f64)| if n < 1 << 15 { x } else { 0.07 * x };
        let clean = Vec::from_iter(white(1 << 16, 3).into_iter().enumerate().map(half_quiet));
        let other_unit = Vec::from_iter(clean.iter().map(|x| 1e6 * x + 3e6));
        for stress in Degrading::stresses(rate, false) {
            let own = degraded(&stress, &clean, rate);
            assert_eq!(own.len(), clean.len());
            assert!(level_db(&difference(&own, &clean)) > level_db(&clean) - 30.0, "{stress:?}");
            let back = degraded(&stress, &other_unit, rate).into_iter().map(|x| (x - 3e6) / 1e6);
            assert!(back.zip(&own).all(|(a, b)| (a - b).abs() < 1e-9), "{stress:?} at {rate}");
        }
    }
}

#[test]
fn copies_repeat_from_their_seed_and_differ_from_each_other() {
    let clip = white(8000, 4);
    let copies = |seed| {
        let plans = Augment { copies: 3, seed, ..Augment::default() }.plan(RATE, true).unwrap();
        Vec::from_iter(plans.iter().map(|plan| degraded(plan, &clip, RATE)))
    };
    let first = copies(0);
    assert_eq!(first, copies(0));
    assert!(first[0] != first[1] && first[1] != first[2] && first[0] != copies(1)[0]);
}

#[test]
fn channels_get_noise_of_their_own_and_a_flat_one_stays_flat() {
    let clean = white(4000, 5);
    let three = held(vec![clean.clone(), clean.clone(), vec![7.0; 4000]], 250.0);
    let noisy = Degrading::Stress(Degradation::Noise).apply(&three, false).unwrap();
    let signals = noisy.signals().unwrap();
    let [a, b] = [0, 1].map(|channel| difference(signals[channel].samples(), &clean));
    assert!(dsp_core::statistics::correlation(&a, &b).abs() < 0.5);
    assert_eq!(signals[2].samples(), [7.0; 4000]);
}

#[test]
fn wrong_settings_are_refused() {
    let with = |kind| Augment { kinds: vec![kind], ..Augment::default() };
    assert!(with(Degradation::Room).plan(250.0, true).unwrap_err().to_string().contains("`room`"));
    assert!(with(Degradation::Splice).plan(RATE, false).is_err());
    for strength in [0.0, 1.5, f64::NAN] {
        assert!(Augment { strength, ..Augment::default() }.check().is_err());
    }
    assert!(Augment { copies: 21, ..Augment::default() }.check().is_err());
}

#[test]
fn a_stretch_slows_the_events_and_keeps_an_early_one_early() {
    let mut times = Vec::from_iter((0..200).map(|beat| 0.8 * f64::from(beat)));
    times[100] -= 0.3;
    let intervals = dsp_core::Intervals::new(&times);
    let stretching = Augment { kinds: vec![Degradation::Stretch], copies: 8, ..Augment::default() };
    let mut slowest = 0.0f64;
    for copy in stretching.plan(125.0, false).unwrap() {
        let stretched = copy.retime(&intervals);
        assert!(stretched.is_premature(100) && stretched != intervals);
        slowest = slowest.max(dsp_core::mean(stretched.near(100, 100)).exp());
    }
    assert!(slowest > 1.1, "{slowest}");
    for copy in Augment::default().plan(125.0, false).unwrap() {
        assert_eq!(copy.retime(&intervals), intervals);
    }
}

#[test]
fn speed_moves_a_tone_as_far_as_it_moves_the_length() {
    let tone =
        Vec::from_iter((0..32_000).map(|n| (f64::from(n) * std::f64::consts::PI / 8.0).sin()));
    let replaying = Augment { kinds: vec![Degradation::Speed], copies: 8, ..Augment::default() };
    let mut factors = Vec::new();
    for copy in replaying.plan(RATE, true).unwrap() {
        let replayed = degraded(&copy, &tone, RATE);
        let factor = replayed.len() as f64 / tone.len() as f64;
        assert!((0.075..0.155).contains(&(factor - 1.0).abs()), "{factor}");
        let peak_hz = 10.0 * learn_core::matrix::argmax(spectrum_db(&replayed)) as f64;
        assert!((peak_hz - 1000.0 / factor).abs() <= 10.0, "{peak_hz} {factor}");
        factors.push(factor);
    }
    assert!(
        factors.iter().any(|&factor| factor < 1.0) && factors.iter().any(|&factor| factor > 1.0)
    );
    assert!(replaying.plan(RATE, false).is_err());
    assert!(!Degrading::stresses(RATE, true).contains(&Degrading::Stress(Degradation::Speed)));
}
