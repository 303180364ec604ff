//! Why a request for a coupling analysis was refused.

use super::measure::Measure;

/// Why a [`CouplingRequest`](crate::CouplingRequest) was refused, or could not be carried out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CouplingError {
    /// An option was set that would do nothing for the measure.
    #[error("{option} does not apply to {measure}")]
    NotApplicable {
        /// The option's name: `f2`, `raw`, `surrogates`, `method`, `antisymmetrise` or `pairs`.
        option: &'static str,
        /// The measure.
        measure: Measure,
    },
    /// No channel has a name that was given.
    #[error("there is no channel `{name}`; the channels are {}", known.join(", "))]
    UnknownChannel {
        /// The name given.
        name: String,
        /// The names that there are.
        known: Vec<String>,
    },
    /// This pair was to be antisymmetrised, but names one channel twice.
    #[error("{0} has no antisymmetric part; name two channels")]
    NoAntisymmetricPart(String),
    /// This text names too few channels for the measure, or too many.
    #[error("write `{0}` as SEED:TARGET")]
    NotAPair(String),
    /// The measure is between channels, and there are not two.
    #[error("this measure needs two channels, and there is one")]
    OneChannel,
    /// A setting does not suit the epochs, or the work failed.
    #[error(transparent)]
    Measuring(#[from] dsp_core::Error),
}
