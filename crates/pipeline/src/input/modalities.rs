//! Opening and planning an input that has several modalities.

use std::path::PathBuf;

use corpus::{Corpus, Options, Purpose, Recordings};

use super::Input;
use crate::error::Error;
use crate::featuriser::Featuriser;
use crate::featuriser::parts::{Part, check_options, joined, recordings_for};
use recipe::Recipe;

impl Input {
    /// Opens a feature table for each modality, or else one recording's file for each.
    pub(super) fn open_modalities(
        named: &[(String, PathBuf)],
        options: &Options,
    ) -> Result<Self, Error> {
        let mut tables = Vec::new();
        for (name, path) in named {
            if let corpus::Input::Table(table) = corpus::Input::open(&[path], options)? {
                tables.push((name.clone(), *table));
            }
        }
        let contents = if tables.len() == named.len() {
            corpus::Input::Table(joined(tables, None)?.0.into())
        } else {
            corpus::Input::Recordings(
                Recordings::new(Corpus::of_modalities(named)?, options)?.into(),
            )
        };
        Ok(Self {
            name: learn_core::list(named.iter().map(|(_, path)| path.display())),
            modalities: named.iter().map(|(name, _)| name.clone()).collect(),
            ..Self::new(contents, options)
        })
    }

    /// Fails if it has a file for each modality, and `recipe` would measure only the first.
    pub(super) fn check_is_used_whole(&self, recipe: &Recipe) -> Result<(), Error> {
        if self.recordings().is_none() || self.modalities.is_empty() {
            return Ok(());
        }
        if recipe.modalities.is_empty() {
            return Err(Error::NoModalities(recipe.name.clone()));
        }
        let known = Vec::from_iter(
            recipe.branches().into_iter().map(|(name, own)| own.file.unwrap_or(name.clone())),
        );
        for name in &self.modalities {
            let is_known = known.iter().any(|own| own.eq_ignore_ascii_case(name));
            learn_core::Error::require(
                is_known,
                "a modality",
                name,
                format_args!("one of {}", known.join(", ")),
            )?;
        }
        Ok(())
    }

    /// Plans each of `recipe`'s modalities for the recordings among `inputs`. Tables need no plan.
    pub(super) fn plan_modalities(
        inputs: &[&Self],
        recipe: &Recipe,
        purpose: Purpose,
    ) -> Result<Option<Featuriser>, Error> {
        let mut parts = Vec::new();
        for (name, own) in recipe.branches() {
            let mut narrowed = Vec::new();
            for input in inputs {
                let Some(all) = input.recordings() else { continue };
                check_options(&input.options)?;
                let recordings = recordings_for(&name, &own, all);
                if !recordings.corpus.entries.is_empty() {
                    narrowed.push(Self {
                        contents: corpus::Input::Recordings(recordings.into()),
                        modalities: Vec::new(),
                        ..(*input).clone()
                    });
                }
            }
            let plain = Recipe { file: None, ..own.clone() };
            let planned = Self::plan_together(&Vec::from_iter(&narrowed), &plain, purpose);
            match planned.map_err(|cause| cause.in_modality(&name))? {
                Some(featuriser) => {
                    parts.push(Part { name: name.clone(), recipe: own, featuriser })
                }
                None if inputs.iter().all(|input| input.recordings().is_none()) => return Ok(None),
                None => return Err(Error::NoFilesOf(vec![own.file.unwrap_or(name.clone())])),
            }
        }
        Featuriser::of_parts(&recipe.name, parts).map(Some)
    }
}
