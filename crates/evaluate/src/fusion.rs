//! Fitting a learner for each modality, and what joins them.

use learn_core::{
    Calibration, ClassWeights, Error, FeatureTable, Fit, Fused, Fusing, Modality, Opinion, Predict,
    Training, Voter,
};
use ndarray::{Array2, ArrayView2, Axis};
use serde::Serialize;

use crate::{Comparison, Evaluation, Finding, Method, Predictions, Search, Searched, uncertainty};

type SearchedVoter<M> = Voter<Searched<M>>;

/// A learner for a table that has several [modalities](Modality).
///
/// Each modality learns from the rows that have it. What joins them learns from the rows that have
/// all, and from probabilities that were given to held-out groups.
#[derive(Debug, Clone, PartialEq)]
pub struct Fusion<L> {
    /// A learner for each modality.
    pub branches: Vec<Branch<L>>,
    /// How they are joined.
    pub fusing: Fusing,
    /// What learns to join them. Of a product, it only says whether that is calibrated.
    pub top: Search<L>,
}

/// One modality's part in a [`Fusion`].
#[derive(Debug, Clone, PartialEq)]
pub struct Branch<L> {
    /// The modality.
    pub name: String,
    /// What learns from its columns.
    pub search: Search<L>,
    /// How much that lets each class count.
    pub class_weights: ClassWeights,
}

/// A fitted [`Fusion`].
#[derive(Debug, Clone, PartialEq)]
pub struct FittedFusion<M> {
    /// The models.
    pub fused: Fused<Searched<M>, M>,
    /// The settings that searches chose.
    chosen: Vec<String>,
}

impl<M: Predict> Predict for FittedFusion<M> {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        self.fused.probabilities(rows)
    }
}

impl<L: Fit<Fitted: Predict>> Branch<L> {
    /// Its model, and what that says of the rows of its inner folds.
    fn fit(&self, training: &Training) -> Result<(SearchedVoter<L::Fitted>, Opinion), Error> {
        let modality = Modality::find(&self.name, training.columns())?;
        let rows = modality.rows_in(training.values());
        let own = training.of_modality(&modality)?;
        let model = self.search.fit_holding_out(&own, Some(usize::MAX))?;
        let held_out = Opinion {
            rows: model.held_out.rows.iter().map(|&row| rows[row]).collect(),
            probabilities: model.calibrated(model.held_out.probabilities.clone()),
        };
        Ok((Voter { modality, priors: own.priors(&self.class_weights)?, model }, held_out))
    }
}

impl<L: Fit<Fitted: Predict>> Fit for Fusion<L> {
    type Fitted = FittedFusion<L::Fitted>;

    fn check(&self) -> Result<(), Error> {
        let count = self.branches.len();
        Error::require(count > 1, "the number of modalities", count, "at least 2")?;
        self.branches.iter().try_for_each(|branch| branch.search.check())?;
        self.top.check()
    }

    fn takes_missing(&self) -> bool {
        true
    }

    fn fit(&self, training: &Training) -> Result<Self::Fitted, Error> {
        self.check()?;
        self.check_columns(training.columns())?;
        let mut fused = Fused {
            voters: Vec::new(),
            priors: self.priors(training)?,
            fusing: self.fusing,
            top: None,
            calibration: None,
        };
        let mut opinions = Vec::new();
        let mut chosen = Vec::new();
        for branch in &self.branches {
            let (voter, opinion) =
                branch.fit(training).map_err(|cause| cause.in_modality(&branch.name))?;
            if branch.search.candidates.len() > 1 {
                chosen.push(format!("{}: {}", branch.name, branch.search.chosen(&voter.model)));
            }
            fused.voters.push(voter);
            opinions.push(opinion);
        }

        let count = training.labels().len();
        let logarithms = Opinion::side_by_side(&opinions, count, training.classes().len())?;
        let judged = Vec::from_iter((0..count).filter(|&row| !logarithms.row(row).sum().is_nan()));
        let logarithms = logarithms.select(Axis(0), &judged);
        let top_rows = match self.fusing {
            Fusing::Product => {
                let truth = Vec::from_iter(judged.iter().map(|&row| training.labels()[row]));
                if self.top.calibrate && !truth.is_empty() {
                    let product = fused.product(logarithms.view());
                    fused.calibration = Some(Calibration::fit(product.view(), &truth));
                }
                return Ok(FittedFusion { fused, chosen });
            }
            Fusing::Stacking => self.stacked(some_of(training, &judged)?, logarithms)?,
            Fusing::Concatenation => some_of(training, &with_every_modality(&fused, training))?,
        };
        let top = self.top.fit(&top_rows)?;
        chosen.extend((self.top.candidates.len() > 1).then(|| self.top.chosen(&top)));
        fused.calibration = top.calibration;
        fused.top = Some(top.model);
        Ok(FittedFusion { fused, chosen })
    }
}

fn some_of(training: &Training, rows: &[usize]) -> Result<Training, Error> {
    if rows.is_empty() { Err(Error::NothingToJoin) } else { training.subset(rows) }
}

fn with_every_modality<M, T>(fused: &Fused<M, T>, training: &Training) -> Vec<usize> {
    let mut rows = Vec::from_iter(0..training.labels().len());
    for voter in &fused.voters {
        let own = voter.modality.rows_in(training.values());
        rows.retain(|row| own.binary_search(row).is_ok());
    }
    rows
}

impl<L> Fusion<L> {
    /// Fails unless each modality has some of these `columns`, and each column is some modality's.
    pub fn check_columns(&self, columns: &[String]) -> Result<(), Error> {
        let mut is_used = vec![false; columns.len()];
        for branch in &self.branches {
            for column in Modality::find(&branch.name, columns)?.columns {
                is_used[column] = true;
            }
        }
        let stray = columns.iter().zip(is_used).filter(|(_, is_used)| !is_used);
        let stray = Vec::from_iter(stray.map(|(name, _)| name.clone()));
        if stray.is_empty() { Ok(()) } else { Err(Error::StrayColumns(stray)) }
    }

    /// The mean of the priors that the modalities would have, if each had every row.
    fn priors(&self, training: &Training) -> Result<Vec<f64>, Error> {
        let mut means = vec![0.0; training.classes().len()];
        for branch in &self.branches {
            for (mean, prior) in means.iter_mut().zip(training.priors(&branch.class_weights)?) {
                *mean += prior / self.branches.len() as f64;
            }
        }
        Ok(means)
    }

    /// These `rows`, described by the `logarithms` of what the modalities said of them.
    fn stacked(&self, rows: Training, logarithms: Array2<f64>) -> Result<Training, Error> {
        let mut names = Vec::new();
        for branch in &self.branches {
            names.extend(
                rows.classes().iter().map(|class| Modality::joined_name(&branch.name, class)),
            );
        }
        rows.with_values(logarithms, &names)
    }
}

impl<L: Fit<Fitted: Predict>> Method for Fusion<L> {
    fn split_gaps(
        &self,
        table: &FeatureTable,
        seed: u64,
        _known: Option<&Evaluation>,
    ) -> Result<Vec<Finding>, crate::Error> {
        let mut all = Vec::new();
        for Branch { name, search, .. } in &self.branches {
            let own = Modality::find(name, table.columns())?.table(table)?;
            let gaps = search.split_gaps(&own, seed, None)?;
            all.extend(gaps.into_iter().map(|gap| gap.of_modality(name)));
        }
        Ok(all)
    }

    fn chosen(&self, fitted: &Self::Fitted) -> String {
        fitted.chosen.join("; ")
    }

    fn each_alone(
        &self,
        fitted: &Self::Fitted,
        rows: ArrayView2<'_, f64>,
    ) -> Result<Vec<(String, Opinion)>, Error> {
        let names = self.branches.iter().map(|branch| branch.name.clone());
        Ok(names.zip(fitted.fused.opinions(rows)?).collect())
    }
}

/// How one modality fares alone, on the tested rows that have it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Alone {
    /// The modality.
    pub name: String,
    /// The number of those rows.
    pub n: usize,
    /// The mean of the classes' recalls.
    pub uar: f64,
    /// The share of rows that are right.
    pub accuracy: f64,
    /// How far the fusion is above it on the same rows, if two recordings or more were tested.
    pub fusion_gain: Option<Comparison>,
}

/// Each modality's scores. `folds` has what each said in each fold, by the table's row numbers.
pub(crate) fn scores_alone(
    table: &FeatureTable,
    fused: &Evaluation,
    folds: &[Vec<(String, Opinion)>],
) -> Result<Vec<Alone>, crate::Error> {
    let mut all = Vec::new();
    for (position, (name, _)) in folds.first().into_iter().flatten().enumerate() {
        let opinions = folds.iter().filter_map(|fold| fold.get(position)).map(|(_, own)| own);
        let [together, alone]: [Predictions; 2] = fused.predictions.beside(opinions)?;
        if !alone.rows.is_empty() {
            let scores = alone.scores(&fused.scores.classes)?;
            all.push(Alone {
                name: name.clone(),
                n: scores.n,
                uar: scores.uar,
                accuracy: scores.accuracy,
                fusion_gain: uncertainty::paired(table, &together, &alone, fused.seed),
            });
        }
    }
    Ok(all)
}
