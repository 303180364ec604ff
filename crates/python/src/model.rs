use std::path::PathBuf;

use dsp_core::{AUDIO_RATE, ChannelInfo, Header};
use pipeline::{PredictRequest, Predictor};
use pyo3::prelude::*;
use serde_json::json;

use crate::advice::with_keywords;
use crate::input::Input;
use crate::results::Predictions;

use crate::runtime::{run, run_counting};
use crate::settings::Settings;
use crate::stream::Stream;

#[pyclass(frozen, module = "bispec._native")]
pub(crate) struct Model(pub(crate) pipeline::Model);

#[pymethods]
impl Model {
    /// The model, and the notes on its training data as JSON.
    #[staticmethod]
    fn train(py: Python<'_>, input: &Input) -> PyResult<(Self, String)> {
        run_counting(py, |progress| {
            let (model, findings, _) = input.experiment(progress)?.train(&input.recipe()?)?;
            Ok((Self(model), serde_json::to_string(&with_keywords(&findings))?))
        })
    }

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
        let pipeline::Model { trained, extraction, .. } = &self.0;
        json!({
            "task": trained.task(),
            "classes": trained.classes,
            "columns": trained.columns,
            "target": trained.trained_on.target,
            "extraction": extraction.clone().map(store::SavedExtraction),
            "adapted": trained.trained_on.adapted_on.is_some(),
            "operating_point": trained.operating_point,
        })
        .to_string()
    }

    /// The personal model, and the notes on its input as JSON.
    fn adapt(
        &self,
        py: Python<'_>,
        inputs: Vec<Py<Input>>,
        labels: bool,
        baseline: Option<&str>,
    ) -> PyResult<(Self, String)> {
        run_counting(py, |progress| {
            let inputs = Input::each_only(&inputs)?;
            let adapted = match baseline {
                Some(class) => self.0.adapt_to_baseline(&inputs, class, progress)?,
                None => self.0.adapt(&inputs, labels, progress)?,
            };
            Ok((Self(adapted.model), serde_json::to_string(&with_keywords(&adapted.findings))?))
        })
    }

    /// `request` is a [`PredictRequest`] as JSON.
    fn predict(
        &self,
        py: Python<'_>,
        inputs: Vec<Py<Input>>,
        request: &str,
    ) -> PyResult<Predictions> {
        let predicted = run_counting(py, |progress| {
            let request: PredictRequest = serde_json::from_str(request)?;
            let predictor = Predictor::with(&self.0, request)?;
            let inputs = Input::each_only(&inputs)?;
            present::check_clip_folder(&predictor)?;
            let predicted = predictor.predict(&inputs, progress)?;
            present::save_clips(&predictor, &inputs, &predicted)?;
            Ok(predicted)
        })?;
        Ok(Predictions { predicted, inputs })
    }

    /// Each frame has a sample for each of `names`. `settings` give the rate.
    fn stream(
        &self,
        py: Python<'_>,
        names: Vec<String>,
        request: &str,
        settings: &str,
    ) -> PyResult<Stream> {
        run(py, || {
            let options = serde_json::from_str::<Settings>(settings)?.options()?;
            let rate = options.rate.ok_or("a stream needs its rate")?;
            let channels = names.into_iter().map(|name| ChannelInfo::new(name, rate)).collect();
            let header = Header { channels, is_audio: rate >= AUDIO_RATE, ..Header::default() };
            let predictor = Predictor::with(&self.0, serde_json::from_str(request)?)?;
            Ok(Stream(Some(predictor.stream(&header, &options)?).into()))
        })
    }
}
