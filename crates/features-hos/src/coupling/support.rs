//! How many epochs a value really rests on.

use dsp_core::Error;

use super::spectra::Spectra;
use super::{Epochs, Triple};

impl Epochs<'_> {
    /// For each triple and its f1 and f2 in Hz, the number of equal epochs that would weigh as these do.
    /// Noise has about half of all. One artefact leaves about 1, and a normalised value near 1 too.
    pub fn effective_counts(&self, cells: &[(Triple, [f64; 2])]) -> Result<Vec<f64>, Error> {
        let used = Vec::from_iter(cells.iter().flat_map(|(triple, _)| *triple));
        let bins = self.length() / 2 + 1;
        let spectra = Spectra::new(self, &used, self.length(), bins)?;
        let mut counts = Vec::new();
        for &(triple, hertz) in cells {
            let [f1, f2] = hertz
                .map(|frequency| (frequency * self.length() as f64 / self.rate).round() as usize);
            let sum = f1.saturating_add(f2);
            Error::require(sum < bins, "f1 + f2", hertz[0] + hertz[1], "at most the Nyquist rate")?;
            let mut total = 0.0;
            let mut squares = 0.0;
            for start in (0..spectra.epochs).map(|epoch| epoch * spectra.stride) {
                let magnitude = |role: usize, bin: usize| {
                    f64::from(spectra.channels[triple[role]].magnitudes[start + bin])
                };
                let weight = magnitude(0, f1) * magnitude(1, f2) * magnitude(2, sum);
                total += weight;
                squares += weight * weight;
            }
            counts.push(total * total / squares);
        }
        Ok(counts)
    }
}
