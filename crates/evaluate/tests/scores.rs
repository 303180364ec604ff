//! Scores against scikit-learn, and comparisons of two results.

use evaluate::{Cv, Evaluation, Rates, Roc, Splits, compare, cross_validate};
use learn_core::{Categories, Error, FeatureTable, Fit, Predict, Training, seeded};
use ndarray::{Array2, ArrayView2, s};
use rand::Rng;
use tests::{Pinned, assert_close};

/// Takes a row's first columns as its probabilities.
#[derive(Clone, Copy)]
struct Echo(usize);

impl Fit for Echo {
    type Fitted = Self;

    fn fit(&self, training: &Training) -> Result<Self, Error> {
        Ok(Self(training.classes().len()))
    }
}

impl Predict for Echo {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        Ok(rows.slice(s![.., ..self.0]).to_owned())
    }
}

fn evaluate(
    probabilities: &Array2<f64>,
    labels: &[usize],
    subject_size: usize,
) -> (FeatureTable, Evaluation) {
    let (rows, classes) = probabilities.dim();
    // A last column keeps rows from being copies.
    let value = |(row, column)| probabilities.get((row, column)).copied().unwrap_or(row as f64);
    let names = |count: usize| (0..count).map(|n| n.to_string()).collect();
    let values = Array2::from_shape_fn((rows, classes + 1), value);
    let labels = Categories::new(labels.iter().map(usize::to_string));
    let subjects = Categories::new((0..rows).map(|row| (row / subject_size).to_string()));
    let table = FeatureTable::new(names(rows), names(classes + 1), values).unwrap();
    let table = table.with_labels(labels).unwrap().with_subjects(subjects).unwrap();
    let splits = Splits::new(&table, Some(Cv::Subjects(2)), 0).unwrap();
    let evaluation = cross_validate(&table, &splits, &Echo(0)).unwrap();
    (table, evaluation)
}

#[test]
fn metrics_match_scikit_learn() {
    let pinned = Pinned::parse(include_str!("pinned/values.json"));
    let (_, evaluation) = evaluate(&pinned.matrix("p"), &pinned.codes("y"), 1);
    let scores = evaluation.scores;
    let four = |r: Rates| [r.precision, r.recall, r.f_measure, r.roc_area.unwrap()];
    pinned.check("overall", [scores.accuracy, scores.uar, scores.kappa], 1e-11);
    pinned.check("classes", scores.per_class.iter().flat_map(|class| four(class.rates)), 1e-11);
    let specificities = scores.per_class.iter().map(|class| class.rates.specificity);
    pinned.check("specificity", specificities, 1e-11);
    let precisions = scores.per_class.iter().map(|class| class.average_precision.unwrap());
    pinned.check("average_precision", precisions, 1e-11);
    pinned.check("macro", four(scores.unweighted), 1e-11);
    pinned.check("weighted", four(scores.weighted), 1e-11);

    let roc = scores.per_class[1].roc.as_ref().unwrap();
    pinned.check("curve", roc.curve().flat_map(|(x, y)| [x, y]), 1e-11);
    let point = roc.threshold_for(0.8).unwrap();
    pinned.check("threshold", [point.threshold, point.sensitivity, point.specificity], 1e-11);

    let mean = Roc::mean_curve(scores.per_class.iter().filter_map(|class| class.roc.as_ref()));
    let area: f64 = mean.windows(2).map(|p| (p[1].0 - p[0].0) * (p[0].1 + p[1].1) / 2.0).sum();
    assert_close("area under the mean curve", [area], scores.unweighted.roc_area, 5e-3);
}

/// Twelve subjects of 20 rows, each recognised with a chance of their own around `mean`.
fn study(seed: u64, mean: f64) -> (FeatureTable, Evaluation) {
    let mut rng = seeded(seed, 9);
    let chances: Vec<f64> = (0..12).map(|_| mean + rng.gen_range(-0.25..0.25)).collect();
    let labels: Vec<usize> = (0..240).map(|row| row % 2).collect();
    let right: Vec<bool> = (0..240).map(|row| rng.gen_bool(chances[row / 20])).collect();
    let probabilities = Array2::from_shape_fn((240, 2), |(row, class)| {
        let is_true_class = class == labels[row];
        f64::from(is_true_class == right[row])
    });
    evaluate(&probabilities, &labels, 20)
}

#[test]
fn a_comparison_finds_real_differences_and_seldom_false_ones() {
    let significant = |mean: f64| {
        let differs = |seed: &u64| {
            let (table, first) = study(*seed, 0.7);
            let (_, second) = study(seed + 1000, mean);
            let comparison = compare(&table, &first, &second).unwrap();
            let difference = first.scores.uar - second.scores.uar;
            assert_close("difference", [comparison.difference.value], [difference], 1e-12);
            comparison.p_value < 0.05
        };
        (0..60).filter(differs).count()
    };
    assert!(significant(0.7) <= 7 && significant(0.35) >= 54);
}
