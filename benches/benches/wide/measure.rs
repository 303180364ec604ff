//! Timing a job, and reading the most memory that its process held.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

/// As in `python/timing.py`.
const MAX_RUNS: usize = 3;
/// No further run starts after this many seconds.
const PATIENCE: f64 = 0.5;

/// How one side did at one size.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Timing {
    pub(crate) seconds: f64,
    /// An accuracy in percent, or an RMSE.
    pub(crate) score: Option<f64>,
}

/// The fastest of a few runs of a `job`, which may give a score.
pub(crate) fn fastest(mut job: impl FnMut() -> Result<Option<f64>>) -> Result<Timing> {
    let mut times = Vec::new();
    let mut score = None;
    while times.len() < MAX_RUNS && times.iter().sum::<f64>() < PATIENCE {
        let start = Instant::now();
        score = job()?;
        times.push(start.elapsed().as_secs_f64());
    }
    Ok(Timing { seconds: times.into_iter().fold(f64::INFINITY, f64::min), score })
}

/// What a process printed, and the most memory that it held.
pub(crate) struct Finished {
    pub(crate) output: Vec<u8>,
    pub(crate) megabytes: f64,
}

/// Runs the program and arguments of `command` under GNU time, in `folder`.
pub(crate) fn run(
    command: &Command,
    folder: &std::path::Path,
    is_serial: bool,
) -> Result<Finished> {
    let mut timed = Command::new("time");
    timed.args(["--format", "\n%M"]).arg(command.get_program()).args(command.get_args());
    if is_serial {
        let pools = ["RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"];
        timed.envs(pools.map(|name| (name, "1")));
    }
    let output = timed.current_dir(folder).output().context("GNU time is needed")?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?}: {errors}");
    let kibibytes: f64 = errors.lines().last().unwrap_or_default().parse()?;
    Ok(Finished { output: output.stdout, megabytes: kibibytes * 1024.0 / 1e6 })
}
