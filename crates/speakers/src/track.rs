//! One channel, or the mix of all, and what is heard in it.

use std::ops::Range;

use dsp_core::{Error, Multichannel};
use talk::Prosody;

use crate::activity::Activity;
use crate::frames::{Frame, Frames, level};
use crate::music;

/// Speech has this many voiced frames. Breaths and knocks have fewer.
const LEAST_VOICED_FRAMES: usize = 4;

/// One channel, or the mix of all.
pub(crate) struct Track {
    /// The channel's position, unless it is the mix.
    pub(crate) channel: Option<usize>,
    pub(crate) frames: Frames,
    pub(crate) activity: Activity,
    /// For each frame, whether it is sound of this track's own, and no music.
    pub(crate) is_speech: Vec<bool>,
    pub(crate) music: Vec<Range<f64>>,
}

impl Track {
    /// Measures one `channel` of `samples`, or else their first, which is then the mix.
    pub(crate) fn of(
        samples: &Multichannel,
        channel: Option<usize>,
        keeps_bands: bool,
    ) -> Result<Self, Error> {
        let frames = Frames::of(samples, channel.unwrap_or(0), keeps_bands)?;
        let activity = Activity::of(&frames);
        let music = music::find(&frames, &activity);
        let mut is_speech = activity.sounding();
        for span in &music {
            is_speech[frames.within(span)].fill(false);
        }
        Ok(Self { channel, frames, activity, is_speech, music })
    }

    /// Keeps only the speech in frames that are its own, and not crosstalk.
    pub(crate) fn keep_own(&mut self, is_own: &[bool]) {
        for (is_speech, is_own) in self.is_speech.iter_mut().zip(is_own) {
            *is_speech &= is_own;
        }
    }

    /// The number of its frames of speech within `span`.
    pub(crate) fn speech_in(&self, span: &Range<f64>) -> usize {
        self.frames.within(span).filter(|&frame| self.is_speech[frame]).count()
    }

    /// How the speech within `spans` was spoken, if it has a pitch.
    pub(crate) fn prosody(&self, spans: &[Range<f64>]) -> Option<Prosody> {
        let frames = spans.iter().flat_map(|span| self.frames.within(span));
        let speech = frames.filter(|&frame| self.is_speech[frame]);
        let voiced =
            Vec::from_iter(speech.map(|frame| self.frames.all[frame]).filter(Frame::is_voiced));
        if voiced.len() < LEAST_VOICED_FRAMES {
            return None;
        }
        let mean =
            |value: fn(&Frame) -> f64| voiced.iter().map(value).sum::<f64>() / voiced.len() as f64;
        Some(Prosody {
            pitch: quantile::nearest(voiced.iter().map(|frame| frame.pitch.into()), 0.5),
            level: level(mean(|frame| f64::from(frame.low_power + frame.high_power))),
            brightness: mean(|frame| level(frame.high_power) - level(frame.low_power)),
        })
    }
}
