//! The text that `coupling` prints.

use std::path::Path;

use report::{Document, Table};

use super::peaks::{CLEAR_PROMINENCE, Peak};
use super::{ALPHA, Measure, Study};

/// The summary lists this many pairs.
const LISTED: usize = 10;
/// A value that rests on fewer epochs than this is large whatever they hold.
const FEW_EPOCHS: f64 = 5.0;

/// What a column shows of a peak, if the measure has that.
type Cell = fn(&Peak) -> Option<String>;

const COLUMNS: [(&str, Cell); 9] = [
    ("Strongest", |peak| Some(peak.name())),
    ("f1 (Hz)", |peak| peak.f1.map(|own| format!("{own:.2}"))),
    ("f2 (Hz)", |peak| peak.f2.map(|own| format!("{own:.2}"))),
    ("Delay (ms)", |peak| peak.seconds.map(|own| format!("{:.1}", 1000.0 * own))),
    ("Value", |peak| Some(number(peak.value))),
    ("Prominence", |peak| peak.prominence.map(|own| format!("{own:.1}"))),
    ("Biphase (°)", |peak| peak.biphase.map(|own| format!("{:.0}", own.to_degrees()))),
    ("Effective epochs", |peak| peak.effective_epochs.map(|own| format!("{own:.0}"))),
    ("p", |peak| peak.p_value.map(number)),
];

fn number(value: f64) -> String {
    if (0.001..1e4).contains(&value) { format!("{value:.3}") } else { format!("{value:.2e}") }
}

impl Study {
    pub(crate) fn summary(&self, input: &Path) -> Document {
        let mut document = Document::new(format!("{} in {}", self.description(), input.display()));
        let epochs = format!("Over {} epochs of {:.3} s", self.epochs, self.epoch_seconds);
        document.paragraph(epochs.replace(".000 s", " s") + &self.verdict());
        let without_value = self.triples.len() - self.peaks.len();
        if without_value > 0 {
            document.paragraph(format!(
                "Without a value, because a channel is flat or the terms cancel: {without_value} more."
            ));
        }
        let listed = &self.peaks[..self.peaks.len().min(LISTED)];
        if let Some(first) = listed.first() {
            let header =
                COLUMNS.iter().filter(|(_, cell)| cell(first).is_some()).map(|&(name, _)| name);
            let rows = listed.iter().map(|peak| COLUMNS.iter().filter_map(|(_, cell)| cell(peak)));
            document.table(Table::new(header).rows(rows));
        }
        if listed.iter().any(|peak| peak.effective_epochs.is_some_and(|own| own < FEW_EPOCHS)) {
            document.paragraph(
                "Some of these rest on a few epochs alone, which makes any value large. Use more or shorter \
                 epochs, or leave out artefacts with reject_over in a recipe.",
            );
        }
        let is_between =
            |peak: &Peak| self.triples[peak.position][0] != self.triples[peak.position][1];
        if !self.settings.antisymmetrise && listed.iter().any(is_between) {
            document.paragraph("One source that reaches two channels also gives a value between them. --antisymmetrise removes that.");
        }
        document
    }

    /// What follows the number of epochs.
    fn verdict(&self) -> String {
        let things = if self.measure == Measure::Waveshape { "channels" } else { "pairs" };
        match self.surrogates() {
            Some(surrogates) => format!(
                ", {} of {} {things} have a value with p ≤ {ALPHA}. That is corrected over all \
                 frequencies and {things}, by {surrogates} surrogates.",
                self.peaks.iter().filter(|peak| peak.is_finding()).count(),
                self.peaks.len(),
            ),
            None if self.measure == Measure::Delay => format!(
                ". A positive delay means that the target follows the seed. Noise alone gives a strongest \
                 delay too, with a prominence of up to about {CLEAR_PROMINENCE}."
            ),
            None => ". Nothing was tested, and noise alone gives peaks too; add --surrogates 199."
                .into(),
        }
    }
}
