//! The kernel alone, on one thread, in triple products a second.
//!
//! `-- --peers` also runs Numba, bispectrosa and PyBispectra on the same spectra, and fails unless
//! they agree with it.

use anyhow::{Result, ensure};
use dsp_core::Complex;
use features_hos::{Accumulator, InstructionSet, Real, Region};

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

/// Allocation and packing are timed too, as the peers' are.
fn rate<T: Real>(set: InstructionSet, region: Region, spectra: &[Complex<f32>]) -> f64 {
    let spectra: Vec<_> = spectra
        .iter()
        .map(|x| Complex::new(T::nearest(x.re.into()), T::nearest(x.im.into())))
        .collect();
    let seconds = benches::fastest(|| {
        let mut accumulator = Accumulator::with_instruction_set(region, set);
        accumulator.add(&spectra).map(|()| accumulator.finish())
    });
    (region.size() * spectra.len() / (region.nfft() / 2 + 1)) as f64 / seconds / 1e9
}

/// Each peer's rate and its largest difference from us, as a share of the largest value.
fn peers(region: Region, spectra: &[Complex<f32>]) -> Result<Vec<f64>> {
    let mut accumulator = Accumulator::new(region);
    accumulator.add(spectra)?;
    let ours = accumulator.bispectrum().bins().map(|(.., value)| value);
    let values = spectra.iter().map(|x| Complex::new(x.re.into(), x.im.into())).chain(ours);
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(
        &file,
        values.flat_map(|x| [x.re, x.im]).flat_map(f64::to_le_bytes).collect::<Vec<u8>>(),
    )?;
    Ok(tests::numbers(
        tests::python("benches/peers/kernel.py").arg(region.nfft().to_string()).arg(file.path()),
    ))
}

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let with_peers = std::env::args().any(|argument| argument == "--peers");
    let sets: Vec<_> = InstructionSet::available().into_iter().take(2).collect();
    let ceilings: Vec<f64> =
        sets.iter().map(|&set| benches::multiply_add_rate(set.name()) / OPERATIONS / 1e9).collect();
    println!("G triple products a second, on one thread, and the share of the ceiling.");
    for (set, ceiling) in sets.iter().zip(&ceilings) {
        println!("The ceiling of {} in f32 is {ceiling:.2}.", set.name());
    }
    let ours: String = sets.iter().map(|set| format!(" {} f32 |", set.name())).collect();
    let theirs =
        " Numba f64 | Numba fastmath f64 | bispectrosa f64, real part only | PyBispectra f64 |";
    println!(
        "\n| nfft | Frames |{ours} {} f64 |{}",
        sets[0].name(),
        if with_peers { theirs } else { "" }
    );
    let mut largest_gap = 0.0f64;
    for (nfft, frames) in SIZES {
        let (region, spectra) = (Region::new(nfft)?, benches::spectra(nfft, frames));
        print!("| {nfft} | {frames} |");
        for (&set, ceiling) in sets.iter().zip(&ceilings) {
            let rate = rate::<f32>(set, region, &spectra);
            print!(" {rate:.2} ({:.0}%) |", 100.0 * rate / ceiling);
        }
        print!(" {:.2} |", rate::<f64>(sets[0], region, &spectra));
        for &[rate, gap] in
            if with_peers { peers(region, &spectra)? } else { Vec::new() }.as_chunks().0
        {
            print!(" {} |", if rate > 0.0 { format!("{rate:.3}") } else { "–".into() });
            ensure!(gap < 1e-5, "a peer differs by {gap} of the largest value");
            largest_gap = largest_gap.max(gap);
        }
        println!();
    }
    if with_peers {
        println!("\nNo peer differs from us by more than {largest_gap:.1e} of the largest value.");
    }
    Ok(())
}
