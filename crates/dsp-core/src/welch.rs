use crate::{Complex, Error, Framing, Signal, Source, Spectrum, SpectrumScratch, Window};

/// Welch's estimate of the power spectral density: the mean periodogram of overlapping segments.
///
/// It is one-sided and in units²/Hz, with each segment's mean removed, as SciPy's `welch` gives.
/// A signal shorter than a segment is windowed whole and padded, so the bins stay the same.
#[derive(Debug, Clone)]
pub struct Welch {
    rate: f64,
    framing: Framing,
    window: Window,
    spectrum: Spectrum<f64>,
}

impl Welch {
    /// Plans for signals at `rate`. The window is taken in its periodic form.
    pub fn new(framing: Framing, window: Window, rate: f64) -> Result<Self, Error> {
        let spectrum = Spectrum::new(window.periodic(framing.length()), framing.length())?;
        Ok(Self { rate, framing, window, spectrum })
    }

    /// The number of bins, from 0 Hz up.
    pub fn bins(&self) -> usize {
        self.spectrum.bins()
    }

    /// The distance between bins, in Hz.
    pub fn resolution(&self) -> f64 {
        self.rate / self.framing.length() as f64
    }

    /// The density in each bin. `visit` is called with each segment's periodogram.
    pub fn density(
        &self,
        signal: &dyn Source,
        visit: &mut dyn FnMut(&[f64]),
    ) -> Result<Vec<f64>, Error> {
        signal.require_rate(self.rate)?;
        let mut sums = vec![0.0; self.bins()];
        let mut count = 0.0;
        let mut bins = vec![Complex::default(); self.bins()];
        let mut scratch = SpectrumScratch::default();
        let mut periodogram = vec![0.0; self.bins()];
        let mut add = |plan: &Spectrum<f64>, segment: &[f64]| {
            plan.transform(segment, &mut bins, &mut scratch)?;
            self.write_periodogram(&bins, plan.window_energy(), &mut periodogram);
            for (sum, power) in sums.iter_mut().zip(&periodogram) {
                *sum += power;
            }
            count += 1.0;
            visit(&periodogram);
            Ok::<_, Error>(())
        };
        let mut segments = self.framing.read(signal)?;
        loop {
            match segments.next_frame() {
                Ok(Some(segment)) => add(&self.spectrum, segment)?,
                Ok(None) => break,
                Err(Error::TooShort { samples: length @ 2.., .. }) => {
                    let plan = self.spectrum.with_window(self.window.periodic(length))?;
                    let whole = Signal::collect(signal)?;
                    add(&plan, whole.samples())?;
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(sums.into_iter().map(|sum| sum / count).collect())
    }

    /// Turns one segment's spectrum into a one-sided density.
    fn write_periodogram(&self, spectrum: &[Complex<f64>], window_energy: f64, out: &mut [f64]) {
        let scale = 2.0 / (self.rate * window_energy);
        for (power, bin) in out.iter_mut().zip(spectrum) {
            *power = scale * bin.norm_sqr();
        }
        // 0 Hz and the Nyquist rate have no mirror image to fold in.
        out[0] /= 2.0;
        let has_nyquist_bin = self.framing.length().is_multiple_of(2);
        if has_nyquist_bin {
            out[spectrum.len() - 1] /= 2.0;
        }
    }
}
