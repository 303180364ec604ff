use crate::Error;

/// A change to one channel that is pushed its samples a block at a time, as they come from a file
/// or a device. The output does not depend on where the blocks end.
pub trait Stage: Send {
    /// Takes the next samples, and appends to `out` as many results as are ready.
    fn push(&mut self, samples: &[f64], out: &mut Vec<f64>) -> Result<(), Error>;

    /// Appends the results that were held back. Call it once, after the last samples.
    fn finish(&mut self, _out: &mut Vec<f64>) -> Result<(), Error> {
        Ok(())
    }

    /// Pushes a whole signal through.
    fn run(&mut self, samples: &[f64]) -> Result<Vec<f64>, Error> {
        let mut out = Vec::with_capacity(samples.len());
        // Some stages copy what they are pushed, and some give far fewer samples.
        for block in samples.chunks(crate::signal::BLOCK) {
            self.push(block, &mut out)?;
        }
        self.finish(&mut out)?;
        out.shrink_to_fit();
        Ok(out)
    }
}

/// A stage that gives one result for each sample, at once.
pub struct EachSample<F>(pub F);

impl<F: FnMut(f64) -> f64 + Send> Stage for EachSample<F> {
    fn push(&mut self, samples: &[f64], out: &mut Vec<f64>) -> Result<(), Error> {
        out.extend(samples.iter().map(|&sample| self.0(sample)));
        Ok(())
    }
}

impl<F> std::fmt::Debug for EachSample<F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("EachSample").finish_non_exhaustive()
    }
}
