use std::path::PathBuf;

use corpus::{Corpus, Recordings};
use numpy::{PyArray1, PyReadonlyArray1};
use pipeline::{Experiment, Recipe};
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

    fn recipe(&self) -> Result<Recipe, pipeline::Error> {
        self.settings.recipe(&self.input)
    }

    fn experiment(&self) -> Result<Experiment<'_>, pipeline::Error> {
        Experiment::new(&self.input, self.settings.seed).with_cv(self.settings.cv.as_deref())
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
        let tables: Vec<_> = tables.into_iter().map(Incoming::copied).collect();
        Self::new(py, settings, |options| {
            let mut named = Vec::new();
            for (index, table) in tables.into_iter().enumerate() {
                named.push((format!("table {index}").into(), table.into_table()?));
            }
            let contents =
                corpus::Input::of_tables(named, options).map_err(pipeline::Error::from)?;
            Ok(pipeline::Input::new(contents, options))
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
            let recordings = Recordings::new(Corpus::unlabelled(decoded), options.rate)?;
            Ok(pipeline::Input::new(corpus::Input::Recordings(recordings.into()), options))
        })
    }

    fn columns(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        run(py, || Ok(self.input.columns(&self.recipe()?)?))
    }

    fn extract<'py>(&self, py: Python<'py>) -> PyResult<(String, Array<'py>)> {
        let (json, values) =
            run(py, || outgoing(&self.input.dataset(&self.recipe()?, &|_, _| {})?))?;
        Ok((json, PyArray1::from_vec(py, values)))
    }

    fn evaluate(&self, py: Python<'_>, test: Option<(Py<Self>, String)>) -> PyResult<String> {
        run(py, || {
            let mut experiment = self.experiment()?;
            experiment.test =
                test.as_ref().map(|(other, name)| (&other.get().input, name.as_str()));
            let by = self.settings.by.iter().flat_map(|list| list.split(','));
            experiment.extras.by = by.map(String::from).collect();
            experiment.extras.permutations = self.settings.permutations;
            let ranked = experiment.evaluate(&[self.recipe()?], &|_, _| {})?;
            Ok(serde_json::to_string(&ranked[0].run)?)
        })
    }

    fn audit(&self, py: Python<'_>) -> PyResult<String> {
        run(py, || {
            let (findings, _) = self.experiment()?.audit(&self.recipe()?, &|_, _| {})?;
            Ok(serde_json::to_string(&findings)?)
        })
    }

    /// The model, and the notes on its training data as JSON.
    fn train(&self, py: Python<'_>) -> PyResult<(Model, String)> {
        run(py, || {
            let (model, findings, _) = self.experiment()?.train(&self.recipe()?, &|_, _| {})?;
            Ok((Model(model), serde_json::to_string(&findings)?))
        })
    }
}
