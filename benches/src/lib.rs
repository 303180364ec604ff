//! What the benchmarks share.

mod ceiling;

use std::time::{Duration, Instant};

use dsp_core::Complex;
use rand::{Rng, SeedableRng};

pub use ceiling::multiply_add_rate;

/// As in the `bispec` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The shortest time, in seconds, among runs of `job` that together fill half a second.
pub fn fastest<T>(mut job: impl FnMut() -> T) -> f64 {
    let start = Instant::now();
    let mut best = f64::INFINITY;
    while start.elapsed() < Duration::from_millis(500) {
        let run = Instant::now();
        std::hint::black_box(job());
        best = best.min(run.elapsed().as_secs_f64());
    }
    best
}

/// Seeded random spectra, one after another.
pub fn spectra(nfft: usize, frames: usize) -> Vec<Complex<f32>> {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let value = |_| Complex::new(rng.gen_range(-1.0..1.0), rng.gen_range(-1.0..1.0));
    (0..frames * (nfft / 2 + 1)).map(value).collect()
}

/// The most memory that the process with this `id` has held. It needs Linux.
pub fn peak_megabytes_of(id: u32) -> anyhow::Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{id}/status"))?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or_default();
    Ok(peak.trim_end_matches("kB").trim().parse::<f64>()? / 1e3)
}
