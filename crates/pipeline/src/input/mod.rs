//! Whatever the user names, on its way to a [`Dataset`].

mod modalities;

use std::path::{Path, PathBuf};

use corpus::{Options, Progress, Purpose, Recordings, Roster, Summary, Table};

use crate::dataset::Dataset;
use crate::error::Error;
use crate::extraction::Extraction;
use crate::featuriser::Featuriser;
use recipe::Problem as RecipeProblem;
use recipe::Recipe;

/// Recordings or a feature table, with how to read them.
#[derive(Debug, Clone)]
pub struct Input {
    /// What it holds.
    pub contents: corpus::Input<Extraction>,
    /// How to read it.
    pub options: Options,
    /// Where it is, unless it was made in memory or joined from shards.
    pub path: Option<PathBuf>,
    /// What results call it, when it is one corpus among several.
    pub name: String,
    purpose: Purpose,
    /// The names that its tables or files were given, if it was opened as `NAME=PATH`.
    modalities: Vec<String>,
}

impl Input {
    /// Takes recordings or a table that have already been opened.
    pub fn new(contents: corpus::Input<Extraction>, options: &Options) -> Self {
        let options = options.clone();
        Self {
            contents,
            options,
            path: None,
            name: "input".into(),
            purpose: Purpose::Describe,
            modalities: Vec::new(),
        }
    }

    /// Opens a recording, a folder, a zip, a manifest or a feature table.
    pub fn open(path: &Path, options: &Options) -> Result<Self, Error> {
        Self::open_all(&[path.into()], options)
    }

    /// Opens one input, or all the shards of one extraction as a single table. Paths that are
    /// written `NAME=PATH` are the modalities of one input.
    pub fn open_all(paths: &[PathBuf], options: &Options) -> Result<Self, Error> {
        if let Some(named) = corpus::named_paths(paths) {
            return Self::open_modalities(&named, options);
        }
        let path = (paths.len() == 1).then(|| paths[0].clone());
        let name = paths.first().map_or(String::new(), |first| first.display().to_string());
        Ok(Self { path, name, ..Self::new(corpus::Input::open(paths, options)?, options) })
    }

    /// Opens each path as a corpus of its own, unless they are the shards or the modalities of one.
    pub fn open_each(paths: &[PathBuf], options: &Options) -> Result<Vec<Self>, Error> {
        if corpus::named_paths(paths).is_some() {
            return Ok(vec![Self::open_all(paths, options)?]);
        }
        let mut inputs = Vec::new();
        for path in paths {
            let input = Self::open(path, options)?;
            let is_shard = matches!(&input.contents, corpus::Input::Table(own) if own.is_shard());
            if is_shard && paths.len() > 1 {
                return Ok(vec![Self::open_all(paths, options)?]);
            }
            inputs.push(input);
        }
        Ok(inputs)
    }

    /// Opens each path as an input to classify, unless they are the modalities of one.
    pub fn open_apart(paths: &[PathBuf], options: &Options) -> Result<Vec<Self>, Error> {
        let together = if corpus::named_paths(paths).is_some() { paths.len() } else { 1 };
        paths.chunks(together).map(|own| Self::open_all(own, options)).collect()
    }

    /// Whether both have one name, or paths that lead to one place.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        let place = |input: &Self| input.path.as_ref()?.canonicalize().ok();
        self.name == other.name || place(self).is_some_and(|own| Some(own) == place(other))
    }

    /// Makes [`dataset`](Self::dataset) insist on labels, and make any degraded copies that the
    /// recipe asks for. A table's labels are checked when it is split.
    pub fn labelled(self) -> Self {
        Self { purpose: Purpose::Learn, ..self }
    }

    /// The recipe to use when none is named.
    pub fn default_recipe(&self) -> Result<Recipe, Error> {
        match &self.contents {
            corpus::Input::Recordings(recordings) if recordings.are_sound() => {
                Ok(Recipe::built_in("speech")?)
            }
            corpus::Input::Recordings(_) => Ok(Recipe::built_in("classic")?),
            corpus::Input::Table(_) => Ok(Recipe::fusing(&self.modalities)),
        }
    }

    /// Of several corpora, the one whose default recipe serves all: the first that has recordings.
    pub fn leading(inputs: &[Self]) -> Option<&Self> {
        inputs.iter().find(|input| input.recordings().is_some()).or(inputs.first())
    }

    /// Says what it holds.
    pub fn inspect(&self, progress: Progress<'_>) -> Result<Summary, Error> {
        match &self.contents {
            corpus::Input::Recordings(recordings) => {
                Ok(recordings.inspect(&self.options, progress)?)
            }
            corpus::Input::Table(table) => {
                let dataset = self.as_read(table, Purpose::Describe)?;
                Ok(dataset.inspect(dataset.rate()))
            }
        }
    }

    /// The recordings, unless it is a table.
    pub fn recordings(&self) -> Option<&Recordings> {
        match &self.contents {
            corpus::Input::Recordings(recordings) => Some(recordings),
            corpus::Input::Table(_) => None,
        }
    }

    /// The feature table: extracted by `recipe`, or as it was read.
    pub fn dataset(&self, recipe: &Recipe, progress: Progress<'_>) -> Result<Dataset, Error> {
        let is_learnt_from = self.purpose == Purpose::Learn;
        let training = is_learnt_from.then_some(recipe);
        let featuriser = self.plan(recipe, self.purpose)?;
        let featuriser = featuriser.map(|own| own.degrading(training, false)).transpose()?;
        let mut dataset = self.rows(featuriser.as_ref(), self.purpose, progress)?.under(recipe)?;
        if !is_learnt_from {
            return Ok(dataset);
        }
        dataset.note_missing_copies(recipe);
        dataset.with_families()
    }

    /// The names of the columns that [`dataset`](Self::dataset) would give. Only headers are read.
    pub fn columns(&self, recipe: &Recipe) -> Result<Vec<String>, Error> {
        match self.plan(recipe, self.purpose)? {
            Some(featuriser) => Ok(featuriser.columns()),
            None => Ok(self.dataset(recipe, &|_, _| {})?.table.columns().to_vec()),
        }
    }

    /// What its rows' ids start with when it is one of `count` inputs.
    pub(crate) fn id_prefix(&self, count: usize) -> String {
        let path = self.path.as_deref().filter(|_| count > 1);
        path.map_or(String::new(), |path| self.contents.id_prefix(path))
    }

    /// Checks `recipe`, and plans it for these recordings. A table needs no featuriser.
    pub(crate) fn plan(
        &self,
        recipe: &Recipe,
        purpose: Purpose,
    ) -> Result<Option<Featuriser>, Error> {
        Self::plan_together(&[self], recipe, purpose)
    }

    /// The same, with one rate and one set of channels for the recordings of all `inputs`.
    pub(crate) fn plan_together(
        inputs: &[&Self],
        recipe: &Recipe,
        purpose: Purpose,
    ) -> Result<Option<Featuriser>, Error> {
        recipe.check()?;
        inputs.iter().try_for_each(|input| input.check_is_used_whole(recipe))?;
        if !recipe.modalities.is_empty() {
            return Self::plan_modalities(inputs, recipe, purpose);
        }
        let mut files = Vec::new();
        let mut options = None;
        for input in inputs {
            let Some(recordings) = input.recordings() else { continue };
            if !recipe.measures() {
                return Err(Error::in_recipe(&recipe.name, RecipeProblem::NoFeatures));
            }
            let selection = recordings.select(&input.options, purpose, recipe.segments.as_ref())?;
            if selection.entries().is_empty() {
                // If none can be read, that comes before their lack of labels.
                recordings.select(&input.options, Purpose::Describe, None)?.headers()?;
                return Err(input.among(inputs.len(), evaluate::Error::NoLabels.into()));
            }
            let headers =
                selection.headers().map_err(|cause| input.among(inputs.len(), cause.into()))?;
            let prefix = input.id_prefix(inputs.len());
            files.extend(
                headers
                    .into_iter()
                    .map(|(own, header)| (format!("{prefix}{}", own.blamed()), header)),
            );
            options.get_or_insert(&input.options);
        }
        options.map(|options| Featuriser::for_recipe(recipe, &files, options)).transpose()
    }

    /// `cause`, with this input's name if it is one of several.
    pub(crate) fn among(&self, count: usize, cause: Error) -> Error {
        if count == 1 {
            return cause;
        }
        Error::InCorpus { name: self.name.clone(), cause: Box::new(cause) }
    }

    /// Plans to measure these recordings exactly as some `training` rows were, unless another tool
    /// measured those.
    pub(crate) fn plan_like(
        &self,
        recipe: &Recipe,
        training: Option<&Extraction>,
    ) -> Result<Option<Featuriser>, Error> {
        self.check_is_used_whole(recipe)?;
        let plan = |_| Featuriser::like(recipe, training.ok_or(Error::NeedsTable)?);
        self.recordings().map(plan).transpose()
    }

    /// Who will be in the table that `recipe` extracts, unless there is a table already.
    pub(crate) fn roster(&self, recipe: &Recipe) -> Result<Option<Roster>, Error> {
        let Some(recordings) = self.recordings() else { return Ok(None) };
        Ok(Some(
            recordings.select(&self.options, Purpose::Learn, recipe.segments.as_ref())?.roster()?,
        ))
    }

    /// The rows, from the featuriser that was planned for this input.
    pub(crate) fn rows(
        &self,
        featuriser: Option<&Featuriser>,
        purpose: Purpose,
        progress: Progress<'_>,
    ) -> Result<Dataset, Error> {
        let mut dataset = match &self.contents {
            corpus::Input::Table(table) => self.as_read(table, purpose)?,
            corpus::Input::Recordings(recordings) => {
                let featuriser = featuriser.ok_or(Error::NeedsTable)?;
                featuriser.run(recordings, &self.options, purpose, progress)?
            }
        };
        dataset.provenance.has_rolling_columns =
            dataset.extraction().is_some_and(Extraction::rolls);
        dataset.provenance.ignores_gain =
            dataset.extraction().is_some_and(Extraction::ignores_gain);
        Ok(dataset)
    }

    fn as_read(&self, table: &Table<Extraction>, purpose: Purpose) -> Result<Dataset, Error> {
        let Table { table, provenance, origin } = table.clone();
        let table = table.only_classes(self.options.classes_for(purpose))?;
        let dataset = Dataset(Table { table, provenance, origin });
        if self.options.resample.is_some_and(|rate| Some(rate) != dataset.rate()) {
            return Err(Error::NeedsRecordings("resampling"));
        }
        if !self.options.channels.is_empty() {
            return Err(Error::NeedsRecordings("choosing channels"));
        }
        if self.options.shard.is_some() {
            return Err(Error::NeedsRecordings("a shard"));
        }
        Ok(dataset)
    }
}
