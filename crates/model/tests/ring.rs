//! Adapting to a person whose ring of electrodes is turned.

use classify::{Categories, ClassWeights, Predict, Training};
use learn_core::{Opinion, seeded};
use model::{Population, Ring};
use ndarray::Array2;
use rand::Rng;

/// Three gestures, with no symmetry among them.
const LEVELS: [[f64; 6]; 3] = [
    [2.0, 1.0, 0.0, 0.0, 0.0, 0.0],
    [0.0, 2.0, 2.0, 0.0, 0.0, 0.0],
    [0.0, 0.0, 0.0, 1.0, 3.0, 0.0],
];

/// Sixty rows of a common level and each channel's excess. The gestures come in turn.
fn person(seed: u64, turn: usize) -> Array2<f64> {
    let mut rng = seeded(seed, 0);
    let gain = rng.gen_range(-1.0..1.0);
    Array2::from_shape_fn((60, 7), |(row, column)| match column {
        0 => gain,
        _ => LEVELS[row % 3][(column - 1 + turn) % 6] + rng.gen_range(-0.5..0.5),
    })
}

#[test]
fn every_turn_is_found_without_labels() {
    let people = Vec::from_iter((0..6).map(|seed| person(seed, 0)));
    let values =
        Array2::from_shape_fn((360, 7), |(row, column)| people[row / 60][[row % 60, column]]);
    let labels = Categories::new((0..360).map(|row| (row % 3).to_string()));
    let groups = Vec::from_iter((0..360).map(|row| row / 60));
    let training = Training::new(values, &labels).unwrap().with_groups(&groups).unwrap();
    let ring = Ring { level: 0, channels: (1..7).collect() };
    let guesses = Opinion { rows: (0..360).collect(), probabilities: Array2::ones((360, 3)) / 3.0 };
    let population = Population::fit(&training, &ClassWeights::Equal, Some(&ring), &guesses);
    let population = population.unwrap().unwrap();
    for turn in 0..6 {
        let rows = person(9, turn);
        let (known, new) = rows.view().split_at(ndarray::Axis(0), 30);
        let personal = population.adapt(known, &[None; 30]).unwrap().unwrap();
        assert_eq!(personal.model.predict(new).unwrap(), [0, 1, 2].repeat(10), "{turn}");
    }
    assert!(population.adapt(person(9, 0).view(), &[Some(3); 60]).is_err());
}
