//! Taking components out of a recording, a block at a time.

use std::sync::Arc;

use dsp_core::{BlockReader, BlockSource, Error, Multichannel, dot};

use super::decomposition::Decomposition;
use super::in_step;

/// A component's baseline goes through its median in each span of about this many seconds.
const BASELINE_SECONDS: f64 = 10.0;

/// The channels at the positions `kept`, without the components that `found` marks.
pub(super) fn without_artefacts(
    samples: &Multichannel,
    found: &Decomposition,
    kept: Vec<usize>,
) -> Result<Multichannel, Error> {
    let is_unchanged = found.removed().next().is_none();
    if is_unchanged && kept.len() == samples.channels().len() {
        return Ok(samples.clone());
    }
    let mut lengths = samples.lengths()?;
    let mixed = if is_unchanged { Vec::new() } else { found.positions.clone() };
    let length = mixed.iter().map(|&position| lengths[position]).min().unwrap_or(0);
    for &position in &mixed {
        lengths[position] = length;
    }
    let mut artefacts = Vec::new();
    for (_, component) in found.removed() {
        let weights = component.weights.clone();
        let baseline = match &found.means {
            Some(means) => Baseline { span: length, levels: vec![dot(&weights, means)] },
            None => Baseline::follow(samples, &mixed, &weights, length)?,
        };
        artefacts.push(Artefact { weights, pattern: component.pattern.clone(), baseline });
    }
    let channels = Vec::from_iter(kept.iter().map(|&at| samples.channels()[at].clone()));
    let cleaned = Cleaned { input: samples.clone(), lengths, mixed, kept, artefacts };
    Multichannel::streamed(channels, Arc::new(cleaned)).held_if_short()
}

/// A component's level at rest, which is not removed.
///
/// A component is a sum of channels, so it holds their offsets and drifts. Removing those would carry
/// one electrode's drift into all the others. Blinks are too brief to move a median.
struct Baseline {
    /// The samples in each span.
    span: usize,
    /// The level at the middle of each span.
    levels: Vec<f64>,
}

impl Baseline {
    /// Makes a pass over the channels at `positions`, which have this `length`.
    fn follow(
        samples: &Multichannel,
        positions: &[usize],
        weights: &[f64],
        length: usize,
    ) -> Result<Self, Error> {
        let seconds = length as f64 / samples.channels()[positions[0]].rate;
        let span = (length / (seconds / BASELINE_SECONDS).round().max(1.0) as usize).max(1);
        let mut levels = Vec::new();
        let mut waiting = Vec::new();
        in_step::for_each_block(samples, positions, |block| {
            waiting.extend(in_step::mixed(weights, block));
            while waiting.len() >= span {
                levels.push(quantile::nearest(waiting.drain(..span), 0.5));
            }
            Ok(())
        })?;
        Ok(Self { span, levels })
    }

    /// The level at a sample, on the line through the two nearest levels.
    fn at(&self, sample: usize) -> f64 {
        if self.levels.len() < 2 {
            return self.levels.first().copied().unwrap_or(0.0);
        }
        let spans = sample as f64 / self.span as f64 - 0.5;
        let before = (spans as usize).min(self.levels.len() - 2);
        let rise = self.levels[before + 1] - self.levels[before];
        self.levels[before] + rise * (spans - before as f64)
    }
}

struct Artefact {
    weights: Vec<f64>,
    pattern: Vec<f64>,
    baseline: Baseline,
}

/// All positions are those of the input's channels.
struct Cleaned {
    input: Multichannel,
    lengths: Vec<usize>,
    /// The channels that the artefacts are made of, and taken from. Any others pass as they are.
    mixed: Vec<usize>,
    kept: Vec<usize>,
    artefacts: Vec<Artefact>,
}

impl BlockSource for Cleaned {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, Error> {
        Ok(Box::new(CleanedReader {
            input: self.input.open_all()?,
            pending: vec![Vec::new(); self.lengths.len()],
            wanted: channels.iter().map(|&channel| self.kept[channel]).collect(),
            done: 0,
            cleaned: self,
        }))
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        Some(self.kept.iter().map(|&position| self.lengths[position]).collect())
    }
}

struct CleanedReader {
    cleaned: Arc<Cleaned>,
    input: Box<dyn BlockReader>,
    /// Samples that wait for the other channels to catch up.
    pending: Vec<Vec<f64>>,
    wanted: Vec<usize>,
    /// The samples of each mixed channel that have been given.
    done: usize,
}

impl BlockReader for CleanedReader {
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, Error> {
        if !self.input.read(&mut self.pending)? {
            return Ok(false);
        }
        let Cleaned { mixed, artefacts, .. } = &*self.cleaned;
        let count = mixed.iter().map(|&position| self.pending[position].len()).min().unwrap_or(0);
        let block = Vec::from_iter(mixed.iter().map(|&position| &self.pending[position][..count]));
        let activity = |artefact: &Artefact| {
            let mut activity = in_step::mixed(&artefact.weights, &block);
            for (sample, value) in (self.done..).zip(&mut activity) {
                *value -= artefact.baseline.at(sample);
            }
            activity
        };
        let activities = Vec::from_iter(artefacts.iter().map(activity));

        for (position, out) in self.wanted.iter().zip(out) {
            let Ok(index) = mixed.binary_search(position) else {
                out.extend_from_slice(&self.pending[*position]);
                continue;
            };
            let start = out.len();
            out.extend_from_slice(block[index]);
            for (artefact, activity) in artefacts.iter().zip(&activities) {
                in_step::add_scaled(&mut out[start..], -artefact.pattern[index], activity);
            }
        }
        for (position, samples) in self.pending.iter_mut().enumerate() {
            let is_mixed = mixed.binary_search(&position).is_ok();
            samples.drain(..if is_mixed { count } else { samples.len() });
        }
        self.done += count;
        Ok(true)
    }
}
