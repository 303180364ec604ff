//! Mending an ECG's wild samples before anything else sees them, in a file or a stream.

use dsp_core::{
    BeatDetector, ChannelInfo, EachSample, Error, Multichannel, Stage, WildSampleMender,
};

use crate::quality::JUDGED_RATES;
use crate::{Anchor, Plan, Segmenting};

impl Plan {
    /// Wild samples are mended only where heartbeats are cut. In other signals, a brief and huge pulse may be what is studied.
    pub(crate) fn mends_wild_samples(&self) -> bool {
        let Some(Segmenting::Events(events)) = self.cutting.segments() else { return false };
        events.around == Anchor::Beats && events.detector == BeatDetector::Shape
    }
}

/// A stage for one channel, unless it is too slow or too fast to be judged.
fn mender_for(channel: &ChannelInfo) -> Option<WildSampleMender> {
    JUDGED_RATES.contains(&channel.rate).then(|| WildSampleMender::new(channel.rate))
}

fn note(channel: &ChannelInfo, times: &[f64]) -> Option<String> {
    Some(format!(
        "samples of `{}` that are over 1,000 times its range are replaced by a line: {}, the first at {:.3} s",
        channel.name,
        times.len(),
        times.first()?
    ))
}

/// `samples` without their wild ones, which are counted in `notes`.
pub(crate) fn mended(
    samples: &Multichannel,
    notes: &mut Vec<String>,
) -> Result<Multichannel, Error> {
    let channels = samples.channels().clone();
    let mut menders = Vec::from_iter(channels.iter().map(mender_for));
    if menders.iter().all(Option::is_none) {
        return Ok(samples.clone());
    }
    let mut reader = samples.open_all()?;
    let mut block = vec![Vec::new(); channels.len()];
    let mut unused = Vec::new();
    while reader.read(&mut block)? {
        for (mender, samples) in menders.iter_mut().zip(&mut block) {
            if let Some(mender) = mender {
                mender.push(samples, &mut unused)?;
            }
            samples.clear();
            unused.clear();
        }
    }
    let notes_before = notes.len();
    for (mender, channel) in menders.iter_mut().zip(channels.iter()) {
        let Some(mender) = mender else { continue };
        mender.finish(&mut unused)?;
        notes.extend(note(channel, &mender.take_mended()));
    }
    if notes.len() == notes_before {
        return Ok(samples.clone());
    }
    samples.through(move |channel| {
        Ok(match mender_for(&channels[channel]) {
            Some(mender) => Box::new(mender) as Box<dyn Stage>,
            None => Box::new(EachSample(|sample| sample)),
        })
    })
}

/// Mends a stream's channels, and keeps them in step while one holds samples back.
#[derive(Debug)]
pub(crate) struct LiveMending {
    channels: Vec<(ChannelInfo, Option<WildSampleMender>)>,
    ready: Vec<Vec<f64>>,
}

impl LiveMending {
    pub(crate) fn new(plan: &Plan, channels: &[ChannelInfo]) -> Self {
        let is_wanted = plan.mends_wild_samples();
        Self {
            channels: channels
                .iter()
                .map(|channel| (channel.clone(), mender_for(channel).filter(|_| is_wanted)))
                .collect(),
            ready: vec![Vec::new(); channels.len()],
        }
    }

    /// Takes a `block`, or `None` where the signal ends or breaks, and gives the frames that are ready.
    pub(crate) fn push(
        &mut self,
        block: Option<&[Vec<f64>]>,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Vec<f64>>, Error> {
        for (at, ((channel, mender), ready)) in
            self.channels.iter_mut().zip(&mut self.ready).enumerate()
        {
            let Some(mender) = mender else {
                ready.extend(block.map_or(&[][..], |block| &block[at]));
                continue;
            };
            match block {
                Some(block) => mender.push(&block[at], ready)?,
                None => mender.finish(ready)?,
            }
            notes.extend(note(channel, &mender.take_mended()));
        }
        let frames = self.ready.iter().map(Vec::len).min().unwrap_or(0);
        Ok(self.ready.iter_mut().map(|ready| ready.drain(..frames).collect()).collect())
    }
}
