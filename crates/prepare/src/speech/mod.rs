//! Cleaning steps that make clips of speech alike, whatever recorded and edited them.

mod equalise;
mod mask;

pub use equalise::EqualiseSettings;
pub use mask::MaskSettings;

/// Silence has a finite level.
fn decibels(power: f64) -> f64 {
    dsp_core::decibels(power.max(f64::MIN_POSITIVE))
}
