use std::path::PathBuf;

use numpy::{PyArray1, PyReadonlyArray1};
use pipeline::{Dataset, Recipe, Recordings};
use pyo3::prelude::*;
use signal_io::Decoded;

use crate::model::Model;
use crate::runtime::{Failure, run};
use crate::settings::Settings;
use crate::table::{Array, Incoming, outgoing};

/// Recordings or a table, with the settings of one call.
#[pyclass(frozen, module = "bispec._native")]
pub(crate) struct Input {
    pub(crate) input: pipeline::Input,
    settings: Settings,
}

impl Input {
    fn new(
        py: Python<'_>,
        settings: &str,
        open: impl FnOnce(&pipeline::Options) -> Result<pipeline::Input, Failure> + Send,
    ) -> PyResult<Self> {
        run(py, || {
            let settings: Settings = serde_json::from_str(settings)?;
            Ok(Self { input: open(&settings.options()?)?, settings })
        })
    }

    fn dataset(&self, labelled: bool) -> Result<(Dataset, Recipe), Failure> {
        let (recipe, input) = (self.settings.recipe(&self.input)?, self.input.clone());
        Ok((if labelled { input.labelled() } else { input }.dataset(&recipe, &|_, _| {})?, recipe))
    }
}

#[pymethods]
impl Input {
    #[staticmethod]
    fn of_paths(py: Python<'_>, paths: Vec<PathBuf>, settings: &str) -> PyResult<Self> {
        Self::new(py, settings, |options| Ok(pipeline::Input::open_all(&paths, options)?))
    }

    #[staticmethod]
    fn of_tables(py: Python<'_>, tables: Vec<Incoming<'_>>, settings: &str) -> PyResult<Self> {
        let tables: Vec<_> = tables.into_iter().map(Incoming::detach).collect();
        Self::new(py, settings, |options| {
            let named = tables
                .into_iter()
                .enumerate()
                .map(|(index, table)| Ok((format!("table {index}").into(), table()?)));
            Ok(pipeline::Input::of_tables(named.collect::<Result<_, Failure>>()?, options)?)
        })
    }

    /// Each signal is its channels' names and samples.
    #[staticmethod]
    fn of_signals(
        py: Python<'_>,
        signals: Vec<Vec<(String, PyReadonlyArray1<'_, f64>)>>,
        settings: &str,
    ) -> PyResult<Self> {
        let copy = |(name, samples): (String, PyReadonlyArray1<'_, f64>)| {
            (name, samples.as_array().to_vec())
        };
        let signals: Vec<Vec<_>> =
            signals.into_iter().map(|channels| channels.into_iter().map(copy).collect()).collect();
        Self::new(py, settings, |options| {
            let rate = options.rate.ok_or("an array states no sample rate; pass rate=")?;
            let decoded = signals
                .into_iter()
                .enumerate()
                .map(|(index, channels)| (format!("signal {index}"), Decoded { channels, rate }));
            Ok(pipeline::Input::Recordings(Box::new(Recordings::new(
                corpus::Corpus::unlabelled(decoded),
                options,
            )?)))
        })
    }

    fn columns(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        run(py, || match &self.input {
            pipeline::Input::Recordings(recordings) => {
                Ok(recordings.columns(&self.settings.recipe(&self.input)?)?)
            }
            pipeline::Input::Table(dataset) => Ok(dataset.table.columns().to_vec()),
        })
    }

    fn extract<'py>(&self, py: Python<'py>) -> PyResult<(String, Array<'py>)> {
        run(py, || outgoing(&self.dataset(false)?.0))
            .map(|(json, values)| (json, PyArray1::from_vec(py, values)))
    }

    fn evaluate(&self, py: Python<'_>, test: Option<(Py<Self>, String)>) -> PyResult<String> {
        run(py, || {
            let (cv, (mut dataset, recipe)) = (
                self.settings.cv.as_deref().map(pipeline::parse_cv).transpose()?,
                self.dataset(true)?,
            );
            if let Some((other, name)) = &test {
                let extraction = dataset.origin.as_ref().map(|origin| &origin.extraction);
                let tested = other.get().input.clone().labelled().dataset_as(
                    &recipe.name,
                    extraction,
                    &|_, _| {},
                )?;
                dataset = dataset.against(&tested, name)?;
            }
            Ok(serde_json::to_string(&dataset.evaluate(
                &recipe,
                &dataset.splits(cv, self.settings.seed)?,
                false,
            )?)?)
        })
    }

    fn audit(&self, py: Python<'_>) -> PyResult<String> {
        run(py, || {
            let (cv, (dataset, recipe)) = (
                self.settings.cv.as_deref().map(pipeline::parse_cv).transpose()?,
                self.dataset(false)?,
            );
            Ok(serde_json::to_string(&dataset.audit(&recipe, cv, self.settings.seed)?)?)
        })
    }

    /// The model, and the notes on its training data as JSON.
    fn train(&self, py: Python<'_>) -> PyResult<(Model, String)> {
        run(py, || {
            let (dataset, recipe) = self.dataset(true)?;
            Ok((
                Model(pipeline::Model::train(&dataset, &recipe, self.settings.seed)?),
                serde_json::to_string(&dataset.notes())?,
            ))
        })
    }
}
