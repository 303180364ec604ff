//! From signals to their bispectrum: frames, voicing, spectra, then the kernel.

use std::fmt;

use dsp_core::{Complex, Error, Framing, InverseFilter, Source, Spectrum, SpectrumScratch, dot};

use crate::kernel::BLOCK_FRAMES;
use crate::region::WIDE_ENOUGH;
use crate::selection::{Pass, Selection};
use crate::{
    Accumulator, Bicoherence, BicoherenceAccumulator, Bispectrum, BispectrumSettings, Frames,
    Normalisation, Precision, Real, Region, Waveform,
};

/// In bins. It keeps a band's edge that lies on a bin from being rounded past it.
const ROUNDING_SLACK: f64 = 1e-9;

impl BispectrumSettings {
    /// Refuses values that are wrong at every sample rate.
    pub fn check(&self) -> Result<(), Error> {
        self.voicing.validate()?;
        let levelling = self.levelling;
        Error::require((0.0..=1.0).contains(&levelling), "levelling", levelling, "from 0 to 1")?;
        Framing::check_overlap(self.overlap)?;
        if self.frame_seconds != 0.0 {
            Framing::check_seconds(self.frame_seconds)?;
        }
        self.check_band()
    }

    /// The length of a frame at `rate`. Unless it is set, it is 256 samples, but no less than the
    /// 32 ms that suit speech, and no more than a second unless that would be under 32 samples.
    pub fn frame_seconds_at(&self, rate: f64) -> f64 {
        if self.frame_seconds != 0.0 {
            return self.frame_seconds;
        }
        (256.0 / rate).clamp(0.032, 1.0).max(32.0 / rate)
    }

    /// Two frequencies and their sum fit only in a band of an octave or more.
    fn check_band(&self) -> Result<(), Error> {
        // A lower edge that is negative or NaN counts as 0 Hz.
        let min_hz = self.min_hz.max(0.0);
        let max_hz = self.max_hz.unwrap_or(f64::INFINITY);
        // Rounding to bins can widen the band by a hair, so this allows for a little more.
        let widest_hz = max_hz * (1.0 + 2.0 * ROUNDING_SLACK);
        let band = format_args!("{} to {max_hz} Hz", self.min_hz);
        Error::require(2.0 * min_hz < widest_hz, "the band", band, WIDE_ENOUGH)
    }

    /// Checks the settings and plans the transforms for signals at `rate`.
    pub fn plan(&self, rate: f64) -> Result<Estimator, Error> {
        self.check()?;
        let framing = Framing::from_seconds(self.frame_seconds_at(rate), self.overlap, rate)?;
        let nfft = framing.length().next_power_of_two();
        let region = self.region(nfft, rate)?;
        let window = self.window.symmetric(framing.length());
        let spectrum = match self.precision {
            Precision::F32 => Plan::Single(Spectrum::new(window.clone(), nfft)?),
            Precision::F64 => Plan::Double(Spectrum::new(window.clone(), nfft)?),
        };
        let inverse_filter = match self.waveform {
            Waveform::Recorded => None,
            Waveform::Glottal => Some(InverseFilter::new(framing.length(), rate)?),
        };
        let redundancy = redundancy(&window, framing.hop());
        let voicing = (self.frames == Frames::Voiced).then_some(self.voicing);
        let selection = Selection { framing, voicing, levelling: self.levelling, window };
        Ok(Estimator { rate, selection, region, redundancy, spectrum, inverse_filter })
    }

    /// The bins that lie between `min_hz` and `max_hz`.
    fn region(&self, nfft: usize, rate: f64) -> Result<Region, Error> {
        let bin = |hertz: f64| hertz * nfft as f64 / rate;
        let lowest = (bin(self.min_hz) - ROUNDING_SLACK).ceil() as usize;
        let highest = (bin(self.max_hz.unwrap_or(rate)) + ROUNDING_SLACK) as usize;
        Region::new(nfft)?.within(lowest..=highest)
    }
}

/// How many frames, `hop` samples apart, are worth one independent one. The triple products of two
/// frames of noise correlate as the cube of their windows' overlap.
fn redundancy(window: &[f64], hop: usize) -> f64 {
    let correlation = |shift: usize| dot(window, &window[shift..]) / dot(window, window);
    let shifts = (hop..window.len()).step_by(hop);
    1.0 + 2.0 * shifts.map(|shift| correlation(shift).powi(3)).sum::<f64>()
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
    inverse_filter: Option<InverseFilter>,
}

impl fmt::Debug for Estimator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Estimator")
            .field("rate", &self.rate)
            .field("region", &self.region)
            .field("framing", &self.selection.framing)
            .finish_non_exhaustive()
    }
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

    /// The bispectrum of the voiced frames, and that of all frames, from one pass through the kernel.
    /// It must have been planned for voiced frames, with no levelling.
    pub fn voiced_and_entire(&self, signal: &dyn Source) -> Result<[Bispectrum; 2], Error> {
        signal.require_rate(self.rate)?;
        let is_plain = self.selection.voicing.is_some() && self.selection.levelling == 0.0;
        Error::require(is_plain, "frames", "entire or levelled", "voiced and unlevelled")?;
        let [voiced, mut entire] =
            with_plan!(self, plan => self.voiced_and_unvoiced(plan, signal))?;
        if voiced.frames == 0 {
            return Err(Error::Unvoiced);
        }
        entire.add(&voiced);
        Ok([voiced, entire])
    }

    fn voiced_and_unvoiced<T: Real>(
        &self,
        plan: &Spectrum<T>,
        signal: &dyn Source,
    ) -> Result<[Bispectrum; 2], Error> {
        let mut pass = self.selection.open(signal)?;
        let mut scratch = SpectrumScratch::default();
        let mut kinds = [(); 2].map(|()| (Accumulator::new(self.region), Vec::new()));
        while let Some((frame, gain)) = pass.next_frame()? {
            let (sum, block) = &mut kinds[usize::from(gain == 0.0)];
            let filled = block.len();
            block.resize(filled + plan.bins(), Complex::default());
            self.transform(plan, frame, &mut block[filled..], &mut scratch)?;
            if block.len() == BLOCK_FRAMES * plan.bins() {
                sum.add(block)?;
                block.clear();
            }
        }
        for (sum, block) in &mut kinds {
            sum.add(block)?;
        }
        Ok(kinds.map(|(sum, _)| sum.finish()))
    }

    fn transform<T: Real>(
        &self,
        plan: &Spectrum<T>,
        frame: &[f64],
        out: &mut [Complex<T>],
        scratch: &mut SpectrumScratch<T>,
    ) -> Result<(), Error> {
        let flow = self.inverse_filter.as_ref().map(|filter| filter.flow(frame));
        plan.transform(flow.as_deref().unwrap_or(frame), out, scratch)
    }

    /// The mean of X(l) Y(m) Z*(l + m), for three signals of one length, on both sides of the
    /// diagonal.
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

    /// The names as columns, with `glottal.` before each if the glottal flow is analysed.
    pub(crate) fn columns_from(
        &self,
        names: impl IntoIterator<Item = impl std::fmt::Display>,
    ) -> Vec<String> {
        let prefix = if self.inverse_filter.is_some() { "glottal." } else { "" };
        names.into_iter().map(|name| format!("{prefix}{name}")).collect()
    }

    fn bispectrum_over(
        &self,
        region: Region,
        signals: &[&dyn Source],
    ) -> Result<Bispectrum, Error> {
        with_plan!(self, plan => {
            let mut sum = Accumulator::new(region);
            self.stream(plan, signals, |blocks| sum.add_cross(blocks))?;
            Ok(sum.finish())
        })
    }

    fn bicoherence_over(
        &self,
        region: Region,
        signals: &[&dyn Source],
        normalisation: Normalisation,
    ) -> Result<Bicoherence, Error> {
        with_plan!(self, plan => {
            let mut sum = BicoherenceAccumulator::new(region, normalisation);
            self.stream(plan, signals, |blocks| sum.add_cross(blocks))?;
            Ok(sum.finish())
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
        for signal in signals {
            signal.require_rate(self.rate)?;
        }
        let frames_line_up = signals.len() == 1 || self.selection.takes_all();
        let allowed = "entire and unlevelled when several signals are compared";
        Error::require(frames_line_up, "frames", "voiced or levelled", allowed)?;

        let mut passes = Vec::new();
        for &signal in signals {
            passes.push(self.selection.open(signal)?);
        }
        let mut scratch = SpectrumScratch::default();
        let mut read_blocks = |blocks: &mut [Vec<Complex<T>>]| {
            for (pass, block) in passes.iter_mut().zip(blocks) {
                self.read_block(pass, plan, &mut scratch, block)?;
            }
            Ok::<_, Error>(())
        };
        let mut current = vec![Vec::new(); signals.len()];
        let mut next = vec![Vec::new(); signals.len()];
        read_blocks(&mut current)?;
        if current[0].is_empty() {
            return Err(Error::Unvoiced);
        }
        while current.iter().any(|block| !block.is_empty()) {
            // A single signal takes all three roles.
            let blocks = [0, 1, 2].map(|role| current[role % current.len()].as_slice());
            let (added, read) = rayon::join(|| add(blocks), || read_blocks(&mut next));
            added?;
            read?;
            std::mem::swap(&mut current, &mut next);
        }
        Ok(())
    }

    /// Replaces the contents of `out` with the next block of spectra.
    fn read_block<T: Real>(
        &self,
        pass: &mut Pass<'_>,
        plan: &Spectrum<T>,
        scratch: &mut SpectrumScratch<T>,
        out: &mut Vec<Complex<T>>,
    ) -> Result<(), Error> {
        let bins = plan.bins();
        let mut filled = 0;
        while filled < BLOCK_FRAMES * bins {
            let Some((frame, gain)) = pass.next_frame()? else { break };
            if gain == 0.0 {
                continue;
            }
            out.resize(out.len().max(filled + bins), Complex::default());
            let spectrum = &mut out[filled..filled + bins];
            self.transform(plan, frame, spectrum, scratch)?;
            if gain != 1.0 {
                for value in spectrum {
                    *value = value.scale(T::nearest(gain));
                }
            }
            filled += bins;
        }
        out.truncate(filled);
        Ok(())
    }
}

fn convert<A: Real, B: Real>(value: A) -> B {
    B::nearest(value.into())
}
