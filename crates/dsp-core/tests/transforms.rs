//! Wavelets against PyWavelets, and the properties of wavelets and spectra.

use dsp_core::Extension::{Periodization, Symmetric};
use dsp_core::{Framing, Signal, Wavelet, Welch, Window, dot};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tests::{Pinned, assert_close};

fn names() -> impl Iterator<Item = String> {
    let (db, sym) = ((1..=20).map(|n| format!("db{n}")), (2..=20).map(|n| format!("sym{n}")));
    ["haar".into()].into_iter().chain(db).chain(sym)
}

fn noise(length: usize, rng: &mut ChaCha8Rng) -> Vec<f64> {
    (0..length).map(|_| rng.gen_range(-1.0..1.0)).collect()
}

#[test]
fn wavelets_match_pywavelets() {
    let pinned = Pinned::parse(include_str!("pinned/values.json"));
    let (x, wavelet) = (pinned.numbers("x"), |name: &str| name.parse::<Wavelet>().unwrap());
    for name in names() {
        let detail = wavelet(&name).decompose(&x, 1, Symmetric).unwrap().remove(1);
        pinned.check(&name, [detail[0], detail[9], detail[detail.len() - 1]], 1e-9);
    }
    for (mode, ends) in [("symmetric", Symmetric), ("periodization", Periodization)] {
        pinned.check(
            &format!("levels {mode}"),
            wavelet("db3").decompose(&x, 3, ends).unwrap().concat(),
            1e-10,
        );
        pinned.check(
            &format!("packets {mode}"),
            wavelet("sym4").packets(&x, 3, ends).unwrap().concat(),
            1e-10,
        );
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
            let (x, levels) = (noise(rng.gen_range(1..most), &mut rng), rng.gen_range(1..5));
            let rebuilt =
                wavelet.reconstruct(&wavelet.decompose(&x, levels, ends).unwrap(), ends).unwrap();
            assert_close(&name, rebuilt[..x.len()].to_vec(), x.clone(), 1e-9);
            let packets = wavelet.packets(&x, levels, ends).unwrap();
            assert_close(
                &name,
                wavelet.reconstruct_packets(&packets, x.len(), ends).unwrap(),
                x,
                1e-9,
            );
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
        let (length, rate) = (rng.gen_range(2..200), rng.gen_range(1.0..1e4));
        let (x, segment) = (noise(length, &mut rng), length + rng.gen_range(0..3));
        let mean = x.iter().sum::<f64>() / length as f64;
        let variance = dot(&x, &x) / length as f64 - mean * mean;
        let welch =
            Welch::new(Framing::new(segment, 1).unwrap(), Window::Rectangular, rate).unwrap();
        let density = welch.density(&Signal::new(x, rate).unwrap(), &mut |_| {}).unwrap();
        assert_close(
            "power",
            [density.iter().sum::<f64>() * welch.resolution()],
            [variance],
            1e-12,
        );
    }
}
