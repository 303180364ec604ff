//! Telling the components that hold blinks from the rest.
//!
//! Correlation with a channel near the eyes is not enough: without blinks, that channel correlates with
//! the brain's activity beneath it. So a component must also have the shape and the spread of blinks.

use dsp_core::statistics::centred;
use dsp_core::{ChannelInfo, Error as SignalError, Filter, dot};
use learn_core::matrix;
use rayon::prelude::*;

use super::decomposition::{Component, Verdict};
use super::excerpts::Excerpts;
use super::eyes::Eyes;
use crate::electrode::{Electrode, is_eog};

/// Blinks lie below this many Hz. MNE compares components with the EOG up to here too.
pub(super) const BLINK_HZ: f64 = 10.0;
/// The least skewness of blinks. That of noise in this band is 0, give or take 0.2 in ten seconds.
const LEAST_SKEWNESS: f64 = 0.75;
/// The least skewness where no channel is known to be near the eyes, so that shape must do alone.
const LEAST_SKEWNESS_ALONE: f64 = 1.5;
/// A blink stays above half its height for longer than this many seconds. A QRS complex does not.
const LEAST_PULSE_SECONDS: f64 = 0.06;
/// Near the eyes, blinks have at least this share of their largest size elsewhere.
const LEAST_SHARE_AT_EYES: f64 = 0.8;
/// Blinks reach a second electrode with at least this share of their size in the first.
const LEAST_SPREAD: f64 = 0.1;
/// The least excess kurtosis of the eyes' jumps. That of noise is 0, give or take 0.4 in ten seconds.
const LEAST_KURTOSIS: f64 = 2.0;
/// This many seconds after a jump, the eyes are still there. Theta and alpha have swung the other way.
const HOLD_SECONDS: f64 = 0.06;

pub(super) struct Judge<'a> {
    channels: &'a [ChannelInfo],
    eyes: &'a Eyes,
    threshold: f64,
    rate: f64,
    low_pass: Filter,
    /// The position and the [slow waves](slow_waves) of each channel that may be near the eyes.
    guides: Vec<(usize, Vec<f64>)>,
}

/// What a component's slow waves are like.
struct Traits {
    /// The absolute correlation with each guide.
    correlations: Vec<f64>,
    /// Whether they come in jumps, and not in bursts of a rhythm.
    jumps: bool,
}

/// What `low_pass` leaves of `samples`, with a mean of 0 and a sum of squares of 1.
fn slow_waves(samples: &[f64], low_pass: &Filter) -> Result<Vec<f64>, SignalError> {
    let mut waves = centred(&low_pass.zero_phase(samples)?);
    let factor = dot(&waves, &waves).sqrt().max(f64::MIN_POSITIVE).recip();
    waves.iter_mut().for_each(|sample| *sample *= factor);
    Ok(waves)
}

impl<'a> Judge<'a> {
    pub(super) fn new(
        channels: &'a [ChannelInfo],
        excerpts: &Excerpts,
        eyes: &'a Eyes,
        threshold: f64,
    ) -> Result<Self, SignalError> {
        let low_pass = Filter::butterworth(2, None, Some(BLINK_HZ), excerpts.rate)?;
        let positions = eyes.positions().map_or_else(|| (0..channels.len()).collect(), Vec::from);
        let guide = |at: usize| Ok((at, slow_waves(&excerpts.channels[at], &low_pass)?));
        let guides = positions.into_iter().map(guide).collect::<Result<_, SignalError>>()?;
        Ok(Self { channels, eyes, threshold, rate: excerpts.rate, low_pass, guides })
    }

    /// Gives each component its verdict.
    pub(super) fn judge_all(&self, components: &mut [Component]) -> Result<(), SignalError> {
        let traits = components.par_iter_mut().map(|component| self.judge(component));
        let traits = traits.collect::<Result<Vec<_>, _>>()?;
        self.mark_eye_movements(components, &traits);
        Ok(())
    }

    /// Decides whether a component holds blinks.
    fn judge(&self, component: &mut Component) -> Result<Traits, SignalError> {
        let waves = slow_waves(&component.activity, &self.low_pass)?;
        let correlations =
            Vec::from_iter(self.guides.iter().map(|(_, guide)| dot(&waves, guide).abs()));
        let best = matrix::argmax(correlations.iter().copied());
        let cubes: f64 = waves.iter().map(|sample| sample.powi(3)).sum();
        let skewness = cubes.abs() * (waves.len() as f64).sqrt();
        // Where shape must do alone, the threshold is for the share of a channel's variance.
        let (threshold, least_skewness) = match self.eyes {
            Eyes::Any => (self.threshold.sqrt(), LEAST_SKEWNESS_ALONE),
            _ => (self.threshold, LEAST_SKEWNESS),
        };

        component.nearest.clone_from(&self.channels[self.guides[best].0].name);
        component.correlation = correlations[best];
        component.skewness = Some(skewness);
        component.verdict = if component.correlation < threshold {
            Verdict::Unrelated
        } else if skewness < least_skewness || self.misses_forehead(&correlations) {
            Verdict::UnlikeBlinks
        } else if pulse_seconds(&component.activity, self.rate) < LEAST_PULSE_SECONDS {
            Verdict::TooBrief
        } else {
            self.judge_spread(&component.pattern)
        };
        let fourth_powers: f64 = waves.iter().map(|sample| sample.powi(4)).sum();
        let kurtosis = fourth_powers * waves.len() as f64 - 3.0;
        let holds = dot(&waves, &waves[(HOLD_SECONDS * self.rate).round() as usize..]) > 0.0;
        Ok(Traits { correlations, jumps: kurtosis >= LEAST_KURTOSIS && holds })
    }

    /// Whether there are working electrodes on the forehead, and none follows the component that has these
    /// `correlations` with the guides. An EOG alone also sees glances to one side, and twitches of the cheek.
    fn misses_forehead(&self, correlations: &[f64]) -> bool {
        let mut best = None::<f64>;
        for (&(position, _), &correlation) in self.guides.iter().zip(correlations) {
            let electrode = Electrode::named(&self.channels[position].name);
            if electrode.is_some_and(Electrode::is_on_forehead) && correlation > 0.0 {
                best = Some(correlation.max(best.unwrap_or(0.0)));
            }
        }
        best.is_some_and(|best| best < self.threshold)
    }

    /// Beside blinks, marks the components that jump, follow an EOG and are largest in it. No rhythm of the
    /// brain is. At a frontal electrode, eye movements could not be told from such a rhythm's bursts.
    fn mark_eye_movements(&self, components: &mut [Component], traits: &[Traits]) {
        let all = components.iter().zip(traits);
        let of_blinks = Vec::from_iter(all.filter_map(|(component, traits)| {
            (component.verdict == Verdict::Blinks).then_some(traits)
        }));
        // A recording without blinks is left just as it is.
        if of_blinks.is_empty() {
            return;
        }
        for (guide, &(eog, _)) in self.guides.iter().enumerate() {
            if !is_eog(&self.channels[eog]) {
                continue;
            }
            // Large blinks would hide the rest, so the correlation is with what they leave of the EOG.
            let taken: f64 =
                of_blinks.iter().map(|blinks| blinks.correlations[guide].powi(2)).sum();
            let least_correlation = self.threshold * (1.0 - taken).max(0.0).sqrt();
            for (component, traits) in components.iter_mut().zip(traits) {
                let Component { verdict, pattern, .. } = component;
                if matches!(verdict, Verdict::Unrelated | Verdict::UnlikeBlinks)
                    && traits.correlations[guide] >= least_correlation
                    && traits.jumps
                    && pattern[eog].abs() >= LEAST_SHARE_AT_EYES * self.largest_beside(eog, pattern)
                {
                    *verdict = Verdict::EyeMovements;
                }
            }
        }
    }

    /// The largest size in any other channel than `position`. Sizes compare only within one unit.
    fn largest_beside(&self, position: usize, pattern: &[f64]) -> f64 {
        let unit = &self.channels[position].unit;
        let others =
            (0..pattern.len()).filter(|&at| at != position && self.channels[at].unit == *unit);
        others.map(|at| pattern[at].abs()).fold(0.0, f64::max)
    }

    fn judge_spread(&self, pattern: &[f64]) -> Verdict {
        let sizes = self.guides.iter().map(|&(position, _)| pattern[position].abs());
        let (eye, _) = self.guides[matrix::argmax(sizes)];
        let elsewhere = self.largest_beside(eye, pattern);
        let at_eye = pattern[eye].abs();
        if matches!(self.eyes, Eyes::Listed(_)) {
            Verdict::Blinks
        } else if at_eye < LEAST_SHARE_AT_EYES * elsewhere {
            Verdict::Elsewhere
        } else if elsewhere < LEAST_SPREAD * at_eye && !is_eog(&self.channels[eye]) {
            Verdict::OneElectrode
        } else {
            Verdict::Blinks
        }
    }
}

/// How long the typical pulse stays above half its height.
///
/// The sum of x(t)² x(t + lag) averages the signal around its largest values. Whatever swings both
/// ways adds nothing to it, so no pulse has to be picked out.
fn pulse_seconds(samples: &[f64], rate: f64) -> f64 {
    let squares = Vec::from_iter(samples.iter().map(|sample| sample * sample));
    let peak = dot(&squares, samples);
    let height = |lag: usize| {
        (dot(&squares, &samples[lag..]) + dot(&squares[lag..], samples)) / (2.0 * peak)
    };
    let mut above = 1.0;
    for lag in 1..rate as usize {
        let next = height(lag);
        if next < 0.5 {
            return 2.0 * (lag as f64 - (0.5 - next) / (above - next)) / rate;
        }
        above = next;
    }
    f64::INFINITY
}
