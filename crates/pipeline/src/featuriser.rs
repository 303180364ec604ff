//! Recordings to rows.

use corpus::signal_io::Spooling;
use corpus::{Options, Origin, Progress, Purpose, Recordings, Table};
use dsp_core::{Extractors, SegmentExtractor};
use learn_core::{Finding, distinct_names};
use prepare::{Cutting, Handling, Recorded};
use store::Cache;

use crate::dataset::Dataset;
use crate::error::{Error, RecipeProblem};
use crate::extraction::Extraction;
use crate::recipe::Recipe;

/// An [`Extraction`] that is checked, planned and ready to run.
pub(crate) struct Featuriser {
    recipe_name: String,
    extraction: Extraction,
    extractors: Extractors,
    /// What was found in settling the channels.
    findings: Vec<Finding>,
    cutting: Option<Cutting>,
}

impl Featuriser {
    /// Settles the rate and channels from the headers of `recordings`.
    pub(crate) fn for_recipe(
        recipe: &Recipe,
        recordings: &Recordings,
        options: &Options,
        purpose: Purpose,
    ) -> Result<Self, Error> {
        if !recipe.measures() {
            return Err(Error::in_recipe(&recipe.name, RecipeProblem::NoFeatures));
        }
        let selection = recordings.select(options, purpose, recipe.segments.as_ref())?;
        if selection.entries().is_empty() {
            // If none can be read, that comes before their lack of labels.
            recordings.select(options, Purpose::Describe, None)?.headers()?;
            return Err(evaluate::Error::NoLabels.into());
        }
        let headers = selection.headers()?;
        let files = Vec::from_iter(headers.iter().map(|(entry, header)| (&*entry.id, header)));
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
        let recipe_name = recipe_name.into();
        Ok(Self { recipe_name, extraction, extractors, findings: Vec::new(), cutting: None })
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
        let handling = Handling {
            allow_upsample: options.allow_upsample,
            classes: classes.to_vec(),
            cutting: self.cutting,
        };
        // Instruction sets round differently.
        let settings = (&self.extraction, &handling, features_hos::InstructionSet::best().name());
        let open_cache = |folder: &std::path::PathBuf| {
            Cache::open(folder, options.library.as_deref(), &settings)
        };
        let cache = options.cache.as_ref().map(open_cache).transpose()?;

        let extractor = Spooling(&self.extractors);
        let measure = |recording: &Recorded<'_>| plan.measure(recording, &extractor, &handling);
        let (table, mut provenance) = selection.tabulate(self.columns(), progress, |entry| {
            selection.measure(entry, plan, cache.as_ref(), measure)
        })?;
        provenance.findings.extend_from_slice(&self.findings);
        let extraction = self.extraction.clone();
        let origin =
            Origin { recipe: self.recipe_name.clone(), extraction, shard: selection.shard() };
        Ok(Dataset(Table { table, provenance, origin: Some(origin) }))
    }
}
