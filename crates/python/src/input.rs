use std::path::PathBuf;

use corpus::{Corpus, Listed};
use dsp_core::{Annotation, ChannelRole, Epoch, Patient};
use numpy::{PyArray1, PyReadonlyArray1};
use pipeline::extract::{self, Purpose};
use pipeline::model::Goal;
use pipeline::{Dataset, Experiment, Progress, Recipe};
use pyo3::prelude::*;
use signal_io::{Decoded, InMemory, Moment};

use crate::Failure;
use crate::runtime::{run, run_counting};
use crate::settings::Settings;
use crate::table::{Array, Incoming, outgoing};

type Channel<'py> = (String, PyReadonlyArray1<'py, f64>);

/// A recording's files by modality, its label and its subject.
type ListedFiles = (Vec<(String, Option<PathBuf>)>, Option<String>, Option<String>);

/// What is known of a signal besides its samples.
#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct Facts {
    rate: f64,
    units: Vec<String>,
    /// Each channel's type as MNE calls it, or `bad`.
    types: Vec<String>,
    /// When the first sample was taken, in seconds since 1970 on the recorder's clock.
    start: Option<f64>,
    annotations: Vec<(f64, f64, String)>,
    /// A label for each epoch, if the signal is epochs laid end to end.
    labels: Vec<Option<String>>,
    /// When each epoch began, if that is known.
    onsets: Vec<f64>,
    /// The seconds from an epoch's start to its cue.
    cue: f64,
    subject: Option<String>,
    session: Option<String>,
    /// What an MNE object calls its subject.
    his_id: Option<String>,
}

impl Facts {
    fn with(self, channels: Vec<(String, Vec<f64>)>) -> Decoded {
        let Self {
            rate,
            units,
            types,
            start,
            annotations,
            labels,
            onsets,
            cue,
            subject,
            his_id,
            ..
        } = self;
        let subject = subject.or(his_id);
        let length = channels.first().map_or(0, |(_, samples)| samples.len()) / labels.len().max(1);
        let time = |epoch: usize| (epoch * length) as f64 / rate;
        let epoch = |(index, label)| Epoch {
            span: time(index)..time(index + 1),
            onset: onsets.get(index).copied(),
            cue,
            label,
            subject: subject.clone(),
        };
        let annotation = |(onset, duration, text)| Annotation { onset, duration, text };
        let role = |kind: &String| {
            if kind == "bad" { ChannelRole::Bad } else { ChannelRole::of_type(kind) }
        };
        Decoded {
            channels,
            rate,
            units,
            annotations: annotations.into_iter().map(annotation).collect(),
            epochs: labels.into_iter().enumerate().map(epoch).collect(),
            roles: types.iter().map(role).collect(),
            start: start.map(|seconds| Moment { utc_offset: None, ..Moment::of_unix(seconds) }),
            subject,
            ..Decoded::default()
        }
    }
}

/// Drops each `his_id` that names nobody. Beside people called `1` and `2`, a `0` is a person too.
fn forget_placeholders(all: &mut [Facts]) {
    let is_counted = |facts: &Facts| {
        facts.his_id.as_ref().is_some_and(|id| id.parse().is_ok_and(|number: u64| number > 0))
    };
    let are_numbered = all.iter().any(is_counted);
    for facts in all {
        facts
            .his_id
            .take_if(|id| Patient::is_placeholder(id) && !(are_numbered && id.parse() == Ok(0)));
    }
}

fn is_segmented(dataset: &Dataset) -> bool {
    dataset.extraction().is_some_and(|all| all.lead().plan.cutting.segments().is_some())
}

/// One corpus or several, each recordings or a table, with the settings of one call.
#[pyclass(frozen, module = "bispec._native")]
pub(crate) struct Input {
    /// The corpora. There is at least one.
    pub(crate) corpora: Vec<pipeline::Input>,
    pub(crate) settings: Settings,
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
    pub(crate) fn only(&self) -> Result<&pipeline::Input, Failure> {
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

    pub(crate) fn recipe(&self) -> Result<Recipe, pipeline::Error> {
        self.settings
            .recipe(pipeline::Input::leading(&self.corpora).ok_or(extract::Error::NoInput)?)
    }

    fn dataset(&self, every_window: bool, progress: Progress<'_>) -> Result<Dataset, Failure> {
        let dataset = self.only()?.dataset_for(Purpose::Describe, &self.recipe()?, progress)?;
        if every_window
            && is_segmented(&dataset)
            && let Some(skipped) = dataset.provenance.skipped.first()
        {
            let advice = "extract_table gives the other windows, with their times";
            return Err(format!("{}: {}; {advice}", skipped.id, skipped.cause).into());
        }
        Ok(dataset)
    }

    pub(crate) fn experiment<'a>(
        &'a self,
        progress: Progress<'a>,
    ) -> Result<Experiment<'a>, Failure> {
        let Settings { seed, cv, map, trust_features, positive, sensitivity, specificity, .. } =
            &self.settings;
        let map = map.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
        let experiment = Experiment {
            seed: *seed,
            trusts_features: *trust_features,
            goal: Goal::from_options(positive.as_deref(), *sensitivity, *specificity)?,
            map,
            progress,
            ..Experiment::new(&self.corpora)
        };
        Ok(experiment.with_cv(cv.as_deref())?)
    }
}

#[pymethods]
impl Input {
    #[staticmethod]
    fn of_paths(py: Python<'_>, paths: Vec<PathBuf>, settings: &str) -> PyResult<Self> {
        Self::new(py, settings, |options| Ok(pipeline::Input::open_each(&paths, options)?))
    }

    /// Also gives the id that each recording's decisions will have.
    #[staticmethod]
    fn of_files(
        py: Python<'_>,
        recordings: Vec<ListedFiles>,
        settings: &str,
    ) -> PyResult<(Self, Vec<String>)> {
        let listed =
            recordings.into_iter().map(|(files, label, subject)| Listed { files, label, subject });
        let mut ids = Vec::new();
        let input = Self::new(py, settings, |options| {
            let corpus = Corpus::of_listed(listed.collect())?;
            ids.extend(corpus.entries.iter().map(|entry| entry.id.clone()));
            Ok(vec![pipeline::Input::of_corpus(corpus, options)?])
        })?;
        Ok((input, ids))
    }

    #[staticmethod]
    fn of_tables(py: Python<'_>, tables: Vec<Incoming<'_>>, settings: &str) -> PyResult<Self> {
        let tables: Vec<_> = tables.into_iter().map(Incoming::copied).collect();
        Self::new(py, settings, |options| {
            let mut named = Vec::new();
            for (index, table) in tables.into_iter().enumerate() {
                named.push((format!("table {index}").into(), table.into_table()?));
            }
            Ok(pipeline::Input::of_each_table(named, options)?)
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
            let (channels, texts): (Vec<_>, Vec<_>) = signals.into_iter().unzip();
            let mut all: Vec<Facts> =
                texts.iter().map(|text| serde_json::from_str(text)).collect::<Result<_, _>>()?;
            forget_placeholders(&mut all);
            let sessions = Vec::from_iter(all.iter().map(|facts| facts.session.clone()));
            let decoded =
                all.into_iter().zip(channels).enumerate().map(|(index, (facts, channels))| {
                    (format!("signal {index}"), facts.with(channels))
                });
            let mut corpus = Corpus::unlabelled(decoded);
            for (entry, session) in corpus.entries.iter_mut().zip(sessions) {
                entry.session = session;
            }
            Ok(vec![pipeline::Input::of_corpus(corpus, options)?])
        })
    }

    /// Sound whose channels may be mixed or parted, as the bytes of a WAV file.
    #[staticmethod]
    fn of_sound(py: Python<'_>, wav: &[u8], settings: &str) -> PyResult<Self> {
        let file = ("signal 0".to_owned(), InMemory::new("signal.wav", wav.into()));
        Self::new(py, settings, |options| {
            Ok(vec![pipeline::Input::of_corpus(Corpus::unlabelled([file].into_iter()), options)?])
        })
    }

    fn columns(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        run(py, || Ok(self.only()?.columns(&self.recipe()?)?))
    }

    /// Rows that will have no ids need `every_window`, to keep their places.
    fn extract<'py>(&self, py: Python<'py>, every_window: bool) -> PyResult<(String, Array<'py>)> {
        let (json, values) =
            run_counting(py, |progress| outgoing(&self.dataset(every_window, progress)?))?;
        Ok((json, PyArray1::from_vec(py, values)))
    }

    /// The values of every window, the number of columns, whether the recipe cuts windows, and the
    /// notes. Naming no rows or columns makes it quick.
    fn values<'py>(&self, py: Python<'py>) -> PyResult<(Array<'py>, usize, bool, Vec<String>)> {
        let (values, width, has_windows, notes) = run_counting(py, |progress| {
            let dataset = self.dataset(true, progress)?;
            let values = dataset.table.values();
            let notes = dataset.notes().into_iter().map(|note| note.message).collect();
            Ok((
                Vec::from_iter(values.iter().copied()),
                values.ncols(),
                is_segmented(&dataset),
                notes,
            ))
        })?;
        Ok((PyArray1::from_vec(py, values), width, has_windows, notes))
    }

    fn audit(&self, py: Python<'_>) -> PyResult<String> {
        run_counting(py, |progress| {
            let (findings, _) = self.experiment(progress)?.audit(&self.recipe()?)?;
            Ok(serde_json::to_string(&findings)?)
        })
    }
}
