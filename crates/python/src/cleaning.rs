use std::path::PathBuf;

use numpy::PyArray1;
use pipeline::extract;
use present::cleaning;
use pyo3::prelude::*;
use serde_json::json;

use crate::input::Input;
use crate::runtime::run;
use crate::table::Array;

#[pyclass(frozen, module = "bispec._native")]
pub(crate) struct Cleaned {
    cleaned: extract::Cleaned,
    input: Py<Input>,
}

#[pymethods]
impl Cleaned {
    /// Any `output` is checked before the work is done.
    #[new]
    fn new(
        py: Python<'_>,
        input: Py<Input>,
        recipe: Option<&str>,
        output: Option<PathBuf>,
    ) -> PyResult<Self> {
        let cleaned = run(py, || {
            let input = input.get().only()?;
            if let Some(path) = &output {
                cleaning::check(path, input)?;
            }
            let recipe = recipe.map(store::load_recipe).transpose()?;
            Ok(input.clean(recipe.as_ref())?)
        })?;
        Ok(Self { cleaned, input })
    }

    fn json(&self) -> String {
        cleaning::summary(&self.cleaned).to_string()
    }

    fn html(&self, py: Python<'_>) -> PyResult<String> {
        run(py, || Ok(cleaning::page(&self.cleaned)?.to_html()))
    }

    /// Gives notes on what EDF+ could not keep as it was.
    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<Vec<String>> {
        run(py, || {
            cleaning::check(&path, self.input.get().only()?)?;
            Ok(cleaning::write(&path, &self.cleaned)?)
        })
    }

    /// The channels, annotations and pieces as JSON, and each channel's samples.
    fn recording<'py>(&self, py: Python<'py>) -> PyResult<(String, Vec<Array<'py>>)> {
        let contents = &self.cleaned.contents;
        let signals = run(py, || Ok(contents.samples.signals()?))?;
        let arrays = signals.iter().map(|signal| PyArray1::from_slice(py, signal.samples()));
        let channels = contents.samples.channels().iter();
        let annotations = contents.annotations.iter();
        let described = json!([
            Vec::from_iter(channels.map(|channel| (&channel.name, channel.rate, &channel.unit))),
            Vec::from_iter(annotations.map(|mark| (mark.onset, mark.duration, &mark.text))),
            Vec::from_iter(contents.pieces.iter().map(|piece| (piece.start, piece.offset))),
        ]);
        Ok((described.to_string(), arrays.collect()))
    }
}
