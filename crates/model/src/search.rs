use evaluate::Confusion;
use learn_core::{Error, Fit, Fold, Opinion, Predict, Training, map_jobs, matrix};
use ndarray::{Array2, ArrayView2, Axis};

use crate::Calibration;
use crate::margin::Margin;

/// A lone candidate needs no further inner fold once this many rows have been held out.
pub(crate) const CALIBRATION_ROWS: usize = 3000;

/// Chooses among learners by cross-validation within the training rows, and refits the best.
///
/// It is a learner itself, so under [`cross_validate`](evaluate::cross_validate) the search is nested.
/// Its inner folds keep the training groups whole: they hold out subjects whenever the outer ones do.
/// Rows of several corpora choose on [held-out corpora](Training::corpus_folds) instead.
/// With only one group there is nothing to hold out, and the middle candidate is taken.
///
/// Candidates are fitted on the rows with any [copies](Training::with_copies), and judged on the
/// held-out rows alone.
#[derive(Debug, Clone, PartialEq)]
pub struct Search<L> {
    /// The learners. The first of equals wins, and a lone one is simply fitted.
    pub candidates: Vec<Candidate<L>>,
    /// The number of inner folds.
    pub folds: usize,
    /// Whether the winner's probabilities are calibrated on those folds. Numbers always get intervals.
    pub calibrate: bool,
}

/// One learner of a [`Search`].
#[derive(Debug, Clone, PartialEq)]
pub struct Candidate<L> {
    /// What sets it apart from the others, such as `classifier.c = 10`.
    pub name: String,
    /// The learner.
    pub learner: L,
}

impl<L> From<L> for Candidate<L> {
    fn from(learner: L) -> Self {
        Self { name: String::new(), learner }
    }
}

/// A search that has nothing to choose.
impl<L> From<L> for Search<L> {
    fn from(learner: L) -> Self {
        Self { candidates: vec![learner.into()], folds: 0, calibrate: false }
    }
}

/// The outcome of a [`Search`].
#[derive(Debug, Clone, PartialEq)]
pub struct Searched<M> {
    /// The position of the winner among the candidates.
    pub chosen: usize,
    /// Each candidate's inner UAR, or its R² if the labels are numbers. The winner's is optimistic, so never report it as a score.
    pub inner_scores: Vec<f64>,
    /// What corrects its probabilities, if that was asked for and rows could be held out.
    pub calibration: Option<Calibration>,
    /// What the winner said of the rows of the inner folds, before any calibration.
    pub held_out: Opinion,
    /// The winner, fitted on all the training rows.
    pub model: M,
}

impl<L: Fit<Fitted: Predict>> Fit for Search<L> {
    type Fitted = Searched<L::Fitted>;

    fn check(&self) -> Result<(), Error> {
        let count = self.candidates.len();
        Error::require(count > 0, "the number of candidates", count, "at least 1")?;
        Error::require(count == 1 || self.folds > 1, "search_folds", self.folds, "at least 2")?;
        self.candidates.iter().try_for_each(|candidate| candidate.learner.check())
    }

    fn takes_missing(&self) -> bool {
        self.candidates.iter().all(|candidate| candidate.learner.takes_missing())
    }

    fn fit(&self, training: &Training) -> Result<Self::Fitted, Error> {
        self.fit_holding_out(training, self.calibrate.then_some(CALIBRATION_ROWS))
    }
}

impl<L: Fit<Fitted: Predict>> Search<L> {
    /// A winner that was not chosen on groups is tried on them until this many `rows` have been held out.
    pub(crate) fn fit_holding_out(
        &self,
        training: &Training,
        rows: Option<usize>,
    ) -> Result<Searched<L::Fitted>, Error> {
        self.check()?;
        // An interval is set on every training group, since a few may not show how far people differ.
        let rows = if training.numbers().is_some() { Some(usize::MAX) } else { rows };
        let count = self.candidates.len();
        let corpus_folds = training.corpus_folds(self.folds);
        let is_chosen_on_groups = count > 1 && corpus_folds.is_empty();
        let mut held_out = HeldOut::default();
        if count > 1 {
            let folds = if is_chosen_on_groups { training.folds(self.folds) } else { corpus_folds };
            held_out = HeldOut::new(&self.candidates, training, folds, usize::MAX)?;
        }
        let inner_scores = held_out.scores(training)?;
        let chosen = if inner_scores.is_empty() {
            count / 2
        } else {
            matrix::argmax(inner_scores.iter().copied())
        };

        // Calibration is always on held-out groups, so the winner may still have to be tried on those.
        let mut position = chosen;
        if !is_chosen_on_groups {
            let winner = &self.candidates[chosen..=chosen];
            // Settings that suit all the rows may fail on two thirds of a few, which is no reason
            // to give up the model.
            let try_winner =
                |rows| HeldOut::new(winner, training, training.folds(self.folds), rows).ok();
            held_out = rows.and_then(try_winner).unwrap_or_default();
            position = 0;
        }
        let of_winner = held_out.probabilities.get(position);
        let to_calibrate = of_winner.filter(|_| self.calibrate || training.numbers().is_some());
        let mut calibration = to_calibrate
            .map(|outputs| Calibration::of_held_out(outputs.view(), training, &held_out.rows));
        if calibration.is_none() && training.numbers().is_some() {
            calibration = Some(Margin::of_guessing(training).1.into());
        }
        Ok(Searched {
            chosen,
            inner_scores,
            calibration,
            held_out: Opinion {
                probabilities: of_winner.cloned().unwrap_or_default(),
                rows: held_out.rows,
            },
            model: self.candidates[chosen].learner.fit(&training.augmented())?,
        })
    }
}

/// What the candidates said of the rows of the inner folds.
#[derive(Default)]
struct HeldOut {
    rows: Vec<usize>,
    /// Each candidate's probabilities, unless there were no folds.
    probabilities: Vec<Array2<f64>>,
}

impl HeldOut {
    fn scores(&self, training: &Training) -> Result<Vec<f64>, Error> {
        if let Some(numbers) = training.numbers() {
            let truth = ndarray::aview1(numbers).select(Axis(0), &self.rows);
            let r2 = |values: &Array2<f64>| {
                1.0 - (&values.column(0) - &truth).pow2().sum()
                    / (truth.var(0.0) * truth.len() as f64).max(f64::MIN_POSITIVE)
            };
            return Ok(self.probabilities.iter().map(r2).collect());
        }
        let uar = |probabilities: &Array2<f64>| {
            let pairs = self
                .rows
                .iter()
                .map(|&row| training.labels()[row])
                .zip(matrix::row_argmax(probabilities.view()));
            Ok(Confusion::tally(probabilities.ncols(), pairs)?.uar())
        };
        self.probabilities.iter().map(uar).collect()
    }

    /// Tries the `candidates` on the `folds` in turn, until `enough_rows` have been held out.
    fn new<L: Fit<Fitted: Predict>>(
        candidates: &[Candidate<L>],
        training: &Training,
        folds: Vec<Fold>,
        enough_rows: usize,
    ) -> Result<Self, Error> {
        let mut held_out = Self::default();
        for fold in folds {
            let train = training.subset(&fold.train)?;
            let train = train.augmented();
            let test = training.subset(&fold.test)?;
            let predict =
                |index: usize| candidates[index].learner.fit(&train)?.probabilities(test.values());
            let none_yet = Array2::zeros((0, training.outputs()));
            held_out.probabilities.resize(candidates.len(), none_yet);
            let of_fold = map_jobs(candidates.len(), predict);
            for (all, of_candidate) in held_out.probabilities.iter_mut().zip(of_fold) {
                Error::intact(all.append(Axis(0), of_candidate?.view()).is_ok(), "probabilities")?;
            }
            held_out.rows.extend(fold.test);
            if held_out.rows.len() >= enough_rows {
                break;
            }
        }
        Ok(held_out)
    }
}

impl<M> Searched<M> {
    pub(crate) fn calibrated(&self, probabilities: Array2<f64>) -> Array2<f64> {
        match &self.calibration {
            Some(calibration) if !probabilities.is_empty() => calibration.apply(probabilities),
            _ => probabilities,
        }
    }
}

impl<M: Predict> Predict for Searched<M> {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        Ok(self.calibrated(self.model.probabilities(rows)?))
    }
}
