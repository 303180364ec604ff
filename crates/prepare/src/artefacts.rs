//! Removing what a reference channel shows, by independent component analysis.

use dsp_core::{Signal, Source};
use learn_core::{Fit, Training, Transform};
use ndarray::Array2;
use reduce::Ica;

use crate::statistics::correlation;
use crate::{Error, Stretch};

/// The sources are found from at most this many evenly spaced samples.
const FITTED_SAMPLES: usize = 60_000;
const BLOCK: usize = 8192;

pub(crate) fn remove(stretch: &mut Stretch, reference: &str, threshold: f64) -> Result<(), Error> {
    use dsp_core::Error as Setting;
    Setting::require(
        threshold > 0.0 && threshold <= 1.0,
        "threshold",
        threshold,
        "above 0 and at most 1",
    )?;
    let position = stretch.names.iter().position(|name| name.eq_ignore_ascii_case(reference));
    Setting::require(
        position.is_some(),
        "reference",
        format_args!("`{reference}`"),
        format_args!("one of {}", stretch.names.join(", ")),
    )?;
    Setting::require(
        stretch.signals.len() > 2,
        "the number of channels",
        stretch.signals.len(),
        "at least two besides the reference",
    )?;
    stretch.names.remove(position.unwrap_or(0));
    let guide = stretch.signals.remove(position.unwrap_or(0));
    let (rate, length, signals) = (guide.rate(), guide.samples().len(), &stretch.signals);
    for signal in signals {
        Setting::require(
            (signal.rate(), signal.samples().len()) == (rate, length),
            "a channel's rate",
            signal.rate(),
            "the reference's",
        )?;
    }
    let rows = |start: usize, step: usize, count: usize| {
        Array2::from_shape_fn((count, signals.len()), |(row, channel)| {
            signals[channel].samples()[start + row * step]
        })
    };
    let step = length.div_ceil(FITTED_SAMPLES).max(1);
    let training = Training::unlabelled(rows(0, step, length.div_ceil(step)))?;
    let ica = Ica::default().fit(&training)?;
    let guide: Vec<f64> = guide.samples().iter().step_by(step).copied().collect();
    let follows = |source: ndarray::ArrayView1<'_, f64>| {
        f64::from(correlation(&source.to_vec(), &guide).abs() >= threshold)
    };
    let artefacts = ica.transform(training.values())?.map_axis(ndarray::Axis(0), follows);

    let mut cleaned = vec![Vec::with_capacity(length); signals.len()];
    for start in (0..length).step_by(BLOCK) {
        let block = rows(start, 1, BLOCK.min(length - start));
        let rest = &block - &(ica.transform(block.view())? * &artefacts).dot(&ica.mixing().t());
        cleaned.iter_mut().zip(rest.columns()).for_each(|(samples, column)| samples.extend(column));
    }
    stretch.signals =
        cleaned.into_iter().map(|samples| Signal::new(samples, rate)).collect::<Result<_, _>>()?;
    Ok(())
}
