//! Which frames are voiced: those with high energy and few zero crossings.

mod levels;
pub(crate) mod periodicity;

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::mean;
use crate::{Error, FrameReader, Framing, Source, Window, amplitude_of, decibels, dot};
use levels::Meter;
use periodicity::periodicity;

/// A voiced frame stands this far above a steady background.
const ABOVE_BACKGROUND_DB: f64 = 3.0;
/// A background this close to the loudest frame is the signal itself, as in a held vowel. One
/// this far under the energy threshold is harmless.
const BACKGROUND_MARGIN_DB: f64 = 6.0;
/// The least periodicity that counts as a pitch.
const MIN_PERIODICITY: f64 = 0.45;

/// Settings for telling voiced frames from the rest. The signal's scale does not matter.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Voicing {
    /// A voiced frame's energy is within this many decibels of the loudest frame's.
    pub range_db: f64,
    /// A voiced frame crosses zero fewer times than this in a second.
    pub max_crossings: f64,
    /// Whether to reject clicks and adapt to hum and steady noise. Clean speech is barely affected.
    pub robust: bool,
    /// Whether a voiced frame must also have a pitch.
    pub require_pitch: bool,
}

impl Default for Voicing {
    fn default() -> Self {
        Self { range_db: 25.0, max_crossings: 3000.0, robust: true, require_pitch: false }
    }
}

impl Voicing {
    /// Checks the settings' ranges.
    pub fn validate(&self) -> Result<(), Error> {
        for (name, value) in [("range_db", self.range_db), ("max_crossings", self.max_crossings)] {
            Error::require(value > 0.0 && value.is_finite(), name, value, "above 0")?;
        }
        Ok(())
    }

    /// Measures `source` in one pass, and starts a second that judges each frame.
    pub fn read<'a>(
        &self,
        source: &'a dyn Source,
        framing: Framing,
    ) -> Result<VoicedFrames<'a>, Error> {
        self.validate()?;
        let window = Window::Hamming.symmetric(framing.length());
        let mut centred = Vec::new();
        let mut meter = Meter::new(framing.length() / framing.hop());
        let mut frames = framing.read(source)?;
        while let Some(frame) = frames.next_frame()? {
            centre(frame, &mut centred);
            meter.push(level(&centred, &window));
        }
        let levels = meter.finish();
        if levels.loudest == f64::NEG_INFINITY {
            return Err(Error::Flat);
        }

        let mut judge = VoicingJudge {
            settings: *self,
            rate: source.rate(),
            window,
            centred,
            threshold: levels.loudest - self.range_db,
            dead_band: 0.0,
            clicks: Vec::new(),
        };
        if self.robust {
            judge.clicks = levels.clicks;
            judge.adapt_to_background(levels.loudest_sustained, levels.steady_background);
        }
        Ok(VoicedFrames { frames: framing.read(source)?, judge, index: 0 })
    }

    /// The endpoints, in seconds, of each run of voiced frames.
    pub fn spans(&self, source: &dyn Source, framing: Framing) -> Result<Vec<Range<f64>>, Error> {
        let mut frames = self.read(source, framing)?;
        let mut spans: Vec<Range<f64>> = Vec::new();
        let mut start = 0;
        while let Some((_, voiced)) = frames.next_frame()? {
            let [from, to] = [start, start + framing.length()].map(|n| n as f64 / source.rate());
            if voiced {
                match spans.last_mut() {
                    Some(last) if from <= last.end => last.end = to,
                    _ => spans.push(from..to),
                }
            }
            start += framing.hop();
        }
        Ok(spans)
    }
}

/// One pass over a source's frames that says whether each is voiced.
pub struct VoicedFrames<'a> {
    frames: FrameReader<'a>,
    judge: VoicingJudge,
    index: usize,
}

impl fmt::Debug for VoicedFrames<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VoicedFrames")
            .field("frames", &self.frames)
            .field("index", &self.index)
            .field("settings", &self.judge.settings)
            .finish_non_exhaustive()
    }
}

impl VoicedFrames<'_> {
    /// The next frame and whether it is voiced, or `None` after the last.
    pub fn next_frame(&mut self) -> Result<Option<(&[f64], bool)>, Error> {
        let Some(frame) = self.frames.next_frame()? else { return Ok(None) };
        let voiced = self.judge.is_voiced(self.index, frame);
        self.index += 1;
        Ok(Some((frame, voiced)))
    }
}

/// The test that each frame is put to in the second pass.
struct VoicingJudge {
    settings: Voicing,
    rate: f64,
    window: Vec<f64>,
    /// The current frame, with its mean removed.
    centred: Vec<f64>,
    /// The level in decibels that a voiced frame exceeds.
    threshold: f64,
    /// Swings within this distance of zero are the background's, and are not crossings.
    dead_band: f64,
    /// Frame numbers, ascending.
    clicks: Vec<usize>,
}

impl VoicingJudge {
    /// Sets the threshold from the speech level, and keeps it above a steady background.
    fn adapt_to_background(&mut self, speech: f64, background: Option<f64>) {
        self.threshold = speech - self.settings.range_db;
        let troublesome = self.threshold - BACKGROUND_MARGIN_DB..speech - BACKGROUND_MARGIN_DB;
        if let Some(background) = background
            && troublesome.contains(&background)
        {
            self.threshold = self.threshold.max(background + ABOVE_BACKGROUND_DB);
            let window_gain = level(&vec![1.0; self.window.len()], &self.window);
            self.dead_band = amplitude_of(background - window_gain);
        }
    }

    fn is_voiced(&mut self, index: usize, frame: &[f64]) -> bool {
        centre(frame, &mut self.centred);
        let seconds = frame.len() as f64 / self.rate;
        level(&self.centred, &self.window) > self.threshold
            && self.clicks.binary_search(&index).is_err()
            && (self.crossings() as f64) < self.settings.max_crossings * seconds
            && (!self.settings.require_pitch
                || periodicity(&self.centred, self.rate) >= MIN_PERIODICITY)
    }

    fn crossings(&self) -> usize {
        if self.dead_band == 0.0 {
            return self.centred.array_windows().filter(|[a, b]| (*a < 0.0) != (*b < 0.0)).count();
        }
        let clear = self.centred.iter().filter(|sample| sample.abs() >= self.dead_band);
        let mut signs = clear.map(|&sample| sample < 0.0);
        let mut previous = signs.next().unwrap_or(false);
        signs.filter(|&sign| std::mem::replace(&mut previous, sign) != sign).count()
    }
}

fn centre(frame: &[f64], out: &mut Vec<f64>) {
    let centre = mean(frame);
    out.clear();
    out.extend(frame.iter().map(|sample| sample - centre));
}

/// The short-time energy of a centred frame, in decibels.
fn level(centred: &[f64], window: &[f64]) -> f64 {
    let windowed: Vec<f64> = centred.iter().zip(window).map(|(x, w)| x * w).collect();
    decibels(dot(&windowed, &windowed))
}
