//! Which of each held-out person's rows are adapted on, and which are scored.

use std::collections::{BTreeMap, BTreeSet};

use evaluate::{Cv, Error, Splits, complete_labels, sessions_of};
use learn_core::{Categories, FeatureTable, seeded};
use rand::seq::SliceRandom;

/// The number of recordings that are adapted on, where each holds one class.
const CLIPS: usize = 16;
const BASELINE_CLIPS: usize = 3;
const TRIALS: usize = 20;

/// What each held-out person's model is adapted on.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Adapting {
    /// This many of their recordings, and at most half. If unset, it is their first, or 16 drawn at
    /// random if most recordings hold one class. Of a lone recording, it is the first half. Of [trials](evaluate::Extras::are_trials), it is
    /// the first so many of each session, or 20. With numbers as labels, it is always their earliest.
    pub recordings: Option<usize>,
    /// Whether those recordings' labels are used too.
    pub uses_labels: bool,
    /// If set, only rows of this class are adapted on, as a [baseline](crate::Known::Baseline). Of clips,
    /// those are three unless `recordings` says.
    pub baseline: Option<String>,
}

/// One person's rows, or one session's.
pub(super) struct Person {
    pub(super) name: String,
    /// The rows that their model is adapted on.
    pub(super) known: Vec<usize>,
    pub(super) scored: Vec<usize>,
}

impl Adapting {
    /// The position of any baseline's class among `labels`.
    pub(super) fn baseline_among(&self, labels: &Categories) -> Result<Option<usize>, Error> {
        Ok(self.baseline.as_ref().map(|class| labels.position_of_class(class)).transpose()?)
    }

    /// Divides the rows of each person. With trials, or where sessions are held out, it is those of each session.
    pub(super) fn divide(
        &self,
        table: &FeatureTable,
        splits: &Splits,
        are_trials: bool,
    ) -> Result<Vec<Person>, Error> {
        let units = if are_trials || *splits.cv() == Cv::Sessions {
            sessions_of(table)
        } else {
            table.subjects().ok_or_else(|| Error::NoSubjects("adaptation".into()))?.clone()
        };
        splits.check_holds_out(&units, "adaptation")?;
        if self.baseline.is_some() {
            table.task().check_has_classes("a baseline")?;
        }
        let baseline = self.baseline_among(complete_labels(table)?)?;
        let labels = complete_labels(table)?.codes();
        // Copies of a recording stay with it.
        let recordings = table.distinct_recordings();
        let own_recordings = table.recordings();
        let classes_in_recordings =
            BTreeSet::from_iter(own_recordings.codes().iter().zip(labels)).len();
        let are_clips = !are_trials && 2 * classes_in_recordings < 3 * own_recordings.names().len();
        let mut by_person: BTreeMap<&str, BTreeMap<usize, Vec<usize>>> = BTreeMap::new();
        for (row, name) in units.rows().enumerate() {
            by_person.entry(name).or_default().entry(recordings[row]).or_default().push(row);
        }

        // A person's course can be followed only from its start.
        let times = table.numbers().map(|_| table.times_for_courses().1);
        let mut people = Vec::new();
        for name in units.names() {
            let mut of_person =
                Vec::from_iter(by_person.remove(&**name).unwrap_or_default().into_values());
            of_person.sort();
            if let Some(times) = &times {
                of_person.sort_by(|a, b| times[a[0]].total_cmp(&times[b[0]]));
            } else if are_clips {
                of_person.shuffle(&mut seeded(splits.seed(), people.len() as u64));
            }
            let mut count = self.recordings.unwrap_or(if are_clips { CLIPS } else { 1 });
            if let (Some(class), true) = (baseline, are_clips) {
                let is_other = |rows: &Vec<usize>| labels[rows[0]] != class;
                of_person.sort_by_key(is_other);
                // One clip of the class is left to be scored.
                let spare = of_person.partition_point(|rows| !is_other(rows)).saturating_sub(1);
                count = self.recordings.unwrap_or(BASELINE_CLIPS).min(spare);
            }
            let (mut known, scored) = match &of_person[..] {
                _ if are_trials => {
                    let rows = of_person.concat();
                    first_and_later(
                        table,
                        &rows,
                        self.recordings.unwrap_or(TRIALS).min(rows.len() / 2),
                    )
                }
                [only] if table.spans()[only[0]].is_some() => {
                    first_and_later(table, only, only.len() / 2)
                }
                _ => {
                    let (known, scored) = of_person.split_at(count.min(of_person.len() / 2));
                    (known.concat(), scored.concat())
                }
            };
            known.retain(|&row| baseline.is_none_or(|class| labels[row] == class));
            people.push(Person { name: name.clone(), known, scored });
        }
        Ok(people)
    }
}

/// The first `count` rows, and those of the rest that share no time with them.
fn first_and_later(table: &FeatureTable, rows: &[usize], count: usize) -> (Vec<usize>, Vec<usize>) {
    let (first, rest) = rows.split_at(count);
    let recordings = table.recordings().codes();
    let mut ends = BTreeMap::new();
    for &row in first {
        let end = ends.entry(recordings[row]).or_insert(0.0);
        *end = table.spans()[row].as_ref().map_or(f64::INFINITY, |span| span.end).max(*end);
    }
    let originals = table.originals();
    let known = BTreeSet::from_iter(first.iter().map(|&row| originals[row]));
    let is_later = |&row: &usize| {
        let start = table.spans()[row].as_ref().map_or(0.0, |span| span.start);
        ends.get(&recordings[row]).is_none_or(|end| start >= end - 1e-6)
            && !known.contains(&originals[row])
    };
    let later = Vec::from_iter(rest.iter().copied().filter(is_later));
    if later.is_empty() { (Vec::new(), rows.to_vec()) } else { (first.to_vec(), later) }
}
