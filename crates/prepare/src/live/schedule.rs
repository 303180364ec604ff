//! Which samples to measure next. That depends only on how many have come, and never on the pieces
//! that they came in.

use std::collections::VecDeque;
use std::ops::Range;

use dsp_core::{Annotation, Sound, SoundFinder, Windower};

use super::reach::{BEAT_SLACK, BEAT_TICK, LATEST_CUE, Reach, Unit};
use crate::{Error, Events, Windows};

/// What is wanted of an excerpt. Times count from the start of its stretch.
pub(super) enum Wanted {
    /// This window of it, once it is cleaned.
    Window(Range<f64>),
    /// All of it, which lasts for this span.
    Clip(Range<f64>),
    /// The beats within these times.
    Beats(Range<f64>),
    /// The window around this cue.
    Cue(Annotation),
    /// Nothing, since this window of a cue starts before the stretch does.
    Broken(Range<f64>),
    /// Nothing, since this sound has no pitch.
    Noise(Range<f64>),
}

pub(super) struct Excerpt {
    pub(super) samples: Range<usize>,
    pub(super) wanted: Wanted,
}

/// Gives the excerpts of one unbroken stretch.
#[derive(Debug)]
pub(super) struct Schedule {
    reach: Reach,
    rate: f64,
    /// An excerpt starts at a multiple of this, so that resampling it gives the whole stretch's instants.
    period: usize,
    /// The number of windows or ticks so far.
    count: u64,
    has_ended: bool,
    finder: Option<SoundFinder>,
    sounds: VecDeque<Sound>,
    /// The cues whose windows are not yet complete, in time order.
    pub(super) cues: VecDeque<Annotation>,
    /// Whether the stretch starts the signal, and whether it ends it. As in a file, a cue's window may overrun those.
    pub(super) is_first: bool,
    pub(super) is_last: bool,
    /// The samples that could be measured when it was last asked.
    available: usize,
}

impl Schedule {
    pub(super) fn new(reach: &Reach, rate: f64, period: usize) -> Result<Self, Error> {
        let finder = match reach.unit {
            Unit::Utterances(longest) => Some(SoundFinder::new(rate, longest)?),
            _ => None,
        };
        let sounds = VecDeque::new();
        Ok(Self {
            reach: reach.clone(),
            rate,
            period,
            count: 0,
            has_ended: false,
            finder,
            sounds,
            cues: VecDeque::new(),
            is_first: false,
            is_last: false,
            available: 0,
        })
    }

    /// Takes the first channel's next samples.
    pub(super) fn hear(&mut self, samples: &[f64]) {
        let mut found = Vec::new();
        if let Some(finder) = &mut self.finder {
            finder.push(samples, &mut found);
        }
        self.sounds.extend(found);
    }

    /// No more samples will come, so nothing need wait for them.
    pub(super) fn end(&mut self) {
        self.has_ended = true;
        let mut found = Vec::new();
        if let Some(finder) = &mut self.finder {
            finder.finish(&mut found);
        }
        self.sounds.extend(found);
    }

    /// The next excerpt that lies within the first `available` samples, if there is one.
    pub(super) fn next(&mut self, available: usize) -> Option<Excerpt> {
        self.available = available;
        let excerpt = match &self.reach.unit {
            Unit::Cues(events) => {
                let excerpt = self.around(self.cues.front()?, events)?;
                self.cues.pop_front();
                excerpt
            }
            Unit::Windows(windows) => self.window(windows, available)?,
            Unit::Clips(windows) => {
                let clip = self.clip(self.span_of(windows));
                if clip.samples.end > available {
                    return None;
                }
                clip
            }
            Unit::Beats => self.beats(available)?,
            Unit::Utterances(_) => match self.sounds.pop_front()? {
                sound if sound.has_pitch => self.clip(sound.span),
                sound => Excerpt { samples: 0..0, wanted: Wanted::Noise(sound.span) },
            },
        };
        self.count += 1;
        Some(excerpt)
    }

    /// The position of the first sample that a later excerpt could have.
    pub(super) fn first_needed(&self) -> usize {
        match &self.reach.unit {
            Unit::Windows(windows) | Unit::Clips(windows) => {
                self.start_for(self.span_of(windows).start)
            }
            Unit::Beats => self.start_for(self.beat_times().start),
            Unit::Cues(events) => {
                let latest_to_come = self.available as f64 / self.rate - LATEST_CUE;
                let earliest =
                    self.cues.front().map_or(latest_to_come, |cue| cue.onset.min(latest_to_come));
                self.start_for(earliest - events.before)
            }
            Unit::Utterances(_) => self.finder.as_ref().map_or(0, SoundFinder::first_needed),
        }
    }

    fn span_of(&self, windows: &Windows) -> Range<f64> {
        let start = self.count as f64 * windows.step();
        start..start + windows.seconds
    }

    /// Where an excerpt starts if the first thing wanted of it is at `time`.
    fn start_for(&self, time: f64) -> usize {
        ((time - self.reach.behind) * self.rate) as usize / self.period * self.period
    }

    fn samples_up_to(&self, time: f64) -> usize {
        ((time - Windower::SLACK) * self.rate).ceil() as usize
    }

    fn window(&self, windows: &Windows, available: usize) -> Option<Excerpt> {
        let span = self.span_of(windows);
        let end = self.samples_up_to(span.end + self.reach.ahead);
        let needed = if self.has_ended { self.samples_up_to(span.end) } else { end };
        let samples = self.start_for(span.start)..end.min(available);
        (needed <= available).then_some(Excerpt { samples, wanted: Wanted::Window(span) })
    }

    fn around(&self, cue: &Annotation, events: &Events) -> Option<Excerpt> {
        let span = cue.onset - events.before..cue.onset + events.after;
        let half_sample = 0.5 / self.rate;
        if span.start < -half_sample && !self.is_first {
            return Some(Excerpt { samples: 0..0, wanted: Wanted::Broken(span) });
        }
        let end = self.samples_up_to(span.end + self.reach.ahead);
        let needed = match (self.has_ended, self.is_last) {
            (false, _) => end,
            (true, false) => self.samples_up_to(span.end - half_sample),
            (true, true) => self.samples_up_to(span.start.max(cue.onset)) + 1,
        };
        let samples = self.start_for(span.start)..end.min(self.available);
        (needed <= self.available).then(|| Excerpt { samples, wanted: Wanted::Cue(cue.clone()) })
    }

    fn clip(&self, span: Range<f64>) -> Excerpt {
        let [start, end] = [span.start, span.end].map(|time| (time * self.rate).round() as usize);
        Excerpt { samples: start..end, wanted: Wanted::Clip(span) }
    }

    fn beat_times(&self) -> Range<f64> {
        let start = self.count as f64 * BEAT_TICK;
        start - BEAT_SLACK..start + BEAT_TICK
    }

    fn beats(&self, available: usize) -> Option<Excerpt> {
        let times = self.beat_times();
        let end = self.samples_up_to(times.end + self.reach.ahead);
        let needed =
            if self.has_ended { self.samples_up_to(times.start + BEAT_SLACK) + 1 } else { end };
        let samples = self.start_for(times.start)..end.min(available);
        (needed <= available).then_some(Excerpt { samples, wanted: Wanted::Beats(times) })
    }
}
