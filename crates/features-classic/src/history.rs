//! Passes over a signal for features that look a few samples back.

use dsp_core::{Error, Source};

/// Makes one pass over `signal`, calling `visit(block, old)`. The first `old` samples of each
/// block, at most `history` of them, are repeated from before.
pub(crate) fn with_history(
    signal: &dyn Source,
    history: usize,
    mut visit: impl FnMut(&[f64], usize),
) -> Result<(), Error> {
    let mut reader = signal.open()?;
    let mut buffer = Vec::new();
    let mut old = 0;
    while reader.read(&mut buffer)? {
        visit(&buffer, old);
        buffer.drain(..buffer.len().saturating_sub(history));
        old = buffer.len();
    }
    Ok(())
}

/// The runs of `N` samples in a block from [`with_history`] that end on a new sample.
pub(crate) fn new_runs<const N: usize>(
    block: &[f64],
    old: usize,
) -> impl Iterator<Item = &[f64; N]> {
    block[old.saturating_sub(N - 1)..].array_windows()
}
