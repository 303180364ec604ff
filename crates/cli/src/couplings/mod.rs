//! What `coupling` found, and its summary.

mod charts;
mod files;

use std::path::Path;

use features_hos::ndarray::Axis;
use features_hos::{Comodulograms, Complex, Delays, PacSettings, Significance, Triple};
pub(crate) use files::File;
use report::{Document, Table};
use serde::Serialize;

/// A corrected p-value up to this is a finding.
const ALPHA: f64 = 0.05;
/// The summary lists this many pairs.
const LISTED: usize = 10;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Measure {
    Pac,
    Delay,
    Waveshape,
}

impl Measure {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pac => "pac",
            Self::Delay => "delay",
            Self::Waveshape => "waveshape",
        }
    }
}

pub(crate) enum Found {
    Pac(Comodulograms<f64>),
    Waveshape(Comodulograms<Complex<f64>>),
    Delay(Delays),
}

pub(crate) struct Study {
    pub(crate) measure: Measure,
    pub(crate) channels: Vec<String>,
    pub(crate) epochs: usize,
    pub(crate) triples: Vec<Triple>,
    pub(crate) settings: PacSettings,
    pub(crate) found: Found,
    pub(crate) significance: Option<Significance>,
}

/// The place at which one triple is strongest; or, if there was a test, most significant.
#[derive(Serialize)]
struct Peak<'a> {
    #[serde(skip)]
    position: usize,
    seed: &'a str,
    target: &'a str,
    third: &'a str,
    value: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    f1: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    f2: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    biphase: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    p_value: Option<f64>,
}

/// What a column of the summary shows of a peak, if the measure has that.
type Cell = fn(&Peak<'_>) -> Option<String>;

impl Peak<'_> {
    fn is_finding(&self) -> bool {
        self.p_value.is_some_and(|p| p <= ALPHA)
    }

    fn name(&self) -> String {
        if self.seed == self.target && self.seed == self.third {
            self.seed.into()
        } else if self.third == self.target || self.seconds.is_some() {
            format!("{} to {}", self.seed, self.target)
        } else {
            format!("{} to {} and {}", self.seed, self.target, self.third)
        }
    }
}

impl Study {
    fn names(&self, position: usize) -> [&str; 3] {
        self.triples[position].map(|channel| &*self.channels[channel])
    }

    /// What its values are.
    fn description(&self) -> String {
        let form = if self.settings.antisymmetrise { ", antisymmetrised" } else { "" };
        match (self.measure, self.settings.normalise) {
            (Measure::Delay, _) => format!("Delay{form}"),
            (Measure::Pac, true) => format!("Normalised phase–amplitude coupling{form}"),
            (Measure::Pac, false) => format!("Raw phase–amplitude coupling{form}"),
            (Measure::Waveshape, true) => "Waveshape, as bicoherence".into(),
            (Measure::Waveshape, false) => "Waveshape, as the raw bispectrum".into(),
        }
    }

    fn p_value(&self, cell: [usize; 3]) -> Option<f64> {
        self.significance.as_ref().map(|own| own.p_values.values[cell])
    }

    /// There is none for a flat channel.
    fn peak(&self, position: usize) -> Option<Peak<'_>> {
        let [seed, target, third] = self.names(position);
        let bare = Peak {
            position,
            seed,
            target,
            third,
            value: 0.0,
            f1: None,
            f2: None,
            biphase: None,
            seconds: None,
            p_value: None,
        };
        match &self.found {
            Found::Pac(found) => self.peak_in(found, bare, |&value| (value, None)),
            Found::Waveshape(found) => {
                self.peak_in(found, bare, |value| (value.norm(), Some(value.arg())))
            }
            Found::Delay(found) => {
                let pairs = found.values.row(position).into_iter().zip(&found.seconds);
                let (&value, &seconds) = pairs.max_by(|a, b| a.0.total_cmp(b.0))?;
                (value > 0.0).then_some(Peak { value, seconds: Some(seconds), ..bare })
            }
        }
    }

    /// `parts` gives a value's size, and any phase.
    fn peak_in<'a, V>(
        &self,
        found: &Comodulograms<V>,
        bare: Peak<'a>,
        parts: impl Fn(&V) -> (f64, Option<f64>),
    ) -> Option<Peak<'a>> {
        let position = bare.position;
        let least_p = self.significance.as_ref().map(|own| {
            own.p_values.values.index_axis(Axis(0), position).fold(1.0, |least, &p| p.min(least))
        });
        let plane = found.values.index_axis(Axis(0), position);
        let candidates = plane
            .indexed_iter()
            .filter(|&((row, column), _)| self.p_value([position, row, column]) == least_p);
        let sized = candidates
            .map(|(cell, value)| (cell, parts(value)))
            .filter(|(_, (size, _))| *size > 0.0);
        let ((row, column), (value, biphase)) =
            sized.max_by(|(_, a), (_, b)| a.0.total_cmp(&b.0))?;
        Some(Peak {
            value,
            biphase,
            f1: Some(found.f1[row]),
            f2: Some(found.f2[column]),
            p_value: least_p,
            ..bare
        })
    }

    /// The most significant come first, and among equals the strongest.
    fn peaks(&self) -> Vec<Peak<'_>> {
        let mut peaks =
            Vec::from_iter((0..self.triples.len()).filter_map(|position| self.peak(position)));
        let p = |peak: &Peak<'_>| peak.p_value.unwrap_or(1.0);
        peaks.sort_by(|a, b| p(a).total_cmp(&p(b)).then(b.value.total_cmp(&a.value)));
        peaks
    }

    fn surrogates(&self) -> Option<usize> {
        self.significance.as_ref().map(|own| own.maxima.len())
    }

    pub(crate) fn to_json(&self) -> serde_json::Value {
        serde_json::json!({
            "measure": self.measure.name(),
            "description": self.description(),
            "channels": self.channels,
            "epochs": self.epochs,
            "surrogates": self.surrogates(),
            "peaks": self.peaks(),
        })
    }

    pub(crate) fn summary(&self, input: &Path) -> Document {
        let peaks = self.peaks();
        let count = self.triples.len();
        let things = if self.measure == Measure::Waveshape { "channels" } else { "pairs" };
        let mut document = Document::new(format!("{} in {}", self.description(), input.display()));
        document.paragraph(match self.surrogates() {
            Some(surrogates) => format!(
                "Over {} epochs, {} of {count} {things} have a value with p ≤ {ALPHA}. That is corrected over all \
                 frequencies and {things}, by {surrogates} surrogates.",
                self.epochs,
                peaks.iter().filter(|peak| peak.is_finding()).count()
            ),
            None if self.measure == Measure::Delay => format!(
                "Over {} epochs. A positive delay means that the target follows the seed. Noise alone gives a \
                 strongest delay too, so look at the curves.",
                self.epochs
            ),
            None => format!(
                "Over {} epochs. Nothing was tested, and noise alone gives peaks too; add --surrogates 199.",
                self.epochs
            ),
        });
        if peaks.len() < count {
            document.paragraph(format!(
                "For {} {things} a channel is flat, so they have no value.",
                count - peaks.len()
            ));
        }
        let columns: [(&str, Cell); 7] = [
            ("Strongest", |peak| Some(peak.name())),
            ("f1 (Hz)", |peak| peak.f1.map(|own| format!("{own:.2}"))),
            ("f2 (Hz)", |peak| peak.f2.map(|own| format!("{own:.2}"))),
            ("Delay (ms)", |peak| peak.seconds.map(|own| format!("{:.1}", 1000.0 * own))),
            ("Value", |peak| {
                Some(if (0.001..1e4).contains(&peak.value) {
                    format!("{:.3}", peak.value)
                } else {
                    format!("{:.2e}", peak.value)
                })
            }),
            ("Biphase (°)", |peak| peak.biphase.map(|own| format!("{:.0}", own.to_degrees()))),
            ("p", |peak| peak.p_value.map(|own| format!("{own:.3}"))),
        ];
        if let Some(first) = peaks.first() {
            let header =
                columns.iter().filter(|(_, cell)| cell(first).is_some()).map(|&(name, _)| name);
            let rows = peaks
                .iter()
                .take(LISTED)
                .map(|peak| columns.iter().filter_map(|(_, cell)| cell(peak)));
            document.table(Table::new(header).rows(rows));
        }
        document
    }
}
