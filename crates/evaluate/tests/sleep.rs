//! The statistics of a night, worked by hand.

use evaluate::SleepStatistics;
use evaluate::learn_core::Episode;

/// Takes a stage for each minute, with `-` for one that is unscored.
fn night(stages: &str) -> SleepStatistics {
    let minutes = stages.split(' ').zip(0..).filter(|&(stage, _)| stage != "-");
    let windows =
        minutes.map(|(stage, at)| (60.0 * f64::from(at)..60.0 * f64::from(at + 1), stage));
    let classes = ["N1", "N2", "N3", "REM", "W"].map(String::from);
    SleepStatistics::of(&Episode::merged(windows), &classes).unwrap()
}

#[test]
fn latencies_count_from_the_start_and_from_the_first_sleep() {
    let own = night("W W N1 N2 N2 W N3 - N3 W W REM N2 REM W W");
    assert_eq!((own.time_in_bed, own.total_sleep, own.efficiency), (16.0, 8.0, 0.5));
    assert_eq!((own.sleep_period, own.awakenings, own.unscored), (12.0, 2, 1.0));
    assert_eq!(
        [own.sleep_latency, own.wake_after_onset, own.rem_latency],
        [2.0, 3.0, 9.0].map(Some)
    );
    assert_eq!(Vec::from_iter(own.shares.into_values()), [0.125, 0.375, 0.25, 0.25]);
}

#[test]
fn a_night_with_no_sleep_has_no_latency() {
    let own = night("W W W");
    assert_eq!((own.total_sleep, own.sleep_latency, own.wake_after_onset), (0.0, None, None));
    assert!(own.shares.is_empty());
}
