//! The learners of numbers, against their definitions and each other.

use classify::{Classifier, Contrast, Explain, FittedClassifier, Ridge, Task};
use learn_core::{Categories, Fit, Predict, Training, seeded};
use ndarray::{Array1, Array2, Axis, array};
use rand::Rng;
use rand_distr::StandardNormal;
use serde_json::{Value, json};

/// Rows whose number follows their first two columns, far from 0 and with noise of deviation 10.
fn rows(count: usize, columns: usize, seed: u64) -> (Array2<f64>, Vec<f64>) {
    let mut rng = seeded(seed, 0);
    let values =
        Array2::<f64>::from_shape_simple_fn((count, columns), || rng.sample(StandardNormal));
    let number = |row: ndarray::ArrayView1<'_, f64>| {
        1e6 + 40.0 * row[0] - 20.0 * row[1] + 10.0 * rng.sample::<f64, _>(StandardNormal)
    };
    let numbers = values.rows().into_iter().map(number).collect();
    (values, numbers)
}

fn training(count: usize, columns: usize) -> Training {
    let (values, numbers) = rows(count, columns, 0);
    Training::of_numbers(values, &numbers).unwrap()
}

fn fit(settings: Value, training: &Training) -> FittedClassifier {
    serde_json::from_value::<Classifier>(settings).unwrap().fit(training).unwrap()
}

fn error_on_new_rows(model: &impl Predict, columns: usize) -> f64 {
    let (values, numbers) = rows(1000, columns, 1);
    (Array1::from(model.values(values.view()).unwrap()) - Array1::from(numbers))
        .pow2()
        .mean()
        .unwrap()
        .sqrt()
}

#[test]
fn every_learner_finds_the_line_reloads_and_explains_its_whole_change() {
    let training = training(600, 3);
    let mut routes = vec![
        json!({"kind": "knn", "choose_k_up_to": 20}),
        json!({"kind": "tree", "min_leaf": 8}),
        json!({"kind": "forest", "extra": true}),
        json!({"kind": "svm", "kernel": "linear"}),
        json!({"kind": "svm", "exact_rows": 1}),
        json!({"kind": "linfa-svm", "kernel": "linear"}),
    ];
    routes.extend(
        ["ridge", "forest", "boosting", "svm", "linfa-svm"].map(|kind| json!({ "kind": kind })),
    );
    for settings in routes {
        let model = fit(settings.clone(), &training);
        // Guessing the mean errs by 46.
        let error = error_on_new_rows(&model, 3);
        assert!(error < 15.5, "{settings}: {error}");
        let reloaded: FittedClassifier =
            serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
        assert_eq!(reloaded, model);

        let pair = array![[1.0, -1.0, 0.3], [0.0, 0.2, -0.4]];
        let values = model.values(pair.view()).unwrap();
        let effects = model
            .effects(Contrast { row: pair.row(0), reference: pair.row(1), class: 0, rival: 0 })
            .unwrap();
        assert!((effects.sum() - (values[0] - values[1])).abs() < 0.1, "{settings}: {effects}");
        assert!(effects[0] > 20.0 && effects[2].abs() < 12.0, "{settings}: {effects}");
    }
}

#[test]
fn each_learner_refuses_just_the_labels_that_it_does_not_learn() {
    let numbers = training(30, 2);
    let classes = Training::new(
        numbers.values().to_owned(),
        &Categories::new((0..30).map(|row| ["a", "b"][row % 2])),
    )
    .unwrap();
    for learner in Classifier::all() {
        for (task, training) in [(Task::Numbers, &numbers), (Task::Classes, &classes)] {
            let expected = (!learner.learns(task)).then_some(task.refused_by(learner.kind()));
            assert_eq!(learner.fit(training).err(), expected);
        }
    }
}

#[test]
fn ridge_is_where_its_loss_has_no_slope() {
    for (count, columns) in [(80, 5), (20, 60)] {
        let training = training(count, columns);
        let model = Ridge { alpha: Some(7.0) }.fit(&training).unwrap();
        let errors = ndarray::arr1(training.numbers().unwrap())
            - Array1::from(model.values(training.values()).unwrap());
        let slopes =
            training.values().t().dot(&errors) - 7.0 * &model.line().coefficients().column(0);
        assert!(
            errors.sum().abs() < 1e-6 && slopes.iter().all(|slope| slope.abs() < 1e-6),
            "{slopes}"
        );
    }
}

#[test]
fn ridge_chooses_about_the_best_penalty() {
    for (count, columns) in [(300, 4), (150, 140), (120, 300)] {
        let training = training(count, columns);
        let error = |alpha| error_on_new_rows(&Ridge { alpha }.fit(&training).unwrap(), columns);
        let best = (-4..=8)
            .map(|power| error(Some(10f64.powf(f64::from(power) / 2.0))))
            .fold(f64::MAX, f64::min);
        assert!(error(None) < 1.2 * best, "{count} by {columns}: {} against {best}", error(None));
    }
}

#[test]
fn both_solvers_find_the_same_support_vector_regression() {
    let training = training(200, 3);
    let (new, _) = rows(50, 3, 2);
    for kernel in ["rbf", "polynomial"] {
        let [ours, linfa] = ["svm", "linfa-svm"].map(|kind| {
            let settings =
                json!({"kind": kind, "kernel": kernel, "c": 2.0, "epsilon": 0.2, "degree": 2});
            fit(settings, &training).values(new.view()).unwrap()
        });
        assert!(
            ours.iter().zip(&linfa).all(|(a, b)| (a - b).abs() < 0.3),
            "{kernel}: {ours:?} {linfa:?}"
        );
    }
}

#[test]
fn neighbours_give_their_mean() {
    let training =
        Training::of_numbers(array![[0.0], [1.0], [4.0], [9.0]], &[10.0, 20.0, 60.0, 0.0]).unwrap();
    let at_two = |settings| fit(settings, &training).values(array![[2.0]].view()).unwrap()[0];
    assert_eq!(at_two(json!({"kind": "knn", "k": 3})), 30.0);
    assert_eq!(
        at_two(json!({"kind": "knn", "k": 3, "vote": "inverse-distance"})),
        (5.0 + 20.0 + 30.0) / 2.0
    );
}

#[test]
fn a_stump_takes_the_split_with_the_least_squared_error() {
    let training = training(60, 3);
    let numbers = ndarray::arr1(training.numbers().unwrap());
    let values = training.values();
    let error_of_split = |((_, column), &threshold): ((usize, usize), &f64)| {
        let (left, right): (Vec<usize>, Vec<usize>) =
            (0..60).partition(|&row| values[[row, column]] <= threshold);
        let sides = [left, right].into_iter().filter(|side| !side.is_empty());
        sides.map(|side| numbers.select(Axis(0), &side).var(0.0) * side.len() as f64).sum::<f64>()
    };
    let least = values.indexed_iter().map(error_of_split).fold(f64::MAX, f64::min);
    let stump = fit(json!({"kind": "tree", "max_depth": 1}), &training);
    let error = (Array1::from(stump.values(values).unwrap()) - &numbers).pow2().sum();
    assert!((error / least - 1.0).abs() < 1e-9);
}
