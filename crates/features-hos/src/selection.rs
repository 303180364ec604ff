//! Which frames of a signal are averaged, and with what gain.

use dsp_core::{Error, FrameReader, Framing, Source, VoicedFrames, Voicing, dot, mean};

/// Under levelling, a frame with less than this share of the loudest one's energy is left out.
const GATE: f64 = 1e-5;

#[derive(Clone)]
pub(crate) struct Selection {
    pub(crate) framing: Framing,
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
        let (mut loudest, mut scratch) = (None, Vec::new());
        if self.levelling > 0.0 {
            let (mut frames, mut most) = (self.framing.read(signal)?, 0.0);
            while let Some(frame) = frames.next_frame()? {
                most = self.energy(frame, &mut scratch).max(most);
            }
            loudest = Some(Some(most).filter(|&most| most > 0.0).ok_or(Error::Flat)?);
        }
        let frames = match &self.voicing {
            Some(voicing) => Frames::Voiced(voicing.read(signal, self.framing)?),
            None => Frames::Entire(self.framing.read(signal)?),
        };
        Ok(Pass { frames, selection: self, loudest, scratch })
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
        Ok(next.map(|(frame, wanted)| {
            let share = self
                .loudest
                .filter(|_| wanted)
                .map(|most| self.selection.energy(frame, &mut self.scratch) / most);
            let gain = share.map_or(f64::from(wanted), |share| {
                if share < GATE { 0.0 } else { share.powf(-self.selection.levelling / 2.0) }
            });
            (frame, gain)
        }))
    }
}
