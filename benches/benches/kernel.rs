//! The kernel alone, on one thread, in triple products a second. `-- --peers` adds Numba.

use anyhow::Result;
use features_hos::{Accumulator, InstructionSet, Region};

const FRAMES: usize = 192;

fn rate(set: InstructionSet, nfft: usize) -> Result<f64> {
    let (region, spectra) = (Region::new(nfft)?, benches::spectra(nfft, FRAMES));
    let mut accumulator = Accumulator::with_instruction_set(region, set);
    Ok((region.size() * FRAMES) as f64 / benches::fastest(|| accumulator.add(&spectra)) / 1e9)
}

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    println!("G triple products a second, {FRAMES} frames, one thread");
    for set in InstructionSet::available() {
        for nfft in [512, 2048] {
            println!("{:>9} f32, nfft {nfft:>4}: {:.2}", set.name(), rate(set, nfft)?);
        }
    }
    if std::env::args().any(|argument| argument == "--peers") {
        let printed = tests::output(tests::python("benches/peers/kernel.py").args(["2048", "192"]));
        let ours = rate(InstructionSet::best(), 2048)?;
        for (name, line) in ["numba", "fastmath"].iter().zip(String::from_utf8(printed)?.lines()) {
            let theirs: f64 = line.parse()?;
            println!(
                "{name:>9} f64, nfft 2048: {theirs:.2}; ours is {:.1} times that",
                ours / theirs
            );
        }
    }
    Ok(())
}
