//! KNN and SimpleLogistic against Weka, on the same rows.

use std::process::Command;

use classify::{Knn, SimpleLogistic};
use evaluate::{Cv, Splits, cross_validate};
use learn_core::{FeatureTable, Fit, Predict, Training, Transform, matrix};
use ndarray::Array2;
use pipeline::Recipe;

use crate::reference;

/// Weka's probabilities for each fold's test rows, in the table's order.
fn weka(classifier: &str, table: &FeatureTable, splits: &Splits) -> Array2<f64> {
    let folder = tempfile::tempdir().unwrap();
    let jar = std::env::var("BISPEC_WEKA").unwrap_or("/usr/share/java/weka.jar".into());
    let mut command = Command::new("java");
    command.args(["-cp", &jar]).arg(tests::root().join("tests/peers/Weka.java"));
    command.arg(format!("weka.classifiers.{classifier}"));
    let mut tested = Vec::new();
    for index in 0..splits.count() {
        let fold = splits.fold(index);
        for (side, rows) in [("train", &fold.train), ("test", &fold.test)] {
            let path = folder.path().join(format!("{side}{index}.arff"));
            store::write_table(&path, &table.filter(|row| rows.contains(&row)), &()).unwrap();
            command.arg(path);
        }
        tested.extend(fold.test);
    }
    let printed = String::from_utf8(tests::output(&mut command)).unwrap();
    let mut printed = printed.lines().map(|line| line.parse::<f64>().unwrap());
    let mut probabilities = Array2::zeros((tested.len(), 6));
    tested
        .iter()
        .for_each(|&row| probabilities.row_mut(row).map_inplace(|p| *p = printed.next().unwrap()));
    probabilities
}

fn ours(learner: &impl Fit<Fitted: Predict>, table: &FeatureTable, splits: &Splits) -> Array2<f64> {
    cross_validate(table, splits, learner).unwrap().predictions.probabilities
}

fn five_folds(table: &FeatureTable) -> Splits {
    Splits::new(table, Some(Cv::KFold(5)), 0).unwrap()
}

#[test]
#[ignore = "needs BISPEC_DATA and Weka"]
fn knn_predicts_identically_on_scaled_rows() {
    let table = reference("ravdess-voiced");
    let all = Training::unlabelled(table.values().to_owned()).unwrap();
    let scaled = reduce::MinMax {}.fit(&all).unwrap().transform(table.values()).unwrap();
    let table = FeatureTable::new(table.ids().to_vec(), table.columns().to_vec(), scaled)
        .and_then(|scaled| scaled.with_labels(table.labels().unwrap().clone()))
        .unwrap();
    let splits = five_folds(&table);
    let unscaled =
        r#"-A "weka.core.neighboursearch.LinearNNSearch -A \"weka.core.EuclideanDistance -D\"""#;
    for k in [1, 5] {
        let theirs = weka(&format!("lazy.IBk -K {k} {unscaled}"), &table, &splits);
        let ours = ours(&Knn { k, ..Knn::default() }, &table, &splits);
        assert_eq!(matrix::row_argmax(ours.view()), matrix::row_argmax(theirs.view()), "k = {k}");
    }
}

#[test]
#[ignore = "needs BISPEC_DATA and Weka"]
fn simple_logistic_gives_the_same_probabilities_at_a_fixed_count() {
    let table = reference("ravdess-entire");
    let splits = five_folds(&table);
    for iterations in [1, 60] {
        let theirs = weka(&format!("functions.SimpleLogistic -I {iterations}"), &table, &splits);
        let settings = SimpleLogistic { iterations: Some(iterations), ..Default::default() };
        let gap =
            (ours(&settings, &table, &splits) - theirs).fold(0.0f64, |gap, d| gap.max(d.abs()));
        println!("SimpleLogistic, {iterations} iterations: largest gap {gap:.1e}");
        assert!(gap < 1e-9, "{gap}");
    }
}

#[test]
#[ignore = "needs BISPEC_DATA and Weka"]
fn defaults_are_within_two_points() {
    for name in ["ravdess-voiced", "ravdess-entire"] {
        let table = reference(name);
        let splits = five_folds(&table);
        let truth = table.labels().unwrap().codes();
        let accuracy = |probabilities: Array2<f64>| {
            let predicted = matrix::row_argmax(probabilities.view());
            predicted.iter().zip(truth).filter(|(a, b)| a == b).count() as f64 / truth.len() as f64
        };
        for (kind, peer) in [("knn", "lazy.IBk"), ("simple-logistic", "functions.SimpleLogistic")] {
            let blueprint = Recipe::default().with_classifier(kind).unwrap().blueprint().unwrap();
            let learner = blueprint.top;
            let [ours, theirs] =
                [ours(&learner, &table, &splits), weka(peer, &table, &splits)].map(accuracy);
            println!("{name}, {kind}: {ours:.4}; Weka {theirs:.4}");
            assert!((ours - theirs).abs() < 0.02);
        }
    }
}
