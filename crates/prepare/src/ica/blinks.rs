//! The components that hold blinks.
//!
//! Correlation with a channel near the eyes is not enough: without blinks, that channel correlates with
//! the brain's activity beneath it. So a component must also have the shape and the spread of blinks.

use dsp_core::statistics::centred;
use dsp_core::{ChannelInfo, Error as SignalError, Filter, dot};
use learn_core::{Categories, Training, list, matrix};
use ndarray::Array2;
use rayon::prelude::*;
use reduce::Ica;

use super::decomposition::{Component, Decomposition, Verdict};
use super::excerpts::{Excerpts, Stretches};
use super::eyes::{Eyes, of_the_head};
use super::in_step;
use crate::Error;
use crate::electrode::{Electrode, is_eog};

/// With fewer channels, the brain's activity would go out with the blinks.
const LEAST_CHANNELS: usize = 3;
/// In less time, in seconds, chance gives a component the shape of blinks.
const LEAST_SECONDS: f64 = 10.0;
/// Blinks lie below this many Hz. MNE compares components with the EOG up to here too.
const BLINK_HZ: f64 = 10.0;
/// A slower signal, in Hz, shows too little of a blink's shape.
const LEAST_RATE: f64 = 40.0;
/// More components take much longer, and do not change one as large as the blinks'.
const MOST_COMPONENTS: usize = 64;
/// FastICA stops once no component turns by more than 2.5° in an update. Blinks settle long before
/// that, and further updates only shuffle the components that are much like noise.
const TOLERANCE: f64 = 1e-3;
/// With too few samples for each weight, ICA splits the blinks, and makes up components that are single
/// bumps. This is the usual rule of thumb for EEG.
const SAMPLES_PER_WEIGHT: usize = 20;
/// Few components are still fitted on this many samples, so that rare blinks are among them.
const LEAST_FITTED_SAMPLES: usize = 10_000;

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

pub(super) fn decompose(
    eye_names: &[String],
    threshold: f64,
    stretches: Stretches<'_>,
) -> Result<Decomposition, Error> {
    let positions = of_the_head(stretches.channels);
    let channels = Vec::from_iter(positions.iter().map(|&at| stretches.channels[at].clone()));
    if channels.len() < LEAST_CHANNELS || channels[0].rate < LEAST_RATE {
        return Ok(Decomposition::impossible(&format!(
            "it needs {LEAST_CHANNELS} channels of EEG or EOG, at one rate of {LEAST_RATE} Hz or more"
        )));
    }
    let Some(eyes) = Eyes::among(&channels, eye_names)? else {
        return Ok(Decomposition::impossible(
            "no channel is an EOG or a frontal electrode; list any that are near the eyes under `eyes`",
        ));
    };
    let excerpts = Excerpts::of(stretches, &positions, channels[0].rate)?;
    if (excerpts.len() as f64) < LEAST_SECONDS * excerpts.rate {
        return Ok(Decomposition::impossible(&format!("it needs {LEAST_SECONDS} s of signal")));
    }
    let varies = |samples: &&Vec<f64>| samples.iter().any(|&sample| sample != 0.0);
    if excerpts.channels.iter().filter(varies).count() < LEAST_CHANNELS {
        return Ok(Decomposition::impossible("too many channels are flat"));
    }

    let (mut components, converged) = separate(&excerpts)?;
    let judge = Judge::new(&channels, &excerpts, &eyes, threshold)?;
    components.par_iter_mut().try_for_each(|component| judge.judge(component))?;
    // A recording without blinks is left just as it is.
    if !components.iter().any(|component| component.verdict == Verdict::Blinks) {
        for glances in components.iter_mut().filter(|each| each.verdict == Verdict::EyeMovements) {
            glances.verdict = Verdict::UnlikeBlinks;
        }
    }
    let name = |&position: &usize| channels[position].name.clone();
    let mut found = Decomposition {
        components,
        channels: channels.iter().map(|channel| channel.name.clone()).collect(),
        guides: eyes.positions().unwrap_or_default().iter().map(name).collect(),
        rate: excerpts.rate,
        converged,
        note: String::new(),
        positions,
        means: None,
    };
    found.note = note(&found);
    Ok(found)
}

/// The components with their activities, and whether the search for them converged.
fn separate(excerpts: &Excerpts) -> Result<(Vec<Component>, bool), Error> {
    let Excerpts { channels, .. } = excerpts;
    // At one size, channels count alike whatever their units and gains.
    let size = |samples: &Vec<f64>| (dot(samples, samples) / samples.len() as f64).sqrt();
    let scales =
        Vec::from_iter(channels.iter().map(size).map(|size| if size > 0.0 { size } else { 1.0 }));
    let length = excerpts.len();
    let count = (length / SAMPLES_PER_WEIGHT).isqrt().min(MOST_COMPONENTS).min(channels.len());
    // Neighbouring samples are much alike, so every other one tells nearly as much.
    let fitted = (SAMPLES_PER_WEIGHT * count * count / 2).max(LEAST_FITTED_SAMPLES).min(length);
    let mut rows = Array2::zeros((fitted, channels.len()));
    for (index, mut row) in rows.rows_mut().into_iter().enumerate() {
        let sample = (index as u64 * length as u64 / fitted as u64) as usize;
        for ((value, samples), scale) in row.iter_mut().zip(channels).zip(&scales) {
            *value = samples[sample] / scale;
        }
    }
    let ica = Ica { components: Some(count), tolerance: TOLERANCE, ..Ica::default() };
    // Sorting thousands of empty labels is slow, since comparing with an empty text is.
    let training = Training::new(rows, &Categories::new(vec!["sample"; fitted]))?;
    let unmixing = ica.fit_in_single_precision(&training)?;
    let mut components = Component::all_of(&unmixing, &scales);
    components.par_iter_mut().for_each(|component| {
        component.activity = in_step::mixed(&component.weights, channels);
    });
    Ok((components, unmixing.converged()))
}

fn note(found: &Decomposition) -> String {
    let has_glances = found.removed().any(|(_, each)| each.verdict == Verdict::EyeMovements);
    let what = if has_glances { "blinks and eye movements, seen in" } else { "blinks, seen in" };
    let by_shape = "no channel is known to be near the eyes, so it went by shape alone; list those \
                    that are under `eyes`";
    match (found.describe_removal(what), &found.guides[..]) {
        (Some(removal), []) => format!("{removal}; {by_shape}"),
        (Some(removal), _) => removal,
        (None, []) => format!("`ica` found no blinks, and removed nothing; {by_shape}"),
        (None, guides) => format!("`ica` found no blinks in {}, and removed nothing", list(guides)),
    }
}

struct Judge<'a> {
    channels: &'a [ChannelInfo],
    eyes: &'a Eyes,
    threshold: f64,
    rate: f64,
    low_pass: Filter,
    /// The position and the [slow waves](slow_waves) of each channel that may be near the eyes.
    guides: Vec<(usize, Vec<f64>)>,
}

/// What `low_pass` leaves of `samples`, with a mean of 0 and a sum of squares of 1.
fn slow_waves(samples: &[f64], low_pass: &Filter) -> Result<Vec<f64>, SignalError> {
    let mut waves = centred(&low_pass.zero_phase(samples)?);
    let factor = dot(&waves, &waves).sqrt().max(f64::MIN_POSITIVE).recip();
    waves.iter_mut().for_each(|sample| *sample *= factor);
    Ok(waves)
}

impl<'a> Judge<'a> {
    fn new(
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

    fn judge(&self, component: &mut Component) -> Result<(), SignalError> {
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
            let jumps = self.are_eye_movements(&waves, &component.pattern, self.guides[best].0);
            if jumps { Verdict::EyeMovements } else { Verdict::UnlikeBlinks }
        } else if pulse_seconds(&component.activity, self.rate) < LEAST_PULSE_SECONDS {
            Verdict::TooBrief
        } else {
            self.judge_spread(&component.pattern)
        };
        Ok(())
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

    /// Whether a component jumps, and is largest in the EOG at the position `guide`. No rhythm of the
    /// brain is. At a frontal electrode, eye movements could not be told from such a rhythm's bursts.
    fn are_eye_movements(&self, waves: &[f64], pattern: &[f64], guide: usize) -> bool {
        let fourth_powers: f64 = waves.iter().map(|sample| sample.powi(4)).sum();
        is_eog(&self.channels[guide])
            && fourth_powers * waves.len() as f64 - 3.0 >= LEAST_KURTOSIS
            && pattern[guide].abs() >= LEAST_SHARE_AT_EYES * self.largest_beside(guide, pattern)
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
