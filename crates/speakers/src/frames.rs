//! One channel as a few numbers for each frame, taken in one pass.

use std::collections::VecDeque;
use std::ops::Range;

use dsp_core::{
    Error, Framing, Multichannel, PitchTracker, Source, Spectrogram, decibels, dot, halt,
};

/// Every recording is brought to this rate, in Hz.
const RATE: f64 = 16_000.0;
const LENGTH: usize = 512;
const HOP: usize = 256;
/// The seconds from one frame to the next. Frame `n` stands for the time from `n` to `n + 1` of these.
pub(crate) const FRAME_SECONDS: f64 = HOP as f64 / RATE;
/// Frames are measured this many at a time. The pitch tracker passes over what is far below a block's
/// peak, so a long block would lose a quiet voice beside a loud one.
const BLOCK_FRAMES: usize = 96;
/// A block has this many more frames' samples on each side, for the windows that reach beyond it.
const CONTEXT_FRAMES: usize = 2;

/// The bins from 150 Hz to 4 kHz, which leave out hum, and which a telephone passes.
const SPEECH_BINS: Range<usize> = 5..128;
/// The bins from 90 Hz to 1 kHz, and from there to 4 kHz.
const LOW_BINS: Range<usize> = 3..32;
const HIGH_BINS: Range<usize> = 32..128;

/// The bins around 340 to 500 Hz, where telephone networks have their ringing, busy and dial tones.
const TONE_BINS: Range<usize> = 10..18;

/// Pitch is tracked on every fourth sample, after a triangular filter that reaches this far each way.
const DECIMATION: usize = 4;
const FILTER_REACH: usize = 7;
const PITCH_RANGE_HZ: [f64; 2] = [65.0, 650.0];

/// A spectrum is compared with the one this many frames before, by when a syllable is over.
const STEADINESS_LAG: usize = 10;
/// A bin's level is taken relative to the mean of this many around it, which leaves the harmonics.
const NEIGHBOURHOOD: usize = 7;
const COMPARED_BINS: usize = 117;
/// A bin counts as at least this share of its frame's power.
const LEAST_BIN_SHARE: f32 = 1e-4;

/// The number of triangular bands, whose peaks are `BAND_BINS` apart. Even spacing tells voices apart
/// better than the mel scale, which gives most room to what is said.
pub(crate) const BANDS: usize = 31;
const BAND_BINS: usize = 8;
pub(crate) const BAND_HZ: f64 = BAND_BINS as f64 * RATE / LENGTH as f64;

/// What is kept of a frame.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Frame {
    /// The power in the band of speech.
    pub(crate) power: f32,
    /// The power below 1 kHz, and above it.
    pub(crate) low_power: f32,
    pub(crate) high_power: f32,
    /// The power where a telephone network has its tones.
    pub(crate) tone_power: f32,
    /// The pitch in Hz, or 0 if it has none.
    pub(crate) pitch: f32,
    /// The correlation of its harmonics with those of a moment before.
    pub(crate) steadiness: f32,
}

impl Frame {
    pub(crate) fn is_voiced(&self) -> bool {
        self.pitch > 0.0
    }
}

/// The frames of one channel.
#[derive(Debug, Clone, Default)]
pub(crate) struct Frames {
    pub(crate) all: Vec<Frame>,
    /// The power in each band of each frame, if that was asked for.
    pub(crate) bands: Vec<[f32; BANDS]>,
    /// The channel's own rate.
    pub(crate) rate: f64,
}

/// A power in dB, which is finite even for silence or an overflow.
pub(crate) fn level(power: impl Into<f64>) -> f64 {
    decibels(power.into().max(f32::MIN_POSITIVE.into()).min(f32::MAX.into()))
}

/// The number of frames that last `seconds`.
pub(crate) fn frames_in(seconds: f64) -> usize {
    (seconds / FRAME_SECONDS).round() as usize
}

/// The time that some frames stand for.
pub(crate) fn seconds_of(frames: &Range<usize>) -> Range<f64> {
    frames.start as f64 * FRAME_SECONDS..frames.end as f64 * FRAME_SECONDS
}

impl Frames {
    /// Measures the channel of `samples` that has this position.
    pub(crate) fn of(
        samples: &Multichannel,
        channel: usize,
        keeps_bands: bool,
    ) -> Result<Self, Error> {
        let samples = samples.only(channel).ok_or(Error::Flat)?;
        let rate = samples.channels()[0].rate;
        let source = samples.resampled(&[RATE])?.channel(0).ok_or(Error::Flat)?;
        let mut meter = Meter::new(rate, keeps_bands)?;

        let context = CONTEXT_FRAMES * HOP;
        let block = BLOCK_FRAMES * HOP + 2 * context;
        let mut reader = source.open()?;
        let mut fresh = Vec::new();
        let mut pending = vec![0.0; context];
        while reader.read(&mut fresh)? {
            halt::check()?;
            pending.extend(fresh.drain(..).map(|sample| sample as f32));
            let mut start = 0;
            while start + block <= pending.len() {
                meter.measure(&pending[start..][..block]);
                start += BLOCK_FRAMES * HOP;
            }
            pending.drain(..start);
        }
        pending.resize(pending.len() / HOP * HOP + context, 0.0);
        meter.measure(&pending);
        Ok(meter.frames)
    }

    /// The frames that stand for `span`, as far as there are any.
    pub(crate) fn within(&self, span: &Range<f64>) -> Range<usize> {
        let end = frames_in(span.end).min(self.all.len());
        frames_in(span.start).min(end)..end
    }
}

/// The planned transforms, and the frames so far.
struct Meter {
    spectrogram: Spectrogram,
    tracker: PitchTracker,
    keeps_bands: bool,
    /// The harmonics of the latest frames, oldest first.
    recent: VecDeque<[f32; COMPARED_BINS]>,
    frames: Frames,
}

impl Meter {
    fn new(own_rate: f64, keeps_bands: bool) -> Result<Self, Error> {
        let [floor, ceiling] = PITCH_RANGE_HZ;
        Ok(Self {
            spectrogram: Spectrogram::new(Framing::new(LENGTH, HOP)?, LENGTH)?,
            tracker: PitchTracker::new(floor, ceiling, HOP / DECIMATION, RATE / DECIMATION as f64)?,
            keeps_bands,
            recent: VecDeque::from([[0.0; COMPARED_BINS]; STEADINESS_LAG]),
            frames: Frames { rate: own_rate, ..Frames::default() },
        })
    }

    /// Adds the frames of a `block`, apart from those of its context.
    fn measure(&mut self, block: &[f32]) {
        // The first frame is centred half a hop in.
        let pitches = self.tracker.track(&decimated(&block[HOP / 2 - FILTER_REACH..]));
        let mut pitches = pitches.into_iter().skip(CONTEXT_FRAMES);
        let unused = CONTEXT_FRAMES * HOP - (LENGTH - HOP) / 2;
        self.spectrogram.for_each(&block[unused..block.len() - unused], |spectrum| {
            let power = total(&spectrum[SPEECH_BINS]);
            let harmonics = harmonics(spectrum, power);
            let earlier = self.recent.pop_front().unwrap_or(harmonics);
            self.recent.push_back(harmonics);
            self.frames.all.push(Frame {
                power,
                low_power: total(&spectrum[LOW_BINS]),
                high_power: total(&spectrum[HIGH_BINS]),
                tone_power: total(&spectrum[TONE_BINS]),
                pitch: pitches.next().flatten().map_or(0.0, |pitch| pitch.hertz as f32),
                steadiness: dot(&harmonics, &earlier),
            });
            if self.keeps_bands {
                self.frames.bands.push(bands(spectrum));
            }
        });
    }
}

fn total(powers: &[f32]) -> f32 {
    dot(powers, &[1.0; LENGTH / 2])
}

/// The weights of a triangle that has `N` points above 0.
fn triangle<const N: usize>() -> [f32; N] {
    std::array::from_fn(|index| usize::min(index + 1, N - index) as f32)
}

/// Every fourth sample of the low band, less any offset.
fn decimated(samples: &[f32]) -> Vec<f32> {
    let weights = triangle::<{ 2 * FILTER_REACH + 1 }>();
    let filter = |window: &[f32]| window.iter().zip(weights).map(|(x, weight)| x * weight).sum();
    let mut kept: Vec<f32> =
        samples.windows(weights.len()).step_by(DECIMATION).map(filter).collect();
    let offset = kept.iter().sum::<f32>() / kept.len() as f32;
    kept.iter_mut().for_each(|sample| *sample -= offset);
    kept
}

fn bands(spectrum: &[f32]) -> [f32; BANDS] {
    let weights = triangle::<{ 2 * BAND_BINS - 1 }>();
    std::array::from_fn(|band| dot(&spectrum[band * BAND_BINS + 1..], &weights))
}

/// The peaks and troughs of a spectrum, without its broad shape, scaled to a length of 1.
fn harmonics(spectrum: &[f32], power: f32) -> [f32; COMPARED_BINS] {
    let floor = LEAST_BIN_SHARE * power;
    // A float's bits are nearly its logarithm, and converting them vectorises.
    let levels: [f32; COMPARED_BINS + NEIGHBOURHOOD - 1] =
        std::array::from_fn(|bin| ((spectrum[bin] + floor).to_bits() >> 16) as f32);
    let ripple: [f32; COMPARED_BINS] = std::array::from_fn(|bin| {
        let around: f32 = levels[bin..bin + NEIGHBOURHOOD].iter().sum();
        NEIGHBOURHOOD as f32 * levels[bin + NEIGHBOURHOOD / 2] - around
    });
    let scale = dot(&ripple, &ripple).sqrt().max(1.0).recip();
    ripple.map(|value| value * scale)
}
