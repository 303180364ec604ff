//! Each classifier against scikit-learn, and what all of them promise.

use classify::{Classifier, Contrast, Explain, FittedClassifier, Svm, Tree};
use learn_core::{Categories, Fit, Predict, Training, seeded};
use ndarray::{Array1, Array2, Axis, array};
use rand::Rng;
use rand_distr::StandardNormal;
use serde_json::{Value, json};
use tests::{Pinned, assert_close};

fn training(values: Array2<f64>, labels: impl IntoIterator<Item = usize>) -> Training {
    let labels = Categories::new(labels.into_iter().map(|class| class.to_string()));
    Training::new(values, &labels).unwrap()
}

/// The number of rows of `test` that `model` gets right.
fn hits(model: &impl Predict, test: &Training) -> usize {
    let predicted = model.predict(test.values()).unwrap();
    predicted.iter().zip(test.labels()).filter(|(a, b)| a == b).count()
}

fn classifier(settings: Value) -> Classifier {
    serde_json::from_value(settings).unwrap()
}

/// Every classifier, and the SVM's other routes, with `extra` settings.
fn every_route(extra: &Value) -> Vec<Classifier> {
    let kinds = Classifier::all()
        .into_iter()
        .filter(|c| c.learns(learn_core::Task::Classes))
        .map(|c| json!({ "kind": c.kind() }));
    let routes =
        [json!({"kind": "svm", "kernel": "linear"}), json!({"kind": "svm", "exact_rows": 1})];
    let with_extra = |mut settings: Value| {
        settings.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
        classifier(settings)
    };
    kinds.chain(routes).map(with_extra).collect()
}

/// Three overlapping clouds.
fn clouds(rows: usize, seed: u64) -> Training {
    let mut rng = seeded(seed, 0);
    let value = |(row, column)| {
        rng.sample::<f64, _>(StandardNormal) + if row % 3 == column { 3.0 } else { 0.0 }
    };
    training(Array2::from_shape_fn((rows, 5), value), (0..rows).map(|row| row % 3))
}

#[test]
fn values_match_scikit_learn() {
    let pinned = Pinned::parse(include_str!("pinned/values.json"));
    let new = pinned.matrix("new");
    let three = training(pinned.matrix("x"), pinned.codes("y"));
    let two = training(pinned.matrix("x"), pinned.codes("y").into_iter().map(|class| class.min(1)));
    let cases = [
        ("knn", &three, json!({"kind": "knn", "k": 5, "vote": "inverse-distance"})),
        (
            "logistic",
            &three,
            json!({"kind": "logistic", "c": 0.5, "tolerance": 1e-9, "class_weights": "balanced"}),
        ),
        ("binary", &two, json!({"kind": "logistic", "c": 0.5, "tolerance": 1e-9})),
        (
            "tree",
            &three,
            json!({"kind": "tree", "max_depth": 3, "min_leaf": 6, "class_weights": "balanced"}),
        ),
    ];
    for (key, rows, settings) in cases {
        let model = classifier(settings).fit(rows).unwrap();
        pinned.check(key, model.probabilities(new.view()).unwrap(), 1e-6);
    }
    let machines = [("rbf", "balanced"), ("polynomial", "balanced"), ("linear", "equal")];
    for (kernel, weights) in machines {
        let settings = json!({"kernel": kernel, "c": 2, "class_weights": weights});
        let svm: Svm = serde_json::from_value(settings).unwrap();
        let model = svm.fit(&three).unwrap();
        pinned.check(kernel, model.decisions(new.view()).unwrap(), 5e-3);
    }
}

#[test]
fn all_learn_repeat_on_any_thread_count_and_reload_exactly() {
    let rows = clouds(400, 1).with_seed(7);
    let test = clouds(600, 2);
    for settings in every_route(&json!({})) {
        let [model, again] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| settings.fit(&rows).unwrap())
        });
        assert!(model == again || settings.kind() == "linfa-tree", "{settings:?}");
        let reloaded: FittedClassifier =
            serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
        assert!(reloaded == model, "{settings:?}");

        let probabilities = model.probabilities(test.values()).unwrap();
        assert_close("sums", probabilities.sum_axis(Axis(1)), [1.0; 600], 1e-12);
        let hits = hits(&model, &test);
        assert!(hits > 540, "{settings:?}: {hits}");
        assert!(model.probabilities(array![[1.0]].view()).is_err());
        assert!(model.probabilities(Array2::from_elem((1, 5), f64::NAN).view()).is_err());
    }
}

#[test]
fn a_heavier_class_is_predicted_more() {
    // With few distinct values, the classes cannot be told apart anywhere.
    let values = Array2::from_shape_fn((400, 1), |(row, _)| (row / 100) as f64);
    let rows = training(values, (0..400).map(|row| usize::from(row % 5 == 0)));
    let share = |settings: &Classifier| {
        let model = settings.fit(&rows).unwrap();
        let probabilities = model.probabilities(rows.values()).unwrap();
        probabilities.column(1).mean().unwrap()
    };
    let unweighted = every_route(&json!({}));
    let weighted = every_route(&json!({"class_weights": {"1": 16}}));
    for (plain, heavy) in unweighted.iter().zip(&weighted) {
        let plain_share = share(plain);
        let heavy_share = share(heavy);
        assert!(plain_share <= 0.5 && heavy_share >= 0.5, "{plain:?}");
        assert!(heavy_share > plain_share, "{plain:?}");
    }
}

#[test]
fn tiny_and_degenerate_tables_give_finite_probabilities() {
    let all = training(array![[0.0, 1.0], [0.0, 1.0], [5.0, 1.0], [9.0, 1.0]], [0, 1, 1, 2]);
    for rows in [&[0][..], &[0, 1], &[1, 2], &[0, 3], &[0, 1, 2, 3]] {
        for settings in every_route(&json!({})) {
            let model = settings.fit(&all.subset(rows).unwrap()).unwrap();
            let probabilities = model.probabilities(all.values()).unwrap();
            let sums = probabilities.sum_axis(Axis(1));
            assert_close(&format!("{settings:?} on {rows:?}"), sums, [1.0; 4], 1e-12);
        }
    }
}

#[test]
fn curved_boundaries_are_learnt_by_those_that_can() {
    let mut rng = seeded(3, 0);
    let points = Array2::from_shape_simple_fn((900, 2), || rng.gen_range(-2.0..2.0));
    let in_circle = points.rows().into_iter().map(|point| usize::from(point.dot(&point) < 2.5));
    let all = training(points.clone(), in_circle);
    let [rows, test] = [0..600, 600..900].map(|rows| all.subset(&Vec::from_iter(rows)).unwrap());
    let cases = [
        json!({"kind": "mlp"}),
        json!({"kind": "forest"}),
        json!({"kind": "svm", "exact_rows": 1, "landmarks": 50}),
    ];
    for settings in cases.map(classifier) {
        let model = settings.fit(&rows).unwrap();
        assert!(hits(&model, &test) > 280, "{settings:?}");
    }
}

#[test]
fn a_tree_prints_its_rules_splits_close_values_and_reloads_at_any_depth() {
    let rows = training(array![[1e-9], [2e-9], [4e-9]], [0, 0, 1]);
    let model = Tree::default().fit(&rows).unwrap();
    let rules = model.rules(&["amp".into()], &["calm".into(), "angry".into()]);
    assert_eq!(rules.unwrap(), "if amp <= 3e-9:\n  calm (100%)\nelse:\n  angry (100%)\n");

    let positions = Array2::from_shape_fn((600, 1), |(row, _)| row as f64);
    let chain = training(positions, (0..600).map(|row| row % 2));
    let model = Tree::default().fit(&chain).unwrap();
    let reloaded: classify::TreeModel =
        serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
    assert_eq!(reloaded.predict(chain.values()).unwrap(), chain.labels());
}

/// Shapley values by their definition: the mean gain of each column over all subsets of the others.
fn shapley_values(margin: impl Fn(&Array2<f64>) -> f64, contrast: Contrast<'_>) -> Array1<f64> {
    let width = contrast.row.len();
    let factorial = |n: usize| (1..=n).product::<usize>() as f64;
    let value = |subset: usize| {
        let pick = |(_, column): (usize, usize)| {
            if subset >> column & 1 == 1 {
                contrast.row[column]
            } else {
                contrast.reference[column]
            }
        };
        margin(&Array2::from_shape_fn((1, width), pick))
    };
    Array1::from_shape_fn(width, |column| {
        let subsets = (0..1usize << width).filter(|subset| subset >> column & 1 == 0);
        let gain = |subset: usize| {
            let size = subset.count_ones() as usize;
            factorial(size) * factorial(width - size - 1) / factorial(width)
                * (value(subset | 1 << column) - value(subset))
        };
        subsets.map(gain).sum()
    })
}

/// What each column adds to the `margin` along the straight way from the reference to the row, in small steps.
fn integrated_gradients(
    margin: impl Fn(&Array2<f64>) -> f64,
    contrast: Contrast<'_>,
) -> Array1<f64> {
    const STEPS: usize = 500;
    let step = (&contrast.row - &contrast.reference) / STEPS as f64;
    let mut point = contrast.reference.to_owned().insert_axis(ndarray::Axis(0));
    let mut effects = Array1::zeros(step.len());
    for column in (0..step.len()).cycle().take(STEPS * step.len()) {
        let before = margin(&point);
        point[[0, column]] += step[column];
        effects[column] += margin(&point) - before;
    }
    effects
}

#[test]
fn effects_are_shapley_values_or_integrated_gradients() {
    let (train, test) = (clouds(150, 0), clouds(8, 1));
    let mut routes = every_route(&json!({}));
    routes.push(classifier(json!({"kind": "svm", "kernel": "polynomial"})));
    for settings in routes {
        let model = settings.fit(&train).unwrap();
        let margin = |row: &Array2<f64>| {
            let probabilities = model.probabilities(row.view()).unwrap();
            let [rival, class] = [0, 2].map(|class| probabilities[[0, class]]);
            match &model {
                FittedClassifier::Svm(svm) | FittedClassifier::LinfaSvm(svm) => {
                    let decisions = svm.decisions(row.view()).unwrap();
                    let is_one_against_rest = matches!(&settings, Classifier::Svm(svm) if svm.exact_rows == 1 || svm.kernel == classify::Kernel::Linear);
                    if is_one_against_rest {
                        decisions[[0, 2]] - decisions[[0, 0]]
                    } else {
                        -decisions[[0, 1]]
                    }
                }
                _ if ["simple-logistic", "logistic", "lda", "boosting"]
                    .contains(&settings.kind()) =>
                {
                    (class / rival).ln()
                }
                _ => class - rival,
            }
        };
        for row in 1..8 {
            let values = test.values();
            let contrast =
                Contrast { row: values.row(row), reference: values.row(0), class: 2, rival: 0 };
            let effects = model.effects(contrast).unwrap();
            let expected = match settings.kind() {
                "svm" | "linfa-svm" => integrated_gradients(margin, contrast),
                _ => shapley_values(margin, contrast),
            };
            let [each, sum] = if model.is_exact() { [1e-7, 1e-7] } else { [0.25, 0.01] };
            assert_close(settings.kind(), [effects.sum()], [expected.sum()], sum);
            assert_close(settings.kind(), effects, expected, each);
        }
        let is_promised = !["knn", "mlp", "svm", "linfa-svm"].contains(&settings.kind());
        assert!(model.is_exact() || !is_promised, "{}", settings.kind());
    }
}
