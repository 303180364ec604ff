//! A signal that is measured as it comes.
//!
//! Whenever a segment is due, an excerpt around it goes down a file's road: [`Plan::clean`], the same
//! cutting, and the same extractor. The excerpt reaches a bounded way back and ahead, so memory and
//! delay do not grow.

mod reach;
mod schedule;
mod unbroken;
mod watch;

use std::sync::Arc;

use dsp_core::{Annotation, ChannelInfo, Multichannel, Resampler, SegmentExtractor};
pub use reach::Delay;
use unbroken::{Method, Unbroken};
use watch::{Health, Watch};

use crate::mending::LiveMending;
use crate::outline::outline;
use crate::quality::STUCK_SECONDS;
use crate::{Error, Measured, Plan};

/// The signal's level is told from this many seconds at its start.
const OPENING_SECONDS: f64 = 10.0;
/// A rate is resampled as if it were a whole number of these parts of the working rate.
const RATE_PARTS: f64 = 1000.0;

/// Is pushed samples, and gives each row as soon as it can be measured.
pub struct Live {
    method: Method,
    /// The method's rate over the signal's own.
    time_scale: f64,
    mending: LiveMending,
    watch: Watch,
    /// The frames so far.
    frames: usize,
    /// The seconds that were skipped among them.
    skipped: f64,
    /// There is none before the first sample, and during a dropout.
    stretch: Option<Unbroken>,
    /// How many samples of the stretch are surely no dropout.
    trusted: usize,
    /// When the dropout that is under way began.
    lost_since: Option<f64>,
    /// The first samples, until they have been looked at.
    opening: Option<Vec<Vec<f64>>>,
    /// The cues that no stretch has taken yet.
    cues: Vec<Annotation>,
    has_had_cue: bool,

    /// What has not yet been given.
    measured: Measured,
}

impl Plan {
    /// Starts on a signal with these `channels`, which must share a rate. `extractor` was planned for the
    /// [`segment_channels`](Self::segment_channels).
    pub fn live(
        &self,
        channels: &[ChannelInfo],
        extractor: Arc<dyn SegmentExtractor>,
        allow_upsample: bool,
    ) -> Result<Live, Error> {
        let rate = channels.first().map_or(0.0, |first| first.rate);
        let is_valid =
            rate > 0.0 && rate.is_finite() && channels.iter().all(|channel| channel.rate == rate);
        dsp_core::Error::require(
            is_valid,
            "a stream's rate",
            rate,
            "above 0 Hz, and the same in every channel",
        )?;
        let mut measured = Measured::default();
        self.channels.admit(channels, allow_upsample, &mut measured.notes)?;

        let own_rate = rate;
        let rate = if self.cutting.segments().is_some() {
            simplified(rate, self.channels.rate)
        } else {
            rate
        };
        let channels: Arc<[_]> =
            channels.iter().map(|channel| ChannelInfo { rate, ..channel.clone() }).collect();
        let reach = self.reach(rate)?;
        if let reach::Unit::Clips(windows) = &reach.unit {
            windows.check(&channels)?;
        }
        for working in &self.channels.channels {
            Resampler::new(rate, working.rate)?;
        }
        Ok(Live {
            method: Method {
                plan: self.clone(),
                reach,
                extractor,
                channels: channels.clone(),
                rate,
            },
            time_scale: rate / own_rate,
            mending: LiveMending::new(self, &channels),
            watch: Watch::new(channels.len(), rate),
            frames: 0,
            skipped: 0.0,
            stretch: None,
            trusted: 0,
            lost_since: None,
            opening: Some(vec![Vec::new(); channels.len()]),
            cues: Vec::new(),
            has_had_cue: false,

            measured,
        })
    }
}

/// `rate`, or else one within 0.05% that is in a simple ratio to the `working` rate. Resampling by an odd
/// ratio needs blocks of many minutes, and no excerpt could be measured in time.
fn simplified(rate: f64, working: f64) -> f64 {
    let is_simple = |candidate: f64| Resampler::period(working, [candidate]) as f64 <= RATE_PARTS;
    let near = (rate / working * RATE_PARTS).round() * working / RATE_PARTS;
    if !is_simple(rate) && is_simple(near) && rate > working { near } else { rate }
}

impl Live {
    /// Takes as many samples of each channel. NaN marks one that is missing. Gives the rows, the failed
    /// windows and the notes that are new, and once the outline of the start.
    pub fn push(&mut self, block: Vec<Vec<f64>>) -> Result<Measured, Error> {
        let length = block.first().map_or(0, Vec::len);
        let planned = self.method.channels.len();
        if block.len() != planned {
            return Err(Error::ChannelCount { found: block.len(), planned });
        }
        let are_even = block.iter().all(|samples| samples.len() == length);
        dsp_core::Error::require(
            are_even,
            "a block's length",
            length,
            "the same in every channel",
        )?;

        self.follow(Some(&block))?;
        Ok(self.give())
    }

    /// Takes a cue at this many `seconds` from the signal's start, past or to come. The first [push](Self::push)
    /// that finds its window complete measures it. As in a file, a text that is in no class is passed over.
    pub fn cue(&mut self, seconds: f64, text: &str) -> Result<(), Error> {
        let Some(events) = self.method.plan.cutting.cues() else { return Ok(()) };
        dsp_core::Error::require(
            seconds >= 0.0 && seconds.is_finite(),
            "a cue's time",
            seconds,
            "0 s or more",
        )?;
        // In a file, a code has its channel's name before it only if another channel has events too.
        let code = text.rsplit_once('/').map(|(_, code)| code);
        let Some(text) = [text].into_iter().chain(code).find(|text| events.is_marked_by(text))
        else {
            return Ok(());
        };
        self.has_had_cue = true;
        let onset = seconds / self.time_scale;
        if onset < self.now() - reach::LATEST_CUE {
            let cause = format!("its cue came over {} s late", reach::LATEST_CUE);
            self.measured.unmeasured.push((onset - events.before..onset + events.after, cause));
        } else {
            self.cues.push(Annotation { onset, duration: 0.0, text: text.into() });
        }
        Ok(())
    }

    /// Lists the cues that will never be measured.
    fn end_cues(&mut self) {
        let Some(events) = self.method.plan.cutting.cues() else { return };
        for cue in self.cues.drain(..) {
            let window = cue.onset - events.before..cue.onset + events.after;
            self.measured
                .unmeasured
                .push((window, "the signal ended before its window did".into()));
        }
        if !self.has_had_cue {
            let note = "no cue of a known class came, and this model decides only after one; send markers or a trigger channel with the texts that it was trained on, or average repetitions to take any";
            self.measured.notes.push(note.into());
        }
    }

    /// Measures what the `block` completes. `None` stands for an end or a break in the signal.
    fn follow(&mut self, block: Option<&[Vec<f64>]>) -> Result<(), Error> {
        let mut block = self.mending.push(block, &mut self.measured.notes)?;
        let length = block.first().map_or(0, Vec::len);
        // The frames before this one have been given to the stretch, or left out.
        let mut taken = 0;
        for position in 0..length {
            let health = self.watch.judge(&mut block, position);
            self.note_stuck_channels(health);
            if let Health::Lost(frames) = health {
                self.take(&block, taken..position)?;
                self.end_stretch(frames - 1, false)?;
                self.begin_dropout(frames - 1);
                taken = position + 1;
            } else {
                let before = self.stretch()?.length;
                // A long look-ahead has already seen whether a channel proves stuck.
                if health == Health::Good || self.method.reach.ahead >= STUCK_SECONDS {
                    self.trusted = before + position + 1 - taken;
                }
            }
            self.frames += 1;
        }
        self.take(&block, taken..length)
    }

    /// Passes over `seconds` for which no samples came. Nothing is measured across them.
    pub fn skip(&mut self, seconds: f64) -> Result<Measured, Error> {
        dsp_core::Error::require(
            seconds >= 0.0 && seconds.is_finite(),
            "a gap",
            seconds,
            "0 s or more",
        )?;
        self.follow(None)?;
        self.end_stretch(0, false)?;
        self.begin_dropout(0);
        self.skipped += seconds / self.time_scale;
        Ok(self.give())
    }

    /// Gives the rows that were waiting for more signal.
    pub fn finish(mut self) -> Result<Measured, Error> {
        self.follow(None)?;
        let is_whole = self.stretch.as_ref().is_some_and(|stretch| stretch.length == self.frames);
        if let Some(stretch) = &mut self.stretch {
            stretch.schedule.is_last = true;
        }
        self.end_stretch(0, is_whole)?;
        self.end_cues();
        self.end_dropout();
        self.look_at_opening()?;
        Ok(self.give())
    }

    fn now(&self) -> f64 {
        self.frames as f64 / self.method.rate + self.skipped
    }

    /// The stretch that is under way, or else a new one.
    fn stretch(&mut self) -> Result<&mut Unbroken, Error> {
        self.end_dropout();
        let now = self.now();
        Ok(match &mut self.stretch {
            Some(stretch) => stretch,
            none => none.insert(Unbroken::new(now, &self.method)?),
        })
    }

    fn take(&mut self, block: &[Vec<f64>], frames: std::ops::Range<usize>) -> Result<(), Error> {
        let Some(stretch) = &mut self.stretch else { return Ok(()) };
        self.cues.drain(..).for_each(|cue| stretch.expect(cue));
        stretch.push(block, frames.clone());
        stretch.advance(self.trusted, &self.method, &mut self.measured)?;

        let Some(opening) = &mut self.opening else { return Ok(()) };
        let enough = (OPENING_SECONDS * self.method.rate) as usize;
        for (kept, samples) in opening.iter_mut().zip(block) {
            kept.extend(samples[frames.clone()].iter().take(enough - kept.len()));
        }
        if opening[0].len() == enough {
            self.look_at_opening()?;
        }
        Ok(())
    }

    fn look_at_opening(&mut self) -> Result<(), Error> {
        let Some(opening) = self.opening.take().filter(|channels| !channels[0].is_empty()) else {
            return Ok(());
        };
        self.measured.outline =
            outline(&Multichannel::held(self.method.channels.clone(), opening)?)?;
        Ok(())
    }

    /// The last `spoilt` samples of the stretch are part of a dropout.
    fn end_stretch(&mut self, spoilt: usize, is_whole: bool) -> Result<(), Error> {
        let Some(stretch) = self.stretch.take() else { return Ok(()) };
        self.trusted = 0;
        let length = stretch.length.saturating_sub(spoilt);
        self.cues.extend(stretch.finish(length, is_whole, &self.method, &mut self.measured)?);
        Ok(())
    }

    /// Begins a dropout that started `earlier` frames ago.
    fn begin_dropout(&mut self, earlier: usize) {
        let since = self.now() - earlier as f64 / self.method.rate;
        self.lost_since.get_or_insert(since);
    }

    /// A channel that sticks is named at once, since it may never move again.
    fn note_stuck_channels(&mut self, health: Health) {
        let names =
            Vec::from_iter(self.watch.newly_stuck().map(|at| &self.method.channels[at].name));
        if names.is_empty() {
            return;
        }
        let effect = match health {
            Health::Lost(_) => "nothing is decided until the signal returns",
            _ => "the decisions do not wait for it",
        };
        let time = self.now() * self.time_scale;
        self.measured
            .notes
            .push(format!("flat or railed at {time:.1} s: {}; {effect}", learn_core::list(names)));
    }

    /// What has not yet been given, with its times on the signal's own clock.
    fn give(&mut self) -> Measured {
        let mut measured = std::mem::take(&mut self.measured);

        let spans = measured.rows.iter_mut().filter_map(|row| row.span.as_mut());
        for span in spans.chain(measured.unmeasured.iter_mut().map(|(span, _)| span)) {
            *span = span.start * self.time_scale..span.end * self.time_scale;
        }
        for time in measured.rows.iter_mut().filter_map(|row| row.time.as_mut()) {
            *time *= self.time_scale;
        }
        measured
    }

    fn end_dropout(&mut self) {
        if let Some(since) = self.lost_since.take() {
            let cause = "the signal is missing, flat or railed".into();
            self.measured.unmeasured.push((since..self.now(), cause));
        }
    }
}

impl std::fmt::Debug for Live {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Live").field("seconds", &self.now()).finish_non_exhaustive()
    }
}
