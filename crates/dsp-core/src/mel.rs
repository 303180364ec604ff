//! The mel scale of pitch, in the form that HTK uses.

/// A frequency in mels.
pub fn to_mel(hertz: f64) -> f64 {
    2595.0 * (1.0 + hertz / 700.0).log10()
}

/// The frequency, in Hz, of a number of mels.
pub fn from_mel(mel: f64) -> f64 {
    700.0 * (10f64.powf(mel / 2595.0) - 1.0)
}
