//! Adapting to a new person, from a few of their rows.

mod baseline;
mod person;
mod space;
mod spread;

use std::collections::{BTreeMap, BTreeSet};

use crate::Calibration;
pub use baseline::Baseline;
use learn_core::{ClassWeights, Error, Opinion, Predict, Training, matrix, seeded};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use person::Person;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
pub use space::Ring;
use space::Space;
use spread::{Sample, Spread, means_by, stacked};

use classify::LinearModel;

/// Fewer people than this do not show how people differ.
const LEAST_PEOPLE: usize = 4;
const MAX_CLASSES: usize = 50;
/// Fewer rows than this, or than there are classes, cannot show that they span the classes.
const LEAST_ROWS: usize = 6;
/// In a rehearsal, each person is adapted on up to this many rows for each class.
const REHEARSED_PER_CLASS: usize = 3;
/// A rehearsal then judges each person on up to this many of their other rows.
const MAX_JUDGED: usize = 300;

/// A fit is clearly better if the logarithm of its evidence is this much higher.
const CLEARLY_BETTER: f64 = 2.0;

/// What the training people show of how people differ.
///
/// From this and a few of a new person's rows, it finds that person's own class means. It does so
/// only if the rows span the classes, and if the same helped training people who were held out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Population {
    space: Space,
    /// The map from `space` to the coordinates of `spread`.
    basis: Array2<f64>,
    spread: Spread,
    /// Each class's share of the weight in a decision.
    priors: Array1<f64>,
    /// What corrects a personal model's probabilities. There is none if adapting did not help.
    without_labels: Option<Calibration>,
    with_labels: Option<Calibration>,
    /// Each class's mean in the columns that it was fitted on. Format version 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    class_means: Option<Array2<f64>>,
}

/// A classifier for one person.
#[derive(Debug, Clone, PartialEq)]
pub struct Personal {
    /// The classifier, which takes the columns that the population was fitted on.
    pub model: LinearModel,
    /// What corrects its probabilities.
    pub calibration: Calibration,
}

/// Why a model is better left as it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unadapted {
    /// There are fewer rows than this.
    #[error("at least {0} recordings or windows are needed, with a mix of the classes")]
    FewRows(usize),
    /// The rows do not span the classes.
    #[error(
        "the recordings do not seem to span the classes; give some of each, or label one of each"
    )]
    FewClasses,
    /// No turn or mirror of a ring of electrodes explains the rows.
    #[error(
        "no turn or mirror of the armband fits these recordings; check the channels' order, or label them"
    )]
    NoOrder,
    /// A channel that the model uses is flat.
    #[error("a channel is flat in these recordings; mend its electrode, and record again")]
    DeadChannel,
    /// A model of numbers was given rows without theirs.
    #[error(
        "a model of numbers is adapted on rows whose true numbers are known, and none is; label some"
    )]
    NoNumbers,
    /// A person's numbers are far from all that the model was trained on.
    #[error(
        "these labels lie far outside those that the model was trained on; check their column and their unit"
    )]
    FarNumbers,
    /// Adapting did not help the training people.
    #[error("adapting in this way did not help the people that the model was trained on")]
    NoGain,
    /// Too few people were trained on to show how people differ.
    #[error("the model was trained on too few people to know how people differ")]
    FewPeople,
    /// The model does not know where its classes lie, or one class cannot show how a ring is turned.
    #[error(
        "it takes no baseline; a model of an earlier release needs training again, and one of an armband \
         needs some of each gesture"
    )]
    NoBaseline,
    /// There is nothing to adapt on.
    #[error("there are no rows to adapt it on")]
    NoRows,
}

impl Population {
    /// Learns from rows whose groups are people. `unadapted` is what the ordinary model said of some
    /// of them while they were held out. There is none unless four people have several classes each,
    /// and each class is in two people.
    pub fn fit(
        training: &Training,
        class_weights: &ClassWeights,
        ring: Option<&Ring>,
        unadapted: &Opinion,
    ) -> Result<Option<Self>, Error> {
        if !has_enough_people(training) {
            return Ok(None);
        }
        matrix::check(training.values(), training.values().ncols())?;
        let (space, points) = match ring {
            Some(ring) => Space::of_ring(ring, training)?,
            None => Space::of_discriminants(training)?,
        };
        let sample = Sample {
            points: points.view(),
            labels: training.labels(),
            people: training.groups(),
            classes: training.classes().len(),
        };
        let (spread, basis) = match Spread::estimate(sample) {
            Err(Error::NoVariation) => return Ok(None),
            outcome => outcome?,
        };
        let priors = training.priors(class_weights)?.into();
        // The classifier learnt from the copies too.
        let all = training.augmented();
        let means = means_by(all.values(), all.labels());
        let class_means = Some(stacked(means.values().map(|(mean, _)| mean), all.values().ncols()));
        let mut population = Self {
            space,
            basis,
            spread,
            priors,
            without_labels: None,
            with_labels: None,
            class_means,
        };
        population.without_labels =
            population.rehearse(sample, false, unadapted, training.seed())?;
        population.with_labels = population.rehearse(sample, true, unadapted, training.seed())?;
        Ok(Some(population))
    }

    /// Whether it was fitted with a [`Ring`].
    pub fn is_ring(&self) -> bool {
        self.space.is_ring
    }

    /// A classifier for the person who has these `rows`, or the reason to keep the ordinary one.
    /// `labels` has the class of any row for which that is known.
    pub fn adapt(
        &self,
        rows: ArrayView2<'_, f64>,
        labels: &[Option<usize>],
    ) -> Result<Result<Personal, Unadapted>, Error> {
        let dimensions = self.space.origin.len();
        let is_consistent = self.spread.is_consistent()
            && self.space.axes.ncols() == dimensions
            && self.basis.dim() == (dimensions, self.spread.style.len())
            && self.priors.len() == self.spread.shares.len()
            && self.priors.iter().all(|&prior| prior > 0.0);
        Error::intact(is_consistent, "statistics of people")?;
        matrix::check(rows, self.space.axes.nrows())?;
        Error::same_size("labels", rows.nrows(), labels.len())?;
        let last = labels.iter().flatten().copied().max().unwrap_or(0);
        Error::require(last < self.priors.len(), "a label", last, "one of the classes")?;

        let is_labelled = 2 * labels.iter().flatten().count() > labels.len();
        let calibration = if is_labelled { &self.with_labels } else { &self.without_labels };
        let points = self.space.points(rows);
        let in_space = self.classifier_for(points.view(), labels)?;
        let in_space = match in_space {
            Ok(classifier) => classifier,
            Err(cause) => return Ok(Err(cause)),
        };
        if self.is_ring() && !is_labelled && self.is_out_of_order(points.view(), labels)? {
            return Ok(Err(Unadapted::NoOrder));
        }
        let Some(calibration) = calibration.clone() else { return Ok(Err(Unadapted::NoGain)) };
        let model = LinearModel::new(
            self.space.axes.dot(&in_space.coefficients()).as_standard_layout().into_owned(),
            &in_space.intercepts() - self.space.origin.dot(&in_space.coefficients()),
        );
        Ok(Ok(Personal { model, calibration }))
    }

    /// What moves the rows of the person whose `rows` are all of one `class`, or the reason that nothing can.
    pub fn baseline(
        &self,
        rows: ArrayView2<'_, f64>,
        class: usize,
    ) -> Result<Result<Baseline, Unadapted>, Error> {
        let Some(means) = self.class_means.as_ref().filter(|_| !self.is_ring()) else {
            return Ok(Err(Unadapted::NoBaseline));
        };
        matrix::check(rows, means.ncols())?;
        Error::require(class < means.nrows(), "the baseline", class, "one of the classes")?;
        Ok(Ok(Baseline::fit(rows, means.row(class))))
    }

    /// Works like [`adapt`](Self::adapt) for points in the space, and gives a classifier of such
    /// points.
    fn classifier_for(
        &self,
        points: ArrayView2<'_, f64>,
        labels: &[Option<usize>],
    ) -> Result<Result<LinearModel, Unadapted>, Error> {
        let classes = self.priors.len();
        let names_every_class = BTreeSet::from_iter(labels.iter().flatten()).len() == classes;
        let needed = classes.max(LEAST_ROWS);
        if points.nrows() < needed && !names_every_class {
            return Ok(Err(Unadapted::FewRows(needed)));
        }
        let (person, order) = self.best_fit(points, labels)?;
        let basis = &self.basis.select(Axis(0), &order);
        if !names_every_class
            && let Err(cause) = person.check_span(&self.spread, points.dot(basis).view())
        {
            return Ok(Err(cause));
        }
        let classifier = person.classifier(&self.priors);
        Ok(Ok(LinearModel::new(
            basis.dot(&classifier.coefficients()),
            classifier.intercepts().to_owned(),
        )))
    }

    fn fit_in_order(
        &self,
        points: ArrayView2<'_, f64>,
        labels: &[Option<usize>],
        order: &[usize],
    ) -> Result<Person, Error> {
        Person::fit(&self.spread, points.dot(&self.basis.select(Axis(0), order)).view(), labels)
    }

    /// The person who best explains the `points`, and the order of the axes in which they do.
    fn best_fit(
        &self,
        points: ArrayView2<'_, f64>,
        labels: &[Option<usize>],
    ) -> Result<(Person, Vec<usize>), Error> {
        let mut fits = Vec::new();
        let mut evidence = Vec::new();
        for (order, log_prior) in self.space.orders() {
            let person = self.fit_in_order(points, labels, &order)?;
            evidence.push(person.evidence + log_prior);
            fits.push((person, order));
        }
        fits.into_iter().nth(matrix::argmax(evidence)).ok_or(Error::Damaged("statistics of people"))
    }

    /// Whether exchanging two distant electrodes explains the `points` clearly better than any turn or mirror of
    /// the ring. The channels are then in no such order, and the best one fits only by chance.
    fn is_out_of_order(
        &self,
        points: ArrayView2<'_, f64>,
        labels: &[Option<usize>],
    ) -> Result<bool, Error> {
        let (best, order) = self.best_fit(points, labels)?;
        let count = order.len();
        for first in 0..count {
            for second in first + count / 4..count.min(first + count - count / 4 + 1) {
                let mut exchanged = order.clone();
                exchanged.swap(first, second);
                if self.fit_in_order(points, labels, &exchanged)?.evidence
                    > best.evidence + CLEARLY_BETTER
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Adapts to each training person on some of their rows, and classifies others. Gives what
    /// calibrates those decisions, unless they were worse than the `unadapted` ones.
    fn rehearse(
        &self,
        sample: Sample<'_>,
        uses_labels: bool,
        unadapted: &Opinion,
        seed: u64,
    ) -> Result<Option<Calibration>, Error> {
        let mut people: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (row, &person) in sample.people.iter().enumerate() {
            people.entry(person).or_default().push(row);
        }
        let mut adapted =
            Opinion { rows: Vec::new(), probabilities: Array2::zeros((0, sample.classes)) };
        // People are numbered afresh, so that a fold draws what training on its rows alone would.
        for (person, mut rows) in people.into_values().enumerate() {
            rows.shuffle(&mut seeded(seed, person as u64));
            let count = usize::max(REHEARSED_PER_CLASS * sample.classes, 16).min(rows.len() / 2);
            let (known, others) = rows.split_at(count);
            let others = &others[..others.len().min(MAX_JUDGED)];
            let labels =
                Vec::from_iter(known.iter().map(|&row| uses_labels.then(|| sample.labels[row])));
            let known = sample.points.select(Axis(0), known);
            if let Ok(model) = self.classifier_for(known.view(), &labels)? {
                let probabilities =
                    model.probabilities(sample.points.select(Axis(0), others).view())?;
                Error::intact(
                    adapted.probabilities.append(Axis(0), probabilities.view()).is_ok(),
                    "classes",
                )?;
                adapted.rows.extend(others);
            }
        }
        let helps = lead(&adapted, unadapted, sample.labels).is_some_and(|lead| lead >= 0.0);
        let truth = Vec::from_iter(adapted.rows.iter().map(|&row| sample.labels[row]));
        Ok(helps.then(|| Calibration::fit(adapted.probabilities.view(), &truth)))
    }
}

fn has_enough_people(training: &Training) -> bool {
    let classes = training.classes().len();
    let cells = BTreeSet::from_iter(training.groups().iter().zip(training.labels()));
    let mut classes_of_person: BTreeMap<usize, usize> = BTreeMap::new();
    let mut people_of_class = vec![0; classes];
    for (&person, &class) in cells {
        *classes_of_person.entry(person).or_default() += 1;
        people_of_class[class] += 1;
    }
    let varied = classes_of_person.values().filter(|&&count| count > 1).count();
    varied >= LEAST_PEOPLE
        && classes <= MAX_CLASSES
        && people_of_class.iter().all(|&count| count > 1)
}

/// The sum over classes of how much more `first` recalls than `second`, on the rows that both have, if any.
fn lead(first: &Opinion, second: &Opinion, labels: &[usize]) -> Option<f64> {
    let hits = |opinion: &Opinion| {
        let decisions = opinion.rows.iter().zip(matrix::row_argmax(opinion.probabilities.view()));
        BTreeMap::from_iter(
            decisions.map(|(&row, class)| (row, f64::from(labels.get(row) == Some(&class)))),
        )
    };
    let others = hits(second);
    let of_row = |(row, hit): (usize, f64)| Some((labels[row], hit - others.get(&row)?));
    let (classes, leads): (Vec<usize>, Vec<f64>) =
        hits(first).into_iter().filter_map(of_row).unzip();
    let leads = Array1::from(leads).insert_axis(Axis(1));
    means_by(leads.view(), classes).values().map(|(mean, _)| mean[0]).reduce(|sum, lead| sum + lead)
}
