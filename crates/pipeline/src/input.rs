//! Whatever the user names, on its way to a [`Dataset`].

use std::path::{Path, PathBuf};

use corpus::{Options, Progress, Purpose, Recordings, Roster, Summary, Table};

use crate::dataset::Dataset;
use crate::error::Error;
use crate::extraction::Extraction;
use crate::featuriser::Featuriser;
use crate::recipe::Recipe;

/// Recordings or a feature table, with how to read them.
#[derive(Debug, Clone)]
pub struct Input {
    /// What it holds.
    pub contents: corpus::Input<Extraction>,
    /// How to read it.
    pub options: Options,
    /// Where it is, unless it was made in memory or joined from shards.
    pub path: Option<PathBuf>,
    purpose: Purpose,
}

impl Input {
    /// Takes recordings or a table that have already been opened.
    pub fn new(contents: corpus::Input<Extraction>, options: &Options) -> Self {
        Self { contents, options: options.clone(), path: None, purpose: Purpose::Describe }
    }

    /// Opens a recording, a folder, a zip, a manifest or a feature table.
    pub fn open(path: &Path, options: &Options) -> Result<Self, Error> {
        Self::open_all(&[path.into()], options)
    }

    /// Opens one input, or all the shards of one extraction as a single table.
    pub fn open_all(paths: &[PathBuf], options: &Options) -> Result<Self, Error> {
        let path = (paths.len() == 1).then(|| paths[0].clone());
        Ok(Self { path, ..Self::new(corpus::Input::open(paths, options)?, options) })
    }

    /// Makes [`dataset`](Self::dataset) insist on labels. A table's are checked when it is split.
    pub fn labelled(self) -> Self {
        Self { purpose: Purpose::Learn, ..self }
    }

    /// The recipe to use when none is named.
    pub fn default_recipe(&self) -> Result<Recipe, Error> {
        match &self.contents {
            corpus::Input::Recordings(recordings) if recordings.are_sound() => {
                Recipe::load("speech")
            }
            corpus::Input::Recordings(_) => Recipe::load("classic"),
            corpus::Input::Table(_) => Ok(Recipe::default()),
        }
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
        let featuriser = self.plan(recipe, self.purpose)?;
        let dataset = self.rows(featuriser.as_ref(), self.purpose, progress)?.under(recipe)?;
        if self.purpose == Purpose::Learn { dataset.with_families() } else { Ok(dataset) }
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
        recipe.check()?;
        let plan = |recordings| Featuriser::for_recipe(recipe, recordings, &self.options, purpose);
        self.recordings().map(plan).transpose()
    }

    /// Plans to measure these recordings exactly as some `training` rows were, unless another tool
    /// measured those.
    pub(crate) fn plan_like(
        &self,
        recipe_name: &str,
        training: Option<&Extraction>,
    ) -> Result<Option<Featuriser>, Error> {
        let plan = |_| Featuriser::new(recipe_name, training.ok_or(Error::NeedsTable)?.clone());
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
        match &self.contents {
            corpus::Input::Table(table) => self.as_read(table, purpose),
            corpus::Input::Recordings(recordings) => featuriser.ok_or(Error::NeedsTable)?.run(
                recordings,
                &self.options,
                purpose,
                progress,
            ),
        }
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
