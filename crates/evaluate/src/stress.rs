//! Scoring the same models on degraded versions of their test rows.

use learn_core::{Degraded, FeatureTable, Predict, Role, matrix};
use serde::Serialize;

use crate::cross_validation::FittedFold;
use crate::{Error, Predictions};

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
pub(crate) struct Answer {
    row: usize,
    class: usize,
    confidence: f64,
}

/// The versions of a table that are for a stress test, each with its kind and description.
fn stresses(table: &FeatureTable) -> impl Iterator<Item = (&Degraded, &str, &str)> {
    table.degraded().iter().filter_map(|version| match &version.role {
        Role::Stress { kind, description } => Some((version, &**kind, &**description)),
        Role::Training(_) => None,
    })
}

/// For each stress, what a fold's model says of those of its test rows that could be measured under it.
pub(crate) fn answers(
    table: &FeatureTable,
    fold: &FittedFold<'_, impl Predict>,
) -> Result<Vec<Vec<Answer>>, learn_core::Error> {
    let mut all = Vec::new();
    for (version, ..) in stresses(table) {
        let measured = Vec::from_iter(fold.test.iter().copied().filter(|&row| version.has(row)));
        let mut answers = Vec::new();
        if !measured.is_empty() {
            let probabilities = fold.probabilities(version.values.view(), &measured)?;
            for (&row, own) in measured.iter().zip(probabilities.rows()) {
                let class = matrix::argmax(own.iter().copied());
                answers.push(Answer { row, class, confidence: own[class] });
            }
        }
        all.push(answers);
    }
    Ok(all)
}

/// The clean scores and then each stress's, from each fold's [`answers`]. It is empty if the table
/// has no stress.
pub(crate) fn scores(
    table: &FeatureTable,
    clean: &Predictions,
    folds: &[Vec<Vec<Answer>>],
) -> Result<Vec<Stressed>, Error> {
    let labels = crate::complete_labels(table)?;
    let mut class_sizes = vec![0.0; labels.names().len()];
    for &class in &clean.truth {
        class_sizes[class] += 1.0;
    }
    let tested_classes = class_sizes.iter().filter(|&&size| size > 0.0).count() as f64;
    let count = clean.rows.len();
    let score = |kind: &str, description: &str, answers: &[Answer]| {
        let mut right = vec![0.0; class_sizes.len()];
        for answer in answers.iter().filter(|own| own.class == labels.codes()[own.row]) {
            right[answer.class] += 1.0;
        }
        let tested = right.iter().zip(&class_sizes).filter(|(_, size)| **size > 0.0);
        let recalls: f64 = tested.map(|(right, size)| right / size).sum();
        Stressed {
            kind: kind.into(),
            description: description.into(),
            uar: recalls / tested_classes,
            accuracy: right.iter().sum::<f64>() / count as f64,
            confidence: answers.iter().fold(0.0, |sum, own| sum + own.confidence) / count as f64,
            unmeasured: count - answers.len(),
        }
    };

    let mut all = Vec::new();
    for (position, (_, kind, description)) in stresses(table).enumerate() {
        let answers = Vec::from_iter(folds.iter().flat_map(|fold| &fold[position]).copied());
        all.push(score(kind, description, &answers));
    }
    if !all.is_empty() {
        let answer = |index: usize| Answer {
            row: clean.rows[index],
            class: clean.predicted[index],
            confidence: clean.confidence(index),
        };
        all.insert(0, score("clean", "As recorded", &Vec::from_iter((0..count).map(answer))));
    }
    Ok(all)
}
