//! Reading recordings, and their higher-order spectra.

use std::path::PathBuf;
use std::sync::Arc;

use dsp_core::{Signal, Source};
use features_hos::BicoherenceSettings;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use serde_json::json;
use signal_io::{Channels, Recording};

use crate::runtime::{Failure, run};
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
        let Recording { channels, annotations, pieces, notes, .. } =
            Recording::open(Arc::new(path.clone()), wanted, rate)?;
        let described = json!({
            "channels": Vec::from_iter(channels.iter().map(|c| (&c.info().name, c.rate(), &c.info().unit))),
            "annotations": Vec::from_iter(annotations.iter().map(|a| (a.onset, a.duration, &a.text))),
            "pieces": Vec::from_iter(pieces.iter().map(|piece| (piece.start, piece.offset))),
            "notes": notes,
        });
        Ok((
            described.to_string(),
            channels
                .iter()
                .map(|channel| Signal::collect(channel))
                .collect::<Result<Vec<_>, _>>()?,
        ))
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
        let (estimator, by) = (settings.estimate().plan(rate)?, settings.normalisation);
        let signals = samples
            .into_iter()
            .map(|samples| Signal::new(samples, rate))
            .collect::<Result<Vec<_>, _>>()?;
        let three = match &signals[..] {
            [_] => None,
            [x, y, z] => Some([x as &dyn Source, y, z]),
            _ => return Err("give one signal, or three for a cross-bispectrum".into()),
        };
        let (side, width) = (estimator.region().nfft() / 2 + 1, if normalised { 1 } else { 2 });
        let mut square = vec![0.0; side * side * width];
        let mut set = |l: usize, m: usize, value: &[f64]| {
            let mirror = three.is_none().then_some(m * side + l);
            [l * side + m]
                .into_iter()
                .chain(mirror)
                .for_each(|at| square[at * width..][..width].copy_from_slice(value));
        };
        let frames = if normalised {
            let found = three.map_or_else(
                || estimator.bicoherence(&signals[0], by),
                |all| estimator.cross_bicoherence(all, by),
            )?;
            found.bins().for_each(|(l, m, value)| set(l, m, &[value]));
            found.bispectrum().frames()
        } else {
            let found = three.map_or_else(
                || estimator.estimate(&signals[0]),
                |all| estimator.cross_bispectrum(all),
            )?;
            found.bins().for_each(|(l, m, value)| set(l, m, &[value.re, value.im]));
            found.frames()
        };
        Ok((
            (0..side).map(|bin| estimator.hertz(bin)).collect(),
            frames,
            estimator.significance_level(0.05, frames)?,
            square,
        ))
    })?;
    Ok((hertz, frames, level, PyArray1::from_vec(py, values)))
}
