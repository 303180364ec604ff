//! Coupling, delay and waveshape against their naive definitions, and against theory.

use std::f64::consts::{FRAC_PI_2, TAU};

use features_hos::ndarray::{Array3, Axis};
use features_hos::{
    Complex, DelayMethod, DelaySettings, Epochs, InstructionSet, PacSettings, Surrogates, Triple,
    pair,
};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Exp1, StandardNormal};

const RATE: f64 = 100.0;

fn noise(shape: (usize, usize, usize), seed: u64) -> Array3<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    Array3::from_shape_simple_fn(shape, || rng.sample(StandardNormal))
}

/// Epochs × channels × all the bins of a plain DFT.
fn naive_spectra(samples: &Array3<f64>, nfft: usize) -> Array3<Complex<f64>> {
    let (epochs, channels, length) = samples.dim();
    let middle = (length - 1) as f64 / 2.0;
    Array3::from_shape_fn((epochs, channels, nfft), |(epoch, channel, bin)| {
        let points = || (0..length).map(|n| (n as f64 - middle, samples[[epoch, channel, n]]));
        let mean = points().map(|(_, x)| x).sum::<f64>() / length as f64;
        let slope =
            points().map(|(t, x)| t * x).sum::<f64>() / points().map(|(t, _)| t * t).sum::<f64>();
        let term = |(t, x): (f64, f64)| {
            let window = 0.5 + 0.5 * (TAU * t / (2.0 * middle)).cos();
            Complex::cis(-TAU * bin as f64 * (t + middle) / nfft as f64)
                * (x - mean - slope * t)
                * window
        };
        points().map(term).sum()
    })
}

/// The mean of the triple products, and of their magnitudes.
fn naive(
    spectra: &Array3<Complex<f64>>,
    [k, m, n]: Triple,
    f1: usize,
    f2: usize,
) -> (Complex<f64>, f64) {
    let products = || {
        spectra
            .outer_iter()
            .map(|epoch| epoch[[k, f1]] * epoch[[m, f2]] * epoch[[n, f1 + f2]].conj())
    };
    let count = spectra.dim().0 as f64;
    (products().sum::<Complex<f64>>() / count, products().map(Complex::norm).sum::<f64>() / count)
}

#[test]
fn pac_and_waveshape_follow_their_definitions_on_every_instruction_set() {
    let mut samples = noise((11, 6, 100), 0);
    // Channels may be in any unit.
    samples.index_axis_mut(Axis(1), 1).mapv_inplace(|x| 1e-13 * x);
    let spectra = naive_spectra(&samples, 100);
    let mut triples = Vec::from_iter((0..6).map(|seed| pair(seed, 1)));
    triples.extend([[3, 0, 2], pair(1, 4), pair(0, 1)]);
    for set in InstructionSet::available() {
        let epochs = Epochs::new(samples.view(), RATE).unwrap().with_instruction_set(set);
        for (normalise, antisymmetrise) in
            [(false, false), (true, false), (false, true), (true, true)]
        {
            let settings =
                PacSettings { f1: [1.0, 30.0], f2: [7.0, 46.0], normalise, antisymmetrise };
            let found = epochs.pac(&triples, &settings).unwrap();
            assert_eq!(found.values.dim(), (9, 30, 40));
            for ((at, row, column), &value) in found.values.indexed_iter() {
                let [k, m, n] = triples[at];
                let (f1, f2) = (row + 1, column + 7);
                if f1 > f2 || f1 + f2 > 50 || antisymmetrise && k == m {
                    assert!(value.is_nan());
                    continue;
                }
                let (mut sum, mut size) = naive(&spectra, [k, m, n], f1, f2);
                if antisymmetrise {
                    let swapped = naive(&spectra, [m, k, n], f1, f2);
                    sum -= swapped.0;
                    size += swapped.1;
                }
                let relative = if normalise { value } else { value / size };
                assert!(
                    (relative - sum.norm() / size).abs() < 2e-6,
                    "{} {settings:?} {at}",
                    set.name()
                );
            }
        }
        let settings =
            PacSettings { f1: [1.0, 9.0], f2: [9.0, 40.0], normalise: true, antisymmetrise: false };
        for ((_, row, column), value) in
            epochs.waveshape(&[1], &settings).unwrap().values.indexed_iter()
        {
            let (sum, size) = naive(&spectra, [1; 3], row + 1, column + 9);
            assert!((value - sum / size).norm() < 2e-6, "{}", set.name());
        }
    }
}

#[test]
fn each_delay_method_follows_its_definition_on_every_instruction_set() {
    let samples = noise((9, 2, 20), 1);
    let spectra = naive_spectra(&samples, 41);
    for (number, antisymmetrise) in (1..=4).flat_map(|number| [(number, false), (number, true)]) {
        let turn = |f1: usize, f2: usize| {
            let [xyx, yxx, xxx, yyy] = [[0, 1, 0], [1, 0, 0], [0; 3], [1; 3]]
                .map(|triple| naive(&spectra, triple, f1, f2).0);
            let cross = if antisymmetrise { xyx - yxx } else { xyx };
            let mean_phase = Complex::cis(cross.arg() - (xxx.arg() + yyy.arg()) / 2.0);
            [
                Complex::cis(cross.arg() - xxx.arg()),
                mean_phase,
                cross / xxx,
                mean_phase * cross.norm() / (xxx * yyy).norm().sqrt(),
            ][number - 1]
        };
        // On the diagonal the antisymmetric bispectrum is 0, and so has no phase.
        let cells = Vec::from_iter(
            (1..=20)
                .flat_map(|f1| (1..=20).map(move |f2| (f1, f2)))
                .filter(|(f1, f2)| !antisymmetrise || f1 != f2),
        );
        let at_lag = |lag: i32| {
            let term = |&(f1, f2): &(usize, usize)| {
                turn(f1, f2) * Complex::cis(TAU * f2 as f64 * f64::from(lag) / 41.0)
            };
            cells.iter().map(term).sum::<Complex<f64>>().norm() / 41.0
        };
        let expected = Vec::from_iter((-20..=20).map(at_lag));
        let settings = DelaySettings {
            method: DelayMethod::numbered(number).unwrap(),
            band: Some([1.0, 50.0]),
            antisymmetrise,
        };
        for set in InstructionSet::available() {
            let epochs = Epochs::new(samples.view(), RATE).unwrap().with_instruction_set(set);
            let found = epochs.delay(&[[0, 1]], &settings).unwrap();
            let gap =
                found.values.iter().zip(&expected).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
            assert!(gap < 1e-4, "{} {settings:?} {gap}", set.name());
        }
    }
}

#[test]
fn a_planted_delay_is_found_and_a_shared_source_is_not() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let mut skewed = || Array3::<f64>::from_shape_simple_fn((100, 1, 107), || rng.sample(Exp1));
    let [source, shared] = [skewed(), skewed()];
    for (shared_gain, antisymmetrise, expected) in
        [(0.0, false, 0.07), (1.5, false, 0.0), (1.5, true, 0.07)]
    {
        let samples = Array3::from_shape_fn((100, 2, 100), |(epoch, channel, n)| {
            source[[epoch, 0, n + 7 - 7 * channel]] + shared_gain * shared[[epoch, 0, n]]
        });
        let epochs = Epochs::new(samples, RATE).unwrap();
        for method in [DelayMethod::I, DelayMethod::II, DelayMethod::III, DelayMethod::IV] {
            let settings = DelaySettings { method, band: None, antisymmetrise };
            let found = epochs.delay(&[[0, 1], [1, 0]], &settings).unwrap().strongest();
            assert_eq!(found, [expected, -expected], "{settings:?}");
        }
    }
}

/// A slow wave at 6 Hz, and a fast one at 30 Hz whose amplitude follows it. Their phases change from epoch to epoch.
fn slow_and_fast(epoch: usize, n: usize) -> [f64; 2] {
    let mut rng = ChaCha8Rng::seed_from_u64(epoch as u64);
    let [slow, fast] =
        [6.0, 30.0].map(|hertz| (TAU * (hertz * n as f64 / RATE + rng.gen_range(0.0..1.0))).cos());
    [slow, (1.0 + slow) * fast]
}

const SHUFFLES: Surrogates = Surrogates { count: 99, seed: 0 };

fn rectangle(antisymmetrise: bool) -> PacSettings {
    PacSettings { f1: [1.0, 10.0], f2: [1.0, 40.0], normalise: false, antisymmetrise }
}

/// Each triple's least p-value.
fn least_p(
    epochs: &Epochs<'_>,
    triples: &[Triple],
    settings: &PacSettings,
    surrogates: Surrogates,
) -> Vec<f64> {
    let found = epochs.significance(triples, settings, surrogates).unwrap();
    found
        .p_values
        .values
        .outer_iter()
        .map(|plane| plane.iter().copied().fold(1.0, f64::min))
        .collect()
}

#[test]
fn planted_coupling_has_its_size_its_place_and_its_direction() {
    let clean =
        Array3::from_shape_fn((40, 2, 100), |(epoch, channel, n)| slow_and_fast(epoch, n)[channel]);
    let found =
        Epochs::new(clean.view(), RATE).unwrap().pac(&[pair(0, 1)], &rectangle(false)).unwrap();
    // A unit tone has half the window's sum, and a sideband half of that.
    for f2 in [24, 30] {
        assert!((found.values[[0, 5, f2 - 1]] / (24.75f64.powi(3) / 2.0) - 1.0).abs() < 1e-3);
    }
    let noisy = Epochs::new(clean + noise((40, 2, 100), 3), RATE).unwrap();
    for antisymmetrise in [false, true] {
        let least =
            least_p(&noisy, &[pair(0, 1), pair(1, 0)], &rectangle(antisymmetrise), SHUFFLES);
        assert!(least[0] == 0.01 && (antisymmetrise || least[1] > 0.05), "{least:?}");
    }
}

#[test]
fn an_artefact_in_another_pair_does_not_hide_coupling() {
    let mut samples = noise((40, 3, 100), 6);
    for ((epoch, channel, n), sample) in samples.indexed_iter_mut() {
        *sample += slow_and_fast(epoch, n).get(channel).unwrap_or(&0.0);
    }
    samples[[7, 2, 50]] = 1e4;
    let epochs = Epochs::new(samples, RATE).unwrap();
    let least = least_p(&epochs, &[pair(0, 1), pair(2, 2)], &rectangle(false), SHUFFLES);
    assert_eq!(least, [0.01, 1.0]);
    let cells = [pair(0, 1), pair(2, 2)].map(|triple| (triple, [6.0, 30.0]));
    let counts = epochs.effective_counts(&cells).unwrap();
    assert!(counts[0] > 30.0 && counts[1] < 1.01, "{counts:?}");
}

#[test]
fn a_channel_that_is_locked_to_the_epochs_does_not_hide_coupling() {
    let mut samples = noise((40, 3, 100), 6);
    for ((epoch, channel, n), sample) in samples.indexed_iter_mut() {
        let pulse = 100.0 * f64::from(n % 10 == 0);
        *sample += slow_and_fast(epoch, n).get(channel).unwrap_or(&pulse);
    }
    let epochs = Epochs::new(samples, RATE).unwrap();
    let least = least_p(&epochs, &[pair(0, 1), pair(2, 2)], &rectangle(false), SHUFFLES);
    assert!(least[0] == 0.01 && least[1] > 0.05, "{least:?}");
}

#[test]
fn a_wave_with_its_second_harmonic_is_found_in_a_continuous_signal() {
    let mut phase = 0.0;
    let wander = noise((1, 1, 4050), 7).mapv(|step| {
        phase += TAU * 10.0 / RATE + 0.1 * step;
        phase.cos() + 0.5 * (2.0 * phase).cos()
    });
    let continuous = wander + noise((1, 1, 4050), 8);
    let epochs = Epochs::cut(continuous.index_axis(Axis(0), 0), RATE, 1.0).unwrap();
    assert_eq!(epochs.samples()[[39, 0, 99]], continuous[[0, 0, 3999]]);
    let diagonal = PacSettings { f1: [10.0, 10.0], f2: [10.0, 10.0], ..rectangle(false) };
    assert_eq!(least_p(&epochs, &[[0; 3]], &diagonal, SHUFFLES), [0.01]);
}

#[test]
fn one_source_in_two_channels_has_no_antisymmetrised_coupling() {
    let mixed = Array3::from_shape_fn((40, 2, 100), |(epoch, channel, n)| {
        [1.0, -0.6][channel] * slow_and_fast(epoch, n).iter().sum::<f64>()
    });
    let epochs = Epochs::new(mixed + 0.3 * noise((40, 2, 100), 4), RATE).unwrap();
    assert_eq!(least_p(&epochs, &[pair(0, 1)], &rectangle(false), SHUFFLES), [0.01]);
    assert!(least_p(&epochs, &[pair(0, 1)], &rectangle(true), SHUFFLES)[0] > 0.05);
}

#[test]
fn a_sawtooth_and_a_train_of_peaks_have_their_biphases() {
    let harmonics = |phase: f64, shift: f64| {
        (1..5).map(|k| (f64::from(k) * phase + shift).cos() / f64::from(k)).sum::<f64>()
    };
    // The sum of sines jumps up and then falls slowly.
    let shifts = [-FRAC_PI_2, FRAC_PI_2, 0.0];
    let samples = Array3::from_shape_fn((8, 3, 200), |(epoch, channel, n)| {
        harmonics(TAU * 5.0 * n as f64 / RATE + epoch as f64, shifts[channel])
    });
    let settings =
        PacSettings { f1: [5.0, 5.0], f2: [10.0, 10.0], normalise: true, antisymmetrise: false };
    let found = Epochs::new(samples, RATE).unwrap().waveshape(&[0, 1, 2], &settings).unwrap();
    for (value, shift) in found.values.iter().zip(shifts) {
        assert!((value - Complex::cis(shift)).norm() < 1e-3, "{value}");
    }
}

#[test]
fn one_study_of_noise_in_twenty_has_a_finding_even_with_shared_bursts() {
    let triples = Vec::from_iter((0..9).map(|at| pair(at / 3, at % 3)));
    for (antisymmetrise, has_bursts) in [(false, false), (true, false), (false, true), (true, true)]
    {
        let has_finding = |&seed: &u64| {
            let mut samples = noise((24, 3, 50), 100 + seed);
            for (epoch, mut channels) in samples.outer_iter_mut().enumerate() {
                channels *= if has_bursts && epoch % 6 == 0 { 3.0 } else { 1.0 };
            }
            // Each channel also hears some of the first.
            let first = samples.index_axis(Axis(1), 0).insert_axis(Axis(1)).to_owned();
            let epochs = Epochs::new(samples + f64::from(has_bursts) * first, RATE).unwrap();
            let least = least_p(
                &epochs,
                &triples,
                &rectangle(antisymmetrise),
                Surrogates { count: 39, seed },
            );
            least.into_iter().any(|p| p <= 0.05)
        };
        let count = (0..1000).filter(has_finding).count();
        println!("{count} of 1000");
        assert!((30..=70).contains(&count), "{count} of 1,000: {antisymmetrise} {has_bursts}");
    }
}

#[test]
fn the_shape_of_a_steady_wave_is_found_and_that_of_noise_seldom() {
    let settings = rectangle(false);
    let least = |samples: Array3<f64>, seed: u64| {
        let epochs = Epochs::new(samples, RATE).unwrap();
        let found = epochs.waveshape_significance(&[0], &settings, Surrogates { count: 39, seed });
        found.unwrap().p_values.values.iter().copied().fold(1.0, f64::min)
    };
    let sawtooth = Array3::from_shape_fn((24, 1, 50), |(_, _, n)| (n % 10) as f64);
    assert_eq!(least(sawtooth + noise((24, 1, 50), 0), 0), 0.025);
    let count = (0..1000).filter(|&seed| least(noise((24, 1, 50), seed), seed) <= 0.05).count();
    println!("{count} of 1000");
    assert!((30..=70).contains(&count), "{count} of 1,000");
}

#[test]
fn flat_channels_are_unknown_and_bad_input_is_refused() {
    let mut samples = noise((8, 2, 50), 5);
    samples.index_axis_mut(Axis(1), 1).fill(3.3);
    let epochs = Epochs::new(samples.view(), RATE).unwrap();
    let test = epochs.significance(&[pair(0, 1)], &rectangle(false), SHUFFLES).unwrap();
    assert!(test.p_values.values.iter().all(|p| p.is_nan()));
    assert!(epochs.delay(&[[0, 1]], &DelaySettings::default()).unwrap().strongest()[0].is_nan());

    assert!(
        epochs.pac(&[pair(0, 2)], &rectangle(false)).is_err()
            && epochs.pac(&[], &rectangle(false)).is_err()
    );
    for f2 in [[60.0, 80.0], [30.0, 20.0], [50.0, 50.0], [f64::NAN, 20.0]] {
        assert!(
            epochs.pac(&[pair(0, 1)], &PacSettings { f2, ..rectangle(false) }).is_err(),
            "{f2:?}"
        );
    }
    samples[[3, 0, 7]] = f64::NAN;
    assert!(Epochs::new(samples, RATE).unwrap().pac(&[pair(0, 1)], &rectangle(false)).is_err());
}
