use std::path::PathBuf;

use pipeline::{ConversationRequest, Followed};
use present::{contours, conversation};
use pyo3::prelude::*;

use crate::advice::with_keywords;
use crate::input::Input;
use crate::model::Model;
use crate::runtime::{run, run_counting};

#[pyclass(frozen, module = "bispec._native")]
pub(crate) struct Conversation {
    followed: Followed,
    inputs: Vec<Py<Input>>,
}

#[pymethods]
impl Conversation {
    /// `request` is a [`ConversationRequest`] as JSON.
    #[new]
    fn new(
        py: Python<'_>,
        inputs: Vec<Py<Input>>,
        model: Option<Py<Model>>,
        request: &str,
    ) -> PyResult<Self> {
        let followed = run_counting(py, |progress| {
            let request: ConversationRequest = serde_json::from_str(request)?;
            let model = model.as_ref().map(|model| &model.get().0);
            Ok(request.follow(&Input::each_only(&inputs)?, model, progress)?)
        })?;
        Ok(Self { followed, inputs })
    }

    /// The conversation and its findings.
    fn json(&self, py: Python<'_>) -> PyResult<String> {
        let Followed { conversation, findings, .. } = &self.followed;
        run(py, || Ok(serde_json::to_string(&(conversation, with_keywords(findings)))?))
    }

    fn html(&self, py: Python<'_>, audio: bool) -> PyResult<String> {
        run(py, || {
            let inputs = Input::each_only(&self.inputs)?;
            let to_play = audio.then_some(&inputs[..]);
            Ok(conversation::page("Conversation", &self.followed, to_play, with_keywords)?
                .to_html())
        })
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, || {
            let inputs = Input::each_only(&self.inputs)?;
            let read = inputs
                .iter()
                .flat_map(|input| input.options.speakers.paths().chain(input.path.clone()));
            conversation::check(&path, &Vec::from_iter(read))?;
            Ok(conversation::write(&path, &self.followed.conversation)?)
        })
    }
}

/// Each column of a voice's contours, with its name. A measure that a frame lacks is NaN.
#[pyfunction]
pub(crate) fn voice_contours(
    py: Python<'_>,
    input: &Input,
) -> PyResult<Vec<(&'static str, Vec<f64>)>> {
    run(py, || {
        let frames = contours::of(input.only()?, &input.recipe()?)?;
        let column = |index: usize| {
            frames.iter().map(|frame| frame.values()[index].unwrap_or(f64::NAN)).collect()
        };
        Ok(contours::COLUMNS
            .into_iter()
            .enumerate()
            .map(|(index, name)| (name, column(index)))
            .collect())
    })
}
