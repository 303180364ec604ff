//! Every instruction set against the naive definition in `f64`, and against theory.

use std::f64::consts::TAU;

use dsp_core::{Complex, Error, Extractor, Signal};
use features_hos::{Accumulator, BispectrumSettings, Frames, InstructionSet, Real, Region};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

type Bin = (usize, usize, Complex<f64>);

/// Spectra that fall by 80 dB from the first bin to the last, as speech does.
fn spectra<T: Real>(nfft: usize, frames: usize, scale: f64) -> Vec<Complex<T>> {
    let mut rng = ChaCha8Rng::seed_from_u64(nfft as u64);
    let bins = nfft / 2 + 1;
    let value = |i: usize| {
        let level = scale * 1e-4f64.powf((i % bins) as f64 / bins as f64);
        let [re, im] = [(); 2].map(|()| T::nearest(level * rng.gen_range(-1.0..1.0)));
        Complex::new(re, im)
    };
    (0..frames * bins).map(value).collect()
}

/// Each bin's mean triple product, with the mean magnitude that its rounding error scales with.
fn naive<T: Real>(nfft: usize, spectra: &[Complex<T>]) -> Vec<(Bin, f64)> {
    let x: Vec<Complex<f64>> =
        spectra.iter().map(|x| Complex::new(x.re.into(), x.im.into())).collect();
    let frames = x.chunks(nfft / 2 + 1);
    let count = frames.len() as f64;
    let pairs = (1..nfft).flat_map(|m| (m..nfft).map(move |l| (l, m)));
    let bin = |(l, m): (usize, usize)| {
        let products = frames.clone().map(|x| x[l] * x[m] * x[l + m].conj() / count);
        ((l, m, products.clone().sum()), products.map(|p| p.l1_norm()).sum())
    };
    pairs.filter(|(l, m)| l + m <= nfft / 2).map(bin).collect()
}

fn naive_features(bins: &[Bin]) -> [f64; 13] {
    let floor = 1e-30 * bins.iter().map(|bin| bin.2.norm()).fold(0.0, f64::max);
    let sum = |term: &dyn Fn(f64, f64, f64) -> f64| -> f64 {
        bins.iter().map(|&(l, m, b)| term(l as f64, m as f64, b.norm().max(floor))).sum()
    };
    let centre = |index: fn(&Bin) -> usize| {
        let weighted: Complex<f64> = bins.iter().map(|bin| bin.2 * index(bin) as f64).sum();
        (weighted / bins.iter().map(|bin| bin.2).sum::<Complex<f64>>()).re
    };
    let entropy = |k: i32| {
        let total = sum(&|_, _, a| a.powi(k));
        -sum(&|_, _, a| a.powi(k) / total * (a.powi(k) / total).ln())
    };
    let diagonal =
        |weight: &dyn Fn(f64) -> f64| sum(&|l, m, a| if l == m { weight(l) * a.ln() } else { 0.0 });
    let total = sum(&|_, _, a| a);
    let t3 = diagonal(&|d| d);
    [
        total / bins.len() as f64,
        centre(|bin| bin.0),
        centre(|bin| bin.1),
        sum(&|l, _, a| l * a) / total,
        sum(&|_, m, a| m * a) / total,
        entropy(1),
        entropy(2),
        entropy(3),
        sum(&|_, _, a| a.ln()),
        diagonal(&|_| 1.0),
        t3,
        diagonal(&|d| (d - t3).powi(2)),
        sum(&|l, m, a| l.hypot(m) * a),
    ]
}

fn check<T: Real>(nfft: usize, frames: usize, scale: f64, tolerance: f64) {
    let spectra = spectra::<T>(nfft, frames, scale);
    let expected = naive(nfft, &spectra);
    for set in InstructionSet::available() {
        let case = format!("{} at nfft {nfft}, {frames} frames, scale {scale}", set.name());
        let mut accumulator = Accumulator::with_instruction_set(Region::new(nfft).unwrap(), set);
        // A long call before a short one leaves the packing buffers dirty.
        let (long, short) = spectra.split_at(frames * 3 / 4 * (nfft / 2 + 1));
        accumulator.add(long).unwrap();
        accumulator.add(short).unwrap();

        let bins: Vec<Bin> = accumulator.bispectrum().bins().collect();
        assert_eq!(bins.len(), expected.len(), "{case}");
        for (actual, (wanted, size)) in bins.iter().zip(&expected) {
            assert_eq!((actual.0, actual.1), (wanted.0, wanted.1), "{case}");
            assert!((actual.2 - wanted.2).norm() <= tolerance * size, "{case}: {actual:?}");
        }
        let features = accumulator.bispectrum().features().unwrap();
        for (actual, wanted) in features.into_iter().zip(naive_features(&bins)) {
            let allowed = 1e-9 * wanted.abs() + if nfft == 4 { 1e-12 } else { 0.0 };
            assert!((actual - wanted).abs() <= allowed, "{case}: {actual} for {wanted}");
        }
    }
}

#[test]
fn every_instruction_set_matches_the_definition() {
    let sizes =
        [(4, 1), (8, 3), (30, 5), (64, 200), (131, 9), (256, 65), (512, 17), (1030, 70), (2048, 4)];
    for (nfft, frames) in sizes {
        check::<f32>(nfft, frames, 1.0, 2e-6);
        check::<f64>(nfft, frames, 1.0, 1e-14);
    }
}

#[test]
fn scale_costs_no_accuracy() {
    for scale in [1e-20, 1e-6, 1e6, 1e20] {
        check::<f32>(128, 20, scale, 2e-6);
    }
}

/// Tones at bins 40, 24 and 64, with fresh random phases in each frame of 256 samples.
fn three_tones(coupled: bool) -> Signal {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let frame = |_| {
        let [a, b, free] = [(); 3].map(|()| rng.gen_range(0.0..TAU));
        let c = if coupled { a + b - 0.5 } else { free };
        let tone = |bin: f64, phase: f64, n: f64| (TAU * bin * n / 256.0 + phase).cos();
        (0..256).map(f64::from).map(move |n| tone(40.0, a, n) + tone(24.0, b, n) + tone(64.0, c, n))
    };
    Signal::new((0..400).flat_map(frame).collect(), 8000.0).unwrap()
}

#[test]
fn coupled_tones_peak_where_theory_says() {
    let plan = BispectrumSettings { overlap: 0.0, ..Default::default() }.plan(8000.0).unwrap();
    let coupled = plan.estimate(&three_tones(true)).unwrap();
    let (l, m, peak) = coupled.bins().max_by(|a, b| a.2.norm().total_cmp(&b.2.norm())).unwrap();
    assert_eq!((l, m), (40, 24));
    let height = (dsp_core::Window::Hamming.symmetric(256).iter().sum::<f64>() / 2.0).powi(3);
    assert!((peak - Complex::from_polar(height, 0.5)).norm() < 1e-3 * height);

    let free = plan.estimate(&three_tones(false)).unwrap();
    assert!(free.get(40, 24).unwrap().norm() < 0.15 * height);
}

#[test]
fn thread_count_changes_no_bit() {
    let signal = three_tones(true);
    let settings = BispectrumSettings { frames: Frames::Voiced, ..Default::default() };
    let settings = BispectrumSettings { frame_seconds: 0.1, ..settings };
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut settings = settings.clone();
        settings.voicing.max_crossings = 8000.0;
        pool.install(|| settings.plan(8000.0).unwrap().extract(&signal).unwrap())
    });
    assert_eq!(one, three);
}

#[test]
fn unusable_input_is_an_error() {
    let plan = BispectrumSettings::default().plan(8000.0).unwrap();
    let extract = |samples, rate| plan.extract(&Signal::new(samples, rate).unwrap());
    assert!(matches!(extract(vec![0.1; 999], 8000.0), Err(Error::Flat)));
    assert!(matches!(extract(vec![0.1; 99], 8000.0), Err(Error::TooShort { .. })));
    assert!(matches!(extract(vec![0.1; 999], 4000.0), Err(Error::Setting { .. })));
    assert!(matches!(extract([0.0, 1e200].repeat(500), 8000.0), Err(Error::OutOfRange)));

    let mut accumulator = Accumulator::new(Region::new(8).unwrap());
    assert!(accumulator.add(&[Complex::new(1.0f32, 0.0); 7]).is_err());
    assert!(accumulator.add(&[Complex::new(f32::NAN, 0.0); 5]).is_err());
    assert!(Region::new(1 << 20).is_err());
}

#[test]
fn one_pass_gives_the_voiced_and_the_entire_bispectrum() {
    use features_hos::{BispectrumSettings, Frames, Signal};
    // A buzz that is loud in every other half second.
    let sample = |n: u32| {
        f64::from(n % 50) * if n % 8000 < 4000 { 1.0 } else { 0.02 } + f64::from(n).sin() / 10.0
    };
    let signal = Signal::new((0..40_000).map(sample).collect(), 8000.0).unwrap();
    let plan = |frames| BispectrumSettings { frames, ..Default::default() }.plan(8000.0).unwrap();
    let shared = plan(Frames::Voiced).voiced_and_entire(&signal).unwrap();
    assert!(shared[0].frames() + 64 < shared[1].frames());
    for (own, frames) in shared.iter().zip([Frames::Voiced, Frames::Entire]) {
        let alone = plan(frames).estimate(&signal).unwrap();
        let largest = alone.bins().map(|(.., value)| value.norm()).fold(0.0, f64::max);
        assert_eq!(own.frames(), alone.frames());
        assert!(own.bins().zip(alone.bins()).all(|(a, b)| (a.2 - b.2).norm() < 1e-6 * largest));
    }
}
