//! From a signal to its bispectrum: frames, voicing, spectra, then the kernel.

use dsp_core::{
    Complex, Error, Extractor, FrameReader, Framing, Source, Spectrum, SpectrumScratch,
    VoicedFrames, Voicing, Window,
};
use serde::{Deserialize, Serialize};

use crate::kernel::BLOCK_FRAMES;
use crate::{Accumulator, Bispectrum, FEATURE_NAMES, Region};

/// Which frames are averaged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Frames {
    /// Every frame.
    Entire,
    /// The voiced frames, each as it stands in the signal.
    Voiced,
}

/// How to estimate a bispectrum. The defaults are the paper's, on every frame.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BispectrumSettings {
    /// Which frames are averaged.
    pub frames: Frames,
    /// The length of a frame. It is padded with zeros to the next power of two.
    pub frame_seconds: f64,
    /// The fraction that one frame shares with the next.
    pub overlap: f64,
    /// The taper, in its symmetric form.
    pub window: Window,
    /// How voiced frames are found.
    pub voicing: Voicing,
}

impl Default for BispectrumSettings {
    fn default() -> Self {
        Self {
            frames: Frames::Entire,
            frame_seconds: 0.032,
            overlap: 0.5,
            window: Window::Hamming,
            voicing: Voicing::default(),
        }
    }
}

impl BispectrumSettings {
    /// Checks the settings and plans the transforms for signals at `rate`.
    pub fn plan(&self, rate: f64) -> Result<Estimator, Error> {
        self.voicing.validate()?;
        let framing = Framing::from_seconds(self.frame_seconds, self.overlap, rate)?;
        let region = Region::new(framing.length().next_power_of_two())?;
        let spectrum = Spectrum::new(self.window.symmetric(framing.length()), region.nfft())?;
        let voicing = (self.frames == Frames::Voiced).then_some(self.voicing);
        Ok(Estimator { rate, framing, region, spectrum, voicing })
    }
}

/// A planned bispectrum estimate. As an [`Extractor`] it gives the paper's 13 features.
#[derive(Clone)]
pub struct Estimator {
    rate: f64,
    framing: Framing,
    region: Region,
    spectrum: Spectrum<f32>,
    voicing: Option<Voicing>,
}

impl Estimator {
    /// The frequency of a bin.
    pub fn hertz(&self, bin: usize) -> f64 {
        bin as f64 * self.rate / self.region.nfft() as f64
    }

    /// The bins that it computes.
    pub fn region(&self) -> Region {
        self.region
    }

    /// The bispectrum of `signal`, in memory that does not depend on its length.
    pub fn estimate(&self, signal: &dyn Source) -> Result<Bispectrum, Error> {
        let mut spectra = self.open(signal)?;
        let mut accumulator = Accumulator::new(self.region);
        let (mut current, mut next) = (Vec::new(), Vec::new());
        spectra.read(&mut current, BLOCK_FRAMES)?;
        if current.is_empty() {
            return Err(Error::Unvoiced);
        }
        while !current.is_empty() {
            let (read, added) =
                rayon::join(|| spectra.read(&mut next, BLOCK_FRAMES), || accumulator.add(&current));
            read.and(added)?;
            std::mem::swap(&mut current, &mut next);
        }
        Ok(accumulator.finish())
    }

    /// The spectra of the chosen frames, one after another, as [`Accumulator::add`] takes them.
    pub fn spectra(&self, signal: &dyn Source) -> Result<Vec<Complex<f32>>, Error> {
        let mut all = Vec::new();
        self.open(signal)?.read(&mut all, usize::MAX)?;
        Ok(all)
    }

    fn open<'a>(&'a self, signal: &'a dyn Source) -> Result<Spectra<'a>, Error> {
        signal.require_rate(self.rate)?;
        let frames = match &self.voicing {
            Some(voicing) => Chosen::Voiced(voicing.read(signal, self.framing)?),
            None => Chosen::Entire(self.framing.read(signal)?),
        };
        Ok(Spectra { frames, plan: &self.spectrum, scratch: SpectrumScratch::default() })
    }
}

impl Extractor for Estimator {
    fn columns(&self) -> Vec<String> {
        FEATURE_NAMES.map(String::from).to_vec()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        Ok(self.estimate(signal)?.features()?.to_vec())
    }
}

enum Chosen<'a> {
    Entire(FrameReader<'a>),
    Voiced(VoicedFrames<'a>),
}

/// One pass over the spectra of the chosen frames.
struct Spectra<'a> {
    frames: Chosen<'a>,
    plan: &'a Spectrum<f32>,
    scratch: SpectrumScratch<f32>,
}

impl Spectra<'_> {
    /// Replaces the contents of `out` with up to `most` spectra.
    fn read(&mut self, out: &mut Vec<Complex<f32>>, most: usize) -> Result<(), Error> {
        let bins = self.plan.bins();
        out.clear();
        while out.len() / bins < most {
            let next = match &mut self.frames {
                Chosen::Entire(frames) => frames.next_frame()?.map(|frame| (frame, true)),
                Chosen::Voiced(frames) => frames.next_frame()?,
            };
            let Some((frame, chosen)) = next else { break };
            if chosen {
                let start = out.len();
                out.resize(start + bins, Complex::default());
                self.plan.transform(frame, &mut out[start..], &mut self.scratch)?;
            }
        }
        Ok(())
    }
}
