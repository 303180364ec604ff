//! Features that are only the label, or the subject, in another form.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use learn_core::{Categories, Code, FeatureTable, Finding, class_key, list, words_of};
use ndarray::{Array2, ArrayView1, Axis};

/// A column with one of these words in its name is about the labelling, if it goes with the classes.
const LABELLING_WORDS: [&str; 10] = [
    "label",
    "labels",
    "vote",
    "votes",
    "rater",
    "raters",
    "annotator",
    "annotators",
    "truth",
    "consensus",
];
/// It goes with them if they explain this share of its variance.
const LEAST_EXPLAINED: f64 = 0.25;
/// Counts that are named after the classes are votes if the largest is the row's own this often.
const LEAST_AGREEMENT_OF_COUNTS: f64 = 0.7;
/// Shares must agree more, since a tool that reads emotions from a face gives such shares too.
const LEAST_AGREEMENT_OF_SHARES: f64 = 0.9;
/// Each value of a code stands in this many rows on average.
const LEAST_ROWS_FOR_EACH: usize = 3;

/// The features that hold the label: as a code, as a flag for one class, or as votes for each. Of numbers,
/// they hold it in another unit, or as a second score.
pub fn labels_in_disguise(table: &FeatureTable) -> Vec<String> {
    match table.numbers() {
        Some(numbers) => crate::second_scores::columns(table, numbers),
        None => classes_in_disguise(table),
    }
}

fn classes(table: &FeatureTable) -> Option<&Categories> {
    table.labels().filter(|_| table.numbers().is_none())
}

fn classes_in_disguise(table: &FeatureTable) -> Vec<String> {
    let Some(labels) = classes(table).filter(|labels| labels.names().len() > 1) else {
        return Vec::new();
    };
    let values = table.values();
    let ballots = ballot_columns(table, labels);
    let mut found = Vec::new();
    for (position, (name, column)) in table.columns().iter().zip(values.columns()).enumerate() {
        let is_about_labelling = words_of(name).iter().any(|word| is_labelling_word(word))
            && (named_class(name, labels).is_some()
                || explained(column, labels) >= LEAST_EXPLAINED);
        if is_about_labelling
            || ballots.contains(&position)
            || is_code_for(column, labels)
            || is_flag_for_a_class(column, labels)
        {
            found.push(name.clone());
        }
    }
    found
}

pub(crate) fn find(table: &FeatureTable) -> Option<Finding> {
    let labels = classes_in_disguise(table);
    let mut found = Vec::new();
    for (name, column) in table.columns().iter().zip(table.values().columns()) {
        if labels.contains(name) {
            found.push(format!("{name} (the label)"));
        } else if table.subjects().is_some_and(|subjects| is_code_for(column, subjects)) {
            found.push(format!("{name} (the subject)"));
        } else if classes(table).is_some_and(|labels| is_binned_into(column, labels)) {
            found.push(format!("{name} (a score that the label seems to be cut from)"));
        }
    }
    let message = format!(
        "These features are the label or the subject in another form: {}. A model that is handed \
         the answer scores well and learns nothing. Remove them from the table.",
        list(&found)
    );
    (!found.is_empty()).then_some(Finding::new(Code::LabelInFeatures, message))
}

fn is_labelling_word(word: &str) -> bool {
    LABELLING_WORDS.contains(&word.trim_end_matches(|c: char| c.is_ascii_digit()))
}

/// The one value that the rows of each name have, if there is one.
fn value_of_each(column: ArrayView1<'_, f64>, names: &Categories) -> Option<Vec<u64>> {
    let mut seen = vec![None; names.names().len()];
    let mut rows = column.iter().zip(names.codes());
    let has_one_each = rows.all(|(&value, &code)| *seen[code].get_or_insert(value) == value);
    let has_enough_rows = column.len() >= LEAST_ROWS_FOR_EACH * seen.len();
    (has_one_each && has_enough_rows)
        .then(|| seen.into_iter().flatten().map(f64::to_bits).collect())
}

/// Whether the values stand one for one with the names.
fn is_code_for(column: ArrayView1<'_, f64>, names: &Categories) -> bool {
    value_of_each(column, names).is_some_and(|values| {
        values.len() > 1 && BTreeSet::from_iter(&values).len() == values.len()
    })
}

/// Whether each class has one value, and some differ: as one-hot columns do, or a coarser label.
fn is_flag_for_a_class(column: ArrayView1<'_, f64>, labels: &Categories) -> bool {
    // A rare class may have one value by luck.
    let is_large = |rows: &usize| *rows >= 2 * LEAST_ROWS_FOR_EACH;
    let Some(values) = value_of_each(column, labels) else { return false };
    let of_large = values.iter().zip(labels.counts()).filter(|(_, rows)| is_large(rows));
    BTreeSet::from_iter(of_large.map(|(value, _)| value)).len() > 1
}

/// Whether it holds whole numbers, each of one class only, and the classes meet with no gap between.
fn is_binned_into(column: ArrayView1<'_, f64>, labels: &Categories) -> bool {
    let mut classes: BTreeMap<i64, usize> = BTreeMap::new();
    for (&value, &class) in column.iter().zip(labels.codes()) {
        if value.fract() != 0.0 || *classes.entry(value as i64).or_insert(class) != class {
            return false;
        }
    }
    let scale = Vec::from_iter(classes);
    let cuts = Vec::from_iter(scale.array_windows().filter(|[low, high]| low.1 != high.1));
    column.len() >= LEAST_ROWS_FOR_EACH * scale.len()
        && (1..labels.names().len()).contains(&cuts.len())
        && cuts.iter().all(|[low, high]| high.0.abs_diff(low.0) == 1)
}

/// The share of a column's variance that lies between the classes.
fn explained(column: ArrayView1<'_, f64>, labels: &Categories) -> f64 {
    let known = || column.iter().zip(labels.codes()).filter(|(value, _)| !value.is_nan());
    let mean = known().map(|(value, _)| value).sum::<f64>() / known().count() as f64;
    let mut sums = vec![0.0; labels.names().len()];
    for (value, &class) in known() {
        sums[class] += value - mean;
    }
    let between: f64 =
        sums.iter().zip(labels.counts()).map(|(sum, rows)| sum * sum / rows as f64).sum();
    between / known().map(|(value, _)| (value - mean).powi(2)).sum::<f64>()
}

/// The class that a column's name holds, and the name's other words.
fn named_class(name: &str, labels: &Categories) -> Option<(usize, Vec<String>)> {
    let keys = |name: &str| Vec::from_iter(words_of(name).iter().map(|word| class_key(word)));
    let words = keys(name);
    for (class, class_name) in labels.names().iter().enumerate() {
        let sought = keys(class_name);
        if let Some(start) = words.windows(sought.len().max(1)).position(|run| run == sought) {
            return Some((class, [&words[..start], &words[start + sought.len()..]].concat()));
        }
    }
    None
}

/// How often a set's largest must be the row's class, if its values are counts, or shares of one whole.
/// Other values, such as the power at each class's frequency, are measurements.
fn least_agreement(values: Array2<f64>) -> Option<f64> {
    if values.iter().all(|&value| value >= 0.0 && value.fract() == 0.0) {
        return Some(LEAST_AGREEMENT_OF_COUNTS);
    }
    // A class that was left out, or the rounding, may take a little of the whole.
    let sums = values.sum_axis(Axis(1));
    let are_shares_of =
        |whole: f64| sums.iter().all(|&sum| (0.8 * whole..=1.02 * whole).contains(&sum));
    (are_shares_of(1.0) || are_shares_of(100.0)).then_some(LEAST_AGREEMENT_OF_SHARES)
}

/// The columns of any set, such as `p_anger` and `p_joy`, whose largest is mostly the row's class.
fn ballot_columns(table: &FeatureTable, labels: &Categories) -> BTreeSet<usize> {
    let mut sets: HashMap<Vec<String>, BTreeMap<usize, usize>> = HashMap::new();
    for (column, name) in table.columns().iter().enumerate() {
        if let Some((class, other_words)) = named_class(name, labels) {
            sets.entry(other_words).or_default().insert(class, column);
        }
    }
    let values = table.values();
    let mut found = BTreeSet::new();
    for columns in sets.values().filter(|columns| columns.len() > 1) {
        let Some(least_agreement) =
            least_agreement(values.select(Axis(1), &Vec::from_iter(columns.values().copied())))
        else {
            continue;
        };
        let mut rows = 0.0;
        let mut wins = 0.0;
        for (row, class) in values.rows().into_iter().zip(labels.codes()) {
            let Some(&own) = columns.get(class) else { continue };
            let others = || columns.values().map(|&column| row[column]);
            rows += 1.0;
            wins += f64::from(others().all(|x| x <= row[own]) && others().any(|x| x < row[own]));
        }
        if wins >= least_agreement * rows {
            found.extend(columns.values());
        }
    }
    found
}
