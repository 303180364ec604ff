//! Channels that are worked out together once, and then read apart.

use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;

use dsp_core::{BlockReader, BlockSource, Multichannel, Segment, SegmentExtractor};

use crate::scratch::ScratchWriter;
use crate::{Bytes, Error, Input};

const SAMPLE_BYTES: usize = size_of::<f64>();

/// An extractor that first copies a long segment of several channels to a temporary file.
///
/// Each feature set makes its own passes over each channel. Without the copy, every one of those
/// would read and clean all the channels again.
#[derive(Debug, Clone, Copy)]
pub struct Spooling<'a, E>(pub &'a E);

impl<E: SegmentExtractor> SegmentExtractor for Spooling<'_, E> {
    fn columns(&self) -> Vec<String> {
        self.0.columns()
    }

    fn extract(&self, segment: &Segment) -> Result<Vec<f64>, dsp_core::Error> {
        if segment.samples.is_held() || segment.samples.channels().len() == 1 {
            return self.0.extract(segment);
        }
        let mut copy = segment.clone();
        copy.samples = spooled(&segment.samples)?;
        self.0.extract(&copy)
    }
}

/// Consecutive samples of one channel.
#[derive(Clone, Copy)]
struct StoredRun {
    offset: u64,
    /// The position in its channel of its first sample.
    first: usize,
    samples: usize,
}

struct Spool {
    bytes: Arc<dyn Bytes>,
    runs_by_channel: Vec<Vec<StoredRun>>,
    rates: Vec<f64>,
}

pub(crate) fn spooled(samples: &Multichannel) -> Result<Multichannel, dsp_core::Error> {
    let mut file = ScratchWriter::new();
    let mut runs_by_channel = vec![Vec::new(); samples.channels().len()];
    let mut offset = 0;
    let mut reader = samples.open_all()?;
    let mut block = vec![Vec::new(); samples.channels().len()];
    while reader.read(&mut block)? {
        for (runs, samples) in runs_by_channel.iter_mut().zip(&mut block) {
            let first = runs.last().map_or(0, |last: &StoredRun| last.first + last.samples);
            runs.push(StoredRun { offset, first, samples: samples.len() });
            let bytes: Vec<_> = samples.drain(..).map(f64::to_le_bytes).collect();
            file.write(bytes.as_flattened())?;
            offset += bytes.as_flattened().len() as u64;
        }
    }
    let rates = samples.channels().iter().map(|channel| channel.rate).collect();
    let spool = Spool { bytes: file.finish()?, runs_by_channel, rates };
    Ok(Multichannel::streamed(samples.channels().clone(), Arc::new(spool)))
}

impl BlockSource for Spool {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, dsp_core::Error> {
        let (input, _) = self.bytes.clone().open().map_err(Error::Scratch)?;
        Ok(Box::new(SpoolReader { spool: self, input, channels: channels.to_vec(), block: 0 }))
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        let length = |runs: &Vec<StoredRun>| runs.iter().map(|run| run.samples).sum();
        Some(self.runs_by_channel.iter().map(length).collect())
    }
}

struct SpoolReader {
    spool: Arc<Spool>,
    input: Box<dyn Input>,
    channels: Vec<usize>,
    block: usize,
}

impl BlockReader for SpoolReader {
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, dsp_core::Error> {
        for (&channel, out) in self.channels.iter().zip(out) {
            let Some(run) = self.spool.runs_by_channel[channel].get(self.block) else {
                return Ok(false);
            };
            let mut bytes = vec![[0; SAMPLE_BYTES]; run.samples];
            self.input.seek(SeekFrom::Start(run.offset)).map_err(Error::Scratch)?;
            self.input.read_exact(bytes.as_flattened_mut()).map_err(Error::Scratch)?;
            out.extend(bytes.into_iter().map(f64::from_le_bytes));
        }
        self.block += 1;
        Ok(!self.channels.is_empty())
    }

    fn skip(&mut self, seconds: f64) -> Result<f64, dsp_core::Error> {
        let Spool { runs_by_channel, rates, .. } = &*self.spool;
        let Some(&first) = self.channels.first() else { return Ok(0.0) };
        let time = |channel: usize, run: &StoredRun| run.first as f64 / rates[channel];
        let begun = runs_by_channel[first].partition_point(|run| time(first, run) <= seconds);
        let Some(block) = begun.checked_sub(1) else { return Ok(0.0) };
        let start = |channel: usize| time(channel, &runs_by_channel[channel][block]);
        if self.channels.iter().any(|&channel| start(channel) != start(first)) {
            return Ok(0.0);
        }
        self.block = block;
        Ok(start(first))
    }
}
