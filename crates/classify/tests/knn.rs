//! KNN on cases small enough to work by hand.

use classify::{Knn, Vote};
use learn_core::{Categories, ClassWeights, Fit, Predict, Training};
use ndarray::{Array2, array};

fn training(positions: &[f64], labels: &str) -> Training {
    let values = Array2::from_shape_fn((positions.len(), 1), |(row, _)| positions[row]);
    Training::new(values, &Categories::new(labels.chars().map(String::from))).unwrap()
}

#[test]
fn votes_are_shared_as_defined() {
    let rows = training(&[-1.0, 1.0, 1.0, 4.0], "abba");
    let inverse = Knn { k: 4, vote: Vote::InverseDistance, ..Knn::default() };
    let weighted = ClassWeights::Given([("a".into(), 6.0)].into());
    let cases = [
        (Knn::default(), 0.0, 1.0 / 3.0),
        (Knn { k: 4, ..Knn::default() }, 0.0, 0.5),
        (inverse.clone(), 0.0, 1.25 / 3.25),
        (inverse, 4.0, 1.0),
        (Knn { class_weights: weighted, ..Knn::default() }, 0.0, 0.75),
    ];
    for (settings, query, share_of_a) in cases {
        let shares = settings.fit(&rows).unwrap().probabilities(array![[query]].view()).unwrap();
        assert!((shares[[0, 0]] - share_of_a).abs() < 1e-12, "{settings:?}: {shares}");
    }
}

#[test]
fn k_is_chosen_on_other_groups() {
    // Each row stands twice, and the row at 2.05 is mislabelled.
    let positions =
        [0.0, 1.1, 2.0, 2.05, 3.3, 20.0, 21.1, 22.3, 23.6].map(|x| [x, x + 1e-3]).concat();
    let rows = training(&positions, "aaaaaabbaabbbbbbbb");
    let settings = Knn { choose_k_up_to: Some(7), ..Knn::default() };
    assert_eq!(settings.fit(&rows).unwrap().k(), 1);
    let pairs: Vec<usize> = (0..18).map(|row| row / 2).collect();
    assert!(settings.fit(&rows.with_groups(&pairs).unwrap()).unwrap().k() >= 4);
}
