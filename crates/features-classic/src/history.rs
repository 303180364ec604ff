//! Passes over a signal for features that look a few samples back.

use dsp_core::{Error, Source};

/// Makes one pass over `signal`. Each block is shown with up to `history` earlier samples before
/// it, and the number of those.
pub(crate) fn with_history(
    signal: &dyn Source,
    history: usize,
    mut visit: impl FnMut(&[f64], usize),
) -> Result<(), Error> {
    let (mut reader, mut buffer, mut old) = (signal.open()?, Vec::new(), 0);
    while reader.read(&mut buffer)? {
        visit(&buffer, old);
        buffer.drain(..buffer.len().saturating_sub(history));
        old = buffer.len();
    }
    Ok(())
}

/// The runs of `N` samples in such a block that end on a new sample.
pub(crate) fn new_runs<const N: usize>(
    block: &[f64],
    old: usize,
) -> impl Iterator<Item = &[f64; N]> {
    block[old.saturating_sub(N - 1)..].array_windows()
}
