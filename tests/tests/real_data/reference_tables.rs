//! The 13 features against an independent implementation in `f64`.

use learn_core::FeatureTable;
use pipeline::{Input, Options, Recipe};

use crate::reference;

fn extract(path: &str, recipe: &Recipe, resample: Option<f64>) -> FeatureTable {
    let input = Input::open(&tests::data(path), &Options { resample, ..Options::default() });
    input.unwrap().dataset(recipe).unwrap().table
}

/// For each column, the share of the reference's rows that we match.
fn agreement(ours: &FeatureTable, theirs: &FeatureTable) -> Vec<(String, f64)> {
    assert_eq!(ours.columns(), theirs.columns());
    let rows: Vec<usize> =
        theirs.ids().iter().map(|id| ours.ids().binary_search(id).unwrap()).collect();
    let share = |(column, name): (usize, &String)| {
        // These two divide by a sum that can nearly cancel.
        let tolerance = if name == "g1" || name == "g2" { 1e-2 } else { 1e-4 };
        let pairs = rows.iter().zip(theirs.values().column(column).to_vec());
        let close =
            pairs.filter(|&(&row, x)| (ours.values()[[row, column]] / x - 1.0).abs() < tolerance);
        (name.clone(), close.count() as f64 / rows.len() as f64)
    };
    theirs.columns().iter().enumerate().map(share).collect()
}

fn assert_matches(ours: &FeatureTable, theirs: &FeatureTable) {
    for (name, share) in agreement(ours, theirs) {
        assert!(share >= if name == "g1" || name == "g2" { 0.99 } else { 1.0 }, "{name}: {share}");
    }
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn ravdess_entire() {
    let ours = extract("ravdess", &Recipe::built_in("paper-entire").unwrap(), None);
    assert_matches(&ours, &reference("ravdess-entire"));
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn ravdess_voiced() {
    let fixed = "[[features]]\nkind = 'bispectrum'\nframes = 'voiced'\nvoicing.robust = false";
    let theirs = reference("ravdess-voiced");
    assert_matches(&extract("ravdess", &Recipe::parse("fixed", fixed).unwrap(), None), &theirs);

    let robust =
        agreement(&extract("ravdess", &Recipe::built_in("paper-voiced").unwrap(), None), &theirs);
    println!("rows that robust voicing leaves unchanged: {:.4}", robust[0].1);
    assert!(robust.iter().all(|(_, share)| *share > 0.99), "{robust:?}");
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn enterface_clips() {
    let ours =
        extract("enterface/clips", &Recipe::built_in("paper-entire").unwrap(), Some(48_000.0));
    assert_matches(&ours, &reference("enterface-clips-entire-48k"));
}
