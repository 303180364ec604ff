//! The kernel alone, on one thread, in triple products a second.
//!
//! `-- --peers` also runs Numba, bispectrosa and PyBispectra on the same spectra, and fails unless
//! they agree with it.

use anyhow::{Result, ensure};
use dsp_core::Complex;
use features_hos::{Accumulator, InstructionSet, Real, Region};

/// Pairs of FFT length and number of frames.
const SIZES: [(usize, usize); 11] = [
    (256, 16),
    (256, 192),
    (512, 16),
    (512, 192),
    (512, 10_000),
    (1024, 192),
    (2048, 16),
    (2048, 192),
    (2048, 10_000),
    (4096, 16),
    (4096, 192),
];
/// The plain form of a triple product: a complex multiplication and a complex multiply-add.
const OPERATIONS: f64 = 8.0;
/// The most that a peer may differ from us, as a share of the largest value.
const MAX_GAP: f64 = 1e-5;
const PEER_COLUMNS: &str =
    " Numba f64 | Numba fastmath f64 | bispectrosa f64, real part only | PyBispectra f64 |";

/// Billions of triple products a second. Allocation and packing are timed too, as the peers' are.
fn rate<T: Real>(set: InstructionSet, region: Region, spectra: &[Complex<f32>]) -> f64 {
    let convert = |x: &Complex<f32>| Complex::new(T::nearest(x.re.into()), T::nearest(x.im.into()));
    let spectra: Vec<_> = spectra.iter().map(convert).collect();
    let seconds = benches::fastest(|| {
        let mut accumulator = Accumulator::with_instruction_set(region, set);
        accumulator.add(&spectra).map(|()| accumulator.finish())
    });
    let frames = spectra.len() / (region.nfft() / 2 + 1);
    let products = region.size() * frames;
    products as f64 / seconds / 1e9
}

/// How one peer did.
struct Peer {
    /// Billions of triple products a second, or 0 if it was not run.
    rate: f64,
    /// Its largest difference from us, as a share of the largest value.
    gap: f64,
}

/// Hands the spectra and our bispectrum of them to the peers.
fn run_peers(region: Region, spectra: &[Complex<f32>]) -> Result<Vec<Peer>> {
    let mut accumulator = Accumulator::new(region);
    accumulator.add(spectra)?;
    let bispectrum = accumulator.bispectrum();
    let inputs = spectra.iter().map(|x| Complex::new(f64::from(x.re), f64::from(x.im)));
    let ours = bispectrum.bins().map(|(.., value)| value);
    let mut bytes = Vec::new();
    for value in inputs.chain(ours) {
        bytes.extend(value.re.to_le_bytes());
        bytes.extend(value.im.to_le_bytes());
    }
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, bytes)?;

    let mut script = tests::python("benches/peers/kernel.py");
    script.arg(region.nfft().to_string()).arg(file.path());
    let numbers = tests::numbers(&mut script);
    let (pairs, _) = numbers.as_chunks();
    Ok(pairs.iter().map(|&[rate, gap]| Peer { rate, gap }).collect())
}

/// The most triple products a second, in billions, that the processor's arithmetic allows.
fn ceiling(set: InstructionSet) -> f64 {
    benches::multiply_add_rate(set.name()) / OPERATIONS / 1e9
}

fn print_header(sets: &[InstructionSet], ceilings: &[f64], with_peers: bool) {
    println!(
        "G triple products a second, on one thread. The ceiling is for 8 multiplications each, and the kernel spends 6 or 7."
    );
    for (set, ceiling) in sets.iter().zip(ceilings) {
        println!("The ceiling of {} in f32 is {ceiling:.2}.", set.name());
    }
    let f32_columns: String = sets.iter().map(|set| format!(" {} f32 |", set.name())).collect();
    let best_set = sets[0].name();
    let peer_columns = if with_peers { PEER_COLUMNS } else { "" };
    println!("\n| nfft | Frames |{f32_columns} {best_set} f64 |{peer_columns}");
}

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let with_peers = std::env::args().any(|argument| argument == "--peers");
    let sets: Vec<_> = InstructionSet::available().into_iter().take(2).collect();
    let ceilings: Vec<f64> = sets.iter().copied().map(ceiling).collect();
    print_header(&sets, &ceilings, with_peers);
    let mut largest_gap = 0.0f64;
    for (nfft, frames) in SIZES {
        let region = Region::new(nfft)?;
        let spectra = benches::spectra(nfft, frames);
        print!("| {nfft} | {frames} |");
        for (&set, ceiling) in sets.iter().zip(&ceilings) {
            let rate = rate::<f32>(set, region, &spectra);
            let share = 100.0 * rate / ceiling;
            print!(" {rate:.2} ({share:.0}%) |");
        }
        print!(" {:.2} |", rate::<f64>(sets[0], region, &spectra));
        let peers = if with_peers { run_peers(region, &spectra)? } else { Vec::new() };
        for Peer { rate, gap } in peers {
            let cell = if rate > 0.0 { format!("{rate:.3}") } else { "–".into() };
            print!(" {cell} |");
            ensure!(gap < MAX_GAP, "a peer differs by {gap} of the largest value");
            largest_gap = largest_gap.max(gap);
        }
        println!();
    }
    if with_peers {
        println!("\nNo peer differs from us by more than {largest_gap:.1e} of the largest value.");
    }
    Ok(())
}
