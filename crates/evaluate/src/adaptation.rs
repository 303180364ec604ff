//! Adapting on some of each held-out person's rows, and scoring the rest.

use std::collections::{BTreeMap, BTreeSet};

use learn_core::{Code, FeatureTable, Opinion, list, seeded};
use ndarray::Axis;
use rand::seq::SliceRandom;
use serde::Serialize;

use crate::{Comparison, Error, Evaluation, Finding, Method, Splits, complete_labels, uncertainty};

/// The number of recordings that are adapted on, where each holds one class.
const CLIPS: usize = 16;

/// What each held-out person's model is adapted on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Adapting {
    /// This many of their recordings, and at most half. If unset, it is their first, or 16 drawn at
    /// random if most recordings hold one class. Of a lone recording, it is the first half.
    pub recordings: Option<usize>,
    /// Whether those recordings' labels are used too.
    pub uses_labels: bool,
}

/// What adaptation did. An [`Evaluation`] that has this is of the adapted models.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Adaptation {
    /// The UAR on the same rows with no adaptation.
    pub unadapted_uar: f64,
    /// How far the adapted UAR is above that.
    pub gain: Option<Comparison>,
    /// Whether labels were adapted on.
    pub uses_labels: bool,
    /// The number of rows that were adapted on, and so not scored.
    pub rows_adapted_on: usize,
    /// The people whose model stayed as it was. They are scored like the rest.
    pub unchanged: Vec<String>,
}

/// One person's rows.
struct Person {
    name: String,
    known: Vec<usize>,
    scored: Vec<usize>,
}

/// Every person's rows, divided.
pub(crate) struct Division<'a> {
    table: &'a FeatureTable,
    adapting: Adapting,
    /// By the subjects' codes.
    people: Vec<Person>,
}

/// What was said of one person's scored rows.
pub(crate) struct Personal {
    person: usize,
    opinion: Opinion,
    is_adapted: bool,
}

impl Adapting {
    /// Fails unless each tested person is held out whole.
    pub fn check(table: &FeatureTable, splits: &Splits) -> Result<(), Error> {
        let subjects = table.subjects().ok_or_else(|| Error::NoSubjects("adaptation".into()))?;
        for fold in (0..splits.count()).map(|index| splits.fold(index)) {
            let trained_on =
                BTreeSet::from_iter(fold.train.iter().map(|&row| subjects.codes()[row]));
            if fold.test.iter().any(|&row| trained_on.contains(&subjects.codes()[row])) {
                return Err(Error::NoNewPeople(splits.cv().to_string()));
            }
        }
        Ok(())
    }

    pub(crate) fn divide<'a>(
        self,
        table: &'a FeatureTable,
        splits: &Splits,
    ) -> Result<Division<'a>, Error> {
        Self::check(table, splits)?;
        let labels = complete_labels(table)?.codes();
        // Copies of a recording stay with it.
        let recordings = table.distinct_recordings();
        let own_recordings = table.recordings();
        let classes_in_recordings =
            BTreeSet::from_iter(own_recordings.codes().iter().zip(labels)).len();
        let are_clips = 2 * classes_in_recordings < 3 * own_recordings.names().len();
        let mut by_person: BTreeMap<&str, BTreeMap<usize, Vec<usize>>> = BTreeMap::new();
        for (row, name) in table.or_unknown(table.subjects()).into_iter().enumerate() {
            by_person.entry(name).or_default().entry(recordings[row]).or_default().push(row);
        }

        let mut people = Vec::new();
        for name in table.subjects().into_iter().flat_map(|own| own.names()) {
            let mut own =
                Vec::from_iter(by_person.remove(&**name).unwrap_or_default().into_values());
            own.sort();
            if are_clips {
                own.shuffle(&mut seeded(splits.seed(), people.len() as u64));
            }
            let wanted = self.recordings.unwrap_or(if are_clips { CLIPS } else { 1 });
            let (known, scored) = match &own[..] {
                [only] => halves(table, only),
                _ => {
                    let (known, scored) = own.split_at(wanted.min(own.len() / 2));
                    (known.concat(), scored.concat())
                }
            };
            people.push(Person { name: name.clone(), known, scored });
        }
        Ok(Division { table, adapting: self, people })
    }
}

/// The first half of one recording's windows, and those of the rest that share no time with them.
fn halves(table: &FeatureTable, rows: &[usize]) -> (Vec<usize>, Vec<usize>) {
    let spans = table.spans();
    let (first, rest) = rows.split_at(rows.len() / 2);
    let ends = first.iter().filter_map(|&row| spans[row].as_ref()).map(|span| span.end);
    let end = ends.fold(0.0, f64::max);
    let is_later = |&row: &usize| spans[row].as_ref().is_some_and(|span| span.start >= end - 1e-6);
    let later = Vec::from_iter(rest.iter().copied().filter(is_later));
    if later.is_empty() { (Vec::new(), rows.to_vec()) } else { (first.to_vec(), later) }
}

impl Division<'_> {
    /// Adapts `fitted` to each person among a fold's `test` rows.
    pub(crate) fn answers<L: Method>(
        &self,
        method: &L,
        fitted: &L::Fitted,
        test: &[usize],
    ) -> Result<Vec<Personal>, learn_core::Error> {
        use learn_core::Predict;
        let values = self.table.values();
        let codes = |names: Option<_>| names.map_or(&[][..], learn_core::Categories::codes);
        let subjects = codes(self.table.subjects());
        let labels = codes(self.table.labels());
        let tested = BTreeSet::from_iter(test.iter().copied());
        let mut all = Vec::new();
        for person in BTreeSet::from_iter(test.iter().map(|&row| subjects[row])) {
            let [known, rows] = [&self.people[person].known, &self.people[person].scored]
                .map(|own| Vec::from_iter(own.iter().copied().filter(|row| tested.contains(row))));
            if rows.is_empty() {
                continue;
            }
            let told = Vec::from_iter(
                known.iter().map(|&row| self.adapting.uses_labels.then(|| labels[row])),
            );
            let scored = values.select(Axis(0), &rows);
            let adapted = method.adapted(
                fitted,
                values.select(Axis(0), &known).view(),
                &told,
                scored.view(),
            )?;
            let is_adapted = adapted.is_some();
            let probabilities = adapted.map_or_else(|| fitted.probabilities(scored.view()), Ok)?;
            all.push(Personal { person, opinion: Opinion { rows, probabilities }, is_adapted });
        }
        Ok(all)
    }

    /// The evaluation of the adapted models, from their `answers` and that of the `unadapted` ones.
    pub(crate) fn evaluation(
        &self,
        splits: &Splits,
        unadapted: &Evaluation,
        answers: &[Personal],
    ) -> Result<Evaluation, Error> {
        let classes = &unadapted.scores.classes;
        let [before, after] =
            unadapted.predictions.beside(answers.iter().map(|own| &own.opinion))?;
        let unchanged = answers.iter().filter(|own| !own.is_adapted);
        let unchanged =
            BTreeSet::from_iter(unchanged.map(|own| self.people[own.person].name.clone()));
        let adaptation = Adaptation {
            unadapted_uar: before.scores(classes)?.uar,
            gain: uncertainty::paired(self.table, &after, &before, splits.seed()),
            uses_labels: self.adapting.uses_labels,
            rows_adapted_on: answers.iter().map(|own| self.people[own.person].known.len()).sum(),
            unchanged: unchanged.into_iter().collect(),
        };
        let mut evaluation = Evaluation::of(self.table, splits, classes, after)?;
        evaluation.add_findings([adaptation.notice(answers.len())]);
        evaluation.adaptation = Some(adaptation);
        Ok(evaluation)
    }
}

impl Adaptation {
    fn notice(&self, people: usize) -> Finding {
        let mut message = format!(
            "Each held-out person's model was adapted on {:.0} of their rows on average, {} their \
             labels, and the rest were scored. The score holds only where a new person first gives as much.",
            self.rows_adapted_on as f64 / people.max(1) as f64,
            if self.uses_labels { "with" } else { "without" },
        );
        if !self.unchanged.is_empty() {
            message += &format!(
                " For {} of {people} it stayed as it was ({}): either their rows did not span the \
                 classes, or the training people were too few or gained nothing by it.",
                self.unchanged.len(),
                list(&self.unchanged)
            );
        }
        Finding::new(Code::Adapted, message)
    }
}
