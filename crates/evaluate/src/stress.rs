//! Scoring the same models on degraded versions of their test rows.

use learn_core::{FeatureTable, Role, choose_class};
use serde::Serialize;

use crate::{Brief, Error, FoldModel, Method, Predictions};

/// The scores of the held-out rows under one kind of degradation.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Stressed {
    /// The degradation's name. The first of a list is `clean`, which is none.
    pub kind: String,
    /// What it does, in a few words.
    pub description: String,
    /// The scores.
    #[serde(flatten)]
    pub brief: Brief,
    /// The mean probability of the class that was chosen, if the labels are classes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    /// The rows that could no longer be measured. They count as wrong, with no confidence, or as a guess of the mean.
    pub unmeasured: usize,
}

/// What was said of one row.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Choice {
    row: usize,
    class: usize,
    /// The probability of that class, or the number that was predicted.
    output: f64,
}

/// A table as it was measured under one stress.
pub(crate) struct Stress {
    kind: String,
    description: String,
    table: FeatureTable,
    /// For each row, whether it could still be measured.
    is_measured: Vec<bool>,
}

impl Stress {
    /// Each stress that `table` was measured under.
    pub(crate) fn all_of(table: &FeatureTable) -> Result<Vec<Self>, Error> {
        let mut stresses = Vec::new();
        for version in table.degraded() {
            let Role::Stress { kind, description } = version.role.clone() else { continue };
            let is_measured = (0..table.ids().len()).map(|row| version.has(row)).collect();
            let table = table.clone_with_values(version.values.clone())?;
            stresses.push(Self { kind, description, table, is_measured });
        }
        Ok(stresses)
    }

    /// What a fold's model chooses for those of its `test` rows that could be measured.
    pub(crate) fn choices<M: Method>(
        &self,
        method: &M,
        model: &M::Model,
        test: &[usize],
    ) -> Result<Vec<Choice>, learn_core::Error> {
        let measured = Vec::from_iter(test.iter().copied().filter(|&row| self.is_measured[row]));
        if measured.is_empty() {
            return Ok(Vec::new());
        }
        let opinion = method.answer(model, &self.table, &measured)?.opinion;
        let mut choices = Vec::new();
        for (&row, probabilities) in opinion.rows.iter().zip(opinion.probabilities.rows()) {
            let class = if self.table.numbers().is_some() {
                0
            } else {
                choose_class(probabilities, model.threshold())
            };
            choices.push(Choice { row, class, output: probabilities[class] });
        }
        Ok(choices)
    }
}

/// The clean scores and then each stress's, from each fold's [choices](Stress::choices). It is empty if the table
/// has no stress.
pub(crate) fn scores(
    table: &FeatureTable,
    stresses: &[Stress],
    clean: &Predictions,
    folds: &[Vec<Vec<Choice>>],
) -> Result<Vec<Stressed>, Error> {
    let score = |kind: &str, description: &str, choices: &[Choice]| {
        let count = clean.rows.len();
        let outputs = choices.iter().fold(0.0, |sum, choice| sum + choice.output);
        Ok(Stressed {
            kind: kind.into(),
            description: description.into(),
            brief: brief(table, clean, choices)?,
            confidence: clean.numbers.is_none().then_some(outputs / count as f64),
            unmeasured: count - choices.len(),
        })
    };
    if stresses.is_empty() {
        return Ok(Vec::new());
    }
    let as_recorded = |index: usize| {
        let class = if clean.numbers.is_some() { 0 } else { clean.predicted[index] };
        Choice { row: clean.rows[index], class, output: clean.probabilities[[index, class]] }
    };
    let mut all = vec![score(
        "clean",
        "As recorded",
        &Vec::from_iter((0..clean.rows.len()).map(as_recorded)),
    )];
    for (position, Stress { kind, description, .. }) in stresses.iter().enumerate() {
        let choices = Vec::from_iter(folds.iter().flat_map(|fold| &fold[position]).copied());
        all.push(score(kind, description, &choices));
    }
    all.into_iter().collect()
}

/// The scores of the rows that were tested `clean`, of which only some have `choices`.
fn brief(table: &FeatureTable, clean: &Predictions, choices: &[Choice]) -> Result<Brief, Error> {
    if let Some(numbers) = &clean.numbers {
        let mut pairs = Vec::from_iter(numbers.iter().map(|row| (row.truth, row.guess)));
        for choice in choices {
            pairs[clean.rows.binary_search(&choice.row).map_err(|_| Error::Unpaired)?].1 =
                choice.output;
        }
        return Ok(Brief::of_numbers(pairs));
    }
    let labels = crate::complete_labels(table)?;
    let mut class_sizes = vec![0.0; labels.names().len()];
    for &class in &clean.truth {
        class_sizes[class] += 1.0;
    }
    let mut right = vec![0.0; class_sizes.len()];
    for choice in choices.iter().filter(|choice| choice.class == labels.codes()[choice.row]) {
        right[choice.class] += 1.0;
    }
    let tested = right.iter().zip(&class_sizes).filter(|(_, size)| **size > 0.0);
    let recalls = Vec::from_iter(tested.map(|(right, size)| right / size));
    Ok(Brief::of_classes(
        recalls.iter().sum::<f64>() / recalls.len() as f64,
        right.iter().sum::<f64>() / clean.rows.len() as f64,
    ))
}
