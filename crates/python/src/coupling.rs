//! Coupling, waveshape and delay over epochs.

use features_hos::ndarray::Array3;
use features_hos::{Complex, DelayMethod, DelaySettings, Epochs, PacSettings, Surrogates, Triple};
use numpy::{PyArray1, PyReadonlyArray3};
use pyo3::prelude::*;

use crate::runtime::run;
use crate::table::Array;

/// The frequencies f1 and f2, the values, and any p-values.
type Flat<'py> = (Vec<f64>, Vec<f64>, Array<'py>, Option<Array<'py>>);

/// If `is_waveshape`, each triple is of one channel, and the values are real and imaginary parts.
/// `surrogates` is their number and their seed.
#[pyfunction]
pub(crate) fn comodulograms<'py>(
    py: Python<'py>,
    samples: PyReadonlyArray3<'py, f64>,
    rate: f64,
    triples: Vec<Triple>,
    settings: &str,
    is_waveshape: bool,
    surrogates: Option<(usize, u64)>,
) -> PyResult<Flat<'py>> {
    let samples = copied(&samples);
    let (f1, f2, values, p_values) = run(py, || {
        let settings: PacSettings = serde_json::from_str(settings)?;
        let epochs = Epochs::new(samples, rate)?;
        let seeds = Vec::from_iter(triples.iter().map(|own| own[0]));
        let test = |(count, seed)| {
            let surrogates = Surrogates { count, seed };
            if is_waveshape {
                epochs.waveshape_significance(&seeds, &settings, surrogates)
            } else {
                epochs.significance(&triples, &settings, surrogates)
            }
        };
        let p_values = surrogates
            .map(test)
            .transpose()?
            .map(|own| own.p_values.values.into_raw_vec_and_offset().0);
        if is_waveshape {
            let found = epochs.waveshape(&seeds, &settings)?;
            let parts = found.values.iter().flat_map(|&Complex { re, im }| [re, im]).collect();
            return Ok((found.f1, found.f2, parts, p_values));
        }
        let found = epochs.pac(&triples, &settings)?;
        Ok((found.f1, found.f2, found.values.into_raw_vec_and_offset().0, p_values))
    })?;
    Ok((f1, f2, PyArray1::from_vec(py, values), p_values.map(|own| PyArray1::from_vec(py, own))))
}

/// The delays that are tried, each pair's strongest, and the values.
#[pyfunction]
pub(crate) fn delays<'py>(
    py: Python<'py>,
    samples: PyReadonlyArray3<'py, f64>,
    rate: f64,
    pairs: Vec<[usize; 2]>,
    method: usize,
    band: Option<[f64; 2]>,
    antisymmetrise: bool,
) -> PyResult<(Vec<f64>, Vec<f64>, Array<'py>)> {
    let samples = copied(&samples);
    let found = run(py, || {
        let settings =
            DelaySettings { method: DelayMethod::numbered(method)?, band, antisymmetrise };
        Ok(Epochs::new(samples, rate)?.delay(&pairs, &settings)?)
    })?;
    let strongest = found.strongest();
    Ok((found.seconds, strongest, PyArray1::from_vec(py, found.values.into_raw_vec_and_offset().0)))
}

/// Python's other threads may change the array once the GIL is released.
fn copied(samples: &PyReadonlyArray3<'_, f64>) -> Array3<f64> {
    let view = samples.as_array();
    Array3::from_shape_fn(view.dim(), |(epoch, channel, n)| view[[epoch, channel, n]])
}
