//! Cleaning steps that make clips of speech alike, whatever recorded and edited them.

mod equalise;
mod mask;

pub use equalise::EqualiseSettings;
pub use mask::MaskSettings;

fn decibels(power: f64) -> f64 {
    10.0 * power.max(f64::MIN_POSITIVE).log10()
}
