//! Each class's mean wave around its cues.

use pipeline::Dataset;
use pipeline::recipe::reduce::Waves;
use pipeline::recipe::reduce::ndarray::Array2;
use report::{Axis, Chart, Document};

const MAX_CHANNELS: usize = 8;

/// Adds a chart for each channel, if the rows are waves around cues. Of many channels, it takes those whose
/// classes differ most.
pub(crate) fn add_mean_waves(document: &mut Document, dataset: &Dataset) {
    let table = &dataset.table;
    let Some(plan) = dataset.extraction().map(|extraction| &extraction.lead().plan) else { return };
    let (Some(events), Some(waves), Some(labels)) =
        (plan.cutting.cues(), Waves::among(table.columns()), table.labels())
    else {
        return;
    };
    let counts = labels.counts();
    let mut means = vec![Array2::<f64>::zeros((waves.channels.len(), waves.points)); counts.len()];
    for (row, &class) in table.values().rows().into_iter().zip(labels.codes()) {
        means[class].scaled_add(1.0 / counts[class] as f64, &waves.of(row));
    }
    let difference = |channel: usize| -> f64 {
        means.iter().map(|mean| (&mean.row(channel) - &means[0].row(channel)).pow2().sum()).sum()
    };
    let mut shown = Vec::from_iter(0..waves.channels.len());
    shown.sort_by(|&a, &b| difference(b).total_cmp(&difference(a)));
    shown.truncate(MAX_CHANNELS);
    shown.sort_unstable();

    let is_in_volts = plan.channels.channels.iter().all(|channel| channel.unit == "V");
    let (unit, factor) = if is_in_volts { ("µV", 1e6) } else { ("Amplitude", 1.0) };
    let step = (events.before + events.after) / waves.points as f64;
    let point = |(index, value): (usize, &f64)| {
        ((index as f64 + 0.5) * step - events.before, factor * value)
    };
    let chart = |&channel: &usize| {
        let x = Axis::linear("Seconds after the cue", -events.before, events.after);
        let y = Axis::covering(
            unit,
            means.iter().flat_map(|mean| mean.row(channel)).map(|value| factor * value),
        );
        let mut chart = Chart::sized(&waves.channels[channel].0, x, y, (420.0, 240.0));
        for ((class, count), mean) in labels.names().iter().zip(&counts).zip(&means) {
            chart = chart.line(
                &format!("{class} ({count})"),
                mean.row(channel).iter().enumerate().map(point),
            );
        }
        chart
    };
    let caption = "Each class's mean over all its epochs, after the recipe's cleaning. The number of epochs is in brackets.";
    document.heading("Mean waves").figure(Vec::from_iter(shown.iter().map(chart)), caption);
}
