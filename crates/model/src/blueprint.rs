//! A model's settings, and its training.

use classify::Classifier;
use evaluate::TrainingRows;
use learn_core::{ClassWeights, Error, FeatureTable, Fit, Modality, Opinion, Task, Training};
use ndarray::Axis;

use crate::expert::{FittedExpert, Needs};
use crate::join::{complete_rows, product, side_by_side};
use crate::margin::Margin;
use crate::{
    Branch, Calibration, ExpertBlueprint, Fusing, Goal, Guard, Join, Learner, OperatingPoint,
    Ranges, Recentred, Search, Smoothing, Top, Trained, TrainedOn,
};

/// The inner folds that a threshold is chosen on. With few, their models would be weaker than the whole
/// one, and the threshold too cautious.
const THRESHOLD_FOLDS: usize = 8;

/// How to train a model.
///
/// Each branch learns from the rows that have its modality. What joins them learns from the rows
/// that have all, and from probabilities that were given to held-out groups.
#[derive(Debug, Clone)]
pub struct Blueprint {
    /// Each [modality](Modality)'s name, and what learns from its columns.
    pub branches: Vec<(String, ExpertBlueprint)>,
    /// How the branches are joined.
    pub fusing: Fusing,
    /// What learns to join them. Of a product, it only says whether that is calibrated.
    pub top: Search<Learner>,
    /// How far each decision leans on its neighbours in time, from 0 for not at all to 1.
    pub smoothing: f64,
    /// Whether training also learns how people differ, which [adaptation](Trained::adapted) needs.
    pub is_adaptable: bool,
    /// What its threshold is chosen for. Without one, the most probable class is chosen.
    pub goal: Option<Goal>,
}

/// A calibrated model of one branch.
impl From<Learner> for Blueprint {
    fn from(learner: Learner) -> Self {
        let search = Search { candidates: vec![learner.into()], folds: 3, calibrate: true };
        Self {
            branches: vec![(String::new(), search.clone().into())],
            fusing: Fusing::Product,
            top: search,
            smoothing: 0.0,
            is_adaptable: true,
            goal: None,
        }
    }
}

/// How much of a model is fitted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    Everything,
    /// What a score needs, and what tells an unfamiliar row.
    Flags,
    /// Only what can change a probability, which is all that a score needs.
    Scores,
}

/// What is noted as the parts of a model are fitted.
#[derive(Default)]
struct Notes {
    /// The settings that searches chose.
    chosen: Vec<String>,
    /// Each branch's opinion on the training rows while they were held out.
    held_out: Vec<Opinion>,
    /// The class weights of the classifiers that have the last word.
    class_weights: Vec<ClassWeights>,
}

impl Blueprint {
    /// Fails if a setting is out of range whatever the rows are.
    pub fn check(&self) -> Result<(), Error> {
        Error::require_count("the number of modalities", self.branches.len(), Modality::MAX_COUNT)?;
        for (name, branch) in &self.branches {
            branch.search.check().map_err(|cause| cause.in_modality(name))?;
        }
        Smoothing::check(self.smoothing)?;
        if let Some(goal) = &self.goal {
            goal.check()?;
        }
        self.top.check()
    }

    /// Fails unless these `columns` [suit its modalities](Self::check_modalities), and the steps that
    /// name columns find them.
    pub fn check_columns(&self, columns: &[String]) -> Result<(), Error> {
        self.check_modalities(columns)?;
        for (name, branch) in &self.branches {
            let columns = Modality::find(name, columns)?.own_names(columns);
            for candidate in &branch.search.candidates {
                reduce::check_columns(&candidate.learner.steps, &columns)
                    .map_err(|cause| cause.in_modality(name))?;
            }
        }
        Ok(())
    }

    /// Fails unless each branch has some of these `columns`, and each column is some branch's.
    pub fn check_modalities(&self, columns: &[String]) -> Result<(), Error> {
        let mut is_used = vec![false; columns.len()];
        for (name, _) in &self.branches {
            for column in Modality::find(name, columns)?.columns {
                is_used[column] = true;
            }
        }
        let stray = columns.iter().zip(is_used).filter(|(_, is_used)| !is_used);
        let stray = Vec::from_iter(stray.map(|(name, _)| name.clone()));
        if stray.is_empty() { Ok(()) } else { Err(Error::StrayColumns(stray)) }
    }

    /// Fails if it cannot learn the labels of `table`, or gives a weight or a threshold to a class that is not there.
    pub fn check_labels(&self, table: &FeatureTable) -> Result<(), evaluate::Error> {
        let classes = evaluate::complete_labels(table)?.names();
        self.check_task(table.task())?;
        if let Some(goal) = &self.goal {
            goal.class_among(classes)?;
        }
        if table.task() == Task::Classes {
            for classifier in self.classifiers() {
                classifier.class_weights().check_classes(classes)?;
            }
        }
        Ok(())
    }

    fn classifiers(&self) -> impl Iterator<Item = &Classifier> {
        let top = (self.branches.len() > 1 && self.fusing != Fusing::Product).then_some(&self.top);
        let searches = self.branches.iter().map(|(_, branch)| &branch.search).chain(top);
        searches
            .flat_map(|search| &search.candidates)
            .map(|candidate| &candidate.learner.classifier)
    }

    fn check_task(&self, task: Task) -> Result<(), Error> {
        if self.goal.is_some() {
            task.check_has_classes("a threshold")?;
        }
        if self.smoothing > 0.0 {
            task.check_has_classes("smoothing")?;
        }
        match self.classifiers().find(|classifier| !classifier.learns(task)) {
            Some(classifier) => Err(task.refused_by(classifier.kind())),
            None => Ok(()),
        }
    }

    /// Trains on all of `table`. Searches and calibration hold out subjects, if there are several.
    pub fn train(&self, table: &FeatureTable, seed: u64) -> Result<Trained, evaluate::Error> {
        Ok(self.fit(&TrainingRows::of(table, seed)?, Extent::Everything)?)
    }

    pub(crate) fn fit(&self, rows: &TrainingRows, extent: Extent) -> Result<Trained, Error> {
        let mut model = self.fit_probabilities(rows, extent, None)?;
        if let Some(goal) = &self.goal {
            model.operating_point = Some(self.choose_threshold(goal, rows, &model)?);
        }
        Ok(model)
    }

    /// Whole models are fitted without each inner fold, so that the threshold is set on what a new person
    /// would be given: after fusion, smoothing and the guard. They borrow the `whole` model's calibration, so that
    /// their probabilities are on its scale.
    fn choose_threshold(
        &self,
        goal: &Goal,
        rows: &TrainingRows,
        whole: &Trained,
    ) -> Result<OperatingPoint, Error> {
        let positive = goal.class_among(rows.training.classes())?;
        let mut of_positives = Vec::new();
        let mut of_negatives = Vec::new();
        for fold in rows.training.folds(THRESHOLD_FOLDS) {
            let learnt = rows.subset(&fold.train)?;
            let counts = learnt.training.class_counts();
            // A model that has met only one side says nothing of where the two part.
            if counts[positive] == 0 || counts[positive] == fold.train.len() {
                continue;
            }
            let model = self.fit_probabilities(
                &learnt,
                Extent::Scores,
                whole.branches[0].expert.calibration.as_ref(),
            )?;
            let TrainingRows { training: held_out, recordings, runs, .. } =
                rows.subset(&fold.test)?;
            let probabilities =
                model.judge_values(held_out.values(), &recordings, &runs)?.opinion.probabilities;
            for (&class, &probability) in
                held_out.labels().iter().zip(probabilities.column(positive))
            {
                let side = if class == positive { &mut of_positives } else { &mut of_negatives };
                side.push(probability);
            }
        }
        goal.operating_point(positive, of_positives, of_negatives)
    }

    /// Fits all but the threshold. A lone branch may be given its `calibration`.
    fn fit_probabilities(
        &self,
        rows: &TrainingRows,
        extent: Extent,
        calibration: Option<&Calibration>,
    ) -> Result<Trained, Error> {
        let training = &rows.training;
        self.check()?;
        self.check_columns(training.columns())?;
        self.check_task(training.task())?;
        let needs = Needs {
            population: extent == Extent::Everything
                && self.is_adaptable
                && rows.people() > 1
                && training.task() == Task::Classes,
            // Importance puts several branches on one scale by their usual rows.
            usual: extent == Extent::Everything || self.branches.len() > 1,
            every_row_held_out: self.branches.len() > 1,
        };

        let mut notes = Notes::default();
        let mut branches = Vec::new();
        for (name, blueprint) in &self.branches {
            let branch =
                fit_branch(name, blueprint, training, needs, extent, calibration, &mut notes);
            let mut branch = branch.map_err(|cause| cause.in_modality(name))?;
            if extent == Extent::Everything && self.is_adaptable {
                let present = branch.modality.rows_in(training.values());
                let sessions = Vec::from_iter(present.iter().map(|&row| rows.sessions[row]));
                let training = training.of_modality(&branch.modality)?;
                branch.recentred =
                    Recentred::fit(blueprint, &branch.expert, &training, &sessions, needs)?;
            }
            branches.push(branch);
        }
        let priors = mean_over(&notes.class_weights, |weights| priors_of(training, weights))?;
        let top = self.fit_top(&branches, &priors, training, needs, &mut notes)?;

        let mut transitions = None;
        if self.smoothing > 0.0 {
            let class_weights =
                mean_over(&notes.class_weights, |weights| training.class_weights(weights))?;
            let smoothing = Smoothing { strength: self.smoothing, class_weights };
            transitions = Some(smoothing.fit(training, &rows.runs)?);
        }
        Ok(Trained {
            classes: match training.task() {
                Task::Classes => training.classes().to_vec(),
                Task::Numbers => Vec::new(),
            },
            shift: None,
            columns: training.columns().to_vec(),
            branches,
            join: Join { priors, top },
            transitions,
            operating_point: None,
            fingerprints: None,
            trained_on: TrainedOn {
                rows: training.labels().len(),
                subjects: rows.people(),
                median_seconds: None,
                target: None,
                seed: training.seed(),
                chosen: notes.chosen.join("; "),
                adapted_on: None,
            },
        })
    }

    fn fit_top(
        &self,
        branches: &[Branch],
        priors: &[f64],
        training: &Training,
        needs: Needs,
        notes: &mut Notes,
    ) -> Result<Top, Error> {
        if branches.len() == 1 {
            return Ok(Top::Product(None));
        }
        let evidence =
            side_by_side(&notes.held_out, training.labels().len(), priors.len(), training.task());
        let judged = complete_rows(&evidence);
        let evidence = evidence.select(Axis(0), &judged);
        let mut fit_expert = |rows: Training, population: bool| {
            let needs = Needs { population, every_row_held_out: false, ..needs };
            let fitted = ExpertBlueprint::from(self.top.clone()).fit(&rows, needs, None)?;
            notes.chosen.extend(fitted.chosen);
            notes.class_weights = vec![fitted.class_weights];
            Ok(fitted.expert)
        };
        match self.fusing {
            Fusing::Product if judged.is_empty() => Ok(Top::Product(None)),
            Fusing::Product => {
                let products = product(branches, priors, evidence.view(), training.task());
                Ok(Top::Product(match training.task() {
                    Task::Classes => self
                        .top
                        .calibrate
                        .then(|| Calibration::of_held_out(products.view(), training, &judged)),
                    Task::Numbers => {
                        Some(Margin::fit_to_product(products, priors[0], training, &judged).into())
                    }
                }))
            }
            Fusing::Stacking => {
                let names = self.opinion_columns(training);
                let rows = rows_to_join(training, &judged)?.with_values(evidence, &names)?;
                fit_expert(rows, false).map(Top::Stacking)
            }
            Fusing::Concatenation => {
                let complete = Branch::rows_with_all(branches, training.values());
                fit_expert(rows_to_join(training, &complete)?, needs.population)
                    .map(Top::Concatenation)
            }
        }
    }

    /// A name for each branch's probability of each class, or for its value and its reach.
    fn opinion_columns(&self, training: &Training) -> Vec<String> {
        let of_number = ["value", "reach"].map(String::from);
        let classes =
            if training.numbers().is_some() { &of_number[..] } else { training.classes() };
        let mut names = Vec::new();
        for (modality, _) in &self.branches {
            names.extend(classes.iter().map(|class| Modality::joined_name(modality, class)));
        }
        names
    }
}

fn fit_branch(
    name: &str,
    blueprint: &ExpertBlueprint,
    all: &Training,
    needs: Needs,
    extent: Extent,
    calibration: Option<&Calibration>,
    notes: &mut Notes,
) -> Result<Branch, Error> {
    let modality = Modality::find(name, all.columns())?;
    let training = all.of_modality(&modality)?;
    let FittedExpert { expert, class_weights, chosen, held_out } =
        blueprint.fit(&training, needs, calibration)?;

    // A guard changes probabilities only through calibration, or by giving way to other branches.
    let changes_probabilities = expert.calibration.is_some() || !modality.is_sole();
    let mut guard = None;
    if changes_probabilities || extent != Extent::Scores {
        let is_wary =
            blueprint.is_wary && expert.calibration.is_some() && training.task() == Task::Classes;
        guard = Guard::fit(&training.transformed(&expert.chain.steps)?, is_wary)?;
    }
    let priors = priors_of(&training, &class_weights)?;

    let prefix = if modality.is_sole() { String::new() } else { format!("{name}: ") };
    notes.chosen.extend(chosen.map(|settings| prefix + &settings));
    notes.held_out.push(held_out.renumbered(&modality.rows_in(all.values())));
    notes.class_weights.push(class_weights);
    Ok(Branch {
        modality,
        priors,
        expert,
        guard,
        ranges: Ranges::of(training.values()),
        levels: None,
        recentred: None,
    })
}

/// What can be said of a row without looking at it.
fn priors_of(training: &Training, weights: &ClassWeights) -> Result<Vec<f64>, Error> {
    if training.task() == Task::Classes {
        return training.priors(weights);
    }
    let (mean, margin) = Margin::of_guessing(training);
    Ok(margin.apply(ndarray::aview1(&[mean])).to_vec())
}

fn rows_to_join(training: &Training, rows: &[usize]) -> Result<Training, Error> {
    if rows.is_empty() { Err(Error::NothingToJoin) } else { training.subset(rows) }
}

/// The mean, class by class, of what `by_class` gives under each of the `weightings`.
fn mean_over(
    weightings: &[ClassWeights],
    by_class: impl Fn(&ClassWeights) -> Result<Vec<f64>, Error>,
) -> Result<Vec<f64>, Error> {
    let mut means = Vec::new();
    for weights in weightings {
        let values = by_class(weights)?;
        means.resize(values.len(), 0.0);
        for (mean, value) in means.iter_mut().zip(values) {
            *mean += value / weightings.len() as f64;
        }
    }
    Ok(means)
}
