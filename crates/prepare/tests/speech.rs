//! The steps that make clips of speech alike.

use dsp_core::{Framing, Signal, Welch, Window, dot};
use prepare::{Cleaning, EqualiseSettings, MaskSettings, Stretch};
use rand::Rng;

const RATE: f64 = 16_000.0;

fn cleaned(step: &Cleaning, samples: &[f64]) -> Vec<f64> {
    let signals = vec![Signal::new(samples.into(), RATE).unwrap()];
    let mut stretch = Stretch { start: 0.0, names: vec!["a".into()], signals };
    step.apply(&mut stretch).unwrap();
    stretch.signals[0].samples().to_vec()
}

/// Noise through a filter of one pole, which is duller as `pole` nears 1.
fn noise(count: usize, pole: f64, seed: u64) -> Vec<f64> {
    let mut rng = learn_core::seeded(seed, 0);
    let mut value = 0.0;
    let next = |_| {
        value = pole * value + rng.gen_range(-1.0..1.0);
        value
    };
    (0..count).map(next).collect()
}

/// How far the density falls from 700 to 2,800 Hz, in dB.
fn fall_db(samples: &[f64]) -> f64 {
    let welch = Welch::new(Framing::new(160, 80).unwrap(), Window::Hann, RATE).unwrap();
    let density = welch.density(&Signal::new(samples.into(), RATE).unwrap(), &mut |_| {}).unwrap();
    10.0 * (density[7] / density[28]).log10()
}

#[test]
fn trim_keeps_the_sound_and_a_margin_over_any_background() {
    let sound = noise(16_000, 0.5, 0);
    for (background, gain, offset) in
        [(0.0, 1.0, 0.0), (1e-4, 1e-6, 0.0), (0.2, 1.0, 0.0), (0.01, 1.0, 9.0)]
    {
        let clip = [&[0.0; 20_000][..], &sound, &[0.0; 30_000]].concat();
        let heard = |(x, hiss): (&f64, f64)| gain * (x + background * hiss) + offset;
        let clip = Vec::from_iter(clip.iter().zip(noise(66_000, 0.0, 1)).map(heard));
        let kept = cleaned(&Cleaning::Trim {}, &clip);
        assert!((1.29..1.4).contains(&(kept.len() as f64 / RATE)), "{background}: {}", kept.len());
        assert!(kept.contains(&clip[20_000]) && kept.contains(&clip[35_999]));
    }
    assert_eq!(cleaned(&Cleaning::Trim {}, &sound), sound);
    assert_eq!(cleaned(&Cleaning::Trim {}, &[0.0; 800]), [0.0; 800]);
}

#[test]
fn equalise_gives_every_colour_the_standard_fall_within_its_limit() {
    let equalise = |limit_db| Cleaning::Equalise(EqualiseSettings { limit_db });
    for pole in [0.3, 0.9] {
        // Two octaves at 8 dB each.
        let fall = fall_db(&cleaned(&equalise(30.0), &noise(160_000, pole, 2)));
        assert!((fall - 16.0).abs() < 1.5, "{pole}: {fall}");
    }
    let white = noise(160_000, 0.0, 3);
    let fall = fall_db(&cleaned(&equalise(2.0), &white)) - fall_db(&white);
    assert!((fall - 4.0).abs() < 0.3, "{fall}");
    let with_offset = Vec::from_iter(white[..2000].iter().map(|sample| sample + 3.0));
    let centred = dsp_core::statistics::centred(&white[..2000]);
    tests::assert_close("no offset", cleaned(&equalise(0.0), &with_offset), centred, 1e-6);
}

#[test]
fn mask_adds_one_pink_noise_at_its_level() {
    let added_to = |clip: &[f64]| {
        let masked = cleaned(&Cleaning::Mask(MaskSettings { under_db: 20.0 }), clip);
        let deviation = (dot(clip, clip) / clip.len() as f64).sqrt();
        Vec::from_iter(masked.iter().zip(clip).map(|(masked, clean)| (masked - clean) / deviation))
    };
    let added = added_to(&noise(1 << 16, 0.0, 4));
    assert!((dot(&added, &added) / added.len() as f64 - 0.01).abs() < 1e-5);
    assert!((fall_db(&added) - 6.0).abs() < 0.7);
    let again = added_to(&noise(1 << 16, 0.5, 5));
    assert!(added.iter().zip(again).all(|(a, b)| (a - b).abs() < 1e-3));
}
