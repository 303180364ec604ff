//! Measuring several modalities, and joining their rows.

use std::collections::BTreeMap;

use corpus::{InputError, Options, Origin, Progress, Purpose, Recordings, Table};
use learn_core::ndarray::Array2;
use learn_core::{FeatureTable, Skipped};

use super::Featuriser;
use crate::dataset::Dataset;
use crate::error::Error;
use crate::extraction::Extraction;
use recipe::Recipe;

/// One modality's recipe and featuriser.
#[derive(Clone)]
pub(crate) struct Part {
    pub(crate) name: String,
    pub(crate) recipe: Recipe,
    pub(crate) featuriser: Featuriser,
}

/// Those among `all` that have the modality with this name and recipe.
pub(crate) fn recordings_for(name: &str, recipe: &Recipe, all: &Recordings) -> Recordings {
    all.of_modality(recipe.file.as_deref().unwrap_or(name), |header| recipe.suits(header))
}

/// Fails if `options` say what only each modality can.
pub(crate) fn check_options(options: &Options) -> Result<(), Error> {
    match options {
        Options { channels, .. } if !channels.is_empty() => {
            Err(Error::NotForFusion("choosing channels"))
        }
        Options { resample: Some(_), .. } => Err(Error::NotForFusion("resampling")),
        Options { shard: Some(_), .. } => Err(Error::NotForFusion("a shard")),
        _ => Ok(()),
    }
}

/// Measures each modality on the recordings that have it, and joins the rows.
pub(super) fn run(
    recipe_name: &str,
    parts: &[Part],
    all: &Recordings,
    options: &Options,
    purpose: Purpose,
    progress: Progress<'_>,
) -> Result<Dataset, Error> {
    check_options(options)?;
    let of_parts =
        Vec::from_iter(parts.iter().map(|own| recordings_for(&own.name, &own.recipe, all)));
    let unserved = all.in_none_of(of_parts.iter());
    let total = all.corpus.entries.len();
    if unserved.len() == total {
        let names = parts.iter().map(|own| own.recipe.file.clone().unwrap_or(own.name.clone()));
        return Err(Error::NoFilesOf(names.collect()));
    }
    if !unserved.is_empty() && !options.skip_bad {
        return Err(InputError::BadFiles { files: unserved, total }.into());
    }

    let mut tables = Vec::new();
    let mut skipped_all = None;
    for (Part { name, featuriser, .. }, recordings) in parts.iter().zip(of_parts) {
        let mut table = featuriser.no_rows()?;
        if !recordings.corpus.entries.is_empty() {
            match featuriser.run(&recordings, options, purpose, progress) {
                Ok(dataset) => table = dataset.0,
                // A few recordings may have no good file of one modality, and still have the others.
                Err(Error::Input(InputError::BadFiles { files, total }))
                    if options.skip_bad && purpose == Purpose::Predict =>
                {
                    table.provenance.skipped = files.iter().map(Into::into).collect();
                    skipped_all = Some(InputError::BadFiles { files, total });
                }
                Err(cause) => return Err(cause.in_modality(name)),
            }
        }
        tables.push((name.clone(), table));
    }
    if let Some(failure) =
        skipped_all.filter(|_| tables.iter().all(|(_, own)| own.provenance.recordings.is_empty()))
    {
        return Err(failure.into());
    }
    let mut dataset = joined(tables, Some(recipe_name))?;
    dataset.provenance.skipped.extend(unserved.into_iter().map(Skipped::from));
    Ok(dataset)
}

/// The fastest modality comes first, so that its times and its outline stand for a recording's.
pub(crate) fn joined(
    mut tables: Vec<(String, Table<Extraction>)>,
    recipe_name: Option<&str>,
) -> Result<Dataset, Error> {
    let rate = |own: &Table<Extraction>| {
        own.origin.as_ref().map_or(0.0, |own| own.extraction.plan.channels.rate)
    };
    tables.sort_by(|(_, a), (_, b)| rate(b).total_cmp(&rate(a)));
    let mut whole = Table::joined(&tables)?;
    let origins = tables.into_iter().map(|(name, own)| Some((name, own.origin?.extraction)));
    if let Some(extraction) =
        origins.collect::<Option<BTreeMap<_, _>>>().and_then(Extraction::of_modalities)
    {
        let names = || Vec::from_iter(extraction.modalities.keys().cloned()).join(" and ");
        let recipe =
            recipe_name.map_or_else(|| format!("the recipes of {}", names()), String::from);
        whole.origin = Some(Origin { recipe, extraction, shard: None });
    }
    Ok(Dataset(whole))
}

impl Featuriser {
    /// What it gives for no recordings.
    fn no_rows(&self) -> Result<Table<Extraction>, Error> {
        let columns = self.columns();
        let values = Array2::zeros((0, columns.len()));
        let provenance = learn_core::Provenance { is_measured_alone: true, ..Default::default() };
        Ok(Table {
            table: FeatureTable::keyed(&[], columns, values)?,
            provenance,
            origin: Some(self.origin(None)),
        })
    }
}
