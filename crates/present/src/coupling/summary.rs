//! The strongest peaks for people to read, and all of them for programs.

use std::path::Path;

use features_hos::{CouplingAnalysis, Measure, Peak};
use report::{Document, Table};
use serde_json::{Value, json};

use super::labels::{channel_names, description, peak_name};

/// The summary lists this many pairs.
const LISTED: usize = 10;
/// A value that rests on fewer epochs than this is large whatever they hold.
const FEW_EPOCHS: f64 = 5.0;

/// What a column shows of a peak, if the measure has that.
type Cell = fn(&Peak) -> Option<String>;

/// The columns that follow a peak's name.
const COLUMNS: [(&str, Cell); 8] = [
    ("f1 (Hz)", |peak| peak.f1.map(|hertz| format!("{hertz:.2}"))),
    ("f2 (Hz)", |peak| peak.f2.map(|hertz| format!("{hertz:.2}"))),
    ("Delay (ms)", |peak| peak.seconds.map(|seconds| format!("{:.1}", 1000.0 * seconds))),
    ("Value", |peak| Some(number(peak.value))),
    ("Prominence", |peak| peak.prominence.map(|prominence| format!("{prominence:.1}"))),
    ("Biphase (°)", |peak| peak.biphase.map(|radians| format!("{:.0}", radians.to_degrees()))),
    ("Effective epochs", |peak| peak.effective_epochs.map(|count| format!("{count:.0}"))),
    ("p", p_value),
];

fn p_value(peak: &Peak) -> Option<String> {
    if peak.locked && !peak.is_finding() { Some("locked".into()) } else { peak.p_value.map(number) }
}

fn number(value: f64) -> String {
    if (0.001..1e4).contains(&value) { format!("{value:.3}") } else { format!("{value:.2e}") }
}

/// The strongest peaks of the `analysis` of `input`, and how far they can be trusted.
pub fn summary(analysis: &CouplingAnalysis, input: impl AsRef<Path>) -> Document {
    let input = input.as_ref();
    let mut document = Document::new(format!("{} in {}", description(analysis), input.display()));
    let epochs = format!("Over {} epochs of {:.3} s", analysis.epochs, analysis.epoch_seconds);
    document.paragraph(epochs.replace(".000 s", " s") + &verdict(analysis));
    if let Some(remark) = analysis.remark_on_locking() {
        document.paragraph(remark);
    }
    let without_value = analysis.triples.len() - analysis.peaks.len();
    if without_value > 0 {
        document.paragraph(format!(
            "Without a value, because a channel is flat or the terms cancel: {without_value} more."
        ));
    }
    let listed = &analysis.peaks[..analysis.peaks.len().min(LISTED)];
    if let Some(first) = listed.first() {
        let mut header = vec!["Strongest"];
        header.extend(
            COLUMNS.iter().filter(|(_, cell)| cell(first).is_some()).map(|&(name, _)| name),
        );
        let row = |peak: &Peak| {
            let mut cells = vec![peak_name(analysis, peak)];
            cells.extend(COLUMNS.iter().filter_map(|(_, cell)| cell(peak)));
            cells
        };
        document.table(Table::new(header).rows(listed.iter().map(row)));
    }
    if listed.iter().any(|peak| peak.effective_epochs.is_some_and(|count| count < FEW_EPOCHS)) {
        document.paragraph(
            "Some of these rest on a few epochs alone, which makes any value large. Use more or shorter \
             epochs, or leave out artefacts with reject_over in a recipe.",
        );
    }
    if !analysis.is_antisymmetrised && listed.iter().any(|peak| peak.seed != peak.target) {
        document.paragraph(
            "One source that reaches two channels also gives a value between them. --antisymmetrise \
             removes that.",
        );
    }
    document
}

/// The text that follows the number of epochs.
fn verdict(analysis: &CouplingAnalysis) -> String {
    let measure = analysis.values.measure();
    if let Some(surrogates) = surrogate_count(analysis) {
        let things = if measure == Measure::Waveshape { "channels" } else { "pairs" };
        return format!(
            ", {} of {} {things} have a value with p ≤ {}. That is corrected over all \
             frequencies and {things}, by {surrogates} surrogates.",
            analysis.peaks.iter().filter(|peak| peak.is_finding()).count(),
            analysis.peaks.len(),
            Peak::ALPHA,
        );
    }
    if measure == Measure::Delay {
        return format!(
            ". A positive delay means that the target follows the seed. Noise alone gives a strongest \
             delay too, with a prominence of up to about {}.",
            Peak::CLEAR_PROMINENCE
        );
    }
    ". Nothing was tested, and noise alone gives peaks too; add --surrogates 199.".into()
}

fn surrogate_count(analysis: &CouplingAnalysis) -> Option<usize> {
    analysis.significance.as_ref().map(|significance| significance.maxima.len())
}

/// What was measured, and every peak with its channels by name.
pub fn to_json(analysis: &CouplingAnalysis) -> Value {
    let mut peaks = Vec::new();
    for peak in &analysis.peaks {
        let [seed, target, third] = channel_names(analysis, peak.position);
        let mut fields = json!(peak);
        fields["seed"] = seed.into();
        fields["target"] = target.into();
        fields["third"] = third.into();
        peaks.push(fields);
    }
    let mut locked = Vec::new();
    for phase in &analysis.locked {
        let mut fields = json!(phase);
        fields["seed"] = json!(analysis.channels[phase.seed]);
        locked.push(fields);
    }
    json!({
        "measure": analysis.values.measure().name(),
        "description": description(analysis),
        "channels": analysis.channels,
        "epochs": analysis.epochs,
        "epoch_seconds": analysis.epoch_seconds,
        "surrogates": surrogate_count(analysis),
        "locked": locked,
        "peaks": peaks,
    })
}
