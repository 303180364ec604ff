//! Feature sets drawn from the bispectrum and the bicoherence.

mod bands;
mod both;
mod coupling;
mod pac_bands;
mod paper;

pub use bands::{BandFeatures, BandScale};
pub use both::{BothFeatures, BothSettings};
pub use coupling::BicoherenceFeatures;
pub use pac_bands::{CouplingFeatures, CouplingSettings};
pub use paper::FEATURE_NAMES;
