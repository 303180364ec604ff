//! Rows in time: which follow each other, smoothing, and episodes.

use learn_core::ndarray::{Array2, array};
use learn_core::{Categories, ClassWeights, Episode, FeatureTable, Sequences, Smoothing, Training};

#[test]
fn a_run_ends_at_a_gap_a_recording_and_a_row_that_is_left_out() {
    let ids =
        ["a#t=2,3", "a#t=0,1", "a#t=1,2", "a#t=3.3,4.3", "a#t=4.3,5.3", "b#t=6,7", "b#t=7,8", "c"];
    let values = Array2::zeros((ids.len(), 1));
    let table =
        FeatureTable::new(ids.map(String::from).to_vec(), vec!["x".into()], values).unwrap();
    let sequences = Sequences::of(&table);
    let all = Vec::from_iter(0..ids.len());
    assert_eq!(sequences.among(&all), [vec![1, 2, 0], vec![3, 4], vec![5, 6], vec![7]]);
    assert_eq!(sequences.among(&[0, 1, 6, 5]), [vec![0], vec![1], vec![3, 2]]);
}

/// The posterior of a hidden Markov model, summed over every path.
#[test]
fn smoothing_is_the_sum_over_all_paths() {
    let labels = Categories::new("aaaaaabbaaabbb".chars().map(String::from));
    let training = Training::new(Array2::zeros((14, 1)), &labels).unwrap();
    let shares = [10.0 / 16.0, 6.0 / 16.0];
    let counted: [[f64; 2]; 2] = [[7.0, 2.0], [1.0, 3.0]];
    let transition = |from: usize, to: usize| {
        (counted[from][to] + 5.0 * shares[to]) / (counted[from].iter().sum::<f64>() + 5.0)
    };
    let alone = array![[0.9, 0.1], [0.4, 0.6], [0.8, 0.2], [0.3, 0.7], [0.45, 0.55]];
    let mut expected = Array2::<f64>::zeros((4, 2));
    for path in 0..16 {
        let class = |row: usize| path >> row & 1;
        let likelihood = |row: usize| alone[[row, class(row)]] / shares[class(row)];
        let steps = (1..4).map(|row| transition(class(row - 1), class(row)) * likelihood(row));
        let probability = shares[class(0)] * likelihood(0) * steps.product::<f64>();
        for row in 0..4 {
            expected[[row, class(row)]] += probability;
        }
    }
    expected /= expected.row(0).sum();

    let smoothing = Smoothing { strength: 1.0, class_weights: ClassWeights::Equal };
    let transitions = smoothing.fit(&training, &[(0..14).collect()]).unwrap();
    let mut smoothed = alone.clone();
    transitions.smooth(&mut smoothed, &[vec![0, 1, 2, 3], vec![4]]).unwrap();
    assert!(smoothed.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-7), "{smoothed}");
    assert!(smoothed[[1, 0]] > 0.5);
    assert_eq!(smoothed.row(4), alone.row(4));
}

#[test]
fn overlapping_windows_share_their_time_and_a_gap_ends_an_episode() {
    let windows =
        [(0.0..4.0, "a"), (2.0..6.0, "a"), (4.0..8.0, "b"), (6.0..10.0, "a"), (11.0..15.0, "a")];
    let episodes =
        Vec::from_iter(Episode::merged(windows).into_iter().map(|own| (own.span, own.class)));
    let expected = [(0.0..5.0, "a"), (5.0..7.0, "b"), (7.0..10.0, "a"), (11.0..15.0, "a")];
    assert_eq!(episodes, expected.map(|(span, class)| (span, class.to_owned())));
}
