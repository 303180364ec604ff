//! Charts of a recording's cleaning, and of its independent components. They take plain numbers.

use crate::{Axis, Chart, Table};

/// The cells across a map of the head.
const MAP_CELLS: usize = 29;
/// The side of that map, and the height of the charts beside it, in pixels.
const SIDE: f64 = 110.0;
/// Spectra are drawn down to this many decibels under their peak.
const SPECTRUM_DEPTH: f64 = 60.0;

/// A named line of samples, or of values at evenly spaced frequencies.
#[derive(Debug, Clone, Copy)]
pub struct Trace<'a> {
    /// What the legend calls it, if anything.
    pub name: &'a str,
    /// Its values.
    pub values: &'a [f64],
    /// The values in a second, or in a hertz.
    pub rate: f64,
}

fn with_traces(mut chart: Chart, traces: &[Trace<'_>], start: f64) -> Chart {
    for Trace { name, values, rate } in traces {
        chart = chart.waveform(name, values, start, *rate);
    }
    chart
}

fn axes(traces: &[Trace<'_>], start: f64, [x, y]: [&str; 2]) -> (Axis, Axis) {
    let length =
        traces.iter().map(|trace| trace.values.len() as f64 / trace.rate).fold(0.0, f64::max);
    let values = traces.iter().flat_map(|trace| trace.values).copied();
    (Axis::linear(x, start, start + length), Axis::covering(y, values))
}

/// Signals in this `unit` on top of each other, from `start` seconds on, as wide as the page.
pub fn signals(title: &str, traces: &[Trace<'_>], start: f64, unit: &str) -> Chart {
    let (x, y) = axes(traces, start, ["Time (s)", unit]);
    with_traces(Chart::sized(title, x, y, (860.0, 130.0)), traces, start)
}

/// Power spectra on top of each other, in decibels from their peak.
pub fn spectra(title: &str, densities: &[Trace<'_>], size: (f64, f64)) -> Chart {
    let peak = densities.iter().flat_map(|trace| trace.values).copied().fold(0.0, f64::max);
    let level = |&density: &f64| crate::signal::decibels(density, peak).max(-SPECTRUM_DEPTH);
    let levels = Vec::from_iter(
        densities.iter().map(|trace| Vec::from_iter(trace.values.iter().map(level))),
    );
    let traces = Vec::from_iter(
        densities.iter().zip(&levels).map(|(trace, values)| Trace { values, ..*trace }),
    );
    let (x, y) = axes(&traces, 0.0, ["Frequency (Hz)", "dB"]);
    with_traces(Chart::sized(title, x, y, size), &traces, 0.0)
}

/// A numbered row of cells for each component. The rows of those that are removed are tinted.
pub fn component_table<const N: usize>(
    columns: [&str; N],
    rows: impl Iterator<Item = ([String; N], bool)>,
) -> Table {
    let mut table = Table::new(["Component"].into_iter().chain(columns));
    for (index, (cells, is_removed)) in rows.enumerate() {
        let shade = if is_removed { 0.4 } else { 0.0 };
        let cells = [(index + 1).to_string()].into_iter().chain(cells);
        table = table.shaded_row(cells.map(|text| (text, shade)));
    }
    table
}

/// A component's size in one channel.
#[derive(Debug, Clone, Copy)]
pub struct Weight {
    /// Where its electrode lies, to the right and to the front, on a head of radius 1.
    pub place: Option<[f64; 2]>,
    /// The size, with its sign.
    pub size: f64,
}

/// A row of three charts for one component: where it shows, its `activity`, and its power `density`.
pub fn component(
    title: &str,
    pattern: &[Weight],
    activity: Trace<'_>,
    density: Trace<'_>,
) -> [Chart; 3] {
    let largest = pattern.iter().map(|weight| weight.size.abs()).fold(f64::MIN_POSITIVE, f64::max);
    let placed = Vec::from_iter(
        pattern.iter().filter_map(|weight| Some((weight.place?, weight.size / largest))),
    );
    let spread = if 2 * placed.len() > pattern.len() {
        head_map(title, &placed)
    } else {
        let x = Axis::linear("Channel", 0.5, pattern.len() as f64 + 0.5);
        let bars = pattern.iter().zip(1..).map(|(weight, number)| {
            [(f64::from(number), 0.0), (f64::from(number), weight.size / largest)]
        });
        Chart::sized(title, x, Axis::linear("", -1.0, 1.0), (176.0, SIDE)).lines("", bars)
    };
    let (x, y) = axes(&[activity], 0.0, ["Seconds analysed", "Deviations"]);
    let course = with_traces(Chart::sized("Its course", x, y, (330.0, SIDE)), &[activity], 0.0);
    [spread, course, spectra("Its spectrum", &[density], (170.0, SIDE))]
}

/// The head from above, with the nose at the top. Between electrodes, the nearest count most.
fn head_map(title: &str, electrodes: &[([f64; 2], f64)]) -> Chart {
    let coordinate = |cell: usize| 2.0 * (cell as f64 + 0.5) / MAP_CELLS as f64 - 1.0;
    let value = |column: usize, row: usize| {
        let (x, y) = (coordinate(column), coordinate(row));
        let (mut sum, mut total) = (0.0, 0.0);
        for ([right, front], size) in electrodes {
            let weight = ((x - right).powi(2) + (y - front).powi(2) + 0.02).powi(-3);
            sum += weight * size;
            total += weight;
        }
        (x.hypot(y) <= 1.0).then_some(sum / total)
    };
    let bare = |label: &str| Axis::categories([""; 0]).labelled(label);
    Chart::sized(title, bare("Left to right"), bare("Back to front"), (SIDE, SIDE)).heat(
        Axis::linear("", -1.0, 1.0),
        (MAP_CELLS, MAP_CELLS),
        value,
    )
}
