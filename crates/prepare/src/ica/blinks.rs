//! The search for blinks: from a recording's stretches to its judged components.

use dsp_core::{ChannelInfo, Filter, dot};
use learn_core::{Categories, Training, list};
use ndarray::Array2;
use rayon::prelude::*;
use reduce::Ica;

use super::decomposition::{Component, Decomposition, Verdict};
use super::excerpts::{Excerpts, Stretches};
use super::eyes::{Eyes, of_the_head};
use super::in_step;
use super::judge::{BLINK_HZ, Judge};
use crate::Error;
use crate::electrode::is_eog;

/// With fewer channels, the brain's activity would go out with the blinks.
const LEAST_CHANNELS: usize = 3;
/// Every channel of EEG must keep this share of its power above the blinks' band.
const LEAST_KEPT: f64 = 0.1;
/// In less time, in seconds, chance gives a component the shape of blinks.
const LEAST_SECONDS: f64 = 10.0;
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
    Judge::new(&channels, &excerpts, &eyes, threshold)?.judge_all(&mut components)?;
    let emptied = emptied_channel(&components, &channels, &excerpts)?;
    if emptied.is_some() {
        for component in components.iter_mut().filter(|component| component.verdict.removes()) {
            component.verdict = Verdict::Inseparable;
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
    found.note = match emptied {
        Some(name) => format!(
            "`ica` removed nothing, since these channels are too few to tell blinks from the EEG of {name}"
        ),
        None => note(&found),
    };
    Ok(found)
}

/// The name of a channel of EEG that would lose nearly all its fast activity with the marked components.
fn emptied_channel<'a>(
    components: &[Component],
    channels: &'a [ChannelInfo],
    excerpts: &Excerpts,
) -> Result<Option<&'a str>, Error> {
    let high_pass = Filter::butterworth(4, Some(BLINK_HZ), None, excerpts.rate)?;
    let power = |samples: &[f64]| dot(samples, samples);
    for (position, (channel, samples)) in channels.iter().zip(&excerpts.channels).enumerate() {
        let mut left = samples.clone();
        for component in components.iter().filter(|component| component.verdict.removes()) {
            for (sample, activity) in left.iter_mut().zip(&component.activity) {
                *sample -= component.pattern[position] * activity;
            }
        }
        // Filtering is slow, and a channel that keeps half of all its power is in no danger.
        if is_eog(channel) || 2.0 * power(&left) >= power(samples) {
            continue;
        }
        if power(&high_pass.zero_phase(&left)?)
            < LEAST_KEPT * power(&high_pass.zero_phase(samples)?)
        {
            return Ok(Some(&channel.name));
        }
    }
    Ok(None)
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
    let by_shape = "no channel is known to be near the eyes, so it went by shape alone; list any \
                    such under `eyes`";
    match (found.describe_removal(what), &found.guides[..]) {
        (Some(removal), []) => format!("{removal}; {by_shape}"),
        (Some(removal), _) => removal,
        (None, []) => format!("`ica` found no blinks, and removed nothing; {by_shape}"),
        (None, guides) => format!("`ica` found no blinks in {}, and removed nothing", list(guides)),
    }
}
