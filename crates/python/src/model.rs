use std::path::PathBuf;

use pyo3::prelude::*;
use serde_json::json;

use crate::input::Input;
use crate::runtime::run;

#[pyclass(frozen, module = "bispec._native")]
pub(crate) struct Model(pub(crate) pipeline::Model);

#[pymethods]
impl Model {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, weights: Option<PathBuf>) -> PyResult<Self> {
        run(py, || {
            let mut model = pipeline::Model::load(&path)?;
            if let Some(folder) = &weights {
                model.find_weights_in(folder);
            }
            Ok(Self(model))
        })
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, || Ok(self.0.save(&path)?))
    }

    fn describe(&self) -> String {
        let pipeline::Model { trained, extraction, trained_on, .. } = &self.0;
        json!({ "classes": trained.classes, "columns": trained.columns, "extraction": extraction, "adapted": trained_on.adapted_on.is_some() })
            .to_string()
    }

    /// The personal model, and the notes on its input as JSON.
    fn adapt(
        &self,
        py: Python<'_>,
        inputs: Vec<Py<Input>>,
        labels: bool,
    ) -> PyResult<(Self, String)> {
        run(py, || {
            let inputs =
                inputs.iter().map(|input| input.get().only()).collect::<Result<Vec<_>, _>>()?;
            let adapted = self.0.adapt(&inputs, labels, &|_, _| {})?;
            Ok((Self(adapted.model), serde_json::to_string(&adapted.findings)?))
        })
    }

    /// The predictions, any statistics of sleep, and the notes on their input, as JSON.
    fn predict(
        &self,
        py: Python<'_>,
        inputs: Vec<Py<Input>>,
        one_speaker: bool,
        per_subject: bool,
        episodes: bool,
        utterances: Option<bool>,
    ) -> PyResult<String> {
        run(py, || {
            let by_length = pipeline::Predictor::new(&self.0);
            let mut predictor = match utterances {
                Some(true) => by_length.with_utterances()?,
                Some(false) => by_length.whole(),
                None => by_length,
            };
            predictor.one_speaker = one_speaker;
            predictor.per_subject = per_subject;
            predictor.per_episode = episodes;
            let inputs =
                inputs.iter().map(|input| input.get().only()).collect::<Result<Vec<_>, _>>()?;
            let predicted = predictor.predict(&inputs, &|_, _| {})?;
            Ok(serde_json::to_string(&(
                &predicted.decisions,
                predicted.sleep(),
                &predicted.findings,
            ))?)
        })
    }
}
