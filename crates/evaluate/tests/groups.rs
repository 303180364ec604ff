//! A test between groups of people raises few false alarms, and finds a real difference.

use evaluate::{Cv, Extras, PartScores, Provenance, Study};
use learn_core::{Categories, Error, FeatureTable, Fit, Predict, Training, seeded};
use ndarray::{Array2, ArrayView2};
use rand::Rng;

/// Takes a row's first column as its class.
#[derive(Clone, Copy)]
struct Told;

impl Fit for Told {
    type Fitted = Self;

    fn fit(&self, _: &Training) -> Result<Self, Error> {
        Ok(Self)
    }
}

impl Predict for Told {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        Ok(Array2::from_shape_fn((rows.nrows(), 2), |(row, class)| {
            f64::from(rows[[row, 0]] == class as f64)
        }))
    }
}

/// The first group's scores in a study of 16 people, who differ widely in how often they are right.
/// `group` is given a person and a row, and the first group is right more often by the `lead`.
fn first_group(seed: u64, lead: f64, group: fn(usize, usize) -> usize) -> PartScores {
    let mut rng = seeded(seed, 0);
    let mut rows = Vec::new();
    let mut groups = Vec::new();
    for person in 0..16 {
        let skill = rng.gen_range(0.35..0.75);
        for row in 0..24 {
            let is_right = rng.gen_bool(skill + if group(person, row) == 0 { lead } else { 0.0 });
            let told = (row + usize::from(!is_right)) % 2;
            rows.push(([told as f64, rng.r#gen()], (row % 2).to_string(), person.to_string()));
            groups.push(group(person, row).to_string());
        }
    }
    let table = FeatureTable::from_rows(["told", "noise"], rows).unwrap();
    let table = table.with_attribute("group", Categories::new(groups)).unwrap();
    let study = Study::new(table, Provenance::default(), Some(Cv::Subjects(2)), 0).unwrap();
    let extras = Extras { by: vec!["group".into()], ..Extras::default() };
    study.evaluate(&Told, &extras).unwrap().by["group"][0].clone()
}

#[test]
fn groups_between_and_within_people_are_tested_soundly() {
    let between: fn(usize, usize) -> usize = |person, _| person % 2;
    let within: fn(usize, usize) -> usize = |_, row| row / 12;
    for (group, people) in [(between, 8), (within, 16)] {
        let is_significant = |part: &PartScores| part.against_rest.as_ref().unwrap().p_value < 0.05;
        let null = Vec::from_iter((0..100).map(|seed| first_group(seed, 0.0, group)));
        assert!(null.iter().all(|part| part.subjects == Some(people)));
        assert!(null.iter().filter(|part| is_significant(part)).count() <= 8);
        let covers =
            |part: &&PartScores| part.interval.is_some_and(|it| (it.low..it.high).contains(&0.55));
        assert!(null.iter().filter(covers).count() >= 92);
        let found = (0..20).filter(|&seed| is_significant(&first_group(seed, 0.25, group))).count();
        assert!(found >= 14, "{found}");
    }
}
