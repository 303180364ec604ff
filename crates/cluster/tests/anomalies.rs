//! The anomaly score, on tables whose strange rows are known.

use cluster::learn_core::seeded;
use cluster::ndarray::{Array2, Axis, array, concatenate, s};
use cluster::{anomaly_scores, outlier_scores};
use rand::Rng;
use rand_distr::StandardNormal;

/// Normal rows with a deviation of 1. Each `stream` gives others.
fn cloud(rows: usize, columns: usize, stream: u64) -> Array2<f64> {
    let mut rng = seeded(7, stream);
    Array2::from_shape_simple_fn((rows, columns), || rng.sample(StandardNormal))
}

fn scores_of(rows: &Array2<f64>) -> Vec<f64> {
    anomaly_scores(rows.view(), 0).unwrap()
}

/// The share of pairs of an ordinary and a strange row in which `score` puts the strange one higher.
fn roc_area(
    ordinary: &Array2<f64>,
    strange: &Array2<f64>,
    score: impl Fn(&Array2<f64>) -> Vec<f64>,
) -> f64 {
    let scores = score(&concatenate![Axis(0), *ordinary, *strange]);
    let (low, high) = scores.split_at(ordinary.nrows());
    let wins: usize = high.iter().map(|high| low.iter().filter(|&low| low < high).count()).sum();
    wins as f64 / (low.len() * high.len()) as f64
}

fn assert_found(ordinary: &Array2<f64>, strange: &Array2<f64>, least: f64) {
    let area = roc_area(ordinary, strange, scores_of);
    assert!(area > least, "{area}");
}

#[test]
fn strays_are_found_around_and_between_clusters() {
    let ordinary = concatenate![Axis(0), cloud(700, 4, 0) + 5.0, cloud(700, 4, 1) - 5.0];
    let strays = array![[0.0, 0.0, 0.0, 0.0], [5.0, -5.0, 5.0, -5.0], [20.0, 5.0, 5.0, 5.0]];
    // One of two halves is the smaller, so its fringe competes with the strays.
    assert_found(&ordinary, &strays, 0.98);
}

#[test]
fn tight_groups_are_found_where_the_outlier_factor_misses_them() {
    let ordinary = cloud(1000, 8, 0);
    for size in [30, 150, 400] {
        let group = 0.05 * cloud(size, 8, 1) + 4.0;
        assert_found(&ordinary, &group, 0.99);
        assert!(roc_area(&ordinary, &group, |rows| outlier_scores(rows.view(), 20).unwrap()) < 0.7);
    }
}

#[test]
fn three_telling_columns_are_enough_among_a_hundred() {
    let mut strange = cloud(50, 100, 1);
    strange.slice_mut(s![.., ..3]).mapv_inplace(|value| value + 5.0);
    assert_found(&cloud(1500, 100, 0), &strange, 0.9);
}

#[test]
fn a_plain_cloud_scores_about_one() {
    let mut scores = scores_of(&cloud(2000, 10, 0));
    scores.sort_by(f64::total_cmp);
    assert!((1.0..1.05).contains(&scores[1000]) && scores[1999] < 2.0, "{scores:?}");
}

#[test]
fn units_and_constant_columns_change_nothing() {
    let rows = cloud(700, 3, 0);
    let in_other_units = &rows * &array![1e-9, -1.0, 1e12] + &array![0.0, 1000.0, 0.0];
    let padded = concatenate![Axis(1), in_other_units, Array2::from_elem((700, 2), 0.1)];
    for (plain, changed) in scores_of(&rows).into_iter().zip(scores_of(&padded)) {
        assert!((plain - changed).abs() < 1e-9, "{plain} {changed}");
    }
}

#[test]
fn repeated_rows_score_alike_and_the_rarest_score_highest() {
    assert_eq!(scores_of(&Array2::from_elem((30, 2), 0.1)), [1.0; 30]);
    let value = |(row, _)| match row {
        0..900 => 0.0,
        900..999 => 1.0,
        _ => -3.0,
    };
    let scores = scores_of(&Array2::from_shape_fn((1000, 2), value));
    assert_eq!(scores[..900], [1.0; 900]);
    assert_eq!(scores[900..999], [scores[900]; 99]);
    assert!(1.0 < scores[900] && scores[900] < scores[999] && scores[999].is_finite());
}

#[test]
fn tiny_tables_are_scored_and_unusable_ones_refused() {
    assert_eq!(scores_of(&array![[0.0], [1.0]]), [1.0, 1.0]);
    for count in 3..12 {
        let mut rows = cloud(count, 2, 0);
        rows.row_mut(0).fill(50.0);
        let scores = scores_of(&rows);
        assert!(scores[1..].iter().all(|&score| score < scores[0]), "{scores:?}");
    }
    for unusable in [Array2::zeros((0, 2)), array![[1.0]], array![[1.0], [f64::NAN], [2.0]]] {
        assert!(anomaly_scores(unusable.view(), 0).is_err());
    }
}

#[test]
fn the_seed_decides_the_scores_and_the_thread_count_does_not() {
    let rows = cloud(3000, 9, 0);
    let score = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| anomaly_scores(rows.view(), seed).unwrap())
    };
    assert_eq!(score(1, 4), score(3, 4));
    assert_ne!(score(1, 4), score(1, 5));
}
