//! Features that measure the same thing as a label that is a number.

use learn_core::{Code, FeatureTable, Finding, list, words_of};
use ndarray::ArrayView1;

/// A column with one of these words in its name is a score that someone gave.
const SCORE_WORDS: [&str; 21] = [
    "label",
    "target",
    "truth",
    "rater",
    "annotator",
    "rating",
    "severity",
    "subscore",
    "subscale",
    "arousal",
    "valence",
    "updrs",
    "phq",
    "gad",
    "bdi",
    "hamd",
    "hdrs",
    "madrs",
    "mmse",
    "moca",
    "panss",
];
/// Names that share only one of these words need not be related.
const COMMON_WORDS: [&str; 14] = [
    "rate", "pressure", "index", "count", "time", "mean", "median", "max", "min", "std", "total",
    "value", "level", "log",
];
/// A feature that is named like the label is a second score from this correlation on.
const NAMED: f64 = 0.7;
/// One that has the name of the label's own scale, as a questionnaire's item does, is part of it from this one on.
const ITEM: f64 = 0.3;
/// Whatever its name, a feature is worth a warning from the first of these correlations, spoils the score from the
/// second, and is the label itself from the third.
const CLOSE: f64 = 0.9;
const TOO_CLOSE: f64 = 0.98;
const SAME: f64 = 0.9999;
/// Fewer rows than this can be in line by luck.
const LEAST_ROWS: usize = 12;

/// A feature that follows the label.
struct Follower<'a> {
    name: &'a str,
    correlation: f64,
    /// The correlation from which it counts as the label.
    limit: f64,
    /// Whether it only rises or only falls with the label, as its logarithm or a diagnosis that is cut from it does.
    is_function: bool,
}

impl Follower<'_> {
    fn is_the_label(&self) -> bool {
        self.is_function || self.correlation.abs() >= self.limit
    }
}

/// Pearson's correlation over the rows that have both, or 0 if those are few.
fn correlation(column: ArrayView1<'_, f64>, numbers: &[f64]) -> f64 {
    let pairs =
        column.iter().zip(numbers).filter(|(value, number)| !value.is_nan() && !number.is_nan());
    let (values, numbers): (Vec<f64>, Vec<f64>) = pairs.unzip();
    if values.len() < LEAST_ROWS {
        return 0.0;
    }
    let [values, numbers] = [values, numbers]
        .map(|all| &ndarray::aview1(&all) - all.iter().sum::<f64>() / all.len() as f64);
    let correlation =
        values.dot(&numbers) / values.dot(&values).sqrt() / numbers.dot(&numbers).sqrt();
    if correlation.is_finite() { correlation } else { 0.0 }
}

/// Whether `column` follows from the label alone, and always moves one way with it. `order` has the rows by their labels.
fn is_made_from(column: ArrayView1<'_, f64>, numbers: &[f64], order: &[usize]) -> bool {
    let moves_only = |sign: f64| {
        order.array_windows().all(|&[row, next]| {
            let change = sign * (column[next] - column[row]);
            change == 0.0 || change > 0.0 && numbers[next] > numbers[row]
        })
    };
    // A flag that only a row or two have can be at one end by luck.
    let margin = LEAST_ROWS / 2;
    order.len() >= 2 * LEAST_ROWS
        && column[order[margin]] != column[order[order.len() - 1 - margin]]
        && (moves_only(1.0) || moves_only(-1.0))
}

/// The words of a name, without the digits that end `phq9`.
fn stems(name: &str) -> Vec<String> {
    let stem = |word: String| {
        word.trim_end_matches(|character: char| character.is_ascii_digit()).to_owned()
    };
    words_of(name)
        .into_iter()
        .map(stem)
        .filter(|stem| stem.len() > 2 && !COMMON_WORDS.contains(&&**stem))
        .collect()
}

fn followers<'a>(table: &'a FeatureTable, numbers: &[f64]) -> Vec<Follower<'a>> {
    let of_target = stems(table.target().unwrap_or_default());
    let limit_for = |stem: &String| match (of_target.contains(stem), SCORE_WORDS.contains(&&**stem))
    {
        (true, true) => ITEM,
        (false, false) => SAME,
        _ => NAMED,
    };
    let mut order = Vec::from_iter((0..numbers.len()).filter(|&row| !numbers[row].is_nan()));
    order.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));
    let values = table.values();
    let follower = |(name, column): (&'a String, ArrayView1<'_, f64>)| Follower {
        name,
        correlation: correlation(column, numbers),
        limit: stems(name).iter().map(limit_for).fold(SAME, f64::min),
        is_function: is_made_from(column, numbers, &order),
    };
    let mut all = Vec::from_iter(table.columns().iter().zip(values.columns()).map(follower));
    all.retain(|follower| follower.is_the_label() || follower.correlation.abs() >= CLOSE);
    all
}

/// The features that are the label again, or a score of the same kind.
pub(crate) fn columns(table: &FeatureTable, numbers: &[f64]) -> Vec<String> {
    followers(table, numbers)
        .into_iter()
        .filter(Follower::is_the_label)
        .map(|follower| follower.name.into())
        .collect()
}

pub(crate) fn find(table: &FeatureTable, numbers: &[f64]) -> Vec<Finding> {
    let spoils = |follower: &Follower<'_>| {
        follower.is_the_label() || follower.correlation.abs() >= TOO_CLOSE
    };
    let (scores, close): (Vec<_>, Vec<_>) = followers(table, numbers).into_iter().partition(spoils);
    let named = |all: &[Follower<'_>]| {
        list(
            all.iter()
                .map(|follower| format!("{} (r = {:.2})", follower.name, follower.correlation)),
        )
    };
    let mut findings = Vec::new();
    if !scores.is_empty() {
        let message = format!(
            "These features seem to be a second score of what the label measures: {}. A model that is handed the \
             answer scores well and learns nothing. Remove them from the table.",
            named(&scores)
        );
        findings.push(Finding::new(Code::LabelInFeatures, message));
    }
    if !close.is_empty() {
        let message = format!(
            "These features follow the label very closely: {}. If one is a second score, which a new row would not \
             have, remove it from the table.",
            named(&close)
        );
        findings.push(Finding::new(Code::CloseFeature, message));
    }
    findings
}
