//! Recordings to rows.

use std::sync::Arc;

use corpus::signal_io::Spooling;
use corpus::{Entry, Options, Origin, Progress, Purpose, Recordings, Selection, Table};
use dsp_core::{Extractors, Header, SegmentExtractor};
use learn_core::{Finding, distinct_names};
use prepare::{Augment, Cutting, Degrading, Handling, Recorded};
use store::Cache;

use crate::dataset::Dataset;
use crate::error::Error;
use crate::extraction::Extraction;
use crate::recipe::Recipe;

/// An [`Extraction`] that is checked, planned and ready to run.
#[derive(Clone)]
pub(crate) struct Featuriser {
    recipe_name: String,
    extraction: Extraction,
    extractors: Arc<Extractors>,
    /// What was found in settling the channels.
    findings: Vec<Finding>,
    cutting: Option<Cutting>,
    /// The other ways in which each recording is measured.
    degradings: Vec<Degrading>,
}

impl Featuriser {
    /// Settles the rate and channels from the recordings' ids and headers.
    pub(crate) fn for_recipe(
        recipe: &Recipe,
        files: &[(String, Header)],
        options: &Options,
    ) -> Result<Self, Error> {
        let files = Vec::from_iter(files.iter().map(|(id, header)| (&**id, header)));
        let mut findings = Vec::new();
        let extraction = Extraction::resolve(
            recipe,
            &options.applied_to(&recipe.signal),
            &files,
            &mut findings,
        )?;
        Ok(Self { findings, ..Self::new(&recipe.name, extraction)? })
    }

    pub(crate) fn new(recipe_name: &str, mut extraction: Extraction) -> Result<Self, Error> {
        let extractors =
            extraction.extractors().map_err(|cause| Error::in_recipe(recipe_name, cause))?;
        if !extraction.weights.is_empty() && extraction.weights != extractors.fingerprints() {
            return Err(Error::OtherWeights);
        }
        extraction.weights = extractors.fingerprints().to_vec();
        Ok(Self {
            recipe_name: recipe_name.into(),
            extraction,
            extractors: extractors.into(),
            findings: Vec::new(),
            cutting: None,
            degradings: Vec::new(),
        })
    }

    /// One that also measures the copies that `augment` asks for, and perhaps every stress.
    pub(crate) fn degrading(
        &self,
        augment: Option<&Augment>,
        is_stressed: bool,
    ) -> Result<Self, Error> {
        let rate = self.extraction.plan.channels.rate;
        let is_whole = self.extraction.plan.segmenting.is_none();
        let copies = augment.map_or(Ok(Vec::new()), |own| own.plan(rate, is_whole));
        let mut degradings = copies.map_err(|cause| Error::in_recipe(&self.recipe_name, cause))?;
        if is_stressed {
            degradings.extend(Degrading::stresses(rate, is_whole));
        }
        Ok(Self { degradings, ..self.clone() })
    }

    pub(crate) fn with_cutting(self, cutting: Option<Cutting>) -> Self {
        Self { cutting, ..self }
    }

    pub(crate) fn columns(&self) -> Vec<String> {
        distinct_names(self.extractors.columns())
    }

    pub(crate) fn run(
        &self,
        recordings: &Recordings,
        options: &Options,
        purpose: Purpose,
        progress: Progress<'_>,
    ) -> Result<Dataset, Error> {
        let plan = &self.extraction.plan;
        if options.resample.is_some_and(|asked| asked != plan.channels.rate) {
            return Err(Error::FixedRate(plan.channels.rate));
        }
        let selection = recordings.select(options, purpose, plan.segmenting.as_ref())?;
        // Only segments are chosen by class as they are measured. Whole recordings were chosen before.
        let classes = if plan.segmenting.is_some() { options.classes_for(purpose) } else { &[] };
        let pass = |degrading: Option<&Degrading>| {
            let handling = Handling {
                allow_upsample: options.allow_upsample,
                classes: classes.to_vec(),
                cutting: self.cutting,
                degrading: degrading.cloned(),
            };
            Ok((self.cache(&handling, options)?, handling))
        };
        let clean = pass(None)?;
        let degraded = self.degradings.iter().map(Some).map(pass);
        let degraded = degraded.collect::<Result<Vec<_>, Error>>()?;

        let extractor = Spooling(&*self.extractors);
        let measure = |entry: &Entry, (cache, handling): &(Option<Cache>, Handling)| {
            let of_recording = |own: &Recorded<'_>| plan.measure(own, &extractor, handling);
            selection.measure(entry, plan, cache.as_ref(), of_recording)
        };
        let roles = self.degradings.iter().map(|own| own.role(plan.channels.rate)).collect();
        let (table, mut provenance) =
            selection.tabulate(self.columns(), roles, progress, |entry| {
                let (mut measured, subject) = measure(entry, &clean)?;
                for pass in &degraded {
                    measured.add_degraded(&Selection::rows_if_measurable(measure(entry, pass))?);
                }
                Ok((measured, subject))
            })?;
        provenance.findings.extend_from_slice(&self.findings);
        let extraction = self.extraction.clone();
        let origin =
            Origin { recipe: self.recipe_name.clone(), extraction, shard: selection.shard() };
        Ok(Dataset(Table { table, provenance, origin: Some(origin) }))
    }

    fn cache(&self, handling: &Handling, options: &Options) -> Result<Option<Cache>, Error> {
        let Some(folder) = &options.cache else { return Ok(None) };
        // Instruction sets round differently.
        let settings = (&self.extraction, handling, features_hos::InstructionSet::best().name());
        Ok(Some(Cache::open(folder, options.library.as_deref(), &settings)?))
    }
}
