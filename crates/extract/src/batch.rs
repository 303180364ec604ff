//! The rows of several inputs, for one model to classify.

use std::collections::BTreeSet;

use corpus::Progress;
use learn_core::{Code, FeatureTable, Finding, Provenance, Skipped, list};
use recipe::{Extraction, ModalityPlan, Recipe};

use crate::{BadFile, Clipping, Dataset, Error, Input, Purpose};

/// The rows of all `inputs`, measured as the training rows of a model of `recipe` were, or with
/// another `clipping`. `in_columns` brings each input's rows to the model's columns.
///
/// With several inputs, each id starts with its input's path. A failure is reported only at the end,
/// so that one run names the bad files of all. The first input's options say whether to skip those.
pub fn rows_of_all(
    inputs: &[&Input],
    (recipe, extraction): (&Recipe, Option<&Extraction>),
    clipping: Option<&Clipping>,
    purpose: Purpose,
    in_columns: impl Fn(FeatureTable) -> Result<FeatureTable, learn_core::Error>,
    progress: Progress<'_>,
) -> Result<Dataset, Error> {
    let skip_bad = inputs.first().ok_or(Error::NoInput)?.options.skip_bad;
    let mut featuriser = None;
    for input in inputs {
        input.check_suits_modalities(recipe)?;
        if featuriser.is_none() {
            featuriser = input.plan_like(recipe, extraction)?;
        }
    }
    if let Some(clipping) = clipping {
        if inputs.iter().any(|input| input.recordings().is_none()) {
            clipping.check_suits_a_table()?;
        }
        if let Some(planned) = featuriser {
            featuriser = Some(planned.with_clipping(clipping, Input::listener(inputs)?)?);
        }
    }

    let mut tables = Vec::new();
    let mut provenance = Provenance::default();
    let mut bad_files = Vec::new();
    let mut recordings = 0;
    for input in inputs {
        let prefix = input.id_prefix(inputs.len());
        match input.rows(featuriser.as_ref(), purpose, progress) {
            Ok(rows) => {
                rows.check_same_extraction(extraction)?;
                recordings += rows.table.recordings().names().len();
                tables.push(in_columns(rows.table)?.with_id_prefix(&prefix));
                provenance.merge(rows.provenance.with_id_prefix(&prefix));
            }
            Err(Error::BadFiles { files, total }) => {
                recordings += total;
                bad_files.extend(BadFile::prefixed(files, &prefix));
            }
            Err(other) => return Err(other),
        }
    }
    if !bad_files.is_empty() && (tables.is_empty() || !skip_bad) {
        return Err(Error::BadFiles { files: bad_files, total: recordings });
    }
    provenance.skipped.extend(bad_files.into_iter().map(Skipped::from));
    provenance.ignores_gain =
        extraction.map(Extraction::lead).is_some_and(ModalityPlan::ignores_gain);
    if purpose == Purpose::Learn {
        provenance.findings.extend(subjects_in_several(&tables));
    }
    let table = FeatureTable::concatenate(&Vec::from_iter(&tables))?;
    let mut dataset = Dataset { table, provenance, origin: None };
    dataset.name_speakers(Input::names_may_be_local(inputs))?;
    if purpose != Purpose::Predict {
        dataset.leave_out_marked();
    }
    dataset.check_missing_values(recipe)?;
    Ok(dataset)
}

/// A warning if several of `tables` have subjects of one name, since two studies may both count from 1.
fn subjects_in_several(tables: &[FeatureTable]) -> Option<Finding> {
    let mut seen = BTreeSet::new();
    let names = tables.iter().filter_map(FeatureTable::subjects).flat_map(|all| all.names());
    let repeated =
        BTreeSet::from_iter(names.filter(|&name| !name.is_empty() && !seen.insert(name)));
    let message = format!(
        "More than one input has subjects called {}. Each name is taken for one person. If they are \
         different people, rename them, or score each input alone.",
        list(&repeated)
    );
    (!repeated.is_empty()).then(|| Finding::new(Code::CrossCorpus, message))
}
