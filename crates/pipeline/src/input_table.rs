//! Telling a feature table from other inputs, and reading one.

use std::path::Path;
use std::sync::Arc;

use corpus::{Corpus, Entry};
use learn_core::{Categories, FeatureTable, Finding};
use signal_io::TextKind;
use store::TableFormat;

use crate::{Dataset, Error, Options};

/// Columns of numbers are a signal if they have time stamps or no header, or if a rate is given.
pub(crate) fn is_table(path: &Path, rate: Option<f64>) -> Result<bool, Error> {
    let name = path.to_string_lossy().to_lowercase();
    if !path.is_file()
        || name.ends_with(".zip")
        || name.ends_with(".dat") && path.with_extension("hea").exists()
        || signal_io::is_recording_name(&name)
    {
        return Ok(false);
    }
    match TableFormat::of(path) {
        Ok(TableFormat::Arff) => return Ok(true),
        Ok(TableFormat::Npy) => return Ok(store::companion_path(path).exists()),
        _ => {}
    }
    match signal_io::text_kind(&(Arc::new(path.to_path_buf()) as _)) {
        TextKind::Signal if signal_io::is_table_name(&name) => return Ok(false),
        TextKind::Numbers if rate.is_some() => return Ok(false),
        _ => {}
    }
    let text = delimited::read_text(path, store::MAX_TABLE_BYTES);
    Ok(!corpus::is_manifest(path, &text.map_err(|cause| Error::Text { path: path.into(), cause })?))
}

pub(crate) fn read_table(path: &Path) -> Result<Dataset, Error> {
    let store::StoredTable { table, origin, notes } = store::read_table(path)?;
    let findings = notes.into_iter().map(|message| Finding { code: "table", message }).collect();
    Ok(Dataset { origin: origin.flatten(), findings, ..table.into() })
}

pub(crate) fn settle_table(
    mut dataset: Dataset,
    path: &Path,
    options: &Options,
) -> Result<Dataset, Error> {
    let findings = &mut dataset.findings;
    let (labels, subjects) = names_in_table(&dataset.table, options, findings)
        .map_err(|problem| corpus::Error { path: path.into(), problem })?;
    dataset.table = dataset
        .table
        .with_labels(labels)?
        .with_subjects(subjects)?
        .settled(&options.classes, findings)?;
    if let Some((shard, _)) = dataset
        .origin
        .as_ref()
        .and_then(|origin| origin.shard.as_ref())
        .filter(|(shard, _)| shard.count > 1)
    {
        findings.push(Finding { code: "table", message: format!("This is only shard {shard} of its corpus. Give the others beside it to use them all.") });
    }
    if options.resample.is_some_and(|rate| Some(rate) != dataset.rate()) {
        return Err(Error::Mismatch(
            "a feature table cannot be resampled; give the recordings".into(),
        ));
    }
    Ok(dataset)
}

/// A table's labels and subjects. A pattern, or a known corpus's names, can supply them from its ids.
fn names_in_table(
    table: &FeatureTable,
    options: &Options,
    findings: &mut Vec<Finding>,
) -> Result<(Categories, Categories), corpus::Problem> {
    let named =
        Corpus::of_ids(table.recordings().rows().map(String::from), options.pattern.as_ref())?;
    let mut choose = |what: &str, own: Option<&Categories>, read: fn(&Entry) -> &Option<String>| {
        let found =
            Categories::new(named.entries.iter().map(|entry| read(entry).as_deref().unwrap_or("")));
        let any = found.names().iter().any(|name| !name.is_empty());
        match own {
            Some(own) if !any || options.pattern.is_none() => return own.clone(),
            None if any && options.pattern.is_none() => {
                let message = format!(
                    "The table names no {what}, so they were read from its ids ({} layout).",
                    named.layout
                );
                findings.push(Finding { code: "table", message });
            }
            _ => {}
        }
        found
    };
    Ok((
        choose("labels", table.labels(), |e| &e.label),
        choose("subjects", table.subjects(), |e| &e.subject),
    ))
}
