//! Models of numbers on simulated studies, where the truth is known.

use model::classify::{Classifier, Ridge};
use model::evaluate::{Cv, Splits, cross_validate};
use model::learn_core::ndarray::Array1;
use model::learn_core::{Estimate, FeatureTable, Predict, seeded};
use model::{Blueprint, Fusing, Known, Learner, Trained};
use rand::Rng;
use rand_distr::StandardNormal;

/// The label is the sum of two features, of an offset for each person, and of noise.
#[derive(Clone, Copy, Debug)]
struct Design {
    people: usize,
    rows_of_each: usize,
    offset: f64,
    noise: f64,
}

const USUAL: Design = Design { people: 20, rows_of_each: 10, offset: 0.7, noise: 0.7 };

impl Design {
    fn table(self, seed: u64) -> FeatureTable {
        let mut rng = seeded(seed, 7);
        let mut normal = || rng.sample::<f64, _>(StandardNormal);
        let mut rows = Vec::new();
        let mut numbers = Vec::new();
        for person in 0..self.people {
            let offset = self.offset * normal();
            let traits = [(); 4].map(|()| 0.6 * normal());
            for _ in 0..self.rows_of_each {
                let values = traits.map(|of_person| of_person + 0.8 * normal());
                numbers.push(10.0 + values[0] + values[2] + offset + self.noise * normal());
                rows.push((values, "", person.to_string()));
            }
        }
        FeatureTable::from_rows(["a:x", "a:y", "b:x", "b:y"], rows)
            .unwrap()
            .with_numbers(numbers)
            .unwrap()
    }

    fn others(self, seed: u64) -> FeatureTable {
        Self { people: 100, rows_of_each: 3, ..self }.table(seed + 1_000_000)
    }
}

fn ridge() -> Blueprint {
    Learner { steps: Vec::new(), classifier: Classifier::Ridge(Ridge { alpha: Some(1.0) }) }.into()
}

fn fused(fusing: Fusing) -> Blueprint {
    let branch = ridge().branches.remove(0).1;
    Blueprint {
        branches: vec![("a".into(), branch.clone()), ("b".into(), branch)],
        fusing,
        ..ridge()
    }
}

fn estimates(model: &Trained, table: &FeatureTable) -> Vec<Estimate> {
    model.decide(table).unwrap().rows.iter().map(|row| row.estimate.unwrap()).collect()
}

fn coverage(model: &Trained, table: &FeatureTable) -> f64 {
    let rows = estimates(model, table).into_iter().zip(table.numbers().unwrap());
    rows.filter(|(estimate, truth)| (estimate.low..=estimate.high).contains(truth)).count() as f64
        / table.ids().len() as f64
}

fn error(model: &Trained, table: &FeatureTable) -> f64 {
    let errors = Array1::from(model.values(table.values()).unwrap())
        - Array1::from(table.numbers().unwrap().to_vec());
    errors.pow2().mean().unwrap().sqrt()
}

#[test]
fn intervals_hold_nine_tenths_of_new_peoples_rows_over_200_studies() {
    let designs = [
        USUAL,
        Design { people: 8, ..USUAL },
        Design { people: 12, offset: 1.5, noise: 0.2, ..USUAL },
        Design { people: 10, offset: 0.0, ..USUAL },
        Design { people: 40, rows_of_each: 1, ..USUAL },
    ];
    let cases = designs
        .map(|design| (design, ridge()))
        .into_iter()
        .chain([(USUAL, fused(Fusing::Product))]);
    for (design, blueprint) in cases {
        let of_study = |seed| {
            coverage(&blueprint.train(&design.table(seed), seed).unwrap(), &design.others(seed))
        };
        let mean = (0..200).map(of_study).sum::<f64>() / 200.0;
        println!("{design:?}: {mean:.3}");
        assert!((0.85..0.95).contains(&mean), "{design:?}: {mean}");
    }
}

#[test]
fn the_scores_intervals_hold_what_such_studies_give_on_average() {
    let learner = Ridge { alpha: Some(1.0) };
    for design in [USUAL, Design { people: 10, offset: 1.5, ..USUAL }] {
        let study = |seed| {
            let table = design.table(seed);
            cross_validate(
                &table,
                &Splits::new(&table, Some(Cv::Subjects(5)), seed).unwrap(),
                &learner,
            )
            .unwrap()
            .numbers
            .unwrap()
        };
        let studies = Vec::from_iter((0..200).map(study));
        let pairs = |scores: &model::evaluate::NumberScores| {
            let (values, intervals) =
                (scores.measures, scores.intervals.as_ref().unwrap().measures);
            [
                (values.ccc, intervals.ccc),
                (values.pearson, intervals.pearson),
                (values.mae, intervals.mae),
                (values.rmse, intervals.rmse),
                (values.r2, intervals.r2),
            ]
        };
        for score in 0..5 {
            let mean = studies.iter().map(|study| pairs(study)[score].0).sum::<f64>() / 200.0;
            let held = studies
                .iter()
                .map(|study| pairs(study)[score].1)
                .filter(|interval| (interval.low..=interval.high).contains(&mean))
                .count();
            println!("{design:?}, score {score}: {held}");
            assert!((184..200).contains(&held), "{design:?}, score {score}: {held} of 200");
        }
    }
}

#[test]
fn an_unfamiliar_row_has_a_wider_interval() {
    let model = ridge().train(&USUAL.table(0), 0).unwrap();
    let rows = [0.0, 30.0].map(|value| ([value, -value, value, 0.0], "", ""));
    let decisions =
        model.decide(&FeatureTable::from_rows(model.columns.clone(), rows).unwrap()).unwrap().rows;
    let [usual, far] = [0, 1].map(|row| decisions[row].estimate.unwrap().reach());
    assert!(decisions[1].unfamiliar && far > 2.0 * usual, "{usual} {far}");
}

#[test]
fn every_fusion_finds_what_each_modality_knows_half_of() {
    let design = Design { people: 60, offset: 0.2, noise: 0.2, ..USUAL };
    for fusing in [Fusing::Product, Fusing::Stacking, Fusing::Concatenation] {
        let model = fused(fusing).train(&design.table(0), 0).unwrap();
        let others = design.others(0);
        // Either alone errs by 1.04, and both by 0.28 at best.
        assert!(error(&model, &others) < 0.6, "{fusing:?}: {}", error(&model, &others));

        let mut values = others.values().to_owned();
        values.columns_mut().into_iter().skip(2).for_each(|mut column| column.fill(f64::NAN));
        let lacking = others.with_values(values).unwrap();
        assert!(
            error(&model, &lacking) < 1.2 && coverage(&model, &lacking) > 0.85,
            "{fusing:?}: {}",
            coverage(&model, &lacking)
        );
    }
}

#[test]
fn intervals_hold_where_one_of_several_like_modalities_is_lacking() {
    let study = |seed: u64, present: usize| {
        let mut rng = seeded(seed, 0);
        let mut normal = || rng.sample::<f64, _>(StandardNormal);
        let causes = Vec::from_iter((0..600).map(|_| 2.0 * normal()));
        let numbers = causes.iter().map(|cause| cause + normal()).collect();
        let row = |(row, cause): (usize, &f64)| {
            (
                [0, 1, 2, 3].map(|modality| {
                    if modality < present { cause + 0.1 * normal() } else { f64::NAN }
                }),
                "",
                (row / 10).to_string(),
            )
        };
        FeatureTable::from_rows(["a:x", "b:x", "c:x", "d:x"], causes.iter().enumerate().map(row))
            .unwrap()
            .with_numbers(numbers)
            .unwrap()
    };
    let branch = ridge().branches.remove(0).1;
    let branches = ["a", "b", "c", "d"].map(|name| (name.into(), branch.clone())).to_vec();
    let model = Blueprint { branches, ..ridge() }.train(&study(0, 4), 0).unwrap();
    for present in [4, 3, 1] {
        assert!((0.85..0.95).contains(&coverage(&model, &study(1, present))), "{present}");
    }
}

#[test]
fn a_few_labelled_rows_take_out_a_persons_offset() {
    let design = Design { people: 40, offset: 2.0, noise: 0.5, ..USUAL };
    let model = ridge().train(&design.table(0), 0).unwrap();
    let mut sums = Array1::<f64>::zeros(3);
    for seed in 1..=100 {
        let person = Design { people: 1, rows_of_each: 25, ..design }.table(seed);
        let (first, later) = (person.filter(|row| row < 5), person.filter(|row| row >= 5));
        let personal = model
            .adapted(&first, &Known::Numbers(first.numbers().unwrap().to_vec()))
            .unwrap()
            .model;
        sums += &Array1::from(vec![
            error(&model, &later),
            error(&personal, &later),
            coverage(&personal, &later),
        ]);
    }
    let means = sums / 100.0;
    assert!(means[1] < 0.5 * means[0] && (0.85..0.97).contains(&means[2]), "{means}");
}
