//! Recordings to rows: each modality is measured, and their rows are joined.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use augment::Degrading;
use corpus::{Entry, Progress, Recordings};
use dsp_core::{Extractors, SegmentExtractor};

use learn_core::{Categories, Finding, Modality, Skipped};
use prepare::Cutting;
use recipe::{Extraction, ModalityPlan, Recipe};
use store::Origin;

use crate::following::{Marks, finder_of_beats};
use crate::measurer::{Measurer, recordings_of};
use crate::selection::Selection;
use crate::shard::Share;
use crate::talking::Listener;
use crate::{BadFile, Clipping, Dataset, Error, Fault, Options, Purpose};

/// An [`Extraction`] that is checked, planned and ready to run.
#[derive(Clone)]
pub struct Featuriser {
    origin: Origin,
    /// A measurer for each of the extraction's modalities, with the lead first.
    measurers: Vec<Measurer>,
    /// What was found in settling the channels.
    findings: Vec<Finding>,
}

impl std::fmt::Debug for Featuriser {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Featuriser").field("origin", &self.origin).finish_non_exhaustive()
    }
}

impl Featuriser {
    /// Takes the plans that `recipe` was resolved to, and what was found in resolving them.
    pub(crate) fn new(
        recipe: &Recipe,
        plans: Vec<ModalityPlan>,
        mut findings: Vec<Finding>,
    ) -> Result<Self, Error> {
        let lead = finder_of_beats(recipe, &plans, &mut findings);
        let extraction = Extraction::new(plans, lead.as_deref()).ok_or(Error::NeedsTable)?;
        Ok(Self { findings, ..Self::like(recipe, &extraction)? })
    }

    /// Plans to measure exactly as a model of `recipe` was trained.
    pub fn like(recipe: &Recipe, extraction: &Extraction) -> Result<Self, Error> {
        let mut branches = BTreeMap::from_iter(recipe.branches());
        let mut measurers = Vec::new();
        for settings in extraction.modalities() {
            let branch = branches.remove(&settings.name).unwrap_or_default();
            measurers.push(
                Measurer::new(settings.clone(), branch)
                    .map_err(|cause| cause.in_modality(&settings.name))?,
            );
        }
        // These now have the checksums of any weights.
        let plans = measurers.iter().map(|measurer| measurer.settings.clone()).collect();
        let extraction =
            Extraction::new(plans, Some(&extraction.lead().name)).ok_or(Error::NeedsTable)?;
        let origin = Origin {
            recipe: recipe.name.clone(),
            extraction,
            augmentation: BTreeMap::new(),
            shard: None,
        };
        Ok(Self { origin, measurers, findings: Vec::new() })
    }

    /// Makes the featuriser also measure the degraded copies that `recipe` asks for.
    pub fn with_copies(mut self, recipe: &Recipe) -> Result<Self, Error> {
        self.origin.augmentation = recipe.augmentation();
        for Measurer { settings, degradings, .. } in &mut self.measurers {
            let Some(augment) = self.origin.augmentation.get(&settings.name) else { continue };
            let copies =
                augment.plan(settings.plan.channels.rate, settings.plan.cutting == Cutting::Whole);
            let in_recipe = |cause| {
                Error::from(recipe::Error::new(&recipe.name, cause)).in_modality(&settings.name)
            };
            degradings.extend(copies.map_err(in_recipe)?);
        }
        Ok(self)
    }

    /// Makes the featuriser also measure each recording under every stress that suits it.
    pub fn with_stresses(mut self) -> Self {
        for Measurer { settings: ModalityPlan { plan, .. }, degradings, .. } in &mut self.measurers
        {
            degradings
                .extend(Degrading::stresses(plan.channels.rate, plan.cutting == Cutting::Whole));
        }
        self
    }

    /// Makes the featuriser cut recordings by `clipping`, in place of the extraction's own cutting. The
    /// `listener` finds any utterances.
    pub(crate) fn with_clipping(
        mut self,
        clipping: &Clipping,
        listener: Listener,
    ) -> Result<Self, Error> {
        let cutting = clipping.cutting.clone();
        if matches!(cutting, Cutting::Utterances(_)) {
            if !self.origin.extraction.takes_audio_clips() {
                return Err(Error::NoUtterances);
            }
            self.measurers[0].listener = Some(listener.into());
            self.measurers[0].one_row = clipping.rule_for_one_row();
        }
        // Only the lead can find utterances. The others are given its spans, or else are left whole.
        let for_others = if matches!(cutting, Cutting::Utterances(_)) {
            Cutting::Whole
        } else {
            cutting.clone()
        };
        for measurer in &mut self.measurers[1..] {
            measurer.settings.plan.cutting = for_others.clone();
        }
        self.measurers[0].settings.plan.cutting = cutting;
        Ok(self)
    }

    /// Makes the featuriser accept audio below the working rate, if its recipe's copies are as narrow.
    pub(crate) fn for_trained_model(mut self) -> Self {
        self.measurers.iter_mut().for_each(|measurer| measurer.is_for_trained_model = true);
        self
    }

    /// Makes the leading modality give only what these `extractors` measure.
    pub(crate) fn with_extractors(mut self, extractors: Extractors) -> Self {
        self.measurers[0].columns = extractors.columns();
        self.measurers[0].extractors = extractors.into();
        self
    }

    /// What it measures.
    pub(crate) fn extraction(&self) -> &Extraction {
        &self.origin.extraction
    }

    /// The names of the columns that it gives.
    pub fn columns(&self) -> Vec<String> {
        let mut names = Vec::new();
        for Measurer { settings, columns, .. } in &self.measurers {
            names
                .extend(columns.iter().map(|column| Modality::joined_name(&settings.name, column)));
        }
        names
    }

    /// The extractors that measure the leading modality's segments.
    pub fn lead_extractors(&self) -> Arc<Extractors> {
        self.measurers[0].extractors.clone()
    }

    pub(crate) fn run(
        &self,
        all: &Recordings,
        options: &Options,
        purpose: Purpose,
        progress: Progress<'_>,
    ) -> Result<Dataset, Error> {
        let cutting = &self.measurers[0].settings.plan.cutting;
        let mut share = None;
        if let Some(shard) = options.shard {
            let whole = Selection::new(all, options, purpose, cutting.segments())?;
            share = Some(Share::new(shard, &whole.entries, &options.classes)?);
        }
        let is_in_share = |entry: &Entry| share.as_ref().is_none_or(|share| share.has(entry));
        let of_modality =
            |measurer: &Measurer| recordings_of(&measurer.settings.name, &measurer.branch, all);
        let by_modality = Vec::from_iter(self.measurers.iter().map(of_modality));
        let unserved = self.unserved(all, &by_modality, options, is_in_share)?;

        let lead_cuts_all = cutting.is_around_beats() || matches!(cutting, Cutting::Utterances(_));
        let mut parts: Vec<(String, Dataset)> = Vec::new();
        let mut lost_modality = None;
        for (measurer, recordings) in self.measurers.iter().zip(&by_modality) {
            let name = &measurer.settings.name;
            let lead = if lead_cuts_all { parts.first().map(|(_, lead)| lead) } else { None };
            let marks = lead.map(Marks::of_each).unwrap_or_default();
            // A follower's rows take their labels from the lead's.
            let its_purpose = if lead.is_some() { Purpose::Predict } else { purpose };
            let mut selection =
                Selection::new(recordings, options, its_purpose, cutting.segments())
                    .map_err(|cause| cause.in_modality(name))?;
            selection.entries.retain(|entry| is_in_share(entry));
            if lead.is_some() && cutting.is_around_beats() {
                selection.entries.retain(|entry| marks.contains_key(&*entry.id));
            }
            let mut part = match measurer.run(&selection, &marks, progress) {
                // A few recordings may have no good file of one modality, and still have the others.
                Err(Error::BadFiles { files, total })
                    if options.skip_bad && purpose == Purpose::Predict =>
                {
                    selection.entries.clear();
                    let mut empty = measurer.run(&selection, &marks, progress)?;
                    empty.provenance.skipped = files.iter().map(Skipped::from).collect();
                    lost_modality = Some(Error::BadFiles { files, total });
                    empty
                }
                outcome => outcome.map_err(|cause| cause.in_modality(name))?,
            };
            if lead.is_some() {
                let unknown = Categories::new(part.table.or_unknown(None));
                part.table = part.table.with_labels(unknown)?;
            }
            parts.push((name.clone(), part));
        }
        if let Some(failure) = lost_modality
            && parts.iter().all(|(_, part)| part.provenance.recordings.is_empty())
        {
            return Err(failure);
        }

        // The few recordings of a shard or of a prediction may each have a single modality.
        let mut dataset = if share.is_some() || purpose == Purpose::Predict {
            Dataset::joined(parts)?
        } else {
            Dataset::joined_sharing_rows(parts)?
        };
        self.put_rows_in_order(&mut dataset, all)?;

        dataset.provenance.skipped.extend(unserved.into_iter().map(Skipped::from));
        dataset.provenance.findings.extend_from_slice(&self.findings);
        dataset.origin =
            Some(Origin { shard: share.map(|share| share.mark), ..self.origin.clone() });
        Ok(dataset)
    }

    /// The recordings that no modality can measure. It fails if there are any, unless they may be skipped.
    fn unserved(
        &self,
        all: &Recordings,
        by_modality: &[std::borrow::Cow<'_, Recordings>],
        options: &Options,
        is_in_share: impl Fn(&Entry) -> bool,
    ) -> Result<Vec<BadFile>, Error> {
        let lead = &self.measurers[0].settings;
        let needs_lead = lead.plan.cutting.is_around_beats();
        let serving = if needs_lead { 1 } else { self.measurers.len() };
        let served =
            by_modality[..serving].iter().flat_map(|recordings| &recordings.corpus.entries);
        let served = HashSet::<usize>::from_iter(served.map(|entry| entry.position));
        if served.is_empty() {
            let columns =
                self.measurers[..serving].iter().map(|measurer| measurer.file_column().into());
            return Err(Error::NoFilesOf(columns.collect()));
        }
        let mut files = Vec::new();
        for entry in &all.corpus.entries {
            if is_in_share(entry) && !served.contains(&entry.position) {
                let cause =
                    if needs_lead { Fault::NoBeats(lead.name.clone()) } else { Fault::NoModality };
                files.push(BadFile { id: entry.id.clone(), cause });
            }
        }
        if !files.is_empty() && !options.skip_bad {
            return Err(Error::BadFiles { files, total: all.corpus.entries.len() });
        }
        Ok(files)
    }

    /// Puts the rows in the corpus's own order, so that shards give the same table as the whole.
    /// Joining had put the recordings that lack the lead last. A beat that the lead left out is
    /// left out altogether.
    fn put_rows_in_order(&self, dataset: &mut Dataset, all: &Recordings) -> Result<(), Error> {
        let [lead, _, ..] = &self.measurers[..] else { return Ok(()) };
        let table = &dataset.table;
        let mut rows = Vec::from_iter(0..table.ids().len());
        if lead.settings.plan.cutting.is_around_beats() {
            rows = Modality::find(&lead.settings.name, table.columns())?.rows_in(table.values());
        }
        let positions = HashMap::<&str, usize>::from_iter(
            all.corpus.entries.iter().map(|entry| (&*entry.id, entry.position)),
        );
        let recordings = Vec::from_iter(table.recordings().rows());
        rows.sort_by_key(|&row| positions.get(recordings[row]));
        dataset.table = table.select_rows(&rows);
        Ok(())
    }
}
