//! Channels from several sources, side by side.

use std::sync::Arc;

use dsp_core::{BlockReader, BlockSource, ChannelInfo, Error, Multichannel};

/// The position of a source, and of a channel in it.
pub(crate) type Pick = (usize, usize);

/// The channels that `picks` name among `sources`, all of which start together.
pub(crate) fn gathered(sources: &[&Multichannel], picks: Vec<Pick>) -> Multichannel {
    let channels =
        Vec::from_iter(picks.iter().map(|&(source, at)| sources[source].channels()[at].clone()));
    let sources = sources.iter().map(|&source| source.clone()).collect();
    Multichannel::streamed(channels, Arc::new(Gathered { sources, picks }))
}

/// The same `samples` as other `channels`, of which there must be as many.
pub(crate) fn described(samples: &Multichannel, channels: Vec<ChannelInfo>) -> Multichannel {
    let picks = (0..channels.len()).map(|at| (0, at)).collect();
    Multichannel::streamed(channels, Arc::new(Gathered { sources: vec![samples.clone()], picks }))
}

struct Gathered {
    sources: Vec<Multichannel>,
    picks: Vec<Pick>,
}

impl BlockSource for Gathered {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, Error> {
        let mut passes = Vec::new();
        for (index, source) in self.sources.iter().enumerate() {
            let picks = channels.iter().map(|&channel| self.picks[channel]).enumerate();
            let of_source = picks.filter(|&(_, (source, _))| source == index);
            let (places, wanted): (Vec<_>, Vec<_>) =
                of_source.map(|(place, (_, channel))| (place, channel)).unzip();
            if let Some(&first) = wanted.first() {
                let rate = source.channels()[first].rate;
                passes.push(Pass { reader: source.open(&wanted)?, places, rate, seconds: 0.0 });
            }
        }
        Ok(Box::new(GatheredReader(passes)))
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        let lengths = Vec::from_iter(self.sources.iter().map(Multichannel::known_lengths));
        self.picks.iter().map(|&(source, at)| Some(lengths[source].as_ref()?[at])).collect()
    }
}

/// A pass over one source.
struct Pass {
    reader: Box<dyn BlockReader>,
    /// Where each of its channels goes.
    places: Vec<usize>,
    /// The rate of its first channel, and how far that has been read.
    rate: f64,
    seconds: f64,
}

/// The passes that have not ended.
struct GatheredReader(Vec<Pass>);

impl BlockReader for GatheredReader {
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, Error> {
        // The one that is furthest behind goes next, so that no channel gets far ahead.
        self.0.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        while let Some(pass) = self.0.last_mut() {
            let mut block =
                Vec::from_iter(pass.places.iter().map(|&at| std::mem::take(&mut out[at])));
            let before = block[0].len();
            let has_more = pass.reader.read(&mut block)?;
            pass.seconds += (block[0].len() - before) as f64 / pass.rate;
            for (&place, samples) in pass.places.iter().zip(block) {
                out[place] = samples;
            }
            if has_more {
                return Ok(true);
            }
            self.0.pop();
        }
        Ok(false)
    }
}
