//! What `evaluate` and `predict` give, kept so that they can be shown and saved.

use std::path::PathBuf;

use pipeline::model::Adapting;
use pipeline::{Outcomes, Predicted, Recipe};
use present::{EvaluationPage, PredictionFile, files};
use pyo3::prelude::*;

use crate::advice::with_keywords;
use crate::input::Input;
use crate::model::Model;
use crate::runtime::{run, run_counting};

#[pyclass(frozen, module = "bispec._native")]
pub(crate) struct Evaluation {
    outcomes: Outcomes,
    recipe: Recipe,
    input: String,
    has_tests: bool,
    seed: u64,
}

#[pymethods]
impl Evaluation {
    #[new]
    /// Scores the `saved` model if there is one, and otherwise the input's recipe.
    fn new(
        py: Python<'_>,
        input: &Input,
        test: Option<Py<Input>>,
        saved: Option<&Model>,
    ) -> PyResult<Self> {
        run_counting(py, |progress| {
            let mut tests = test.as_ref().map_or(Vec::new(), |test| test.get().corpora.clone());
            let count = tests.len();
            for (index, test) in
                tests.iter_mut().enumerate().filter(|(_, test)| test.path.is_none())
            {
                test.name = if count == 1 { "test".into() } else { format!("test {index}") };
            }
            let mut experiment = input.experiment(progress)?;
            experiment.tests = &tests;
            experiment.stress = input.settings.stress;
            let by = input.settings.by.iter().flat_map(|list| list.split(','));
            experiment.extras.by = by.map(String::from).collect();
            experiment.extras.episodes.clone_from(&input.settings.episodes);
            experiment.extras.permutations = input.settings.permutations;
            experiment.adapt = input.settings.adapt.map(|count| Adapting {
                recordings: (count > 0).then_some(count),
                uses_labels: input.settings.adapt_labels,
                baseline: input.settings.baseline.clone(),
            });
            experiment.extras.importance = input.settings.importance;
            experiment.extras.abstain = input.settings.abstain;
            experiment.extras.average = input.settings.average;
            let recipe =
                saved.map_or_else(|| input.recipe(), |model| Ok(model.0.recipe.clone()))?;
            let outcomes = match saved {
                Some(model) => experiment.validate(&model.0)?,
                None => experiment.evaluate(std::slice::from_ref(&recipe))?,
            };
            Ok(Self {
                outcomes,
                recipe,
                input: pipeline::learn_core::list(input.corpora.iter().map(|corpus| &corpus.name)),
                has_tests: test.is_some(),
                seed: input.settings.seed,
            })
        })
    }

    fn json(&self, py: Python<'_>) -> PyResult<String> {
        run(py, || Ok(serde_json::to_string(&self.outcomes)?))
    }

    fn html(&self, py: Python<'_>, call: &str) -> PyResult<String> {
        run(py, || {
            let page = EvaluationPage {
                outcomes: &self.outcomes,
                recipes: std::slice::from_ref(&self.recipe),
                titles: vec![format!("{} with {}", self.recipe.name, self.recipe.decider())],
                input: self.input.clone(),
                has_tests: self.has_tests,
                sensitivity: None,
                advise: with_keywords,
            };
            let mut document = page.report(self.seed)?;
            let dataset = &self.outcomes.0[0].best().dataset;
            present::add_recipe(&mut document, call, &self.recipe, dataset, self.seed)?;
            Ok(document.to_html())
        })
    }

    fn held_out(&self) -> (Vec<String>, Vec<Vec<String>>) {
        present::held_out_rows(&self.outcomes)
    }
}

#[pyclass(frozen, module = "bispec._native")]
pub(crate) struct Predictions {
    pub(crate) predicted: Predicted,
    pub(crate) inputs: Vec<Py<Input>>,
}

/// The decisions, any statistics of sleep, and the notes, as JSON.
pub(crate) fn to_json(predicted: &Predicted, notes: &[String]) -> serde_json::Result<String> {
    serde_json::to_string(&(&predicted.decisions, predicted.sleep(), notes))
}

pub(crate) fn messages(predicted: &Predicted) -> Vec<String> {
    with_keywords(&predicted.findings).into_iter().map(|finding| finding.message).collect()
}

#[pymethods]
impl Predictions {
    fn json(&self, py: Python<'_>) -> PyResult<String> {
        run(py, || Ok(to_json(&self.predicted, &messages(&self.predicted))?))
    }

    fn html(&self) -> String {
        present::predictions::page("Predictions", &self.predicted, with_keywords).to_html()
    }

    fn save(&self, py: Python<'_>, path: &str) -> PyResult<()> {
        run(py, || {
            let inputs = Input::each_only(&self.inputs)?;
            let read = inputs
                .iter()
                .flat_map(|input| input.options.speakers.paths().chain(input.path.clone()));
            let paths = Vec::from_iter(read);
            let file = PredictionFile::parse(path)?;
            file.check(&paths, &inputs)?;
            Ok(file.write(&self.predicted)?)
        })
    }
}

/// Writes a report, which replaces only another.
#[pyfunction]
pub(crate) fn save_report(py: Python<'_>, html: &str, path: PathBuf) -> PyResult<()> {
    run(py, || {
        files::check(files::REPORT, Some(&path), &[])?;
        Ok(files::write_text(&path, html)?)
    })
}

/// Writes each plot of a report as SVG, and gives their paths.
#[pyfunction]
pub(crate) fn save_figures(
    py: Python<'_>,
    report: PathBuf,
    folder: PathBuf,
) -> PyResult<Vec<String>> {
    let paths = run(py, || Ok(present::save_figures(&report, &folder)?))?;
    Ok(paths.iter().map(|path| path.to_string_lossy().into()).collect())
}
