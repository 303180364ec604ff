//! A live signal to decisions.

use std::sync::{Mutex, PoisonError};

use numpy::PyReadonlyArray1;
use pipeline::Predicted;
use pipeline::learn_core::Skipped;
use pyo3::prelude::*;

use crate::Failure;
use crate::results::{messages, to_json};
use crate::runtime::run_live;

/// It holds nothing once it has finished.
#[pyclass(frozen, module = "bispec._native")]
pub(crate) struct Stream(pub(crate) Mutex<Option<pipeline::Stream>>);

const FINISHED: &str = "the stream has finished; open another";

impl Stream {
    /// The decisions and the notes that `step` gives, as JSON.
    fn advance(
        &self,
        py: Python<'_>,
        step: impl FnOnce(&mut Option<pipeline::Stream>) -> Result<Predicted, Failure> + Send,
    ) -> PyResult<String> {
        run_live(py, &self.0, |stream| {
            let predicted = step(stream)?;
            let mut notes = messages(&predicted);
            notes.extend(
                Skipped::by_cause(&predicted.skipped).iter().map(|line| format!("Skipped {line}")),
            );
            Ok(to_json(&predicted, &notes)?)
        })
    }
}

#[pymethods]
impl Stream {
    fn delay(&self) -> Option<f64> {
        let stream = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        stream.as_ref().map(|stream| stream.delay().seconds)
    }

    fn push(&self, py: Python<'_>, frames: PyReadonlyArray1<'_, f64>) -> PyResult<String> {
        let frames = frames.as_array().to_vec();
        self.advance(py, |stream| Ok(stream.as_mut().ok_or(FINISHED)?.push(&frames)?))
    }

    fn skip(&self, py: Python<'_>, seconds: f64) -> PyResult<String> {
        self.advance(py, |stream| Ok(stream.as_mut().ok_or(FINISHED)?.skip(seconds)?))
    }

    fn seconds(&self) -> Option<f64> {
        let stream = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        stream.as_ref().map(pipeline::Stream::seconds)
    }

    fn cue(&self, py: Python<'_>, seconds: f64, text: &str) -> PyResult<String> {
        self.advance(py, |stream| Ok(stream.as_mut().ok_or(FINISHED)?.cue(seconds, text)?))
    }

    fn finish(&self, py: Python<'_>) -> PyResult<String> {
        self.advance(py, |stream| Ok(stream.take().ok_or(FINISHED)?.finish()?))
    }
}
