use learn_core::{FeatureTable, Provenance, Skipped};

use crate::{BadFile, InputError, Table};

/// The rows of several inputs, gathered into one table. A failure is reported only at the end, so
/// that one run names the bad files of all.
#[derive(Debug, Default)]
pub struct Batch {
    tables: Vec<FeatureTable>,
    provenance: Provenance,
    bad_files: Vec<BadFile>,
    recordings: usize,
}

impl Batch {
    /// Takes these `columns` of an input's rows, with `prefix` before their ids.
    pub fn add<E>(
        &mut self,
        prefix: &str,
        input: Table<E>,
        columns: &[String],
    ) -> Result<(), learn_core::Error> {
        self.recordings += input.table.recordings().names().len();
        self.tables.push(input.table.select(columns)?.with_id_prefix(prefix));
        self.provenance.merge(input.provenance.with_id_prefix(prefix));
        Ok(())
    }

    /// Keeps an input's bad files for later. Any other failure is given back.
    pub fn add_failure(&mut self, prefix: &str, failure: InputError) -> Result<(), InputError> {
        let InputError::BadFiles { files, total } = failure else { return Err(failure) };
        self.recordings += total;
        for BadFile { id, cause } in files {
            self.bad_files.push(BadFile { id: format!("{prefix}{id}"), cause });
        }
        Ok(())
    }

    /// All the rows. It fails if any file was bad, unless those are to be skipped and some were good.
    pub fn finish(mut self, skip_bad: bool) -> Result<(FeatureTable, Provenance), InputError> {
        if !self.bad_files.is_empty() && (self.tables.is_empty() || !skip_bad) {
            return Err(InputError::BadFiles { files: self.bad_files, total: self.recordings });
        }
        self.provenance.skipped.extend(self.bad_files.into_iter().map(Skipped::from));
        Ok((FeatureTable::concatenate(&Vec::from_iter(&self.tables))?, self.provenance))
    }
}
