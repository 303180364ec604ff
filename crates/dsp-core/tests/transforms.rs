//! Wavelets against PyWavelets, and the properties of wavelets and spectra.

use dsp_core::Extension::{Periodization, Symmetric};
use dsp_core::{Framing, Signal, Wavelet, Welch, Window, dot};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tests::{Pinned, assert_close};

fn names() -> impl Iterator<Item = String> {
    let db = (1..=20).map(|n| format!("db{n}"));
    let sym = (2..=20).map(|n| format!("sym{n}"));
    ["haar".into()].into_iter().chain(db).chain(sym)
}

fn noise(length: usize, rng: &mut ChaCha8Rng) -> Vec<f64> {
    (0..length).map(|_| rng.gen_range(-1.0..1.0)).collect()
}

#[test]
fn wavelets_match_pywavelets() {
    let pinned = Pinned::parse(include_str!("pinned/values.json"));
    let x = pinned.numbers("x");
    let wavelet = |name: &str| name.parse::<Wavelet>().unwrap();
    for name in names() {
        let detail = wavelet(&name).decompose(&x, 1, Symmetric).unwrap().remove(1);
        pinned.check(&name, [detail[0], detail[9], detail[detail.len() - 1]], 1e-9);
    }
    for (mode, ends) in [("symmetric", Symmetric), ("periodization", Periodization)] {
        let levels = wavelet("db3").decompose(&x, 3, ends).unwrap();
        pinned.check(&format!("levels {mode}"), levels.concat(), 1e-10);
        let packets = wavelet("sym4").packets(&x, 3, ends).unwrap();
        pinned.check(&format!("packets {mode}"), packets.concat(), 1e-10);
    }
    assert!(["db0", "db21", "sym1", "coif2"].iter().all(|name| name.parse::<Wavelet>().is_err()));
}

#[test]
fn every_wavelet_reconstructs_any_length_and_preserves_energy() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for name in names() {
        let wavelet: Wavelet = name.parse().unwrap();
        for (ends, most) in
            [(Symmetric, 9), (Symmetric, 300), (Periodization, 9), (Periodization, 300)]
        {
            let x = noise(rng.gen_range(1..most), &mut rng);
            let levels = rng.gen_range(1..5);
            let bands = wavelet.decompose(&x, levels, ends).unwrap();
            let rebuilt = wavelet.reconstruct(&bands, ends).unwrap();
            assert_close(&name, rebuilt[..x.len()].to_vec(), x.clone(), 1e-9);
            let packets = wavelet.packets(&x, levels, ends).unwrap();
            let rebuilt = wavelet.reconstruct_packets(&packets, x.len(), ends).unwrap();
            assert_close(&name, rebuilt, x, 1e-9);
        }
        let x = noise(128, &mut rng);
        for bands in
            [wavelet.decompose(&x, 4, Periodization), wavelet.packets(&x, 4, Periodization)]
        {
            let coefficients = bands.unwrap().concat();
            assert_close(&name, [dot(&coefficients, &coefficients)], [dot(&x, &x)], 1e-9);
        }
    }
}

#[test]
fn a_periodogram_holds_the_signals_variance() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..20 {
        let length = rng.gen_range(2..200);
        let rate = rng.gen_range(1.0..1e4);
        let x = noise(length, &mut rng);
        let segment = length + rng.gen_range(0..3);
        let mean = x.iter().sum::<f64>() / length as f64;
        let variance = dot(&x, &x) / length as f64 - mean * mean;
        let welch =
            Welch::new(Framing::new(segment, 1).unwrap(), Window::Rectangular, rate).unwrap();
        let density = welch.density(&Signal::new(x, rate).unwrap(), &mut |_| {}).unwrap();
        let power = density.iter().sum::<f64>() * welch.resolution();
        assert_close("power", [power], [variance], 1e-12);
    }
}
