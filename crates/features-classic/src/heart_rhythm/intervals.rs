//! How regular the beats are, and which come early.

use dsp_core::mean;
use dsp_core::statistics::{correlation, quantile};

use super::beats::Beats;
use super::{NamedValues, share};
use crate::contour::deviation;
use crate::entropy::{Entropies, distances_to_repeat};
use crate::moments::Moments;
use crate::ratio;

/// Intervals within this many seconds count as the same in the entropies.
const TOLERANCE: f64 = 0.03;
/// A beat is early if its interval is under this share of the median.
const EARLY: f64 = 0.85;

pub(super) fn describe(beats: &Beats, out: &mut NamedValues) {
    let ends = 1..beats.all.len();
    let interval = |end: usize| beats.between(end - 1, end);
    let all = Vec::from_iter(ends.clone().map(interval));
    describe_series("all", &all, out);
    // Noise adds and hides beats, so the intervals between two usual ones are described again.
    let is_sure = |&end: &usize| beats.all[end - 1].is_usual() && beats.all[end].is_usual();
    let sure = Vec::from_iter(ends.filter(is_sure).map(interval));
    describe_series("usual", &sure, out);
    describe_early_beats(beats, quantile(sure, 0.5), out);
}

fn describe_series(group: &str, intervals: &[f64], out: &mut NamedValues) {
    let median = quantile(intervals.iter().copied(), 0.5);
    out.add_percentiles(group, "interval", intervals, &[10, 50, 90]);
    let relative = Vec::from_iter(intervals.iter().map(|&interval| ratio(interval, median)));
    out.add_percentiles(group, "relative", &relative, &[0, 10, 25, 75, 90, 100]);
    out.add(group, "deviation", deviation(&relative));
    let mut moments = Moments::default();
    moments.add(&relative);
    out.add(group, "skewness", moments.skewness());
    out.add(group, "kurtosis", moments.kurtosis());

    let changes = Vec::from_iter(relative.array_windows().map(|[a, b]| (b - a).abs()));
    out.add_percentiles(group, "change", &changes, &[25, 50, 75, 90, 100]);
    out.add(group, "change_over_deviation", ratio(mean(&changes), deviation(&relative)));
    out.add(group, "large_changes", share(&changes, |&change| change > 0.08));
    out.add_percentiles(group, "repeat", &distances_to_repeat(&relative), &[50, 75]);
    for lag in [1, 2] {
        let later = relative.get(lag..).unwrap_or_default();
        out.add(group, &format!("correlation{lag}"), correlation(&relative[..later.len()], later));
    }
    // Lake and Moorman's coefficient of sample entropy, but for a constant.
    let entropy = Entropies::of(intervals, 1, TOLERANCE).sample;
    out.add(group, "entropy", if median > 0.0 { entropy - median.ln() } else { 0.0 });
}

/// Only beats between two usual ones are looked at, since there the strip is clean.
fn describe_early_beats(beats: &Beats, median: f64, out: &mut NamedValues) {
    let all = &beats.all;
    let mut atrial = Vec::new();
    let mut ventricular = Vec::new();
    let mut pauses = Vec::new();
    let mut extra = Vec::new();
    for beat in 1..all.len().saturating_sub(1) {
        if !all[beat - 1].is_usual() || !all[beat + 1].is_usual() {
            continue;
        }
        let before = ratio(beats.between(beat - 1, beat), median);
        let after = ratio(beats.between(beat, beat + 1), median);
        // An artefact between two beats leaves them one interval apart. An early beat delays the next.
        let prematurity = f64::min(1.0 - before, after - before);
        if all[beat].is_usual() {
            atrial.push(prematurity);
            pauses.push(before.min(2.5) - after.max(1.0));
        } else if before + after > 1.4 {
            ventricular.push(prematurity);
        } else {
            extra.push(all[beat].size);
        }
    }
    let per_beat = |count: usize| ratio(count as f64, all.len() as f64);
    for (name, prematurities) in [("usual", &atrial), ("odd", &ventricular)] {
        let mut sorted = prematurities.clone();
        sorted.sort_by(|a, b| b.total_cmp(a));
        let early = sorted.partition_point(|&prematurity| prematurity > 1.0 - EARLY);
        out.add("early", &format!("{name}_share"), per_beat(early));
        out.add("early", &format!("{name}_first"), sorted.first().copied().unwrap_or(0.0));
        out.add("early", &format!("{name}_second"), sorted.get(1).copied().unwrap_or(0.0));
    }
    let usual_change = quantile(atrial.iter().map(|prematurity| prematurity.abs()), 0.75) + 0.01;
    out.add("early", "usual_contrast", quantile(atrial, 1.0) / usual_change);
    out.add("early", "pause", quantile(pauses, 1.0));
    out.add("early", "interposed_share", per_beat(extra.len()));
    out.add("early", "interposed_size", quantile(extra, 1.0));
}
