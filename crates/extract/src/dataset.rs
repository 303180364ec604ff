//! A feature table, with what is known of how it came about.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use evaluate::Cv;
use learn_core::{Categories, Code, FeatureTable, Finding, Provenance, Skipped};
use recipe::Extraction;
use store::{Description, Origin};

use crate::Error;
use crate::rows::with_attributes;

/// A feature table, with what is known of how it came about.
#[derive(Debug, Clone)]
pub struct Dataset {
    /// The table.
    pub table: FeatureTable,
    /// What is known of its rows.
    pub provenance: Provenance,
    /// How the table was made, unless another tool made or changed it.
    pub origin: Option<Origin>,
}

/// A table of which nothing else is known.
impl From<FeatureTable> for Dataset {
    fn from(table: FeatureTable) -> Self {
        Self { table, provenance: Provenance::default(), origin: None }
    }
}

impl Dataset {
    /// Makes attributes of the columns that the split and the breakdowns go `by`. In another tool's table, a column
    /// of fold or site numbers has been read as a feature.
    pub fn with_attributes(mut self, cv: Option<&Cv>, by: &[String]) -> Result<Self, Error> {
        if let Some(Cv::Column(name) | Cv::Groups(name)) = cv {
            self.table = self.table.with_column_as_attribute(name)?.without_column(name)?;
        }
        Ok(Self { table: self.table.with_columns_as_attributes(by)?, ..self })
    }

    /// The features of another tool's table that only number a site or a session, unless it has no others.
    pub(crate) fn numbered_groups(&self) -> Vec<String> {
        let names = self.table.numbered_groups();
        let is_another_tools = self.origin.is_none();
        if is_another_tools && names.len() < self.table.columns().len() {
            names
        } else {
            Vec::new()
        }
    }

    /// Makes attributes of these [numbered groups](Self::numbered_groups), so that no model learns from them.
    pub(crate) fn with_groups_aside(mut self, names: &[String]) -> Result<Self, Error> {
        if names.is_empty() {
            return Ok(self);
        }
        for name in names {
            self.table = self.table.with_column_as_attribute(name)?.without_column(name)?;
        }
        let message = format!(
            "These columns number groups of rows, and are not used as features: {}. To learn from one, rename it.",
            learn_core::list(names)
        );
        self.provenance.findings.push(Finding::new(Code::Table, message));
        Ok(self)
    }

    /// Leaves out the rows that have no label, and lists them as skipped. A table with no labels at all stays as it is.
    pub(crate) fn skip_unlabelled_rows(&mut self) {
        let Some(labels) = self.table.labels().filter(|labels| labels.find("").is_some()) else {
            return;
        };
        let is_labelled = Vec::from_iter(labels.rows().map(|label| !label.is_empty()));
        let unlabelled =
            self.table.ids().iter().zip(&is_labelled).filter(|(_, is_labelled)| !**is_labelled);
        self.provenance.skipped.extend(
            unlabelled.map(|(id, _)| Skipped { id: id.clone(), cause: "it has no label".into() }),
        );
        self.table = self.table.filter(|row| is_labelled[row]);
    }

    /// Marks altered copies, so that no inner fold parts them.
    pub fn with_copies_grouped(mut self) -> Result<Self, Error> {
        self.table = evaluate::audit::copies::group(self.table, &mut self.provenance, 0)?;
        Ok(self)
    }

    /// A table that is as it was written, with the description that was saved beside it.
    pub fn described(
        table: FeatureTable,
        description: &Description,
    ) -> Result<Self, store::Problem> {
        let table = description.with_copies_in(table)?;
        Ok(Self {
            origin: Some(description.origin()),
            ..Self::of_recordings(table, description.provenance())?
        })
    }

    /// Gives a saved table's rows what its file has no place for.
    fn of_recordings(
        table: FeatureTable,
        provenance: Provenance,
    ) -> Result<Self, learn_core::Error> {
        // A span's id reads like a window's, but it was a recording of its own.
        let table = table.with_whole_recordings(|id| provenance.recordings.contains_key(id));
        let session = |id: &str| provenance.recordings.get(id)?.session.as_deref();
        let sessions =
            Categories::new(table.recordings().rows().map(|id| session(id).unwrap_or("")));
        let table = with_attributes(table, |id| Some(&provenance.recordings.get(id)?.attributes))?;
        Ok(Self { table: table.with_sessions(sessions)?, provenance, origin: None })
    }

    /// Reads a table, ours or another tool's.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let stored = store::read_table::<Option<Description>>(path)?;
        let mut dataset = if let Some(description) = stored.origin.flatten() {
            Self::described(stored.table, &description)
                .map_err(|problem| store::Error { path: path.into(), problem })?
        } else if let Some(earlier) = stored.outdated_origin.flatten()
            && earlier.provenance().facts_by_row(&stored.table).is_some()
        {
            // After an edit, such as deleting rows, what was said of the recordings is still true.
            Self::of_recordings(
                stored.table,
                Provenance { is_measured_alone: false, ..earlier.provenance() },
            )?
        } else {
            stored.table.into()
        };
        for mut note in stored.notes {
            if note.code == Code::MissingValues {
                // In a table that bispec made, those are the modalities that a row lacks.
                if dataset.extraction().is_some_and(|extraction| extraction.modalities().len() > 1)
                {
                    continue;
                }
                note.message = format!("{}: {}", path.display(), note.message);
            }
            dataset.provenance.findings.push(note);
        }
        if signal_io::holds_predictions(&(Arc::new(path.to_path_buf()) as _)) {
            let message = format!(
                "{} holds a model's predictions, so no score on its labels counts.",
                path.display()
            );
            dataset.provenance.findings.push(Finding::new(Code::PredictedLabels, message));
        }
        Ok(dataset)
    }

    /// The description to save beside the table, if bispec made it.
    pub fn description(&self) -> Option<Description> {
        Some(Description::new(&self.table, self.provenance.clone(), self.origin.clone()?))
    }

    /// Writes the table, and its description beside it. It replaces only an earlier table.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        store::check_table_output(&path, &[])?;
        Ok(store::write_table(path, &self.table, &self.description())?)
    }

    /// How its features were measured, unless another tool measured them.
    pub fn extraction(&self) -> Option<&Extraction> {
        self.origin.as_ref().map(|origin| &origin.extraction)
    }

    /// The working rate of its leading modality, if that is known.
    pub fn rate(&self) -> Option<f64> {
        self.extraction().map(|extraction| extraction.lead().plan.channels.rate)
    }

    /// Whether it is one of the shards of a larger table.
    pub(crate) fn is_shard(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.shard.is_some())
    }

    /// What was merged, assumed, set aside or left out on the way to the table.
    pub fn notes(&self) -> Vec<Finding> {
        learn_core::tidied(self.provenance.notes(&self.table))
    }

    /// Adds a note on how the table was read.
    pub fn note(&mut self, message: impl Into<String>) {
        self.provenance.findings.push(Finding::new(Code::Table, message));
    }

    /// Leaves out of each table the recordings and windows that any other had to skip, so that all
    /// can be scored on the same folds.
    pub fn keep_common_rows(mut tables: Vec<&mut Self>) -> Result<(), Error> {
        let mut skipped: Vec<Skipped> =
            tables.iter().flat_map(|dataset| dataset.provenance.skipped.clone()).collect();
        skipped.sort();
        skipped.dedup_by(|a, b| a.id == b.id);
        let skipped_ids: HashSet<&str> = skipped.iter().map(|skipped| &*skipped.id).collect();
        for Self { table, provenance, .. } in tables.iter_mut().map(|dataset| &mut **dataset) {
            let rows = table.recordings().rows().zip(table.ids());
            let is_lost = |(recording, id): (&str, &String)| {
                skipped_ids.contains(recording) || skipped_ids.contains(&**id)
            };
            let lost: Vec<bool> = rows.map(is_lost).collect();
            if lost.contains(&true) {
                *table = table.filter(|row| !lost[row]);
            }
            provenance.skipped.clone_from(&skipped);
        }
        let are_alike = tables.array_windows().all(|[a, b]| a.table.ids() == b.table.ids());
        if are_alike { Ok(()) } else { Err(Error::DifferentRows) }
    }
}
