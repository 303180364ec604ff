use std::collections::BTreeMap;
use std::path::Path;

use evaluate::Across;
use learn_core::{FeatureTable, Finding, list};
use serde::{Deserialize, Serialize};

use crate::{BadFile, Error, Extraction, Input, Recipe, Shard};

/// How a table was made. It is saved beside the table.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The recipe's name.
    pub recipe: String,
    /// The settings, as resolved.
    pub extraction: Extraction,
    /// The recordings that were left out.
    pub skipped: Vec<BadFile>,
    /// The others, by id.
    pub recordings: BTreeMap<String, Facts>,
    /// Which part of its corpus it is, and a checksum of that corpus's ids, unless it is the whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<(Shard, String)>,
}

/// What is known of a recording apart from its features.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    /// Its duration.
    pub seconds: f64,
    /// Its own rate, before any resampling.
    pub rate: f64,
}

/// A feature table, with what is known of how it came about.
#[derive(Debug, Clone)]
pub struct Dataset {
    /// The table.
    pub table: FeatureTable,
    /// How it was made, unless another tool made it.
    pub origin: Option<Origin>,
    pub(crate) findings: Vec<Finding>,
    /// How it is made up, if it holds two corpora.
    pub(crate) across: Option<Across>,
}

impl From<FeatureTable> for Dataset {
    fn from(table: FeatureTable) -> Self {
        Self { table, origin: None, findings: Vec::new(), across: None }
    }
}

impl Dataset {
    /// Writes the table, and its origin beside it.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        Input::protect(path)?;
        Ok(store::write_table(path, &self.table, &self.origin)?)
    }

    /// Leaves out of each dataset the recordings that any other had to skip, so that all can be
    /// scored on the same folds.
    pub fn keep_common_rows(datasets: &mut [Self]) -> Result<(), Error> {
        let mut skipped: Vec<BadFile> = datasets.iter().flat_map(Self::skipped).cloned().collect();
        skipped.sort();
        skipped.dedup_by(|a, b| a.id == b.id);
        for dataset in datasets.iter_mut() {
            let recordings = dataset.table.recordings();
            let is_good = |id| skipped.binary_search_by(|file| file.id.as_str().cmp(id)).is_err();
            let good: Vec<bool> = recordings.rows().map(is_good).collect();
            dataset.table = dataset.table.filter(|row| good[row]);
            dataset.origin.iter_mut().for_each(|origin| origin.skipped = skipped.clone());
        }
        match datasets.windows(2).all(|pair| pair[0].table.ids() == pair[1].table.ids()) {
            true => Ok(()),
            false => Err(Error::Mismatch("the recipes cut the recordings into different rows, so they cannot share folds; evaluate each alone".into())),
        }
    }

    /// This dataset's rows to train on, and those of `test`, which is called `name`, to score.
    pub fn against(mut self, test: &Self, name: &str) -> Result<Self, Error> {
        let across = Across::new(&self.table, &test.table, name)?;
        self.table = across.shared(across.whole());
        self.findings.extend(across.findings().iter().chain(&test.findings).cloned());
        let skipped = test
            .skipped()
            .iter()
            .map(|file| BadFile::new(&format!("{name}: {}", file.id), &file.cause));
        self.origin.iter_mut().for_each(|origin| origin.skipped.extend(skipped.clone()));
        Ok(Self { across: Some(across), ..self })
    }

    /// The working rate, if it is known.
    pub fn rate(&self) -> Option<f64> {
        self.origin.as_ref()?.extraction.signal.rate
    }

    /// The recordings that were left out.
    pub fn skipped(&self) -> &[BadFile] {
        self.origin.as_ref().map_or(&[], |origin| &origin.skipped)
    }

    /// What was merged, set aside or left out on the way to the table.
    pub fn notes(&self) -> Vec<Finding> {
        let skipped = self.skipped();
        let message = format!(
            "Recordings left out as unusable: {} ({}). Results describe the rest. If they are not \
             a random few, mend them and run again.",
            skipped.len(),
            list(skipped.iter().map(|file| &file.id))
        );
        let skipped = (!skipped.is_empty()).then_some(Finding { code: "skipped", message });
        self.findings.iter().cloned().chain(skipped).collect()
    }

    /// The facts of the recording of each row of `table`, if they are known for all.
    pub(crate) fn facts(&self, table: &FeatureTable) -> Option<Vec<Facts>> {
        let known = &self.origin.as_ref()?.recordings;
        table.recordings().rows().map(|id| known.get(id).copied()).collect()
    }

    /// This table, for use under `recipe`, whose own features are not extracted.
    pub(crate) fn for_recipe(&self, recipe: &Recipe) -> Result<Self, Error> {
        let mut dataset = self.clone();
        match &self.origin {
            _ if !recipe.measures() => {}
            Some(origin) if origin.extraction.follows(recipe) => {}
            Some(origin) => {
                return Err(Error::Mismatch(format!(
                    "the table was extracted by {}, and {} measures something else; give the \
                     recordings, or leave out the recipe's features",
                    origin.recipe, recipe.name
                )));
            }
            None => {
                let message = format!(
                    "The table's own columns are scored. Only the steps and classifier of {} are \
                     used. Give the recordings to use its features too. If this file is a signal, pass its --rate.",
                    recipe.name
                );
                dataset.findings.push(Finding { code: "table", message });
            }
        }
        Ok(dataset)
    }
}
