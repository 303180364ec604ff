//! Bicoherence, the cross-bispectrum and band limits, against their definitions and against theory.

use std::f64::consts::TAU;

use features_hos::Normalisation::{Hagihira, Haubrich, KimPowers, Threenorm};
use features_hos::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

fn noise(length: usize, seed: u64) -> Vec<f64> {
    ChaCha8Rng::seed_from_u64(seed).sample_iter(StandardNormal).take(length).collect()
}

/// Heavy-tailed spectra of nfft 128, which strain the bounds.
fn spectra(frames: usize, seed: u64, scale: f64) -> Vec<Complex<f32>> {
    noise(2 * 65 * frames, seed)
        .chunks(2)
        .map(|x| Complex::new((scale * x[0].powi(5)) as f32, (scale * x[1].powi(5)) as f32))
        .collect()
}

/// Each frame's X(l), Y(m) and Z(l + m), from spectra of nfft 128.
fn triples(channels: &[Vec<Complex<f32>>; 3], l: usize, m: usize) -> Vec<[Complex<f64>; 3]> {
    let [x, y, z] = channels;
    let widen = |value: Complex<f32>| Complex::new(f64::from(value.re), f64::from(value.im));
    let frame_starts = (0..x.len()).step_by(65);
    frame_starts.map(|at| [x[at + l], y[at + m], z[at + l + m]].map(widen)).collect()
}

fn naive_divisor(normalisation: Normalisation, triples: &[[Complex<f64>; 3]]) -> f64 {
    let mean = |term: &dyn Fn([f64; 3]) -> f64| {
        let terms = triples.iter().map(|triple| term(triple.map(|x| x.norm())));
        terms.sum::<f64>() / triples.len() as f64
    };
    let product_of_norms = |power: i32| {
        let norm = |role: usize| mean(&|x| x[role].powi(power)).powf(1.0 / f64::from(power));
        norm(0) * norm(1) * norm(2)
    };
    match normalisation {
        KimPowers => (mean(&|[a, b, _]| (a * b).powi(2)) * mean(&|[.., c]| c * c)).sqrt(),
        Hagihira => mean(&|[a, b, c]| a * b * c),
        Threenorm => product_of_norms(3),
        Haubrich => product_of_norms(2),
    }
}

#[test]
fn every_normalisation_and_region_matches_its_definition() {
    let whole = Region::new(128).unwrap();
    let cases = [
        (whole, 1024, 70, 1.0),
        (whole.within(5..=50).unwrap(), 441, 1, 1e-20),
        (whole.unfolded(), 2016, 3, 1e15),
        (whole.within(9..=40).unwrap().unfolded(), 276, 130, 1e-6),
    ];
    // One slice in two or three roles takes a shorter way.
    let all_roles = [[0, 1, 2], [0, 0, 2], [0, 0, 0]];
    let cases = cases.into_iter().flat_map(|case| all_roles.map(|roles| (case, roles)));
    for ((region, size, frames, scale), roles) in cases {
        let distinct = [1, 2, 3].map(|seed| spectra(frames, seed, scale));
        let channels = roles.map(|role| distinct[role].clone());
        for normalisation in [KimPowers, Hagihira, Threenorm, Haubrich] {
            let mut sum = BicoherenceAccumulator::new(region, normalisation);
            sum.add_cross(roles.map(|role| distinct[role].as_slice())).unwrap();
            let found = sum.finish();
            assert_eq!(found.bins().count(), size);
            for (l, m, value) in found.bins() {
                let triples = triples(&channels, l, m);
                let products = triples.iter().map(|[x, y, z]| x * y * z.conj());
                let bispectrum = products.sum::<Complex<f64>>() / frames as f64;
                let divisor = naive_divisor(normalisation, &triples);
                let expected = bispectrum.norm() / divisor;

                let error = (found.bispectrum().get(l, m).unwrap() - bispectrum).norm();
                assert!(error < 1e-5 * divisor.max(bispectrum.norm()));
                let error = (value - expected).abs();
                assert!(error < 1e-5 * value.max(1.0), "{normalisation:?} at {l}, {m}");
                if normalisation != Haubrich {
                    assert!(expected < 1.0 + 1e-12 && value <= 1.0);
                }
            }
        }
    }
}

/// Three channels with tones at 1,250 Hz, 750 Hz and their sum, which lags the other two by 0.5.
fn tones() -> [Vec<f64>; 3] {
    let phases = noise(400, 4);
    let channel = |(hertz, seed, [a, b, lag]): (f64, u64, [f64; 3])| {
        let tone = |n: usize| {
            let frame = n / 256;
            let phase = a * phases[frame] + b * phases[200 + frame] - lag;
            (TAU * hertz * (n % 256) as f64 / 8000.0 + phase).cos()
        };
        noise(200 * 256, seed).iter().enumerate().map(|(n, x)| tone(n) + 0.1 * x).collect()
    };
    [(1250.0, 5, [9.0, 0.0, 0.0]), (750.0, 6, [0.0, 9.0, 0.0]), (2000.0, 7, [9.0, 9.0, 0.5])]
        .map(channel)
}

fn mixed(scale: f64) -> Signal {
    let [a, b, c] = tones();
    Signal::new((0..a.len()).map(|n| scale * (a[n] + b[n] + c[n])).collect(), 8000.0).unwrap()
}

#[test]
fn coupling_is_found_within_and_between_channels() {
    let [a, b, c] = tones().map(|samples| Signal::new(samples, 8000.0).unwrap());
    for precision in [Precision::F32, Precision::F64] {
        let settings = BispectrumSettings {
            overlap: 0.0,
            min_hz: 500.0,
            max_hz: Some(2500.0),
            precision,
            ..Default::default()
        };
        let plan = settings.plan(8000.0).unwrap();
        let within = plan.bicoherence(&mixed(1.0), KimPowers).unwrap();
        assert!(within.get(40, 24).unwrap() > 0.99 && within.get(50, 16).unwrap() < 0.25);
        assert!(within.get(40, 15).is_none() && within.get(57, 24).is_none());
        assert!((within.bispectrum().biphase(40, 24).unwrap() - 0.5).abs() < 0.01);

        let between = plan.cross_bicoherence([&b as &dyn Source, &a, &c], KimPowers).unwrap();
        assert!(between.get(24, 40).unwrap() > 0.99 && between.get(40, 24).unwrap() < 0.25);
        let shorter = Signal::new(c.samples()[..64 * 256].to_vec(), 8000.0).unwrap();
        assert!(plan.cross_bispectrum([&a as &dyn Source, &b, &shorter]).is_err());
    }
}

/// Compares both arrays with `get`, in every cell of the square.
fn assert_arrays_match(found: &Bicoherence, mirrored: bool) {
    let bispectrum = found.bispectrum();
    let side = bispectrum.region().nfft() / 2 + 1;
    let real_array = found.to_array();
    let complex_array = bispectrum.to_array();
    assert_eq!(real_array.dim(), (side, side));
    assert_eq!(complex_array.dim(), (side, side));
    for ((row, column), &value) in real_array.indexed_iter() {
        let (l, m) = if mirrored && row < column { (column, row) } else { (row, column) };
        assert_eq!(value, found.get(l, m).unwrap_or_default());
        assert_eq!(complex_array[[row, column]], bispectrum.get(l, m).unwrap_or_default());
    }
}

#[test]
fn arrays_hold_every_bin_and_are_mirrored_only_for_one_signal() {
    let [a, b, c] = tones().map(|samples| Signal::new(samples, 8000.0).unwrap());
    let limited = BispectrumSettings { min_hz: 500.0, max_hz: Some(2500.0), ..Default::default() };
    for settings in [BispectrumSettings::default(), limited] {
        let plan = settings.plan(8000.0).unwrap();
        assert_arrays_match(&plan.bicoherence(&a, KimPowers).unwrap(), true);
        assert_arrays_match(&plan.cross_bicoherence([&a, &b, &c], KimPowers).unwrap(), false);
    }

    // Three signals are not mirrored even when only the triangle was computed.
    let channels = [1, 2, 3].map(|seed| spectra(4, seed, 1.0));
    let mut sum = BicoherenceAccumulator::new(Region::new(128).unwrap(), KimPowers);
    sum.add_cross(channels.each_ref().map(Vec::as_slice)).unwrap();
    assert_arrays_match(&sum.finish(), false);
}

#[test]
fn gaussian_noise_passes_the_significance_level_as_often_as_promised() {
    for (window, overlap, frames) in [
        (Window::Hamming, 0.5, 20),
        (Window::Hamming, 0.5, 200),
        (Window::Hann, 0.75, 200),
        (Window::Rectangular, 0.0, 50),
    ] {
        let plan =
            BispectrumSettings { window, overlap, ..Default::default() }.plan(8000.0).unwrap();
        let length = 256 + (frames - 1) * (256.0 * (1.0 - overlap)) as usize;
        let estimate = |seed| {
            plan.bicoherence(&Signal::new(noise(length, seed), 8000.0).unwrap(), KimPowers).unwrap()
        };
        let values: Vec<f64> = (0..40)
            .flat_map(|seed| estimate(seed).bins().map(|bin| bin.2).collect::<Vec<_>>())
            .collect();
        for alpha in [0.05, 0.01] {
            let level = plan.significance_level(alpha, frames).unwrap();
            let rate =
                values.iter().filter(|&&value| value > level).count() as f64 / values.len() as f64;
            println!("{window:?}, overlap {overlap}, {frames} frames: {rate:.4} at {alpha}");
            assert!((rate / alpha - 1.0).abs() < 0.2);
        }
    }
}

#[test]
fn pooled_and_summary_features_are_means_over_their_bins() {
    let settings = BandSettings {
        bands: 4,
        scale: BandScale::Linear,
        overlap: 0.0,
        levelling: 0.0,
        ..Default::default()
    };
    let bands = settings.plan(8000.0).unwrap();
    let signal = mixed(1.0);
    let found = settings.estimate().plan(8000.0).unwrap().bicoherence(&signal, KimPowers).unwrap();
    let edges = bands.edges();
    let at = |l, m| found.bispectrum().get(l, m).unwrap();
    let holds =
        |band: usize, bin: usize| (edges[band]..edges[band + 1]).contains(&(bin as f64 * 31.25));
    let cell: Vec<_> = found.bins().filter(|&(l, m, _)| holds(1, l) && holds(0, m)).collect();
    let mean = |term: &dyn Fn(Complex<f64>, f64) -> f64| {
        cell.iter().map(|&(l, m, b)| term(at(l, m), b)).sum::<f64>() / cell.len() as f64
    };
    let summary = BicoherenceSettings { overlap: 0.0, ..Default::default() }.plan(8000.0).unwrap();
    let total: f64 = found.bins().map(|bin| bin.2).sum();
    let expected = [
        ("bands.log.2x1", mean(&|x, _| x.norm()).ln()),
        ("bands.bicoherence.2x1", mean(&|_, b| b)),
        ("bands.cos.2x1", mean(&|x, b| b * x.arg().cos())),
        ("bands.sin.2x1", mean(&|x, b| b * x.arg().sin())),
        ("bicoherence.mean", total / 4096.0),
        ("bicoherence.f2", found.bins().map(|(_, m, b)| 31.25 * m as f64 * b / total).sum()),
        (
            "bicoherence.entropy",
            found.bins().map(|(.., b)| -b / total * (b / total).ln()).sum::<f64>() / 4096f64.ln(),
        ),
    ];
    let columns = [bands.columns(), summary.columns()].concat();
    let [plain, tiny] = [signal, mixed(1e-6)]
        .map(|x| [bands.extract(&x).unwrap(), summary.extract(&x).unwrap()].concat());
    assert_eq!(columns.len(), plain.len());
    for (name, value) in expected {
        let index = columns.iter().position(|column| column == name).unwrap();
        assert!((plain[index] - value).abs() < 1e-10, "{name}");
        assert!(
            name.contains("log") || (tiny[index] - value).abs() < 1e-5 * value.max(1.0),
            "{name}"
        );
    }
}

#[test]
fn levelling_gives_a_quiet_stretch_the_weight_of_a_loud_one() {
    // Each frame holds the same coupled tones: at full level, at a tenth, and too weak to count.
    let tones = |n: usize| {
        let tone = |bin: f64| (TAU * bin * n as f64 / 256.0).cos();
        tone(8.0) + tone(20.0) + tone(28.0)
    };
    let samples = (0..768).map(|n| [1.0, 0.1, 1e-3][n / 256] * tones(n)).collect();
    let signal = Signal::new(samples, 8000.0).unwrap();
    let peak = |levelling: f64| {
        let settings = BispectrumSettings { overlap: 0.0, levelling, ..Default::default() };
        settings.plan(8000.0).unwrap().estimate(&signal).unwrap().get(20, 8).unwrap().norm()
    };
    let one_frame = peak(1.0);
    assert!((peak(0.0) / one_frame - 1.001 / 3.0).abs() < 1e-5);
    assert!((peak(0.5) / one_frame - (1.0 + 0.1f64.powf(1.5)) / 2.0).abs() < 1e-5);
}
