//! Cleaning steps that make clips of speech alike, whatever recorded and edited them.

mod equalise;
mod mask;
mod trim;

pub use equalise::EqualiseSettings;
pub use mask::MaskSettings;
pub(crate) use trim::trimmed;

fn decibels(power: f64) -> f64 {
    10.0 * power.max(f64::MIN_POSITIVE).log10()
}
