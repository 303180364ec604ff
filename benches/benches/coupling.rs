//! Phase–amplitude coupling of all 4,032 pairs of 64 channels beside PyBispectra, on one thread each.

use anyhow::Result;
use features_hos::ndarray::Array3;
use features_hos::{Epochs, PacSettings, Surrogates, pair};
use rand::Rng;

const CHANNELS: usize = 64;
const RATE: f64 = 256.0;

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let mut rng = learn_core::seeded(0, 0);
    let samples = Array3::from_shape_simple_fn((60, CHANNELS, 512), || rng.gen_range(-1.0..1.0f64));
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, Vec::from_iter(samples.iter().flat_map(|x| x.to_le_bytes())))?;
    let mut pairs =
        Vec::from_iter((0..CHANNELS * CHANNELS).map(|at| pair(at / CHANNELS, at % CHANNELS)));
    pairs.retain(|[seed, target, _]| seed != target);

    let epochs = Epochs::new(samples, RATE)?;
    let settings = PacSettings { f1: [1.0, 20.0], f2: [20.0, 100.0], ..PacSettings::default() };
    let ours = benches::fastest(|| epochs.pac(&pairs, &settings));
    let mut theirs = tests::numbers(tests::python("benches/peers/coupling.py").arg(file.path()));
    let seconds = theirs.remove(0);
    let largest = theirs.iter().copied().fold(0.0, f64::max);
    let first = epochs.pac(&pairs[..1], &settings)?.values;
    let gap = first.iter().zip(&theirs).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max) / largest;
    anyhow::ensure!(
        first.len() == theirs.len() && gap < 1e-5,
        "the peer differs by {gap} of the largest value"
    );
    println!(
        "All pairs: {ours:.3} s; PyBispectra {seconds:.1} s; {:.0} times as fast",
        seconds / ours
    );

    let surrogates = Surrogates { count: 99, seed: 0 };
    let tested = benches::fastest(|| epochs.significance(&pairs, &settings, surrogates));
    println!("A test of them all by 99 surrogates: {tested:.1} s");
    Ok(())
}
