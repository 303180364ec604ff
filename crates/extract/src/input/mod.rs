//! Whatever the user names, on its way to a [`Dataset`].

mod frequencies;
mod listening;
mod open;
mod plan;

use std::path::PathBuf;

use corpus::{NO_PROGRESS, Progress, Recordings, Summary};
use evaluate::SameRows;
use prepare::{Cutting, Utterances};
use recipe::{Extraction, ModalityPlan, Recipe};

use crate::{Dataset, Error, Featuriser, Options, Purpose};

/// What a job works on.
#[derive(Debug, Clone)]
pub enum Contents {
    /// A recording, folder, zip or manifest.
    Recordings(Box<Recordings>),
    /// A feature table.
    Table(Box<Dataset>),
}

/// Recordings or a feature table, with how to read them.
#[derive(Debug, Clone)]
pub struct Input {
    /// The recordings or the table.
    pub contents: Contents,
    /// How to read the contents.
    pub options: Options,
    /// The input's path, unless it was made in memory or joined from shards.
    pub path: Option<PathBuf>,
    /// What results call it, when it is one corpus among several.
    pub name: String,
    /// The names that its tables or files were given, if it was opened as `NAME=PATH`.
    modalities: Vec<String>,
}

impl Input {
    /// The recordings, unless it is a table.
    pub fn recordings(&self) -> Option<&Recordings> {
        match &self.contents {
            Contents::Recordings(recordings) => Some(recordings),
            Contents::Table(_) => None,
        }
    }

    /// Whether its labels stand in a column of a table or a manifest.
    pub(crate) fn lists_labels(&self) -> bool {
        self.recordings().is_none_or(|recordings| recordings.corpus.lists_labels())
    }

    /// Whether it is recordings whose classes are neither chosen nor binned.
    pub fn takes_every_class(&self) -> bool {
        self.recordings().is_some()
            && self.options.classes.is_empty()
            && self.options.bins.is_none()
    }

    /// The recipe to use when none is named.
    pub fn default_recipe(&self) -> Result<Recipe, Error> {
        Ok(match &self.contents {
            Contents::Recordings(recordings) if recordings.are_sound() => {
                Recipe::built_in("speech")?
            }
            Contents::Recordings(_) => Recipe::built_in("classic")?,
            Contents::Table(_) => Recipe::fusing(&self.modalities),
        })
    }

    /// Of several corpora, the one whose default recipe serves all: the first that has recordings.
    pub fn leading(inputs: &[Self]) -> Option<&Self> {
        inputs.iter().find(|input| input.recordings().is_some()).or(inputs.first())
    }

    /// The `inputs` with their rows in one order, if they are tables of the [same rows](SameRows).
    pub fn tables_of_same_rows(inputs: &[Self]) -> Result<Option<Vec<Self>>, Error> {
        let mut tables = Vec::new();
        for input in inputs {
            let Contents::Table(dataset) = &input.contents else { return Ok(None) };
            tables.push(&dataset.table);
        }
        let Some(same) = SameRows::of(&tables)? else { return Ok(None) };
        let mut lined_up = inputs.to_vec();
        for (input, table) in lined_up.iter_mut().zip(same.tables) {
            if let Contents::Table(dataset) = &mut input.contents {
                dataset.table = table;
                dataset.provenance.findings.extend_from_slice(&same.findings);
            }
        }
        Ok(Some(lined_up))
    }

    /// Summarises what the input holds.
    pub fn inspect(&self, progress: Progress<'_>) -> Result<Summary, Error> {
        match &self.contents {
            Contents::Recordings(recordings) => {
                Ok(recordings.inspect(&self.options.classes, progress)?)
            }
            Contents::Table(saved) => {
                let dataset = self.as_read(saved, Purpose::Describe)?;
                Ok(Summary::of_table(&dataset.table, dataset.rate(), dataset.notes()))
            }
        }
    }

    /// The feature table, to be saved or looked at: extracted by `recipe`, or as it was read.
    pub fn dataset(&self, recipe: &Recipe) -> Result<Dataset, Error> {
        self.dataset_for(Purpose::Describe, recipe, NO_PROGRESS)
    }

    /// Like [`dataset`](Self::dataset), but for any `purpose`, and it reports progress.
    pub fn dataset_for(
        &self,
        purpose: Purpose,
        recipe: &Recipe,
        progress: Progress<'_>,
    ) -> Result<Dataset, Error> {
        let mut featuriser = Self::plan_together(&[self], recipe, purpose)?;
        if self.options.saves_copies || self.options.shard.is_some() {
            featuriser = featuriser.map(|featuriser| featuriser.with_copies(recipe)).transpose()?;
        }
        let cuts_utterances = self.options.cuts_utterances();
        if cuts_utterances {
            let planned = featuriser.ok_or(Error::NeedsRecordings("finding utterances"))?;
            let cutting = Cutting::Utterances(Utterances { longest: Utterances::USUAL_LONGEST });
            featuriser = Some(planned.with_clipping(&cutting.into(), Self::listener(&[self])?)?);
        }
        let mut dataset = self.rows(featuriser.as_ref(), purpose, progress)?;
        if cuts_utterances {
            dataset.name_speakers(Self::names_may_be_local(&[self]))?;
            dataset.leave_out_marked();
            dataset.list_what_is_no_utterance();
        }
        dataset.check_matches_recipe(recipe, self)?;
        if self.options.saves_copies {
            dataset.settle_copies(recipe)?;
        }
        Ok(dataset)
    }

    /// The names of the columns that [`dataset`](Self::dataset) would give. Only headers are read.
    pub fn columns(&self, recipe: &Recipe) -> Result<Vec<String>, Error> {
        match Self::plan_together(&[self], recipe, Purpose::Describe)? {
            Some(featuriser) => Ok(featuriser.columns()),
            None => Ok(self.dataset(recipe)?.table.columns().to_vec()),
        }
    }

    /// The prefix for this input's ids when it is one of `count` inputs. With it, the ids name
    /// files from the same place as the input's own path.
    pub(crate) fn id_prefix(&self, count: usize) -> String {
        if count <= 1 {
            return String::new();
        }
        let Some(path) = self.path.as_deref() else { return String::new() };
        let is_the_file =
            |entry: &corpus::Entry| path.file_name() == Some(entry.file_id().as_ref());
        let is_one_recording =
            self.recordings().is_some_and(|all| all.corpus.entries.iter().all(is_the_file));
        let folder = if is_one_recording { path.with_file_name("") } else { path.join("") };
        folder.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// Adds this input's name to the error `cause`, if the input is one of several.
    pub(crate) fn among(&self, count: usize, cause: Error) -> Error {
        if count == 1 {
            return cause;
        }
        Error::InCorpus { name: self.name.clone(), cause: Box::new(cause) }
    }

    /// The rows, from the featuriser that was planned for this input.
    pub(crate) fn rows(
        &self,
        featuriser: Option<&Featuriser>,
        purpose: Purpose,
        progress: Progress<'_>,
    ) -> Result<Dataset, Error> {
        let mut dataset = match &self.contents {
            Contents::Table(saved) => self.as_read(saved, purpose)?,
            Contents::Recordings(recordings) => featuriser.ok_or(Error::NeedsTable)?.run(
                recordings,
                &self.options,
                purpose,
                progress,
            )?,
        };
        dataset.provenance.has_rolling_columns =
            dataset.extraction().is_some_and(Extraction::rolls);
        dataset.provenance.ignores_gain =
            dataset.extraction().map(Extraction::lead).is_some_and(ModalityPlan::ignores_gain);
        Ok(dataset)
    }

    fn as_read(&self, saved: &Dataset, purpose: Purpose) -> Result<Dataset, Error> {
        let mut dataset = saved.clone();
        dataset.table = dataset.table.only_classes(self.options.classes_for(purpose))?;
        if self.options.resample.is_some_and(|rate| Some(rate) != dataset.rate()) {
            return Err(Error::NeedsRecordings("resampling"));
        }
        if !self.options.channels.is_empty() {
            return Err(Error::NeedsRecordings("choosing channels"));
        }
        if self.options.shard.is_some() {
            return Err(Error::NeedsRecordings("a shard"));
        }
        let are_beats =
            dataset.extraction().is_some_and(|all| all.lead().plan.cutting.is_around_beats());
        if purpose == Purpose::Learn && are_beats {
            dataset.table = without_beats_of_no_class(&dataset.table);
        }
        Ok(dataset)
    }
}

/// A beat whose type is in no class is saved with the rest, and is not learnt from, just as when
/// the recordings are given. A recording that has no label at all stays, so that it is refused.
fn without_beats_of_no_class(table: &learn_core::FeatureTable) -> learn_core::FeatureTable {
    let labels = table.or_unknown(table.labels());
    let recordings = table.recordings().codes();
    let mut has_labels = vec![false; table.recordings().names().len()];
    for (&recording, label) in recordings.iter().zip(&labels) {
        has_labels[recording] |= !label.is_empty();
    }
    table.filter(|row| !labels[row].is_empty() || !has_labels[recordings[row]])
}
