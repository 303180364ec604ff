//! Feature sets drawn from the bispectrum and the bicoherence.

mod bands;
mod coupling;
mod paper;

pub use bands::{BandFeatures, BandScale};
pub use coupling::BicoherenceFeatures;
pub use paper::FEATURE_NAMES;
