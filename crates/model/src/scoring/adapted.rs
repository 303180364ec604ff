//! Adapting on some of each held-out person's rows, and scoring the rest.

use std::collections::BTreeSet;

use evaluate::{
    Answer, Comparison, Evaluation, Extras, Method, Rival, Score, StandIn, Study, TrainingRows,
};
use learn_core::{Categories, Code, Error, FeatureTable, Finding, Task, list};
use serde::Serialize;

use super::division::{Adapting, Person};
use super::source::Source;
use crate::margin::Margin;
use crate::{Known, Learner, Trained};

const SPANNED_NONE: &str = "their rows did not span the classes or fit an armband's order";

/// What adaptation did.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Adaptation {
    /// The score on the same rows with no adaptation.
    #[serde(flatten, serialize_with = "as_unadapted")]
    pub unadapted: Score,
    /// How far the adapted score is above that.
    pub gain: Option<Comparison>,
    /// Whether labels were adapted on.
    pub uses_labels: bool,
    /// The only class that was adapted on, if it was a baseline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<String>,
    /// The number of rows that were adapted on, and so not scored.
    pub rows_adapted_on: usize,
    /// The people whose model stayed as it was. They are scored like the rest.
    pub unchanged: Vec<String>,
}

fn as_unadapted<S: serde::Serializer>(score: &Score, serializer: S) -> Result<S::Ok, S::Error> {
    score.serialize_between(["unadapted_", ""], serializer)
}

/// A source whose models are adapted to each person whom they are asked about.
pub(super) struct AdaptedSource<'a> {
    source: Source<'a>,
    adapting: Adapting,

    people: Vec<Person>,
    /// The mean of all labels and how people differ from it, if it adapts on their numbers.
    guessing: Option<(f64, Margin)>,
}

impl<'a> AdaptedSource<'a> {
    pub(super) fn new(
        source: Source<'a>,
        adapting: Adapting,
        study: &Study,
        extras: &Extras,
    ) -> Result<Self, evaluate::Error> {
        let people = adapting.divide(study.table(), study.splits(), extras.are_trials)?;
        let mut guessing = None;
        if study.table().task() == Task::Numbers && adapting.uses_labels {
            guessing = Some(Margin::of_guessing(&TrainingRows::of(study.table(), 0)?.training));
        }
        Ok(Self { source, adapting, people, guessing })
    }

    /// The evaluation's rivals are then the modalities alone, as with no adaptation.
    pub(super) fn evaluate(
        &self,
        study: &Study,
        extras: &Extras,
    ) -> Result<(Evaluation, Adaptation), evaluate::Error> {
        // Importance shuffles single rows, which have no person to be adapted to.
        let mut evaluation =
            study.evaluate(self, &Extras { importance: false, ..extras.clone() })?;
        let Rival { brief, gain, predictions: unadapted, .. } =
            evaluation.rivals.pop().ok_or(evaluate::Error::Unpaired)?;
        let adapted = &evaluation.predictions;

        let mut tested_people = 0;
        let mut rows_adapted_on = 0;
        let mut unchanged = Vec::new();
        for person in &self.people {
            let positions =
                person.scored.iter().filter_map(|row| adapted.rows.binary_search(row).ok());
            let positions = Vec::from_iter(positions);
            if positions.is_empty() {
                continue;
            }
            tested_people += 1;
            rows_adapted_on += person.known.len();
            if positions
                .iter()
                .all(|&at| adapted.probabilities.row(at) == unadapted.probabilities.row(at))
            {
                unchanged.push(person.name.clone());
            }
        }
        unchanged.sort();
        let Adapting { uses_labels, baseline, .. } = self.adapting.clone();
        let adaptation = Adaptation {
            unadapted: brief.score,
            gain,
            uses_labels,
            baseline,
            rows_adapted_on,
            unchanged,
        };
        evaluation.add_findings([adaptation.notice(tested_people)]);
        Ok((evaluation, adaptation))
    }
}

impl Method for AdaptedSource<'_> {
    type Model = Trained;
    type Simple = Learner;

    fn check_table(&self, table: &FeatureTable) -> Result<(), Error> {
        self.source.check_table(table)
    }

    fn fit_fold(&self, rows: &TrainingRows) -> Result<Trained, Error> {
        self.source.fit_fold(rows)
    }

    fn saved(&self) -> Option<&Trained> {
        self.source.saved()
    }

    /// The unadapted model is the last rival.
    fn answer(
        &self,
        model: &Trained,
        table: &FeatureTable,
        rows: &[usize],
    ) -> Result<Answer, Error> {
        let labels = table.labels().map_or(&[][..], Categories::codes);
        let tested = BTreeSet::from_iter(rows.iter().copied());
        let among_tested = |rows: &[usize]| {
            Vec::from_iter(rows.iter().copied().filter(|row| tested.contains(row)))
        };

        let mut answers = Answer::default();
        for person in &self.people {
            let known = among_tested(&person.known);
            let scored = among_tested(&person.scored);
            if scored.is_empty() {
                continue;
            }
            let label = |&row: &usize| self.adapting.uses_labels.then(|| labels[row]);
            let told = match (&self.adapting.baseline, table.numbers()) {
                (Some(class), _) => Known::baseline(class, &model.classes)?,
                (None, Some(numbers)) if self.adapting.uses_labels => {
                    Known::Numbers(known.iter().map(|&row| numbers[row]).collect())
                }
                (None, Some(_)) => Known::Numbers(vec![f64::NAN; known.len()]),
                (None, None) => Known::Labels(known.iter().map(label).collect()),
            };
            let personal = model.adapted(&table.select_rows(&known), &told)?.model;
            let mut answer = self.source.answer(&personal, table, &scored)?;
            answer
                .rivals
                .push(("unadapted".into(), self.source.answer(model, table, &scored)?.opinion));
            if let (Some((mean, margin)), Known::Numbers(numbers)) = (self.guessing, &told)
                && !numbers.is_empty()
            {
                let guess = mean
                    + margin
                        .shift_for(&Vec::from_iter(numbers.iter().map(|number| number - mean)))
                        .offset;
                answer.guesses = scored.iter().map(|&row| (row, guess)).collect();
            }
            answers.append(answer)?;
        }
        Ok(answers)
    }

    fn stand_ins(&self) -> Vec<StandIn<'_, Learner>> {
        let stand_ins = self.source.stand_ins().into_iter();
        stand_ins.map(|stand_in| StandIn { is_exact: false, ..stand_in }).collect()
    }

    fn smooths(&self) -> bool {
        self.source.smooths()
    }
}

impl Adaptation {
    fn notice(&self, people: usize) -> Finding {
        let (manner, mut lack) = match &self.baseline {
            Some(class) => (format!("all of them {class}"), "they had no such row to spare"),
            None if self.uses_labels => ("with their labels".into(), SPANNED_NONE),
            None => ("without their labels".into(), SPANNED_NONE),
        };
        if self.unadapted.task == Task::Numbers {
            lack = "their numbers were not used, which a model of numbers needs";
        }
        let mut message = format!(
            "For each held-out person or session, the model was adapted on {:.0} rows on average, {manner}, \
             and the rest were scored. Expect this score only after adapting on as many rows from each new one.",
            self.rows_adapted_on as f64 / people.max(1) as f64,
        );
        if self.unadapted.task == Task::Numbers && self.uses_labels {
            message += " Guessing the mean was given the same labels, so read what the model adds to that.";
        }
        if !self.unchanged.is_empty() {
            message += &format!(
                " For {} of {people} it stayed as it was ({}): either {lack}, or the training people were \
                 too few or gained nothing by it.",
                self.unchanged.len(),
                list(&self.unchanged)
            );
        }
        Finding::new(Code::Adapted, message)
    }
}
