//! Reading recordings, and their higher-order spectra.

use std::path::PathBuf;
use std::sync::Arc;

use dsp_core::Signal;
use features_hos::{BicoherenceSettings, Estimator, Normalisation};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use serde_json::json;
use signal_io::{Channels, Recording};

use crate::Failure;
use crate::runtime::run;
use crate::table::Array;

/// What the file says as JSON, and each channel's samples.
#[pyfunction]
pub(crate) fn read(
    py: Python<'_>,
    path: PathBuf,
    rate: Option<f64>,
    names: Option<Vec<String>>,
) -> PyResult<(String, Vec<Array<'_>>)> {
    let open = || -> Result<_, Failure> {
        let wanted = names.as_deref().map_or(Channels::Separate, Channels::Named);
        let recording = Recording::open(Arc::new(path.clone()), wanted, rate)?;
        let mut annotations = [recording.all_annotations(), recording.gap_marks.clone()].concat();
        annotations.sort_by(|a, b| a.onset.total_cmp(&b.onset));
        let Recording { samples, pieces, missing, notes, .. } = recording;
        let described = json!({
            "channels": Vec::from_iter(samples.channels().iter().map(|c| (&c.name, c.rate, &c.unit))),
            "annotations": Vec::from_iter(annotations.iter().map(|a| (a.onset, a.duration, &a.text))),
            "pieces": Vec::from_iter(pieces.iter().map(|piece| (piece.start, piece.offset))),
            "missing": missing,
            "notes": notes,
        });
        Ok((described.to_string(), samples.signals()?))
    };
    let (json, signals) =
        run(py, || open().map_err(|cause| format!("{}: {cause}", path.display()).into()))?;
    Ok((json, signals.iter().map(|signal| PyArray1::from_slice(py, signal.samples())).collect()))
}

/// For one signal or three: the frequencies, the number of frames, the 5% significance level, and
/// a square of values. Those are the bicoherence if `normalised`, and else real and imaginary parts.
#[pyfunction]
pub(crate) fn higher_order<'py>(
    py: Python<'py>,
    signals: Vec<PyReadonlyArray1<'py, f64>>,
    rate: f64,
    settings: &str,
    normalised: bool,
) -> PyResult<(Vec<f64>, usize, f64, Array<'py>)> {
    let samples: Vec<Vec<f64>> = signals.iter().map(|signal| signal.as_array().to_vec()).collect();
    let (hertz, frames, level, values) = run(py, || {
        let settings: BicoherenceSettings = serde_json::from_str(settings)?;
        let estimator = settings.estimate().plan(rate)?;
        let signals = samples.into_iter().map(|samples| Signal::new(samples, rate));
        let signals = signals.collect::<Result<Vec<_>, _>>()?;
        let (frames, square) = if normalised {
            bicoherence(&estimator, &signals, settings.normalisation)?
        } else {
            bispectrum(&estimator, &signals)?
        };
        let hertz = (0..=estimator.region().nfft() / 2).map(|bin| estimator.hertz(bin)).collect();
        Ok((hertz, frames, estimator.significance_level(0.05, frames)?, square))
    })?;
    Ok((hertz, frames, level, PyArray1::from_vec(py, values)))
}

const ONE_OR_THREE: &str = "give one signal, or three for a cross-bispectrum";

/// The number of frames, and the real and imaginary parts.
fn bispectrum(estimator: &Estimator, signals: &[Signal]) -> Result<(usize, Vec<f64>), Failure> {
    let found = match signals {
        [x] => estimator.estimate(x)?,
        [x, y, z] => estimator.cross_bispectrum([x, y, z])?,
        _ => return Err(ONE_OR_THREE.into()),
    };
    Ok((found.frames(), found.to_array().iter().flat_map(|value| [value.re, value.im]).collect()))
}

/// The number of frames, and the values.
fn bicoherence(
    estimator: &Estimator,
    signals: &[Signal],
    by: Normalisation,
) -> Result<(usize, Vec<f64>), Failure> {
    let found = match signals {
        [x] => estimator.bicoherence(x, by)?,
        [x, y, z] => estimator.cross_bicoherence([x, y, z], by)?,
        _ => return Err(ONE_OR_THREE.into()),
    };
    Ok((found.bispectrum().frames(), found.to_array().iter().copied().collect()))
}
