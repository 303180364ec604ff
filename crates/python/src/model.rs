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
            weights.iter().for_each(|folder| model.find_weights_in(folder));
            Ok(Self(model))
        })
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, || Ok(self.0.save(&path)?))
    }

    fn describe(&self) -> String {
        let pipeline::Model { classes, columns, extraction, recipe, .. } = &self.0;
        json!({ "classes": classes, "columns": columns, "extraction": extraction, "notice": recipe.normalise.notice() }).to_string()
    }

    /// The predictions, and the notes on their input, as JSON.
    fn predict(
        &self,
        py: Python<'_>,
        inputs: Vec<Py<Input>>,
        classes: Vec<String>,
        one_speaker: bool,
    ) -> PyResult<String> {
        run(py, || {
            let datasets = inputs
                .iter()
                .map(|input| self.0.dataset(&input.get().input, &|_, _| {}))
                .collect::<Result<Vec<_>, _>>()?;
            let mut notes: Vec<_> = datasets.iter().flat_map(pipeline::Dataset::notes).collect();
            let mut predictions = self.0.predict_together(
                datasets.into_iter().map(|dataset| dataset.table).collect(),
                one_speaker,
            )?;
            self.0.restrict(&mut predictions, &classes)?;
            notes.extend(pipeline::Prediction::warning(&predictions));
            Ok(json!([
                Vec::from_iter(
                    predictions.iter().map(|prediction| prediction.to_json(&self.0.classes))
                ),
                notes
            ])
            .to_string())
        })
    }
}
