//! Finding where one person's classes lie, by expectation–maximisation.

use learn_core::{Error, matrix};
use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::Unadapted;
use super::spread::Spread;
use classify::LinearModel;
use classify::solve;

const ITERATIONS: usize = 8;
/// Neighbouring windows say much the same, so more rows than this count as this many.
const MOST_ROWS: f64 = 48.0;
/// In weighing one fit against another, the rows count as only this share of their capped number.
/// Otherwise a wrong fit wins by bending the classes to suit them.
const EVIDENCE_SHARE: f64 = 1.0 / 3.0;
/// The degrees of freedom of the noise. Its tails are heavy, so that pauses and changes of class pull little.
const FREEDOM: f64 = 8.0;
/// The usual mix of classes counts as this many rows for each class, beside the person's own.
const USUAL_ROWS: f64 = 4.0;
/// Rows span the classes if they vary along them by this share of what a usual person's do. One
/// class gives about 0, and all give about 1.
const LEAST_SPAN: f64 = 0.25;
/// A class is missing if it has less than this share of the rows that it usually has.
const LEAST_SHARE: f64 = 0.2;
/// Classes are not missing by chance if together they usually have this many rows, and one more for
/// each.
const TELLING_ROWS: f64 = 4.0;

/// One person's classes.
pub(super) struct Person {
    /// A row for each class.
    means: Array2<f64>,
    /// How far a new row may lie from its mean: the noise, and what is not known of that mean.
    variances: Array1<f64>,
    /// How many of the rows each class seems to have.
    counts: Array1<f64>,
    /// How common each class is taken to be among them.
    shares: Array1<f64>,
    /// The logarithm of how well all this explains the rows.
    pub(super) evidence: f64,
}

/// What a fit makes of some points, under Student's t.
struct Expected {
    /// Each point's probability of each class.
    memberships: Array2<f64>,
    /// How much each point moves each class's mean, which is less the farther off it is.
    pulls: Array2<f64>,
    log_likelihood: f64,
}

impl Person {
    /// Fits the person who has these `points`, of which any may have one of the `labels`.
    pub(super) fn fit(
        spread: &Spread,
        points: ArrayView2<'_, f64>,
        labels: &[Option<usize>],
    ) -> Result<Self, Error> {
        let weight = f64::min(MOST_ROWS / points.nrows() as f64, 1.0);
        let rows = weight * points.nrows() as f64;
        let identity = Array2::eye(spread.style.len());
        let shift_precision = solve(&spread.shift, &identity)?;
        let mut person = Self {
            means: &spread.means + &first_shift(spread, points, rows)?,
            variances: &spread.style + 1.0,
            counts: Array1::zeros(spread.shares.len()),
            shares: spread.shares.clone(),
            evidence: 0.0,
        };
        for _ in 0..ITERATIONS {
            let Expected { memberships, pulls, .. } = person.expect(points, labels);
            person.counts = memberships.sum_axis(Axis(0));
            let usual = USUAL_ROWS * spread.shares.len() as f64;
            person.shares = (&person.counts * weight + &spread.shares * usual) / (rows + usual);
            let counts = (pulls.sum_axis(Axis(0)) * weight).insert_axis(Axis(1));
            // For each class, the summed offsets of its rows from the usual mean.
            let sums = pulls.t().dot(&points) * weight - &counts * &spread.means;
            let damping = (&counts * &spread.style + 1.0).recip();

            let precision =
                &shift_precision + Array2::from_diag(&(&counts * &damping).sum_axis(Axis(0)));
            let pull = (&sums * &damping).sum_axis(Axis(0));
            let shift = solve(&precision, &pull.insert_axis(Axis(1)))?.remove_axis(Axis(1));
            let styles = (sums - &counts * &shift) * &damping * &spread.style;

            person.means = &spread.means + &shift + &styles;
            let in_a_class = rows / spread.shares.len() as f64;
            person.variances = spread.style.mapv(|style| 1.0 + style / (1.0 + style * in_a_class));
            let surprise =
                shift.dot(&shift_precision.dot(&shift)) + (styles.pow2() / &spread.style).sum();
            person.evidence = -surprise / 2.0;
        }
        person.evidence += EVIDENCE_SHARE * weight * person.expect(points, labels).log_likelihood;
        Ok(person)
    }

    fn expect(&self, points: ArrayView2<'_, f64>, labels: &[Option<usize>]) -> Expected {
        let deviations = self.variances.sqrt();
        let distances = matrix::squared_distances(
            (&points / &deviations).view(),
            (&self.means / &deviations).view(),
        );
        let power = FREEDOM + deviations.len() as f64;
        let mut memberships = distances
            .mapv(|distance| -power / 2.0 * (distance / FREEDOM).ln_1p())
            + self.shares.ln();
        let mut log_likelihood = 0.0;
        for (mut membership, label) in memberships.rows_mut().into_iter().zip(labels) {
            match *label {
                Some(class) => {
                    log_likelihood += membership[class];
                    membership.fill(0.0);
                    membership[class] = 1.0;
                }
                None => log_likelihood += matrix::softmax(membership),
            }
        }
        let pulls = &memberships * power / (distances + FREEDOM);
        Expected { memberships, pulls, log_likelihood }
    }

    /// Bayes's rule for this person's points.
    pub(super) fn classifier(&self, priors: &Array1<f64>) -> LinearModel {
        let directions = &self.means / &self.variances;
        let intercepts = priors.ln() - (&directions * &self.means).sum_axis(Axis(1)) / 2.0;
        LinearModel::new(directions.reversed_axes(), intercepts)
    }

    /// Fails if the `points` that it was fitted on seem to lack classes. Their own mean would then be
    /// taken for the person's, and the classes would be pulled towards them.
    pub(super) fn check_span(
        &self,
        spread: &Spread,
        points: ArrayView2<'_, f64>,
    ) -> Result<(), Unadapted> {
        let count = points.nrows() as f64;
        let between = spread.between_classes();
        let covariance = matrix::scatter(points, &matrix::mean(points)) / (count - 1.0);
        let beyond_noise = covariance - Array2::<f64>::eye(between.nrows());
        let usual = &between + Array2::from_diag(&spread.style);
        if (&between * beyond_noise).sum() < LEAST_SPAN * (&between * usual).sum() {
            return Err(Unadapted::FewClasses);
        }
        let usual_counts = &spread.shares * count;
        let missing = self
            .counts
            .iter()
            .zip(usual_counts)
            .filter(|&(&found, usual)| found < LEAST_SHARE * usual);
        let shortfall: f64 = missing.map(|(_, usual)| f64::max(usual - 1.0, 0.0)).sum();
        if shortfall >= TELLING_ROWS { Err(Unadapted::FewClasses) } else { Ok(()) }
    }
}

/// The shift that the points' mean suggests, if they are as many as `rows` and the classes are mixed
/// as usual.
fn first_shift(
    spread: &Spread,
    points: ArrayView2<'_, f64>,
    rows: f64,
) -> Result<Array1<f64>, Error> {
    let of_rows = (spread.between_classes() + Array2::<f64>::eye(spread.style.len())) / rows;
    let of_styles = Array2::from_diag(&spread.style) * spread.shares.dot(&spread.shares);
    let offset = (matrix::mean(points) - spread.centre()).insert_axis(Axis(1));
    let weighed = solve(&(&spread.shift + of_rows + of_styles), &offset)?;
    Ok(spread.shift.dot(&weighed).remove_axis(Axis(1)))
}
