//! Whether a strip is clean, and whether its beats look alike.

use std::ops::Range;

use dsp_core::statistics::{correlation, quantile};
use dsp_core::{Error, Signal, Source, Welch};

use super::beats::{Beat, Beats, QRS};
use super::{NamedValues, share};
use crate::contour::deviation;
use crate::moments::Moments;
use crate::ratio;

const BANDS: [Range<f64>; 5] = [0.5..2.0, 2.0..5.0, 5.0..15.0, 15.0..25.0, 25.0..40.0];
/// A stretch this long, in seconds, nearly always holds a beat.
const STRETCH_SECONDS: f64 = 1.5;

/// The sum of a `density` from `welch` over a band.
pub(super) fn band_power(welch: &Welch, density: &[f64], band: Range<f64>) -> f64 {
    let bin = |hertz: f64| (hertz / welch.resolution()).round() as usize;
    density[bin(band.start)..bin(band.end)].iter().sum()
}

pub(super) fn describe(
    ecg: &Signal,
    beats: &Beats,
    welch: &Welch,
    out: &mut NamedValues,
) -> Result<(), Error> {
    let mut moments = Moments::default();
    moments.add(ecg.samples());
    out.add("quality", "kurtosis", moments.kurtosis());
    out.add("quality", "skewness", moments.skewness().abs());
    let density = welch.density(ecg, &mut |_| {})?;
    let powers = BANDS.map(|band| band_power(welch, &density, band));
    for (band, power) in BANDS.iter().zip(powers) {
        out.add(
            "quality",
            &format!("share_under{}hz", band.end),
            ratio(power, powers.iter().sum()),
        );
    }
    let stretches = ecg.samples().chunks_exact((STRETCH_SECONDS * ecg.rate()) as usize);
    let levels = Vec::from_iter(stretches.map(deviation));
    let usual = quantile(levels.iter().copied(), 0.5);
    let relative = Vec::from_iter(levels.iter().map(|&level| ratio(level, usual)));
    out.add_percentiles("quality", "level", &relative, &[0, 90, 100]);

    let seconds = ecg.samples().len() as f64 / ecg.rate();
    describe_beats(beats, seconds, out);
    Ok(())
}

fn describe_beats(beats: &Beats, seconds: f64, out: &mut NamedValues) {
    let all = &beats.all;
    out.add("beats", "per_second", all.len() as f64 / seconds);
    out.add("beats", "usual_share", share(all, |beat| beat.is_usual()));
    let likenesses = Vec::from_iter(all.iter().map(|beat| beat.likeness));
    out.add_percentiles("beats", "likeness", &likenesses, &[0, 10, 25, 50]);
    let whole = Vec::from_iter(all.iter().map(|beat| correlation(&beat.window, &beats.template)));
    out.add_percentiles("beats", "whole_likeness", &whole, &[10, 50]);
    let sizes = Vec::from_iter(all.iter().map(|beat| beat.size));
    out.add_percentiles("beats", "size", &sizes, &[0, 10, 90, 100]);

    // Ectopic beats from one place look like each other, as artefacts do not.
    let odd = Vec::from_iter(all.iter().filter(|beat| !beat.is_usual()));
    let core = beats.part(QRS.start..0.3);
    let kinship =
        |[a, b]: &[&Beat; 2]| correlation(&a.window[core.clone()], &b.window[core.clone()]);
    let kinships = Vec::from_iter(odd.array_windows().map(kinship));
    out.add_percentiles("beats", "odd_kinship", &kinships, &[50, 100]);
}
