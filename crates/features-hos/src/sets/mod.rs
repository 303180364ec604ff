//! Feature sets drawn from the bispectrum and the bicoherence.

mod bands;
mod bicoherence;
mod both;
mod pac_bands;
mod paper;

pub use bands::BandFeatures;
pub use bicoherence::BicoherenceFeatures;
pub use both::{BothFeatures, BothSettings};
pub use pac_bands::{CouplingFeatures, CouplingSettings};
pub use paper::FEATURE_NAMES;
