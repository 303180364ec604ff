//! The usual beat's P, QRS and T waves, and what the atria do between beats.

use std::ops::Range;

use dsp_core::statistics::{correlation, detrended, quantile};
use dsp_core::{Error, Signal, Source, Welch, mean};

use super::NamedValues;
use super::beats::{Beats, QRS};
use super::quality::band_power;
use crate::contour::deviation;
use crate::ratio;

// In seconds from the R peak.
const P_WAVE: Range<f64> = -0.28..-0.07;
const T_WAVE: Range<f64> = 0.12..0.42;
const WIDE_QRS: Range<f64> = -0.12..0.16;
const BASELINE: Range<f64> = -0.1..-0.06;
/// The template is given at these moments, in milliseconds from the R peak.
const MOMENTS: [i32; 20] = [
    -280, -240, -200, -160, -120, -64, -48, -32, -16, 16, 32, 48, 64, 88, 120, 160, 200, 250, 300,
    360,
];
/// Fibrillating atria beat at these rates, in Hz.
const FIBRILLATION: Range<f64> = 4.0..10.0;

pub(super) fn describe(
    ecg: &Signal,
    beats: &Beats,
    welch: &Welch,
    out: &mut NamedValues,
) -> Result<(), Error> {
    let core = &beats.template[beats.part(QRS)];
    let height = quantile(core.iter().copied(), 1.0) - quantile(core.iter().copied(), 0.0);
    let baseline = mean(&beats.template[beats.part(BASELINE)]);
    let shape =
        Vec::from_iter(beats.template.iter().map(|sample| ratio(sample - baseline, height)));
    for moment in MOMENTS {
        out.add("shape", &format!("at{moment}ms"), shape[beats.index(f64::from(moment) / 1000.0)]);
    }
    describe_qrs(beats, &shape, out);
    for (name, part) in [("p", P_WAVE), ("t", T_WAVE)] {
        describe_wave(name, beats, &shape, beats.part(part), out);
    }
    describe_atria(beats, height, out);

    let rest = Signal::new(without_beats(ecg, beats), ecg.rate())?;
    let density = welch.density(&rest, &mut |_| {})?;
    let total = band_power(welch, &density, 1.0..30.0);
    out.add(
        "atrial",
        "rest_level",
        ratio(quantile(rest.samples().iter().map(|sample| sample.abs()), 0.5), height),
    );
    out.add("atrial", "rest_share", ratio(band_power(welch, &density, FIBRILLATION), total));
    out.add("atrial", "rest_noise", ratio(band_power(welch, &density, 15.0..30.0), total));
    Ok(())
}

/// Adds the QRS complex's columns. Its width is the time that holds most of the squared slope.
fn describe_qrs(beats: &Beats, shape: &[f64], out: &mut NamedValues) {
    let part = &shape[beats.part(WIDE_QRS)];
    let mut sums = vec![0.0];
    for (earlier, [a, b]) in part.array_windows().enumerate() {
        sums.push(sums[earlier] + (b - a).powi(2));
    }
    let total = sums[sums.len() - 1];
    let time_to_reach = |share: f64| {
        let next = sums.partition_point(|&sum| sum < share * total).max(1);
        let overshoot = ratio(sums[next] - share * total, sums[next] - sums[next - 1]);
        (next as f64 - overshoot) / beats.rate
    };
    for percent in [80, 95, 99] {
        let tail = f64::from(100 - percent) / 200.0;
        out.add("qrs", &format!("width{percent}"), time_to_reach(1.0 - tail) - time_to_reach(tail));
    }
    out.add("qrs", "steepness", total * beats.rate);
    out.add("qrs", "peak", shape[beats.index(0.0)]);
}

/// The highest and the lowest point of a `part` of the template, against a straight line.
fn describe_wave(
    name: &str,
    beats: &Beats,
    shape: &[f64],
    part: Range<usize>,
    out: &mut NamedValues,
) {
    let wave = detrended(&shape[part.clone()]);
    for (side, sign) in [("top", 1.0), ("bottom", -1.0)] {
        let extreme = wave.iter().enumerate().max_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1)));
        let (index, &value) = extreme.unwrap_or((0, &0.0));
        out.add(name, side, value);
        out.add(name, &format!("{side}_time"), beats.seconds(part.start + index));
    }
}

/// In a sinus rhythm the same P wave comes before every beat. In fibrillation nothing does.
fn describe_atria(beats: &Beats, height: f64, out: &mut NamedValues) {
    let part = beats.part(P_WAVE);
    let usual = detrended(&beats.template[part.clone()]);
    let sure = beats.all.iter().filter(|beat| beat.is_usual());
    let waves = Vec::from_iter(sure.map(|beat| detrended(&beat.window[part.clone()])));
    let likenesses = Vec::from_iter(waves.iter().map(|wave| correlation(wave, &usual)));
    out.add_percentiles("atrial", "likeness", &likenesses, &[10, 50]);
    let repetitions = Vec::from_iter(waves.array_windows().map(|[a, b]| correlation(a, b)));
    out.add_percentiles("atrial", "repetition", &repetitions, &[50, 75]);
    let distance =
        |wave: &Vec<f64>| deviation(&Vec::from_iter(wave.iter().zip(&usual).map(|(a, b)| a - b)));
    let scatter = quantile(waves.iter().map(distance), 0.5);
    out.add("atrial", "scatter", ratio(scatter, height));
    out.add("atrial", "clarity", ratio(deviation(&usual), deviation(&usual) + scatter));
}

/// The ECG less the template's QRS and T waves at each beat, and blank within each QRS complex.
fn without_beats(ecg: &Signal, beats: &Beats) -> Vec<f64> {
    let mut rest = ecg.samples().to_vec();
    let core = beats.part(QRS);
    for beat in &beats.all {
        for index in core.start..beats.index(T_WAVE.end) {
            let Some(position) = (beat.position + index).checked_sub(beats.index(0.0)) else {
                continue;
            };
            let Some(sample) = rest.get_mut(position) else { continue };
            *sample = if core.contains(&index) {
                0.0
            } else {
                *sample - beats.polarity * beats.template[index]
            };
        }
    }
    rest
}
