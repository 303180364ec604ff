//! Rows in time: which follow each other, and episodes.

use learn_core::ndarray::Array2;
use learn_core::{Episode, FeatureTable, Sequences};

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

#[test]
fn overlapping_windows_share_their_time_and_a_gap_ends_an_episode() {
    let windows =
        [(0.0..4.0, "a"), (2.0..6.0, "a"), (4.0..8.0, "b"), (6.0..10.0, "a"), (11.0..15.0, "a")];
    let episodes = Vec::from_iter(
        Episode::merged(windows).into_iter().map(|episode| (episode.span, episode.class)),
    );
    let expected = [(0.0..5.0, "a"), (5.0..7.0, "b"), (7.0..10.0, "a"), (11.0..15.0, "a")];
    assert_eq!(episodes, expected.map(|(span, class)| (span, class.to_owned())));
}
