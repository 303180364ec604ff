use std::path::PathBuf;

use corpus::{Corpus, Recordings};
use dsp_core::{Annotation, Epoch};
use numpy::{PyArray1, PyReadonlyArray1};
use pipeline::model::Adapting;
use pipeline::{Experiment, Recipe};
use pyo3::prelude::*;
use signal_io::Decoded;

use crate::advice::with_keywords;
use crate::model::Model;
use crate::results::Evaluation;
use crate::runtime::{Failure, run, run_counting};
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

/// One corpus or several, each recordings or a table, with the settings of one call.
#[pyclass(frozen, module = "bispec._native")]
pub(crate) struct Input {
    /// There is at least one.
    corpora: Vec<pipeline::Input>,
    settings: Settings,
}

impl Input {
    fn new(
        py: Python<'_>,
        settings: &str,
        open: impl FnOnce(&pipeline::Options) -> Result<Vec<pipeline::Input>, Failure> + Send,
    ) -> PyResult<Self> {
        run(py, || {
            let settings: Settings = serde_json::from_str(settings)?;
            Ok(Self { corpora: open(&settings.options()?)?, settings })
        })
    }

    /// The corpus, for a call that takes only one.
    fn only(&self) -> Result<&pipeline::Input, Failure> {
        match &self.corpora[..] {
            [only] => Ok(only),
            _ => Err("only evaluate, train and audit take several corpora; give one, or all the \
                      shards of a table"
                .into()),
        }
    }

    pub(crate) fn each_only(inputs: &[Py<Self>]) -> Result<Vec<&pipeline::Input>, Failure> {
        inputs.iter().map(|input| input.get().only()).collect()
    }

    fn recipe(&self) -> Result<Recipe, pipeline::Error> {
        self.settings
            .recipe(pipeline::Input::leading(&self.corpora).ok_or(corpus::InputError::NoInput)?)
    }

    fn experiment(&self) -> Result<Experiment<'_>, Failure> {
        let Settings { seed, cv, map, .. } = &self.settings;
        let mut experiment = Experiment::new(&self.corpora, *seed).with_cv(cv.as_deref())?;
        experiment.map = map.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
        Ok(experiment)
    }
}

#[pymethods]
impl Input {
    #[staticmethod]
    fn of_paths(py: Python<'_>, paths: Vec<PathBuf>, settings: &str) -> PyResult<Self> {
        Self::new(py, settings, |options| Ok(pipeline::Input::open_each(&paths, options)?))
    }

    #[staticmethod]
    fn of_tables(py: Python<'_>, tables: Vec<Incoming<'_>>, settings: &str) -> PyResult<Self> {
        let tables: Vec<_> = tables.into_iter().map(Incoming::copied).collect();
        Self::new(py, settings, |options| {
            let mut named = Vec::new();
            for (index, table) in tables.into_iter().enumerate() {
                named.push((format!("table {index}").into(), table.into_table()?));
            }
            let are_shards = named.iter().any(|(_, table)| table.is_shard());
            let groups = if are_shards {
                vec![named]
            } else {
                named.into_iter().map(|own| vec![own]).collect()
            };
            let mut corpora = Vec::new();
            for (index, group) in groups.into_iter().enumerate() {
                let contents = corpus::Input::of_tables(group, options);
                let mut input =
                    pipeline::Input::new(contents.map_err(pipeline::Error::from)?, options);
                input.name = format!("table {index}");
                corpora.push(input);
            }
            Ok(corpora)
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
            Ok(vec![pipeline::Input::new(corpus::Input::Recordings(recordings.into()), options)])
        })
    }

    fn columns(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        run(py, || Ok(self.only()?.columns(&self.recipe()?)?))
    }

    fn extract<'py>(&self, py: Python<'py>) -> PyResult<(String, Array<'py>)> {
        let (json, values) = run_counting(py, |progress| {
            outgoing(&self.only()?.dataset(&self.recipe()?, progress)?)
        })?;
        Ok((json, PyArray1::from_vec(py, values)))
    }

    fn evaluate(&self, py: Python<'_>, test: Option<Py<Self>>) -> PyResult<Evaluation> {
        run_counting(py, |progress| {
            let mut tests = test.as_ref().map_or(Vec::new(), |own| own.get().corpora.clone());
            let count = tests.len();
            for (index, test) in tests.iter_mut().enumerate().filter(|(_, own)| own.path.is_none())
            {
                test.name = if count == 1 { "test".into() } else { format!("test {index}") };
            }
            let mut experiment = self.experiment()?;
            experiment.tests = &tests;
            experiment.stress = self.settings.stress;
            let by = self.settings.by.iter().flat_map(|list| list.split(','));
            experiment.extras.by = by.map(String::from).collect();
            experiment.extras.episodes.clone_from(&self.settings.episodes);
            experiment.extras.permutations = self.settings.permutations;
            experiment.adapt = self.settings.adapt.map(|count| Adapting {
                recordings: (count > 0).then_some(count),
                uses_labels: self.settings.adapt_labels,
            });
            experiment.extras.importance = self.settings.importance;
            let recipe = self.recipe()?;
            Ok(Evaluation {
                outcomes: experiment.evaluate(std::slice::from_ref(&recipe), progress)?,
                recipe,
                input: pipeline::learn_core::list(self.corpora.iter().map(|own| &own.name)),
                has_tests: test.is_some(),
                seed: self.settings.seed,
            })
        })
    }

    fn audit(&self, py: Python<'_>) -> PyResult<String> {
        run_counting(py, |progress| {
            let (findings, _) = self.experiment()?.audit(&self.recipe()?, progress)?;
            Ok(serde_json::to_string(&findings)?)
        })
    }

    /// The model, and the notes on its training data as JSON.
    fn train(&self, py: Python<'_>) -> PyResult<(Model, String)> {
        run_counting(py, |progress| {
            let (model, findings, _) = self.experiment()?.train(&self.recipe()?, progress)?;
            Ok((Model(model), serde_json::to_string(&with_keywords(&findings))?))
        })
    }
}
