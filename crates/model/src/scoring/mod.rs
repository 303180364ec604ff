//! Scoring a blueprint: each fold trains the model that would be saved, and asks it as `decide` does.

mod adapted;
mod division;
mod source;

pub use adapted::Adaptation;
use adapted::AdaptedSource;
pub use division::Adapting;
use evaluate::{
    Answer, Brief, Comparison, ComponentSummary, Evaluation, Extras, FoldModel, Method, Pair,
    Rival, StandIn, Study, TrainingRows,
};
use learn_core::{
    Categories, Code, Error, FeatureTable, Finding, Provenance, Sequences, Threshold, map_jobs,
};
use ndarray::{Array1, ArrayView2};
use serde::Serialize;
use source::Source;

use crate::averaging::check_is_uncalibrated;
use crate::blueprint::Extent;
use crate::doubt::doubted_rows;
use crate::trained::Judgement;
use crate::{Acquaintance, Blueprint, Learner, Trained};

/// A model's evaluation, with what its fusion and its adaptation add.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Assessment {
    /// The scores and findings. With adaptation, they are those of the adapted models.
    #[serde(flatten)]
    pub evaluation: Evaluation,
    /// Each modality's own scores, if several were fused.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub modalities: Vec<Alone>,
    /// What adapting to each person did, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adaptation: Option<Adaptation>,
}

/// How one modality fares alone, on the tested rows that have it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Alone {
    /// The modality's name.
    pub name: String,
    /// The number of those rows.
    pub n: usize,
    /// Its scores on them.
    #[serde(flatten)]
    pub brief: Brief,
    /// How far the fusion is above it on the same rows, if two recordings or more were tested.
    pub fusion_gain: Option<Comparison>,
}

impl From<Rival> for Alone {
    fn from(Rival { name, brief, gain, predictions, .. }: Rival) -> Self {
        Self { name, n: predictions.rows.len(), brief, fusion_gain: gain }
    }
}

impl Blueprint {
    /// Scores and audits it in `study`. With `adapting`, the model is first adapted to each held-out
    /// person on some of their rows, and the rest are scored. Importance is then not measured.
    pub fn assess(
        &self,
        study: &Study,
        extras: &Extras,
        adapting: Option<Adapting>,
    ) -> Result<Assessment, evaluate::Error> {
        let extent = match (&adapting, extras.abstain) {
            (Some(_), _) => Extent::Everything,
            (None, Some(_)) => Extent::Flags,
            (None, None) => Extent::Scores,
        };
        Source::Blueprint(self, extent).assess(study, extras, adapting)
    }
}

/// The attribute by which a saved model's scores are broken down, if it has met some rows or people.
const MET: &str = "in training";

impl Trained {
    /// A study of `table` for it. It says which rows and people the model has met, and `extras` then gain
    /// the score of the rest.
    pub fn study(
        &self,
        table: FeatureTable,
        mut provenance: Provenance,
        extras: &mut Extras,
        seed: u64,
    ) -> Result<Study, evaluate::Error> {
        let Acquaintance { rows, findings } = self.acquaintance_with(&table)?;
        provenance.findings.extend(findings);
        if rows.names().len() < 2 {
            return Study::of_saved_model(table, provenance, &self.classes, seed);
        }
        extras.by.push(MET.into());
        Study::of_saved_model(table.with_attribute(MET, rows)?, provenance, &self.classes, seed)
    }

    /// Scores it as it is in its [`study`](Self::study), as [`Blueprint::assess`] scores a fold's model. It chooses
    /// among `classes`, or among all if there are none.
    pub fn assess(
        &self,
        study: &Study,
        extras: &Extras,
        adapting: Option<Adapting>,
        classes: &[String],
    ) -> Result<Assessment, evaluate::Error> {
        self.check_restriction(classes)?;
        let is_kept = Categories::new(&self.classes).among(classes)?;
        Source::Saved(self, &is_kept).assess(study, extras, adapting)
    }
}

impl Source<'_> {
    fn assess(
        self,
        study: &Study,
        extras: &Extras,
        adapting: Option<Adapting>,
    ) -> Result<Assessment, evaluate::Error> {
        extras.check_suits(study.table().task())?;
        match (extras.average, self) {
            (None, _) => {}
            (Some(_), Self::Saved(model, _)) => model.check_averages()?,
            (Some(_), Self::Blueprint(blueprint, _)) => check_is_uncalibrated(
                blueprint.branches.iter().any(|(_, branch)| branch.search.calibrate),
            )?,
        }
        let (mut evaluation, adaptation) = match adapting {
            None => (study.evaluate(&self, extras)?, None),
            Some(adapting) => {
                let (evaluation, adaptation) =
                    AdaptedSource::new(self, adapting, study, extras)?.evaluate(study, extras)?;
                (evaluation, Some(adaptation))
            }
        };
        if evaluation.operating_point.is_some() && !evaluation.rivals.is_empty() {
            evaluation.rivals.clear();
            let message = "The modalities are not scored alone, since the threshold suits only their fusion. To compare \
                           them, evaluate without one.";
            evaluation.add_findings([Finding::new(Code::Threshold, message)]);
        }
        let modalities = evaluation.rivals.drain(..).map(Alone::from).collect();
        Ok(Assessment { evaluation, modalities, adaptation })
    }
}

impl Trained {
    /// Gives the model's opinion on these `rows` of `table`. With several branches, each alone is a
    /// rival.
    fn answer(&self, table: &FeatureTable, rows: &[usize]) -> Result<Answer, Error> {
        let tested = table.select_rows(rows);
        let Judgement { opinion, verdicts } = self.judge(&tested)?;
        let mut unfamiliar = doubted_rows(&tested);
        for verdict in &verdicts {
            let judged = verdict.opinion.rows.iter().zip(&verdict.familiarity);
            unfamiliar.extend(
                judged.filter(|(_, familiarity)| familiarity.is_flagged).map(|(row, _)| row),
            );
        }
        let unfamiliar = unfamiliar.into_iter().map(|position| rows[position]).collect();
        let mut rivals = Vec::new();
        if self.branches.len() > 1 {
            let sequences = Sequences::of(&tested);
            for (branch, verdict) in self.branches.iter().zip(verdicts) {
                let runs = sequences.among(&verdict.opinion.rows);
                rivals.push((
                    branch.modality.name.clone(),
                    self.conclude(verdict, &runs)?.renumbered(rows),
                ));
            }
        }
        Ok(Answer { opinion: opinion.renumbered(rows), unfamiliar, guesses: Vec::new(), rivals })
    }
}

impl FoldModel for Trained {
    fn chosen(&self) -> String {
        self.trained_on.chosen.clone()
    }

    fn threshold(&self) -> Option<Threshold> {
        Trained::threshold(self)
    }

    fn doubts(&self) -> Vec<Finding> {
        Trained::doubts(self)
    }

    fn components(
        &self,
        held_out: Option<ArrayView2<'_, f64>>,
    ) -> Result<Vec<ComponentSummary>, Error> {
        Trained::components(self, held_out)
    }

    fn effects(&self, pairs: &[Pair<'_>]) -> Result<Option<Vec<Array1<f64>>>, Error> {
        let of_pair = |index: usize| {
            let Pair { row, reference, rivalry } = pairs[index];
            Trained::effects(self, row, Some(reference), rivalry)
        };
        match map_jobs(pairs.len(), of_pair).into_iter().collect::<Result<_, _>>() {
            Err(Error::NoUsualValues) => Ok(None),
            effects => effects.map(Some),
        }
    }
}

impl Method for Blueprint {
    type Model = Trained;
    type Simple = Learner;

    fn check_table(&self, table: &FeatureTable) -> Result<(), Error> {
        self.check()?;
        self.check_columns(table.columns())
    }

    fn fit_fold(&self, rows: &TrainingRows) -> Result<Trained, Error> {
        self.fit(rows, Extent::Scores)
    }

    fn answer(
        &self,
        model: &Trained,
        table: &FeatureTable,
        rows: &[usize],
    ) -> Result<Answer, Error> {
        model.answer(table, rows)
    }

    /// Each branch's middle candidate, since a search would be many times slower.
    fn stand_ins(&self) -> Vec<StandIn<'_, Learner>> {
        let mut stand_ins = Vec::new();
        for (modality, branch) in &self.branches {
            let candidates = &branch.search.candidates;
            let Some(middle) = candidates.get(candidates.len() / 2) else { continue };
            let is_exact = self.branches.len() == 1
                && candidates.len() == 1
                && self.smoothing == 0.0
                && self.goal.is_none();
            stand_ins.push(StandIn { modality, learner: &middle.learner, is_exact });
        }
        stand_ins
    }

    fn smooths(&self) -> bool {
        self.smoothing > 0.0
    }
}
