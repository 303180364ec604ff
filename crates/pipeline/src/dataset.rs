use std::path::Path;

use evaluate::{Evaluation, Finding, Splits, cross_validate, list};
use learn_core::FeatureTable;
use serde::{Deserialize, Serialize};

use crate::{BadFile, Error, Extraction, Recipe};

/// How a table was made. It is saved beside the table.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The recipe's name.
    pub recipe: String,
    /// The settings, as resolved.
    pub extraction: Extraction,
    /// The recordings that were left out.
    pub skipped: Vec<BadFile>,
}

/// A feature table, with what is known of how it came about.
#[derive(Debug, Clone)]
pub struct Dataset {
    /// The table.
    pub table: FeatureTable,
    /// How it was made, unless another tool made it.
    pub origin: Option<Origin>,
    pub(crate) findings: Vec<Finding>,
}

/// An evaluation, with what was evaluated.
#[derive(Debug, Clone, Serialize)]
pub struct Run {
    /// The recipe's name.
    pub recipe: String,
    /// The classifier's kind.
    pub classifier: &'static str,
    /// The working rate, if it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate: Option<f64>,
    /// The scores and findings.
    #[serde(flatten)]
    pub evaluation: Evaluation,
    /// The recordings that were left out.
    pub skipped: Vec<BadFile>,
}

impl Dataset {
    /// Writes the table, and its origin beside it.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        Ok(store::write_table(path, &self.table, &self.origin)?)
    }

    /// Leaves out of each dataset the recordings that any other had to skip, so that all can be
    /// scored on the same folds.
    pub fn keep_common_rows(datasets: &mut [Self]) {
        let mut skipped: Vec<BadFile> = datasets.iter().flat_map(Self::skipped).cloned().collect();
        skipped.sort();
        skipped.dedup_by(|a, b| a.id == b.id);
        for dataset in datasets {
            let recordings = dataset.table.recordings();
            let is_good = |id| skipped.binary_search_by(|file| file.id.as_str().cmp(id)).is_err();
            let good: Vec<bool> = recordings.rows().map(is_good).collect();
            dataset.table = dataset.table.filter(|row| good[row]);
            dataset.origin.iter_mut().for_each(|origin| origin.skipped = skipped.clone());
        }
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

    /// Scores `recipe`'s steps and classifier on `splits`.
    pub fn evaluate(&self, recipe: &Recipe, splits: &Splits) -> Result<Run, Error> {
        let mut evaluation = cross_validate(&self.table, splits, &recipe.learner())?;
        evaluation.findings.extend(self.notes());
        Ok(Run {
            recipe: recipe.name.clone(),
            classifier: recipe.classifier.kind(),
            rate: self.rate(),
            evaluation,
            skipped: self.skipped().to_vec(),
        })
    }
}
