//! New inputs to decisions.

use corpus::{Batch, Progress, Purpose};
use learn_core::{Categories, Code, Decisions, Finding, Skipped, tidied};
use prepare::Timeline;

use crate::error::Error;
use crate::input::Input;
use crate::model::Model;

/// A model, and how to apply it.
#[derive(Debug, Clone)]
pub struct Predictor<'a> {
    model: &'a Model,
    timeline: Option<Timeline>,
    /// Whether per-speaker normalisation takes all the input as one person's.
    pub one_speaker: bool,
    /// Whether to give one decision for each subject, in place of one for each row.
    pub per_subject: bool,
}

/// What a model says about some inputs.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Predicted {
    /// A decision for each row.
    pub decisions: Decisions,
    /// What the user should know of the inputs and the decisions.
    pub findings: Vec<Finding>,
    /// The recordings and windows that were left out.
    pub skipped: Vec<Skipped>,
}

impl<'a> Predictor<'a> {
    /// Classifies each recording whole, or in the model's own segments.
    pub fn new(model: &'a Model) -> Self {
        Self { model, timeline: None, one_speaker: false, per_subject: false }
    }

    /// Classifies each recording window by window. By default a window is as long as the median
    /// training recording, and the step is half of that. A model with segments keeps those.
    pub fn with_timeline(self, window: Option<f64>, step: Option<f64>) -> Result<Self, Error> {
        if self.model.extraction.as_ref().is_some_and(|own| own.plan.segmenting.is_some()) {
            return if window.or(step).is_some() { Err(Error::OwnWindows) } else { Ok(self) };
        }
        let window = window.or(self.model.trained_on.median_seconds).ok_or(Error::NoWindow)?;
        let timeline = Timeline { window, step: step.unwrap_or(window / 2.0) };
        if timeline.step > window {
            return Err(Error::Gaps(timeline));
        }
        Ok(Self { timeline: Some(timeline), ..self })
    }

    /// Classifies the rows of all `inputs`. With several, each id starts with its input's path. The
    /// first input's options say which classes to choose among, and whether to skip bad files.
    pub fn predict(&self, inputs: &[&Input], progress: Progress<'_>) -> Result<Predicted, Error> {
        let Model { recipe, extraction, trained, .. } = self.model;
        let options = &inputs.first().ok_or(corpus::InputError::NoInput)?.options;
        Categories::new(&trained.classes).among(&options.classes)?;
        let mut featuriser = None;
        for input in inputs {
            if self.timeline.is_some() && input.recordings().is_none() {
                return Err(Error::NeedsRecordings("a timeline"));
            }
            if featuriser.is_none() {
                featuriser = input.plan_like(&recipe.name, extraction.as_ref())?;
            }
        }
        let featuriser = featuriser.map(|featuriser| featuriser.with_timeline(self.timeline));

        let mut batch = Batch::default();
        for input in inputs {
            let path = input.path.as_deref().filter(|_| inputs.len() > 1);
            let prefix = path.map_or(String::new(), |path| input.contents.id_prefix(path));
            match input.rows(featuriser.as_ref(), Purpose::Predict, progress) {
                Err(Error::Input(error)) => batch.add_failure(&prefix, error)?,
                rows => batch.add(&prefix, rows?.like(extraction.as_ref())?.0, &trained.columns)?,
            }
        }
        let (mut table, mut provenance) = batch.finish(options.skip_bad)?;
        recipe.check_missing(&table, &provenance)?;
        if self.one_speaker {
            let one = Categories::new(vec!["1"; table.ids().len()]);
            table = table.with_subjects(one)?;
        }
        let mut decisions = trained.decide(&*recipe.normalise.apply(&table)?)?;
        decisions.restrict(&options.classes)?;
        let refused = trained.in_other_units(&decisions, &provenance);
        decisions.leave_out(&refused);
        if !refused.is_empty() && (decisions.rows.is_empty() || !options.skip_bad) {
            return Err(Error::OtherUnit(refused));
        }
        provenance.skipped.extend(refused);
        if self.per_subject {
            decisions = decisions.per_subject();
        }

        let mut findings = provenance.notes(&table);
        // These bear only on a score.
        findings.retain(|note| ![Code::AssumedSubjects, Code::MergedNames].contains(&note.code));
        if self.per_subject && table.subjects().is_none() {
            findings.push(Finding::new(
                Code::NoSubjects,
                "No subject is named, so each recording has a decision of its own.",
            ));
        }
        findings.extend(decisions.unfamiliar());
        findings.extend(recipe.normalise.notice());
        Ok(Predicted { decisions, findings: tidied(findings), skipped: provenance.skipped })
    }
}
