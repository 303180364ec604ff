//! Recordings to rows.

pub(crate) mod parts;

use std::sync::Arc;

use augment::Degrading;
use corpus::signal_io::Spooling;
use corpus::{Entry, Options, Origin, Progress, Purpose, Recordings, Selection, Shard, Table};
use dsp_core::{Extractors, Header, SegmentExtractor};
use learn_core::{Finding, Modality, distinct_names};
use parts::Part;
use prepare::{Cutting, Handling, Recorded};
use store::Cache;

use crate::dataset::Dataset;
use crate::error::Error;
use crate::extraction::Extraction;
use recipe::Recipe;

/// An [`Extraction`] that is checked, planned and ready to run.
#[derive(Clone)]
pub(crate) struct Featuriser {
    recipe_name: String,
    extraction: Extraction,
    extractors: Arc<Extractors>,
    /// Theirs, and then the context's.
    columns: Vec<String>,
    /// What was found in settling the channels.
    findings: Vec<Finding>,

    /// The other ways in which each recording is measured.
    degradings: Vec<Degrading>,
    /// If there are several modalities, these do the measuring.
    parts: Vec<Part>,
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

    /// Plans to measure exactly as a model of `recipe` was trained.
    pub(crate) fn like(recipe: &Recipe, extraction: &Extraction) -> Result<Self, Error> {
        let mut parts = Vec::new();
        for (name, own) in &extraction.modalities {
            let featuriser = Self::new(&recipe.name, own.clone())?;
            let recipe = recipe.modalities.get(name).cloned().unwrap_or_default();
            parts.push(Part { name: name.clone(), recipe, featuriser });
        }
        if parts.is_empty() {
            Self::new(&recipe.name, extraction.clone())
        } else {
            Self::of_parts(&recipe.name, parts)
        }
    }

    pub(crate) fn of_parts(recipe_name: &str, mut parts: Vec<Part>) -> Result<Self, Error> {
        let rate = |part: &Part| part.featuriser.extraction.plan.channels.rate;
        parts.sort_by(|a, b| rate(b).total_cmp(&rate(a)));
        let fastest = parts.first().ok_or(Error::NeedsTable)?.featuriser.clone();
        Ok(Self { recipe_name: recipe_name.into(), parts, ..fastest })
    }

    fn new(recipe_name: &str, mut extraction: Extraction) -> Result<Self, Error> {
        let extractors =
            extraction.extractors().map_err(|cause| Error::in_recipe(recipe_name, cause))?;
        if !extraction.weights.is_empty() && extraction.weights != extractors.fingerprints() {
            return Err(Error::OtherWeights);
        }
        extraction.weights = extractors.fingerprints().to_vec();
        let columns = extraction.plan.columns(&extractors.columns());
        Ok(Self {
            recipe_name: recipe_name.into(),
            columns: distinct_names(columns.map_err(|cause| Error::in_recipe(recipe_name, cause))?),
            extraction,
            extractors: extractors.into(),
            findings: Vec::new(),

            degradings: Vec::new(),
            parts: Vec::new(),
        })
    }

    /// One that also measures the copies that `training` asks for, and perhaps every stress.
    pub(crate) fn degrading(
        &self,
        training: Option<&Recipe>,
        is_stressed: bool,
    ) -> Result<Self, Error> {
        let mut parts = self.parts.clone();
        for Part { name, featuriser, .. } in &mut parts {
            let own = training.and_then(|recipe| recipe.modalities.get(name));
            *featuriser =
                featuriser.degrading(own, is_stressed).map_err(|cause| cause.in_modality(name))?;
        }
        let augment = training.and_then(|recipe| recipe.augment.as_ref());
        let rate = self.extraction.plan.channels.rate;
        let is_whole = self.extraction.plan.cutting.segments().is_none();
        let copies = augment.map_or(Ok(Vec::new()), |own| own.plan(rate, is_whole));
        let mut degradings = copies.map_err(|cause| Error::in_recipe(&self.recipe_name, cause))?;
        if is_stressed {
            degradings.extend(Degrading::stresses(rate, is_whole));
        }
        Ok(Self { degradings, parts, ..self.clone() })
    }

    pub(crate) fn with_cutting(mut self, cutting: Option<Cutting>) -> Self {
        let Some(cutting) = cutting else { return self };
        for part in &mut self.parts {
            part.featuriser.extraction.plan.cutting = cutting.clone();
        }
        self.extraction.plan.cutting = cutting;
        self
    }

    pub(crate) fn extractor(&self) -> Arc<Extractors> {
        self.extractors.clone()
    }

    pub(crate) fn columns(&self) -> Vec<String> {
        if self.parts.is_empty() {
            return self.columns.clone();
        }
        let mut all = Vec::new();
        for Part { name, featuriser, .. } in &self.parts {
            all.extend(featuriser.columns().iter().map(|own| Modality::joined_name(name, own)));
        }
        all
    }

    fn origin(&self, shard: Option<(Shard, String)>) -> Origin<Extraction> {
        Origin { recipe: self.recipe_name.clone(), extraction: self.extraction.clone(), shard }
    }

    pub(crate) fn run(
        &self,
        recordings: &Recordings,
        options: &Options,
        purpose: Purpose,
        progress: Progress<'_>,
    ) -> Result<Dataset, Error> {
        if !self.parts.is_empty() {
            return parts::run(
                &self.recipe_name,
                &self.parts,
                recordings,
                options,
                purpose,
                progress,
            );
        }
        let plan = &self.extraction.plan;
        if options.resample.is_some_and(|asked| asked != plan.channels.rate) {
            return Err(Error::FixedRate(plan.channels.rate));
        }
        let selection = recordings.select(options, purpose, plan.cutting.segments())?;
        // Only segments are chosen by class as they are measured. Whole recordings were chosen before.
        let classes =
            if plan.cutting.segments().is_some() { options.classes_for(purpose) } else { &[] };
        let clean = (self.cache(classes, None, options)?, None);
        let mut degraded = Vec::new();
        for degrading in &self.degradings {
            degraded.push((self.cache(classes, Some(degrading), options)?, Some(degrading)));
        }

        let extractor = Spooling(&*self.extractors);
        let measure = |entry: &Entry, (cache, degrading): &(Option<Cache>, Option<&Degrading>)| {
            let degrade = degrading
                .map(|degrading| |samples: &_, may_splice| degrading.apply(samples, may_splice));
            let handling = Handling {
                allow_upsample: options.allow_upsample,
                classes,
                degrade: degrade.as_ref().map(|degrade| degrade as _),
            };
            let of_recording =
                |recorded: &Recorded<'_>| plan.measure(recorded, &extractor, &handling);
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
        Ok(Dataset(Table { table, provenance, origin: Some(self.origin(selection.shard())) }))
    }

    fn cache(
        &self,
        classes: &[String],
        degrading: Option<&Degrading>,
        options: &Options,
    ) -> Result<Option<Cache>, Error> {
        let Some(folder) = &options.cache else { return Ok(None) };
        // Instruction sets round differently.
        let settings = (
            &self.extraction,
            &self.extraction.plan.cutting,
            options.allow_upsample,
            classes,
            degrading,
            features_hos::InstructionSet::best().name(),
        );
        Ok(Some(Cache::open(folder, options.library.as_deref(), &settings)?))
    }
}
