//! From signals to their bispectrum: frames, voicing, spectra, then the kernel.

use dsp_core::{Complex, Error, Framing, InverseFilter, Source, Spectrum, SpectrumScratch, dot};

use crate::kernel::BLOCK_FRAMES;
use crate::selection::{Pass, Selection};
use crate::{
    Accumulator, Bicoherence, BicoherenceAccumulator, Bispectrum, BispectrumSettings, Frames,
    Normalisation, Precision, Real, Region, Waveform,
};

impl BispectrumSettings {
    /// Checks the settings and plans the transforms for signals at `rate`.
    pub fn plan(&self, rate: f64) -> Result<Estimator, Error> {
        self.voicing.validate()?;
        Error::require(
            (0.0..=1.0).contains(&self.levelling),
            "levelling",
            self.levelling,
            "from 0 to 1",
        )?;
        let framing = Framing::from_seconds(self.frame_seconds, self.overlap, rate)?;
        let (length, nfft) = (framing.length(), framing.length().next_power_of_two());
        let bin = |hertz: f64| hertz * nfft as f64 / rate;
        let band = (bin(self.min_hz) - 1e-9).ceil() as usize
            ..=(bin(self.max_hz.unwrap_or(rate)) + 1e-9) as usize;
        let region = Region::new(nfft)?.within(band)?;

        let window = self.window.symmetric(length);
        let likeness = |shift: usize| dot(&window, &window[shift..]) / dot(&window, &window);
        let shifts = (framing.hop()..length).step_by(framing.hop());
        Ok(Estimator {
            rate,
            region,
            selection: Selection {
                framing,
                voicing: (self.frames == Frames::Voiced).then_some(self.voicing),
                levelling: self.levelling,
                window: window.clone(),
            },
            redundancy: 1.0 + 2.0 * shifts.map(|shift| likeness(shift).powi(3)).sum::<f64>(),
            spectrum: match self.precision {
                Precision::F32 => Plan::Single(Spectrum::new(window, nfft)?),
                Precision::F64 => Plan::Double(Spectrum::new(window, nfft)?),
            },
            glottis: (self.waveform == Waveform::Glottal)
                .then(|| InverseFilter::new(length, rate))
                .transpose()?,
        })
    }
}

#[derive(Clone)]
enum Plan {
    Single(Spectrum<f32>),
    Double(Spectrum<f64>),
}

/// Evaluates `$body` with `$plan` bound to the spectrum's plan, in either precision.
macro_rules! with_plan {
    ($estimator:expr, $plan:ident => $body:expr) => {
        match &$estimator.spectrum {
            Plan::Single($plan) => $body,
            Plan::Double($plan) => $body,
        }
    };
}

/// A planned estimate. Memory never depends on a signal's length.
///
/// As an [`Extractor`](dsp_core::Extractor) it gives the paper's 13 features.
#[derive(Clone)]
pub struct Estimator {
    rate: f64,
    selection: Selection,
    region: Region,
    /// How many overlapping frames are worth one independent one.
    redundancy: f64,
    spectrum: Plan,
    glottis: Option<InverseFilter>,
}

impl Estimator {
    /// The frequency of a bin.
    pub fn hertz(&self, bin: usize) -> f64 {
        bin as f64 * self.rate / self.region.nfft() as f64
    }

    /// The bins that it computes for one signal.
    pub fn region(&self) -> Region {
        self.region
    }

    /// The bispectrum of `signal`.
    pub fn estimate(&self, signal: &dyn Source) -> Result<Bispectrum, Error> {
        self.bispectrum_over(self.region, &[signal])
    }

    /// The mean of X(l) Y(m) Z*(l + m), for three signals of one length, on both sides of the diagonal.
    pub fn cross_bispectrum(&self, signals: [&dyn Source; 3]) -> Result<Bispectrum, Error> {
        self.bispectrum_over(self.region.unfolded(), &signals)
    }

    /// The bicoherence of `signal`.
    pub fn bicoherence(
        &self,
        signal: &dyn Source,
        normalisation: Normalisation,
    ) -> Result<Bicoherence, Error> {
        self.bicoherence_over(self.region, &[signal], normalisation)
    }

    /// The bicoherence that goes with [`cross_bispectrum`](Self::cross_bispectrum).
    pub fn cross_bicoherence(
        &self,
        signals: [&dyn Source; 3],
        normalisation: Normalisation,
    ) -> Result<Bicoherence, Error> {
        self.bicoherence_over(self.region.unfolded(), &signals, normalisation)
    }

    /// The Kim–Powers bicoherence that one bin of stationary Gaussian noise exceeds with chance
    /// `alpha`, when `frames` of this estimator's overlapping frames are averaged.
    pub fn significance_level(&self, alpha: f64, frames: usize) -> Result<f64, Error> {
        Bicoherence::significance_level(alpha, frames as f64 / self.redundancy)
    }

    /// The spectra of the chosen frames, one after another, as [`Accumulator::add`] takes them.
    pub fn spectra<T: Real>(&self, signal: &dyn Source) -> Result<Vec<Complex<T>>, Error> {
        let mut all = Vec::new();
        with_plan!(self, plan => self.stream(plan, &[signal], |[block, ..]| {
            all.extend(block.iter().map(|x| Complex::new(convert::<_, T>(x.re), convert(x.im))));
            Ok(())
        }))?;
        Ok(all)
    }

    /// `glottal.` before each name, if that is what is analysed.
    pub(crate) fn columns_from(
        &self,
        names: impl IntoIterator<Item = impl std::fmt::Display>,
    ) -> Vec<String> {
        let prefix = if self.glottis.is_some() { "glottal." } else { "" };
        names.into_iter().map(|name| format!("{prefix}{name}")).collect()
    }

    fn bispectrum_over(
        &self,
        region: Region,
        signals: &[&dyn Source],
    ) -> Result<Bispectrum, Error> {
        with_plan!(self, plan => {
            let mut sum = Accumulator::new(region);
            self.stream(plan, signals, |blocks| sum.add_cross(blocks)).map(|()| sum.finish())
        })
    }

    fn bicoherence_over(
        &self,
        region: Region,
        signals: &[&dyn Source],
        by: Normalisation,
    ) -> Result<Bicoherence, Error> {
        with_plan!(self, plan => {
            let mut sum = BicoherenceAccumulator::new(region, by);
            self.stream(plan, signals, |blocks| sum.add_cross(blocks)).map(|()| sum.finish())
        })
    }

    /// Hands `add` the spectra of one or three signals, a block at a time. Each block is decoded
    /// and transformed while the one before is being added.
    fn stream<T: Real>(
        &self,
        plan: &Spectrum<T>,
        signals: &[&dyn Source],
        mut add: impl FnMut([&[Complex<T>]; 3]) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        let together = self.selection.takes_all() || signals.len() == 1;
        signals.iter().try_for_each(|signal| signal.require_rate(self.rate))?;
        Error::require(
            together,
            "frames",
            "voiced or levelled",
            "entire and unlevelled when several signals are compared",
        )?;
        let mut passes = signals
            .iter()
            .map(|&signal| self.selection.open(signal))
            .collect::<Result<Vec<_>, _>>()?;
        let mut scratch = SpectrumScratch::default();
        let mut read = |blocks: &mut [Vec<Complex<T>>]| {
            passes
                .iter_mut()
                .zip(blocks)
                .try_for_each(|(pass, block)| self.read(pass, plan, &mut scratch, block))
        };
        let [mut current, mut next] = [(); 2].map(|()| vec![Vec::new(); signals.len()]);
        read(&mut current)?;
        if current[0].is_empty() {
            return Err(Error::Unvoiced);
        }
        while current.iter().any(|block| !block.is_empty()) {
            let blocks = [0, 1, 2].map(|index| &current[index % current.len()][..]);
            let (added, read) = rayon::join(|| add(blocks), || read(&mut next));
            added.and(read)?;
            std::mem::swap(&mut current, &mut next);
        }
        Ok(())
    }

    /// Replaces the contents of `out` with the next block of spectra.
    fn read<T: Real>(
        &self,
        pass: &mut Pass<'_>,
        plan: &Spectrum<T>,
        scratch: &mut SpectrumScratch<T>,
        out: &mut Vec<Complex<T>>,
    ) -> Result<(), Error> {
        let (bins, mut filled) = (plan.bins(), 0);
        while filled < BLOCK_FRAMES * bins {
            match pass.next_frame()? {
                None => break,
                Some((_, 0.0)) => {}
                Some((frame, gain)) => {
                    let flow = self.glottis.as_ref().map(|filter| filter.flow(frame));
                    out.resize(out.len().max(filled + bins), Complex::default());
                    plan.transform(
                        flow.as_deref().unwrap_or(frame),
                        &mut out[filled..filled + bins],
                        scratch,
                    )?;
                    if gain != 1.0 {
                        out[filled..filled + bins]
                            .iter_mut()
                            .for_each(|x| *x = x.scale(T::nearest(gain)));
                    }
                    filled += bins;
                }
            }
        }
        out.truncate(filled);
        Ok(())
    }
}

fn convert<A: Real, B: Real>(value: A) -> B {
    B::nearest(value.into())
}
