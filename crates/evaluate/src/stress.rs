//! Scoring the same models on degraded versions of their test rows.

use learn_core::{FeatureTable, Role, choose_class};
use serde::Serialize;

use crate::{Error, FoldModel, Method, Predictions};

/// The scores of the held-out rows under one kind of degradation.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Stressed {
    /// The degradation's name. The first of a list is `clean`, which is none.
    pub kind: String,
    /// What it does, in a few words.
    pub description: String,
    /// The mean of the classes' recalls.
    pub uar: f64,
    /// The share of rows that are right.
    pub accuracy: f64,
    /// The mean probability of the class that was chosen.
    pub confidence: f64,
    /// The rows that could no longer be measured. They count as wrong, with no confidence.
    pub unmeasured: usize,
}

/// What was said of one row.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Choice {
    row: usize,
    class: usize,
    confidence: f64,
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
            let class = choose_class(probabilities, model.threshold());
            choices.push(Choice { row, class, confidence: probabilities[class] });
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
    let labels = crate::complete_labels(table)?;
    let mut class_sizes = vec![0.0; labels.names().len()];
    for &class in &clean.truth {
        class_sizes[class] += 1.0;
    }
    let tested_classes = class_sizes.iter().filter(|&&size| size > 0.0).count() as f64;
    let count = clean.rows.len();
    let score = |kind: &str, description: &str, answers: &[Choice]| {
        let mut right = vec![0.0; class_sizes.len()];
        for answer in answers.iter().filter(|answer| answer.class == labels.codes()[answer.row]) {
            right[answer.class] += 1.0;
        }
        let tested = right.iter().zip(&class_sizes).filter(|(_, size)| **size > 0.0);
        let recalls: f64 = tested.map(|(right, size)| right / size).sum();
        Stressed {
            kind: kind.into(),
            description: description.into(),
            uar: recalls / tested_classes,
            accuracy: right.iter().sum::<f64>() / count as f64,
            confidence: answers.iter().fold(0.0, |sum, answer| sum + answer.confidence)
                / count as f64,
            unmeasured: count - answers.len(),
        }
    };

    let mut all = Vec::new();
    for (position, Stress { kind, description, .. }) in stresses.iter().enumerate() {
        let answers = Vec::from_iter(folds.iter().flat_map(|fold| &fold[position]).copied());
        all.push(score(kind, description, &answers));
    }
    if !all.is_empty() {
        let answer = |index: usize| Choice {
            row: clean.rows[index],
            class: clean.predicted[index],
            confidence: clean.confidence(index),
        };
        all.insert(0, score("clean", "As recorded", &Vec::from_iter((0..count).map(answer))));
    }
    Ok(all)
}
