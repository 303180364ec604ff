//! What `coupling` found.

mod charts;
mod files;
mod peaks;
mod summary;

use features_hos::{Comodulograms, Complex, Delays, PacSettings, Significance, Triple};
pub(crate) use files::File;
use peaks::Peak;

/// A corrected p-value up to this is a finding.
const ALPHA: f64 = 0.05;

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
    pub(crate) epoch_seconds: f64,
    pub(crate) triples: Vec<Triple>,
    pub(crate) settings: PacSettings,
    pub(crate) found: Found,
    pub(crate) significance: Option<Significance>,
    /// The best first.
    pub(crate) peaks: Vec<Peak>,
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

    fn surrogates(&self) -> Option<usize> {
        self.significance.as_ref().map(|own| own.maxima.len())
    }

    pub(crate) fn to_json(&self) -> serde_json::Value {
        serde_json::json!({
            "measure": self.measure.name(),
            "description": self.description(),
            "channels": self.channels,
            "epochs": self.epochs,
            "epoch_seconds": self.epoch_seconds,
            "surrogates": self.surrogates(),
            "peaks": self.peaks,
        })
    }
}
