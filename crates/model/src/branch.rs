//! One modality's part of a model.

use learn_core::{Error, Modality, Opinion, Task, Transform, matrix};
use ndarray::{Array1, Array2, ArrayView2, Axis, CowArray, Ix2};

use crate::{Expert, Familiarity, Guard, Known, Levels, Ranges, Recentred, Unadapted};

/// Some trust is always left, so that the class that is chosen stays the most probable.
const LEAST_TRUST: f64 = 0.01;

/// All that was learnt from one modality.
#[derive(Debug, Clone, PartialEq)]
pub struct Branch {
    /// The modality.
    pub modality: Modality,
    /// Each class's share of the weight in the training rows that have the modality. Of numbers, it
    /// is their mean, and the reach of an interval around that.
    pub priors: Vec<f64>,
    /// The branch's steps, classifier, calibration and statistics of people.
    pub expert: Expert,
    /// What tells an unfamiliar row, unless there were too few to fit it on.
    pub guard: Option<Guard>,
    /// The columns' ranges in training, which tell an unfamiliar row if there is no guard.
    pub ranges: Ranges,
    /// The training recordings' levels, if they were biosignals.
    pub levels: Option<Levels>,
    /// What takes the place of `expert` and `guard` for someone whose covariances are recentred.
    pub recentred: Option<Recentred>,
}

/// What a branch says of the rows that have its modality.
#[derive(Clone)]
pub(crate) struct Verdict {
    /// The calibrated probabilities.
    pub(crate) opinion: Opinion,
    /// The familiarity of each of the opinion's rows. It is empty if the probabilities already
    /// allow for it.
    pub(crate) familiarity: Vec<Familiarity>,
    /// What an unfamiliar row's probabilities move towards.
    pub(crate) base_rates: Option<Vec<f64>>,
}

impl Verdict {
    /// Lowers its confidence in each row as far as that is not trusted.
    pub(crate) fn into_opinion(mut self, task: Task) -> Opinion {
        match task {
            Task::Classes => flatten(
                &mut self.opinion.probabilities,
                &self.familiarity,
                self.base_rates.as_deref(),
            ),
            Task::Numbers => widen(&mut self.opinion.probabilities, &self.familiarity),
        }
        self.opinion
    }
}

/// Divides the variance behind each row's interval by the trust in that row.
fn widen(outputs: &mut Array2<f64>, familiarity: &[Familiarity]) {
    for (reach, &Familiarity { is_flagged, trust }) in
        outputs.column_mut(1).into_iter().zip(familiarity)
    {
        // A row that only the columns' ranges flag has no trust of its own.
        *reach /= if is_flagged { trust.min(0.5) } else { trust }.sqrt();
    }
}

/// Moves each row's probabilities towards the `base_rates`, or else towards even shares, as far as the
/// row is not trusted. The chosen class moves towards the commonest one's rate, and so stays ahead.
fn flatten(
    probabilities: &mut Array2<f64>,
    familiarity: &[Familiarity],
    base_rates: Option<&[f64]>,
) {
    let classes = probabilities.ncols();
    let base_rates = base_rates
        .filter(|rates| rates.len() == classes)
        .map_or(Array1::ones(classes), ndarray::arr1);
    let commonest = base_rates.fold(f64::MIN_POSITIVE, |largest, &rate| largest.max(rate));
    for (mut row, &Familiarity { trust, .. }) in
        probabilities.rows_mut().into_iter().zip(familiarity)
    {
        if trust < 1.0 {
            let mut target = base_rates.clone();
            target[matrix::argmax(row.iter().copied())] = commonest;
            row *= trust;
            row.scaled_add((1.0 - trust) / target.sum(), &target);
        }
    }
}

fn pick<T: Copy>(all: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| all[row]).collect()
}

impl Branch {
    /// The numbers of the rows that have the modalities of all these branches.
    pub(crate) fn rows_with_all(branches: &[Self], values: ArrayView2<'_, f64>) -> Vec<usize> {
        let mut rows = Vec::from_iter(0..values.nrows());
        for branch in branches {
            let present = branch.modality.rows_in(values);
            rows.retain(|row| present.binary_search(row).is_ok());
        }
        rows
    }

    /// The numbers of the rows that have the modality, and their values in its columns.
    fn part_of<'a>(
        &self,
        values: ArrayView2<'a, f64>,
    ) -> Result<(Vec<usize>, CowArray<'a, f64, Ix2>), Error> {
        let columns = &self.modality.columns;
        Error::intact(columns.iter().all(|&column| column < values.ncols()), "modalities")?;
        let rows = self.modality.rows_in(values);
        if (rows.len(), columns.len()) == values.dim() {
            return Ok((rows, values.into()));
        }
        let part = values.select(Axis(0), &rows).select(Axis(1), columns);
        Ok((rows, part.into()))
    }

    /// `recordings` has a code for each row of `values`.
    pub(crate) fn judge(
        &self,
        values: ArrayView2<'_, f64>,
        recordings: &[usize],
        classes: usize,
    ) -> Result<Verdict, Error> {
        let (rows, values) = self.part_of(values)?;
        if rows.is_empty() {
            let opinion = Opinion { rows, probabilities: Array2::zeros((0, classes)) };
            return Ok(Verdict { opinion, familiarity: Vec::new(), base_rates: None });
        }
        let reduced = self.expert.chain.steps.transform(values.view())?;
        let mut probabilities = self.expert.classify(reduced.view(), classes)?;
        let mut familiarity = match &self.guard {
            Some(guard) => {
                guard.judge(reduced.view(), &pick(recordings, &rows), &mut probabilities)?
            }
            None => {
                let by_range =
                    |row| Familiarity { is_flagged: self.ranges.excludes(row), trust: 1.0 };
                values.rows().into_iter().map(by_range).collect()
            }
        };
        // Someone who turned calibration off wants the classifier's own probabilities.
        let least_trust = if self.expert.calibration.is_some() { LEAST_TRUST } else { 1.0 };
        for row in &mut familiarity {
            row.trust = row.trust.max(least_trust);
        }
        let base_rates = self.guard.as_ref().and_then(Guard::base_rates).map(<[f64]>::to_vec);
        Ok(Verdict { opinion: Opinion { rows, probabilities }, familiarity, base_rates })
    }

    /// See [`Guard::is_shifted`].
    pub(crate) fn is_shifted(
        &self,
        values: ArrayView2<'_, f64>,
        subjects: Option<&[usize]>,
    ) -> Result<bool, Error> {
        let Some(guard) = &self.guard else { return Ok(false) };
        let (rows, values) = self.part_of(values)?;
        if rows.is_empty() {
            return Ok(false);
        }
        let reduced = self.expert.chain.steps.transform(values.view())?;
        let subjects = subjects.map(|subjects| pick(subjects, &rows));
        guard.is_shifted(reduced.view(), subjects.as_deref())
    }

    /// Adapts it to the person who has these rows, or gives the reason to leave it as it is.
    pub(crate) fn adapt(
        &mut self,
        values: ArrayView2<'_, f64>,
        known: &Known,
    ) -> Result<Result<(), Unadapted>, Error> {
        let (rows, values) = self.part_of(values)?;
        if rows.is_empty() {
            return Ok(Err(Unadapted::NoRows));
        }
        let known = known.of_rows(&rows);
        let (Some(recentred), Known::Labels(labels)) = (&self.recentred, &known) else {
            return self.adapt_classifier(values.view(), &known);
        };
        self.expert = match recentred.expert_for(values.view(), labels)? {
            Ok(expert) => expert,
            Err(cause) => return Ok(Err(cause)),
        };
        self.guard.clone_from(&recentred.guard);
        if known.labelled() > 0 {
            // Where the labels add nothing, the recentring still holds.
            let _ = self.adapt_classifier(values.view(), &known)?;
        }
        Ok(Ok(()))
    }

    /// Adapts by what the training people show of how people differ. `values` are in the modality's columns.
    fn adapt_classifier(
        &mut self,
        values: ArrayView2<'_, f64>,
        known: &Known,
    ) -> Result<Result<(), Unadapted>, Error> {
        let personal = match self.expert.adapted(values, known)? {
            Ok(personal) => personal,
            Err(cause) => return Ok(Err(cause)),
        };
        // The guard judges what the steps give, so it cannot outlive them.
        if personal.chain.steps != self.expert.chain.steps {
            self.guard = None;
        }
        // A few rows of one class show neither the person's centre, nor how well the model suits them.
        if let (Some(guard), Known::Labels(labels)) = (&mut self.guard, known) {
            guard.centre_on(personal.chain.steps.transform(values)?.view())?;
            if labels.iter().any(Option::is_some) {
                guard.drop_wariness();
            }
        }
        self.expert = personal;
        Ok(Ok(()))
    }
}
