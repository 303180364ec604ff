//! Which frames of a signal are averaged, and with what gain.

use dsp_core::{Error, FrameReader, Framing, Source, VoicedFrames, Voicing, dot, mean};

/// Under levelling, a frame with less than this share of the loudest one's energy is left out.
const MIN_ENERGY_SHARE: f64 = 1e-5;

#[derive(Clone)]
pub(crate) struct Selection {
    pub(crate) framing: Framing,
    /// `None` to take unvoiced frames too.
    pub(crate) voicing: Option<Voicing>,
    pub(crate) levelling: f64,
    pub(crate) window: Vec<f64>,
}

enum Frames<'a> {
    Entire(FrameReader<'a>),
    Voiced(VoicedFrames<'a>),
}

/// One pass over a signal's frames.
pub(crate) struct Pass<'a> {
    frames: Frames<'a>,
    selection: &'a Selection,
    /// The highest energy of a frame, under levelling.
    loudest: Option<f64>,
    scratch: Vec<f64>,
}

impl Selection {
    /// Whether it takes every frame as it is, as comparing several signals needs.
    pub(crate) fn takes_all(&self) -> bool {
        self.voicing.is_none() && self.levelling == 0.0
    }

    pub(crate) fn open<'a>(&'a self, signal: &'a dyn Source) -> Result<Pass<'a>, Error> {
        let mut scratch = Vec::new();
        let loudest = if self.levelling > 0.0 {
            Some(self.highest_energy(signal, &mut scratch)?)
        } else {
            None
        };
        let frames = match &self.voicing {
            Some(voicing) => Frames::Voiced(voicing.read(signal, self.framing)?),
            None => Frames::Entire(self.framing.read(signal)?),
        };
        Ok(Pass { frames, selection: self, loudest, scratch })
    }

    /// The energy of the loudest frame, which takes a pass of its own.
    fn highest_energy(&self, signal: &dyn Source, scratch: &mut Vec<f64>) -> Result<f64, Error> {
        let mut frames = self.framing.read(signal)?;
        let mut highest = 0.0;
        while let Some(frame) = frames.next_frame()? {
            highest = self.energy(frame, scratch).max(highest);
        }
        if highest > 0.0 { Ok(highest) } else { Err(Error::Flat) }
    }

    /// The gain for a frame that has this share of the loudest frame's energy.
    fn levelling_gain(&self, share: f64) -> f64 {
        if share < MIN_ENERGY_SHARE { 0.0 } else { share.powf(-self.levelling / 2.0) }
    }

    fn energy(&self, frame: &[f64], scratch: &mut Vec<f64>) -> f64 {
        let centre = mean(frame);
        scratch.clear();
        scratch.extend(frame.iter().zip(&self.window).map(|(x, w)| (x - centre) * w));
        dot(scratch, scratch)
    }
}

impl Pass<'_> {
    /// The next frame and its gain, which is 0 if it is left out.
    pub(crate) fn next_frame(&mut self) -> Result<Option<(&[f64], f64)>, Error> {
        let next = match &mut self.frames {
            Frames::Entire(frames) => frames.next_frame()?.map(|frame| (frame, true)),
            Frames::Voiced(frames) => frames.next_frame()?,
        };
        let Some((frame, is_wanted)) = next else { return Ok(None) };
        let gain = if !is_wanted {
            0.0
        } else if let Some(loudest) = self.loudest {
            let energy = self.selection.energy(frame, &mut self.scratch);
            self.selection.levelling_gain(energy / loudest)
        } else {
            1.0
        };
        Ok(Some((frame, gain)))
    }
}
