//! How much of the past and of the future a plan is given when it runs live.

use dsp_core::SoundFinder;
use serde::Serialize;

use crate::{Anchor, Cleaning, Context, Cutting, Error, Events, Plan, Segmenting, Windows};

/// A filter looks ahead until the signal's end has faded to this share, or for this many seconds.
const FADED_AHEAD: f64 = 0.01;
const MOST_AHEAD: f64 = 5.0;
/// An evoked potential is tiny beside the drift that is filtered out, so a cue's epoch waits for this share.
const FADED_AFTER_CUE: f64 = 0.002;
/// A filter looks back until the start has faded to this share.
const FADED_BEHIND: f64 = 1e-6;
/// Resampling looks this many working samples ahead, and this many back.
const RESAMPLING_SAMPLES: [f64; 2] = [32.0, 512.0];
/// What a step would learn from a whole recording, it learns from this many windows' steps,
const RECENT_STEPS: f64 = 100.0;
/// which are kept between these seconds. Beats get the most.
const RECENT_SECONDS: [f64; 2] = [30.0, 300.0];
/// A cue's window is put on whole samples, which moves its edges by less than this many.
const ROUNDING_SAMPLES: f64 = 2.0;
/// A cue may be given up to this many seconds after its time.
pub(super) const LATEST_CUE: f64 = 10.0;
/// Beats are sought this often, in seconds.
pub(super) const BEAT_TICK: f64 = 0.5;
/// A beat is judged once this many seconds have followed it, which nearly always hold the next.
const BEAT_AHEAD: f64 = 2.3;
/// A beat is still given if it is first seen this many seconds late.
pub(super) const BEAT_SLACK: f64 = 0.1;

/// How long a decision waits for more signal.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Delay {
    /// What each decision is of: `window`, `epoch`, `beat` or `utterance`.
    pub unit: &'static str,
    /// The most seconds of signal that must follow it. A channel that holds one value can add up to a
    /// second, until it moves or proves stuck.
    pub seconds: f64,
    /// The seconds from one window to the next.
    pub step: Option<f64>,
}

/// What a live signal is cut into.
#[derive(Debug, Clone)]
pub(super) enum Unit {
    /// Windows of the cleaned signal.
    Windows(Windows),
    /// Windows that are each cleaned alone.
    Clips(Windows),
    Beats,
    /// A window around each cue.
    Cues(Events),
    /// The signal is cut into utterances of at most this many seconds.
    Utterances(f64),
}

/// The seconds that are cleaned together with each segment.
#[derive(Debug, Clone)]
pub(super) struct Reach {
    pub(super) unit: Unit,
    pub(super) behind: f64,
    pub(super) ahead: f64,
}

fn refusal<T>(step: &'static str, need: &'static str) -> Result<T, Error> {
    Err(Error::NotLive { step, need })
}

impl Plan {
    /// How long each decision waits when a signal at `rate` is cut as it comes. Fails if some step
    /// cannot run so.
    pub fn delay(&self, rate: f64) -> Result<Delay, Error> {
        let Reach { unit, ahead, .. } = self.reach(rate)?;
        let [_, later_rows] = self.rolling_reach();
        let (unit, seconds, step) = match unit {
            Unit::Windows(windows) | Unit::Clips(windows) => (
                "window",
                ahead + (later_rows / windows.step()).ceil() * windows.step(),
                Some(windows.step()),
            ),
            Unit::Beats => ("beat", ahead + BEAT_TICK + BEAT_SLACK + later_rows, None),
            Unit::Cues(_) => ("epoch", ahead + later_rows, None),
            Unit::Utterances(_) => ("utterance", SoundFinder::DELAY, None),
        };
        Ok(Delay { unit, seconds, step })
    }

    /// The seconds before and after a row from which any rolling mean takes other rows.
    pub(super) fn rolling_reach(&self) -> [f64; 2] {
        let mut reach = [0.0f64; 2];
        for context in &self.context {
            if let Context::Rolling(rolling) = context {
                reach = [reach[0].max(rolling.before), reach[1].max(rolling.after)];
            }
        }
        reach
    }

    pub(super) fn reach(&self, rate: f64) -> Result<Reach, Error> {
        if self.context.iter().any(|context| matches!(context, Context::Recording(_))) {
            return refusal("the context `recording`", "all the rows of a recording");
        }
        let alone = |unit| Ok(Reach { unit, behind: 0.0, ahead: 0.0 });
        match &self.cutting {
            Cutting::Segments(Segmenting::Windows(windows)) => {
                self.reach_of_cleaning(Unit::Windows(windows.clone()), windows.step(), rate)
            }
            Cutting::Segments(Segmenting::Events(events)) if events.around == Anchor::Beats => {
                self.check_has_no_ica()?;
                let behind = RECENT_SECONDS[1].max(events.before);
                Ok(Reach { unit: Unit::Beats, behind, ahead: BEAT_AHEAD.max(events.after) })
            }
            Cutting::Segments(Segmenting::Events(events)) => {
                let reach = self.reach_of_cleaning(
                    Unit::Cues(events.clone()),
                    events.before + events.after,
                    rate,
                )?;
                let rounding = ROUNDING_SAMPLES / self.channels.rate;
                Ok(Reach {
                    behind: reach.behind.max(rounding),
                    ahead: reach.ahead.max(rounding),
                    ..reach
                })
            }
            Cutting::Spans(_) => {
                refusal("cutting where another modality does", "a recording of that")
            }
            Cutting::Timeline(windows) => alone(Unit::Clips(windows.windows_at(rate))),
            Cutting::Utterances(utterances) => alone(Unit::Utterances(utterances.longest)),
            Cutting::Whole => refusal("measuring a recording whole", "its end"),
        }
    }

    fn check_has_no_ica(&self) -> Result<(), Error> {
        if self.cleaning.iter().any(|step| matches!(step, Cleaning::Ica(_))) {
            return refusal("the step `ica`", "a whole recording to find its sources");
        }
        Ok(())
    }

    /// The reach for segments that come about every `interval` seconds.
    fn reach_of_cleaning(&self, unit: Unit, interval: f64, rate: f64) -> Result<Reach, Error> {
        self.check_has_no_ica()?;
        let mut channels = self.channels.named_channels();
        let mut ahead = 0.0f64;
        let mut behind =
            if self.channels.pre_emphasis == 0.0 { 0.0 } else { self.channels.rate.recip() };
        for channel in channels.iter().filter(|channel| channel.rate != rate) {
            ahead = ahead.max(RESAMPLING_SAMPLES[0] / channel.rate);
            behind = behind.max(RESAMPLING_SAMPLES[1] / channel.rate);
        }
        let faded = if matches!(unit, Unit::Cues(_)) { FADED_AFTER_CUE } else { FADED_AHEAD };
        for step in &self.cleaning {
            for (filter, channel) in step.filters(&channels)?.iter().zip(&channels) {
                let Some(filter) = filter else { continue };
                ahead = ahead.max(filter.samples_to_fade(faded) as f64 / channel.rate);
                behind = behind.max(filter.samples_to_fade(FADED_BEHIND) as f64 / channel.rate);
            }
            let is_local = matches!(
                step,
                Cleaning::Filter(_)
                    | Cleaning::Notch(_)
                    | Cleaning::Reference(_)
                    | Cleaning::Bipolar(_)
            );
            if !is_local {
                behind = behind.max(RECENT_STEPS * interval).max(RECENT_SECONDS[0]);
            }
            channels = step.channels_after(&channels)?;
        }

        Ok(Reach { unit, behind: behind.min(RECENT_SECONDS[1]), ahead: ahead.min(MOST_AHEAD) })
    }
}
