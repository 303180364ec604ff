//! The usual statistics of a night's sleep.

use std::collections::BTreeMap;

use learn_core::Episode;
use serde::Serialize;
use sleep_stage::Stage;

use crate::Timeline;

/// One night. Times are in minutes. Those that need sleep, or REM sleep, are unset if it has none.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SleepStatistics {
    /// The time from the start of the first epoch to the end of the last.
    pub time_in_bed: f64,
    /// The time in any stage but wake.
    pub total_sleep: f64,
    /// The total sleep as a share of the time in bed.
    pub efficiency: f64,
    /// The time from the first sleep to the end of the last.
    pub sleep_period: f64,
    /// The time from the first epoch to the first sleep.
    pub sleep_latency: Option<f64>,
    /// The wake within the sleep period.
    pub wake_after_onset: Option<f64>,
    /// The number of spells of that wake.
    pub awakenings: usize,
    /// The time from the first sleep to the first REM sleep.
    pub rem_latency: Option<f64>,
    /// The time in bed that has no stage. It counts as neither sleep nor wake.
    pub unscored: f64,
    /// The time in each stage.
    pub minutes: BTreeMap<String, f64>,
    /// Each stage of sleep as a share of all sleep.
    pub shares: BTreeMap<String, f64>,
}

impl SleepStatistics {
    /// Takes a night's `episodes` in time order. There are none unless its possible `classes`
    /// [are all stages](Stage::are_all).
    pub fn of(episodes: &[Episode], classes: &[String]) -> Option<Self> {
        if !Stage::are_all(classes) {
            return None;
        }
        let start = episodes.first()?.span.start;
        let time_in_bed = (episodes.last()?.span.end - start) / 60.0;
        let is_asleep = |class: &str| Stage::of(class) != Some(Stage::Wake);
        let mut minutes = BTreeMap::from_iter(classes.iter().map(|class| (class.clone(), 0.0)));
        for episode in episodes {
            *minutes.entry(episode.class.clone()).or_default() += episode.seconds() / 60.0;
        }
        let asleep = || minutes.iter().filter(|(class, _)| is_asleep(class));
        let total_sleep = asleep().fold(0.0, |total, (_, minutes)| total + minutes);
        let mut shares = BTreeMap::new();
        if total_sleep > 0.0 {
            for (class, minutes) in asleep() {
                shares.insert(class.clone(), minutes / total_sleep);
            }
        }

        let first = episodes.iter().position(|episode| is_asleep(&episode.class));
        let last = episodes.iter().rposition(|episode| is_asleep(&episode.class));
        let period = first.zip(last).map_or(&[][..], |(first, last)| &episodes[first..=last]);
        let onset = period.first().map(|episode| episode.span.start);
        let since_onset = |time: Option<f64>| Some((time? - onset?) / 60.0);
        let wakings = Vec::from_iter(period.iter().filter(|episode| !is_asleep(&episode.class)));
        let first_rem = period.iter().find(|episode| Stage::of(&episode.class) == Some(Stage::Rem));
        Some(Self {
            time_in_bed,
            total_sleep,
            efficiency: total_sleep / time_in_bed,
            sleep_period: since_onset(period.last().map(|episode| episode.span.end)).unwrap_or(0.0),
            sleep_latency: onset.map(|onset| (onset - start) / 60.0),
            wake_after_onset: onset.map(|_| {
                wakings.iter().fold(0.0, |total, episode| total + episode.seconds() / 60.0)
            }),
            awakenings: wakings.len(),
            rem_latency: since_onset(first_rem.map(|episode| episode.span.start)),
            unscored: (time_in_bed - minutes.values().sum::<f64>()).max(0.0),
            shares,
            minutes,
        })
    }
}

/// A tested night's statistics, by its scorer and by the held-out model.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Night {
    /// The recording's id.
    pub recording: String,
    /// The statistics from the labels of the night's tested epochs.
    pub scored: SleepStatistics,
    /// The statistics from what was predicted for those epochs.
    pub predicted: SleepStatistics,
}

impl Night {
    pub(crate) fn of(timeline: &Timeline, classes: &[String]) -> Option<Self> {
        Some(Self {
            recording: timeline.recording.clone(),
            scored: SleepStatistics::of(&timeline.labelled, classes)?,
            predicted: SleepStatistics::of(&timeline.predicted, classes)?,
        })
    }
}
