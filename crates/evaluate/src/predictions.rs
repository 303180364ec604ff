//! What the held-out models said, and the ways to sum that up.

use learn_core::{
    Categories, Estimate, Factor, FeatureTable, Fold, Opinion, Repetitions, RowKey, Threshold,
    choose_class, matrix,
};
use ndarray::Array2;
use serde::Serialize;

use crate::{Brief, Confusion, Cv, Error, Roc, Scores, Splits, complete_labels};

const CONFIDENCE_BINS: usize = 10;

/// What the held-out models said about each tested row.
#[derive(Debug, Clone, PartialEq)]
pub struct Predictions {
    /// The tested rows' numbers in the table, ascending.
    pub rows: Vec<usize>,
    /// Each tested row's fold, from 0.
    pub folds: Vec<usize>,
    /// Each tested row's true class, or the stratum of its number.
    pub truth: Vec<usize>,
    /// The class that each tested row was given. Of numbers, it is the stratum that its prediction's rank would be in.
    pub predicted: Vec<usize>,
    /// Each tested row's probability for each class.
    pub probabilities: Array2<f64>,
    /// Each tested row's label and prediction, if those are numbers.
    pub numbers: Option<Vec<PredictedNumber>>,
    /// Whether each tested row was unlike its model's training rows.
    pub unfamiliar: Vec<bool>,
    /// Each fold's threshold, unless its model takes the most probable class.
    pub thresholds: Vec<Option<Threshold>>,
    /// What the split held out, for all of the table's rows.
    pub(crate) held_out: Factor,
    /// Whether each person was scored by models of their own.
    pub(crate) are_personal: bool,
    /// Whether some of each person's own labels were known, to the model and to the guess.
    pub(crate) are_guesses_personal: bool,
    /// Whether they are all of one saved model, so that no training is in doubt.
    pub(crate) is_saved_model: bool,
}

/// What was said of one row whose label is a number.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct PredictedNumber {
    /// The label.
    pub truth: f64,
    /// The prediction. A learner that has no intervals gives one of no width.
    pub estimate: Estimate,
    /// The mean label of its fold's training rows. For a saved model, it is that of the tested rows. If the model was
    /// told some of the person's labels, the guess is told them too.
    pub guess: f64,
}

impl PredictedNumber {
    pub(crate) fn is_covered(&self) -> bool {
        (self.estimate.low..=self.estimate.high).contains(&self.truth)
    }

    pub(crate) fn pair(&self) -> (f64, f64) {
        (self.truth, self.estimate.value)
    }
}

/// How one subject fared.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SubjectScores {
    /// The subject.
    pub subject: String,
    /// The subject's number of test rows.
    pub n: usize,
    /// Their scores.
    #[serde(flatten)]
    pub brief: Brief,
}

/// The rows whose class was chosen with about the same probability.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct ConfidenceBin {
    /// The number of rows in the bin.
    pub n: usize,
    /// The mean of that probability.
    pub confidence: f64,
    /// The share of them that were right.
    pub accuracy: f64,
}

impl Predictions {
    /// Sets an `opinion` on tested rows of `table` beside their folds and their true classes.
    pub(crate) fn new(
        table: &FeatureTable,
        splits: &Splits,
        opinion: &Opinion,
        thresholds: &[Option<Threshold>],
    ) -> Result<Self, Error> {
        let labels = complete_labels(table)?;
        learn_core::Error::same_size(
            "predictions",
            opinion.rows.len(),
            opinion.probabilities.nrows(),
        )?;
        let width = if table.numbers().is_some() {
            opinion.probabilities.ncols().max(1)
        } else {
            labels.names().len()
        };
        matrix::check(opinion.probabilities.view(), width)?;
        let mut order = Vec::from_iter(0..opinion.rows.len());
        order.sort_unstable_by_key(|&position| opinion.rows[position]);
        let rows = Vec::from_iter(order.iter().map(|&position| opinion.rows[position]));
        let test_folds = Vec::from_iter(splits.test_folds());
        let folds: Option<Vec<usize>> = rows.iter().map(|&row| *test_folds.get(row)?).collect();
        let folds = folds.ok_or(Error::Unpaired)?;
        let probabilities = opinion.probabilities.select(ndarray::Axis(0), &order);
        let truth = Vec::from_iter(rows.iter().map(|&row| labels.codes()[row]));
        let numbers = table.numbers().map(|labels| {
            let guesses = training_means(labels, splits);
            let predicted =
                |((&row, &fold), outputs): ((&usize, &usize), ndarray::ArrayView1<'_, f64>)| {
                    PredictedNumber {
                        truth: labels[row],
                        estimate: Estimate::around(
                            outputs[0],
                            outputs.get(1).copied().unwrap_or(0.0),
                        ),
                        guess: guesses[fold],
                    }
                };
            Vec::from_iter(rows.iter().zip(&folds).zip(probabilities.rows()).map(predicted))
        });
        Ok(Self {
            predicted: match &numbers {
                Some(numbers) => strata_by_rank(numbers, &truth),
                None => chosen_classes(&probabilities, &folds, thresholds),
            },
            numbers,
            thresholds: thresholds.to_vec(),
            unfamiliar: vec![false; rows.len()],
            folds,
            truth,

            probabilities,
            rows,
            held_out: splits.held_out().clone(),
            are_personal: splits.cv().is_personal(),
            are_guesses_personal: splits.cv().is_personal(),
            is_saved_model: *splits.cv() == Cv::Saved,
        })
    }

    /// Gives the predictions that are on `rows`.
    pub(crate) fn on_rows(&self, rows: &[usize]) -> Result<Self, Error> {
        let positions =
            rows.iter().map(|row| self.rows.binary_search(row).map_err(|_| Error::Unpaired));
        Ok(self.at(&positions.collect::<Result<Vec<usize>, Error>>()?))
    }

    /// Gives the predictions at these `positions` among the tested rows.
    pub(crate) fn at(&self, positions: &[usize]) -> Self {
        let pick = |all: &[usize]| positions.iter().map(|&position| all[position]).collect();
        Self {
            rows: pick(&self.rows),
            folds: pick(&self.folds),
            truth: pick(&self.truth),
            predicted: pick(&self.predicted),
            numbers: self
                .numbers
                .as_ref()
                .map(|all| positions.iter().map(|&position| all[position]).collect()),
            probabilities: self.probabilities.select(ndarray::Axis(0), positions),
            unfamiliar: positions.iter().map(|&position| self.unfamiliar[position]).collect(),
            thresholds: self.thresholds.clone(),
            held_out: self.held_out.clone(),
            ..*self
        }
    }

    fn confusion(&self) -> Result<Confusion, Error> {
        self.confusion_at(&Vec::from_iter(0..self.rows.len()))
    }

    /// The main scores of all the tested rows.
    pub fn brief(&self) -> Result<Brief, Error> {
        self.brief_at(&Vec::from_iter(0..self.rows.len()))
    }

    /// The main scores of the tested rows at these `positions`.
    pub(crate) fn brief_at(&self, positions: &[usize]) -> Result<Brief, Error> {
        if let Some(numbers) = &self.numbers {
            return Ok(Brief::of_numbers(positions.iter().map(|&index| numbers[index].pair())));
        }
        let confusion = self.confusion_at(positions)?;
        Ok(Brief::of_classes(confusion.uar(), confusion.accuracy()))
    }

    pub(crate) fn scores(&self, classes: &[String]) -> Result<Scores, Error> {
        let roc = |class: usize| {
            let scores = self.probabilities.column(class);
            Roc::new(scores.iter().zip(&self.truth).map(|(&score, &truth)| (score, truth == class)))
        };
        let rocs = (0..classes.len()).map(roc).collect();
        Ok(Scores::new(classes, self.confusion()?, rocs))
    }

    /// The probability of the class that was chosen for the tested row at this position.
    pub fn confidence(&self, index: usize) -> f64 {
        self.probabilities[[index, self.predicted[index]]]
    }

    /// The positions of the rows that were wrong, the most confident first.
    pub fn errors(&self) -> Vec<usize> {
        let mut errors =
            Vec::from_iter((0..self.rows.len()).filter(|&i| self.truth[i] != self.predicted[i]));
        errors.sort_by(|&a, &b| self.confidence(b).total_cmp(&self.confidence(a)));
        errors
    }

    /// For each of the table's `values` that was tested, the positions of its rows.
    pub(crate) fn parts<'a>(
        &self,
        values: &'a Categories,
    ) -> Result<Vec<(&'a String, Vec<usize>)>, Error> {
        let mut parts: Vec<_> = values.names().iter().map(|name| (name, Vec::new())).collect();
        for (index, &row) in self.rows.iter().enumerate() {
            parts[*values.codes().get(row).ok_or(Error::Unpaired)?].1.push(index);
        }
        parts.retain(|(_, members)| !members.is_empty());
        Ok(parts)
    }

    pub(crate) fn per_subject(&self, table: &FeatureTable) -> Result<Vec<SubjectScores>, Error> {
        let Some(subjects) = table.subjects() else { return Ok(Vec::new()) };
        let mut scores = Vec::new();
        for (subject, members) in self.parts(subjects)? {
            scores.push(SubjectScores {
                subject: subject.clone(),
                n: members.len(),
                brief: self.brief_at(&members)?,
            });
        }
        Ok(scores)
    }

    /// The confusion of the tested rows at these `positions`.
    fn confusion_at(&self, positions: &[usize]) -> Result<Confusion, Error> {
        let pairs = positions.iter().map(|&index| (self.truth[index], self.predicted[index]));
        Ok(Confusion::tally(self.probabilities.ncols(), pairs)?)
    }

    /// The scores of one decision for each subject, from the mean of their rows' probabilities.
    /// There are none unless each has one class, and some have several rows.
    pub(crate) fn per_person(
        &self,
        table: &FeatureTable,
        classes: &[String],
    ) -> Result<Option<Scores>, Error> {
        let Some(subjects) = table.subjects() else { return Ok(None) };
        let people = self.parts(subjects)?;
        let has_one_class =
            |rows: &[usize]| rows.iter().all(|&i| self.truth[i] == self.truth[rows[0]]);
        if people.len() == self.rows.len() || !people.iter().all(|(_, rows)| has_one_class(rows)) {
            return Ok(None);
        }
        self.scores_of_means(&Vec::from_iter(people.into_iter().map(|(_, rows)| rows)), classes)
            .map(Some)
    }

    /// The scores of one decision for every `count` [repetitions](Repetitions) of a class's cue.
    pub(crate) fn per_repetitions(
        &self,
        table: &FeatureTable,
        classes: &[String],
        count: usize,
    ) -> Result<Scores, Error> {
        let mut repetitions = Repetitions::new(count)?;
        let mut sets = Vec::new();
        for (index, &row) in self.rows.iter().enumerate() {
            // An array's epochs have their file and their times in their ids.
            sets.extend(repetitions.push(
                RowKey::from_id(&table.ids()[row]),
                &classes[self.truth[index]],
                index,
            ));
        }
        sets.extend(repetitions.finish());
        sets.sort();
        self.scores_of_means(&sets, classes)
    }

    /// The scores of one decision for each of these `sets` of positions, from the mean of its probabilities.
    fn scores_of_means(&self, sets: &[Vec<usize>], classes: &[String]) -> Result<Scores, Error> {
        let mut probabilities = Array2::zeros((sets.len(), classes.len()));
        for (mut mean, rows) in probabilities.rows_mut().into_iter().zip(sets) {
            mean.assign(&matrix::mean(self.probabilities.select(ndarray::Axis(0), rows).view()));
        }
        let firsts = self.at(&Vec::from_iter(sets.iter().map(|rows| rows[0])));
        let predicted = chosen_classes(&probabilities, &firsts.folds, &self.thresholds);
        Self { predicted, probabilities, ..firsts }.scores(classes)
    }

    /// The rows in each tenth of confidence that has any.
    pub(crate) fn reliability(&self) -> Vec<ConfidenceBin> {
        let mut bins = vec![ConfidenceBin::default(); CONFIDENCE_BINS];
        for index in 0..self.rows.len() {
            let confidence = self.confidence(index);
            let bin = &mut bins
                [((confidence * CONFIDENCE_BINS as f64) as usize).min(CONFIDENCE_BINS - 1)];
            bin.n += 1;
            bin.confidence += confidence;
            bin.accuracy += f64::from(self.truth[index] == self.predicted[index]);
        }
        bins.retain(|bin| bin.n > 0);
        for bin in &mut bins {
            bin.confidence /= bin.n as f64;
            bin.accuracy /= bin.n as f64;
        }
        bins
    }
}

/// The mean of each fold's training `labels`, or of all where it has none.
fn training_means(labels: &[f64], splits: &Splits) -> Vec<f64> {
    let of_fold = |index: usize| {
        let Fold { train, test } = splits.fold(index);
        let rows = if train.is_empty() { test } else { train };
        rows.iter().map(|&row| labels[row]).sum::<f64>() / rows.len() as f64
    };
    (0..splits.count()).map(of_fold).collect()
}

/// Gives the row with the nth lowest prediction the stratum of the nth lowest label. Cutting at the labels' own
/// edges would put nearly all of a cautious model's predictions in the middle.
fn strata_by_rank(numbers: &[PredictedNumber], strata: &[usize]) -> Vec<usize> {
    let sorted_by = |key: fn(&PredictedNumber) -> f64| {
        let mut order = Vec::from_iter(0..numbers.len());
        order.sort_by(|&a, &b| key(&numbers[a]).total_cmp(&key(&numbers[b])));
        order
    };
    let mut predicted = vec![0; numbers.len()];
    for (row, of_same_rank) in
        sorted_by(|row| row.estimate.value).into_iter().zip(sorted_by(|row| row.truth))
    {
        predicted[row] = strata[of_same_rank];
    }
    predicted
}

/// Each row's class, by the threshold of its fold.
fn chosen_classes(
    probabilities: &Array2<f64>,
    folds: &[usize],
    thresholds: &[Option<Threshold>],
) -> Vec<usize> {
    let rows = probabilities.rows().into_iter().zip(folds);
    rows.map(|(row, &fold)| choose_class(row, thresholds[fold])).collect()
}

/// The mean, over rows, of the gap between their bin's confidence and its accuracy.
pub(crate) fn calibration_error(bins: &[ConfidenceBin]) -> f64 {
    let gaps: f64 =
        bins.iter().map(|bin| bin.n as f64 * (bin.confidence - bin.accuracy).abs()).sum();
    gaps / bins.iter().map(|bin| bin.n).sum::<usize>().max(1) as f64
}
