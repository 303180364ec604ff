//! Smoothing, against its definition.

use learn_core::{Categories, Training};
use model::Smoothing;
use ndarray::{Array2, array};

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

    let smoothing = Smoothing { strength: 1.0, class_weights: vec![1.0; 2] };
    let transitions = smoothing.fit(&training, &[(0..14).collect()]).unwrap();
    let mut smoothed = alone.clone();
    transitions.smooth(&mut smoothed, &[vec![0, 1, 2, 3], vec![4]]).unwrap();
    assert!(smoothed.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-7), "{smoothed}");
    assert!(smoothed[[1, 0]] > 0.5);
    assert_eq!(smoothed.row(4), alone.row(4));
}
