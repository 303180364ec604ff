use std::path::PathBuf;

use corpus::{Corpus, Recordings};
use dsp_core::{Annotation, Epoch};
use numpy::{PyArray1, PyReadonlyArray1};
use pipeline::{Experiment, Recipe};
use pyo3::prelude::*;
use signal_io::Decoded;

use crate::model::Model;
use crate::runtime::{Failure, run};
use crate::settings::Settings;
use crate::table::{Array, Incoming, outgoing};

type Channel<'py> = (String, PyReadonlyArray1<'py, f64>);

/// What is known of a signal besides its samples.
#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct Facts {
    rate: f64,
    units: Vec<String>,
    annotations: Vec<(f64, f64, String)>,
    /// One for each epoch, if it is epochs end to end.
    labels: Vec<Option<String>>,
    subject: Option<String>,
    notes: Vec<String>,
}

impl Facts {
    fn with(self, channels: Vec<(String, Vec<f64>)>) -> Decoded {
        let Self { rate, units, annotations, labels, subject, notes } = self;
        let length = channels.first().map_or(0, |(_, samples)| samples.len()) / labels.len().max(1);
        let time = |epoch: usize| (epoch * length) as f64 / rate;
        let epoch = |(index, label)| Epoch {
            span: time(index)..time(index + 1),
            label,
            subject: subject.clone(),
        };
        let annotation = |(onset, duration, text)| Annotation { onset, duration, text };
        Decoded {
            channels,
            rate,
            units,
            annotations: annotations.into_iter().map(annotation).collect(),
            epochs: labels.into_iter().enumerate().map(epoch).collect(),
            notes,
        }
    }
}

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

    /// Each signal is its channels' names and samples, and its [`Facts`] as JSON.
    #[staticmethod]
    fn of_signals(
        py: Python<'_>,
        signals: Vec<(Vec<Channel<'_>>, String)>,
        settings: &str,
    ) -> PyResult<Self> {
        let copy = |(name, samples): Channel<'_>| (name, samples.as_array().to_vec());
        let signals: Vec<(Vec<_>, String)> = signals
            .into_iter()
            .map(|(channels, facts)| (channels.into_iter().map(copy).collect(), facts))
            .collect();
        Self::new(py, settings, |options| {
            let mut decoded = Vec::new();
            for (index, (channels, facts)) in signals.into_iter().enumerate() {
                let facts: Facts = serde_json::from_str(&facts)?;
                decoded.push((format!("signal {index}"), facts.with(channels)));
            }
            let recordings = Recordings::new(Corpus::unlabelled(decoded.into_iter()), options)?;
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
