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
    let time = Axis::linear("Time (s)", start, start + samples.len() as f64 / rate);
    let mut chart = Chart::sized(
        title,
        time,
        Axis::covering("Amplitude", samples.iter().copied()),
        (820.0, 150.0),
    );
    if !voiced.is_empty() {
        chart =
            chart.spans("voiced", voiced.iter().map(|span| (start + span.start, start + span.end)));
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
    let step = bins.div_ceil(CELLS).max(1);
    let cell = |column: usize, row: usize| {
        let pairs =
            (0..step * step).map(|i| (column * step + 1 + i % step, row * step + 1 + i / step));
        pairs.filter_map(|(l, m)| value(l, m)).reduce(f64::max)
    };
    let [x, y] = [("f1", top), ("f2", top / 2.0)]
        .map(|(name, top)| Axis::linear(format!("{name} ({unit})"), 0.0, top));
    Chart::sized(title, x, y, (640.0, 320.0)).heat(scale, (bins / step, bins / 2 / step), cell)
}

/// A colour scale for values given by [`decibels`].
pub fn decibel_scale() -> Axis {
    Axis::linear("dB from the peak", -80.0, 0.0)
}

/// 10 log₁₀ of `value` over `peak`, floored at −300.
pub fn decibels(value: f64, peak: f64) -> f64 {
    10.0 * (value / peak).max(1e-30).log10()
}
