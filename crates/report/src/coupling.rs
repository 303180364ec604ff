//! Comodulograms, and maps of one value for each pair of channels.

use crate::{Axis, Chart};

/// The limits on the side of a map's cell, in pixels.
const MIN_CELL: f64 = 13.0;
const MAX_CELL: f64 = 48.0;
const MAP_WIDTH: f64 = 380.0;

fn unless_nan(value: f64) -> Option<f64> {
    if value.is_nan() { None } else { Some(value) }
}

/// An axis on which each of these even `frequencies` is the middle of a cell.
fn cells(label: &str, frequencies: &[f64]) -> Axis {
    let first = frequencies.first().copied().unwrap_or(0.0);
    let last = frequencies.last().copied().unwrap_or(0.0);
    let half = frequencies.get(1).map_or(0.5, |second| (second - first) / 2.0);
    Axis::linear(label, first - half, last + half)
}

/// A heat map over pairs of frequencies.
///
/// `value` takes a position in `f1` and one in `f2`. Where it gives NaN, the chart is blank.
pub fn comodulogram(
    title: &str,
    f1: &[f64],
    f2: &[f64],
    scale: Axis,
    value: impl Fn(usize, usize) -> f64,
) -> Chart {
    let chart = Chart::sized(title, cells("f1 (Hz)", f1), cells("f2 (Hz)", f2), (520.0, 300.0));
    chart.heat(scale, (f1.len(), f2.len()), |column, row| unless_nan(value(column, row)))
}

/// A cell for each seed, across, and each target, downwards. `value` takes their positions in
/// `seeds` and `targets`. Where it gives NaN, the map is blank.
pub fn channel_map(
    title: &str,
    seeds: &[&str],
    targets: &[&str],
    scale: Axis,
    value: impl Fn(usize, usize) -> f64,
) -> Chart {
    let cell = (MAP_WIDTH / seeds.len().max(targets.len()) as f64).clamp(MIN_CELL, MAX_CELL);
    let size = (
        (cell * seeds.len() as f64).max(MAP_WIDTH),
        (cell * targets.len() as f64).max(MAP_WIDTH / 3.0),
    );
    let across = Axis::categories(seeds).labelled("Seed");
    let down = Axis::categories(targets.iter().rev()).labelled("Target");
    Chart::sized(title, across, down, size).heat(
        scale,
        (seeds.len(), targets.len()),
        |column, row| unless_nan(value(column, targets.len() - 1 - row)),
    )
}
