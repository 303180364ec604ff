//! A recording that is cleaned to be kept, and not to be cut and measured.

use std::sync::Arc;

use dsp_core::{BlockReader, BlockSource, Error as SignalError, Multichannel, Part, Piece};

use crate::cleaner::Cleaner;
use crate::quality::dropouts_of_working_channels;
use crate::{Cleaning, Decomposition, Error, Plan, Recorded};

/// A whole recording after a plan's cleaning.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CleanedWhole {
    /// The cleaned channels. Their pieces lie end to end, at the same seconds as before.
    pub samples: Multichannel,
    /// What each step `ica` found.
    pub decompositions: Vec<Arc<Decomposition>>,
    /// The names of the channels that those steps went by, and then dropped.
    pub guides_dropped: Vec<String>,
    /// What was removed or assumed.
    pub notes: Vec<String>,
}

impl Plan {
    /// Cleans each piece of a recording, and cuts nothing. Stretches that are missing, flat or marked
    /// as bad are cleaned with the rest, but blinks are not sought in them.
    pub fn clean_whole(
        &self,
        recording: &Recorded<'_>,
        allow_upsample: bool,
    ) -> Result<CleanedWhole, Error> {
        if self.cleaning.contains(&Cleaning::Trim {}) {
            return Err(Error::TrimmedRecording);
        }
        let Recorded { samples, pieces, .. } = *recording;
        let mut notes = Vec::new();
        self.channels.admit(samples.channels(), allow_upsample, &mut notes)?;
        let guides_dropped = self.guides_dropped()?;

        let seconds = samples.seconds()?;
        let unusable = dropouts_of_working_channels(recording)?;
        let lost: f64 = unusable.iter().map(|span| span.end.min(seconds) - span.start).sum();
        if lost > 0.0 && self.cleaning.iter().any(Cleaning::finds_blinks) {
            notes.push(format!(
                "in {lost:.1} s of its {seconds:.0} s a channel is missing, marked as bad, flat or \
                 railed, so blinks are not sought there"
            ));
        }
        let usable = Piece::parts(pieces, &unusable);
        let cleaner = Cleaner::for_parts(&self.channels, &self.cleaning, samples, &usable)?;

        // Each piece is cleaned once now, so that any failure and the account come before the samples.
        let parts = Piece::parts(pieces, &[]);
        let mut cleaned = samples.clone();
        for part in &parts {
            cleaned = cleaner.clean(&samples.part(part.stored.clone())?)?;
        }
        let (decompositions, outcomes): (Vec<_>, Vec<_>) = cleaner.outcomes().unzip();
        notes.extend(outcomes);
        if parts.len() > 1 {
            let rates = cleaned.channels().iter().map(|channel| channel.rate).collect();
            let joined = Joined { cleaner, input: samples.clone(), parts, seconds, rates };
            cleaned = Multichannel::streamed(cleaned.channels().clone(), Arc::new(joined));
        }
        Ok(CleanedWhole {
            samples: cleaned.held_if_short()?,
            decompositions,
            guides_dropped,
            notes,
        })
    }

    /// The names of the channels that a step `ica` drops. Fails if any step cannot work on its channels.
    fn guides_dropped(&self) -> Result<Vec<String>, Error> {
        let mut dropped = Vec::new();
        let mut channels = self.channels.named_channels();
        for step in &self.cleaning {
            let after = step.channels_after(&channels)?;
            if matches!(step, Cleaning::Ica(_)) {
                channels.retain(|channel| !after.contains(channel));
                dropped.extend(channels.into_iter().map(|channel| channel.name));
            }
            channels = after;
        }
        Ok(dropped)
    }
}

/// Pieces end to end. Each is cleaned when it is due, so that they are never all in memory.
struct Joined {
    cleaner: Cleaner,
    input: Multichannel,
    parts: Vec<Part>,
    seconds: f64,
    /// The rates of the cleaned channels.
    rates: Vec<f64>,
}

impl Joined {
    /// The number of a channel's samples that come before the stored second `offset`.
    fn samples_before(&self, offset: f64, channel: usize) -> usize {
        (offset.min(self.seconds) * self.rates[channel]).round() as usize
    }
}

impl BlockSource for Joined {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, SignalError> {
        Ok(Box::new(JoinedReader {
            joined: self,
            channels: channels.to_vec(),
            part: 0,
            reader: None,
            given: vec![(0, 0.0); channels.len()],
        }))
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        Some((0..self.rates.len()).map(|at| self.samples_before(self.seconds, at)).collect())
    }
}

struct JoinedReader {
    joined: Arc<Joined>,
    channels: Vec<usize>,
    /// The position of the part that is being read, and its reader once that is open.
    part: usize,
    reader: Option<Box<dyn BlockReader>>,
    /// For each channel, how many samples have been given, and the latest.
    given: Vec<(usize, f64)>,
}

impl BlockReader for JoinedReader {
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, SignalError> {
        let Joined { cleaner, input, parts, .. } = &*self.joined;
        let Some(Part { stored, .. }) = parts.get(self.part) else { return Ok(false) };
        let mut reader = match self.reader.take() {
            Some(reader) => reader,
            None => {
                let cleaned = cleaner.clean(&input.part(stored.clone())?);
                cleaned.map_err(SignalError::of_source)?.open(&self.channels)?
            }
        };
        let mut block = vec![Vec::new(); self.channels.len()];
        let has_more = reader.read(&mut block)?;
        for (index, (mut samples, out)) in block.into_iter().zip(out).enumerate() {
            // Resampling may make a piece a sample longer or shorter, which must not shift the next.
            let (count, latest) = self.given[index];
            let due =
                self.joined.samples_before(stored.end, self.channels[index]).saturating_sub(count);
            samples.resize(if has_more { samples.len().min(due) } else { due }, latest);
            self.given[index] = (count + samples.len(), samples.last().copied().unwrap_or(latest));
            out.append(&mut samples);
        }
        if has_more {
            self.reader = Some(reader);
        } else {
            self.part += 1;
        }
        Ok(true)
    }
}
