//! Phase–amplitude coupling between every two channels, pooled by bands.

use std::collections::BTreeMap;

use dsp_core::{ChannelInfo, Error, Framing, Segment, SegmentExtractor};
use ndarray::Array3;
use serde::{Deserialize, Serialize};

use crate::coupling::Grid;
use crate::{Epochs, PacSettings, Triple, pair};

/// The columns grow as the square of this.
const MAX_CHANNELS: usize = 128;
const MAX_BANDS: usize = 16;
/// With fewer frames, any two signals seem coupled.
const LEAST_FRAMES: usize = 4;
/// Noise seems less coupled the more frames there are, so a long signal is measured in blocks of this
/// many. Its length is then no feature.
const BLOCK_FRAMES: usize = 19;

/// The mean normalised coupling of each channel's phase in each band with each channel's amplitude in each band.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CouplingSettings {
    /// The length of a frame. Frames overlap by half.
    pub frame_seconds: f64,
    /// The bands of the phase, each with its edges in Hz. Both edges are included.
    pub phase: BTreeMap<String, [f64; 2]>,
    /// The bands of the amplitude, each with its edges in Hz.
    pub amplitude: BTreeMap<String, [f64; 2]>,
    /// Whether to use the form that volume conduction cannot fake. A channel is then not paired with itself.
    pub antisymmetrise: bool,
}

impl Default for CouplingSettings {
    fn default() -> Self {
        Self {
            frame_seconds: 1.0,
            phase: [("theta".into(), [4.0, 7.0]), ("alpha".into(), [8.0, 12.0])].into(),
            amplitude: [("beta".into(), [15.0, 29.0]), ("gamma".into(), [30.0, 45.0])].into(),
            antisymmetrise: false,
        }
    }
}

impl CouplingSettings {
    /// Refuses values that are wrong at every sample rate.
    pub fn check(&self) -> Result<(), Error> {
        for (name, bands) in [("phase", &self.phase), ("amplitude", &self.amplitude)] {
            let allowed = format_args!("from 1 to {MAX_BANDS} bands");
            Error::require((1..=MAX_BANDS).contains(&bands.len()), name, bands.len(), allowed)?;
            for (band, &[low, high]) in bands {
                Error::require(
                    0.0 <= low && low <= high,
                    "the band",
                    band,
                    "[from, to], from 0 Hz up",
                )?;
            }
        }
        Framing::check_seconds(self.frame_seconds)
    }

    /// Plans for segments that have these channels, which must share a rate.
    pub fn plan(&self, channels: &[ChannelInfo]) -> Result<CouplingFeatures, Error> {
        self.check()?;
        let count = channels.len();
        let least = 1 + usize::from(self.antisymmetrise);
        let allowed = format_args!("from {least} to {MAX_CHANNELS} for `coupling`");
        Error::require(
            (least..=MAX_CHANNELS).contains(&count),
            "the number of channels",
            count,
            allowed,
        )?;
        let rate = channels[0].rate;
        for channel in channels {
            let allowed = format_args!("{rate} Hz like the first's, for `coupling`");
            Error::require(channel.rate == rate, "a channel's rate", channel.rate, allowed)?;
        }
        let framing = Framing::from_seconds(self.frame_seconds, 0.5, rate)?;
        let mut pairs = Vec::from_iter((0..count * count).map(|at| pair(at / count, at % count)));
        pairs.retain(|[seed, target, _]| !self.antisymmetrise || seed != target);

        let mut columns = Vec::new();
        let mut rectangles = Vec::new();
        for (slow, &f1) in &self.phase {
            for (fast, &f2) in &self.amplitude {
                rectangles.push(Grid::new(f1, f2, framing.length(), rate)?);
                let named = |triple: &Triple| {
                    format!(
                        "coupling.{slow}/{fast}.{}/{}",
                        channels[triple[0]].name, channels[triple[1]].name
                    )
                };
                columns.extend(pairs.iter().map(named));
            }
        }
        let span = |bands: &BTreeMap<String, [f64; 2]>| {
            bands
                .values()
                .fold([f64::MAX, 0.0], |[low, high], band| [low.min(band[0]), band[1].max(high)])
        };
        let settings = PacSettings {
            f1: span(&self.phase),
            f2: span(&self.amplitude),
            normalise: true,
            antisymmetrise: self.antisymmetrise,
        };
        let whole = Grid::new(settings.f1, settings.f2, framing.length(), rate)?;
        Ok(CouplingFeatures {
            rate,
            framing,
            channels: count,
            pairs,
            settings,
            whole,
            rectangles,
            columns,
        })
    }
}

/// Planned [`CouplingSettings`].
#[derive(Debug, Clone)]
pub struct CouplingFeatures {
    rate: f64,
    framing: Framing,
    channels: usize,
    pairs: Vec<Triple>,
    /// For a rectangle that holds all the others, which is `whole`.
    settings: PacSettings,
    whole: Grid,
    rectangles: Vec<Grid>,
    columns: Vec<String>,
}

impl SegmentExtractor for CouplingFeatures {
    fn columns(&self) -> Vec<String> {
        self.columns.clone()
    }

    fn extract(&self, segment: &Segment) -> Result<Vec<f64>, Error> {
        if segment.samples.channels().len() != self.channels {
            return Err(Error::OtherSegment);
        }
        let block = self.framing.length() + (BLOCK_FRAMES - 1) * self.framing.hop();
        let mut reader = segment.samples.open_all()?;
        let mut pending = vec![Vec::new(); self.channels];
        let mut sums = vec![0.0; self.columns.len()];
        let mut blocks = 0;
        while reader.read(&mut pending)? {
            while shortest(&pending) >= block {
                for (sum, mean) in sums.iter_mut().zip(self.measure(&pending, block)?) {
                    *sum += mean;
                }
                blocks += 1;
                for samples in &mut pending {
                    samples.drain(..block);
                }
            }
        }
        if blocks == 0 {
            return self.measure(&pending, shortest(&pending));
        }
        Ok(sums.into_iter().map(|sum| sum / f64::from(blocks)).collect())
    }
}

fn shortest(channels: &[Vec<f64>]) -> usize {
    channels.iter().map(Vec::len).min().unwrap_or(0)
}

impl CouplingFeatures {
    /// The columns of the first `count` samples of the `channels`.
    fn measure(&self, channels: &[Vec<f64>], count: usize) -> Result<Vec<f64>, Error> {
        let length = self.framing.length();
        let hop = self.framing.hop();
        let allowed = format_args!(
            "at most 0.4 of the signal's {} s, so that {LEAST_FRAMES} frames fit",
            count as f64 / self.rate
        );
        let fits = count >= length + (LEAST_FRAMES - 1) * hop;
        Error::require(fits, "frame_seconds", length as f64 / self.rate, allowed)?;
        let shape = ((count - length) / hop + 1, self.channels, length);
        let frames =
            Array3::from_shape_fn(shape, |(frame, channel, n)| channels[channel][frame * hop + n]);
        let found = Epochs::new(frames, self.rate)?.pac(&self.pairs, &self.settings)?;

        let mut means = Vec::new();
        for rectangle in &self.rectangles {
            let bins =
                rectangle.f1.clone().flat_map(|f1| rectangle.row(f1).map(move |f2| [f1, f2]));
            let cells = Vec::from_iter(
                bins.map(|[f1, f2]| [f1 - self.whole.f1.start, f2 - self.whole.f2.start]),
            );
            for plane in found.values.outer_iter() {
                // A flat channel gives NaN, and is coupled with nothing.
                means.push(
                    cells.iter().map(|&cell| plane[cell].max(0.0)).sum::<f64>()
                        / cells.len() as f64,
                );
            }
        }
        Ok(means)
    }
}
