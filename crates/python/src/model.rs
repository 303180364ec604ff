use std::path::PathBuf;

use dsp_core::{AUDIO_RATE, ChannelInfo, Header};
use pipeline::Predictor;
use pyo3::prelude::*;
use serde_json::json;

use crate::advice::with_keywords;
use crate::input::Input;
use crate::results::Predictions;
use crate::runtime::{Failure, run, run_counting};
use crate::settings::Settings;
use crate::stream::Stream;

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
        let pipeline::Model { trained, extraction, .. } = &self.0;
        json!({ "classes": trained.classes, "columns": trained.columns, "extraction": extraction, "adapted": trained.trained_on.adapted_on.is_some() })
            .to_string()
    }

    /// The personal model, and the notes on its input as JSON.
    fn adapt(
        &self,
        py: Python<'_>,
        inputs: Vec<Py<Input>>,
        labels: bool,
    ) -> PyResult<(Self, String)> {
        run_counting(py, |progress| {
            let adapted = self.0.adapt(&Input::each_only(&inputs)?, labels, progress)?;
            Ok((Self(adapted.model), serde_json::to_string(&with_keywords(&adapted.findings))?))
        })
    }

    /// `choices` are [`Choices`] as JSON.
    fn predict(
        &self,
        py: Python<'_>,
        inputs: Vec<Py<Input>>,
        choices: &str,
    ) -> PyResult<Predictions> {
        let predicted = run_counting(py, |progress| {
            let choices: Choices = serde_json::from_str(choices)?;
            let inputs = Input::each_only(&inputs)?;
            if let Some(folder) = &choices.save_utterances {
                present::check_clip_folder(folder)?;
            }
            let predicted = choices.predictor(&self.0)?.predict(&inputs, progress)?;
            if let Some(folder) = &choices.save_utterances {
                let write = |row: &_, clip: &_| present::write_clip(folder, row, clip);
                self.0.for_each_clip(&inputs, &predicted.decisions, write)?;
            }
            Ok(predicted)
        })?;
        Ok(Predictions { predicted, inputs })
    }

    /// Each frame has a sample for each of `names`. `settings` give the rate.
    fn stream(
        &self,
        py: Python<'_>,
        names: Vec<String>,
        choices: &str,
        settings: &str,
    ) -> PyResult<Stream> {
        run(py, || {
            let options = serde_json::from_str::<Settings>(settings)?.options()?;
            let rate = options.rate.ok_or("a stream needs its rate")?;
            let channels = names.into_iter().map(|name| ChannelInfo::new(name, rate)).collect();
            let header = Header { channels, is_audio: rate >= AUDIO_RATE, ..Header::default() };
            let predictor = serde_json::from_str::<Choices>(choices)?.predictor(&self.0)?;
            Ok(Stream(Some(predictor.stream(&header, &options)?).into()))
        })
    }
}

/// The keywords that say what is classified.
#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Choices {
    one_speaker: bool,
    per_subject: bool,
    episodes: bool,
    utterances: Option<bool>,
    timeline: bool,
    window: Option<f64>,
    step: Option<f64>,
    save_utterances: Option<PathBuf>,
}

impl Choices {
    fn predictor<'a>(&self, model: &'a pipeline::Model) -> Result<Predictor<'a>, Failure> {
        let is_timeline = self.timeline || self.window.or(self.step).is_some();
        let utterances = self.utterances.or(self.save_utterances.as_ref().map(|_| true));
        let by_length = Predictor::new(model);
        let mut predictor = match utterances {
            Some(true) if is_timeline => {
                return Err("ask for utterances or a timeline, not both".into());
            }
            _ if is_timeline => by_length.with_timeline(self.window, self.step)?,
            Some(true) => by_length.with_utterances()?,
            Some(false) => by_length.whole(),
            None => by_length,
        };
        predictor.one_speaker = self.one_speaker;
        predictor.per_subject = self.per_subject;
        predictor.per_episode = self.episodes;
        Ok(predictor)
    }
}
