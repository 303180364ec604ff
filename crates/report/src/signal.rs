//! Charts of signals and spectra. They take plain numbers.

use std::ops::Range;

use crate::{Axis, Chart};

/// The most cells across a map of frequency pairs.
const CELLS: usize = 256;

/// A waveform that starts at `start` seconds. `voiced` is in seconds from there.
pub fn waveform(
    title: &str,
    samples: &[f64],
    rate: f64,
    start: f64,
    voiced: &[Range<f64>],
) -> Chart {
    let end = start + samples.len() as f64 / rate;
    let time = Axis::linear("Time (s)", start, end);
    let amplitude = Axis::covering("Amplitude", samples.iter().copied());
    let mut chart = Chart::sized(title, time, amplitude, (820.0, 150.0));
    if !voiced.is_empty() {
        let spans = voiced.iter().map(|span| (start + span.start, start + span.end));
        chart = chart.spans("voiced", spans);
    }
    chart.waveform("", samples, start, rate)
}

/// The non-redundant triangle of frequency pairs, up to bin `bins`, which lies at `top` in `unit`.
/// Where several bins share a cell, it shows the largest, so that no peak is lost.
pub fn triangle(
    title: &str,
    scale: Axis,
    (bins, top, unit): (usize, f64, &str),
    value: impl Fn(usize, usize) -> Option<f64>,
) -> Chart {
    let bins_per_cell = bins.div_ceil(CELLS).max(1);
    // Bin 0 is left out, so the first cell starts at bin 1.
    let bins_of = |cell: usize| cell * bins_per_cell + 1..=(cell + 1) * bins_per_cell;
    let largest_in_cell = |column: usize, row: usize| {
        let pairs = bins_of(row).flat_map(|f2| bins_of(column).map(move |f1| (f1, f2)));
        pairs.filter_map(|(f1, f2)| value(f1, f2)).reduce(f64::max)
    };
    let x = Axis::linear(format!("f1 ({unit})"), 0.0, top);
    let y = Axis::linear(format!("f2 ({unit})"), 0.0, top / 2.0);
    let columns = bins / bins_per_cell;
    let rows = bins / 2 / bins_per_cell;
    Chart::sized(title, x, y, (640.0, 320.0)).heat(scale, (columns, rows), largest_in_cell)
}

/// A colour scale for values given by [`decibels`].
pub fn decibel_scale() -> Axis {
    Axis::linear("dB from the peak", -80.0, 0.0)
}

/// 10 log₁₀ of `value` over `peak`, floored at −300.
pub fn decibels(value: f64, peak: f64) -> f64 {
    10.0 * (value / peak).max(1e-30).log10()
}
