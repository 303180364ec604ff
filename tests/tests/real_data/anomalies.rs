//! The anomaly score on unlabelled ECGs, against cardiologists' labels and an isolation forest.

use learn_core::{Training, fit_steps};
use ndarray::ArrayView2;
use pipeline::cluster::Method;
use pipeline::{Input, Recipe, explore};
use serde_json::json;
use tests::Scratch;

/// The ROC areas of the anomaly score, of a forest on the same columns, and of a forest on all that
/// the recipe measures. A record with too few or too many ectopic beats has none.
fn roc_areas(record: &str) -> Option<[f64; 3]> {
    // Away from its annotations, the record's beats have to be detected.
    let scratch = Scratch::new();
    let header = format!("{record}.hea");
    for name in [&header, &format!("{record}.dat")] {
        scratch.write(name, std::fs::read(tests::data(&format!("mitdb/{name}"))).unwrap());
    }
    let recipe = Recipe::built_in("ecg").unwrap();
    let dataset = Input::at(scratch.path(&header)).unwrap().dataset(&recipe).unwrap();
    let found = explore::clusters(&dataset, &recipe, Method::KMeans, Some(2), 0).unwrap();

    let table = &dataset.table;
    let all = Training::unlabelled(table.values().to_owned()).unwrap();
    let all = all.with_columns(table.columns()).unwrap();
    let (_, reduced) = fit_steps(&recipe.unsupervised_steps(), &all).unwrap();
    let listed =
        |rows: ArrayView2<'_, f64>| Vec::from_iter(rows.outer_iter().map(|row| row.to_vec()));
    let beats = json!({
        "times": Vec::from_iter(found.moments.iter().map(|moment| moment.time)),
        "scores": found.anomaly_scores,
        "tables": [listed(reduced.values()), listed(all.values())],
    });
    scratch.write("beats.json", beats.to_string());
    let printed = tests::numbers(
        tests::python("tests/peers/sklearn_anomalies.py")
            .arg(tests::data(&format!("mitdb/{header}")))
            .arg(scratch.path("beats.json")),
    );
    println!("{record}: {} ectopic beats, {:.3?}", printed[0], &printed[1..]);
    printed[1..].try_into().ok()
}

/// Checks the median areas over one `fold` of de Chazal's split.
fn check_fold(fold: &str) {
    let split = std::fs::read_to_string(tests::data("splits/mitdb-ds1-ds2.csv")).unwrap();
    let records = split.lines().filter_map(|line| line.strip_suffix(fold)?.strip_suffix(','));
    let areas = Vec::from_iter(records.filter_map(roc_areas));
    assert!(areas.len() >= 10, "only {} records", areas.len());
    let [ours, same_columns, all_columns] = [0, 1, 2].map(|scorer| {
        let mut sorted = Vec::from_iter(areas.iter().map(|record| record[scorer]));
        sorted.sort_by(f64::total_cmp);
        (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0
    });
    println!("{} records: {ours:.4}; forests {same_columns:.4}, {all_columns:.4}", areas.len());
    assert!(ours >= 0.95 && ours > same_columns && ours > all_columns);
}

#[test]
#[ignore = "needs BISPEC_DATA and the peers"]
fn ectopic_beats_stand_out_in_the_records_that_chose_the_settings() {
    check_fold("train");
}

#[test]
#[ignore = "needs BISPEC_DATA and the peers"]
fn ectopic_beats_stand_out_in_the_held_out_records() {
    check_fold("1");
}
