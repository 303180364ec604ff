//! Predicted numbers as charts: against the truth, and over time.

use std::collections::BTreeMap;

use evaluate::learn_core::{Estimate, FeatureTable, MAX_GRADES};
use evaluate::{Evaluation, NumberScores, PredictedNumber};

use crate::{Axis, Chart, Document, number};

/// No more points than this are drawn in one chart, evenly spaced.
const MAX_POINTS: usize = 3000;
const MAX_PEOPLE: usize = 48;
/// Fewer rows than this make no course.
const LEAST_ROWS: usize = 3;

fn sample<T>(all: &[T]) -> impl Iterator<Item = &T> + Clone {
    all.iter().step_by(all.len().div_ceil(MAX_POINTS).max(1))
}

/// Adds predicted against true, the Bland–Altman plot, and each person's course, if the labels of `table` are numbers.
pub fn add_agreement(document: &mut Document, evaluation: &Evaluation, table: &FeatureTable) {
    let (Some(scores), Some(numbers)) = (&evaluation.numbers, &evaluation.predictions.numbers)
    else {
        return;
    };
    let limits = scores.limits_of_agreement;
    let mut caption = format!(
        "On the left, a perfect model would lie on the dashed line. On the right, the lines are the mean error, {}, and the \
         limits of agreement, {} to {}. Errors that fall from left to right show predictions drawn towards the mean.",
        number(scores.bias),
        number(limits.low),
        number(limits.high)
    );
    if scores.weighted_kappa.is_some() {
        caption += &format!(" Labels with {MAX_GRADES} levels or fewer lie in stripes.");
    }
    if numbers.len() > MAX_POINTS {
        caption +=
            &format!(" {} of the {} rows are drawn.", sample(numbers).count(), numbers.len());
    }
    document
        .heading("Agreement")
        .figure([against_truth(numbers), bland_altman(scores, numbers)], caption);
    add_courses(document, &evaluation.predictions.rows, numbers, table);
}

fn against_truth(numbers: &[PredictedNumber]) -> Chart {
    let points = sample(numbers).map(|row| (row.truth, row.estimate.value));
    let both = || points.clone().flat_map(|(truth, value)| [truth, value]);
    let [low, high] = [both().fold(f64::MAX, f64::min), both().fold(f64::MIN, f64::max)];
    let [x, y] = ["True", "Predicted"].map(|label| Axis::covering(label, both()));
    Chart::sized("Predicted against true", x, y, (320.0, 320.0))
        .points("", points.clone())
        .guide((low, low), (high, high))
}

fn bland_altman(scores: &NumberScores, numbers: &[PredictedNumber]) -> Chart {
    let points = sample(numbers)
        .map(|row| (row.truth.midpoint(row.estimate.value), row.estimate.value - row.truth));
    let lines = [scores.limits_of_agreement.low, scores.bias, scores.limits_of_agreement.high];
    let x = Axis::covering("Mean of predicted and true", points.clone().map(|(mean, _)| mean));
    let y = Axis::covering("Predicted − true", points.clone().map(|(_, error)| error).chain(lines));
    let chart = Chart::sized("Bland–Altman plot", x, y, (320.0, 320.0)).points("", points);
    lines.into_iter().fold(chart, |chart, level| chart.guide((f64::MIN, level), (f64::MAX, level)))
}

/// A chart of `estimates` at their times, which ascend, with their intervals as a band.
pub fn course(
    title: &str,
    time_label: &str,
    y: Axis,
    size: (f64, f64),
    estimates: &[(f64, Estimate)],
) -> Chart {
    let x = Axis::covering(time_label, estimates.iter().map(|&(time, _)| time));
    let edge = |end: fn(&Estimate) -> f64| {
        Vec::from_iter(sample(estimates).map(|(time, estimate)| (*time, end(estimate))))
    };
    Chart::sized(title, x, y, size)
        .band(&edge(|estimate| estimate.low), &edge(|estimate| estimate.high))
        .line("predicted", edge(|estimate| estimate.value))
}

/// `rows` has the row of `table` that each of `numbers` is of.
fn add_courses(
    document: &mut Document,
    rows: &[usize],
    numbers: &[PredictedNumber],
    table: &FeatureTable,
) {
    let (time_label, times) = table.times_for_courses();
    let people = table.subjects().unwrap_or(table.recordings());
    let mut courses: BTreeMap<usize, Vec<(f64, &PredictedNumber)>> = BTreeMap::new();
    for (&row, predicted) in rows.iter().zip(numbers) {
        courses.entry(people.codes()[row]).or_default().push((times[row], predicted));
    }
    courses.retain(|_, course| course.len() >= LEAST_ROWS);
    if courses.is_empty() {
        return;
    }
    // An unfamiliar row's interval could otherwise flatten every chart.
    let y = Axis::covering("", numbers.iter().flat_map(|row| [row.truth, row.estimate.value]));
    let mut charts = Vec::new();
    for (&person, rows) in courses.iter_mut().take(MAX_PEOPLE) {
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        let estimates = Vec::from_iter(rows.iter().map(|&(time, row)| (time, row.estimate)));
        let chart =
            course(&people.names()[person], &time_label, y.clone(), (220.0, 110.0), &estimates);
        charts.push(chart.line("true", sample(rows).map(|&(time, row)| (time, row.truth))));
    }
    let mut caption = String::from(
        "The band is each prediction's 90% interval. A model can tell people apart and still follow none of their changes.",
    );
    if courses.len() > MAX_PEOPLE {
        caption += &format!(" These are the first {MAX_PEOPLE} of {}.", courses.len());
    }
    document.heading("Each person's course").figure(charts, caption);
}
